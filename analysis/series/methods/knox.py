"""Knox's test: are crimes that are close in space close in time more often than chance allows?

Pairs of one kind are counted in rings of distance and spans of days. The dates are then shuffled
among each kind's crimes, and the pairs counted again. Each pair close in space is visited once,
and all the shuffles' dates for it lie side by side, so the processor compares many in one step.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.spatial import KDTree

from analysis.models.arrays import Array
from analysis.models.compiled import kernel
from analysis.runtime.cache import cached
from analysis.runtime.errors import UsageError
from analysis.runtime.seeds import derive_seed
from analysis.series.data.crimes import Crimes
from analysis.series.methods.measuring import in_slices

SHUFFLES_AT_ONCE, MAX_PERMUTATIONS, MAX_DAYS = 256, 9999, 1000
MOST_PAIRS = 400_000_000  # Rings are dropped, the outermost first, until they hold no more.
SLACK = 1e-9  # km, so that rounding loses no pair at just the limit


@dataclass(frozen=True, eq=False)
class Knox:
    """`cells` and `within` have a row for each limit of `metres` and of `days`, with the pairs
    `observed` and `expected`, their `ratio` and its `p`. A cell starts where the one before ends,
    and its `p_adjusted` allows for looking at all of them. `within` counts from zero."""

    cells: pd.DataFrame
    within: pd.DataFrame
    crimes: int
    permutations: int


@cached
def knox(
    crimes: Crimes, metres: Sequence[float], days: Sequence[int], permutations: int, seed: int
) -> Knox | None:
    """None if even the first ring holds too many pairs."""
    _check(metres, days, permutations)
    points, dates = crimes.packed.geometry[:, :3], crimes.days
    usable = ~np.isnan(points[:, 0] + dates)
    points, dates, kinds = points[usable], dates[usable], crimes.kinds[usable]
    # The widest axis goes first, since the count sweeps along it.
    points = points[:, np.argsort(-points.std(axis=0))] if len(points) else points
    order = np.lexsort((points[:, 0], kinds))
    points, dates, kinds = np.ascontiguousarray(points[order]), dates[order], kinds[order]
    spans = [slice(*kinds.searchsorted([kind, kind + 1])) for kind in np.unique(kinds)]

    radii, limits = np.divide(metres, 1000) + SLACK, np.array(days, np.int64)
    near, expected = _expect(points, dates, spans, radii, limits)
    rings = int((near <= MOST_PAIRS).sum())
    if not rings:
        return None
    radii, expected = radii[:rings], expected[:rings]
    compact = _compact(dates, limits[-1])
    counts = np.zeros((permutations + 1, rings, len(limits)), np.int64)

    def work(batch: slice) -> None:
        random = np.random.default_rng(derive_seed(seed, "knox", batch.start))
        shuffled = np.repeat(compact[:, None], len(counts[batch]), axis=1)
        for span in spans:
            moved = shuffled[span, int(batch.start == 0) :]  # The very first is the real dates.
            random.permuted(moved, axis=0, out=moved)
        found = _count(points, kinds, shuffled, radii**2, limits.astype(compact.dtype))
        counts[batch] = found.cumsum(axis=0).transpose(2, 0, 1)

    in_slices(work, len(counts), SHUFFLES_AT_ONCE)
    limits_of = pd.MultiIndex.from_product([metres[:rings], days], names=["metres", "days"])
    cells = _test(_apart(counts), _apart(expected), limits_of)
    within = _test(counts, expected, limits_of).drop(columns="p_adjusted")
    return Knox(cells, within, len(points), permutations)


def _check(metres: Sequence[float], days: Sequence[int], permutations: int) -> None:
    for limits in (metres, days):
        if not 0 < len(limits) <= 10 or limits[0] < 0 or (np.diff(limits) <= 0).any():
            raise UsageError("The metres and the days are each 1 to 10 rising numbers from 0 up.")
    if days[-1] > MAX_DAYS or not 1 <= permutations <= MAX_PERMUTATIONS:
        raise UsageError(f"The most is {MAX_DAYS:,} days and {MAX_PERMUTATIONS:,} permutations.")


def _expect(
    points: np.ndarray, dates: np.ndarray, spans: list[slice], radii: np.ndarray, limits: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The pairs within each radius; and those expected within each limit of days too."""
    all_near, expected = np.zeros(len(radii)), np.zeros((len(radii), len(limits)))
    for span in spans:
        n, tree, ranked = span.stop - span.start, KDTree(points[span]), np.sort(dates[span])
        near = (tree.count_neighbors(tree, radii) - n) / 2
        reached = ranked.searchsorted(ranked + limits[:, None], "right")
        soon = (reached - np.arange(1, n + 1)).sum(axis=1)
        all_near += near
        expected += np.outer(near, soon) / max(n * (n - 1) / 2, 1)
    return all_near, expected


def _compact(dates: np.ndarray, longest: int) -> np.ndarray:
    """The dates as the smallest integers that keep every gap up to `longest` days."""
    distinct, which = np.unique(dates, return_inverse=True)
    numbers = np.r_[0, np.cumsum(np.diff(distinct).clip(max=longest + 1))]
    return numbers[which].astype(np.int16 if numbers[-1] < 2**15 else np.int32)


@kernel
def _count(points: Array, kinds: Array, dates: Array, squares: Array, limits: Array) -> Array:
    """For each ring, each limit and each column of dates: the pairs within that many days."""
    n, width = dates.shape
    counts = np.zeros((len(squares), len(limits), width), np.int64)
    # Short tallies take fewer steps to add to. They are emptied before they can overflow.
    tallies, tallied = np.zeros(counts.shape, np.uint16), 0
    gaps, reach = np.empty(width, dates.dtype), np.sqrt(squares[-1])
    for i in range(n):
        own = dates[i]
        for j in range(i + 1, n):
            along = points[j, 0] - points[i, 0]
            if along > reach or kinds[j] != kinds[i]:
                break
            square = along**2 + (points[j, 1] - points[i, 1]) ** 2
            square += (points[j, 2] - points[i, 2]) ** 2
            if square > squares[-1]:
                continue
            ring = 0
            while square > squares[ring]:
                ring += 1
            other = dates[j]
            for column in range(width):
                gaps[column] = max(own[column], other[column]) - min(own[column], other[column])
            for span in range(len(limits)):
                tally, limit = tallies[ring, span], limits[span]
                for column in range(width):
                    tally[column] += gaps[column] <= limit
            tallied += 1
            if tallied == 2**16 - 1:
                counts += tallies
                tallies[:], tallied = 0, 0
    return counts + tallies


def _apart(cumulative: np.ndarray) -> np.ndarray:
    return np.diff(np.diff(cumulative, axis=-1, prepend=0), axis=-2, prepend=0)


def _test(counts: np.ndarray, expected: np.ndarray, limits: pd.MultiIndex) -> pd.DataFrame:
    """Row 0 is the real count. The adjusted p compares it with each shuffle's most extreme cell."""
    counts, expected = counts.reshape(len(counts), -1), expected.ravel()
    spread = counts.std(axis=0)
    standard = (counts - counts.mean(axis=0)) / np.where(spread > 0, spread, np.inf)
    columns = {
        "observed": counts[0],
        "expected": expected,
        "ratio": counts[0] / np.where(expected > 1e-9, expected, np.nan),
        "p": (counts >= counts[0]).mean(axis=0),
        "p_adjusted": (standard.max(axis=1, keepdims=True) >= standard[0]).mean(axis=0),
    }
    return pd.DataFrame(columns, limits).reset_index()
