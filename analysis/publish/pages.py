"""Have Quarto make HTML and PDF, each in a private copy of the document's project.

Quarto spends most of a page's time on starting. So it starts while the cells run, on an empty
document, and waits in a `pre-render` script until the real one is in its place.
"""

import json
import os
import re
import subprocess
import sys
import tempfile
import threading
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any, Self

import yaml

from analysis.publish.embedding import embed_resources
from analysis.publish.fonts import font_variables
from analysis.publish.messages import explain_log, failure_in_log, warnings_in
from analysis.publish.mirror import Project
from analysis.publish.notebook import Source, as_notebook
from analysis.publish.options import pdf_options
from analysis.publish.replay import stamps
from analysis.publish.route import Route
from analysis.publish.styles import Styles, styles_key
from analysis.publish.toolchain import QUARTO_FORMATS, find_quarto
from analysis.publish.workspace import Workspace, stop
from analysis.runtime.cache import NOTEBOOKS, keep, look_up
from analysis.runtime.errors import InputError
from analysis.runtime.fingerprint import fingerprint
from analysis.runtime.paths import cache_dir
from analysis.runtime.qmd import INLINE_CODE

COLOURS_IN_JSON = re.compile(r"(?<!\\)\\u001b\[[\d;]*m")
WAIT_FOR_A_LINE = f"\"{sys.executable}\" -I -S -c open('.waiting','w');input()"


class Typesetter:
    """Makes the pages of one source, once. As a context, it ends the Quartos that it started."""

    def __init__(
        self, project: Project, route: Route, formats: Sequence[str], workspace: Workspace
    ) -> None:
        self.workspace, self.warnings = workspace, list[str]()
        self._route, self._formats = route, formats
        # A page that we couldn't embed last time goes straight to Quarto's embedding.
        self._embeds_key = fingerprint("embeds", str(project.document.path))
        self._embeds = bool(look_up(self._embeds_key))
        self._started: list[_Quarto] = []
        self._is_needed = threading.Event()
        self._starter = threading.Thread(target=self._start_ahead, args=[project], daemon=True)
        self._starter.start()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._finish_starting()
        for quarto in self._started:
            quarto.close()

    def pages(
        self, project: Project, source: Source, route: Route | None = None
    ) -> dict[str, Path]:
        """Each format's file, by the name that it should get. Warnings go to the terminal.

        `project` and `route` may differ from those that it started with.
        """
        self._finish_starting()
        self._route = route = route or self._route
        running = {}
        for suffix in self._formats:
            running[suffix] = self._quarto(project, suffix, source.text)
            running[suffix].release(project, source)
            # Formats render side by side, unless each runs the cells: those may write files.
            if route.unhandled and running[suffix].process.wait():
                break
        pages = {}
        for suffix, quarto in running.items():
            page = self._finish(quarto, source)
            if suffix == "html" and not (route.unhandled or self._embeds or embed_resources(page)):
                self._embeds = True
                keep(self._embeds_key, True)
                quarto = self._quarto(project, suffix, source.text)
                quarto.release(project, source)
                page = self._finish(quarto, source)
            pages[source.document.name + page.suffix] = page
        return pages

    def _start_ahead(self, project: Project) -> None:
        """One after the other, so that on two cores the kernel keeps one to itself."""
        with suppress(Exception):  # `pages` will meet it again.
            for suffix in () if self._route.unhandled else self._formats:
                quarto = self._quarto(project, suffix, project.document.text)
                while quarto.is_loading and not self._is_needed.wait(0.02):
                    pass

    def _finish_starting(self) -> None:
        self._is_needed.set()
        self._starter.join()

    def _quarto(self, project: Project, suffix: str, text: str) -> "_Quarto":
        """One that was started for just this, or else a new one."""
        # A fixed name, because Quarto and Typst give meaning to some characters in one.
        name = "report.ipynb" if self._route.resolved else "report.qmd"
        arguments = [name, "--to", QUARTO_FORMATS[suffix], "--output", f"report.{suffix}"]
        arguments += _execution_flags(self._route)
        if suffix == "html":
            embeds = self._embeds or self._route.unhandled
            arguments += ["--embed-resources"] if embeds else ["-M", "embed-resources:false"]
        variables = font_variables(text) if suffix == "pdf" else {}
        for quarto in self._started:
            if quarto.is_unused and quarto.settings == _settings(project, arguments, variables):
                return quarto
        self._started.append(_Quarto(project, arguments, variables, self.workspace))
        return self._started[-1]

    def _finish(self, quarto: "_Quarto", source: Source) -> Path:
        failed = quarto.process.wait() or not quarto.page.is_file()
        log, document = quarto.log.read_text("utf-8", "replace"), source.document
        for warning in warnings_in(log, document, source.shown):
            if warning not in self.warnings:
                print(warning, file=sys.stderr)
                self.warnings.append(warning)
        if failed:
            noted = Path(self.workspace.environment["CASEBRIEF_FAILURE"])
            if self._route.unhandled and (failure := failure_in_log(noted, log, document)):
                raise failure
            cause = explain_log(log, document, source.shown)
            raise InputError(f"Quarto couldn't make {document.name}{quarto.page.suffix}:\n{cause}")
        if quarto.styles:
            quarto.styles.save()
        return quarto.page


def _execution_flags(route: Route) -> list[str]:
    if not route.unhandled:
        return ["--no-execute", "--no-cache"]
    flags = ["--execute-dir", os.fspath(route.document.path.parent), "--no-execute-daemon"]
    # Quarto's cache keeps neither inline values nor the files that a report writes.
    if INLINE_CODE.search(route.document.text) or "Report(" in route.document.text:
        return [*flags, "--no-cache"]
    chosen = {True: ["--cache"], False: ["--no-cache"], "refresh": ["--cache-refresh"]}
    return flags + chosen.get(route.cache, [])


def _without_text(project: Project) -> Project:
    return replace(project, document=replace(project.document, blocks=[]))


def _settings(project: Project, arguments: list[str], variables: Mapping[str, str]) -> list[Any]:
    """All that Quarto may have read by the time that it waits."""
    files = stamps(_without_text(project).resources())
    chosen = project.config, pdf_options(project.document), styles_key(project)
    return [arguments, variables, chosen, files]


class _Quarto:
    """A `quarto render` that waits for its document."""

    def __init__(
        self,
        project: Project,
        arguments: list[str],
        variables: Mapping[str, str],
        workspace: Workspace,
    ) -> None:
        self.settings, self.is_unused = _settings(project, arguments, variables), True
        self._copy = Path(tempfile.mkdtemp(dir=workspace.scratch.folder))
        self._file = _without_text(project).copy_to(self._copy, arguments[0], "", WAIT_FOR_A_LINE)
        empty = json.dumps(as_notebook([], {})) if self._file.suffix == ".ipynb" else ""
        self._file.write_text(empty, encoding="utf-8")
        self.page = self._file.with_name(arguments[arguments.index("--output") + 1])
        self.log = self._copy / ".log"
        self.styles = Styles(project, self._copy) if self.page.suffix == ".html" else None
        if self.page.suffix == ".pdf" and (options := pdf_options(project.document)):
            self.page.with_name("_pdf.yml").write_text(yaml.safe_dump(options), encoding="utf-8")
            arguments = [*arguments, "--metadata-file", "_pdf.yml"]
        environment = {**workspace.environment, "JUPYTERCACHE": str(self._copy / ".cache")}
        with suppress(OSError):
            if os.access(results := cache_dir("results"), os.W_OK):
                environment["JUPYTERCACHE"] = str(results / NOTEBOOKS)
        with self.log.open("wb") as log:
            self.process = workspace.scratch.start(
                [*find_quarto().command, "render", *arguments],
                cwd=self._file.parent,
                env=environment | (self.styles.variables if self.styles else {}) | dict(variables),
                stdin=subprocess.PIPE,
                stdout=log,
                stderr=log,
                bufsize=0,
            )

    @property
    def is_loading(self) -> bool:
        return self.process.poll() is None and not (self._copy / ".waiting").exists()

    def release(self, project: Project, source: Source) -> None:
        project.copy_to(self._copy, self._file.name, "\n".join(source.shown), WAIT_FOR_A_LINE)
        for name, picture in source.pictures.items():
            self._file.with_name(name).write_bytes(picture)
        # Typst would print a traceback's colour codes.
        text = COLOURS_IN_JSON.sub("", source.text) if self.page.suffix == ".pdf" else source.text
        self._file.write_text(text, encoding="utf-8")
        modified = source.document.path.stat().st_mtime
        os.utime(self._file, (modified, modified))  # For `date: last-modified`.
        self.is_unused = False
        assert self.process.stdin
        with suppress(OSError), self.process.stdin as gate:  # It may have failed already.
            gate.write(b"\n")

    def close(self) -> None:
        stop(self.process)
        assert self.process.stdin
        self.process.stdin.close()
