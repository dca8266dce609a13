"""A document as Pandoc reads it, with the lines at which its divs open and close.

Pandoc keeps no positions. So it reads a copy in which a numbered word stands before each line
that may be a div's fence: where the word turns up tells what that line is.
"""

import json
import re
import subprocess
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from analysis.publish.toolchain import find_quarto
from analysis.runtime.errors import InputError
from analysis.runtime.qmd import Block

# What opens or continues a quote, a list's item, a definition or a footnote.
PREFIX = r"(?:[ \t]*(?:>|(?:[-+*:~]|\(?[\w#@]{1,5}[.)]|\[\^[^\]]+\]:)[ \t]))*[ \t]*"
FENCE = re.compile(rf"(?P<prefix>{PREFIX})(?::::|</?div\b)")
MARK = re.compile(r"casebriefline(\d+)")

Node = dict[str, Any]


@dataclass
class Line:
    block: Block
    offset: int
    text: str

    @property
    def where(self) -> str:
        return self.block.where(self.offset)

    @property
    def prefix(self) -> str | None:
        """What stands before its fence, if it may be one."""
        fence = FENCE.match(self.text) if self.block.kind == "prose" else None
        return fence["prefix"] if fence else None


def lines_of(blocks: list[Block]) -> list[Line]:
    return [
        Line(block, offset, text)
        for block in blocks
        for offset, text in enumerate(re.findall(r".*\n|.+", block.text))
    ]


def continuation(prefix: str) -> str:
    """The prefix of the next line in the same quote or item."""
    return re.sub(r"[^>\s]", " ", re.sub(r"\[\^.*?\]:[ \t]*", "    ", prefix))


def read_structure(lines: list[Line]) -> list[Node]:
    """Pandoc's blocks, with a paragraph for `marked_line` before each fence."""
    quarto = find_quarto()
    own = quarto.tools.get("QUARTO_PANDOC")
    command = [*([own] if own else [*quarto.command, "pandoc"]), "--from=markdown", "--to=json"]
    text = "".join(_marked(number, line) for number, line in enumerate(lines))
    done = subprocess.run(command, input=text.encode(), capture_output=True)
    if done.returncode:
        raise InputError(f"Pandoc can't read the document: {done.stderr.decode(errors='replace')}")
    blocks: list[Node] = json.loads(done.stdout)["blocks"]
    return blocks


def _marked(number: int, line: Line) -> str:
    if line.block.kind == "front":
        return ""
    if line.block.kind != "prose" and line.offset == 0:
        return re.sub(r"\{.*", "", line.text)  # Only Quarto reads ```{python} as a fence.
    if (prefix := line.prefix) is None:
        return line.text
    # Quarto allows spaces in title = "x", and Pandoc doesn't.
    fence = re.sub(r"""\s*=\s*(?=["'])""", "=", line.text.removeprefix(prefix))
    indent = continuation(prefix)
    blank = re.sub(r"[^>\s].*", "", prefix)
    return f"{blank}\n{prefix}casebriefline{number}\n{indent}\n{indent}{fence}"


def marked_line(block: Node) -> int | None:
    """The index of the line that a marking paragraph stands before."""
    mark = MARK.fullmatch(text_of(block, marks=True)) if block["t"] in ("Para", "Plain") else None
    return int(mark[1]) if mark else None


def descendants(tree: Any) -> Iterator[Node]:
    """Every element in a tree, in reading order."""
    if isinstance(tree, dict) and "t" in tree:
        yield tree
        tree = tree.get("c")
    for child in tree if isinstance(tree, list) else ():
        yield from descendants(child)


def text_of(tree: Any, *, code: bool = True, marks: bool = False) -> str:
    """What it says, with a line for each paragraph. `code` includes code, formulas and links."""
    parts = []
    for node in descendants(tree):
        kind = node["t"]
        if kind == "Str":
            parts.append(node["c"] if marks else MARK.sub("", node["c"]))
        elif kind in ("Code", "CodeBlock", "Math", "RawInline", "RawBlock"):
            parts.append(f" {node['c'][1]} " if code else "\n")
        elif kind in ("Link", "Image") and code:
            parts.append(f" {' '.join(node['c'][2])} ")
        elif kind in ("Para", "Plain", "Header"):
            parts.append("\n")
        elif kind in ("Space", "SoftBreak", "LineBreak"):
            parts.append(" ")
    return "".join(parts).strip()
