"""Short weighted lists that stand for all the other crimes of a kind, in space and in time.

A sum over all crimes of something that fades with distance needs the nearest ones exactly, and
the farther ones only roughly. So each list thins out, and its weights make up for that.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.spatial import KDTree

from analysis.series.methods.measuring import measure
from analysis.series.methods.timeline import Timeline

NEAREST, THINNING = 24, 6
# Steps back along the timeline: the first dozen in full, and then a quarter further each time.
STEPS = np.unique(np.r_[1:12, np.ceil(12 * 1.25 ** np.arange(47))]).astype(int)


@dataclass(frozen=True, eq=False)
class Partners:
    """For each of some crimes: its evidence with each partner, and how many that one stands for."""

    evidence: np.ndarray
    weights: np.ndarray


def partners(line: Timeline, rows: np.ndarray, others: np.ndarray, weights: np.ndarray) -> Partners:
    first, second = line.order[rows].repeat(others.shape[1]), line.order[others.ravel()]
    evidence = measure(line.crimes, first, second)
    return Partners(evidence.reshape(*others.shape, evidence.shape[1]), weights.astype(float))


def before(line: Timeline, rows: np.ndarray) -> Partners:
    """The earlier crimes. A run of steps is stood for by the crime in its middle."""
    earlier = (rows - line.first[rows])[:, None]
    steps = STEPS[: STEPS.searchsorted(earlier.max(initial=0), "right") + 1]
    lengths = (np.minimum(steps[1:], earlier + 1) - steps[:-1]).clip(0)
    others = rows[:, None] - np.where(lengths > 0, steps[:-1] + lengths // 2, 0)
    return partners(line, rows, others, lengths)


class Neighbourhoods:
    """Search trees of each kind's places: of all of them, of every sixth, every 36th and so on."""

    def __init__(self, line: Timeline) -> None:
        self.line, self.points = line, line.crimes.packed.geometry[line.order, :3]
        self.placed = ~np.isnan(self.points[:, 0])
        places = pd.DataFrame(np.c_[line.first, self.points])
        self.spots = places.groupby(list(places), dropna=False).ngroup().to_numpy()
        self.levels: dict[int, list[tuple[np.ndarray, KDTree]]] = {}
        for start in np.unique(line.first[self.placed]).tolist():
            members = start + np.flatnonzero(self.placed[start : line.end[start]])
            self.levels[start] = [(members, KDTree(self.points[members]))]
            members = self._side_by_side(*self.levels[start][0])
            while len(members) > NEAREST:
                members = members[::THINNING]
                self.levels[start].append((members, KDTree(self.points[members])))

    def _side_by_side(self, members: np.ndarray, tree: KDTree) -> np.ndarray:
        """In order of place and then MO, so that thinning leaves each corner its true share."""
        members = members[tree.indices]
        spots = pd.factorize(self.spots[members])[0]
        cells = self.line.crimes.packed.cells[self.line.order[members]]
        return members[np.lexsort((*cells.T, spots))]

    def around(self, rows: np.ndarray) -> Partners:
        """The other crimes, at any time. The weights add up to 1, or to 0 with no place."""
        depth = max(map(len, self.levels.values()), default=1)
        others, weights = np.zeros((2, len(rows), depth, NEAREST), int)
        kinds = np.where(self.placed[rows], self.line.first[rows], -1)
        for start in np.unique(kinds[kinds >= 0]).tolist():
            own = np.flatnonzero(kinds == start)
            for level, (members, tree) in enumerate(self.levels[start]):
                # The level below has already covered the nearest of this one.
                ranks = np.arange(NEAREST // THINNING if level else 0, min(NEAREST, len(members)))
                found = tree.query(self.points[rows[own]], ranks + 1, workers=-1)[1]
                others[own[:, None], level, ranks] = members[found]
                weights[own[:, None], level, ranks] = THINNING**level
        others, weights = (each.reshape(len(rows), depth * NEAREST) for each in (others, weights))
        weights[others == rows[:, None]] = 0
        # Thinning would miscount a busy corner, and by the same amount for each of its crimes.
        here = (weights > 0) & (self.spots[others] == self.spots[rows, None])
        others_here = np.bincount(self.spots)[self.spots[rows]] - 1
        weights = np.where(here, (others_here / here.sum(axis=1).clip(1))[:, None], weights)
        shares = weights / np.maximum(weights.sum(axis=1, keepdims=True), 1)
        return partners(self.line, rows, others, shares)
