"""Error rates and calibration in the groups of a cohort that are large enough to report on."""

import math
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import ndtri

from analysis.models.arrays import Array
from analysis.models.metrics import calibration, share_interval
from analysis.recidivism.data.records import GROUP_PREFIX

FEWEST_IN_GROUP, MOST_GROUPS, USUAL_QUANTILES = 20, 12, (0.5, 0.75, 0.9)
AGE_GROUPS = {"under 18": 17, "18 to 24": 24, "25 to 34": 34, "35 to 44": 44, "45 or over": np.inf}


def compare_groups(
    members: pd.DataFrame, y: Array, p: Array, thresholds: Sequence[float]
) -> tuple[pd.DataFrame, dict[str, dict[str, pd.DataFrame]]]:
    """The rates of each group at each threshold, and its calibration, by column and group."""
    cuts = np.unique(thresholds if len(thresholds) else np.quantile(p, USUAL_QUANTILES).round(2))
    parties, rates = members["party"].to_numpy(), []
    curves: dict[str, dict[str, pd.DataFrame]] = {}
    for column, group, rows in _subgroups(members):
        bins = min(4, rows.sum() // (2 * FEWEST_IN_GROUP)) or 1
        curves.setdefault(column, {})[group] = calibration(y[rows], p[rows], bins)
        stayed_out, came_back = rows & (y == 0), rows & (y == 1)
        rates += [
            {"column": column, "group": group, "threshold": cut}
            | {"people": rows.sum(), "predicted": p[rows].mean()}
            | share("observed", y[rows], parties[rows])
            | share("false_positive", p[stayed_out] >= cut, parties[stayed_out], alike=True)
            | share("false_negative", p[came_back] < cut, parties[came_back], alike=True)
            for cut in cuts
        ]
    return pd.DataFrame(rates), curves


def share(name: str, hits: Array, parties: Array, alike: bool = False) -> dict[str, float]:
    """The share of hits and its 95% interval, under `name`, `name_low` and `name_high`.

    Companions fare alike, so the counts shrink by the design effect: the variance of the parties'
    totals over that of independent people. A party counts as one if there is no variation to go
    by, or if it is known to be `alike`: companions share most features, and so their flags.
    """
    names = name, f"{name}_low", f"{name}_high"
    if not len(hits):
        return dict.fromkeys(names, np.nan)
    party, errors = pd.factorize(parties)[0], hits - hits.mean()
    spread = np.ones(len(hits)) if alike or not errors.any() else errors
    design_effect = max(np.square(np.bincount(party, spread)).sum() / np.square(spread).sum(), 1)
    bounds = share_interval(hits.sum() / design_effect, len(hits) / design_effect)
    return dict(zip(names, map(float, (hits.mean(), *bounds)), strict=True))


def widest_gap(rates: pd.DataFrame) -> dict[str, Any] | None:
    """Among the rates at one threshold, a column's two groups that differ most in false positives.

    The gap's margin joins the two intervals' inner arms (Newcombe's method). It is widened for
    every pair of groups that could have been picked (Bonferroni's).
    """
    compared = [rows for _, rows in rates.groupby("column") if len(rows) > 1]
    if not compared:
        return None
    widest = max(compared, key=lambda rows: np.ptp(rows["false_positive"]))
    low, *_, high = widest.sort_values("false_positive").itertuples()
    arms = (
        low.false_positive_high - low.false_positive,
        high.false_positive - high.false_positive_low,
    )
    pairs = sum(math.comb(len(rows), 2) for rows in compared)
    margin = np.hypot(*arms) * ndtri(0.025 / pairs) / ndtri(0.025)
    return {
        "column": low.column,
        "lowest": {"group": low.group, "rate": low.false_positive},
        "highest": {"group": high.group, "rate": high.false_positive},
        "beyond_chance": bool(high.false_positive - low.false_positive > margin),
    }


def _subgroups(members: pd.DataFrame) -> Iterator[tuple[str, str, Array]]:
    """Each column's name, a group in it and that group's rows. Small groups are pooled or left."""
    yield "All", "everyone", np.ones(len(members), bool)
    for name, column in _columns(members):
        codes = column.cat.codes.to_numpy()
        sizes = np.bincount(codes[codes >= 0])
        largest = np.argsort(-sizes, kind="stable")[:MOST_GROUPS]
        shown = np.sort(largest[sizes[largest] >= FEWEST_IN_GROUP])
        groups = [(column.cat.categories[code], codes == code) for code in shown]
        groups += [("(the rest)", ~np.isin(codes, [*shown, -1])), ("(missing)", codes < 0)]
        yield from ((name, label, rows) for label, rows in groups if rows.sum() >= FEWEST_IN_GROUP)


def _columns(members: pd.DataFrame) -> Iterator[tuple[str, pd.Series]]:
    if "sex" in members:
        yield "Sex", members["sex"]
    if "age" in members:
        yield "Age", pd.cut(members["age"], [0, *AGE_GROUPS.values()], labels=[*AGE_GROUPS])
    for name in members.columns:
        if name.startswith(GROUP_PREFIX):
            own = name.removeprefix(GROUP_PREFIX)
            yield f"{own} (column)" if own in ("All", "Sex", "Age") else own, members[name]
