"""Each variable alone, against the target and the others, and within each group."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from analysis.counties.data.areas import AreaTable
from analysis.counties.methods.regression import Design, LinearFit
from analysis.counties.methods.spatial import neighbouring_rows
from analysis.runtime.cache import cached

OTHER, FEWEST_AREAS = "other", 4


@dataclass(frozen=True, eq=False)
class Description:
    """`variables` starts with the target, and `described` has a row for each.

    `correlations` is Pearson's, pair by pair; `ranked` is the target's column of it, strongest
    first, and `lines` its line on each; `closest` names the two predictors that overlap most.
    """

    variables: pd.DataFrame
    described: pd.DataFrame
    correlations: pd.DataFrame
    ranked: pd.Series
    lines: pd.DataFrame
    closest: tuple[str, ...]


@dataclass(frozen=True, eq=False)
class GroupLines:
    """`fits` has each group's size and line on `predictor`; `correlations` a column a group.

    `region` gives each row one group, and `medians` the target's median in each, rising.
    """

    areas: AreaTable
    predictor: pd.Series
    fits: pd.DataFrame
    correlations: pd.DataFrame
    region: pd.Series
    medians: pd.Series


@cached
def describe(areas: AreaTable) -> Description:
    variables = areas.variables()
    correlations = variables.corr()
    ranked = correlations[areas.target].iloc[1:].sort_values(key=np.abs, ascending=False)
    among = correlations.iloc[1:, 1:]
    strength = np.triu(among.abs().fillna(0), 1) - np.eye(len(among))
    closest = tuple(among.index[at] for at in np.unravel_index(strength.argmax(), strength.shape))
    x = variables[areas.predictors]
    y = x * 0 + areas.y[:, None]  # The target, with each predictor's gaps.
    slope = ranked * y.std() / x.std()
    lines = pd.DataFrame({"intercept": y.mean() - slope * x.mean(), "slope": slope})
    return Description(variables, variables.describe().T, correlations, ranked, lines, closest)


@cached
def fit_group_lines(areas: AreaTable, variables: pd.DataFrame, ranked: pd.Series) -> GroupLines:
    """Lines are fitted on the strongest predictor that is more than a flag."""
    x = variables[max(ranked.index, key=lambda name: variables[name].nunique() > 2)]
    everywhere = Design(
        x.to_numpy()[None], ["slope"], areas.y, areas.codes, neighbouring_rows(areas)
    )
    region = pd.Series(OTHER, variables.index)
    fits, correlations = {}, [ranked.rename("All rows")]
    for name, members in areas.groups.items():
        region[members] = name
        size = areas.area[members].nunique()
        r = variables[members & (size >= FEWEST_AREAS)].corr()[areas.target][ranked.index]
        correlations.append(r.rename(name))
        fits[name] = {"areas": size, "rows": int(members.sum()), "r": r[x.name]}
        known = (members & x.notna()).to_numpy()
        if areas.area[known].nunique() >= FEWEST_AREAS and pd.notna(r[x.name]):
            line = LinearFit(everywhere.rows(known)).coefficients()
            fits[name] |= {"intercept": line["estimate"].iloc[0], **line.loc["slope"]}
    columns = ["areas", "rows", "r", "intercept", "estimate", "low", "high"]
    table = pd.DataFrame(list(fits.values()), list(fits), columns)
    medians = variables[areas.target].groupby(region).median().sort_values()
    return GroupLines(areas, x, table, pd.concat(correlations, axis=1), region, medians)
