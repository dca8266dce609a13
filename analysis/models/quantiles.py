"""Meinshausen's quantile regression forests, with the levels calibrated out of bag.

Each tree shares one vote among the training rows in a new row's leaf, and the votes of all trees
make a distribution. Training rows are numbered here in the order of their targets.
"""

from collections.abc import Iterator
from typing import Literal

import numpy as np
from scipy import sparse

from analysis.models.arrays import Array

ROWS_AT_ONCE, MOST_TO_CALIBRATE = 500, 10_000
GOLDEN_RATIO = (1 + 5**0.5) / 2
SIDES: tuple[Literal["left", "right"], ...] = ("left", "right")


class Votes:
    """`leaves` and `in_bag` have a row for each training row, and a column for each tree.

    They hold the row's leaf, numbered across the forest, and its weight in that tree's sample.
    """

    def __init__(self, leaves: Array, in_bag: Array) -> None:
        self._leaves, self._in_bag = leaves, in_bag
        self._n_leaves = int(leaves.max()) + 1
        self._shares = self._by_leaf(leaves, in_bag).T.tocsr()
        self._shares.data /= np.repeat(self._shares.sum(axis=1), np.diff(self._shares.indptr))

    def quantiles(self, leaves: Array, levels: Array) -> Array:
        """For new rows in these leaves, the training row at each level."""
        found = []
        for rows, below in self._distributions(leaves, np.ones(leaves.shape, bool)):
            # The margin keeps rounding from passing over a level that is met exactly.
            found.append(rows[np.searchsorted(below[1:], levels * (1 - 1e-12))])
        return np.array(found)

    def calibrated(self, levels: Array, y: Array, weights: Array) -> Array:
        """The levels below which these shares of training rows fall, by trees that never saw them.

        A leaf's rows differ in their expected values too, so raw intervals are mostly too wide.
        """
        unseen = np.flatnonzero((self._in_bag == 0).any(axis=1))
        unseen = unseen[:: len(unseen) // MOST_TO_CALIBRATE + 1]
        distributions = self._distributions(self._leaves[unseen], self._in_bag[unseen] == 0)
        own_levels = np.empty(len(unseen))
        for at, (rows, below) in enumerate(distributions):
            start, end = (below[np.searchsorted(y[rows], y[unseen[at]], side)] for side in SIDES)
            # Rows with tied targets are spread evenly over the step that they share.
            own_levels[at] = start + (end - start) * (at * GOLDEN_RATIO % 1)
        order = np.argsort(own_levels)
        reached = np.cumsum(weights[unseen][order])
        shares = reached / (reached[-1:] * (1 + 1 / max(len(order), 1)))
        return np.interp(levels, np.r_[0, shares, 1], np.r_[0, own_levels[order], 1])

    def _distributions(self, leaves: Array, voting: Array) -> Iterator[tuple[Array, Array]]:
        """For each row, the training rows with votes, and the share of votes before each."""
        for start in range(0, len(leaves), ROWS_AT_ONCE):
            part = slice(start, start + ROWS_AT_ONCE)
            votes = (self._by_leaf(leaves[part], voting[part]) @ self._shares).sorted_indices()
            for first, last in zip(votes.indptr, votes.indptr[1:], strict=False):
                below = np.zeros(last - first + 1)
                np.cumsum(votes.data[first:last], out=below[1:])
                yield votes.indices[first:last], below / below[-1]

    def _by_leaf(self, leaves: Array, values: Array) -> sparse.csr_array:
        is_set = values > 0
        row_starts = np.r_[0, np.cumsum(is_set.sum(axis=1))]
        content = values[is_set].astype(float), leaves[is_set], row_starts
        return sparse.csr_array(content, shape=(len(leaves), self._n_leaves))
