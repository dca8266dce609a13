"""Make the page again after each save, running the cells only if their code or inputs changed.

Each execution gets a new kernel, so that nothing is left over from the last. That kernel, and the
next Quarto, start while the author is still reading.
"""

import shutil
import sys
import webbrowser
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from analysis.publish.documents import Document
from analysis.publish.mirror import Project
from analysis.publish.notebook import Source, steps, with_parameters
from analysis.publish.pages import Typesetter
from analysis.publish.preview.server import Screen, serving
from analysis.publish.preview.watch import Watch, repeating
from analysis.publish.render import named_files, show_progress
from analysis.publish.replay import Replay, files_in_code
from analysis.publish.route import Route, run_scripts
from analysis.publish.watchdog import Scratch, scratch
from analysis.publish.workspace import Workspace
from analysis.runtime.errors import CasebriefError
from analysis.runtime.parameters import check_values

FORMATS = ["html"]


def preview(document: Document, values: Mapping[str, Any], port: int, browse: bool) -> None:
    """Serve the document's page until Ctrl-C."""
    check_values(values, document.parameters, document.name)
    screen = Screen()
    with serving(screen, port) as address, scratch() as private, suppress(KeyboardInterrupt):
        print(f"A draft of {document.path.name} is at {address} until Ctrl-C.", flush=True)
        if browse:
            webbrowser.open(address)
        drafts = _Drafts(document, values, screen, private)
        while True:
            if watch := drafts.make():
                watch.wait()


class _Overtaken(Exception):
    """The code was edited while it ran."""


class _Drafts:
    def __init__(
        self, document: Document, values: Mapping[str, Any], screen: Screen, private: Scratch
    ) -> None:
        self._document, self._values, self._screen, self._private = (
            document,
            values,
            screen,
            private,
        )
        self._for_cells = self._new_workspace()
        self._typesetter: Typesetter | None = None
        self._work: list[Any] = []
        self._replay: Replay | None = None
        self._modules: set[Path] = set()
        self._scripts_have_run = False

    def make(self) -> Watch | None:
        """Show the page or the error. Returns the files that could change it, unless some have."""
        watch, folder = Watch(), self._document.path.parent
        watch.add([*self._typed_files(), *self._modules, *folder.glob("*.py")])
        try:
            self._make(watch)
        except _Overtaken:
            return None
        except Exception as error:  # A half-typed document must not end the preview.
            message = str(error) if isinstance(error, CasebriefError | OSError) else repr(error)
            print(f"Error: {message}", file=sys.stderr, flush=True)
            self._screen.tell(step="", error=message, warnings=[])
            # The cure may be a missing file, or a module that couldn't be imported.
            watch.add([folder, *folder.glob("[!.]*/"), *folder.glob("[!.]*/*.py")])
        with suppress(Exception):  # It is on the page already.
            watch.add(files_in_code(self._document))
            watch.add(named_files(self._document, self._values))
        return watch

    def _typed_files(self) -> list[Path]:
        path, root = self._document.path, self._document.root
        included = [block.file for block in self._document.blocks]
        return [path, *included, root / "_quarto.yml", *root.glob("*.y*ml")]

    def _make(self, watch: Watch) -> None:
        self._screen.tell(step="Reading", share=None, error="")
        document = self._document = Document.open(self._document.path)
        watch.add(self._typed_files())
        values = check_values(self._values, document.parameters, document.name)
        project = Project.of(document, self._for_cells.scratch.folder)
        if not self._scripts_have_run:
            run_scripts(project, self._for_cells)
            self._scripts_have_run = True
        route = Route.of(project, values, FORMATS, self._for_cells)
        typesetter = self._typesetter or Typesetter(project, route, FORMATS, self._new_workspace())
        self._typesetter = typesetter
        source = None
        try:
            source = self._source(route, watch)
            if route.resolved:
                self._screen.tell(step="Typesetting", share=None)
            watch.add(project.resources() if route.resolved else ())
            (page,) = typesetter.pages(project, source, route).values()
            self._screen.show(page.read_bytes(), typesetter.warnings)
            show_progress("The page is up to date")
        finally:
            if not isinstance(sys.exception(), KeyboardInterrupt):
                watch.add(project.resources("\n".join(source.shown) if source else ""))
                self._get_ready(project, route, is_used=bool(source))

    def _source(self, route: Route, watch: Watch) -> Source:
        if not route.resolved:
            if route.unhandled:
                self._say(f"Quarto runs every cell on each save, for {route.unhandled}")
            document = with_parameters(route.document, route.values)
            return Source(document, document.text)
        if not (self._replay and self._work == route.work and self._replay.is_current()):
            replay = self._run(route, watch)
            self._replay, self._work = replay, route.work
        watch.add([*self._replay.recorded, *self._replay.named])
        return route.source_from(self._replay)

    def _run(self, route: Route, watch: Watch) -> Replay:
        workspace, document = self._for_cells, route.document
        cells = sum(
            block.kind == "cell" for block in with_parameters(document, route.values).blocks
        )
        running, overtaken = list(steps(document)), []

        def count(number: int) -> None:
            self._screen.tell(step=f"Running cell {number} of {cells}", share=(number - 1) / cells)

        def stop_if_edited() -> None:
            with suppress(CasebriefError, OSError):
                if watch.has_changed() and list(steps(Document.open(document.path))) != running:
                    overtaken.append(True)
                    workspace.stop_kernel()

        self._screen.tell(step="Starting Python")
        try:
            with repeating(stop_if_edited):
                return route.run(workspace, show_progress, count)
        except Exception:
            if overtaken:
                raise _Overtaken from None
            raise
        finally:
            facts = workspace.stage.facts
            self._modules |= {*map(Path, facts.get("modules", ()))}
            watch.add([*self._modules, *map(Path, facts.get("inputs", ()))])
            self._for_cells = self._new_workspace()
            shutil.rmtree(workspace.scratch.folder, ignore_errors=True)

    def _get_ready(self, project: Project, route: Route, is_used: bool) -> None:
        if is_used and self._typesetter:
            self._typesetter.close()
            shutil.rmtree(self._typesetter.workspace.scratch.folder, ignore_errors=True)
            self._typesetter = Typesetter(project, route, FORMATS, self._new_workspace())
        if route.resolved:
            self._for_cells.start_kernel()

    def _say(self, step: str) -> None:
        show_progress(step)
        self._screen.tell(step=step)

    def _new_workspace(self) -> Workspace:
        libraries = {"CASEBRIEF_LIBRARIES": str(self._private.folder / "libraries.txt")}
        return Workspace(self._document.path, self._private, None, libraries)
