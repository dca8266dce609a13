"""A few columns of a table of any size, and the counting of their combinations.

Each distinct text gets a number, and the rows' numbers wait in a temporary file.
"""

import csv
import io
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import count, islice
from math import prod
from tempfile import TemporaryFile
from typing import IO

import numpy as np

from analysis.runtime.errors import InputError
from analysis.tables.blocks import Block, Irregular, Side, parse_blocks
from analysis.tables.columns import MISSING, column_key, twins_error
from analysis.tables.layout import Layout
from analysis.tables.parts import Coded, Part, Values, join_columns
from analysis.tables.regular import read_regular
from analysis.tables.twins import agree

MAX_GROUPS = 2_000_000
COPIED_ROWS, COUNTED_ROWS = 20_000, 500_000


class Tally:
    """Some parts of a table, in memory that doesn't grow with its rows.

    Columns in `hashed`, such as ids, have too many texts to number. Each of their cells is kept in
    memory as a hash, which is 0 for a missing cell.
    """

    def __init__(
        self, name: str, parts: Iterable[Part], hashed: Sequence[str], store: IO[bytes]
    ) -> None:
        self.name, self.left_out, self._store = name, Counter[str](), store
        self._parts = list(dict.fromkeys(parts))
        self._numbers = [defaultdict[str, int](count().__next__) for _ in self._parts]
        self._rows = [np.empty(0, np.int64) for _ in self._parts]
        self._hashes: dict[str, list[np.ndarray]] = {column: [] for column in hashed}

    def __len__(self) -> int:
        return int(self._rows[0].sum())

    def values(self, part: Part) -> Values:
        """A part's trimmed texts in the order of their numbers, and the rows that hold each."""
        at = self._parts.index(part)
        return Values([text.strip() for text in self._numbers[at]], self._rows[at])

    def hashes(self, column: str) -> np.ndarray:
        return np.concatenate(self._hashes[column])

    def blocks(self) -> Iterator[dict[Part, np.ndarray]]:
        """The rows in order, some at a time, as the numbers of their texts."""
        self._store.seek(0)
        while stored := self._store.read(4 * len(self._parts) * COUNTED_ROWS):
            numbers = np.frombuffer(stored, np.int32).reshape(-1, len(self._parts))
            yield dict(zip(self._parts, numbers.T, strict=True))

    def load_file(self, layout: Layout) -> None:
        """Add a file's rows below those so far."""
        wanted, left_out = self._wanted(layout.names), Counter[str]()
        stored, rows = self._store.tell(), list(self._rows)
        blocks = {column: len(own) for column, own in self._hashes.items()}
        try:
            for block, _ in read_regular(layout, wanted, left_out):
                self._add(block, layout.names, wanted)
        except Irregular:
            self._store.seek(stored)
            self._store.truncate()
            self._rows, left_out = rows, Counter[str]()
            self._hashes = {name: own[: blocks[name]] for name, own in self._hashes.items()}
            self.load_rows(layout.names, (cells for _, cells in layout.rows(left_out)))
        self.left_out += left_out

    def load_rows(self, names: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
        places = sorted({at for at, _ in self._wanted(names)})
        kept = [names[at] for at in places]

        def as_csv(rest: Iterator[list[str]]) -> Iterator[bytes]:
            while some := list(islice(rest, COPIED_ROWS)):
                csv.writer(text := io.StringIO(), quoting=csv.QUOTE_ALL).writerows(some)
                yield text.getvalue().encode(errors="replace")

        wanted = self._wanted(kept)
        texts = as_csv([row[at] for at in places] for row in rows)
        for block in parse_blocks(texts, len(kept), ",", wanted):
            self._add(block, kept, wanted)

    def _wanted(self, names: Sequence[str]) -> list[tuple[int, Side]]:
        """The places to parse. Columns of one name are also taken whole, to be compared."""
        needed = [(column, part.side) for part in self._parts for column in part.columns]
        needed += [(column, "whole") for column in self._hashes]
        wanted: list[tuple[int, Side]] = []
        for column, side in needed:
            places = _places(names, column)
            wanted.append((places[0], side))
            wanted += [(at, "whole") for at in places if len(places) > 1]
        return list(dict.fromkeys(wanted))

    def _add(self, block: Block, names: Sequence[str], wanted: list[tuple[int, Side]]) -> None:
        parsed = dict(zip(wanted, map(Coded, block.words, block.places), strict=True))

        def cells(column: str, side: Side) -> Coded:
            first, *twins = _places(names, column)
            for twin in twins:
                pairs = join_columns([parsed[first, "whole"], parsed[twin, "whole"]], _as_pair)
                if not agree(pairs.texts):
                    raise twins_error(self.name, column, len(twins) + 1)
            return parsed[first, side]

        numbers = np.empty((block.places.shape[1], len(self._parts)), np.int32)
        for at, (part, number_of) in enumerate(zip(self._parts, self._numbers, strict=True)):
            texts, codes = part.coded(cells)
            own = np.fromiter(map(number_of.__getitem__, texts), np.int32).take(codes)
            _refuse_past_limit(self.name, len(number_of), f"the column {part}")
            rows = np.bincount(own, minlength=len(number_of))
            rows[: len(self._rows[at])] += self._rows[at]
            numbers[:, at], self._rows[at] = own, rows
        self._store.write(numbers.tobytes())
        for column, hashes in self._hashes.items():
            texts, codes = cells(column, "whole")
            own = np.fromiter(map(hash, map(str.strip, texts)), np.int64, len(texts))
            own[np.isin(own, list(map(hash, MISSING)))] = 0
            hashes.append(own.take(codes))


def _places(names: Sequence[str], column: str) -> list[int]:
    key = column_key(column)
    return [at for at, name in enumerate(names) if column_key(name) == key]


def _as_pair(first: str, second: str) -> tuple[str, str]:
    return first, second


def _refuse_past_limit(name: str, distinct: int, what: str) -> None:
    if distinct > MAX_GROUPS:
        raise InputError(
            f"{name} has more than {MAX_GROUPS:,} different values in {what}, the most that are "
            "counted. Use fewer columns, or columns with fewer values."
        )


def group_rows(name: str, columns: Sequence[np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
    """The distinct rows of some columns of small whole numbers, and each row's place among them.

    The distinct rows come in order, as an array with a line for each column.
    """
    keys, sizes = np.zeros(len(columns[0]), np.int64), [1]
    for column in columns:
        if prod(sizes) >= 2**32:
            keys = np.unique(keys, return_inverse=True)[1]
            sizes = [int(keys.max()) + 1]
        sizes.append(int(column.max(initial=0)) + 1)
        keys = keys * sizes[-1] + column
    places: np.ndarray
    # Where the keys are few, marking those that occur is many times faster than sorting.
    if prod(sizes) <= 4 * len(keys):
        occurs = np.zeros(prod(sizes), bool)
        occurs[keys] = True
        places = (np.cumsum(occurs, dtype=np.int32) - 1).take(keys)
    else:
        places = np.unique(keys, return_inverse=True)[1]
    example = np.zeros(places.max(initial=-1) + 1, np.int64)
    _refuse_past_limit(name, len(example), "the chosen columns")
    example[places] = np.arange(len(places))
    return np.array([column[example] for column in columns]), places


@contextmanager
def open_tally(name: str, parts: Iterable[Part], hashed: Sequence[str] = ()) -> Iterator[Tally]:
    """An empty tally. `name` is what messages call the table."""
    with TemporaryFile(prefix="casebrief-") as store:
        yield Tally(name, parts, hashed, store)
