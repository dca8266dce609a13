"""Render one document: execute it once, make its pages, and deliver everything together."""

import json
import sys
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from analysis.publish.documents import Document
from analysis.publish.toolchain import QUARTO_FORMATS, find_quarto
from analysis.publish.watchdog import scratch
from analysis.runtime.errors import InputError, UsageError
from analysis.runtime.outputs import deliver
from analysis.runtime.parameters import check_values
from analysis.runtime.paths import working_dir
from analysis.runtime.staging import Stage


@dataclass(frozen=True)
class Rendered:
    """The files written, and what the report had to say to whoever ran it."""

    files: list[Path]
    notes: list[str]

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
) -> Rendered:
    """Write NAME.html, NAME.pdf, NAME.json and the report's own files into `out`.

    For an exercise sheet, the `handout` files go with the pages, and nothing that a cell wrote.
    """
    document = report if isinstance(report, Document) else Document.open(report)
    values = check_values(parameters or {}, document.parameters, document.name)
    folder = working_dir() / out
    check_call(formats, folder)

    from analysis.publish.engine import Execution, execute
    from analysis.publish.pages import render_pages

    with scratch() as private:
        stage = private.folder / "stage"
        stage.mkdir()
        variables = find_quarto().environment | {
            **private.variables,
            "CASEBRIEF_STAGE": str(stage),
            "CASEBRIEF_OUT": str(folder),
            "QUARTO_DOCUMENT_PATH": str(document.path.parent),
            "QUARTO_DOCUMENT_FILE": document.path.name,
            "CASEBRIEF_EXERCISE": "1" if handout else "",
        }
        notebook = execute(Execution(document, variables, private, progress), values)
        progress(f"Typesetting {' and '.join(map(str.upper, formats))}")
        pages = render_pages(document, notebook, list(dict.fromkeys(formats)), private)
        if handout:
            notes = deliver({**pages, **handout}, folder, inputs=[document.path])
            return Rendered([folder / name for name in [*pages, *handout]], notes)

        summary = stage / f"{document.name}.json"
        notes = json.loads(summary.read_bytes())["notes"] if summary.exists() else []
        if document.runs_python and not summary.exists():  # It doesn't use `Report`.
            summary.write_text(json.dumps({"parameters": values}, indent=2), encoding="utf-8")
        waiting = Stage(stage, folder)
        notes += waiting.deliver(document.name, document.text, pages, [document.path])
        return Rendered([folder / name for name in [*pages, *waiting.files]], notes)
