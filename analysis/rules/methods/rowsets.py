"""Count the rows that hold any given items. A set of rows is an integer, with a bit for each."""

from collections.abc import Iterable
from functools import cache, reduce
from operator import and_, or_

import numpy as np

from analysis.rules.data.baskets import Baskets
from analysis.rules.methods.rule import Itemset, Rule

EVERY_ROW = -1


class RowSets:
    def __init__(self, baskets: Baskets) -> None:
        self._baskets, self._bits = baskets, dict[str, int]()
        # A row's weight is spelt in binary, with one set of rows for each digit.
        digits = range(int(baskets.weights.max()).bit_length())
        self._digits = [self.marked(baskets.weights >> digit & 1) for digit in digits]
        ends = np.cumsum(np.bincount(baskets.items, minlength=len(baskets.labels)))
        rows = np.split(baskets.rows[np.argsort(baskets.items)], ends[:-1])
        self._rows = dict(zip(baskets.labels, rows, strict=True))
        self.complete = cache(self._complete)
        self._among_complete = cache(lambda items, kinds: self.count(items, self.complete(kinds)))

    @staticmethod
    def marked(marks: np.ndarray) -> int:
        return int.from_bytes(np.packbits(marks, bitorder="little").tobytes(), "little")

    def count(self, items: Iterable[str], within: int = EVERY_ROW) -> int:
        rows = reduce(and_, map(self._holding, items), within)
        return sum((rows & plane).bit_count() << at for at, plane in enumerate(self._digits))

    def kinds_of(self, items: Iterable[str]) -> frozenset[str]:
        kinds = self._baskets.kinds
        return frozenset(kinds[item] for item in items if kinds)

    def table(self, rule: Rule, shorter: Itemset = (), within: int | None = None) -> list[int]:
        """The rows with the whole rule, its left side, `shorter` and its right, and `shorter`.

        Only rows with all of the rule's columns filled are counted. Otherwise columns that are
        missing together, as the weekday and the period are, would seem to go together.
        """
        kinds = self.kinds_of(rule.items)
        sides = rule.items, rule.left, (*shorter, rule.right), shorter
        if within is None:
            return [self._among_complete(frozenset(side), kinds) for side in sides]
        return [self.count(side, within & self.complete(kinds)) for side in sides]

    def listed(self, items: Iterable[str], within: int) -> np.ndarray:
        """The numbers of the rows that hold the items."""
        length = len(self._baskets.weights)
        rows = reduce(and_, map(self._holding, items), within) & (1 << length) - 1
        packed = np.frombuffer(rows.to_bytes(length // 8 + 1, "little"), np.uint8)
        return np.flatnonzero(np.unpackbits(packed, bitorder="little"))

    def _complete(self, kinds: Iterable[str]) -> int:
        """The rows that have an item of each of these kinds."""
        rows = EVERY_ROW
        for kind in kinds:
            labels = (label for label, own in self._baskets.kinds.items() if own == kind)
            rows &= reduce(or_, map(self._holding, labels))
        return rows

    def _holding(self, label: str) -> int:
        if label not in self._bits:
            marks = np.zeros(len(self._baskets.weights), bool)
            marks[self._rows[label]] = True
            self._bits[label] = self.marked(marks)
        return self._bits[label]
