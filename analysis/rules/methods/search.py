"""The search for frequent itemsets: Eclat on bitsets, with whole families in each NumPy call.

Items are ranked from rare to common, and an itemset grows only by later items, so each is met
once. Its first item is its root. The search goes in three steps:

1. The rows' items are sorted by row and rank. A pair is an item and a later one of its row, so
   pairs are counted straight from that list.
2. Each frequent pair gets a bitset of the rows that hold it. It covers only its root's rows, so
   sparse data has short bitsets.
3. Two itemsets that differ only in their last item are siblings. The AND of their bitsets gives
   their union's rows. The frequent unions are siblings in turn, and so on, depth first.

NumPy starts far sooner than Numba would.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from analysis.rules.data.baskets import Baskets
from analysis.rules.methods.rule import Itemset

MAX_ITEMSETS, MAX_ITEMS, MAX_DEPTH = 2_000_000, 50_000, 100
BATCH = 2**17  # Array elements in one step: enough to be worth a call, few enough for the cache.
RANK_BITS, WORD_BITS = 16, 64


class Explosion(Exception):
    """There are too many frequent itemsets."""


class Family(NamedTuple):
    """Itemsets of one size, with siblings side by side: they share an entry in `parents`."""

    sets: list[Itemset]
    counts: np.ndarray
    parents: np.ndarray
    last_items: np.ndarray
    roots: np.ndarray
    bitsets: np.ndarray


class Occurrences(NamedTuple):
    """Where some roots stand in the sorted items, how many follow in the row, and its weight."""

    places: np.ndarray
    later: np.ndarray
    weights: np.ndarray | None


@dataclass
class Search:
    """`run` fills `found` with each itemset, its items in the order of `labels`, and its count.

    With `absorb`, an item that all of an itemset's rows hold joins it without a branch. That
    skips most itemsets that aren't closed, and leaves the items in no set order.
    """

    least: int
    max_length: int | None = None
    absorb: bool = False
    labels: list[str] = field(default_factory=list)
    found: dict[Itemset, int] = field(default_factory=dict)

    def run(self, baskets: Baskets) -> None:
        counts = baskets.item_counts()
        too_rare = (counts < self.least).sum()
        by_rank = np.argsort(counts, kind="stable")[too_rare:]
        if len(by_rank) > MAX_ITEMS:
            raise Explosion
        self.labels = [baskets.labels[item] for item in by_rank.tolist()]
        counts = counts[by_rank]
        if self.max_length == 1 or len(by_rank) < 2:
            self.found = dict(zip(zip(self.labels), counts.tolist(), strict=True))
            return

        # One sort of packed numbers orders by row, then rank. A rare item's -1 makes it negative.
        rank_of = np.full(len(baskets.labels), -1)
        rank_of[by_rank] = np.arange(len(by_rank))
        packed = baskets.rows << RANK_BITS | rank_of[baskets.items]
        packed = np.sort(packed[packed >= 0])
        rows, ranks = packed >> RANK_BITS, packed.astype(np.uint16)
        later = _later_in_group(rows)

        places_by_rank = np.argsort(ranks, kind="stable")
        occurrences = np.bincount(ranks)
        starts = np.append(0, np.cumsum(occurrences))
        costs = np.bincount(ranks, later) + occurrences + len(by_rank) // 4
        is_weighted = baskets.total > len(baskets.weights)
        for first, stop in _batches(costs):
            places = places_by_rank[starts[first] : starts[stop]]
            weights = baskets.weights[rows[places]] if is_weighted else None
            self._pair(
                first, counts[first:stop], ranks, Occurrences(places, later[places], weights)
            )

    def _pair(self, first: int, counts: np.ndarray, ranks: np.ndarray, at: Occurrences) -> None:
        """Count the pairs whose roots are ranked from `first` on, and grow the frequent ones."""
        width = len(self.labels)
        roots = ranks[at.places].astype(np.intp) - first
        partners = ranks[followers(at.places, at.later)]
        pair_keys = np.repeat(roots * width, at.later) + partners
        pair_weights = None if at.weights is None else np.repeat(at.weights, at.later)
        together = np.bincount(pair_keys, pair_weights)
        pairs = np.flatnonzero(together >= self.least)
        parents, last_items = np.divmod(pairs, width)
        singles: list[Itemset] = list(zip(self.labels[first : first + len(counts)]))
        followed, sets = self._branch(singles, counts, parents, last_items, together[pairs])
        if not sets:
            return
        pairs, parents, last_items = pairs[followed], parents[followed], last_items[followed]

        # A row's bit is its place among its root's rows. Pairs not followed mark a spare bitset.
        bits = np.arange(len(roots)) - np.searchsorted(roots, np.arange(len(counts)))[roots]
        length = -(-(bits.max() + 1) // WORD_BITS) * WORD_BITS
        offsets = np.full(len(together), len(pairs) * length)
        offsets[pairs] = np.arange(len(pairs)) * length
        marks = np.zeros((len(pairs) + 1, length), bool)
        marks.reshape(-1)[offsets[pair_keys] + np.repeat(bits, at.later)] = True

        # A row's weight is spelt in binary, with one bitset for each digit.
        digits = []
        for digit in range(0 if at.weights is None else int(at.weights.max()).bit_length()):
            plane = np.zeros((len(counts), length), bool)
            plane[roots, bits] = np.asarray(at.weights) >> digit & 1
            digits.append(_pack(plane))
        pair_counts = together[pairs].astype(np.int64)
        family = Family(sets, pair_counts, parents, last_items, parents, _pack(marks[:-1]))
        self._grow(family, digits, depth=2)

    def _grow(self, family: Family, digits: list[np.ndarray], depth: int) -> None:
        """Join each itemset with its later siblings."""
        # Every subset of a frequent itemset is frequent, so one long itemset is proof enough.
        if depth > MAX_DEPTH or (not self.absorb and 2**depth > MAX_ITEMSETS):
            raise Explosion
        siblings = _later_in_group(family.parents) * (depth != self.max_length)
        for start, stop in _batches(siblings * family.bitsets.shape[1]):
            members = np.arange(start, stop)
            left = np.repeat(members, siblings[start:stop])
            right = followers(members, siblings[start:stop])
            bitsets = family.bitsets[left] & family.bitsets[right]
            counts = _weigh(bitsets, family.roots[left], digits)
            unions = np.flatnonzero(counts >= self.least)
            followed, sets = self._branch(
                family.sets[start:stop],
                family.counts[start:stop],
                parents=left[unions] - start,
                items=family.last_items[right[unions]],
                joint=counts[unions],
            )
            if sets:
                unions = unions[followed]
                parents, last_items = left[unions], family.last_items[right[unions]]
                roots = family.roots[parents]
                children = Family(sets, counts[unions], parents, last_items, roots, bitsets[unions])
                self._grow(children, digits, depth + 1)

    def _branch(
        self,
        sets: list[Itemset],
        counts: np.ndarray,
        parents: np.ndarray,
        items: np.ndarray,
        joint: np.ndarray,
    ) -> tuple[np.ndarray, list[Itemset]]:
        """Record `sets`. Returns which of their frequent extensions to follow, and those sets."""
        labels = self.labels
        in_every_row = joint == counts[parents]
        absorbed = in_every_row & self.absorb
        followed = ~absorbed
        # Any choice among such items makes another frequent itemset.
        free_choices = int(np.bincount(parents[in_every_row & followed], minlength=1).max())
        if not self.max_length and 2**free_choices > MAX_ITEMSETS:
            raise Explosion
        for parent, item in zip(parents[absorbed].tolist(), items[absorbed].tolist(), strict=True):
            sets[parent] += (labels[item],)
        self.found.update(zip(sets, counts.tolist(), strict=True))
        if len(self.found) > MAX_ITEMSETS:
            raise Explosion
        branches = zip(parents[followed].tolist(), items[followed].tolist(), strict=True)
        return followed, [sets[parent] + (labels[item],) for parent, item in branches]


def followers(places: np.ndarray, amounts: np.ndarray) -> np.ndarray:
    """The `amounts[i]` places that follow each `places[i]`, end to end."""
    ends = np.cumsum(amounts)
    return np.repeat(places + 1 + amounts - ends, amounts) + np.arange(amounts.sum())


def _batches(costs: np.ndarray) -> Iterator[tuple[int, int]]:
    """Runs of places that cost about `BATCH` together."""
    cuts = np.flatnonzero(np.diff(np.cumsum(costs, dtype=np.int64) // BATCH)) + 1
    return pairwise([0, *cuts.tolist(), len(costs)])


def _later_in_group(groups: np.ndarray) -> np.ndarray:
    """For each of some sorted group numbers, how many more of the same follow it."""
    return np.cumsum(np.bincount(groups))[groups] - np.arange(1, len(groups) + 1)


def _pack(marks: np.ndarray) -> np.ndarray:
    return np.packbits(marks, axis=1).view(np.uint64)


def _weigh(bitsets: np.ndarray, roots: np.ndarray, digits: list[np.ndarray]) -> np.ndarray:
    """The total weight of each bitset's rows."""
    if not digits:
        return _ones(bitsets)
    return np.sum([_ones(bitsets & plane[roots]) << at for at, plane in enumerate(digits)], axis=0)


def _ones(bitsets: np.ndarray) -> np.ndarray:
    return np.bitwise_count(bitsets).sum(axis=1, dtype=np.int64)
