"""Each file format as numbered rows of text. Nothing heavy is imported until it is needed."""

import csv
import gzip
import io
import json
import zipfile
import zlib
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from datetime import date, datetime, timedelta
from functools import partial
from itertools import islice
from typing import Any, TextIO

from analysis.runtime.errors import InputError
from analysis.tables.features import feature_records
from analysis.tables.options import ReadOptions
from analysis.tables.sources import JSON, WORKBOOKS, File, size_of, suffix_of

Row = tuple[int, Sequence[str]]

KINDS = {".parquet": "parquet"} | dict.fromkeys(JSON, "json") | dict.fromkeys(WORKBOOKS, "workbook")
SIGNATURES = {
    b"PK\x03\x04": "a workbook or a zip file. Name it .xlsx or .zip",
    b"\xd0\xcf\x11\xe0": "an old Excel workbook. Name it .xls",
    b"PAR1": "a Parquet file. Name it .parquet",
    b"%PDF": "a PDF, not a table. Export the table as CSV",
    b"<!DOCTYPE": "a web page, not a table. Download the file itself, not the page that shows it",
    b"version https://git-lfs": "a pointer to a file in Git LFS. Download the file itself",
    b"\x1f\x8b\x08": "compressed. Add .gz to its name",
}
SAMPLE_LINES = 200
# JSON and workbooks are parsed whole, at several times their size.
MAX_PARSED_BYTES, MAX_LINE = 500 * 2**20, 16 * 2**20
csv.field_size_limit(MAX_LINE)


def kind_of(path: File) -> str:
    """One of csv, json, parquet and workbook, by the file's name."""
    return KINDS.get(suffix_of(path), "csv")


def refuse_if_larger(name: str, size: int, limit: int) -> None:
    if size > limit:
        raise InputError(
            f"{name} holds more than {limit // 2**20:,} MB, the most that is read in this format. "
            "Split it, or keep only the columns that are needed."
        )


@contextmanager
def open_text(path: File, options: ReadOptions) -> Iterator[TextIO]:
    """The file as text, unzipped if it is named .gz. Faults in its bytes get a clear message."""
    encoding = "utf-8-sig" if options.encoding.lower() in ("utf-8", "utf8") else options.encoding
    try:
        with ExitStack() as stack:
            binary: Any = stack.enter_context(path.open("rb"))
            if path.name.lower().endswith(".gz"):
                binary = stack.enter_context(gzip.open(binary))
            start = binary.peek(100)[:100].lstrip()
            for signature, remedy in SIGNATURES.items():
                if start.upper().startswith(signature.upper()):
                    raise InputError(f"{path.name} is {remedy}.")
            yield stack.enter_context(io.TextIOWrapper(binary, encoding, newline=""))
    except UnicodeError:
        raise InputError(
            f"{path.name} is not in the encoding {options.encoding}. Save it as CSV UTF-8, or "
            "name its encoding: -P read.encoding:cp1252 for Excel's plain CSV on Windows, "
            "-P read.encoding:utf-16 for its Unicode text. For one of several inputs, name it "
            "too, as in read.roster.encoding."
        ) from None
    except (
        EOFError,
        zlib.error,
        gzip.BadGzipFile,
        zipfile.BadZipFile,
        NotImplementedError,
    ) as error:
        raise InputError(f"{path.name} is damaged or cut short: {error}.") from None
    except (PermissionError, FileNotFoundError, IsADirectoryError) as error:
        raise InputError(f"{path} can't be read: {error.strerror}.") from None


def text_lines(path: File, options: ReadOptions) -> Iterator[str]:
    with open_text(path, options) as file:
        while line := file.readline(MAX_LINE):
            refuse_if_larger(f"A line of {path.name}", len(line) + 1, MAX_LINE)
            yield line


def find_delimiter(path: File, options: ReadOptions) -> str:
    """The separator that splits the most opening rows to one width.

    `csv.Sniffer` counts characters, so titles and decimal commas mislead it.
    """
    sample = list(islice(text_lines(path, options), SAMPLE_LINES))

    def evenness(delimiter: str) -> tuple[int, int]:
        rows = csv.reader(sample, delimiter=delimiter, skipinitialspace=True)
        widths = Counter(len(row) for row in rows if len(row) > 1)
        return max(((count, width) for width, count in widths.items()), default=(0, 0))

    try:
        return max(",;\t|", key=evenness)
    except csv.Error as error:
        raise InputError(f"{path.name} is not a table of text: {error}.") from None


def csv_rows(path: File, options: ReadOptions, delimiter: str) -> Iterator[Row]:
    # Unless strict, a stray quotation mark swallows the rows up to the next one.
    lines, line = text_lines(path, options), 1
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True)
    try:
        for row in reader:
            yield line, row
            line = reader.line_num + 1
    except csv.Error:
        raise InputError(
            f"{path.name}, line {line}: a quotation mark opens a cell and doesn't close at its "
            "end. Close or remove it; if the file was cut short, export it again."
        ) from None


def workbook_rows(path: File, options: ReadOptions) -> Iterator[Row]:
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        with path.open("rb") as file:
            if zipfile.is_zipfile(file):
                size = sum(member.file_size for member in zipfile.ZipFile(file).infolist())
                refuse_if_larger(path.name, size, MAX_PARSED_BYTES)
            file.seek(0)
            book = CalamineWorkbook.from_filelike(file)
        sheets = {
            name: book.get_sheet_by_name(name, load_merged_cells=False) for name in book.sheet_names
        }
    except (CalamineError, zipfile.BadZipFile) as error:
        raise InputError(f"{path.name} doesn't open as a workbook: {error}.") from None
    filled = [name for name, sheet in sheets.items() if sheet.height]
    # Beside a table, a sheet with a single column is somebody's notes.
    tables = [name for name in filled if sheets[name].width > 1] or filled
    chosen = [options.sheet] if options.sheet else tables
    if len(chosen) > 1 or not {*chosen} <= sheets.keys():
        raise InputError(
            f"{path.name} has the sheets {', '.join(filled)}. Choose one: -P read.sheet:NAME."
        )
    for name in chosen:
        rows = sheets[name].to_python(skip_empty_area=False)
        # A stamp at midnight comes as a bare date; among other stamps, it gets its time back.
        stamped = {at for row in rows for at, cell in enumerate(row) if type(cell) is datetime}
        for number, row in enumerate(rows, 1):
            texts = [_as_text(cell) for cell in row]
            for at in stamped:
                texts[at] += " 00:00:00" * (type(row[at]) is date)
            yield number, texts


def json_rows(path: File, options: ReadOptions) -> Iterator[Row]:
    """Records in a list or one to a line, perhaps under one key; features; pandas' layouts."""
    refuse_if_larger(path.name, size_of(path), MAX_PARSED_BYTES)
    with open_text(path, options) as file:
        text = "".join(islice(iter(partial(file.read, 2**20), ""), MAX_PARSED_BYTES // 2**20 + 1))
    refuse_if_larger(path.name, len(text), MAX_PARSED_BYTES)
    decode = json.JSONDecoder(parse_float=str, parse_int=str, parse_constant=str).decode
    by_line = suffix_of(path) in (".jsonl", ".ndjson")
    try:
        by_line = by_line or (text[:1] == "{" and "}\n{" in text.replace("\r", ""))
        lines = filter(str.strip, text.split("\n"))
        records = _records([decode(line) for line in lines] if by_line else decode(text))
        names = list({name: None for record in records for name in record.keys()})  # noqa: SIM118
    except json.JSONDecodeError as error:
        raise InputError(f"{path.name} is not valid JSON: {error}.") from None
    except (AttributeError, TypeError, ValueError, RecursionError):
        raise InputError(f"{path.name} is JSON, but not a list of records.") from None
    yield 0, names
    for number, record in enumerate(records, 1):
        yield number, [_as_text(record.get(name)) for name in names]


def _records(content: Any) -> Any:
    if not isinstance(content, dict):
        return content
    if isinstance(content.get("features"), list):
        return feature_records(content)
    if {"columns", "data"} <= content.keys():
        return [dict(zip(content["columns"], row, strict=True)) for row in content["data"]]
    lists = [value for value in content.values() if isinstance(value, list)]
    if len(lists) == 1 and all(isinstance(item, dict) for item in lists[0]):
        return lists[0]
    if not lists:
        keys = {key: None for column in content.values() for key in column}
        return [{name: column.get(key) for name, column in content.items()} for key in keys]
    return [dict(zip(content, row, strict=True)) for row in zip(*content.values(), strict=True)]


def parquet_rows(path: File, options: ReadOptions) -> Iterator[Row]:
    import pyarrow
    from pyarrow.parquet import ParquetFile

    try:
        with path.open("rb") as binary, ParquetFile(binary) as file:
            yield 0, file.schema_arrow.names
            batches = file.iter_batches(batch_size=10_000)
            columns = ([map(_as_text, column.to_pylist()) for column in b] for b in batches)
            yield from enumerate((row for part in columns for row in zip(*part, strict=True)), 1)
    except pyarrow.ArrowException as error:
        raise InputError(f"{path.name} doesn't open as Parquet: {error}") from None


def _as_text(cell: Any) -> str:
    if isinstance(cell, float):
        return repr(cell).removesuffix(".0")
    if isinstance(cell, timedelta):
        minutes, seconds = divmod(round(cell.total_seconds()), 60)
        return f"{minutes // 60}:{minutes % 60:02}:{seconds:02}"
    if isinstance(cell, datetime):
        return cell.isoformat(" ")
    return "" if cell is None else str(cell)
