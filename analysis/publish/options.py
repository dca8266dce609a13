"""A document's options as Quarto resolves them, and the cell with which Quarto sets up a kernel."""

import json
import shutil
import subprocess
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import yaml

from analysis.publish.documents import Document
from analysis.publish.features import KERNEL_OPTIONS, SWITCHES
from analysis.publish.mirror import Project
from analysis.publish.toolchain import QUARTO_FORMATS, find_quarto
from analysis.publish.watchdog import Scratch
from analysis.runtime.cache import remember
from analysis.runtime.digests import files_digest
from analysis.runtime.fingerprint import fingerprint

# What `format: pdf` may say that means the same to Typst. The rest is for LaTeX.
PDF_OPTIONS = {*KERNEL_OPTIONS, *SWITCHES, "execute", "toc", "toc-depth", "number-sections"}


def pdf_options(document: Document) -> dict[str, Any]:
    """Those that the front matter gives under `format: pdf`, which we make with Typst."""
    formats = document.front_matter.get("format")
    given = formats.get("pdf") if isinstance(formats, dict) and "typst" not in formats else None
    given = given if isinstance(given, dict) else {}
    return {name: value for name, value in given.items() if name in PDF_OPTIONS}


def resolved_formats(
    project: Project, scratch: Scratch, meanwhile: Callable[[], object]
) -> dict[str, Any] | None:
    """Each of our formats with all its options, or None if Quarto refuses them.

    The answer is remembered by the content of every file that it can depend on. If Quarto has to
    be asked, `meanwhile` is called while it works.
    """
    quarto, copy = find_quarto(), scratch.folder / "options"
    shutil.rmtree(copy, ignore_errors=True)
    probe = project.copy_to(copy, "report.qmd")
    probe.write_text(_front_with_both_formats(project.document) + "\n```{python}\n```\n", "utf-8")
    settings = [probe, *(path for path in copy.rglob("*.y*ml") if path.is_file())]

    def inspect() -> dict[str, Any]:
        command = [*quarto.command, "inspect", probe.name]
        pipes: Any = {"stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
        environment = quarto.environment | scratch.variables
        with scratch.start(command, cwd=probe.parent, env=environment, **pipes) as process:
            meanwhile()
            formats = json.loads(process.communicate()[0])["formats"]
        return {suffix: formats[name] for suffix, name in QUARTO_FORMATS.items()}

    try:
        key = fingerprint("formats", quarto.version, files_digest(settings, within=copy))
        return remember(key, inspect, __name__)
    except (ValueError, KeyError):
        return None


def _front_with_both_formats(document: Document) -> str:
    front = document.front_matter
    if "format" not in front:
        lines = document.blocks[0].option_lines if front else []
        return "\n".join(["---", *lines, "format: {html: default, typst: default}", "---\n"])
    own = front["format"] if isinstance(front["format"], dict) else {}
    typst = own.get("typst") or pdf_options(document)
    formats = {"html": own.get("html") or "default", "typst": typst or "default"}
    return f"---\n{yaml.safe_dump(front | {'format': formats})}---\n"


def setup_code(document: Document, resolved: Mapping[str, Any], folder: Path) -> str | None:
    """Quarto's set-up cell for this format, with its variables. None if we can't fill it in."""
    execute = resolved["execute"]
    width, height, kind, dpi = (
        execute[f"fig-{key}"] for key in ("width", "height", "format", "dpi")
    )
    info = folder / "execute-info.json"
    info.write_text(json.dumps({"document-path": str(document.path), "format": resolved}), "utf-8")
    variables = {
        "QUARTO_PROFILE": "",
        "QUARTO_EXECUTE_INFO": str(info),
        "QUARTO_FIG_WIDTH": str(width),
        "QUARTO_FIG_HEIGHT": str(height),
        "QUARTO_FIG_FORMAT": "png" if kind == "retina" else kind,
        "QUARTO_FIG_DPI": str(2 * dpi if kind == "retina" else dpi),
    }
    try:
        template = (find_quarto().share / "jupyter/lang/python/setup.py").read_text("utf-8")
        cell = template.format(
            fig_width=width,
            fig_height=height,
            fig_format=kind,
            fig_dpi=dpi,
            interactivity=execute["ipynb-shell-interactivity"] or "",
            plotly_connected=execute["plotly-connected"],
            is_shiny=False,
            is_dashboard=False,
            run_path="",
        )
    except (OSError, KeyError):
        return None
    return f"import os\nos.environ.update({variables!r})\n{cell}"
