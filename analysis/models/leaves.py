"""Compiled kernels that send rows down a grown tree. Their indices are unsigned, for speed."""

from typing import Any

import numpy as np

from analysis.models.arrays import Array
from analysis.models.compiled import ONE, ZERO, inner_kernel, int64, kernel, uint64

# The smaller side descends first, so at most log2(rows) nodes wait.
MOST_WAITING = 64
WAITING = np.dtype([("node", "i8"), ("start", "i8"), ("end", "i8")])


@kernel
def find_leaves(nodes: Array, places: Array, starts: Array, columns: Array, rows: Array) -> Array:
    """The leaf of each of these rows, at the row's own position. `starts` locates the `places`."""
    found = np.empty(columns.shape[1], np.uint32)
    waiting = np.empty(MOST_WAITING, WAITING)
    _descend(nodes, places, starts, columns, rows.copy(), np.empty_like(rows), waiting, found)
    return found


@inner_kernel
def _descend(
    nodes: Array,
    places: Array,
    starts: Array,
    columns: Array,
    rows: Array,
    spare: Array,
    waiting: Array,
    found: Array,
) -> None:
    """All rows descend together."""
    top = 0
    _set(waiting[0], (0, 0, len(rows)))
    while top >= 0:
        node, start, end = nodes[waiting[top].node], waiting[top].start, waiting[top].end
        here, top = rows[start:end], top - 1
        if node.column < 0 or start == end:
            for i in range(len(here)):
                found[here[uint64(i)]] = node.left
            continue
        own_places = places[starts[node.column] : starts[node.column + 1]]
        if len(own_places):
            n_left = _partition(here, node, columns[node.column], own_places, spare)
        else:
            n_left = _partition(here, node, columns[node.column], None, spare)
        middle = start + n_left
        left, right = (node.left + 0, start, middle), (node.left + 1, middle, end)
        _set(waiting[top + 1], left if 2 * n_left > len(here) else right)
        _set(waiting[top + 2], right if 2 * n_left > len(here) else left)
        top += 2


@inner_kernel
def _set(entry: Any, values: tuple[int, int, int]) -> None:
    entry.node, entry.start, entry.end = values


@inner_kernel
def _partition(rows: Array, node: Any, values: Array, places: Array | None, spare: Array) -> int:
    """Move the rows that go left to the front, without branches, and count them."""
    threshold, gaps_go_left = node.threshold, node.gaps_go_left
    n_left, n_right = ZERO, ZERO
    for i in range(len(rows)):
        row = rows[uint64(i)]
        value = values[row] if places is None else places[uint64(values[row])]
        goes_left = uint64(value <= threshold) | uint64(np.isnan(value)) & uint64(gaps_go_left)
        rows[n_left] = spare[n_right] = row
        n_left += goes_left
        n_right += ONE - goes_left
    for j in range(n_right):
        rows[n_left + uint64(j)] = spare[uint64(j)]
    return int64(n_left)


@kernel
def add_votes(leaves: Array, found: Array, rows: Array, totals: Array) -> None:
    """Add its leaf's predictions to each row's totals, and one to the count that follows them."""
    n_outputs = leaves.shape[1]
    for row in rows:
        for output in range(n_outputs):
            totals[row, uint64(output)] += leaves[found[row], uint64(output)]
        totals[row, uint64(n_outputs)] += 1


@kernel
def squared_error(leaves: Array, found: Array, truth: Array, weights: Array) -> float:
    """Summed over the outputs, and over the rows by their weights."""
    total = 0.0
    for row in range(len(weights)):
        error = 0.0
        for output in range(leaves.shape[1]):
            gap = leaves[found[uint64(row)], uint64(output)] - truth[uint64(row), uint64(output)]
            error += gap * gap
        total += weights[uint64(row)] * error
    return total


@kernel
def never_drawn(copies: Array, origins: Array, n_rows: int) -> Array:
    """The rows of which a bootstrap sample has no copy. `origins` says whose each count is."""
    drawn = np.zeros(n_rows, np.uint8)
    for i in range(len(copies)):
        drawn[origins[uint64(i)]] |= copies[uint64(i)]
    rows, n_unseen = np.empty(n_rows + 1, np.uint32), ZERO
    for row in range(n_rows):
        rows[n_unseen] = row
        n_unseen += uint64(drawn[uint64(row)] == 0)
    return rows[:n_unseen]
