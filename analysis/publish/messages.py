"""What the kernel, Quarto and Typst said, with the line of the user's file that it is about."""

import difflib
import json
import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from analysis.publish.documents import Document
from analysis.runtime.errors import CasebriefError, InputError, UsageError
from analysis.runtime.parameters import INJECTED
from analysis.runtime.qmd import INLINE_CODE, Block

OUR_ERRORS = {error.__name__: error for error in (InputError, UsageError)}
COLOURS = re.compile(r"\x1b\[[\d;]*[A-Za-z]")
WARNING = re.compile(r"^\[?WARN(?:ING)?\]?(?: \(.*?\))?:? *(.*(?:\n {2,}\S.*)*)", re.MULTILINE)
FILTERS_ERROR = re.compile(r"^ERROR: (.*(?:\.qmd|\.ipynb|\.md), (?:cell|line) \d.*|.*«.*»)$", re.M)
TYPST = re.compile(r"\b(error|warning): (.*)\n *┌─ (.*):(\d+):\d+\n.*\n *\d+ │ [╭ ]*(.*)")
QUOTED = re.compile(r"«(.+)»|crossref (@\S+)|citation (\S+) not|resource '?((?:\w+://)?[^\s':]+)")
COPYS_LINE = re.compile(r"(?:In file )?\S*\breport\.qmd(?:\s*\(line |:)(\d+)(?:[^)\n]*\)|[:\d-]*)")
COPYS_NAME = re.compile(r"\S*\breport\.(?:qmd|ipynb|typ|quarto_ipynb)\b(?::\d+)*")

Shown = Mapping[str, Block]  # What a cell showed, and that cell.


def kernel_failure(file: Path, document: Document | None = None, at: Block | None = None) -> Any:
    """The last error that the kernel noted, or None. `at` is the block that was running."""
    if not file.is_file():
        return None
    failure = json.loads(file.read_bytes())
    document = document or Document.open(failure["document"])
    if failure["name"] in OUR_ERRORS and failure.get("ours", True):  # IPython has a UsageError too.
        return OUR_ERRORS[failure["name"]](failure["message"])
    cause = f"{failure['name']}: {failure['message']}"
    cause += f" (in {failure['below']})" if failure.get("below") else ""
    for block in [*filter(None, [at]), *document.blocks]:
        if (offset := _failing_line(failure, block)) is not None:
            line = "".join(block.text.split("\n")[offset : offset + 1]).strip()
            return InputError(f"{block.where(offset)}: {cause}\n    {line}")
    return InputError(f"{document.path.name}: {cause}")


def _failing_line(failure: Mapping[str, Any], block: Block) -> int | None:
    if "inline" in failure:
        found = INLINE_CODE.finditer(block.text) if block.kind != "cell" else iter(())
        same = (match for match in found if match[1].strip() == failure["inline"].strip())
        return next((block.text.count("\n", 0, match.start()) for match in same), None)
    code = failure["code"].strip()
    if block.kind != "cell" or block.body.strip() != code or code.startswith(INJECTED):
        return None
    # IPython numbers a cell's lines from its first that isn't blank.
    first = block.code.rstrip().count("\n") - code.count("\n")
    magic = re.search(r"`(%%?\w+)`", failure["message"])
    if magic and magic[1] in code:  # It refused the cell, and tells no line.
        return first + 1 + code.count("\n", 0, code.index(magic[1]))
    return int(first + failure["line"])


def failure_in_log(file: Path, log: str, document: Document | None) -> CasebriefError | None:
    """The kernel's last error, if that is what stopped Quarto: a cell may have allowed it."""
    if file.is_file() and re.search(rf"{json.loads(file.read_bytes())['name']}\b", log):
        failure: CasebriefError = kernel_failure(file, document)
        return failure
    return None


def warnings_in(log: str, document: Document, shown: Shown | None = None) -> Iterator[str]:
    log = COLOURS.sub("", log)
    for match in WARNING.finditer(log):
        if text := " ".join(match[1].split())[:300]:
            yield f"WARNING: {_located(text, document, shown or {})}"
    for match in TYPST.finditer(log):
        if match[1] == "warning" and (where := _typst_place(match, document, shown or {})):
            yield f"WARNING: {where}: {match[2]}"


def explain_log(log: str, document: Document, shown: Shown | None = None) -> str:
    """Why Quarto failed."""
    log, shown = COLOURS.sub("", log).partition("Stack trace:")[0], shown or {}
    causes = [_located(text, document, shown) for text in FILTERS_ERROR.findall(log)]
    for match in TYPST.finditer(log):
        if match[1] == "error":
            message, line, where = match[2], match[5], _typst_place(match, document, shown)
            causes += [f"{where or document.path.name}: Typst: {message}\n    {line.strip()[:200]}"]
    if causes:
        return "\n".join(dict.fromkeys(causes))
    start = re.search(r"(?i)\berror\b", log)
    return _located(log[start.start() if start else -1500 :][:1500].strip(), document, shown)


def _typst_place(match: re.Match[str], document: Document, shown: Shown) -> str | None:
    """A line of the generated .typ means nothing to the user. One of their .bib does."""
    file = Path(match[3])
    if file.suffix != ".typ":
        return f"{file.name}, line {match[4]}"
    return find_line(match[5], document, shown)


def _located(text: str, document: Document, shown: Shown) -> str:
    """Our copy's name and lines as the user's, and the line of a «quoted» passage in front."""
    places = [block.where(at) for block in document.blocks for at in range(block.text.count("\n"))]
    if document.path.name != "report.qmd" or "In file" in text:
        text = COPYS_LINE.sub(lambda line: places[min(int(line[1]), len(places)) - 1], text)
    text = COPYS_NAME.sub(lambda _: document.path.name, text)
    quoted = QUOTED.search(text)
    if quoted and not re.match(r".*, (cell|line) \d+", text):
        passage = next(filter(None, quoted.groups()))
        return f"{find_line(passage, document, shown) or document.path.name}: {text}"
    return text


def find_line(passage: str, document: Document, shown: Shown) -> str | None:
    """Where the source, or else a cell's output, has this passage, or most of its words."""
    lines = [
        (line, block.where(at))
        for block in document.blocks
        for at, line in enumerate(block.text.split("\n"))
    ]
    lines += [(line, cell.where()) for text, cell in shown.items() for line in text.split("\n")]
    wanted = "".join(passage.split())
    if where := next(
        (at for line, at in lines if wanted and wanted in "".join(line.split())), None
    ):
        return where
    # Pandoc has rewritten the markup, but the words are still there.
    words = re.findall(r"[^\W_]+", passage)[:200]

    def shared(line: str) -> int:
        matcher = difflib.SequenceMatcher(None, re.findall(r"[^\W_]+", line)[:200], words, False)
        return sum(block.size for block in matcher.get_matching_blocks())

    scored = ((shared(line), at) for line, at in lines)
    best, where = max(scored, key=lambda pair: pair[0], default=(0, None))
    return where if best and 2 * best >= len(words) else None
