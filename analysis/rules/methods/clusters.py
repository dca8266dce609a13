"""How much weaker a comparison is, given that its events come in clusters.

Complaints about one event, or one day's spree, are less evidence than as many independent ones.
The design effect measures that: the jackknife variance of the log odds ratio when whole clusters
are left out, over its variance when single events are.
"""

from collections.abc import Collection
from functools import cache, lru_cache
from typing import NamedTuple

import numpy as np

from analysis.rules.data.baskets import Baskets, Timing
from analysis.rules.data.items import months_of, weeks_and_weekdays
from analysis.rules.methods.rowsets import RowSets
from analysis.rules.methods.rule import Rule
from analysis.rules.methods.search import followers

FEWEST_WEEKS, FEWEST_YEARS = 3, 2


class Effect(NamedTuple):
    """`clusters` hold the rule's events. `size` is infinite if too few weeks or years do."""

    size: float
    clusters: int


class Clusters:
    """Events cluster by their minute; for a rule on a weekday by day, and on a month by month."""

    def __init__(self, baskets: Baskets, timing: Timing, row_sets: RowSets) -> None:
        self._baskets, self._row_sets = baskets, row_sets
        by_row = np.argsort(timing.rows, kind="stable")
        self._starts = np.cumsum(baskets.weights) - baskets.weights
        self._days = timing.days[by_row]
        self._moments = timing.clusters[by_row]
        self._numbered = cache(self._number)
        self._counts = lru_cache(500)(self._count)

    def effect(self, rule: Rule, shorter: Collection[str] = ()) -> Effect:
        """For the rule against a shorter left side, among events with its columns filled."""
        kinds = self._row_sets.kinds_of(rule.items)
        unit = (
            "month" if "month" in kinds else "day" if kinds & {"weekday", "weekend"} else "moment"
        )
        sides = [(*rule.left, rule.right), rule.left, (*shorter, rule.right), shorter]
        both, left, right, total = (self._counts(frozenset(side), kinds, unit) for side in sides)
        held_by = self._numbered(unit)[0][both > 0]
        too_few_years = unit == "month" and len(np.unique(held_by // 12)) < FEWEST_YEARS
        too_few_weeks = (
            unit == "day" and len(np.unique(weeks_and_weekdays(held_by)[0])) < FEWEST_WEEKS
        )
        if too_few_years or too_few_weeks:
            return Effect(np.inf, len(held_by))
        cells = np.array([both, left - both, right - both, total - left - right + both])
        return Effect(design_effect(cells[:, total > 0]), len(held_by))

    def _number(self, unit: str) -> tuple[np.ndarray, np.ndarray]:
        """The clusters of one unit, and each event's place among them."""
        values = self._moments if unit == "moment" else self._days
        offsets = values - values.min()
        occurs = np.bincount(offsets) > 0
        clusters = np.flatnonzero(occurs) + values.min()
        places = (np.cumsum(occurs, dtype=np.int32) - 1).take(offsets)
        if unit == "month":
            clusters, month_of_day = np.unique(months_of(clusters), return_inverse=True)
            places = month_of_day.take(places)
        return clusters, places

    def _count(self, items: frozenset[str], kinds: frozenset[str], unit: str) -> np.ndarray:
        rows = self._row_sets.listed(items, self._row_sets.complete(kinds))
        clusters, places = self._numbered(unit)
        events = followers(self._starts[rows] - 1, self._baskets.weights[rows])
        return np.bincount(places[events], minlength=len(clusters))


def design_effect(cells: np.ndarray) -> float:
    """At least 1. `cells` has a two-by-two table's four counts, with a column for each cluster."""
    signs = np.array([1, -1, -1, 1])
    totals = cells.sum(axis=1) + 0.5  # The half keeps an empty cell's logarithm finite.
    without_cluster = signs @ np.log(totals[:, None] - cells)
    by_cluster = without_cluster.var() * (cells.shape[1] - 1)
    without_event = np.log(np.maximum(totals - 1, 0.5) / totals)
    by_event = (totals - 0.5) @ without_event**2
    return max(float(by_cluster / by_event), 1)


def weakened(p: float, effect: Effect) -> float:
    """A one-sided p-value, with its z-score shrunk by the design effect.

    Only the excess over 1 was estimated from the clusters, so Satterthwaite's rule gives Student's
    distribution more degrees of freedom the smaller that excess is.
    """
    from scipy.special import ndtri, stdtr

    if effect.size == 1:
        return p
    if effect.size == np.inf or effect.clusters < 2:
        return 1
    freedom = (effect.clusters - 1) * (effect.size / (effect.size - 1)) ** 2
    z = ndtri(max(p, 1e-300)) / np.sqrt(effect.size)
    return max(float(stdtr(freedom, z)), p)
