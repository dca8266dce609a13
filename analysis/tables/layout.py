"""Find the table inside a file: its header, and the rows that hold data."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice

from analysis.runtime.errors import InputError
from analysis.runtime.wording import in_words
from analysis.tables import formats
from analysis.tables.columns import MISSING, column_key
from analysis.tables.formats import Row
from analysis.tables.options import ReadOptions
from analysis.tables.sources import File, Files
from analysis.tables.totals import is_suspect, totals_lines

MAX_COLUMNS = 10_000
NUMBER = re.compile(r"[-+]?[\d.,]+")
TITLE_LINES = 10


@dataclass(frozen=True)
class Layout:
    """`names` has one entry for each cell of a data row; a column with no name has "".

    `opening` has the first rows below the header, trimmed.
    """

    path: File
    options: ReadOptions
    kind: str
    delimiter: str | None
    header_line: int
    names: tuple[str, ...]
    opening: Sequence[Sequence[str]] = field(default=(), compare=False, repr=False)

    @property
    def unit(self) -> str:
        """What the file's rows are called in a message."""
        return {"csv": "line", "workbook": "row"}.get(self.kind, "record")

    def rows(self, left_out: Counter[str]) -> Iterator[Row]:
        """Stream the data rows, each as wide as `names`, counting the others in `left_out`."""
        width, totals, below_totals = len(self.names), None, False
        for line, cells in self._filled_rows(left_out):
            if is_suspect(cells):
                if totals is None:
                    totals = totals_lines(self._filled_rows(Counter()))
                if line in totals:
                    left_out["a totals row"] += 1
                    below_totals = True
                    continue
            if below_totals and _is_note(cells, width):
                left_out["a note below the totals"] += 1
                continue
            below_totals = False
            yield (line, cells) if len(cells) == width else self._fit(line, cells)

    def _filled_rows(self, left_out: Counter[str]) -> Iterator[Row]:
        named = [name for name in self.names if name]
        last = len(self.names) - 1 - self.names[::-1].index(named[-1])
        for line, cells in _raw_rows(self.path, self.options, self.kind, self.delimiter):
            if line <= self.header_line:
                continue
            if not (cells and (cells[0].strip() or "".join(cells).strip())):
                left_out["empty"] += 1
            elif named[-1] in "".join(cells[max(last - 1, 0) : last + 1]) and named == [
                text for cell in cells if (text := cell.strip(" \ufeff"))
            ]:
                left_out["a repeat of the header"] += 1
            else:
                yield line, cells

    def _fit(self, line: int, cells: Sequence[str]) -> Row:
        width = len(self.names)
        fault = f"{self.path.name}, line {line} has {len(cells)} cells for {width} columns."
        if "".join(cells[width:]).strip():
            raise InputError(f"{fault} Put quotes around a cell that holds {self.delimiter!r}.")
        if any(self.names[len(cells) :]) and not self.options.ragged:
            raise InputError(
                f"{fault} Complete or delete the line. If rows merely leave out their last empty "
                "cells, add -P read.ragged:true."
            )
        return line, [*cells[:width], *[""] * (width - len(cells))]


def _is_note(cells: Sequence[str], width: int) -> bool:
    """Words in the first cell of a wider table, and nothing beside them."""
    has_words = any(map(str.isalpha, cells[0]))
    return width > 1 and has_words and not "".join(cells[1:]).strip()


def _raw_rows(path: File, options: ReadOptions, kind: str, delimiter: str | None) -> Iterator[Row]:
    if delimiter:
        return formats.csv_rows(path, options, delimiter)
    readers = {"json": formats.json_rows, "parquet": formats.parquet_rows}
    return readers.get(kind, formats.workbook_rows)(path, options)


def find_layout(path: File, options: ReadOptions) -> Layout:
    """Read the start of a file. JSON and Parquet give their header as line 0, with no title."""
    kind = formats.kind_of(path)
    delimiter = formats.find_delimiter(path, options) if kind == "csv" else None
    opening = islice(_raw_rows(path, options, kind, delimiter), formats.SAMPLE_LINES)
    sample = [(line, [cell.strip() for cell in cells]) for line, cells in opening]
    sample = [(line, cells) for line, cells in sample if any(cells)]
    if not sample:
        raise InputError(f"{path.name} is empty. Export or download it again.")

    at, has_row_names = _find_header(sample) if sample[0][0] else (0, False)
    line, names = sample[at]
    if all(NUMBER.fullmatch(name) for name in names if name):
        raise InputError(f"{path.name}, line {line} holds numbers where column names should be.")
    if len(names) > MAX_COLUMNS:
        raise InputError(f"{path.name} has more than {MAX_COLUMNS:,} columns, the most read.")
    below = [cells for _, cells in sample[at + 1 :] if cells != names and not is_suspect(cells)]
    return Layout(path, options, kind, delimiter, line, ("",) * has_row_names + tuple(names), below)


def find_layouts(files: Files, options: ReadOptions) -> list[Layout]:
    """The layouts of files that make one table. Their columns may stand in any order."""
    first, *others = layouts = [find_layout(file, options) for file in files.members]
    ours = {column_key(name): name for name in first.names if name}
    for other in others:
        theirs = {column_key(name): name for name in other.names if name}
        if odd := [
            name for key, name in (ours | theirs).items() if (key in ours) != (key in theirs)
        ]:
            raise InputError(
                f"{first.path.name} and {other.path.name} are not of one layout: only one has "
                f"{in_words(odd, most=5)}. Give files with the same columns, or choose some by "
                "name, as in -P 'read.files:*street*'."
            )
    return layouts


def _find_header(sample: list[tuple[int, list[str]]]) -> tuple[int, bool]:
    """The first row about as full as the data's, and whether it leaves out R's row names."""
    rows = [cells for _, cells in sample]
    width = Counter(map(len, reversed(rows))).most_common(1)[0][0]
    if width == 1 and (at := _title_rows(sample)):
        return at, False
    fullest = max(sum(map(bool, cells)) for cells in rows if len(cells) == width)
    for at, cells in enumerate(rows):
        below, filled = rows[at + 1 :], sum(map(bool, cells))
        numbered = all(len(row) == filled + 1 and row[0].isdigit() for row in below)
        if filled == len(cells) and numbered and any(row[-1] for row in below):
            return at, True
        # An index column has no name.
        if filled >= 0.75 * fullest or filled + (not cells[0]) == fullest:
            break
    return at, False


def _title_rows(sample: list[tuple[int, list[str]]]) -> int:
    """The rows above a lone column's name, which the numbers below it or an empty line set off."""
    texts = [" ".join(cells) for _, cells in sample]
    worded = [at for at, text in enumerate(texts) if not (NUMBER.match(text) or text in MISSING)]
    if worded and worded[-1] < min(TITLE_LINES, len(texts) // 2):
        # A word between the name and the numbers is a bad cell, unless the name is a phrase.
        return next((at for at in worded if " " not in texts[at]), worded[-1])
    for at in range(1, min(TITLE_LINES, len(texts) - 1)):
        follows_gap = sample[at][0] > sample[at - 1][0] + 1
        if (
            follows_gap
            and " " in texts[0]
            and len(texts[at].split()) < min(3, len(texts[0].split()))
        ):
            return at
    return 0
