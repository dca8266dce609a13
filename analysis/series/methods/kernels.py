"""The compiled loops: evidence for pairs, scores from tabulated curves, and the best-k search.

They share a file because Numba's disk cache doesn't notice a change in another one.
"""

from typing import NamedTuple

import numba
import numpy as np

from analysis.models.arrays import Array
from analysis.models.compiled import kernel
from analysis.series.data.packed import DAY, HALF, MIDDLE, WEEK, Packed

SPATIAL, TEMPORAL, TOD, DOW, FIRST_MO = range(5)
MEAN, MAXIMUM, MINIMUM = range(3)

# A curve has 64 nodes to each doubling, so a float's leading bits say which cell it is in.
SHIFT, TINY = 46, 2.0**-30
FIRST_CELL, GAP = (1023 - 30) * 64, 54 * 64 + 1  # GAP is where NaN lands
NODES = ((FIRST_CELL + np.arange(GAP)) << SHIFT).view(np.float64) - TINY
PROBES = 256
# A query is blind to one group's crimes, and to those strictly between two times.
Blind = tuple[float, float, float]
# What is told of each series found: its best-matching crime, the log of the sum of its pairs'
# exponentiated scores, and the number of its crimes that the query could see.
CLOSEST, SUPPORT, SIZE = range(3)


class Targets(NamedTuple):
    """The series to search, their crimes laid end to end so that a scan reads straight through."""

    starts: Array
    members: Array
    geometry: Array  # a row for each of x, y, z and the window's middle and half-width
    groups: Array
    cells: Array  # a row for each MO column
    signatures: Array  # of each cell: a bit for each code, so that most mismatches take one test
    sketches: Array  # short columns whose dot products are no less than those of the meanings
    own_sketches: Array  # the same as rows, for every crime
    no_words: Array  # NaN for a crime with no narrative, else 0
    posting_starts: Array
    postings: Array
    posting_weights: Array


@kernel
def _excess(gap: float, wide: float, narrow: float) -> float:
    """E|gap + U + V| - gap, for U and V uniform about zero with these half-widths."""
    reach = wide - gap
    if reach <= -narrow:
        return 0.0
    if reach >= narrow:
        return (3 * reach * reach + narrow * narrow) / (6 * wide)
    return (reach + narrow) ** 3 / (12 * wide * narrow)


@kernel
def _on_circle(gap: float, one: float, other: float, share: float, period: float) -> float:
    """The expected circular distance, which has a kink like |x|'s at each half period.

    A time in a window's whole turns is a quarter period from anything, on average. `share` is the
    chance that both times fall in what is left over, whose half-widths are `one` and `other`.
    """
    gap, wide, narrow = min(gap, period - gap), max(one, other), min(one, other)
    left_over = gap + _excess(gap, wide, narrow) + _excess(period - gap, wide, narrow)
    left_over -= _excess(period / 2 - gap, wide, narrow) + _excess(period / 2 + gap, wide, narrow)
    return share * left_over + (1 - share) * period / 4


@kernel
def _overlap(
    starts: Array, codes: Array, rarities: Array, one: int, other: int
) -> tuple[float, float]:
    """Two MO cells' share of codes in common, and those codes' mean rarity: NaN if none."""
    a, a_end, b, b_end = starts[one], starts[one + 1], starts[other], starts[other + 1]
    listed, shared, rarity = a_end - a + b_end - b, 0, 0.0
    while a < a_end and b < b_end:
        left, right = codes[a], codes[b]
        shared += left == right
        rarity += rarities[left] * (left == right)
        a, b = a + (left <= right), b + (right <= left)
    return (shared / (listed - shared), rarity / shared) if shared else (0.0, np.nan)


@numba.njit(cache=True, nogil=True, fastmath=True)
def _fill_dots(rows: Array, first: Array, second: Array, out: Array) -> None:
    for pair in range(len(first)):
        i, j, total = first[pair], second[pair], np.float32(0)
        for column in range(rows.shape[1]):
            total += rows[i, column] * rows[j, column]
        out[pair] = total


@kernel
def _fill_mo(
    crimes: Packed, first: Array, second: Array, m: int, match: Array, rarity: Array
) -> None:
    cells, starts, codes, rarities = crimes.cells, crimes.code_starts, crimes.codes, crimes.rarities
    if crimes.listing[m] or not len(codes):
        for row in range(len(first)):
            one, other = cells[first[row], m], cells[second[row], m]
            match[row], rarity[row] = np.nan, np.nan
            if min(one, other) >= 0:
                match[row], rarity[row] = _overlap(starts, codes, rarities, one, other)
        return
    for row in range(len(first)):
        one, other = cells[first[row], m], cells[second[row], m]
        if_same = rarities[codes[starts[max(one, 0)]]]
        match[row] = 1.0 * (one == other) if min(one, other) >= 0 else np.nan
        rarity[row] = if_same if (one == other) & (one >= 0) else np.nan


@kernel
def _fill_text(crimes: Packed, first: Array, second: Array, likeness: Array) -> None:
    starts, words, weights = crimes.word_starts, crimes.words, crimes.word_weights
    _fill_dots(crimes.meanings, first, second, likeness)
    for row in range(len(first)):
        i, j = first[row], second[row]
        a, a_end, b, b_end = starts[i], starts[i + 1], starts[j], starts[j + 1]
        total = likeness[row] if a < a_end and b < b_end else np.nan
        while a < a_end and b < b_end:
            left, right = words[a], words[b]
            total += weights[a] * weights[b] * (left == right)
            a, b = a + (left <= right), b + (right <= left)
        likeness[row] = 0.0 if total < 0 else total


@kernel
def fill_evidence(crimes: Packed, first: Array, second: Array, out: Array) -> None:
    """The columns are the four distances, each MO's match, TIMERANGE, each MO's rarity, text."""
    at, radius, cells = crimes.geometry, crimes.radius, crimes.cells
    width = FIRST_MO + cells.shape[1]
    for row in range(len(first)):
        i, j = first[row], second[row]
        chord = np.sqrt(
            (at[i, 0] - at[j, 0]) ** 2 + (at[i, 1] - at[j, 1]) ** 2 + (at[i, 2] - at[j, 2]) ** 2
        )
        if radius and chord > 0:
            chord = 2 * radius * np.arcsin(min(chord / (2 * radius), 1.0))
        out[row, SPATIAL] = chord

        gap, one, other = abs(at[i, MIDDLE] - at[j, MIDDLE]), at[i, HALF], at[j, HALF]
        out[row, TEMPORAL] = gap + _excess(gap, max(one, other), min(one, other))
        out[row, width] = 24 * (one + other)
        for column, c, period in ((TOD, DAY, 24.0), (DOW, WEEK, 7.0)):
            gap, share = abs(at[i, c] - at[j, c]), at[i, c + 2] * at[j, c + 2]
            out[row, column] = _on_circle(gap, at[i, c + 1], at[j, c + 1], share, period)

    for m in range(cells.shape[1]):
        _fill_mo(crimes, first, second, m, out[:, FIRST_MO + m], out[:, width + 1 + m])
    if len(crimes.word_starts):
        _fill_text(crimes, first, second, out[:, -1])


@kernel
def _cell(value: float) -> np.uint64:
    bits = np.float64(abs(value) + TINY).view(np.int64)
    return np.uint64(np.minimum((bits >> SHIFT) - FIRST_CELL, GAP))


@kernel
def apply_curves(curves: Array, values: Array) -> None:
    """Replace each value with its column's curve at that value, and NaN with zero."""
    for row in range(len(values)):
        for column in range(len(curves)):
            value = values[row, column]
            cell = np.int64(_cell(value))
            if cell >= GAP - 1:
                values[row, column] = 0.0
                continue
            past = (np.float64(value + TINY).view(np.int64) & (2**SHIFT - 1)) / 2**SHIFT
            low = curves[column, cell]
            values[row, column] = low + past * (curves[column, cell + 1] - low)


@kernel
def _bound_pairs(
    crimes: Packed, targets: Targets, ceilings: Array, query: int, low: int, high: int
) -> Array:
    """No less than the query's score with each target, from what is quick to compute."""
    own, width = crimes.geometry[query], FIRST_MO + len(targets.cells)
    x, y, z, middle = own[0], own[1], own[2], own[MIDDLE]
    xs, ys = targets.geometry[0][low:high], targets.geometry[1][low:high]
    zs, middles = targets.geometry[2][low:high], targets.geometry[MIDDLE][low:high]
    half, halves = own[HALF], targets.geometry[HALF][low:high]
    near, soon, wide = ceilings[SPATIAL], ceilings[TEMPORAL], ceilings[width]
    rest = ceilings[TOD, 0] + ceilings[DOW, 0]
    bounds = np.empty(high - low)
    for t in range(len(bounds)):
        bounds[t] = np.sqrt((xs[t] - x) ** 2 + (ys[t] - y) ** 2 + (zs[t] - z) ** 2)
    for t in range(len(bounds)):
        timing = soon[_cell(middles[t] - middle)] + wide[_cell(24 * (half + halves[t]))]
        bounds[t] = rest + timing + near[_cell(bounds[t])]
    for m in range(len(targets.cells)):
        if crimes.cells[query, m] >= 0:
            _bound_mo(crimes, targets, ceilings, crimes.cells[query, m], m, low, bounds)
    starts = crimes.word_starts
    if len(starts) and starts[query] < starts[query + 1]:
        _bound_text(crimes, targets, ceilings[-1], query, low, bounds)
    return bounds


@kernel
def _bound_mo(
    crimes: Packed, targets: Targets, ceilings: Array, own: int, m: int, low: int, bounds: Array
) -> None:
    starts, codes, rarities = crimes.code_starts, crimes.codes, crimes.rarities
    cells, signatures = targets.cells[m][low : low + len(bounds)], targets.signatures
    by_match, by_rarity = ceilings[FIRST_MO + m], ceilings[FIRST_MO + len(targets.cells) + 1 + m]
    differ = by_match[0]
    if not crimes.listing[m]:
        same = by_match[_cell(1.0)] + by_rarity[_cell(rarities[codes[starts[own]]])]
        for t in range(len(bounds)):
            bounds[t] += same if cells[t] == own else differ if cells[t] >= 0 else 0.0
        return
    for t in range(len(bounds)):
        if cells[t] >= 0 and signatures[cells[t]] & signatures[own]:
            match, rarity = _overlap(starts, codes, rarities, own, cells[t])
            bounds[t] += by_match[_cell(match)] + by_rarity[_cell(rarity)]
        elif cells[t] >= 0:
            bounds[t] += differ


@kernel
def _bound_text(
    crimes: Packed, targets: Targets, ceiling: Array, query: int, low: int, bounds: Array
) -> None:
    high, postings, weights = low + len(bounds), targets.postings, targets.posting_weights
    cosines = targets.no_words.copy()
    for at in range(crimes.word_starts[query], crimes.word_starts[query + 1]):
        word, weight = crimes.words[at], crimes.word_weights[at]
        for p in range(targets.posting_starts[word], targets.posting_starts[word + 1]):
            cosines[postings[np.uint64(p)]] += weight * weights[np.uint64(p)]
    cosines = cosines[low:high]
    for part in range(len(targets.sketches)):
        own, others = targets.own_sketches[query, part], targets.sketches[part][low:high]
        for t in range(len(bounds)):
            cosines[t] += own * others[t]
    for t in range(len(bounds)):
        bounds[t] += ceiling[_cell(cosines[t])]


@kernel
def _is_blind(blind: Blind, group: int, middle: float) -> bool:
    hidden_group, after, before = blind
    return (group == hidden_group) | ((after < middle) & (middle < before))


@kernel
def _hide(bounds: Array, targets: Targets, query: int, blind: Blind, low: int) -> None:
    """Give minus infinity to the query itself, and to the crimes that it is blind to."""
    members = targets.members[low : low + len(bounds)]
    for t in range(len(bounds)):
        bounds[t] = -np.inf if members[t] == query else bounds[t]
    groups, middles = targets.groups, targets.geometry[MIDDLE]
    for t in range(len(bounds) if blind[0] >= 0 or blind[1] < blind[2] else 0):
        if _is_blind(blind, groups[low + t], middles[low + t]):
            bounds[t] = -np.inf


@kernel
def _bound_series(bounds: Array, starts: Array, how: int) -> Array:
    """The bounds of the pairs in sight, combined over each series."""
    if len(bounds) == len(starts) - 1:
        return bounds
    combined = np.empty(len(starts) - 1)
    for s in range(len(combined)):
        total, size, best, worst = 0.0, 0, -np.inf, np.inf
        for t in range(starts[s], starts[s + 1]):
            bound = bounds[np.uint64(t - starts[0])]
            if bound > -np.inf:
                total, size = total + bound, size + 1
                best, worst = max(best, bound), min(worst, bound)
        combined[s] = best if how == MAXIMUM or size < 2 else total / size if how == MEAN else worst
    return combined


@kernel
def _weigh_pairs(
    crimes: Packed, targets: Targets, curves: Array, query: int, blind: Blind, series: Array
) -> tuple[Array, Array, Array]:
    """These series' crimes in sight, where each series ends among them, and each variable's part
    of the query's score with each."""
    starts, members = targets.starts, targets.members
    groups, middles = targets.groups, targets.geometry[MIDDLE]
    ends, n_pairs = np.zeros(len(series) + 1, np.int64), 0
    for s in series:
        n_pairs += starts[s + 1] - starts[s]
    others, n_pairs = np.empty(n_pairs, np.int64), 0
    for row, s in enumerate(series):
        for t in range(starts[s], starts[s + 1]):
            others[n_pairs] = members[t]
            unseen = _is_blind(blind, groups[t], middles[t])
            n_pairs += members[t] != query and not unseen
        ends[row + 1] = n_pairs
    pairs = np.empty((n_pairs, len(curves)))
    fill_evidence(crimes, np.full(n_pairs, query), others, pairs)
    apply_curves(curves, pairs)
    return others, ends, pairs


@kernel
def _combine(ends: Array, pairs: Array, how: int) -> Array:
    """Each variable's part of each series' score: the mean's, or the best or worst pair's."""
    parts = np.zeros((len(ends) - 1, pairs.shape[1]))
    for row in range(len(parts)):
        low, high, record = ends[row], ends[row + 1], -np.inf
        for pair in range(low, high if how != MEAN and high > low + 1 else low):
            score = pairs[pair].sum() * (1 if how == MAXIMUM else -1)
            if score > record:
                low, high, record = pair, pair + 1, score
        for pair in range(low, high):
            for column in range(pairs.shape[1]):
                parts[row, column] += pairs[pair, column] / (high - low)
    return parts


@kernel
def _describe(others: Array, ends: Array, pairs: Array, facts: Array) -> None:
    for row in range(len(ends) - 1):
        record, support = -np.inf, -np.inf
        for pair in range(ends[row], ends[row + 1]):
            score = pairs[pair].sum()
            support = np.logaddexp(support, score)
            if score > record:
                record, facts[row, CLOSEST] = score, others[pair]
        facts[row, SUPPORT], facts[row, SIZE] = support, ends[row + 1] - ends[row]


@kernel
def _keep_best(parts: Array, series: Array, best: Array, scores: Array) -> None:
    """Merge into the sorted best so far. The earlier series wins a tie."""
    for row, s in enumerate(series):
        score, place = 0.0, len(best)
        for column in range(parts.shape[1]):
            score += parts[row, column]
        while place and (score, -s) > (scores[place - 1], -best[place - 1]):
            place -= 1
            if place + 1 < len(best):
                best[place + 1], scores[place + 1] = best[place], scores[place]
        if place < len(best):
            best[place], scores[place] = s, score


@kernel
def search(
    crimes: Packed,
    targets: Targets,
    curves: Array,
    ceilings: Array,
    queries: Array,
    blinds: Array,
    how: int,
    best: Array,
    scores: Array,
    parts: Array,
    facts: Array,
) -> None:
    """Fill in the best series for each row of `queries`: a crime, and a range of series.

    The most promising series set a score to beat. Only those whose bound reaches it are weighed.
    """
    for row in range(len(queries)):
        query, first, last = queries[row, 0], queries[row, 1], queries[row, 2]
        blind = blinds[row, 0], blinds[row, 1], blinds[row, 2]
        starts = targets.starts[first : last + 1]
        bounds = _bound_pairs(crimes, targets, ceilings, query, starts[0], starts[-1])
        _hide(bounds, targets, query, blind, starts[0])
        bounds = _bound_series(bounds, starts, how)
        chosen = np.empty(len(bounds), np.int64)
        peaks, probes = np.full(PROBES, -np.inf), np.full(PROBES, -1)
        for s in range(len(bounds)):
            if bounds[s] > peaks[s % PROBES]:
                peaks[s % PROBES], probes[s % PROBES] = bounds[s], s
        for probing in (True, False):
            found, to_beat = 0, max(scores[row, -1] - 1e-6, -1e300)
            for at in range(PROBES if probing else len(bounds)):
                s = probes[at] if probing else at
                if s >= 0 and bounds[s] >= to_beat:
                    chosen[found], bounds[s], found = first + s, -np.inf, found + 1
            _, ends, pairs = _weigh_pairs(crimes, targets, curves, query, blind, chosen[:found])
            _keep_best(_combine(ends, pairs, how), chosen[:found], best[row], scores[row])
        if parts.shape[1]:
            found = 0
            while found < best.shape[1] and best[row, found] >= 0:
                found += 1
            winners = best[row][:found]
            others, ends, pairs = _weigh_pairs(crimes, targets, curves, query, blind, winners)
            _describe(others, ends, pairs, facts[row])
            weighed = _combine(ends, pairs, how)
            for place in range(found):
                for column in range(len(curves)):
                    parts[row, place, column] = weighed[place, column]
