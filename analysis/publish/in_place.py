"""Hand a call to Quarto, in the user's own folder, with our kernel, filters and messages."""

import json
import re
import subprocess
import sys
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from analysis.publish.call import SUFFIXES, Call
from analysis.publish.documents import Document, project_options
from analysis.publish.fonts import font_variables
from analysis.publish.messages import COLOURS, TYPST, explain_log, failure_in_log
from analysis.publish.toolchain import find_quarto, kernel_variables
from analysis.publish.watchdog import Scratch, scratch
from analysis.runtime.errors import InputError
from analysis.runtime.outputs import folder_lock, keep_edited
from analysis.runtime.paths import SHIPPED
from analysis.runtime.staging import Stage

# From a line like this on, Quarto's output is a traceback, or about a file that it generated.
FAILURE = re.compile(r"An error occurred while|Traceback \(|(\[typst\].*)?error: ")


def run_quarto(call: Call, documents: list[Document], values: Mapping[str, Any]) -> int:
    """Returns Quarto's exit status."""
    quarto = find_quarto()
    with scratch() as private:
        command = [*quarto.command, *_arguments(call, documents, values, private.folder)]
        environment = quarto.environment | kernel_variables(private.folder)
        environment["CASEBRIEF_VALUES"] = json.dumps(values)
        if any("typst" in call.formats_of(document) for document in documents):
            environment |= font_variables("".join(document.text for document in documents))
        if call.rest[0] != "render":
            return private.start(command, env=environment).wait()
        # Two in one project corrupt each other, so they take turns.
        with folder_lock(call.root or call.target, "render"):
            for document in documents:
                _keep_edited_pages(call, document)
            if len(documents) == 1 and not call.is_collected(documents[0]):
                return _render_and_collect(
                    command, environment | private.variables, documents[0], private
                )
            return _render(command, environment | private.variables, documents, private)


def _arguments(
    call: Call, documents: list[Document], values: Mapping[str, Any], folder: Path
) -> list[str]:
    arguments = call.rest + (["--to", ",".join(call.formats)] if call.formats else [])
    for name, value in values.items():
        # As JSON, which Quarto's YAML parser can't take for another type.
        arguments += ["-P", f"{name}:{json.dumps(value, ensure_ascii=False)}"]
    if call.rest[0] != "render" or not documents:
        return arguments
    if not any("execute-daemon" in word for word in call.rest):
        arguments += ["--no-execute-daemon"]  # A kept kernel would hold the old modules.
    if values and call.target.suffix == ".ipynb" and "--no-execute" not in call.rest:
        arguments += ["--execute"]  # Its saved outputs were made with other values.
    formats = {each for document in documents for each in call.formats_of(document)}
    if call.root != SHIPPED and (theme := _theme_for(formats)):
        (folder / "theme.yml").write_text(json.dumps(theme), encoding="utf-8")
        arguments += ["--metadata-file", str(folder / "theme.yml")]
    return arguments


def _theme_for(formats: set[str]) -> dict[str, Any]:
    """The parts of our theme that keep a page from losing content."""
    if not formats <= {"html", "typst"}:
        return {}
    shipped = project_options(SHIPPED)
    theme = {
        "filters": [each | {"path": str(SHIPPED / each["path"])} for each in shipped["filters"]]
    }
    if formats == {"typst"}:
        header = shipped["format"]["typst"]["include-in-header"]
        names = header if isinstance(header, list) else [header]
        return theme | {"include-in-header": [str(SHIPPED / name) for name in names]}
    return theme


def _keep_edited_pages(call: Call, document: Document) -> None:
    """Quarto is about to overwrite them."""
    suffixes = [SUFFIXES[each] for each in call.formats_of(document) if each in SUFFIXES]
    names = [f"{document.name}.{suffix}" for suffix in suffixes]
    for note in keep_edited(names, call.output_folder(document)):
        print(note, file=sys.stderr)


def _render_and_collect(
    command: list[str], environment: dict[str, str], document: Document, private: Scratch
) -> int:
    """Outside our projects, no script of the project's delivers a report's files."""
    stage = Stage(private.folder / "stage", document.path.parent)
    environment |= {"CASEBRIEF_STAGE": str(stage.folder), "CASEBRIEF_OUT": str(stage.destination)}
    pages = [document.path.with_suffix(suffix) for suffix in (".html", ".pdf")]
    before = {page: page.stat().st_mtime_ns for page in pages if page.is_file()}
    status = _render(command, environment, [document], private)
    if status == 0 and stage.files:
        new = {p.name: p for p in pages if p.is_file() and p.stat().st_mtime_ns != before.get(p)}
        for note in stage.deliver(document.name, document.text, new):
            print(note, file=sys.stderr)
    return status


def _render(
    command: list[str], environment: Mapping[str, str], documents: list[Document], private: Scratch
) -> int:
    options: Any = {"stderr": subprocess.PIPE, "encoding": "utf-8", "errors": "replace"}
    with private.start(command, env=environment, **options) as process:
        shown, held = _pass_on(process.stderr or ())
    if process.returncode and documents:
        if failure := failure_in_log(Path(environment["CASEBRIEF_FAILURE"]), shown + held, None):
            raise failure
        if typst := next((m for m in TYPST.finditer(held) if m[1] == "error"), None):
            named = (each for each in documents if each.path.stem == Path(typst[3]).stem)
            raise InputError(explain_log(held, next(named, documents[0])))
    sys.stderr.write(held)
    return process.returncode


def _pass_on(lines: Iterable[str]) -> tuple[str, str]:
    """Show Quarto's progress as it comes. Returns that, and what was held back after a failure."""
    shown, held = "", ""
    for line in (COLOURS.sub("", line) for line in lines):
        if held or FAILURE.match(line):
            held += line
        else:
            shown += line
            print(line, end="", file=sys.stderr, flush=True)
    return shown, held
