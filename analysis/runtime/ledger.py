"""An output folder's hidden record of what we wrote there, and for which run."""

import json
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Self

from analysis.runtime.digests import file_digest

LEDGER, PREVIOUS = ".casebrief-outputs.json", "previous"


@dataclass(frozen=True)
class Run:
    """Files with one `report` and one `key` belong together. `student` is whose name it bears."""

    report: str = ""
    key: str = ""
    student: str = ""


@dataclass(frozen=True)
class Ledger:
    """`entries` holds each file's SHA-256 as we wrote it, and its run."""

    folder: Path
    entries: dict[str, tuple[str, Run]]

    @classmethod
    def read(cls, folder: Path) -> Self:
        """Without a readable record, every file counts as the user's."""
        with suppress(OSError, ValueError, TypeError, AttributeError):
            stored = json.loads((folder / LEDGER).read_bytes()).items()
            entries = {name: (sha256, Run(**run)) for name, (sha256, run) in stored}
            inside = (name for name in entries if not Path(name).anchor)
            return cls(folder, {n: entries[n] for n in inside if ".." not in Path(n).parts})
        return cls(folder, {})

    def is_as_written(self, name: str) -> bool:
        path = self.folder / name
        return (
            name in self.entries and path.is_file() and file_digest(path) == self.entries[name][0]
        )

    def is_input(self, name: str, inputs: Iterable[Path]) -> bool:
        """Whether the file is one of the inputs, or lies in an input folder and isn't ours."""
        path = self.folder / name
        if not path.is_file():
            return False
        places = [path] if name in self.entries else [path, *path.resolve().parents]
        return any(each.exists() and each.samefile(place) for each in inputs for place in places)

    def would_lose(self, name: str, new: Path) -> bool:
        """Whether replacing this file with the new one would destroy something of the user's."""
        path = self.folder / name
        if not path.is_file() or self.is_as_written(name):
            return False
        return file_digest(path) != file_digest(new)

    def left_over(self, run: Run) -> list[str]:
        """The files of the report's other runs, but for CSVs that bear another student's name."""
        if not run.report:
            return []
        runs = {name: by for name, (_, by) in self.entries.items() if by.report == run.report}
        last = runs.get(f"{run.report}.json")
        student = run.student or (last.student if last else "")
        names = [
            name
            for name, by in runs.items()
            if by.key != run.key and not (name.endswith(".csv") and by.student not in ("", student))
        ]
        if not runs and self._has_summary(run.report):  # Its record is lost, but these are known.
            names = [f"{run.report}.html", f"{run.report}.pdf"]
        return [name for name in names if (self.folder / name).is_file()]

    def _has_summary(self, report: str) -> bool:
        with suppress(OSError, ValueError, TypeError):
            return "parameters" in json.loads((self.folder / f"{report}.json").read_bytes())
        return False

    def after(self, run: Run, new: Mapping[str, Path], gone: Iterable[str]) -> bytes:
        """The record once the new files have come and the others have gone."""
        entries = self.entries | {name: (file_digest(file), run) for name, file in new.items()}
        names = sorted(entries.keys() - set(gone))
        return json.dumps({n: [entries[n][0], asdict(entries[n][1])] for n in names}).encode()
