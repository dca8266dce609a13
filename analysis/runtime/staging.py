"""Where a report's files wait until its pages have rendered, with a note of what it read."""

import hashlib
import json
import os
import shutil
import sys
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml

from analysis.runtime.digests import file_digest
from analysis.runtime.errors import exit_on_mistakes
from analysis.runtime.ledger import Run
from analysis.runtime.outputs import deliver
from analysis.runtime.paths import project_root, running_document, working_dir
from analysis.runtime.qmd import SOURCES
from analysis.runtime.render_list import is_listed

NOTE = ".run.json"


@dataclass(frozen=True)
class Stage:
    """Files wait in `folder` for their `destination`. With no folder they go straight there."""

    folder: Path | None
    destination: Path

    def write(self, files: Mapping[str, bytes], inputs: Collection[Path]) -> list[str]:
        if self.folder is None:
            return deliver(files, self.destination, inputs=inputs)
        for name, content in files.items():
            (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
            (self.folder / name).write_bytes(content)
        return []

    @property
    def facts(self) -> dict[str, Any]:
        """What the running document has noted for whoever delivers its files."""
        note = self.folder and self.folder / NOTE
        return json.loads(note.read_bytes()) if note and note.is_file() else {}

    def note(self, **facts: Any) -> None:
        if self.folder:
            self.write({NOTE: json.dumps(self.facts | facts).encode()}, ())

    @property
    def files(self) -> dict[str, Path]:
        if self.folder is None:
            return {}
        found = (path for path in sorted(self.folder.rglob("*")) if path.name != NOTE)
        return {path.relative_to(self.folder).as_posix(): path for path in found if path.is_file()}

    def deliver(
        self, report: str, source: str, pages: Mapping[str, Path], inputs: Collection[Path] = ()
    ) -> list[str]:
        """Deliver the pages and the waiting files as one run of the report, from this `source`.

        Returns what the report had to say, and what was moved.
        """
        facts, files = self.facts, self.files
        digests = {name: file_digest(file) for name, file in files.items()}
        read = facts.get("inputs", {}) | facts.get("modules", {})
        key = hashlib.sha256(
            json.dumps([source, digests, read], sort_keys=True).encode()
        ).hexdigest()
        inputs = [*inputs, *map(Path, facts.get("inputs", ()))]
        run = Run(report, key, facts.get("student", ""))
        moves = deliver({**pages, **files}, self.destination, inputs=inputs, run=run)
        return [*facts.get("notes", ()), *moves]


def _project_stage(root: Path, stem: Path) -> Path:
    return root / ".quarto" / "casebrief" / stem


def private_stage() -> Stage | None:
    """The stage of the render that our own commands are running."""
    folder = os.getenv("CASEBRIEF_STAGE")
    return Stage(Path(folder), Path(os.environ["CASEBRIEF_OUT"])) if folder else None


def open_stage() -> Stage:
    """The running report's stage, cleared of an earlier failure's files."""
    if private := private_stage():
        return private
    document = running_document()
    if document is None:
        return Stage(None, (project_root(working_dir()) or working_dir()) / "_output")
    root = project_root(document.parent)
    options = (root / "_quarto.yml").read_text(encoding="utf-8") if root else ""
    project = (yaml.safe_load(options) or {}).get("project") or {}
    has_script = "collect.py" in str(project.get("post-render"))
    if not (root and has_script and is_listed(document, root, project.get("render"))):
        return Stage(None, document.parent)
    folder = _project_stage(root, document.relative_to(root).with_suffix(""))
    shutil.rmtree(folder, ignore_errors=True)
    output_dir = project.get("output-dir", ".")
    return Stage(folder, root / output_dir / document.parent.relative_to(root))


def collect_after_render() -> None:
    """Move staged files beside their pages. Quarto runs this only once a render has succeeded."""
    root = Path(os.environ["QUARTO_PROJECT_DIR"])
    output_dir = root / os.environ["QUARTO_PROJECT_OUTPUT_DIR"]
    pages_of: dict[Path, dict[str, Path]] = {}
    for line in os.environ["QUARTO_PROJECT_OUTPUT_FILES"].splitlines():
        page = Path(os.path.relpath(root / line, output_dir))
        pages_of.setdefault(page.with_suffix(""), {})[page.name] = output_dir / page
    renamed = _stages_of_this_render(root) - {_project_stage(root, stem) for stem in pages_of}
    with exit_on_mistakes():
        for stem, pages in pages_of.items():
            folder, sources = _project_stage(root, stem), [root / f"{stem}{s}" for s in SOURCES]
            source = next(filter(Path.is_file, sources), None)
            if source is None and renamed:  # By `output-file` or --output.
                folder = renamed.pop()
            if source or folder.is_dir():
                _collect(Stage(folder, (output_dir / stem).parent), source, pages)


def _stages_of_this_render(root: Path) -> set[Path]:
    """Those that a failed render left are older than the Quarto that runs this script."""
    import psutil

    started = psutil.Process(os.getppid()).create_time()
    notes = _project_stage(root, Path()).rglob(NOTE)
    return {note.parent for note in notes if note.stat().st_mtime >= started}


def _collect(stage: Stage, source: Path | None, pages: Mapping[str, Path]) -> None:
    assert stage.folder
    text = stage.facts.get("source")
    if text is None and source:  # It made no `Report`.
        text = file_digest(source) + os.getenv("CASEBRIEF_VALUES", "")
    for note in stage.deliver(stage.folder.name, text or "", pages):
        print(note, file=sys.stderr)
    shutil.rmtree(stage.folder, ignore_errors=True)
