"""Read a regular CSV file with Arrow, giving the same rows as `Layout.rows` many times faster."""

import csv
import io
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from analysis.tables.blocks import Block, Irregular, Side, parse_blocks
from analysis.tables.formats import MAX_LINE, open_text
from analysis.tables.layout import Layout
from analysis.tables.totals import LABELS, is_suspect

BLOCK_BYTES, TAIL_BYTES = 2**23, 2**14
MOST_COLUMNS = 200  # Past this, a block has too few rows to repay each column's overhead.


def read_regular(
    layout: Layout, wanted: Sequence[tuple[int, Side]], left_out: Counter[str]
) -> Iterator[tuple[Block, np.ndarray]]:
    """Each block without its empty rows, and which of its text's rows were kept.

    The empty ones are counted in `left_out`. `Irregular` may come after any block.
    """
    names, tail = [layout.names[at] for at, _ in wanted], b""
    if not (layout.delimiter and any(names)) or len(names) > MOST_COLUMNS:
        raise Irregular
    for block in parse_blocks(_read_records(layout), len(layout.names), layout.delimiter, wanted):
        # A repeat of the header shows in every named column, so the shortest list will tell.
        named = (pair for pair in zip(block.words, names, strict=True) if pair[1])
        words, name = min(named, key=_word_count)
        if any(word.strip(" \ufeff") == name for word in words):
            raise Irregular
        has_label = not all(map(LABELS.isdisjoint, block.words))
        if has_label and any(map(is_suspect, _python_rows(block, layout))):
            raise Irregular
        filled = _filled_rows(block, layout)
        left_out += Counter(empty=int((~filled).sum()))
        yield block._replace(places=block.places.compress(filled, axis=1)), filled
        tail = (tail + block.text[-TAIL_BYTES:])[-TAIL_BYTES:]
    last_lines = tail.decode(errors="ignore").splitlines()
    last_rows = csv.reader(last_lines, delimiter=layout.delimiter)
    has_last_row = any(map(str.isalnum, "".join(last_lines[1:])))
    if not has_last_row or any(map(is_suspect, last_rows)):
        raise Irregular


def lines_before(block: Block, filled: np.ndarray, layout: Layout) -> np.ndarray:
    """The number of lines before each row of the block's text, and last the number of them all."""
    if (lines := len(block.text.splitlines())) == len(filled):
        return np.arange(lines + 1)
    rows = _python_rows(block, layout)
    return np.array([0, *(rows.line_num for _ in rows)])


def _filled_rows(block: Block, layout: Layout) -> np.ndarray:
    filled = np.zeros(block.places.shape[1], bool)
    for words, places in sorted(zip(block.words, block.places, strict=True), key=_word_count):
        filled |= np.array([bool(word.strip()) for word in words])[places]
        if filled.all():
            return filled
    # The other rows may have text in a column that wasn't parsed.
    rows = list(_python_rows(block, layout))
    if any(map(is_suspect, rows)):
        raise Irregular
    return np.array([bool("".join(row).strip()) for row in rows])


def _word_count(column: tuple[list[str], Any]) -> int:
    return len(column[0])


def _python_rows(block: Block, layout: Layout) -> Any:
    text = io.StringIO(block.text.decode(errors="replace"), newline="")
    return csv.reader(text, delimiter=str(layout.delimiter))


def _read_records(layout: Layout) -> Iterator[bytes]:
    """What follows a CSV file's header, as UTF-8 in runs of whole records.

    Arrow lets a stray quotation mark swallow rows, so each mark must stand at a cell's edge.
    """
    at_edge, held = np.zeros(256, bool), b""
    at_edge[list(f'{layout.delimiter}"\r\n'.encode())] = True
    for lines in _read_lines(layout):
        text = held + lines
        letters = np.frombuffer(text, np.uint8)
        marks = np.flatnonzero(letters == ord('"'))
        outside = np.concatenate([marks[::2] - 1, marks[1::2] + 1])
        if not at_edge[letters.take(outside, mode="clip")].all() or len(held) > MAX_LINE:
            raise Irregular
        end = len(text)
        while (before := np.searchsorted(marks, end)) % 2:  # inside a quoted cell
            end = text.rfind(b"\n", 0, marks[before - 1]) + 1
        held = text[end:]
        if end:
            yield text[:end]
    if held:
        raise Irregular


def _read_lines(layout: Layout) -> Iterator[bytes]:
    with open_text(layout.path, layout.options) as file:
        source: Any = file.buffer if layout.options.encoding == "utf-8" else file
        for _ in range(layout.header_line):
            if len(source.readline(MAX_LINE).splitlines()) > 1:  # Bytes don't end lines at CR.
                raise Irregular
        while block := source.read(BLOCK_BYTES):
            if len(rest := source.readline(MAX_LINE)) == MAX_LINE:
                raise Irregular
            yield block + rest if isinstance(block, bytes) else (block + rest).encode()
