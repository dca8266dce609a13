"""Read any supported file, or a DataFrame, into a `Sheet`."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace
from itertools import islice
from typing import Any, TypeAlias

import pandas as pd

from analysis.runtime.errors import InputError
from analysis.tables.blocks import Irregular
from analysis.tables.columns import column_key
from analysis.tables.formats import refuse_if_larger
from analysis.tables.layout import Layout, find_layouts
from analysis.tables.options import ReadOptions
from analysis.tables.regular import lines_before, read_regular
from analysis.tables.sheet import Sheet
from analysis.tables.sources import Paths, find_files
from analysis.tables.twins import agree

Source: TypeAlias = Paths | pd.DataFrame | Sheet
Chunks: TypeAlias = Iterator[tuple[Any, list[Any]]]  # Some rows' line numbers, and their columns.

MAX_BYTES, MAX_ROWS, CHUNK_ROWS = 2 * 2**30, 20_000_000, 5000
NAMELESS = re.compile(r"|Unnamed: \d+|\.\.\.\d+|__index_level_\d+__")
COUNTER_NAMES = ("X", "X.1", "V1", "index", "level_0")


def read_table(
    source: Source,
    read: Mapping[str, Any] | ReadOptions | None = None,
    *,
    name: str = "the table",
    input: str = "",
    wanted: Callable[[str], bool] | None = None,
) -> Sheet:
    """Read a table as text, to be checked and converted a column at a time.

    Parameters
    ----------
    source : path, list of paths or DataFrame
        CSV with any usual separator, a workbook, Parquet, JSON, GeoJSON or ArcGIS JSON; or a zip,
        a folder or several files of one layout.
    read : mapping, optional
        Settles what a file leaves open, such as ``{"encoding": "cp1252"}``.
    name : str
        What messages call a DataFrame.
    input : str
        The parameter that named the file, so that ``read.roster.encoding`` reaches it alone.
    wanted : callable, optional
        Saves memory by choosing, from their names, the columns to keep.

    Returns
    -------
    Sheet

    Examples
    --------
    >>> sheet = read_table(pd.DataFrame({"Crime Rate": ["1,200.5", "?"]}))
    >>> sheet.numbers(sheet.column("crime_rate"), empty="missing").tolist()
    [1200.5, nan]
    """
    options = ReadOptions.of(read, input)
    if isinstance(source, Sheet):
        return source
    if isinstance(source, pd.DataFrame):
        columns = [_text(column).rename(str(label).strip()) for label, column in source.items()]
        cells = pd.concat(columns, axis=1).set_axis(pd.RangeIndex(1, len(source) + 1))
        sheet = Sheet(name, _without_twins(_without_index_columns(cells)), options)
    else:
        files = find_files(source, options)
        refuse_if_larger(files.name, files.size, MAX_BYTES)
        sheets = [_read_file(layout, wanted) for layout in find_layouts(files, options)]
        sheet = _stacked(files.name, sheets)
    if not len(sheet):
        raise InputError(f"{sheet.name} has a header and no rows.")
    return sheet


def _read_file(layout: Layout, wanted: Callable[[str], bool] | None) -> Sheet:
    kept = [at for at, name in enumerate(layout.names) if wanted is None or wanted(name)]
    try:
        return _gather(layout, kept, _regular_chunks)
    except Irregular:
        return _gather(layout, kept, _any_chunks)


def _stacked(name: str, sheets: list[Sheet]) -> Sheet:
    """One sheet of several files. Their lines are numbered on, so that each row has its own."""
    filled = [sheet for sheet in sheets if len(sheet)]
    if len(sheets) == 1 or not filled:
        return replace(sheets[0], name=name)
    _refuse_many_rows(name, sum(map(len, filled)))
    spellings = {column_key(own): own for own in filled[0].names}
    parts, starts, left_out, lines = [], [], Counter[str](), 0
    for sheet in filled:
        names = pd.Series([spellings.get(column_key(own), own) for own in sheet.names])
        # Numbering columns of one name lets them line up from file to file.
        numbered = pd.MultiIndex.from_arrays([names, names.groupby(names).cumcount()])
        parts.append(sheet.cells.set_axis(numbered, axis=1).set_axis(sheet.cells.index + lines))
        starts.append((lines, sheet.name))
        left_out.update(sheet.left_out)
        lines += int(sheet.cells.index[-1])
    cells = pd.concat(parts).fillna("").droplevel(1, axis=1).rename_axis(columns=None)
    return replace(filled[0], name=name, cells=cells, left_out=dict(left_out), starts=tuple(starts))


def _refuse_many_rows(name: str, rows: int) -> None:
    if rows > MAX_ROWS:
        raise InputError(f"{name} has more than {MAX_ROWS:,} rows, the most read.")


def _gather(layout: Layout, kept: list[int], read: Callable[..., Chunks]) -> Sheet:
    name, left_out = layout.path.name, Counter[str]()
    chunks, size, rows = [], 0, 0
    for lines, columns in read(layout, kept, left_out):
        chunk = pd.DataFrame(dict(enumerate(columns)), pd.Index(lines))
        chunks.append(chunk.set_axis([layout.names[at] for at in kept], axis=1))
        size, rows = size + chunk.memory_usage().sum(), rows + len(chunk)
        refuse_if_larger(name, size, MAX_BYTES)
        _refuse_many_rows(name, rows)
    cells = _without_twins(_without_index_columns(pd.concat(chunks))) if chunks else pd.DataFrame()
    return Sheet(name, cells, layout.options, dict(left_out), layout.delimiter, layout.unit)


def _regular_chunks(layout: Layout, kept: list[int], left_out: Counter[str]) -> Chunks:
    line = layout.header_line + 1
    for block, filled in read_regular(layout, [(at, "whole") for at in kept], left_out):
        lines = line + lines_before(block, filled, layout)
        coded = zip(block.words, block.places, strict=True)
        yield lines[:-1][filled], [_trimmed(words).take(places) for words, places in coded]
        line = lines[-1]


def _any_chunks(layout: Layout, kept: list[int], left_out: Counter[str]) -> Chunks:
    rows = layout.rows(left_out)
    while chunk := list(islice(rows, CHUNK_ROWS)):
        lines, cells = zip(*chunk, strict=True)
        columns = list(zip(*cells, strict=True))
        yield lines, [_trimmed(columns[at]) for at in kept]


def _trimmed(texts: Iterable[str]) -> Any:
    return pd.array(list(map(str.strip, texts)), dtype="str")


def _text(column: pd.Series) -> pd.Series:
    text = column.astype("str").fillna("").str.strip()
    return text.str.removesuffix(".0") if column.dtype.kind == "f" else text


def _without_index_columns(cells: pd.DataFrame) -> pd.DataFrame:
    """Drop the row numbers that R and pandas add, and empty columns that have no name."""
    kept, names = [], []
    for at, (label, column) in enumerate(cells.items()):
        name = str(label)
        if NAMELESS.fullmatch(name):
            counts_rows = column.str.isdigit().all() and (at == 0 or name or column.is_unique)
            if counts_rows or (column == "").all():
                continue
            name = "row name" if at == 0 else f"column {at + 1}"
        elif at <= 1 and name in COUNTER_NAMES and _counts_up(column):
            continue
        kept.append(at)
        names.append(name)
    return cells.iloc[:, kept].set_axis(names, axis=1)


def _without_twins(cells: pd.DataFrame) -> pd.DataFrame:
    """Drop a column that only restates an earlier one of its name."""
    first_of: dict[str, int] = {}
    kept = []
    for at, name in enumerate(cells.columns):
        first = first_of.setdefault(column_key(name), at)
        if first != at:
            pairs = cells.iloc[:, [first, at]].set_axis([0, 1], axis=1).drop_duplicates()
            if agree(pairs.itertuples(index=False)):
                continue
        kept.append(at)
    return cells if len(kept) == cells.shape[1] else cells.iloc[:, kept]


def _counts_up(column: pd.Series) -> bool:
    first = column.iloc[0] if len(column) > 9 else ""
    return first in ("0", "1") and all(cell == str(n) for n, cell in enumerate(column, int(first)))
