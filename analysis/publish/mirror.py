"""A private copy of a document's project, because two renders in one folder corrupt each other.

Quarto lets a folder's options override those of the folder above it, so the copy has three levels:
our theme's options, then the project's, then the project's own folders.
"""

import json
import os
import shutil
import subprocess
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import yaml

from analysis.publish.documents import REPORTS, Document, mentioned_files, project_options
from analysis.publish.features import uses_profiles
from analysis.publish.messages import explain_log
from analysis.publish.toolchain import find_quarto
from analysis.runtime.errors import InputError
from analysis.runtime.paths import SHIPPED

LEVELS = (".", "project", "project/root")
FOUND_BY_NAME = ("_brand.y*ml", "_variables.yml", "_environment*", "_extensions/**/*", "theme/*")
MAY_NAME_FILES = (".yml", ".yaml", ".css", ".scss", ".typ", ".lua", ".html")
TABLES, LARGEST_TABLE = (".csv", ".tsv", ".json", ".parquet", ".xlsx", ".zip", ".gz"), 10 * 2**20


@dataclass(frozen=True)
class Project:
    """A document with its project's `config`, in which profiles and included files are merged."""

    document: Document
    config: dict[str, Any]

    @classmethod
    def of(cls, document: Document, scratch: Path) -> Self:
        config = project_options(document.root)
        is_layered = uses_profiles(document) or "metadata-files" in config
        if config and (is_layered or any(document.root.glob("_quarto*.local"))):
            config = _merged_by_quarto(document, scratch / "config")
        return cls(document, config)

    @property
    def options(self) -> dict[str, Any]:
        """Without those that move or publish its files."""
        if self.document.root == SHIPPED and self.config == project_options(SHIPPED):
            return {}
        left_out = ("project", "profile", "metadata-files", "website", "book", "manuscript")
        return {key: value for key, value in self.config.items() if key not in left_out}

    def resources(self, shown: str = "") -> list[Path]:
        """The files that the pages may need. `shown` is what the cells showed."""
        root, folder = self.document.root, self.document.path.parent
        between = [at for at in (folder, *folder.parents) if at.is_relative_to(root)]
        waiting = [
            *mentioned_files(self.document.text + shown, folder, root),
            *mentioned_files(yaml.safe_dump(self.options, width=1000), root, root),
            *(path for at in between for name in FOUND_BY_NAME for path in at.glob(name)),
            *(path for at in between for path in at.glob("_metadata.y*ml")),
        ]
        found: set[Path] = set()
        while waiting:
            path = Path(os.path.normpath(waiting.pop()))
            if path not in found and path.is_file() and not path.name.startswith("_quarto"):
                found.add(path)
                if path.suffix in MAY_NAME_FILES and path.stat().st_size < 2**17:
                    waiting += mentioned_files(path.read_text("utf-8", "replace"), path.parent)
        return sorted(found)

    def copy_to(self, copy: Path, name: str, shown: str = "", pre_render: str = "") -> Path:
        """Make or complete the copy, and return the path in it for the document, as `name`."""
        root = self.document.root
        folder = copy / LEVELS[-1] / self.document.path.parent.relative_to(root)
        folder.mkdir(parents=True, exist_ok=True)
        for path in (REPORTS / "theme").iterdir():
            _place(path, [copy / "reports" / "theme" / path.name])
        for path in self.resources(shown):
            if path.suffix not in TABLES or path.stat().st_size < LARGEST_TABLE:
                _place(path, [*_places(path, root, copy)])
        # Quarto reads every input of a project. Folders' names might be taken for patterns.
        only = "*/" * len(folder.relative_to(copy).parts) + name
        scripts = {"pre-render": pre_render} if pre_render else {}
        outer = project_options(SHIPPED) | {"project": {"render": [only], **scripts}}
        if profiles := project_options(root).get("profile"):
            outer["profile"] = profiles
        (copy / "_quarto.yml").write_text(yaml.safe_dump(outer), encoding="utf-8")
        if self.options:
            (copy / LEVELS[1] / "_metadata.yml").write_text(yaml.safe_dump(self.options), "utf-8")
        return folder / name


def _places(path: Path, root: Path, copy: Path) -> Iterator[Path]:
    """Each level resolves paths from its own folder, so each gets the file."""
    if path.anchor == root.anchor:
        for level in LEVELS[-1:] if path.stem == "_metadata" else LEVELS:
            place = Path(os.path.normpath(copy / level / os.path.relpath(path, root)))
            if place.is_relative_to(copy) and (path.stem != "_metadata" or root in path.parents):
                yield place


def _place(path: Path, places: list[Path]) -> None:
    for place in places:
        if path.is_file() and not place.exists():
            place.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(path, place)


def _merged_by_quarto(document: Document, folder: Path) -> dict[str, Any]:
    root, quarto = document.root, find_quarto()
    shutil.rmtree(folder, ignore_errors=True)  # A preview asks again.
    files = [*root.glob("_quarto*"), *root.glob("_environment*"), *root.glob("_extensions/**/*")]
    for config in root.glob("_quarto*"):
        files += mentioned_files(config.read_text("utf-8", "replace"), root)
    for path in files:
        if (target := Path(os.path.normpath(folder / path.relative_to(root)))).is_relative_to(
            folder
        ):
            _place(path, [target])
    command = [*quarto.command, "inspect", "."]
    done = subprocess.run(command, cwd=folder, env=quarto.environment, capture_output=True)
    if done.returncode:
        cause = explain_log(done.stderr.decode(errors="replace"), document)
        raise InputError(f"Quarto couldn't read {root / '_quarto.yml'}:\n{cause}")
    merged: dict[str, Any] = json.loads(done.stdout)["config"]
    return {key: value for key, value in merged.items() if key != "engines" and value != {}}
