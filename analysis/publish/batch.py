"""A table of parameters: one run a row, each in its own folder, redone only when stale."""

import json
import os
import re
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

from joblib import Parallel, delayed

from analysis.publish.documents import REPORTS, Document
from analysis.publish.mirror import Project
from analysis.publish.render import Rendered, named_files
from analysis.publish.toolchain import find_quarto
from analysis.publish.watchdog import scratch
from analysis.runtime.digests import path_digest
from analysis.runtime.errors import CasebriefError, InputError
from analysis.runtime.fingerprint import NotKeyable, fingerprint
from analysis.runtime.parameters import check_names, nest
from analysis.runtime.paths import SHIPPED, working_dir
from analysis.runtime.provenance import code_digest
from analysis.tables.columns import column_key
from analysis.tables.reader import read_table

MAX_RUNS, RECEIPT = 10_000, ".casebrief-run.json"
FOLDER_COLUMNS = ("run", "name", "folder")


def run_batch(
    document: Document,
    run: Callable[..., Rendered],
    table: Path,
    shared: Mapping[str, Any],
    out: Path,
    settings: Any,
) -> None:
    """Print each run's outcome as it ends. `settings` is whatever else its outputs depend on."""
    runs = _plan(document, table, shared)
    digest = cache(path_digest)
    with scratch() as private:
        project = Project.of(document, private.folder)
    surroundings = [str(working_dir()), *map(os.getenv, ("CASEBRIEF_DATA", "QUARTO_PROFILE"))]
    theme = [SHIPPED / "_quarto.yml", *(REPORTS / "theme").glob("*.*")]
    resources = [*theme, *project.resources()]
    common = find_quarto().version, document.text, project.config, settings, surroundings

    def attempt(name: str, values: dict[str, Any]) -> tuple[str, bool]:
        folder = working_dir() / out / name
        try:
            files = {
                str(path): digest(path) for path in [*resources, *named_files(document, values)]
            }
            key = _key(common, values, sorted(files.items()))
            if key and _is_current(folder, key, digest):
                return f"{folder}: up to date", True
            rendered = run(values, out=folder, progress=lambda _: None)
            outputs = {str(file.relative_to(folder)): path_digest(file) for file in rendered.files}
            receipt = {"key": key, "inputs": rendered.read, "outputs": outputs}
            (folder / RECEIPT).write_text(json.dumps(receipt), encoding="utf-8")
        except (CasebriefError, OSError) as error:
            return f"{folder}: FAILED. {error}", False
        return " ".join([f"{folder}: done.", *rendered.notes]), True

    parallel = Parallel(n_jobs=-1, prefer="threads", return_as="generator_unordered")
    failures = 0
    for line, succeeded in parallel(delayed(attempt)(*each) for each in runs.items()):
        print(line, flush=True)
        failures += not succeeded
    if failures:
        raise InputError(f"{failures} of {len(runs)} runs failed. Running again redoes only those.")


def _plan(document: Document, table: Path, shared: Mapping[str, Any]) -> dict[str, dict[str, Any]]:
    """Each run's folder name and values. An empty cell leaves its parameter at the default."""
    sheet, declared = read_table(table), document.parameters
    if len(sheet) > MAX_RUNS:
        raise InputError(f"{table.name} has more than {MAX_RUNS:,} rows, the most in one batch.")
    spellings = {column_key(name): name for name in [*FOLDER_COLUMNS, *declared]}
    names = [
        spellings.get(column_key(a), a) + b + c
        for a, b, c in (n.partition(".") for n in sheet.names)
    ]
    label = next((name for name in FOLDER_COLUMNS if name in names and name not in declared), None)
    check_names(
        [*shared, *(n.partition(".")[0] for n in names if n != label)], declared, document.name
    )

    runs: dict[str, dict[str, Any]] = {}
    for line, *cells in sheet.cells.itertuples():
        row = {name: cell for name, cell in zip(names, cells, strict=True) if cell}
        title = (
            row.pop(label or "", "") or "_".join(f"{k}-{v}" for k, v in row.items()) or "defaults"
        )
        folder = re.sub(r"[^\w.-]+", "-", title).strip(".-")[:60]
        if folder != title:  # Titles that look alike once cleaned still get folders of their own.
            folder = f"{folder}-{fingerprint(title)[:6]}".lstrip("-")
        if folder.casefold() in map(str.casefold, runs):
            raise InputError(f"{table.name}, {sheet.unit} {line} repeats the run {title}.")
        runs[folder] = nest([*row.items(), *shared.items()])
    return runs


def _key(*settings: Any) -> str | None:
    try:
        return fingerprint(code_digest(), settings)
    except NotKeyable:
        return None


def _is_current(folder: Path, key: str, digest: Callable[[Path], str | None]) -> bool:
    """A run that kept no record of its inputs might have read anything, so it never is."""
    with suppress(OSError, ValueError, KeyError):
        receipt = json.loads((folder / RECEIPT).read_bytes())
        return (
            receipt["key"] == key
            and receipt["inputs"] is not None
            and all(digest(Path(file)) == sha for file, sha in receipt["inputs"].items())
            and all(path_digest(folder / name) == sha for name, sha in receipt["outputs"].items())
        )
    return False
