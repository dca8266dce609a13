"""Have Quarto make HTML and PDF, each in a private copy of the document's project."""

import os
import re
import subprocess
import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import yaml

from analysis.publish.documents import Document
from analysis.publish.fonts import font_variables
from analysis.publish.messages import Shown, explain_log, failure_in_log, warnings_in
from analysis.publish.mirror import Project
from analysis.publish.options import pdf_options
from analysis.publish.toolchain import QUARTO_FORMATS, find_quarto
from analysis.publish.watchdog import Scratch
from analysis.runtime.errors import InputError

COLOURS_IN_JSON = re.compile(r"(?<!\\)\\u001b\[[\d;]*m")


@dataclass(frozen=True)
class Source:
    """What Quarto starts from: an executed notebook, or a .qmd that it `executes` for each format.

    Its `name` is a fixed one, because Quarto and Typst give meaning to some characters in one.
    """

    document: Document
    name: str
    text: str
    shown: Shown = field(default_factory=dict)
    executes: bool = False


def render_pages(
    project: Project,
    source: Source,
    formats: Sequence[str],
    environment: Mapping[str, str],
    scratch: Scratch,
) -> dict[str, Path]:
    """Each format's file, by the name that it should get. Warnings go to the terminal."""
    document, running = source.document, {}
    modified = document.path.stat().st_mtime
    variables = {**environment, **(font_variables(source.text) if "pdf" in formats else {})}
    for suffix in formats:
        file = project.copy_to(scratch.folder / suffix, source.name, "\n".join(source.shown))
        page = file.with_suffix(f".{suffix}")
        # Typst would print a traceback's colour codes.
        text = COLOURS_IN_JSON.sub("", source.text) if suffix == "pdf" else source.text
        file.write_text(text, encoding="utf-8")
        os.utime(file, (modified, modified))  # For `date: last-modified`.
        with (scratch.folder / f"{suffix}.log").open("wb") as log:
            running[page] = scratch.start(
                _command(project, source, page),
                cwd=file.parent,
                env=variables,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
            )
        # Formats render side by side, unless each runs the cells: those may write files.
        if source.executes and running[page].wait():
            break

    warned: set[str] = set()
    for page, process in running.items():
        failed = process.wait() or not page.is_file()
        log_text = (scratch.folder / f"{page.suffix[1:]}.log").read_text("utf-8", "replace")
        for warning in warnings_in(log_text, document, source.shown):
            if warning not in warned:
                print(warning, file=sys.stderr)
                warned.add(warning)
        if failed:
            noted = Path(environment["CASEBRIEF_FAILURE"])
            if source.executes and (failure := failure_in_log(noted, log_text, document)):
                raise failure
            cause = explain_log(log_text, document, source.shown)
            raise InputError(f"Quarto couldn't make {document.name}{page.suffix}:\n{cause}")
    return {document.name + page.suffix: page for page in running}


def _command(project: Project, source: Source, page: Path) -> list[str]:
    suffix = page.suffix[1:]
    command = [find_quarto().program, "render", source.name, "--to", QUARTO_FORMATS[suffix]]
    command += ["--output", page.name, "--no-cache"]
    if suffix == "html":
        command += ["--embed-resources"]  # Only this one file is delivered.
    elif options := pdf_options(project.document):
        page.with_name("_pdf.yml").write_text(yaml.safe_dump(options), encoding="utf-8")
        command += ["--metadata-file", "_pdf.yml"]
    if not source.executes:
        return [*command, "--no-execute"]
    folder = os.fspath(project.document.path.parent)
    return [*command, "--execute-dir", folder, "--no-execute-daemon"]
