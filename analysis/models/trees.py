"""The compiled tree grower, for classes and for numbers.

To split a node on a column, its rows' bins are gathered as `keys`, the empty bins between them
are closed up, the rows are tallied by key, and one sweep over the tally finds the best cut. No step
sorts. A tally has a cell for each class, or two for a number: the weight and the weighted sum.
`loads` holds each row's weight and target, and is None for unweighted classes, which are counted in
integers.

Indices are unsigned throughout: Numba then leaves out its negative-index handling, which would
double the cost of the inner loops. The kernels share a file because Numba's cache notices a change
only in the caller's own.
"""

from typing import Any, NamedTuple

import numpy as np

from analysis.models.arrays import Array
from analysis.models.compiled import (
    ONE,
    ZERO,
    count_ones,
    inner_kernel,
    int64,
    kernel,
    uint32,
    uint64,
)

# The right child follows the left. A leaf has column -1, and `left` is its row among the leaves.
NODE = np.dtype([("threshold", "f8"), ("column", "i4"), ("left", "i4"), ("gaps_go_left", "?")])

# A member of a node is one word: its row, above that its tag, and at the top its bootstrap copies.
# The tag starts with the row's class, which is its cell in a tally.
CELL_SHIFT, COPIES_SHIFT, CELL_MASK = (np.uint64(value) for value in (32, 56, 2**16 - 1))
SIX, HALF_WORD, LAST_BIT = (np.uint64(value) for value in (6, 32, 63))
# The smaller child is grown first, so at most log2(rows) nodes wait.
MOST_WAITING = 64
WAITING = np.dtype([(name, "i8") for name in ("node", "start", "end", "copies", "depth")])
# Up to this many cells for each member, a tally with empty keys is quicker than closing them up.
DENSE = 3
# A sweep over two classes passes over so many keys at once, where none of them can win.
BLOCK = 16
# Adding one of these hides a value from a minimum, or leaves it, without a branch.
FAR = np.array([np.inf, 0.0])


class Settings(NamedTuple):
    n_cells: int
    is_regression: bool
    max_features: int
    min_samples_split: int
    min_samples_leaf: int
    max_depth: int


class Workspace(NamedTuple):
    """Memory that a batch of trees shares."""

    members: Array
    keys: Array  # two rows: the best column's so far, and the one being tried
    positions: Array
    tally: Array
    running: Array
    marks: Array
    marks_before: Array
    columns: Array
    waiting: Array
    totals: Array  # each waiting node's tally


@inner_kernel
def _random_bits(state: Array) -> Any:
    """SplitMix64. A tree's whole random stream follows from one integer."""
    state[0] += uint64(0x9E3779B97F4A7C15)
    bits = state[0]
    bits = (bits ^ (bits >> uint64(30))) * uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> uint64(27))) * uint64(0x94D049BB133111EB)
    return bits ^ (bits >> uint64(31))


@inner_kernel
def _below(bits: Any, limit: int) -> Any:
    return (uint64(uint32(bits)) * uint64(limit)) >> HALF_WORD


@kernel
def bootstrap(state: Array, n_rows: int) -> Array:
    """How many copies of each row a bootstrap sample holds."""
    copies = np.zeros(n_rows, np.uint8)
    for _ in range(n_rows // 2):
        bits = _random_bits(state)
        copies[_below(bits >> HALF_WORD, n_rows)] += 1
        copies[_below(bits, n_rows)] += 1
    if n_rows % 2:
        copies[_below(_random_bits(state), n_rows)] += 1
    return copies


@inner_kernel
def _gather(
    members: Array, codes: Array, flag_bit: int, places: Array, keys: Array
) -> tuple[Any, Any]:
    """Set each member's key to its bin, or its level's place. Returns the least and greatest."""
    if flag_bit >= 0:
        for i in range(len(members)):
            keys[uint64(i)] = members[uint64(i)] >> CELL_SHIFT >> uint64(flag_bit) & ONE
    else:
        for i in range(len(members)):
            keys[uint64(i)] = codes[uint32(members[uint64(i)])]
    if len(places):
        for i in range(len(keys)):
            keys[uint64(i)] = places[keys[uint64(i)]]
    low, high = keys[0], keys[0]
    for i in range(len(keys)):
        low, high = min(low, keys[uint64(i)]), max(high, keys[uint64(i)])
    return uint64(low), uint64(high)


@inner_kernel
def _close_up(keys: Array, low: Any, high: Any, shift: Any, marks: Array, before: Array) -> Any:
    """Renumber the keys from 0, in order, without the unused blocks of 2^shift. Returns the last.

    A bitmap marks the blocks in use, so a block's new number is the count of marks below it.
    """
    n_words = ((high - low) >> shift >> SIX) + ONE
    for word in range(n_words):
        marks[uint64(word)] = 0
    for i in range(len(keys)):
        block = (uint64(keys[uint64(i)]) - low) >> shift
        marks[block >> SIX] |= ONE << (block & LAST_BIT)
    n_blocks = ZERO
    for word in range(n_words):
        before[uint64(word)] = n_blocks
        n_blocks += count_ones(marks[uint64(word)])
    within = (ONE << shift) - ONE
    for i in range(len(keys)):
        key = uint64(keys[uint64(i)]) - low
        word, bit = key >> shift >> SIX, key >> shift & LAST_BIT
        below = before[word] + count_ones(marks[word] & ((ONE << bit) - ONE))
        keys[uint64(i)] = below << shift | key & within
    return (n_blocks - ONE) << shift | (high - low) & within


@inner_kernel
def _add(tally: Array, at: Any, member: Any, loads: Array | None) -> None:
    cell, copies = at + (member >> CELL_SHIFT & CELL_MASK), member >> COPIES_SHIFT
    if loads is None:
        tally[cell] += uint32(copies)
    else:
        weight = int64(copies) * loads[uint32(member), 0]
        tally[cell] += weight
        tally[at + ONE] += weight * loads[uint32(member), 1]


@inner_kernel
def _gather_and_tally(
    members: Array, codes: Array, keys: Array, width: Any, loads: Array | None, tally: Array
) -> None:
    for i in range(len(members)):
        member = members[uint64(i)]
        key = keys[uint64(i)] = codes[uint32(member)]
        _add(tally, uint64(key) * width, member, loads)


@inner_kernel
def _tally(
    members: Array,
    keys: Array,
    low: Any,
    n_keys: Any,
    width: Any,
    loads: Array | None,
    tally: Array,
) -> None:
    if loads is None and n_keys == 2 and width == 2:
        # Count in registers: adding to the same few cells of memory makes each row wait.
        size = second = upper = upper_second = ZERO
        for i in range(len(members)):
            copies = members[uint64(i)] >> COPIES_SHIFT
            of_second = copies & -(members[uint64(i)] >> CELL_SHIFT & ONE)
            is_upper = low - uint64(keys[uint64(i)])
            size, second = size + copies, second + of_second
            upper, upper_second = upper + (copies & is_upper), upper_second + (of_second & is_upper)
        tally[3], tally[2] = upper_second, upper - upper_second
        tally[1], tally[0] = second - upper_second, size - upper - second + upper_second
        return
    for i in range(len(members)):
        _add(tally, (uint64(keys[uint64(i)]) - low) * width, members[uint64(i)], loads)


@inner_kernel
def _allowed_cuts(
    members: Array, keys: Array, low: Any, n_keys: int, least: int, sizes: Array
) -> tuple[int, int]:
    """The range of cuts that leave at least `least` copies on each side."""
    _clear(sizes, n_keys)
    for i in range(len(members)):
        sizes[uint64(keys[uint64(i)]) - low] += members[uint64(i)] >> COPIES_SHIFT
    first, below = 0, int64(sizes[0])
    while below < least:
        first += 1
        below += int64(sizes[first])
    last, above = n_keys - 1, int64(sizes[n_keys - 1])
    while above < least:
        last -= 1
        above += int64(sizes[last])
    return first, last


@inner_kernel
def _sweep_two_cells(
    tally: Array, first: int, last: int, totals: Array, is_regression: bool, best: float
) -> tuple[float, int, float]:
    """The best cut that scores above `best`: its score, last key on the left, and left share.

    The score is the fall in squared error, times the node's weight. The key is -1 if none does.
    """
    counts = 0.0 if is_regression else 1.0  # A sum of targets is no part of the weight.
    total_a, total_b = float(totals[0]), float(totals[1])
    weight = total_a + counts * total_b
    a, b, cut, cut_weight = 0.0, 0.0, -1, 0.0
    start, block = 0, last + 1 if is_regression else BLOCK
    while start < last:
        if start + block <= last:
            # The score is convex, so in a block of keys it peaks where one class comes first.
            more_a = more_b = tally[0] * 0
            for key in range(BLOCK):
                more_a += tally[uint64(2 * (start + key))]
                more_b += tally[uint64(2 * (start + key) + 1)]
            if _is_below(a + more_a, b, totals, best) & _is_below(a, b + more_b, totals, best):
                start, a, b = start + BLOCK, a + more_a, b + more_b
                continue
        for key in range(start, min(start + block, last)):
            a += tally[uint64(2 * key)]
            b += tally[uint64(2 * key + 1)]
            left = a + counts * b
            excess, balance = b * total_a - a * total_b, left * (weight - left)
            score = excess * excess / balance if (key >= first) & (balance > 0) else -1.0
            if score > best:
                best, cut, cut_weight = score, key, left
        start += block
    return best, cut, cut_weight / weight


@inner_kernel
def _is_below(a: float, b: float, totals: Array, best: float) -> bool:
    """Whether a cut with so much of each of two classes on its left scores less than `best`."""
    excess, left = b * totals[0] - a * totals[1], a + b
    return excess * excess < best * left * (totals[0] + totals[1] - left)


@inner_kernel
def _sweep_classes(
    tally: Array, first: int, last: int, totals: Array, running: Array, best: float
) -> tuple[float, int, float]:
    """The same for more classes, whose squared errors add up to Gini impurity."""
    width, weight, total_squares = len(totals), 0.0, 0.0
    for cell in range(width):
        weight += totals[cell]
        total_squares += float(totals[cell]) ** 2
        running[cell] = 0
    cut, cut_weight = -1, 0.0
    for key in range(last):
        left = squares = products = 0.0
        for cell in range(width):
            so_far = running[uint64(cell)] + tally[uint64(key * width + cell)]
            running[uint64(cell)] = so_far
            left += so_far
            squares += so_far * so_far
            products += so_far * totals[uint64(cell)]
        # The sum over classes of (so_far * weight - total * left)^2, multiplied out.
        excess = weight * (weight * squares - 2 * left * products) + left * left * total_squares
        balance = left * (weight - left)
        score = excess / balance if (key >= first) & (balance > 0) else -1.0
        if score > best:
            best, cut, cut_weight = score, key, left
    return best, cut, cut_weight / weight


@inner_kernel
def _is_empty(tally: Array, key: int, width: int) -> bool:
    for cell in range(key * width, (key + 1) * width):  # noqa: SIM110 (Numba has no generators)
        if tally[uint64(cell)] != 0:
            return False
    return True


@inner_kernel
def _clear(tally: Array, n_cells: int) -> None:
    for cell in range(n_cells):
        tally[uint64(cell)] = 0


@inner_kernel
def _tally_column(
    members: Array,
    keys: Array,
    table: Any,
    column: int,
    places: Array,
    gaps_first: bool,
    loads: Array | None,
    width: int,
    work: Any,
) -> tuple[int, int, bool]:
    """Set the members' keys and tally them.

    Returns the key at which the tally starts, its number of keys, and whether a value is missing.
    """
    codes, n_bins, tally = table.codes[column], table.n_bins[column], work.tally
    most_keys = DENSE * len(members) // width
    if 2 < n_bins <= most_keys and not table.has_gaps[column]:
        _clear(tally, n_bins * width)
        if width == 2:  # A constant spares the loop a multiplication.
            _gather_and_tally(members, codes, keys, uint64(2), loads, tally)
        else:
            _gather_and_tally(members, codes, keys, uint64(width), loads, tally)
        while _is_empty(tally, n_bins - 1, width):
            n_bins -= 1
        return 0, n_bins, False

    own_places = places[table.level_starts[column] : table.level_starts[column + 1]]
    low, high = _gather(members, codes, table.flag_bits[column], own_places, keys)
    has_gaps = table.has_gaps[column] and int64(high) == n_bins - 1
    if low == high:
        return int64(low), 1, False
    if gaps_first:
        low, high = _gaps_first(keys, high)
    if int64(high - low) >> 6 > len(members) + 32:  # So many words would take longest.
        low, high = ZERO, _close_up(keys, low, high, SIX, work.marks, work.marks_before)
    if int64(high - low) > max(most_keys, 8):
        low, high = ZERO, _close_up(keys, low, high, ZERO, work.marks, work.marks_before)
    n_keys = int64(high - low) + 1
    _clear(tally, n_keys * width)
    _tally(members, keys, low, n_keys, uint64(width), loads, tally)
    return int64(low), n_keys, has_gaps


@inner_kernel
def _best_cut(
    members: Array,
    keys: Array,
    low: int,
    n_keys: int,
    totals: Array,
    best: float,
    settings: Any,
    work: Any,
) -> tuple[float, int, int, float]:
    """A cut above `best`: its score, the keys on both sides (-1 if none), and its left share."""
    tally, width, least = work.tally, settings.n_cells, settings.min_samples_leaf
    first, last = 0, n_keys - 1
    if least > 1:
        first, last = _allowed_cuts(members, keys, uint64(low), n_keys, least, work.positions)
    if settings.is_regression:  # A constant gives each case a loop of its own.
        best, cut, share = _sweep_two_cells(tally, first, last, totals, True, best)
    elif width == 2:
        best, cut, share = _sweep_two_cells(tally, first, last, totals, False, best)
    else:
        best, cut, share = _sweep_classes(tally, first, last, totals, work.running, best)
    if cut < 0:
        return best, -1, -1, share
    below, above = cut, cut + 1
    while _is_empty(tally, below, width):
        below -= 1
    while _is_empty(tally, above, width):
        above += 1
    return best, low + below, low + above, share


@inner_kernel
def _list_keys(keys: Array, start: int, stop: int, positions: Array) -> int:
    """List where the keys from `start` up to `stop` are, without branches, and count them."""
    n_found = ZERO
    for i in range(len(keys)):
        positions[n_found] = i
        n_found += uint64(uint64(keys[uint64(i)]) - uint64(start) < uint64(stop - start))
    return int64(n_found)


@inner_kernel
def _value_of(members: Array, keys: Array, key: int, values: Array) -> float:
    at = ZERO
    while keys[at] != uint32(key):
        at += ONE
    return values[uint32(members[at])]


@inner_kernel
def _neighbours(members: Array, keys: Array, beside: Array, cut: int, values: Array) -> Any:
    """The greatest value left of a cut and the least right of it, among the members `beside` it."""
    low, high = -np.inf, np.inf
    for at in beside:
        value, is_left = values[uint32(members[at])], uint64(keys[at] <= uint32(cut))
        on_left, on_right = value - FAR[is_left], value + FAR[ONE - is_left]
        low = on_left if on_left > low else low
        high = on_right if on_right < high else high
    return low, high


@inner_kernel
def _narrow(keys: Array, listed: Array, start: int, stop: int, kept: Array) -> int:
    """Like `_list_keys`, among the listed positions only."""
    n_kept = ZERO
    for i in range(len(listed)):
        at = kept[n_kept] = listed[uint64(i)]
        n_kept += uint64(uint64(keys[at]) - uint64(start) < uint64(stop - start))
    return int64(n_kept)


@inner_kernel
def _midpoint(low: float, high: float) -> float:
    """Where one side is the missing values alone, every number goes to the other."""
    if not (np.isfinite(low) and np.isfinite(high)):
        return np.inf if np.isfinite(low) else -np.inf
    middle = low / 2 + high / 2
    return middle if low <= middle < high else low


@inner_kernel
def _move_to_end(members: Array, listed: Array) -> int:
    """Swap the listed members behind the others, and return where they start."""
    end = uint64(len(members))
    for i in range(len(listed) - 1, -1, -1):
        at, end = listed[uint64(i)], end - ONE
        members[at], members[end] = members[end], members[at]
    return int64(end)


@inner_kernel
def _weigh(members: Array, loads: Array | None, is_regression: bool, totals: Array) -> int:
    """Tally all of the members into `totals`, and return their number of copies."""
    size = ZERO
    if loads is not None and is_regression:
        weight = total = 0.0
        for member in members:
            own = int64(member >> COPIES_SHIFT) * loads[uint32(member), 0]
            weight, total = weight + own, total + own * loads[uint32(member), 1]
            size += member >> COPIES_SHIFT
        totals[0], totals[1] = weight, total
        return int64(size)
    if loads is None and len(totals) == 2:
        second = ZERO
        for i in range(len(members)):
            copies = members[uint64(i)] >> COPIES_SHIFT
            size, second = (
                size + copies,
                second + (copies & -(members[uint64(i)] >> CELL_SHIFT & ONE)),
            )
        totals[0], totals[1] = size - second, second
        return int64(size)
    _clear(totals, len(totals))
    for member in members:
        _add(totals, ZERO, member, loads)
        size += member >> COPIES_SHIFT
    return int64(size)


@inner_kernel
def _is_pure(members: Array, totals: Array, loads: Array | None, is_regression: bool) -> bool:
    if loads is not None and is_regression:
        first = loads[uint32(members[0]), 1]
        for member in members:  # noqa: SIM110 (Numba has no generators)
            if loads[uint32(member), 1] != first:
                return False
        return True
    n_classes = 0
    for total in totals:
        n_classes += total > 0
    return n_classes == 1


@inner_kernel
def _split(
    node: Any,
    members: Array,
    totals: Array,
    table: Any,
    places: Array,
    loads: Array | None,
    settings: Any,
    state: Array,
    work: Any,
) -> tuple[float, int, bool]:
    """Give `node` its best split among some drawn columns, and move its lighter side to the end.

    Returns the score, where that side starts (0 if nothing splits), and whether it is the left.
    """
    columns, starts = work.columns, table.level_starts
    best, below, above, left_share, sends_gaps, trying = -1.0, -1, -1, 0.0, 0, 0
    for drawn in range(settings.max_features):
        other = drawn + int64(_below(_random_bits(state), len(columns) - drawn))
        column = columns[other]
        columns[other], columns[drawn] = columns[drawn], column
        for side in (1, -1):  # Missing values are tried on the right, then on the left.
            keys = work.keys[trying, : len(members)]
            low, n_keys, has_gaps = _tally_column(
                members, keys, table, column, places, side < 0, loads, settings.n_cells, work
            )
            found = _best_cut(members, keys, low, n_keys, totals, best, settings, work)
            if found[1] >= 0:
                best, below, above, left_share = found
                node.column, sends_gaps, trying = column, side * has_gaps, 1 - trying
            if not has_gaps:
                break
    if below < 0:
        return 0.0, 0, False

    column, keys = node.column, work.keys[1 - trying, : len(members)]
    values, is_merged, moves_left = table.values[column], table.is_merged[column], left_share <= 0.5
    start, stop = (0, above) if moves_left else (above, 2**32)
    if is_merged:  # The two bins beside the cut hold several values, so they are listed too.
        spare, wider = work.keys[trying], (min(start, below), max(stop, above + 1))
        listed = work.positions[: _list_keys(keys, *wider, work.positions)]
        beside = spare[: _narrow(keys, listed, below, above + 1, spare)]
        low_value, high_value = _neighbours(members, keys, beside, below, values)
        listed = listed[: _narrow(keys, listed, start, stop, listed)]
    else:
        listed = work.positions[: _list_keys(keys, start, stop, work.positions)]
        low_value = _value_of(members, keys, below, values)
        high_value = _value_of(members, keys, above, values)
    if starts[column] < starts[column + 1]:
        low_value = places[starts[column] + int64(low_value)]
        high_value = places[starts[column] + int64(high_value)]
    node.threshold = _midpoint(low_value, high_value)
    # Where training shows no missing value, one goes with the heavier side.
    node.gaps_go_left = sends_gaps < 0 if sends_gaps else not moves_left
    return best, _move_to_end(members, listed), moves_left


@inner_kernel
def _gaps_first(keys: Array, gap_code: Any) -> tuple[Any, Any]:
    high = ZERO
    for i in range(len(keys)):
        key = uint64(keys[uint64(i)])
        keys[uint64(i)] = ZERO if key == gap_code else key + ONE
        high = max(high, uint64(keys[uint64(i)]))
    return ZERO, high


@inner_kernel
def _wait(entry: Any, span: tuple[int, int, int], copies: int, depth: int) -> None:
    entry.node, entry.start, entry.end = span
    entry.copies, entry.depth = copies, depth


@inner_kernel
def _grow(
    members: Array,
    table: Any,
    places: Array,
    loads: Array | None,
    settings: Any,
    state: Array,
    work: Any,
    nodes: Array,
    leaves: Array,
    gains: Array,
) -> int:
    """Grow one tree, depth first, and return its number of leaves."""
    waiting, smallest = work.waiting, max(settings.min_samples_split, 2 * settings.min_samples_leaf)
    is_regression = settings.is_regression
    size = _weigh(members, loads, is_regression, work.totals[0])
    _wait(waiting[0], (0, 0, len(members)), size, 0)
    top, n_nodes, n_leaves = 0, 1, 0
    while top >= 0:
        at, start, end = waiting[top].node, waiting[top].start, waiting[top].end
        size, depth = waiting[top].copies, waiting[top].depth
        node, here, totals = nodes[at], members[start:end], work.totals[top]
        weight = float(totals[0] if is_regression else totals.sum())
        score, middle, moved_left = 0.0, 0, False
        may_split = size >= smallest and depth < settings.max_depth
        if may_split and not _is_pure(here, totals, loads, is_regression):
            split = _split(node, here, totals, table, places, loads, settings, state, work)
            score, middle, moved_left = split
        if middle == 0:
            node.threshold, node.column, node.left, node.gaps_go_left = 0.0, -1, n_leaves, False
            for output in range(leaves.shape[1]):
                leaves[n_leaves, output] = totals[output + is_regression] / weight
            top, n_leaves = top - 1, n_leaves + 1
            continue

        gains[node.column] += score / weight
        node.left = n_nodes
        large = (n_nodes + moved_left, start, start + middle)
        small = (n_nodes + 1 - moved_left, start + middle, end)
        if 2 * middle < len(here):
            large, small = small, large
        small_size = _weigh(
            members[small[1] : small[2]], loads, is_regression, work.totals[top + 1]
        )
        if loads is None:
            for cell in range(len(totals)):
                totals[cell] -= work.totals[top + 1, cell]
        else:  # Subtracting would gather rounding errors.
            _weigh(members[large[1] : large[2]], loads, is_regression, totals)
        _wait(waiting[top], large, size - small_size, depth + 1)
        _wait(waiting[top + 1], small, small_size, depth + 1)
        top, n_nodes = top + 1, n_nodes + 2
    return n_leaves


@kernel
def _place_levels(
    members: Array, table: Any, categories: Array, loads: Array | None, settings: Any, state: Array
) -> Array:
    """Order each category's levels by their mean target in this tree's own sample.

    So the rows out of bag have no say in it. Each class stands for a random number. Levels seen in
    fewer than two rows all share the place of the overall mean.
    """
    starts = table.level_starts
    places = np.zeros(starts[-1], np.uint32)
    class_scores = np.array([_random_bits(state) / 2.0**64 for _ in range(settings.n_cells)])
    for column in categories:
        n_levels = starts[column + 1] - starts[column]
        rows, weights, sums = np.zeros((3, n_levels))
        for member in members:
            row, weight = uint32(member), float(int64(member >> COPIES_SHIFT))
            target = class_scores[member >> CELL_SHIFT & CELL_MASK]
            if loads is not None:
                weight *= loads[row, 0]
                target = loads[row, 1] if settings.is_regression else target
            level = table.codes[column, row]
            rows[level] += 1
            weights[level] += weight
            sums[level] += weight * target
        means = np.where(rows > 1, sums / weights, sums.sum() / weights.sum())
        places[starts[column] : starts[column + 1]] = np.searchsorted(np.sort(means), means)
    return places


@kernel
def grow_trees(
    table: Any,
    categories: Array | None,
    loads: Array | None,
    settings: Any,
    seeds: Array,
    work: Any,
    gains: Array,
) -> list[tuple[Array, Array, Array]]:
    """For each seed, a tree's nodes, its leaves' predictions, and its places of the levels.

    `categories` lists those columns; with None, their code isn't compiled. Each column's fall in
    impurity is added to `gains`.
    """
    tags, n_rows, members = table.tags, len(table.tags), work.members
    nodes = np.empty(2 * n_rows, NODE)
    leaves = np.empty((n_rows, settings.n_cells - settings.is_regression))
    grown = []
    for t in range(len(seeds)):
        state = seeds[t : t + 1].copy()
        copies, n_members = bootstrap(state, n_rows), ZERO
        for r in range(n_rows):
            row = uint64(r)
            tag, times = uint64(tags[row]), uint64(copies[row])
            members[n_members] = times << COPIES_SHIFT | tag << CELL_SHIFT | row
            n_members += uint64(times > 0)
        for column in range(len(work.columns)):
            work.columns[column] = column
        sample = members[:n_members]
        places = np.empty(0, np.uint32)
        if categories is not None:
            places = _place_levels(sample, table, categories, loads, settings, state)
        n_leaves = _grow(sample, table, places, loads, settings, state, work, nodes, leaves, gains)
        grown.append((nodes[: 2 * n_leaves - 1].copy(), leaves[:n_leaves].copy(), places))
    return grown


def new_workspace(table: Any, settings: Settings, loads: Array | None) -> Workspace:
    n_columns, n_rows = table.codes.shape
    # A category's levels may outnumber the rows that have weight.
    most_keys = max(n_rows, int(table.level_starts[-1])) + 2
    counter = np.int32 if loads is None else np.float64
    return Workspace(
        members=np.empty(n_rows + 1, np.uint64),
        keys=np.empty((2, n_rows), np.uint32),
        positions=np.empty(most_keys, np.uint32),
        tally=np.empty(most_keys * settings.n_cells, counter),
        running=np.empty(settings.n_cells),
        marks=np.empty(most_keys // 64 + 2, np.uint64),
        marks_before=np.empty(most_keys // 64 + 2, np.uint64),
        columns=np.empty(n_columns, np.int64),
        waiting=np.empty(MOST_WAITING, WAITING),
        totals=np.empty((MOST_WAITING, settings.n_cells), counter),
    )
