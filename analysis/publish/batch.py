"""A table of parameters: one run a row, each in its own folder, redone only when stale."""

import json
import os
import re
from collections.abc import Callable, Mapping
from contextlib import closing, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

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

MAX_RUNS, RECEIPT = 10_000, ".casebrief-run.json"
FOLDER_COLUMNS = ("run", "name", "folder")
WINDOWS_DEVICE = re.compile(r"(?i)(con|prn|aux|nul|com\d|lpt\d)(\.|$)")
CHOOSING_VARIABLES = ("CASEBRIEF_DATA", "QUARTO_PROFILE")


class Outcome(NamedTuple):
    line: str
    succeeded: bool


@dataclass(frozen=True)
class Batch:
    """What the runs share. It pickles, so that another machine can make any of them."""

    document: Document
    run: Callable[..., Rendered]
    out: Path
    resources: list[Path]
    settings: Any
    _digests: dict[Path, str | None] = field(default_factory=dict)

    def attempt(self, name: str, values: dict[str, Any]) -> Outcome:
        if skipped := self.skip(name, values):
            return skipped
        folder = self.out / name
        try:
            key = self._key(values)
            rendered = self.run(values, out=folder, progress=lambda _: None)
            outputs = {str(file.relative_to(folder)): path_digest(file) for file in rendered.files}
            receipt = {"key": key, "inputs": rendered.read, "outputs": outputs}
            (folder / RECEIPT).write_text(json.dumps(receipt), encoding="utf-8")
        except (CasebriefError, OSError) as error:
            return self.failure(name, error)
        return Outcome(" ".join([f"{folder}: done.", *rendered.notes]), True)

    def failure(self, name: str, cause: object) -> Outcome:
        return Outcome(f"{self.out / name}: FAILED. {cause}", False)

    def skip(self, name: str, values: dict[str, Any]) -> Outcome | None:
        """If the run is up to date. One that kept no record might have read anything."""
        folder = self.out / name
        with suppress(OSError, ValueError, KeyError):
            receipt = json.loads((folder / RECEIPT).read_bytes())
            inputs, outputs = receipt["inputs"], receipt["outputs"]
            if (
                receipt["key"] is not None
                and receipt["key"] == self._key(values)
                and inputs is not None
                and all(self._digest(Path(file)) == sha for file, sha in inputs.items())
                and all(path_digest(folder / file) == sha for file, sha in outputs.items())
            ):
                return Outcome(f"{folder}: up to date", True)
        return None

    def _key(self, values: dict[str, Any]) -> str | None:
        paths = [*self.resources, *named_files(self.document, values)]
        files = sorted({str(path): self._digest(path) for path in paths}.items())
        try:
            return fingerprint(code_digest(), find_quarto().version, self.settings, values, files)
        except NotKeyable:
            return None

    def _digest(self, path: Path) -> str | None:
        if path not in self._digests:
            self._digests[path] = path_digest(path)
        return self._digests[path]


def run_batch(
    document: Document,
    run: Callable[..., Rendered],
    table: Path,
    shared: Mapping[str, Any],
    out: Path,
    settings: Any,
    scheduler: str | None = None,
) -> None:
    """Print each run's outcome as it ends. `settings` is whatever else its outputs depend on."""
    runs = _plan(document, table, shared)
    with scratch() as private:
        project = Project.of(document, private.folder)
    theme = [SHIPPED / "_quarto.yml", *(REPORTS / "theme").glob("*.*")]
    common = document.text, project.config, settings, sorted(surroundings().items())
    batch = Batch(document, run, working_dir() / out, [*theme, *project.resources()], common)

    if scheduler:
        from analysis.publish.cluster import attempt_on_cluster

        outcomes = attempt_on_cluster(batch, runs, scheduler)
    else:
        find_quarto()  # Once, before the threads would each install it.
        parallel = Parallel(n_jobs=-1, prefer="threads", return_as="generator_unordered")
        outcomes = parallel(delayed(batch.attempt)(*each) for each in runs.items())
    failures = 0
    with closing(outcomes):
        for line, succeeded in outcomes:
            print(line, flush=True)
            failures += not succeeded
    if failures:
        raise InputError(f"{failures} of {len(runs)} runs failed. Running again redoes only those.")


def surroundings() -> dict[str, str]:
    """The variables that decide which files a run reads."""
    given = {name: os.getenv(name) for name in CHOOSING_VARIABLES}
    return {"CASEBRIEF_CWD": str(working_dir())} | {k: v for k, v in given.items() if v}


def _plan(document: Document, table: Path, shared: Mapping[str, Any]) -> dict[str, dict[str, Any]]:
    """Each run's folder name and values. An empty cell leaves its parameter at the default."""
    from analysis.tables.columns import column_key
    from analysis.tables.reader import read_table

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
    taken = set()  # Windows and macOS take two cases of a name for one folder.
    for line, *cells in sheet.cells.itertuples():
        row = {name: cell for name, cell in zip(names, cells, strict=True) if cell}
        title = (
            row.pop(label or "", "") or "_".join(f"{k}-{v}" for k, v in row.items()) or "defaults"
        )
        folder = re.sub(r"[^\w.-]+", "-", title).strip(".-")[:60]
        if os.name == "nt" and WINDOWS_DEVICE.match(folder):
            folder = f"_{folder}"
        if folder != title:  # Titles that look alike once cleaned still get folders of their own.
            folder = f"{folder}-{fingerprint(title)[:6]}".lstrip("-")
        if folder.casefold() in taken:
            raise InputError(f"{table.name}, {sheet.unit} {line} repeats the run {title}.")
        taken.add(folder.casefold())
        runs[folder] = nest([*row.items(), *shared.items()])
    return runs
