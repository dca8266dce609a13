"""The unsolved crimes in order of time, in blocks small enough to hold all of a block's pairs."""

from dataclasses import dataclass

import numpy as np
from scipy.cluster.hierarchy import DisjointSet, fcluster, linkage
from scipy.sparse import coo_array
from scipy.sparse.csgraph import minimum_spanning_tree

from analysis.runtime.cache import cached
from analysis.series.data.crimes import Crimes
from analysis.series.data.known import KnownSeries
from analysis.series.data.packed import MIDDLE
from analysis.series.methods.measuring import measure
from analysis.series.methods.pairs import MAX_DAYS
from analysis.series.methods.scorer import Scorer
from analysis.series.methods.search import best_series

ONE_BLOCK_UP_TO, BLOCK_SIZE, NEIGHBOURS = 1500, 250, 30


@dataclass(frozen=True, eq=False)
class Unsolved:
    """Here a crime is known by its position in `order`, where undated ones come last.

    Crime `i` may follow those from `earliest[i]` up to itself, and `neighbours[i]` are the best of
    them, with -1 past the last.
    """

    crimes: Crimes
    scorer: Scorer
    order: np.ndarray
    earliest: np.ndarray
    neighbours: np.ndarray
    scores: np.ndarray
    block_of: np.ndarray

    def __len__(self) -> int:
        return len(self.order)

    @property
    def ids(self) -> np.ndarray:
        return self.crimes.ids[self.order]

    @property
    def blocks(self) -> list[np.ndarray]:
        """The crimes of each block of two or more, in order."""
        ends = np.cumsum(np.bincount(self.block_of))[:-1]
        blocks = np.split(np.argsort(self.block_of, kind="stable"), ends)
        return [block for block in blocks if len(block) > 1]

    @property
    def crossing(self) -> np.ndarray:
        """Which neighbours lie in another block."""
        return (self.neighbours >= 0) & (self.block_of[self.neighbours] != self.block_of[:, None])

    def score(self, first: np.ndarray, second: np.ndarray) -> np.ndarray:
        return self.scorer.score(measure(self.crimes, self.order[first], self.order[second]))

    def all_scores(self, block: np.ndarray) -> np.ndarray:
        """Each pair's score, in the order of SciPy's condensed distances."""
        return self.score(*(block[side] for side in np.triu_indices(len(block), 1)))


@cached
def compare_unsolved(crimes: Crimes, known: KnownSeries, scorer: Scorer) -> Unsolved:
    middles = crimes.packed.geometry[:, MIDDLE]
    order = known.unsolved[np.argsort(middles[known.unsolved], kind="stable")]
    earliest = np.searchsorted(middles[order], np.nan_to_num(middles[order] - MAX_DAYS, nan=-1e9))
    spans = np.c_[earliest, np.arange(len(order))]
    neighbours, scores, _ = best_series(crimes, scorer, order, order, NEIGHBOURS, spans=spans)
    block_of = np.zeros(len(order), int)
    if len(order) > ONE_BLOCK_UP_TO:
        block_of = _join_strongest(
            neighbours, scores, max(ONE_BLOCK_UP_TO**2 // len(order), BLOCK_SIZE)
        )
    return Unsolved(crimes, scorer, order, earliest, neighbours, scores, block_of)


def _join_strongest(neighbours: np.ndarray, scores: np.ndarray, largest: int) -> np.ndarray:
    """Join crimes along the best-scoring pairs first, unless a block would grow too large."""
    n, found = len(neighbours), neighbours >= 0
    lengths = scores.max() + 1 - scores[found]
    graph = coo_array((lengths, (np.nonzero(found)[0], neighbours[found])), (n, n))
    tree, blocks = minimum_spanning_tree(graph).tocoo(), DisjointSet(range(n))
    edges = np.column_stack([tree.row, tree.col])[np.argsort(tree.data, kind="stable")]
    for one, other in edges.tolist():
        if blocks.subset_size(one) + blocks.subset_size(other) <= largest:
            blocks.merge(one, other)
    return np.unique([blocks[crime] for crime in range(n)], return_inverse=True)[1]


def average_linkage(scores: np.ndarray, cut: float) -> tuple[np.ndarray, np.ndarray, float]:
    """Each crime's cluster at the cut, and SciPy's tree, whose heights are `top` less a score."""
    top = max(scores.max(), cut) + 0.3  # so that even the closest pair has a branch
    tree = linkage(top - scores, "average")
    return fcluster(tree, top - cut, "distance") - 1, tree, top
