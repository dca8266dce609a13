"""A document as a notebook: what there is to run in it, and the notebook with the results in."""

import base64
import json
import re
import zlib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from itertools import groupby
from typing import Any

from analysis.publish.documents import Document
from analysis.publish.messages import Shown
from analysis.runtime.parameters import INJECTED
from analysis.runtime.qmd import INLINE_CODE, Block

KERNEL = {"name": "python3", "language": "python", "display_name": "Python 3"}
DATA_URI = re.compile(r"base64,[\w+/=]+")
PLOT = re.compile(r"(!\[.*\]\()data:image/svg\+xml;base64,([\w+/=]+)(\)\{#fig-.*\}\s*)")


@dataclass(frozen=True)
class Source:
    """What Quarto starts from: an executed notebook, or a .qmd, and the `pictures` beside it."""

    document: Document
    text: str
    shown: Shown = field(default_factory=dict)
    pictures: Mapping[str, bytes] = field(default_factory=dict)


@dataclass(frozen=True)
class Results:
    """Each code cell's outputs, each inline expression's value, and the notebook's metadata."""

    outputs: list[list[dict[str, Any]]]
    values: list[dict[str, Any]]
    metadata: dict[str, Any]


def with_parameters(document: Document, values: Mapping[str, Any]) -> Document:
    """The document with a hidden cell that sets these values, after its parameters cell."""
    blocks = list(document.blocks)
    at = next((at for at, block in enumerate(blocks) if block.holds_parameters), None)
    if values and at is not None:
        from papermill.translators import PythonTranslator

        lines = [f"{name} = {PythonTranslator.translate(value)}" for name, value in values.items()]
        # Hidden, because Quarto expands shortcodes even in code.
        lines = ["```{python}", "#| include: false", "#| eval: true", INJECTED, *lines, "```"]
        text = "".join(f"{blocks[at].indent}{line}\n" for line in lines)
        blocks.insert(at + 1, replace(blocks[at], text=text))
    return replace(document, blocks=blocks)


def cell_groups(document: Document) -> list[list[Block]]:
    """The blocks of each cell of the notebook. All text between two code cells is one."""
    groups: list[list[Block]] = []
    for is_text, run in groupby(document.blocks, lambda at: at.kind in ("prose", "listing")):
        blocks = list(run)
        groups += [blocks] if is_text else [[block] for block in blocks]
    return [group for group in groups if any(block.text.strip() for block in group)]


def inline_code(blocks: list[Block]) -> list[str]:
    text = "".join(block.text for block in blocks if block.kind in ("prose", "listing"))
    return [code.strip() for code in INLINE_CODE.findall(text)]


def steps(document: Document) -> Iterator[Any]:
    """All that the kernel gets to see, in order. Prose and captions are no part of it."""
    for blocks in cell_groups(document):
        if blocks[0].kind == "cell":
            options = blocks[0].options
            yield blocks[0].body, [str(options.get(name)) for name in ("eval", "error", "tags")]
        yield from inline_code(blocks)


def as_notebook(cells: list[dict[str, Any]], metadata: Mapping[str, Any]) -> dict[str, Any]:
    metadata = {**metadata, "kernelspec": KERNEL}
    return {"cells": cells, "metadata": metadata, "nbformat": 4, "nbformat_minor": 5}


def as_cell(blocks: list[Block], number: int) -> dict[str, Any]:
    first, text = blocks[0], "".join(block.text for block in blocks)
    cell = {"id": f"{zlib.crc32(f'cell {number}'.encode()):08x}", "metadata": {}}
    if first.kind == "front":
        return cell | {"cell_type": "raw", "source": text.strip()}
    if first.kind != "cell":
        return cell | {"cell_type": "markdown", "source": text.strip("\n")}
    tags = first.options.get("tags")  # Such as skip-execution and remove-cell.
    metadata = {"md-indent": first.indent, "tags": tags if isinstance(tags, list) else None}
    return cell | {
        "cell_type": "code",
        "source": first.code.strip("\n"),
        "metadata": {name: value for name, value in metadata.items() if value},
        "outputs": [],
        "execution_count": None,
    }


def executed_source(document: Document, results: Results) -> Source:
    """The results may come from another version of the document, if it had the same `steps`."""
    outputs, values = enumerate(results.outputs, 1), iter(results.values)
    cells, shown, pictures = [], {}, dict[str, bytes]()
    for number, blocks in enumerate(cell_groups(document)):
        cell = as_cell(blocks, number)
        if cell["cell_type"] == "code":
            cell["execution_count"], made = next(outputs)
            cell["outputs"] = [_with_plots_as_files(output, pictures) for output in made]
        elif found := inline_code(blocks):
            evaluated = [{"expression": code, "result": next(values)} for code in found]
            cell["metadata"]["user_expressions"] = evaluated
        for output in cell.get("outputs", ()):
            lines = output.get("data", {}).get("text/markdown") or output.get("text", "")
            shown[DATA_URI.sub("", "".join(lines))] = blocks[0]
        cells.append(cell | {"source": cell["source"].splitlines(keepends=True)})
    text = json.dumps(as_notebook(cells, results.metadata), ensure_ascii=False)
    return Source(document, text, shown, pictures)


def _with_plots_as_files(output: dict[str, Any], pictures: dict[str, bytes]) -> dict[str, Any]:
    """Quarto's filters would read all of a plot's bytes many times over."""

    def linked(line: str) -> str:
        if not (plot := PLOT.fullmatch(line)):
            return line
        name = f"report-plot-{len(pictures)}.svg"
        pictures[name] = base64.b64decode(plot[2])
        return plot[1] + name + plot[3]

    if lines := output.get("data", {}).get("text/markdown"):
        return output | {"data": output["data"] | {"text/markdown": [*map(linked, lines)]}}
    return output
