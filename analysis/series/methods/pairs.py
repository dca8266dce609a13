"""Linked and unlinked pairs of solved crimes, to train and to test on."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from analysis.models.folds import deal_folds
from analysis.runtime.cache import cached
from analysis.runtime.errors import InputError
from analysis.runtime.seeds import derive_seed
from analysis.series.data.crimes import Crimes
from analysis.series.data.known import KnownSeries
from analysis.series.methods.kernels import TEMPORAL
from analysis.series.methods.measuring import measure

MAX_DAYS, MAX_LINKED = 365, 2_000_000
UNLINKED_PER_LINK, UNLINKED_RANGE = 20, (5000, 40_000)
LIST_ALL_BELOW, MAX_DRAWS = 400_000, 50


@dataclass(frozen=True, eq=False)
class PairSample:
    """Linked pairs, then unlinked ones, which were drawn from about `all_unlinked`."""

    first: np.ndarray
    second: np.ndarray
    y: np.ndarray
    weight: np.ndarray
    X: pd.DataFrame
    all_unlinked: float

    @property
    def linked(self) -> int:
        return int(self.y.sum())

    @property
    def base_rate(self) -> float:
        """The share of links among all pairs that could have been drawn."""
        return self.linked / (self.linked + self.all_unlinked) if self.linked else 0.0

    @property
    def linked_weight(self) -> float:
        return float(self.weight[self.y == 1].sum())

    def means(self) -> pd.DataFrame:
        """Each variable's mean in linked and unlinked pairs, and the share that lack it."""
        linked, unlinked = self.X[self.y == 1], self.X[self.y == 0]
        missing = self.X.isna().mean()
        return pd.DataFrame(
            {"linked": linked.mean(), "unlinked": unlinked.mean(), "missing": missing}
        )


@cached
def draw_pairs(crimes: Crimes, known: KnownSeries, seed: int = 0) -> PairSample:
    """Every linked pair within a year, and a random sample of the unlinked ones."""
    first, second, weight = _share_a_series(known)
    near = _within_a_year(crimes, first, second)
    links = first[near], second[near], weight[near]
    return _with_unlinked(crimes, known, links, known.solved, seed, UNLINKED_PER_LINK)


def pairs_among(
    crimes: Crimes,
    known: KnownSeries,
    pairs: PairSample,
    side: np.ndarray,
    seed: int,
    per_link: int = UNLINKED_PER_LINK,
) -> PairSample:
    """The links on one side of a split, with unlinked pairs drawn from that side alone."""
    inside = (pairs.y == 1) & side[pairs.first] & side[pairs.second]
    links = pairs.first[inside], pairs.second[inside], pairs.weight[inside]
    return _with_unlinked(crimes, known, links, np.flatnonzero(side), seed, per_link)


def deal_groups(known: KnownSeries, pairs: PairSample, n_folds: int, seed: int) -> np.ndarray:
    """Each crime's fold, or -1 if unsolved. Whole groups are dealt, those with most links first."""
    n_groups = known.groups.max() + 1
    links = np.bincount(known.groups[pairs.first[pairs.y == 1]], minlength=n_groups)
    folds = deal_folds(n_groups, n_folds, derive_seed(seed, "groups"), strata=-links)
    return np.where(known.groups >= 0, folds[known.groups], -1)


def linked_groups(known: KnownSeries, pairs: PairSample) -> int:
    return len(np.unique(known.groups[pairs.first[pairs.y == 1]]))


def _share_a_series(known: KnownSeries) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    sizes = known.sizes
    if (total := (sizes * (sizes - 1) // 2).sum()) > MAX_LINKED:
        raise InputError(
            f"{known.file} links {total:,} pairs, and the most used is {MAX_LINKED:,}. Offender "
            f"{known.offenders[0][0]} has {sizes[0]:,} crimes: if that is a placeholder, delete it."
        )
    found = [(np.empty(0, np.int64), np.empty(0, np.int64), np.empty(0))]
    for size in np.unique(sizes[sizes > 1])[::-1]:
        starts = known.starts[:-1][sizes == size, None]
        first, second = (known.members[starts + at].ravel() for at in np.triu_indices(size, 1))
        found.append((first, second, np.full(len(first), 2 / (size * (size - 1)))))
    first, second, weight = map(np.concatenate, zip(*found, strict=True))
    # The longest series came first, so a pair's first weight is its smallest.
    _, once = np.unique(first * len(known.groups) + second, return_index=True)
    return first[once], second[once], weight[once]


def _within_a_year(crimes: Crimes, first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """A pair with no time is kept, with that evidence missing."""
    return ~(measure(crimes, first, second)[:, TEMPORAL] > MAX_DAYS)


def _with_unlinked(
    crimes: Crimes,
    known: KnownSeries,
    links: tuple[np.ndarray, np.ndarray, np.ndarray],
    pool: np.ndarray,
    seed: int,
    per_link: int,
) -> PairSample:
    random = np.random.default_rng(derive_seed(seed, "unlinked"))
    wanted = int(np.clip(per_link * len(links[0]), *UNLINKED_RANGE))
    n, possible = len(crimes), len(pool) * (len(pool) - 1) // 2
    keys, tried, passed = np.empty(0, np.int64), 0, 0
    for _ in range(MAX_DRAWS):
        if possible < LIST_ALL_BELOW:
            first, second = pool[np.array(np.triu_indices(len(pool), 1))]
        else:
            drawn = np.sort(random.choice(pool, (2, 3 * wanted)), axis=0)
            first, second = drawn[:, drawn[0] != drawn[1]]
        fit = (known.groups[first] != known.groups[second]) & _within_a_year(crimes, first, second)
        keys = pd.unique(np.r_[keys, (first * n + second)[fit]])
        tried, passed = tried + len(fit), passed + int(fit.sum())
        if possible < LIST_ALL_BELOW or len(keys) >= wanted:
            break
    keys = np.sort(random.permutation(keys)[:wanted])
    first, second = np.r_[links[0], keys // n], np.r_[links[1], keys % n]
    y, weight = np.repeat([1, 0], [len(links[0]), len(keys)]), np.r_[links[2], np.ones(len(keys))]
    X = pd.DataFrame(measure(crimes, first, second), columns=crimes.variables)
    return PairSample(first, second, y, weight, X, possible * passed / max(tried, 1))
