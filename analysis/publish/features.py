"""The features that our engine executes. A document with any other goes to Quarto's."""

import os
import re
from collections.abc import Iterator, Mapping
from typing import Any

from analysis.publish.documents import Document, project_options
from analysis.runtime.parameters import as_typed
from analysis.runtime.qmd import Block

SWITCHES = {"eval", "echo", "warning", "error", "output", "include"}
SWITCH_VALUES = {"true", "false", "True", "False", "fenced", "asis"}
CELL_OPTIONS = SWITCHES | {
    *("label", "tags", "classes", "column", "panel", "cap-location", "html-table-processing"),
    *("fig-cap", "fig-subcap", "fig-scap", "fig-alt", "fig-align", "fig-link", "fig-env"),
    *("fig-pos", "fig-column", "fig-cap-location", "out-width", "out-height"),
    *("tbl-cap", "tbl-subcap", "tbl-colwidths", "tbl-column", "tbl-cap-location"),
    *("lst-label", "lst-cap", "code-fold", "code-summary", "code-overflow", "code-line-numbers"),
    *("layout", "layout-ncol", "layout-nrow", "layout-align", "layout-valign"),
}
# These reach the kernel, so one execution serves two formats only if they agree on them.
KERNEL_OPTIONS = ["eval", "error", "fig-width", "fig-height", "fig-format", "fig-dpi"]
KERNEL_OPTIONS += ["ipynb-shell-interactivity", "plotly-connected"]
HTML_AND_PDF_DEFAULTS = {
    "fig-width": [7, 5.5],
    "fig-height": [5, 3.5],
    "fig-format": ["retina", "svg"],
}
# The rest of these only shape the page. With `freeze`, executing gives the same page.
EXECUTION_OPTIONS = {*KERNEL_OPTIONS, *SWITCHES, "engine", "enabled", "cache", "freeze", "df-print"}
EXECUTION_OPTIONS |= {"daemon", "daemon-restart", "debug", "keep-md", "keep-ipynb", "fig-asp"}

PLAIN_CELL = re.compile(r"\s*`{3,}\s*\{python\}\s*\n")
ANY_CELL = re.compile(r"\s*`{3,}\s*\{\w")
LATER_METADATA = re.compile(r"^---[ \t]*\n[\w-]+:", re.MULTILINE)


def uses_profiles(document: Document) -> bool:
    return bool(os.getenv("QUARTO_PROFILE") or "profile" in project_options(document.root))


def has_cells(document: Document) -> bool:
    """Whether Quarto would run anything, in any language."""
    return any(block.kind != "prose" and ANY_CELL.match(block.text) for block in document.blocks)


def unhandled_in_source(document: Document) -> Iterator[str]:
    if uses_profiles(document):
        yield "profiles"
    if any(document.root.glob("_environment*")):
        yield "an _environment file"
    for number, block in enumerate(document.blocks):
        if block.kind == "cell":
            yield from _unhandled_in_cell(block)
        elif block.kind == "listing" and ANY_CELL.match(block.text):
            yield "a cell in another language"
        elif block.kind == "prose" and re.search(r"\{\{<\s*embed\s", block.text):
            yield "an embedded notebook"
        elif number and block.kind != "listing" and LATER_METADATA.search(block.text):
            yield "a second block of metadata"


def _unhandled_in_cell(cell: Block) -> Iterator[str]:
    if not PLAIN_CELL.match(cell.text):
        yield "attributes on a cell's fence"
    typed = as_typed("\n".join(cell.option_lines)) if cell.options else {}
    for name, value in typed.items():
        if name not in CELL_OPTIONS or (name in SWITCHES and str(value) not in SWITCH_VALUES):
            yield f"the cell option {name}: {value}"


def unhandled_in_options(formats: list[Mapping[str, Any]]) -> Iterator[str]:
    """`formats` are the wanted ones as Quarto resolved them, HTML first."""
    for each in formats:
        execute, metadata = each["execute"], each["metadata"]
        yield from (name for name in execute if execute[name] and name not in EXECUTION_OPTIONS)
        yield from (name for name in ("code-tools", "keep-source") if each["render"].get(name))
        if execute.get("enabled") is False:
            yield "enabled: false"
        if execute.get("engine", "jupyter") != "jupyter" or "server" in metadata:
            yield "another engine"
        if _kernel_name(metadata.get("jupyter")) != "python3":
            yield "another kernel"
    for name in KERNEL_OPTIONS:
        values = [each["execute"].get(name) for each in formats]
        if values[0] != values[-1] and values != HTML_AND_PDF_DEFAULTS.get(name):
            yield f"a different {name} for each format"


def _kernel_name(jupyter: Any) -> Any:
    if isinstance(jupyter, dict):
        return jupyter.get("kernelspec", {}).get("name") or jupyter.get("kernel", "python3")
    return jupyter or "python3"
