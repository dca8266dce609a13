"""The forward test: could the latest crimes' offenders have been named on the day?"""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from analysis.runtime.seeds import derive_seed
from analysis.series.data.crimes import Crimes
from analysis.series.data.known import KnownSeries
from analysis.series.data.packed import MIDDLE
from analysis.series.methods.fitting import fit_scorers
from analysis.series.methods.kernels import CLOSEST, SIZE
from analysis.series.methods.models import can_train
from analysis.series.methods.pairs import PairSample, pairs_among
from analysis.series.methods.rehearsal import has_crime_in_sight
from analysis.series.methods.scorer import Scorer, nearest_in_space
from analysis.series.methods.search import Blinds, best_series

NEAREST, TOPS, MOST_QUERIES, FEWEST_QUERIES = "nearest in space", (1, 10, 50), 3000, 5


@dataclass(frozen=True, eq=False)
class Forward:
    """Of the `tested` solved crimes from day `since` on, `seen` had an offender of an earlier day.

    For those, indexed by group: `ranks` has each method's rank of their own series, and `chance`
    how often a blind guess would put it in each of the TOPS.
    """

    since: np.datetime64
    tested: int
    seen: int
    ranks: pd.DataFrame
    chance: pd.DataFrame


def look_forward(
    crimes: Crimes, known: KnownSeries, pairs: PairSample, combine: str, seed: int
) -> Forward | None:
    """Train on the first two thirds of the period. Rank each later crime against earlier days."""
    middles = crimes.packed.geometry[:, MIDDLE]
    days = np.where(known.groups >= 0, np.floor(middles), np.nan)
    if np.isnan(days).all():
        return None
    # One stray date must not leave either side without crimes.
    first, half, most, last = np.nanquantile(days, [0, 0.5, 0.8, 1])
    since = np.floor(np.clip(first + (last + 1 - first) * 2 / 3, half, most))
    early = pairs_among(crimes, known, pairs, days < since, seed)
    late = np.flatnonzero(days >= since)
    dark = np.c_[np.nextafter(days[late], -np.inf), np.full(len(late), np.inf)]
    # A crime with no date can't be shown to be earlier, so it is hidden with the later ones.
    undated = np.isnan(middles)
    seen = has_crime_in_sight(known, np.where(undated, 1e9, middles), late, dark)
    if not can_train(known, early) or seen.sum() < FEWEST_QUERIES:
        return None

    random = np.random.default_rng(derive_seed(seed, "forward"))
    rows = random.permutation(np.flatnonzero(seen))[:MOST_QUERIES]
    queries, blinds = late[rows], Blinds(undated, np.c_[np.ones(len(rows)), dark[rows]])
    ranks = {
        name: true_ranks(crimes, known, scorer, queries, combine, blinds)
        for name, scorer in fit_scorers(early, seed).items()
    }
    nearest = nearest_in_space(len(crimes.variables))
    ranks[NEAREST] = true_ranks(crimes, known, nearest, queries, "maximum", blinds)
    groups = known.groups[queries]
    chance = pd.DataFrame(_by_chance(known, days, queries), groups, list(TOPS))
    day = np.datetime64(int(since), "D")
    return Forward(day, len(late), int(seen.sum()), pd.DataFrame(ranks, groups), chance)


def true_ranks(
    crimes: Crimes,
    known: KnownSeries,
    scorer: Scorer,
    queries: np.ndarray,
    combine: str,
    blinds: Blinds,
) -> np.ndarray:
    """Where each solved crime's own series ranks; infinity past the last of the TOPS.

    It loses any tie, so a model that can't tell gets no credit. The exception is a co-offender's
    series that ties through the same crime and is no longer: a real list would put it no higher.
    """
    best = best_series(
        crimes,
        scorer,
        queries,
        known.members,
        TOPS[-1] + 1,
        starts=known.starts,
        combine=combine,
        explain=True,
        blinds=blinds,
    )
    own = known.holds(best.series, queries[:, None])
    own_score = np.where(own, best.scores, -np.inf).max(axis=1, keepdims=True)
    sizes, closest = best.facts[..., SIZE], best.facts[..., CLOSEST]
    longest = np.where(own & (best.scores == own_score), sizes, 0).argmax(axis=1, keepdims=True)
    own_size, own_closest = (np.take_along_axis(each, longest, 1) for each in (sizes, closest))
    yields = (best.scores == own_score) & (closest == own_closest) & (sizes <= own_size)
    ranks = 1.0 + ((best.scores >= own_score) & ~own & ~yields).sum(axis=1)
    cut_off = (best.series[:, -1] >= 0) & (own_score[:, 0] <= best.scores[:, -1])
    return np.where(cut_off | (ranks > TOPS[-1]), np.inf, ranks)


def _by_chance(known: KnownSeries, days: np.ndarray, queries: np.ndarray) -> np.ndarray:
    """The chance that a random list of the series begun so far has one of the crime's own."""
    begun = np.fmin.reduceat(days[known.members], known.starts[:-1])
    n_series = np.sort(begun).searchsorted(days[queries])[:, None]
    rows, series = known.membership[queries].nonzero()
    n_own = np.bincount(rows, begun[series] < days[queries][rows], len(queries))[:, None]
    left = (n_series - np.arange(TOPS[-1])).clip(1)
    all_wrong = np.cumprod((1 - n_own / left).clip(0), axis=1)
    return 1 - all_wrong[:, np.subtract(TOPS, 1)]
