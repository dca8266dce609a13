"""Solved crimes searched for as if unsolved, to see how often a lead is right."""

from dataclasses import dataclass

import numpy as np

from analysis.runtime.seeds import derive_seed
from analysis.series.data.crimes import Crimes
from analysis.series.data.known import KnownSeries
from analysis.series.data.packed import MIDDLE
from analysis.series.methods.models import can_train, refit_in_folds
from analysis.series.methods.pairs import draw_pairs
from analysis.series.methods.scorer import Scorer
from analysis.series.methods.search import Best, Blinds, best_series

DEPTH, FOLDS, MOST_REHEARSED, REPEATS = 10, 5, 4000, 3
FEWEST_KNOWN = 10
# A spell with no solved crime is a blackout if it is this many days, and usual gaps, long.
BLACKOUT_DAYS, BLACKOUT_GAPS, FEW_IN_BLACKOUTS = 7, 20, 0.1


@dataclass(frozen=True, eq=False)
class Rehearsal:
    """Each rehearsed crime's candidates, which are `right`, and whether any series could be.

    `solved_share` is the share of known offenders' crimes, before any was made a stranger's.
    """

    best: Best
    right: np.ndarray
    by_known: np.ndarray
    solved_share: float


def rehearse(
    crimes: Crimes, known: KnownSeries, scorer: Scorer, combine: str
) -> tuple[Rehearsal, Rehearsal]:
    """One rehearsal with all other solved crimes in sight, and one matched to the unsolved crimes.

    If those come after the last solved one, say, their leads are weaker for that alone. So each
    matched crime is kept as far in time from the solved crimes as some unsolved one is.
    """
    random = np.random.default_rng(derive_seed(scorer.seed, "rehearsal"))
    scorers = _held_out_scorers(crimes, known, scorer)
    middles = crimes.packed.geometry[:, MIDDLE]

    def run(queries: np.ndarray, gaps: np.ndarray) -> Rehearsal:
        dark = middles[queries, None] + gaps
        by_known = has_crime_in_sight(known, middles, queries, dark)
        blinds = np.c_[np.full(len(queries), np.nan), dark]
        solved_share = (by_known.sum() + 0.5) / (len(queries) + 1)
        # Where one-off offenders are few, some crimes come again as strangers', their group hidden.
        again = np.flatnonzero(by_known)[: max(by_known.sum() - (~by_known).sum(), 0)]
        blinds = np.r_[blinds, np.c_[known.groups[queries[again]], dark[again]]]
        queries, by_known = (
            np.r_[queries, queries[again]],
            np.r_[by_known, np.zeros(len(again), bool)],
        )

        found, rows = [], []
        for held_out, refit in scorers:
            rows.append(np.flatnonzero(held_out[queries]))
            found.append(
                best_series(
                    crimes,
                    refit,
                    queries[rows[-1]],
                    known.members,
                    DEPTH,
                    starts=known.starts,
                    combine=combine,
                    explain=True,
                    blinds=Blinds(known.groups, blinds[rows[-1]]),
                )
            )
        best = Best(*map(np.concatenate, zip(*found, strict=True)))
        order = np.concatenate(rows)
        right = known.holds(best.series, queries[order, None])
        return Rehearsal(best, right, by_known[order], solved_share)

    queries = random.permutation(known.solved)[:MOST_REHEARSED]
    plain = run(queries, np.zeros((len(queries), 2)))
    gaps = _blackouts(middles, known)
    if gaps.any(axis=1).sum() <= FEW_IN_BLACKOUTS * len(gaps):
        return plain, plain

    gaps = random.choice(gaps, min(REPEATS * len(known.solved), MOST_REHEARSED))
    # A crime that may look only one way is drawn from the third that leaves it most to see.
    dated = known.solved[~np.isnan(middles[known.solved])]
    by_time = dated[np.argsort(middles[dated], kind="stable")]
    low, high = 2 / 3 * np.isinf(gaps[:, 1]), 1 - 2 / 3 * np.isinf(gaps[:, 0])
    matched = run(by_time[(random.uniform(low, high) * len(by_time)).astype(int)], gaps)
    return plain, matched if matched.by_known.sum() >= FEWEST_KNOWN else plain


def has_crime_in_sight(
    known: KnownSeries, middles: np.ndarray, queries: np.ndarray, dark: np.ndarray
) -> np.ndarray:
    """Whether each query's offenders have another crime, outside its span of time in the dark."""
    membership = known.membership
    rows, others = (membership[queries] @ membership.T).nonzero()
    hidden = (dark[rows, 0] < middles[others]) & (middles[others] < dark[rows, 1])
    return np.bincount(rows[~hidden & (others != queries[rows])], minlength=len(queries)) > 0


def _held_out_scorers(
    crimes: Crimes, known: KnownSeries, scorer: Scorer
) -> list[tuple[np.ndarray, Scorer]]:
    pairs = draw_pairs(crimes, known, scorer.seed)
    refits = []
    if scorer.name and can_train(known, pairs):
        refits = refit_in_folds(crimes, known, pairs, FOLDS, scorer.seed)
    held_out = [(fold, scorers[scorer.name]) for fold, scorers in refits]
    return held_out or [(known.groups >= 0, scorer)]


def _blackouts(middles: np.ndarray, known: KnownSeries) -> np.ndarray:
    """The days from each unsolved crime back to a solved one and on to the next; zeros if usual."""
    solved, unsolved = (
        each[~np.isnan(each)] for each in (middles[known.solved], middles[known.unsolved])
    )
    if len(solved) < 2:
        return np.zeros((0, 2))
    times = np.r_[-np.inf, np.sort(solved), np.inf]
    following = times.searchsorted(unsolved)
    gaps = np.c_[times[following - 1], times[following]] - unsolved[:, None]
    usual = np.subtract(*np.quantile(solved, [0.75, 0.25])) / (len(solved) / 2)
    is_long = gaps[:, 1] - gaps[:, 0] > max(BLACKOUT_DAYS, BLACKOUT_GAPS * usual)
    is_long &= gaps[:, 1] > 0
    return np.where(is_long[:, None], gaps, 0)
