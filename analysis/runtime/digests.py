"""The SHA-256 of a file, of several, or of a folder."""

import hashlib
import os
from collections.abc import Iterable
from pathlib import Path

from analysis.runtime.errors import InputError

MOST_FILES = 20_000


def file_digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def files_digest(paths: Iterable[Path], within: Path | None = None) -> str:
    """The digest of what `sha256sum` prints for these files, in the order of their names."""
    named = {path.relative_to(within or path.parent).as_posix(): path for path in paths}
    listing = "".join(f"{file_digest(named[name])}  {name}\n" for name in sorted(named))
    return hashlib.sha256(os.fsencode(listing)).hexdigest()


def path_digest(path: Path) -> str | None:
    """The digest of a file, or of the files in and below a folder. None if it is neither."""
    if path.is_dir():
        return files_digest(_visible_files(path), within=path)
    return file_digest(path) if path.is_file() else None


def _visible_files(folder: Path) -> list[Path]:
    files: list[Path] = []
    for parent, folders, names in os.walk(folder, followlinks=True):
        folders[:] = [name for name in folders if not name.startswith(".")]
        files += [Path(parent, name) for name in names if not name.startswith(".")]
        if len(files) > MOST_FILES:
            raise InputError(
                f"{folder} holds more than {MOST_FILES:,} files, the most in an input."
            )
    return [path for path in files if path.is_file()]
