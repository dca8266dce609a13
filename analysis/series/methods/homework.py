"""Set the linkage homework on new data."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from analysis.runtime.errors import InputError
from analysis.runtime.seeds import derive_seed
from analysis.series.data.crimes import DISTANCES, Crimes
from analysis.series.data.known import KnownSeries
from analysis.series.data.mo import HOMEWORK_MO
from analysis.series.methods.pairs import PairSample, deal_groups, pairs_among

# Links are about as rare as in the published homework, which needs ten of each class to fit on.
UNLINKED_PER_LINK, FEWEST = 60, {"training": 10, "test": 1}


@dataclass(frozen=True, eq=False)
class Split:
    """`groups` holds the groups of co-offenders behind the training and the test pairs."""

    train: pd.DataFrame
    test: pd.DataFrame
    truth: pd.DataFrame
    renamed: dict[str, str]
    incomplete: int
    groups: tuple[set[int], set[int]]


def homework_names(crimes: Crimes) -> dict[str, str]:
    """A column that already has one of the three names keeps it; the others take them in order."""
    if len(crimes.mo) != len(HOMEWORK_MO):
        raise InputError(
            f"The homework takes three MO columns, and {crimes.file} has {len(crimes.mo)}. Name "
            "those for the type of place, the point of entry and the method with -P mo:A,B,C."
        )
    own = {name: name.upper() for name in crimes.mo if name.upper() in HOMEWORK_MO}
    free = (name for name in HOMEWORK_MO if name not in own.values())
    return {name: own.get(name) or next(free) for name in crimes.mo}


def split_pairs(crimes: Crimes, known: KnownSeries, pairs: PairSample, seed: int = 0) -> Split:
    """Split the groups in two, and shuffle each half's complete pairs."""
    renamed, halves, groups, incomplete = homework_names(crimes), [], [], 0
    half_of = deal_groups(known, pairs, 2, derive_seed(seed, "homework"))
    for half, (name, fewest) in enumerate(FEWEST.items()):
        own_seed = derive_seed(seed, "homework", name)
        own = pairs_among(crimes, known, pairs, half_of == half, own_seed, UNLINKED_PER_LINK)
        rows = own.X.rename(columns=renamed)[[*DISTANCES, *HOMEWORK_MO, "TIMERANGE"]]
        # The homework knows only a match or none, so cells that share any code match.
        rows[list(HOMEWORK_MO)] = np.ceil(rows[list(HOMEWORK_MO)])
        rows = rows.assign(y=own.y).dropna().astype(dict.fromkeys(HOMEWORK_MO, int))
        unlinked, linked = np.bincount(rows["y"], minlength=2)
        if min(linked, unlinked) < fewest:
            raise InputError(
                f"The homework's {name} half would have {linked:,} linked and {unlinked:,} "
                f"unlinked complete pairs, and needs {fewest} of each. Give more solved crimes "
                "with -P offenders:FILE, or leave out -P homework:true."
            )
        incomplete += len(own.y) - len(rows)
        halves.append(rows.sample(frac=1, random_state=own_seed, ignore_index=True))
        groups.append(set(known.groups[np.r_[own.first, own.second]].tolist()))
    train, test = halves
    return Split(
        train, test.drop(columns="y"), test[["y"]], renamed, incomplete, (groups[0], groups[1])
    )
