"""The documents that can be rendered: the shipped reports, and any .qmd or .ipynb file."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import yaml

from analysis.runtime.errors import InputError, UsageError, did_you_mean
from analysis.runtime.parameters import Parameter, declared_parameters
from analysis.runtime.paths import SHIPPED, existing_file, project_root
from analysis.runtime.qmd import INLINE_CODE, SOURCES, Block, read_blocks

REPORTS = SHIPPED / "reports"
NOT_STUDIES = ("index",)
# A link's target, a quoted string, a YAML value or a bare word, if it ends like a file's name.
MENTION = re.compile(
    r"""(?<=\]\()<?([^()<>\n"]{1,200}\.[A-Za-z]\w{0,7})|["']([^"'\n]{1,200}\.[A-Za-z]\w{0,7})["']"""
    r"""|(?<![\w./+-])([\w./-]{1,200}\.[A-Za-z]\w{0,7})"""
)


@dataclass(frozen=True)
class Document:
    path: Path
    name: str  # of its outputs
    blocks: list[Block]

    @classmethod
    def open(cls, report: str | Path) -> Self:
        """`report` is a shipped report's name, or a path."""
        shipped = {path.stem: path for path in REPORTS.glob("*.qmd")}
        if str(report).lower().endswith(SOURCES):
            path = existing_file(report, "document").resolve()
        elif report in shipped:
            path = shipped[str(report)]
        else:
            raise UsageError(
                f"There is no report {report}.{did_you_mean(str(report), shipped)} "
                f"Give one of {', '.join(sorted(shipped))}, or the path of a .qmd or .ipynb file."
            )
        return cls(path, path.stem, read_blocks(path))

    @property
    def text(self) -> str:
        return "".join(block.text for block in self.blocks)

    @property
    def front_matter(self) -> dict[str, Any]:
        return self.blocks[0].options if self.blocks and self.blocks[0].kind == "front" else {}

    @property
    def parameters(self) -> dict[str, Parameter]:
        return declared_parameters(self.blocks)

    @property
    def runs_python(self) -> bool:
        return any(block.kind == "cell" or INLINE_CODE.search(block.text) for block in self.blocks)

    @property
    def root(self) -> Path:
        """Its project's folder, or its own if it is in no project."""
        return project_root(self.path.parent) or self.path.parent


def project_options(root: Path) -> dict[str, Any]:
    """The content of a folder's _quarto.yml, if it has one."""
    file = root / "_quarto.yml"
    try:
        return (yaml.safe_load(file.read_bytes()) if file.is_file() else None) or {}
    except yaml.YAMLError as error:
        raise InputError(f"{file} isn't valid YAML. {error}") from None


def shipped_studies() -> list[Document]:
    paths = sorted(REPORTS.glob("*.qmd"))
    return [Document.open(path) for path in paths if path.stem not in NOT_STUDIES]


def mentioned_files(text: str, folder: Path, root: Path | None = None) -> Iterator[Path]:
    """The existing files that a text names, relative to a folder, or with a `/` to `root`."""
    for name in sorted({name for match in MENTION.findall(text) for name in match if name}):
        name = name.replace("%20", " ")
        path = root / name.lstrip("/") if root and name.startswith("/") else folder / name
        if "\0" not in name and len(name.encode(errors="replace")) < 255 and path.is_file():
            yield path
