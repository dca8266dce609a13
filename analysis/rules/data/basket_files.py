"""Files with one basket a line."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import chain, islice

import numpy as np

from analysis.rules.data.baskets import Baskets, Chunk, as_chunks, from_chunks
from analysis.rules.data.headers import is_dat
from analysis.tables import formats
from analysis.tables.options import ReadOptions
from analysis.tables.sources import File, Files

MAX_BYTES, BLOCK, OPENING_ROWS = 2**30, 2**20, 200


class BasketFile:
    """A file as rows of any length. `opening` has its first rows that aren't empty."""

    def __init__(self, path: File, options: ReadOptions) -> None:
        self.path, self.options = path, options
        self._is_text = formats.kind_of(path) == "csv"
        by_sign = self._is_text and not is_dat(path)
        self._delimiter = formats.find_delimiter(path, options) if by_sign else None
        trimmed = (list(map(str.strip, row)) for row in islice(self._rows(), OPENING_ROWS))
        self.opening = list(filter(any, trimmed))

    def chunks(self, in_bulk: bool) -> Iterator[Chunk]:
        return self._split_in_bulk() if in_bulk and self._is_text else as_chunks(self._rows())

    def _rows(self) -> Iterator[Sequence[str]]:
        if self._delimiter:
            return (row for _, row in formats.csv_rows(self.path, self.options, self._delimiter))
        if self._is_text:
            return map(str.split, formats.text_lines(self.path, self.options))
        return (row for _, row in formats.workbook_rows(self.path, self.options))

    def _split_in_bulk(self) -> Iterator[Chunk]:
        """Arrow splits and numbers the items several times faster, but knows nothing of quotes."""
        import pyarrow as pa
        import pyarrow.compute as pc

        with formats.open_text(self.path, self.options) as file:
            while block := file.read(BLOCK):
                rest = file.readline(formats.MAX_LINE)
                formats.refuse_if_larger(
                    f"A line of {self.path.name}", len(rest) + 1, formats.MAX_LINE
                )
                text = (block + rest).encode()
                if self._delimiter and b'"' in text:
                    raise _Quoted
                if b"\r" in text:
                    text = text.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
                # Going through buffers keeps Arrow from importing pandas.
                ends = np.flatnonzero(np.frombuffer(text, np.uint8)[:-1] == ord("\n")) + 1
                bounds = np.concatenate([[0], ends, [len(text)]], dtype=np.int32)
                lines = pa.StringArray.from_buffers(
                    len(ends) + 1, *map(pa.py_buffer, (bounds, text))
                )
                if self._delimiter:
                    rows = pc.split_pattern(lines, self._delimiter)
                else:
                    rows = pc.ascii_split_whitespace(lines)
                cells = rows.values.dictionary_encode()
                places, starts = np.from_dlpack(cells.indices), np.from_dlpack(rows.offsets)
                yield cells.dictionary.to_pylist(), places, np.diff(starts)


def read_baskets(files: Files, members: Sequence[BasketFile]) -> Baskets:
    formats.refuse_if_larger(files.name, files.size, MAX_BYTES)
    with suppress(_Quoted):
        return from_chunks(chain(*(each.chunks(in_bulk=True) for each in members)), files.name)
    return from_chunks(chain(*(each.chunks(in_bulk=False) for each in members)), files.name)


class _Quoted(Exception):
    pass
