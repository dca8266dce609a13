"""Crimes in order of kind and time, and the earlier ones that each may follow."""

from dataclasses import dataclass

import numpy as np

from analysis.series.data.crimes import Crimes
from analysis.series.data.packed import MIDDLE
from analysis.series.methods.pairs import MAX_DAYS
from analysis.series.methods.scorer import Scorer
from analysis.series.methods.search import best_series

NEIGHBOURS = 30


@dataclass(frozen=True, eq=False)
class Timeline:
    """Here a crime is known by its position in `order`: by kind, then by time, undated ones last.

    Crime `i`'s kind runs from `first[i]` up to `end[i]`. It may follow those from `earliest[i]`,
    a year before it, up to itself.
    """

    crimes: Crimes
    order: np.ndarray
    first: np.ndarray
    end: np.ndarray
    earliest: np.ndarray

    def __len__(self) -> int:
        return len(self.order)

    def best_earlier(self, scorer: Scorer, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The best-scoring crimes that each row may follow, -1 past the last, and their scores."""
        spans = np.c_[self.earliest[rows], rows]
        best = best_series(
            self.crimes, scorer, self.order[rows], self.order, NEIGHBOURS, spans=spans
        )
        return best.series, best.scores


def arrange(crimes: Crimes, chosen: np.ndarray, by_kind: bool = True) -> Timeline:
    middles, kinds = crimes.packed.geometry[chosen, MIDDLE], crimes.kinds[chosen] * by_kind
    # A file sorted by place within each day would pass off neighbours as followers.
    tie_breaks = np.random.default_rng(0).permutation(len(chosen))
    ranked = np.lexsort((tie_breaks, middles, kinds))
    middles, kinds = middles[ranked], kinds[ranked]
    first, end = kinds.searchsorted(kinds, "left"), kinds.searchsorted(kinds, "right")
    earliest = first.copy()
    for start in np.unique(first):
        own = middles[start : end[start]]
        earliest[start : end[start]] += own.searchsorted(np.nan_to_num(own - MAX_DAYS, nan=-np.inf))
    return Timeline(crimes, chosen[ranked], first, end, earliest)
