"""The rule for stray and missing values, learned from some rows and applied to any."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from analysis.models.arrays import Array

GAP_IN_SPREADS, LEAST_FACTOR, STRAY_SHARE, FEWEST_VALUES = 5, 3, 0.05, 9
NO_LIMITS = (-np.inf, -np.inf, np.inf, np.inf)


def stray_limits(ordered: Array) -> tuple[float, float, float, float]:
    """The floor, the lowest and highest ordinary values, and the ceiling of a sorted column.

    A stray is cut off from the rest by a wide gap. A long tail has no such gap, and stays.
    """
    logged = len(ordered) > 0 and ordered[0] >= 0
    values = ordered[ordered > 0] if logged else ordered
    size = len(values)
    if size < FEWEST_VALUES:
        return NO_LIMITS
    scale = np.log(values) if logged else values
    spread = (scale[3 * size // 4] - scale[size // 4]) / 1.349
    if spread == 0:
        return NO_LIMITS
    tail = max(1, int(STRAY_SHARE * size))
    least = np.log(LEAST_FACTOR) if logged else 2 * (scale[-1 - tail] - scale[tail])
    gap = max(GAP_IN_SPREADS * spread, least)
    breaks = np.flatnonzero(np.diff(scale) > gap)
    low = values[breaks[breaks < tail].max(initial=-1) + 1]
    high = values[breaks[breaks >= size - 1 - tail].min(initial=size - 1)]
    if not logged:
        return low - gap, low, high, high + gap
    factor = np.exp(min(gap, 200))
    return low / factor if ordered[0] > 0 else -np.inf, low, high, high * factor


@dataclass(frozen=True, eq=False)
class StrayRule:
    """One entry for each column of the table that it was learned from."""

    floor: Array
    low: Array
    high: Array
    ceiling: Array
    median: Array

    @classmethod
    def learn(cls, table: Array, strays: bool = True) -> Self:
        """With `strays` off, it only fills in what is missing."""
        rules = []
        for column in np.sort(table.T, axis=1):
            known = column[~np.isnan(column)]
            size = len(known)
            # Any constant serves for an empty column, and 1 has a log.
            median = (known[(size - 1) // 2] + known[size // 2]) / 2 if size else 1.0
            rules.append((*(stray_limits(known) if strays else NO_LIMITS), median))
        return cls(*np.array(rules).reshape(-1, 5).T)

    def pull_in(self, table: Array) -> Array:
        """Each stray becomes the nearest ordinary value."""
        raised = np.where(table < self.floor, self.low, table)
        return np.where(table > self.ceiling, self.high, raised)

    def apply(self, table: Array) -> Array:
        return np.where(np.isnan(table), self.median, self.pull_in(table))
