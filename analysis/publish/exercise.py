"""The sheet that an instructor hands out: a document with its solutions taken out."""

import ast
import re
import symtable
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import groupby
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import yaml

from analysis.publish.documents import Document, mentioned_files
from analysis.publish.leaks import Secrets, check_file, leak
from analysis.publish.render import Rendered, check_call, render
from analysis.publish.solutions import HOW, PLACEHOLDER, Solutions, take_out_solutions
from analysis.publish.structure import Line, lines_of
from analysis.runtime.errors import InputError
from analysis.runtime.fingerprint import fingerprint
from analysis.runtime.ledger import Run
from analysis.runtime.outputs import deliver, refuse_overwrite
from analysis.runtime.parameters import check_values, declared_parameters
from analysis.runtime.paths import working_dir
from analysis.runtime.qmd import INLINE_CODE, Block

IMAGES = (".png", ".jpg", ".jpeg", ".gif", ".webp", ".svg")
CONTEST = "contest.yml"
MAGIC = re.compile(r"^(\s*)[%!].*", re.MULTILINE)
METADATA = re.compile(r"\{\{<\s*meta\s+([\w-]+)")
ON_EVERY_PAGE = {"title", "subtitle", "author", "date", "abstract", "description"}


def as_exercise(document: Document, values: Mapping[str, Any] | None = None) -> Document:
    """The document with a placeholder in each Solution, and `values` as its defaults.

    A cell or inline expression elsewhere that needs a name from a solution goes too.
    """
    return _sheet(document, values or {})[0]


def render_exercise(
    document: Document,
    values: Mapping[str, Any],
    *,
    out: Path,
    formats: Sequence[str] = ("html", "pdf"),
    inputs: Collection[Path] = (),
    **options: Any,
) -> Rendered:
    """Write the sheet's source and pages into a folder of their own inside `out`."""
    sheet, secrets = _sheet(document, check_values(values, document.parameters, document.name))
    folder, source = working_dir() / out / sheet.name, f"{sheet.name}.qmd"
    text, files = with_own_images(sheet)
    contests = (at / CONTEST for at in (document.root, document.path.parent))
    files |= {path.name: path for path in contests if path.is_file()}
    inputs = [*inputs, *files.values(), *(block.file for block in document.blocks)]
    pages = [f"{sheet.name}.{suffix}" for suffix in dict.fromkeys(formats)]
    check_call(formats, folder)
    refuse_overwrite([*pages, source, *files], folder, inputs)
    with TemporaryDirectory() as draft:
        handout = {source: text.encode()}
        rendered = render(sheet, formats=formats, out=draft, handout=handout, **options)
        files = {name: Path(draft, name) for name in [*pages, source]} | files
        for name, file in files.items():
            check_file(file, name, secrets)
        notes = deliver(files, folder, inputs=inputs, run=Run(sheet.name, fingerprint(text)))
    return replace(rendered, files=[folder / name for name in files], notes=notes)


def _sheet(document: Document, values: Mapping[str, Any]) -> tuple[Document, Secrets]:
    """The sheet, whose source holds no secret, and the secrets to keep off its pages."""
    lines = lines_of(document.blocks)
    tagged = [line for line in lines if line.block.kind == "cell" and _is_tagged(line.block)]
    for line in tagged:
        line.text = ""
    solutions = take_out_solutions(lines)
    if not solutions.count and not tagged:
        raise InputError(f"{document.path.name} has no {HOW} to leave out.")
    public = solutions.public + PLACEHOLDER + _public_metadata(document, lines, solutions)
    if found := Secrets.of_source(solutions.text, public).first_in(_one_line_each(lines)):
        raise leak(lines[found[0]].where, found[1])
    blocks = list(_independent_blocks(document, lines))
    blocks = [_with_defaults(each, values) if each.holds_parameters else each for each in blocks]
    sheet = Document(document.path, f"{document.name}-exercise", blocks)
    return sheet, Secrets.of_pages(solutions.prose, public)


def _is_tagged(cell: Block) -> bool:
    return "solution" in (cell.options.get("tags") or ())


def _one_line_each(lines: list[Line]) -> str:
    return "\n".join(line.text.replace("\n", " ") for line in lines)


def _public_metadata(document: Document, lines: list[Line], solutions: Solutions) -> str:
    """The front matter's values. One that only a solution shows is an answer, and is refused."""
    shown = set(METADATA.findall(_one_line_each(lines))) | ON_EVERY_PAGE
    for key in sorted(set(METADATA.findall("".join(solutions.lines))) - shown):
        if key in document.front_matter:
            line = next((each for each in lines if each.text.startswith(key)), lines[0])
            raise leak(line.where, line.text.strip())
    visible = {key: value for key, value in document.front_matter.items() if key in shown}
    return "\n" + yaml.safe_dump(visible, allow_unicode=True)


def _independent_blocks(document: Document, lines: list[Line]) -> Iterator[Block]:
    """What is left of each block, without the code that needs a name from a solution."""
    lost: set[str] = set()
    known = set(document.parameters)
    for _, own in groupby(lines, key=lambda line: id(line.block)):
        first, *others = own
        block, text = first.block, "".join(line.text for line in (first, *others))
        if block.kind == "cell":
            assigned = _names(block.code)[0]
            if not first.text or _needs(block.code) & lost:
                lost |= assigned - known
                continue
            known, lost = known | assigned, lost - assigned
        if text:
            shown = _without_inline_uses(text, lost) if block.kind == "prose" else text
            yield replace(block, text=shown)


def with_own_images(sheet: Document) -> tuple[str, dict[str, Path]]:
    """The sheet's text and its images by name. One from another folder moves into images/."""
    folder, text = sheet.path.parent, sheet.text
    images: dict[str, Path] = {}
    prose = "".join(block.text for block in sheet.blocks if block.kind == "prose")
    for path in mentioned_files(prose, folder):
        if path.suffix.lower() in IMAGES:
            name = typed = (path.relative_to(folder) if folder in path.parents else path).as_posix()
            if ".." in path.parts or folder not in path.parents:
                name = f"images/{len(images) + 1}-{re.sub(r'[^A-Za-z0-9.]+', '-', path.name)}"
                text = text.replace(typed, name).replace(typed.replace(" ", "%20"), name)
            images[name] = path
    return text, images


def _names(code: str) -> tuple[set[str], set[str]]:
    """The global names that code assigns, and those that it uses."""
    try:
        scopes = [symtable.symtable(MAGIC.sub(r"\1pass", code), "cell", "exec")]
    except SyntaxError:
        return set(), set()
    symbols = scopes[0].get_symbols()
    assigned = {each.get_name() for each in symbols if each.is_assigned() or each.is_imported()}
    used = set()
    for scope in scopes:
        scopes += scope.get_children()
        used |= {s.get_name() for s in scope.get_symbols() if s.is_global() and s.is_referenced()}
    return assigned, used


def _needs(code: str) -> set[str]:
    """The global names that code reads before it has assigned them."""
    try:
        statements = ast.parse(MAGIC.sub(r"\1pass", code)).body
    except SyntaxError:
        return set()
    early: set[str] = set()
    done: set[str] = set()
    for statement in statements:
        assigned, used = _names(ast.unparse(statement))
        if isinstance(statement, ast.AugAssign):
            used |= assigned
        elif hasattr(statement, "body"):  # A loop or a function defines what it goes on to use.
            used -= assigned
        early |= used - done
        done |= assigned
    return early


def _without_inline_uses(text: str, lost: set[str]) -> str:
    return INLINE_CODE.sub(lambda code: "…" if _needs(code[1].strip()) & lost else code[0], text)


def _with_defaults(cell: Block, values: Mapping[str, Any]) -> Block:
    """The parameters cell with these values written in, so that the source matches its pages."""
    opening, *_, closing = cell.text.splitlines()
    lines = cell.code.encode().split(b"\n")
    for name, parameter in reversed(declared_parameters([cell]).items()):
        if name in values:
            node = parameter.value_node
            first, last = node.lineno - 1, (node.end_lineno or node.lineno) - 1
            # Spelled as escapes, braces can't start a Quarto shortcode.
            value = repr(values[name]).replace("{{<", r"\x7b\x7b<").encode()
            before, after = lines[first][: node.col_offset], lines[last][node.end_col_offset :]
            lines[first : last + 1] = [before + value + after]
    return replace(cell, text="\n".join([opening, b"\n".join(lines).decode(), closing, ""]))
