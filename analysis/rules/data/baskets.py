"""What the miner reads: rows of items, where one row may stand for many."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from itertools import chain, count, islice
from typing import Self
from unicodedata import normalize

import numpy as np

from analysis.incidents.audit import Audit
from analysis.incidents.clock import LEAST
from analysis.rules.data.items import months_of
from analysis.runtime.errors import InputError
from analysis.tables.columns import MISSING

MAX_ENTRIES = 50_000_000
CHUNK_ROWS = 500

# Some rows: their texts, each cell's place among those texts, and each row's number of cells.
Chunk = tuple[list[str], np.ndarray, np.ndarray]


@dataclass(frozen=True, eq=False)
class Timing:
    """For each event: the weighted row that counts it, its day, and its cluster."""

    rows: np.ndarray
    days: np.ndarray
    clusters: np.ndarray

    def by_month(self) -> np.ndarray:
        """The number of dated events in each month that has any."""
        return np.unique(months_of(self.days[self.days > LEAST]), return_counts=True)[1]


@dataclass(frozen=True, eq=False)
class Parts:
    """Row `i` is in the part `names[codes[i]]`, or in none if that code is 0."""

    kind: str
    title: str
    names: tuple[str, ...]
    codes: np.ndarray


@dataclass(frozen=True, eq=False)
class Baskets:
    """Row `rows[i]` holds the item `labels[items[i]]`, and stands for `weights[rows[i]]` rows.

    From an export, `kinds` gives each label's kind, and `titles` what a page calls each kind.
    Where its rows were merged into events, `years` has each row's year or 0.
    """

    name: str
    labels: tuple[str, ...]
    rows: np.ndarray
    items: np.ndarray
    weights: np.ndarray
    audit: Audit
    kinds: Mapping[str, str] = field(default_factory=dict)
    titles: Mapping[str, str] = field(default_factory=dict)
    years: np.ndarray | None = None
    timing: Timing | None = None
    parts: Parts | None = None

    @property
    def unit(self) -> str:
        """What one of the counted rows is."""
        return "event" if self.timing else "row" if self.kinds else "basket"

    @property
    def total(self) -> int:
        return int(self.weights.sum())

    def item_counts(self) -> np.ndarray:
        """The number of rows that hold each label."""
        weights = None if self.total == len(self.weights) else self.weights[self.rows]
        return np.bincount(self.items, weights, len(self.labels)).astype(np.int64)

    def codes(self, kind: str) -> np.ndarray:
        """Each row's item of one kind, as its place in `labels`; -1 where it has none."""
        of_kind = np.array([self.kinds[label] == kind for label in self.labels])[self.items]
        codes = np.full(len(self.weights), -1)
        codes[self.rows[of_kind]] = self.items[of_kind]
        return codes

    def select(self, chosen: np.ndarray) -> Self:
        """The rows that are marked True."""
        kept, new_rows = chosen[self.rows], np.cumsum(chosen) - 1
        timing = self.timing
        if timing:
            events = chosen[timing.rows]
            timing = Timing(
                new_rows[timing.rows[events]], timing.days[events], timing.clusters[events]
            )
        return replace(
            self,
            rows=new_rows[self.rows[kept]],
            items=self.items[kept],
            weights=self.weights[chosen],
            years=None if self.years is None else self.years[chosen],
            timing=timing,
            parts=None,
        )


def from_lists(lists: Iterable[Iterable[str]], name: str = "the baskets") -> Baskets:
    """Make one basket of each list.

    Items are trimmed, and a repeated one counts once. A list with no text at all is no basket. A
    marker such as NA is an item, unless it only pads lists of equal length.

    Parameters
    ----------
    lists : iterable of iterables of str
    name : str
        What messages call them.

    Returns
    -------
    Baskets

    Examples
    --------
    >>> from_lists([["pen", " ink", "pen"], ["pen"], []]).item_counts().tolist()
    [1, 2]
    """
    return from_chunks(as_chunks(lists), name)


def as_chunks(lists: Iterable[Iterable[str]]) -> Iterator[Chunk]:
    rest = iter(lists)
    while rows := list(map(tuple, islice(rest, CHUNK_ROWS))):
        cells = list(chain.from_iterable(rows))
        yield cells, np.arange(len(cells)), np.array(list(map(len, rows)))


def from_chunks(chunks: Iterable[Chunk], name: str) -> Baskets:
    code_of: dict[str, int] = defaultdict(count().__next__)
    codes, lengths, entries = [], [], 0
    for words, places, row_lengths in chunks:
        codes.append(np.fromiter(map(code_of.__getitem__, words), np.int32)[places])
        lengths.append(row_lengths)
        entries += len(places) + len(row_lengths)
        if entries > MAX_ENTRIES:
            raise InputError(f"{name} has over {MAX_ENTRIES:,} items, the most read. Sample it.")
    texts = [normalize("NFC", str(text)).replace("\xa0", " ").strip() for text in code_of]
    if not any(texts):
        raise InputError(f"{name} holds no items.")
    cells, sizes = np.concatenate(codes), np.concatenate(lengths)
    padding = _padding(texts, cells, sizes)
    labels = sorted(set(texts) - {"", *padding})
    place_of = {label: at for at, label in enumerate(labels)}
    items = np.array([place_of.get(text, -1) for text in texts]).take(cells)
    rows = np.repeat(np.arange(len(sizes)), sizes)

    # One sort of packed numbers brings a row's repeats together.
    pairs = np.sort((rows << 32 | items)[items >= 0])
    pairs = pairs[np.append(True, pairs[1:] != pairs[:-1])]
    rows, items = pairs >> 32, pairs & 2**32 - 1
    filled = np.zeros(len(sizes), bool)
    filled[rows] = True
    empty = int((~filled).sum())
    faults = {f"{text} as padding, which is no item": rows for text, rows in padding.items()}
    audit = Audit(
        name, len(sizes) - empty, left_out={"empty": empty} if empty else {}, faults=faults
    )
    baskets = Baskets(name, tuple(labels), rows, items, np.ones(len(sizes), np.int64), audit)
    return baskets.select(filled) if empty else baskets


def _padding(texts: list[str], cells: np.ndarray, sizes: np.ndarray) -> dict[str, int]:
    """The markers that stand only at the ends of rows of equal length, each with its rows."""
    markers = set(texts).intersection(MISSING) - {""}
    if not markers or len(np.unique(sizes[sizes > 1])) != 1:
        return {}
    is_full = sizes == sizes.max()
    is_blank = np.array([not text for text in texts])
    if not is_blank[cells[np.repeat(~is_full, sizes)]].all():
        return {}
    table = cells[np.repeat(is_full, sizes)].reshape(-1, sizes.max())
    is_item = np.array([text not in MISSING for text in texts])[table]
    before_an_item = np.cumsum(is_item[:, ::-1], axis=1)[:, ::-1] > 0
    found = {}
    for marker in sorted(markers):
        holds = np.array([text == marker for text in texts])[table]
        if is_item.any() and not (holds & before_an_item).any():
            found[marker] = int(holds.any(axis=1).sum())
    return found
