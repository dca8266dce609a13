"""Execute a document with our engine, or leave that to Quarto."""

import shlex
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from analysis.publish import features
from analysis.publish.mirror import Project
from analysis.publish.options import resolved_formats, setup_code
from analysis.publish.pages import Source
from analysis.publish.toolchain import find_quarto
from analysis.publish.watchdog import Scratch
from analysis.runtime.errors import InputError

SCRIPTS = (".py", ".r", ".ts", ".js", ".lua")


def run_scripts(project: Project, environment: dict[str, str], private: Scratch) -> None:
    """The project's `pre-render` scripts, which may make the document's data."""
    scripts, root = (
        (project.config.get("project") or {}).get("pre-render", []),
        project.document.root,
    )
    variables = environment | {"QUARTO_PROJECT_DIR": str(root)}
    for script in [scripts] if isinstance(scripts, str) else scripts:
        words = shlex.split(script)
        command = (
            [find_quarto().program, "run", *words] if words[0].lower().endswith(SCRIPTS) else words
        )
        if private.start(command, cwd=root, env=variables).wait():
            raise InputError(f"The project's pre-render script {script} failed.")


def source_for_pages(
    project: Project,
    values: Mapping[str, Any],
    formats: Sequence[str],
    environment: Mapping[str, str],
    private: Scratch,
    progress: Callable[[str], None],
) -> Source:
    """The executed notebook, or the document as it is if Quarto is to execute it."""
    document = project.document
    if not document.runs_python:
        return Source(document, "report.qmd", document.text, executes=features.has_cells(document))
    unhandled = next(features.unhandled_in_source(document), None)
    with ThreadPoolExecutor(1) as pool:  # Quarto reads the options while Python imports papermill.
        asked = None if unhandled else pool.submit(resolved_formats, project, private)
        from analysis.publish.engine import Execution, execute, with_parameters

        resolved = asked.result() if asked else None
    document = with_parameters(document, values)
    if resolved:
        wanted = [resolved[suffix] for suffix in formats]
        unhandled = next(features.unhandled_in_options(wanted), None)
        if not unhandled and (setup := setup_code(document, wanted[0], private.folder)):
            defaults = wanted[0]["execute"]
            return execute(Execution(document, setup, defaults, environment, private, progress))
    progress(f"Handing the document to Quarto, for {unhandled or 'its options'}")
    return Source(document, "report.qmd", document.text, executes=True)
