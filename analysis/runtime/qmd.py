"""Split a Quarto document or a notebook into its front matter, its prose and its Python cells."""

import json
import re
from dataclasses import dataclass, replace
from itertools import takewhile
from pathlib import Path
from typing import Any, Literal

import yaml

from analysis.runtime.errors import InputError

SOURCES = (".qmd", ".ipynb")
FRONT_MATTER = re.compile(r"\A\s*---[ \t]*\n.*?\n(?:---|\.\.\.)[ \t]*(?:\n|\Z)", re.DOTALL)
FENCE = re.compile(r"\s*(`{3,}|~{3,})([^`]*)")
PYTHON_CELL = re.compile(r"\s*\{python(?:[ ,].*)?\}\s*")
INCLUDE = re.compile(r"""\s*\{\{<\s*include\s+["']?(.+?)["']?\s*>\}\}\s*""")
OPTION = re.compile(r"#\s*\| ?")
INLINE_CODE = re.compile(r"(?<!`)`\{python\}[ \t]([^`\n]+)`")


@dataclass(frozen=True)
class Block:
    """Consecutive lines of one file. A `listing` is fenced text that isn't run."""

    kind: Literal["front", "prose", "listing", "cell"]
    text: str
    file: Path
    line: int
    cell: int = 0  # In a notebook, its cell's number. Lines then count from that cell's first.

    @property
    def indent(self) -> str:
        return self.text[: len(self.text) - len(self.text.lstrip(" \t"))]

    @property
    def code(self) -> str:
        """A cell's lines between its fences, options included."""
        return "\n".join(
            line.removeprefix(self.indent) for line in self.text.rstrip().split("\n")[1:-1]
        )

    @property
    def option_lines(self) -> list[str]:
        """The front matter's YAML, or that of a cell's leading `#|` lines."""
        if self.kind == "front":
            return self.text.strip().splitlines()[1:-1]
        leading = takewhile(OPTION.match, self.code.lstrip("\n").split("\n"))
        return [OPTION.sub("", line, count=1) for line in leading]

    @property
    def body(self) -> str:
        """A cell's code without its options."""
        return "\n".join(self.code.lstrip("\n").split("\n")[len(self.option_lines) :])

    @property
    def options(self) -> dict[str, Any]:
        try:
            options = yaml.safe_load("\n".join(self.option_lines))
        except yaml.YAMLError as error:
            raise InputError(f"{self.where()}: these options aren't valid YAML. {error}") from None
        return options if isinstance(options, dict) else {}

    @property
    def holds_parameters(self) -> bool:
        return self.kind == "cell" and "parameters" in (self.options.get("tags") or ())

    def where(self, offset: int = 0) -> str:
        cell = f"cell {self.cell}, " if self.cell else ""
        return f"{self.file.name}, {cell}line {max(self.line + offset, 1)}"


def read_blocks(path: Path, _including: tuple[Path, ...] = ()) -> list[Block]:
    """The document's blocks, with included files in place. Their texts join up to the whole."""
    if path in _including or not path.is_file():
        fault = "includes itself" if path.is_file() else "does not exist"
        raise InputError(f"{path} {fault}.")
    try:
        text = path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError:
        raise InputError(f"{path.name} is not UTF-8 text. Save it again as UTF-8.") from None
    if path.suffix.lower() == ".ipynb":
        return _notebook_blocks(text, path)
    return _split(text, path, _including)


def _notebook_blocks(text: str, path: Path) -> list[Block]:
    """A notebook as the .qmd that says the same. Its saved outputs play no part."""
    try:
        notebook = json.loads(text)
        cells = [(cell, "".join(cell["source"])) for cell in notebook["cells"]]
        language = notebook["metadata"].get("kernelspec", {}).get("language", "python")
    except (ValueError, KeyError, TypeError):
        raise InputError(f"{path.name} is not a Jupyter notebook. Save it again.") from None
    if language.lower() != "python":
        raise InputError(f"{path.name} is a notebook in {language}. Only Python is run here.")
    blocks = []
    for number, (cell, source) in enumerate(cells, 1):
        if cell["cell_type"] == "code":
            blocks += [_code_block(source, cell.get("metadata", {}), path, number)]
        else:
            for name, bundle in cell.get("attachments", {}).items():  # Pasted pictures.
                kind, content = next(iter(bundle.items()))
                picture = f"data:{kind};base64,{''.join(''.join(content).split())}"
                source = source.replace(f"attachment:{name}", picture)
            for block in _split(source.rstrip() + "\n", path, ()):
                kind = "listing" if block.kind == "cell" else block.kind
                blocks += [replace(block, kind=kind, cell=number) if block.file == path else block]
        blocks += [Block("prose", "\n", path, 1, number)]
    return sorted(blocks, key=lambda block: block.kind != "front")


def _code_block(source: str, metadata: dict[str, Any], path: Path, number: int) -> Block:
    """Its tags become an option, and its lines keep their numbers."""
    has_own_tags = re.search(rf"(?m)^{OPTION.pattern}tags:", source)
    tags = [] if has_own_tags else metadata.get("tags")
    options = [f"#| tags: {json.dumps(tags)}"] if tags else []
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", source))])
    text = "\n".join([f"{fence}{{python}}", *options, source, fence, ""])
    return Block("cell", text, path, -len(options), number)


def _split(text: str, path: Path, _including: tuple[Path, ...]) -> list[Block]:
    front = FRONT_MATTER.match(text)
    blocks = [Block("front", front[0], path, 1)] if front else []
    lines = [line + "\n" for line in text.removesuffix("\n").split("\n")]
    at = start = front[0].count("\n") if front else 0

    def close(kind: Any, end: int) -> None:
        nonlocal start
        if end > start:
            blocks.append(Block(kind, "".join(lines[start:end]), path, start + 1))
        start = end

    while at < len(lines):
        if fence := FENCE.fullmatch(lines[at]):
            close("prose", at)
            closing = re.compile(rf"\s*{fence[1]}{fence[1][0]}*\s*")
            at = next((i for i in range(at + 1, len(lines)) if closing.fullmatch(lines[i])), -1)
            if at < 0:
                raise InputError(f"{path.name}, line {start + 1}: this code block never closes.")
            close("cell" if PYTHON_CELL.fullmatch(fence[2]) else "listing", at + 1)
        elif included := INCLUDE.fullmatch(lines[at]):
            close("prose", at)
            # Quarto resolves every include from the outermost document.
            outer = (*_including, path)
            blocks += read_blocks((outer[0].parent / included[1]).resolve(), outer)
            start = at + 1
        at += 1
    close("prose", len(lines))
    return blocks
