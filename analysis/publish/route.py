"""Execute a document with our engine, replay an earlier execution, or leave it to Quarto."""

import os
import shlex
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self

from analysis.publish import features
from analysis.publish.documents import Document
from analysis.publish.mirror import Project
from analysis.publish.notebook import Source, executed_source, steps, with_parameters
from analysis.publish.options import resolved_formats, setup_code
from analysis.publish.replay import Replay, files_in_code, stamps
from analysis.publish.toolchain import find_quarto
from analysis.publish.workspace import Workspace
from analysis.runtime.cache import keep, look_up
from analysis.runtime.errors import InputError
from analysis.runtime.fingerprint import NotKeyable, fingerprint
from analysis.runtime.provenance import code_digest

SCRIPTS = (".py", ".r", ".ts", ".js", ".lua")
# These decide which files a report finds, and what it shows.
SURROUNDINGS = ("CASEBRIEF_SOURCE", "CASEBRIEF_CWD", "CASEBRIEF_DATA", "CASEBRIEF_EXERCISE")

Progress = Callable[[str], None]


def run_scripts(project: Project, workspace: Workspace) -> None:
    """The project's `pre-render` scripts, which may make the document's data."""
    scripts = (project.config.get("project") or {}).get("pre-render", [])
    root = project.document.root
    variables = workspace.environment | {"QUARTO_PROJECT_DIR": os.fspath(root)}
    for script in [scripts] if isinstance(scripts, str) else scripts:
        words = shlex.split(script)
        command = (
            [*find_quarto().command, "run", *words] if words[0].lower().endswith(SCRIPTS) else words
        )
        if workspace.scratch.start(command, cwd=root, env=variables).wait():
            raise InputError(f"The project's pre-render script {script} failed.")


@dataclass(frozen=True)
class Route:
    """Who executes a document.

    We do if there is a `resolved` format, with all its options. Quarto does if a feature is
    `unhandled`. `cache` is true, false or "refresh"; None leaves it to Quarto.
    """

    document: Document
    values: Mapping[str, Any]
    cache: bool | str | None
    resolved: Mapping[str, Any] | None = None
    unhandled: str | None = None

    @classmethod
    def of(
        cls,
        project: Project,
        values: Mapping[str, Any],
        formats: Sequence[str],
        workspace: Workspace,
        cache: bool | str | None = None,
    ) -> Self:
        """This starts the kernel too, as soon as it is likely to be needed."""
        document = project.document
        if not document.runs_python and not features.has_cells(document):
            return cls(document, values, cache)
        unhandled = next(features.unhandled_in_source(document), None)
        if document.runs_python and not unhandled:
            resolved = resolved_formats(project, workspace.scratch, workspace.start_kernel)
            wanted = [resolved[suffix] for suffix in formats] if resolved else []
            unhandled = next(features.unhandled_in_options(wanted), None) if wanted else None
            if (
                wanted
                and not unhandled
                and setup_code(document, wanted[0], workspace.scratch.folder)
            ):
                cache = wanted[0]["execute"].get("cache") if cache is None else cache
                if cache is not True:
                    workspace.start_kernel()
                return cls(document, values, cache, wanted[0])
        return cls(document, values, cache, unhandled=unhandled or "its options")

    @property
    def work(self) -> list[Any]:
        """Two routes with the same work give their kernels the same to do."""
        options = self.resolved["execute"] if self.resolved else {}
        settings = [options.get(name) for name in features.KERNEL_OPTIONS]
        return [list(steps(self.document)), repr(self.values), settings]

    def source(self, workspace: Workspace, progress: Progress) -> Source:
        """The executed notebook, or the document as it is if we aren't to execute it."""
        if self.resolved:
            return self.source_from(self.run(workspace, progress))
        if self.unhandled:
            progress(f"Handing the document to Quarto, for {self.unhandled}")
            workspace.stop_kernel()
        document = with_parameters(self.document, self.values)
        return Source(document, document.text)

    def source_from(self, replay: Replay) -> Source:
        return executed_source(with_parameters(self.document, self.values), replay.results)

    def run(
        self,
        workspace: Workspace,
        progress: Progress,
        counting: Callable[[int], None] = lambda number: None,
    ) -> Replay:
        """Execute the cells, unless `cache: true` lets an earlier execution stand for that."""
        key, out = self._cache_key(workspace), workspace.stage.destination
        kept: Replay | None = look_up(key) if key and self.cache is True else None
        if kept and kept.is_current() and not kept.read_from(out):
            progress("Reusing the cells' last outputs, for cache: true")
            workspace.stop_kernel()
            kept.restore(workspace.stage)
            return kept
        workspace.start_kernel()
        from analysis.publish.engine import Execution, execute

        document = with_parameters(self.document, self.values)
        setup = self.resolved and setup_code(document, self.resolved, workspace.scratch.folder)
        assert self.resolved and setup
        before, defaults = stamps(files_in_code(document)), self.resolved["execute"]
        results = execute(Execution(document, setup, defaults, workspace, progress, counting))
        replay = Replay.of(results, workspace.stage, before)
        if key and not replay.read_from(out):
            keep(key, replay)
        return replay

    def _cache_key(self, workspace: Workspace) -> str | None:
        surroundings = [workspace.environment.get(name) or "" for name in SURROUNDINGS]
        try:
            return fingerprint(self.work, surroundings, code_digest()) if self.cache else None
        except NotKeyable:
            return None
