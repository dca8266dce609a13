"""Output files: they appear whole or not at all, destroy nothing, and are safe in a spreadsheet."""

import csv
import hashlib
import io
import os
import shutil
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any

from filelock import FileLock

from analysis.runtime.errors import InputError
from analysis.runtime.ledger import LEDGER, PREVIOUS, Ledger, Run
from analysis.runtime.paths import cache_dir

FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


@contextmanager
def folder_lock(folder: Path, purpose: str) -> Iterator[None]:
    """A lock on a folder, kept in the cache so that the folder stays clean."""
    name = hashlib.sha256(os.fsencode(folder.resolve())).hexdigest()[:32]
    with ExitStack() as held:
        with suppress(OSError):  # A cache that can't be written must not fail the work.
            held.enter_context(FileLock(cache_dir("locks") / f"{purpose}-{name}.lock"))
        yield


def refuse_overwrite(names: Iterable[str], folder: Path, inputs: Iterable[Path]) -> None:
    """Raise if writing these names into the folder would replace an input, a file or a folder's."""
    ledger, inputs = Ledger.read(folder), list(inputs)
    for name in names:
        if ledger.is_input(name, inputs):
            raise InputError(
                f"{folder / name} is an input, and the output {name} would replace it. "
                "Write to another folder (--out), or rename the input."
            )


def deliver(
    files: Mapping[str, Path | bytes],
    folder: Path,
    *,
    inputs: Collection[Path] = (),
    run: Run | None = None,
) -> list[str]:
    """Put the files in the folder, and return a sentence for each thing that had to make way.

    Nothing is replaced until all are written there in full, and an input never is. A file in the
    way goes to `previous/`, unless it is just as we wrote it. With a `run`, so do the files that
    are left from another run of its report.
    """
    waiting = folder / ".casebrief-incoming"
    try:
        with folder_lock(folder, "deliver"):
            refuse_overwrite(files, folder, inputs)
            waiting.mkdir(parents=True, exist_ok=True)
            try:
                return _swap_in(_write_into(waiting, files), folder, inputs, run or Run())
            finally:
                shutil.rmtree(waiting, ignore_errors=True)
    except OSError as error:
        raise InputError(f"Can't write to {folder}: {error.strerror}.") from None


def keep_edited(names: Iterable[str], folder: Path) -> list[str]:
    """Copy those of our files that were edited to `previous/`, before another program writes."""
    ledger, notes = Ledger.read(folder), []
    for name in names:
        if name in ledger.entries and (folder / name).is_file() and not ledger.is_as_written(name):
            kept = _set_aside(folder, name)
            shutil.copy2(folder / kept, folder / name)
            notes.append(f"{name} had been edited. A copy is in {kept}.")
    return notes


def _write_into(waiting: Path, files: Mapping[str, Path | bytes]) -> dict[str, Path]:
    written = {}
    for number, (name, source) in enumerate(files.items()):
        if (target := waiting.parent / name).is_dir():
            raise InputError(f"{target} is a folder. Move it out of the way.")
        written[name] = waiting / str(number)
        if isinstance(source, bytes):
            written[name].write_bytes(source)
        else:
            shutil.copyfile(source, written[name])
    return written


def _swap_in(new: dict[str, Path], folder: Path, inputs: Collection[Path], run: Run) -> list[str]:
    ledger = Ledger.read(folder)
    left_over = [name for name in ledger.left_over(run) if name not in new]
    left_over = [name for name in left_over if not ledger.is_input(name, inputs)]
    _refuse_open_files(folder / name for name in [*new, *left_over, LEDGER])
    in_the_way = [name for name, file in new.items() if ledger.would_lose(name, file)]
    updated = folder / ".casebrief-incoming" / LEDGER
    updated.write_bytes(ledger.after(run, new, left_over))

    notes = [
        f"{name} had been edited, or came from elsewhere. It is now {_set_aside(folder, name)}."
        for name in in_the_way
    ]
    if moved := [_set_aside(folder, name) for name in left_over]:
        notes.append(f"Moved what was left of an earlier run: {', '.join(moved)}.")
    for name, file in [*new.items(), (LEDGER, updated)]:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        file.replace(folder / name)
    return notes


def _refuse_open_files(paths: Iterable[Path]) -> None:
    """Windows won't replace a file that is open or read-only. Find out before replacing any."""
    for path in filter(Path.is_file, paths):
        try:
            path.rename(path)  # This changes nothing, but needs what replacing it needs.
        except PermissionError:
            fault = "is open in another program. Close it"
        else:
            if os.name != "nt" or os.access(path, os.W_OK):
                continue
            fault = "is read-only. Move it"
        raise InputError(f"{path} {fault}, and run this again. No output was changed.")


def _set_aside(folder: Path, name: str) -> str:
    """Move a file into `previous/`, under a name that is free there."""
    first = target = folder / PREVIOUS / name
    number = 1
    while target.exists() or target.is_symlink():
        number += 1
        target = first.with_stem(f"{first.stem} ({number})")
    target.parent.mkdir(parents=True, exist_ok=True)
    (folder / name).rename(target)
    return target.relative_to(folder).as_posix()


def spreadsheet_safe(cell: Any) -> Any:
    """Text that a spreadsheet would run as a formula gets a leading apostrophe."""
    runs = isinstance(cell, str) and cell.lstrip(" ").startswith(FORMULA_STARTS)
    return "'" + cell if runs else cell


def csv_bytes(header: Iterable[Any], rows: Iterable[Iterable[Any]]) -> bytes:
    """A UTF-8 CSV file that is safe to open in a spreadsheet. None is an empty cell."""
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(map(spreadsheet_safe, header))
    writer.writerows(map(spreadsheet_safe, row) for row in rows)
    return text.getvalue().encode()


def frame_bytes(frame: Any) -> bytes:
    """The same for a DataFrame, without its index. Arrow writes millions of rows in seconds."""
    import pyarrow.csv

    def safe(column: Any) -> Any:
        if column.dtype.kind in "iuf":
            return pyarrow.array(column, from_pandas=True)
        codes, distinct = column.factorize()
        texts = [str(spreadsheet_safe(cell)) for cell in distinct.tolist()]
        if column.dtype.kind == "M":
            texts = distinct.astype(str).tolist()  # This leaves out a time that is always midnight.
        return pyarrow.array(texts, pyarrow.large_string()).take(
            pyarrow.array(codes, mask=codes < 0)
        )

    file = io.BytesIO()
    file.write(csv_bytes(frame.columns, []))
    table = pyarrow.table({str(at): safe(column) for at, (_, column) in enumerate(frame.items())})
    pyarrow.csv.write_csv(table, file, pyarrow.csv.WriteOptions(include_header=False, eol="\r\n"))
    return file.getvalue()
