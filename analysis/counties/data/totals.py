"""Find rows that are no areas, but the sum or the mean of other rows."""

import re

import numpy as np
import pandas as pd

from analysis.counties.data.parts import is_population, last_digit, populations, spread
from analysis.models.arrays import Array

NAMED_AS_TOTAL = re.compile(
    r"(?i)(.*\b((sub)?totals?|average|mean|overall)\b.*|sum|all\b.*"
    r"|(state|nation|city|county)[ -]?wide|nation(al)?"
    r"|united states( of america)?|u\.?s\.?a?\.?|england( and wales)?):?"
)
FEWEST_ROWS, EXACT_SUM, NEAR_SUM, EXACT_MEAN, BY_CHANCE = 5, 0.005, 0.1, 0.01, 1e-3


def find_totals(numbers: pd.DataFrame, area: pd.Series, year: pd.Series) -> pd.Series:
    """Mark the totals, year by year. An area that is the total in most years is so in all."""
    names = pd.Series(area.unique())
    named = area.isin(names[names.map(NAMED_AS_TOTAL.fullmatch).notna()]).to_numpy()
    table, size = (
        numbers.to_numpy(),
        [numbers.columns.get_loc(n) for n in populations(numbers)[:1] if is_population(n)],
    )
    units = np.array([last_digit(column) for column in table.T])
    is_total = np.zeros(len(table), bool)
    for rows in year.groupby(year).indices.values():
        # Totals of regions hold those of their divisions, so they show once those are gone.
        while len(rows) >= FEWEST_ROWS and (found := _sums_of_runs(table[rows])).any():
            is_total[rows[found]], rows = True, rows[~found]
        if (~named[rows]).sum() >= FEWEST_ROWS:
            is_total[rows] = _totals_of_all(table[rows], named[rows], size, units)
    marked = pd.Series(is_total, area.index)
    return (marked.groupby(area).transform("mean") > 0.5) | (marked & named)


def _totals_of_all(table: Array, named: np.ndarray, size: list[int], units: Array) -> np.ndarray:
    """Compare each row with all the others. Under a name like Total, near figures will do."""
    from scipy.special import chdtr

    ordinary = np.where(named[:, None], np.nan, table)
    known, own = np.isfinite(ordinary), np.nan_to_num(ordinary)

    # A sum is above every other value of its column.
    second, first = np.sort(own, axis=0)[-2:]
    above = (table > np.where(own == first, second, first)) & ((own > 0).sum(axis=0) > 3)
    others = own.sum(axis=0) - own
    sums = above & (np.abs(table - others) <= EXACT_SUM * table)
    to_the_digit = above & (np.abs(table - others) < units / 2) & (table > 1000 * units)
    is_sum = (2 * sums.sum(axis=1) >= above.sum(axis=1)) & (sums.sum(axis=1) > 1)
    is_sum |= to_the_digit.any(axis=1) & (sums == above).all(axis=1)

    # A mean is plain, or weighted by the population.
    gap = np.full(table.shape, np.nan)
    largest = size or [int(np.median(own, axis=0).argmax())]
    for weight in (np.ones((len(table), 1)), own[:, largest]):
        weights = weight * known
        divisor = weights.sum(axis=0) - weights
        mean = ((weights * own).sum(axis=0) - weights * own) / np.where(
            divisor > 0, divisor, np.nan
        )
        gap = np.fmin(gap, np.abs(table - mean))
    scale = spread(ordinary)
    scale = np.where(scale > 0, scale, np.nan)
    judged = np.isfinite(gap / scale)
    means = judged & (gap <= np.fmax(EXACT_MEAN * scale, units / 2))
    # This is about how often an ordinary row comes as close.
    chances = np.where(means, np.minimum(1.6 * np.fmax(EXACT_MEAN, units / 2 / scale), 1), 1)
    chance = chances.prod(axis=1) * np.where(sums.any(axis=1), EXACT_SUM, len(table))
    is_mean = (chance < BY_CHANCE) & ((means | sums).sum(axis=1) >= 0.75 * judged.sum(axis=1))

    near_sum = 2 * (above & (table >= (1 - NEAR_SUM) * others)).sum(axis=1) > above.sum(axis=1)
    near_sum |= sums.any(axis=1)
    distance = np.nansum(np.square(gap / scale), axis=1)
    near_means = chdtr(judged.sum(axis=1), distance) < 0.05
    for at in size:
        # An area's own population is neither a sum, nor a mean, nor blank.
        near_means &= ~(gap[:, at] > NEAR_SUM * table[:, at])
    return is_sum | is_mean | (named & (near_sum | near_means))


def _sums_of_runs(table: Array) -> np.ndarray:
    """The rows whose counts are exactly those of a run of rows just above them, or just below."""
    counts = np.nan_to_num(table)
    counts = counts[:, ((counts % 1 == 0) & (counts >= 0) & (counts < 1e13)).all(axis=0)]
    counts = counts[:, np.median(counts, axis=0) > 0]
    found = np.zeros(len(counts), bool)
    if not counts.size:
        return found
    # A sum matches by chance about once in as many steps as a usual value has.
    chances = np.gcd.reduce(counts.astype(np.int64)) / np.median(counts, axis=0)
    finest, places = chances.argmin(), np.arange(len(counts))
    for order in (places, places[::-1]):
        running = counts[order].cumsum(axis=0)
        wanted = running + counts[order]
        last = np.minimum(np.searchsorted(running[:, finest], wanted[:, finest]), len(counts) - 1)
        exact = (running[last] == wanted) & (counts[order] > 0)
        chance = np.where(exact, chances, 1).prod(axis=1) * 2 * len(counts)
        found[order] |= exact[:, finest] & (last > places + 1) & (chance < BY_CHANCE)
    return found
