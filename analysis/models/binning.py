"""Turn each column into the numbered bins between which a best split can fall."""

from typing import Any, NamedTuple

import numpy as np

from analysis.models.arrays import Array, varies
from analysis.models.compiled import kernel

# With fewer values a column tallies quickly as it is.
WORTH_MERGING = 64
MIXED = -1
CLASS_BITS, FLAG_BITS = 16, 8


class BinnedTable(NamedTuple):
    """A training table for `trees.grow_trees`. It has a row for each column."""

    codes: Array  # each value's bin, in rising order; for a category, its level
    n_bins: Array
    has_gaps: Array  # if so, the missing values are the last bin
    is_merged: Array  # whether a column's bins may hold several values
    level_starts: Array  # where each column's levels begin among all levels, then their number
    flag_bits: Array  # a two-valued column's bit in `tags`, or -1
    values: Array
    tags: Array  # for each row of data: its class, and above it the codes of some such columns


def bin_table(columns: Array, level_starts: Array, classes: Array, merges: bool) -> BinnedTable:
    """If it `merges`, one bin takes each run of values that one class holds alone.

    Gini gain is convex along such a run, so no best split is lost.
    """
    codes = np.zeros(columns.shape, np.uint32)
    n_bins, is_merged = np.ones(len(columns), np.int64), np.zeros(len(columns), bool)
    is_category = np.diff(level_starts) > 0
    codes[is_category] = columns[is_category]
    has_gaps: Any = np.isnan(columns).any(axis=1)
    for j in np.flatnonzero(~is_category & (varies(columns) | has_gaps)):
        order = np.argsort(columns[j])
        n_bins[j] = _number_bins(columns[j], order, None, codes[j])
        if merges and n_bins[j] > WORTH_MERGING:
            n_bins[j], is_merged[j] = _number_bins(columns[j], order, classes, codes[j]), True

    # A node's rows carry their tags, so these columns need no looking up.
    flag_bits, tags = np.full(len(columns), -1), classes.astype(np.uint32)
    for bit, j in enumerate(np.flatnonzero(n_bins == 2)[:FLAG_BITS], start=CLASS_BITS):
        flag_bits[j] = bit
        tags |= codes[j] << bit
    # Narrow integers keep the table in the processor's cache.
    narrow = codes.astype(np.uint16) if codes.max() < 2**16 else codes
    return BinnedTable(narrow, n_bins, has_gaps, is_merged, level_starts, flag_bits, columns, tags)


@kernel
def _number_bins(values: Array, order: Array, classes: Array | None, codes: Array) -> int:
    """Write each row's bin into `codes`, and return the number of bins. NaN sorts last."""
    n_bins, start, last_holder = 0, 0, MIXED
    while start < len(order):
        value, end = values[order[start]], start + 1
        while end < len(order) and (values[order[end]] == value or np.isnan(value)):
            end += 1
        holder = MIXED
        if classes is not None and not np.isnan(value):
            holder = classes[order[start]]
            for at in range(start + 1, end):
                holder = holder if classes[order[at]] == holder else MIXED
        n_bins += (holder == MIXED) | (holder != last_holder)
        for at in range(start, end):
            codes[order[at]] = n_bins - 1
        start, last_holder = end, holder
    return n_bins
