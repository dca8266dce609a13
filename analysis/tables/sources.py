"""The files behind one table: a file, several files, a folder or a zip."""

import zipfile
from collections.abc import Iterator, Sequence
from fnmatch import fnmatch
from pathlib import Path
from typing import NamedTuple, TypeAlias

from analysis.runtime.errors import InputError
from analysis.runtime.paths import existing_input
from analysis.runtime.wording import in_words
from analysis.tables.options import ReadOptions

File: TypeAlias = Path | zipfile.Path
Paths: TypeAlias = str | Path | Sequence[str | Path]

MAX_FILES = 5000
WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".ods")
JSON = (".json", ".jsonl", ".ndjson", ".geojson")
TABLES = (".csv", ".tsv", ".parquet", *WORKBOOKS, *JSON)
# Beside a table, these are somebody's notes.
PLAIN_TEXT = (".txt", ".dat")


class Files(NamedTuple):
    """`name` is what messages call them together."""

    name: str
    members: list[File]

    @property
    def size(self) -> int:
        return sum(map(size_of, self.members))


def suffix_of(file: File) -> str:
    """The ending that tells the format, which .gz may follow."""
    return Path(file.name.lower().removesuffix(".gz")).suffix


def size_of(file: File) -> int:
    if isinstance(file, zipfile.Path):
        return file.root.getinfo(file.at).file_size
    return file.stat().st_size


def find_files(source: Paths, options: ReadOptions) -> Files:
    """Every file that the user's path or paths stand for, each once."""
    listed = [source] if isinstance(source, str | Path) else list(source)
    found = (existing_input(str(given), "file") for given in listed)
    paths = [path for each in found for path in (each if isinstance(each, list) else [each])]
    members: dict[str, File] = {}
    for path in paths:
        whole = path.resolve()
        if path.is_dir() or path.suffix.lower() == ".zip":
            tables = _tables_in(whole if path.is_dir() else _open_zip(whole), options)
            members |= {str(table): table for table in tables}
        else:
            members[str(whole)] = path
    names = dict.fromkeys(path.name or path.resolve().name for path in paths)
    return Files(in_words(names, most=3), list(members.values()))


def _open_zip(path: Path) -> zipfile.Path:
    try:
        archive = zipfile.Path(path)
    except zipfile.BadZipFile:
        raise InputError(f"{path.name} is damaged, or no zip. Download it again.") from None
    if any(member.flag_bits & 1 for member in archive.root.infolist()):
        raise InputError(f"{path.name} has a password. Unzip it first.")
    return archive


def _tables_in(folder: File, options: ReadOptions) -> list[File]:
    files = []
    for file in _walk(folder):
        if fnmatch(file.name.lower(), options.files.lower()):
            files.append(file)
        if len(files) > MAX_FILES:
            raise InputError(f"{folder.name} has more than {MAX_FILES:,} files, the most read.")
    for endings in (TABLES, PLAIN_TEXT):
        if tables := [file for file in files if suffix_of(file) in endings]:
            return tables
    named = f" named like {options.files}" if options.files != "*" else ""
    raise InputError(f"{folder.name} holds no table{named}: no CSV, workbook, Parquet or JSON.")


def _walk(folder: File) -> Iterator[File]:
    """In order of name, without what systems and editors leave behind."""
    children: list[File] = list(folder.iterdir())
    for child in sorted(children, key=lambda child: child.name):
        if child.name.startswith((".", "~$", "__MACOSX", "_output")):
            continue
        if not child.is_dir():
            yield child
        elif not (isinstance(child, Path) and child.is_symlink()):
            yield from _walk(child)
