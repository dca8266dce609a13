"""Render one document: execute it once, make its pages, and deliver everything together."""

import ast
import json
import sys
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from analysis.publish import features
from analysis.publish.documents import Document
from analysis.publish.mirror import Project
from analysis.publish.pages import Typesetter
from analysis.publish.route import Route, run_scripts
from analysis.publish.toolchain import QUARTO_FORMATS
from analysis.publish.watchdog import scratch
from analysis.publish.workspace import Workspace
from analysis.runtime.digests import file_digest
from analysis.runtime.errors import InputError, UsageError
from analysis.runtime.fingerprint import fingerprint
from analysis.runtime.ledger import Ledger, Run
from analysis.runtime.outputs import deliver, refuse_overwrite
from analysis.runtime.parameters import check_values
from analysis.runtime.paths import working_dir
from analysis.runtime.staging import Stage


@dataclass(frozen=True)
class Rendered:
    """The files written, and what the report had to say to whoever ran it.

    `read` holds the digest of each input that the run recorded, or is None if it kept no record.
    """

    files: list[Path]
    notes: list[str]
    read: dict[str, str | None] | None = None

    def __str__(self) -> str:
        return "\n".join(map(str, [*self.files, *self.notes]))


def show_progress(step: str) -> None:
    print(f"  {step}", file=sys.stderr, flush=True)


def check_call(formats: Sequence[str], out: Path) -> None:
    """Refuse, before any long work, formats that we don't make or a folder that can't be one."""
    if not formats or set(formats) - QUARTO_FORMATS.keys():
        raise UsageError(f"--to takes html, pdf or html,pdf, not {','.join(formats)!r}.")
    if blocker := next((path for path in (out, *out.parents) if path.is_file()), None):
        raise InputError(
            f"{blocker} is a file, so it can't hold the outputs. Choose another --out."
        )


def render(
    report: str | Path | Document,
    parameters: Mapping[str, Any] | None = None,
    *,
    formats: Sequence[str] = ("html", "pdf"),
    out: str | Path = "_output",
    progress: Callable[[str], None] = show_progress,
    handout: Mapping[str, Path | bytes] | None = None,
    inputs: Collection[Path] = (),
    cache: bool | str | None = None,
) -> Rendered:
    """Write NAME.html, NAME.pdf, NAME.json and the report's own files into `out`.

    Parameters
    ----------
    report : str, Path or Document
        A shipped report's name, or a .qmd or .ipynb file.
    parameters : mapping, optional
        Values for the names in its parameters cell.
    formats : sequence of str
        "html", "pdf" or both.
    out : str or Path
        The output folder.
    progress : callable
        Receives the name of each step.
    handout : mapping, optional
        For an exercise sheet: the files that go with the pages, in place of what cells wrote.
    inputs : collection of Path
        Files that no output may replace, besides those that the report itself reads.
    cache : bool or "refresh", optional
        In place of the document's own `cache` option.

    Returns
    -------
    Rendered
        The files written, and the notes for the user.
    """
    document = report if isinstance(report, Document) else Document.open(report)
    values = check_values(parameters or {}, document.parameters, document.name)
    folder = working_dir() / out
    check_call(formats, folder)
    formats = [suffix for suffix in QUARTO_FORMATS if suffix in formats]
    inputs = [*inputs, *{block.file for block in document.blocks}]
    inputs += _not_our_outputs(named_files(document, values), folder)
    names = [f"{document.name}.{suffix}" for suffix in [*formats, "json"]]
    refuse_overwrite([*names, *(handout or ())], folder, inputs)

    with scratch() as private:
        exercise = {"CASEBRIEF_EXERCISE": "1" if handout else ""}
        workspace = Workspace(document.path, private, folder, exercise)
        project, stage = Project.of(document, private.folder), workspace.stage
        run_scripts(project, workspace)
        route = Route.of(project, values, formats, workspace, cache)
        with Typesetter(project, route, formats, workspace) as typesetter:
            source = route.source(workspace, progress)
            progress(f"Typesetting {' and '.join(map(str.upper, formats))}")
            pages = typesetter.pages(project, source)
        if handout:
            run = Run(document.name, fingerprint(document.text))
            notes = deliver({**pages, **handout}, folder, inputs=inputs, run=run)
            return Rendered(
                [folder / name for name in [*pages, *handout]], notes, _read(stage, document)
            )
        return _deliver(project, values, pages, stage, inputs)


def named_files(document: Document, values: Mapping[str, Any]) -> Iterator[Path]:
    """The files that parameters name, whether or not the document says that it reads them."""
    for name, parameter in document.parameters.items():
        value = values.get(name)
        with suppress(ValueError, TypeError):
            value = values[name] if name in values else ast.literal_eval(parameter.value_node)
        texts = [str(each) for each in (value if isinstance(value, list) else [value]) if each]
        parts = [part.strip() for text in texts for part in text.split(",")]
        for text in {*texts, *parts}:
            for base in {working_dir(), document.path.parent}:
                with suppress(OSError, ValueError, RuntimeError):
                    if (path := base / Path(text).expanduser()).is_file():
                        yield path


def _not_our_outputs(paths: Iterable[Path], folder: Path) -> list[Path]:
    """A parameter may also name a file to write."""
    ledger = Ledger.read(folder)
    ours = {(folder / name).resolve(): name for name in ledger.entries}
    return [path for path in paths if not ledger.is_as_written(ours.get(path.resolve(), ""))]


def _deliver(
    project: Project,
    values: Mapping[str, Any],
    pages: Mapping[str, Path],
    stage: Stage,
    inputs: Collection[Path],
) -> Rendered:
    document = project.document
    summary = f"{document.name}.json"
    if document.runs_python and summary not in stage.files:  # It records no figures.
        stage.write({summary: json.dumps({"parameters": values}, indent=2).encode()}, ())
    # What tells this run from another, even if its cells recorded nothing.
    named = _not_our_outputs([*inputs, *project.resources()], stage.destination)
    unrecorded = {*map(str, named)} - stage.facts.get("inputs", {}).keys()
    digests = sorted(file_digest(Path(file)) for file in unrecorded if Path(file).is_file())
    source = json.dumps([document.text, project.options, values, digests], default=str)
    files = [stage.destination / name for name in [*pages, *stage.files]]
    # An earlier output that a parameter names, and that isn't written again, is being read.
    written = {file.resolve() for file in files}
    read = [path for path in named_files(document, values) if path.resolve() not in written]
    notes = stage.deliver(document.name, source, pages, [*inputs, *read])
    return Rendered(files, notes, _read(stage, document))


def _read(stage: Stage, document: Document) -> dict[str, str | None] | None:
    """Only a `Report` records what the cells read."""
    facts = stage.facts
    if "inputs" not in facts and (document.runs_python or features.has_cells(document)):
        return None
    return {**facts.get("modules", {}), **facts.get("inputs", {})}
