"""A finished execution, kept so that a prose edit need run no code.

Only a preview and a document's own `cache: true` use one: cells may read what we can't see.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from analysis.publish.documents import Document, mentioned_files
from analysis.publish.notebook import Results
from analysis.runtime.digests import path_digest
from analysis.runtime.paths import working_dir
from analysis.runtime.staging import Stage

Stamps = dict[Path, tuple[int, int] | None]


def stamps(paths: Iterable[Path]) -> Stamps:
    """Each file's time and size, or None if it isn't there."""
    found: Stamps = {}
    for path in paths:
        try:
            status = path.stat()
            found[path] = status.st_mtime_ns, status.st_size
        except OSError:
            found[path] = None
    return found


def files_in_code(document: Document) -> list[Path]:
    code = "\n".join(block.body for block in document.blocks if block.kind == "cell")
    folders = {document.path.parent, working_dir()}
    return [path for folder in folders for path in mentioned_files(code, folder)]


@dataclass(frozen=True)
class Replay:
    """`files` and `facts` were its stage's, and `named` are files that its code names."""

    results: Results
    files: dict[str, bytes]
    facts: dict[str, Any]
    named: Stamps

    @classmethod
    def of(cls, results: Results, stage: Stage, before: Stamps) -> Self:
        """A named file that has changed since `before` is the cells' output, not their input."""
        files = {name: file.read_bytes() for name, file in stage.files.items()}
        unchanged = dict(before.items() & stamps(before).items())
        return cls(results, files, stage.facts, unchanged)

    @property
    def recorded(self) -> Mapping[Path, str | None]:
        """The digests of its report's inputs, and of the user's modules."""
        read = self.facts.get("inputs", {}) | self.facts.get("modules", {})
        return {Path(file): digest for file, digest in read.items()}

    def is_current(self) -> bool:
        return stamps(self.named) == self.named and all(
            path_digest(path) == digest for path, digest in self.recorded.items()
        )

    def read_from(self, folder: Path) -> bool:
        """What a report writes into a folder depends on which of its files are inputs."""
        return any(path.resolve().is_relative_to(folder.resolve()) for path in self.recorded)

    def restore(self, stage: Stage) -> None:
        stage.write(self.files, ())
        stage.note(**self.facts)
