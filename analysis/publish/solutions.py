"""Take the solutions out of a document's lines, with all that only they use."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

from analysis.publish import structure
from analysis.publish.structure import PREFIX, Line, Node, marked_line, text_of
from analysis.runtime.errors import InputError

PLACEHOLDER = "*Add your solution here.*"
HOW = '`::: {.callout-note title="Solution"}`'
NUMBER = r"(\W*(\d+\w?|\w|[ivx]+)\b)*\W*"
TITLE = re.compile(rf"\bsolutions?\b|\banswers?\b({NUMBER}$|\s*:| (key|to|for)\b)", re.IGNORECASE)
ABOUT_SOLUTIONS = re.compile(
    r"\b(hints?|tips?|submit\w*|format\w*|how|about|your)\b", re.IGNORECASE
)
# A title that can't be a task's own, such as "The least-squares solution".
PLAIN_TITLE = re.compile(
    r"\W*((model|sample|worked|suggested|show|see|the) )*(solutions?|answers?( key)?)"
    rf"( to| for)?( problem| question| exercise| part)?{NUMBER}",
    re.IGNORECASE,
)
CLASS = re.compile(r"(callout-)?(sol|solutions?|answers?)(-\w+)?", re.IGNORECASE)
FOR_STAFF = re.compile(r"solution|answer|instructor|teacher|\bkey\b", re.IGNORECASE)
CODE_OR_COMMENT = re.compile(
    r"\\.|(?<!`)(`+)(?!`)(?:(?!\n\s*\n).)+?(?<!`)\1(?!`)|(?P<comment><!--.*?-->)", re.DOTALL
)
SPAN = re.compile(r"\[(?:[^\[\]]|\[[^\[\]]*\])*\]\{[^{}]*\.(?:solution|answer)\b[^{}]*\}")
DEFINITION = re.compile(rf"{PREFIX}(\[[^\[\]]+\]):")
CUT = "\0"


@dataclass(frozen=True)
class Solutions:
    """What was taken out, and what the author left for students to see."""

    count: int
    text: str
    prose: str  # The text without its code and formulas.
    public: str
    lines: list[str]  # As they were typed.


def take_out_solutions(lines: list[Line]) -> Solutions:
    """Empty the lines of solutions and comments, and of footnotes and links left unused."""
    comments = _cut_comments(lines)
    tree = structure.read_structure(lines)
    taken: list[Node] = []
    cut = [text for div in _take_divs(tree, lines, taken) for text in _cut_div(lines, *div)]
    _refuse_unmarked(tree, lines)
    for node in structure.descendants(tree):
        if node["t"] == "Span" and {"solution", "answer"} & {*node["c"][0][1]}:
            taken.append(dict(node))
            node["c"] = [node["c"][0], []]
    cut += _cut_spans(lines)
    while unused := _cut_unused_definitions(lines):
        cut += unused
    return Solutions(
        len(taken),
        "\n".join([text_of(taken), *comments]),
        "\n".join([text_of(taken, code=False), *comments]),
        text_of(tree),
        cut,
    )


def _cut(lines: list[Line], spans: list[tuple[int, int]], filler: str = "") -> None:
    """Cut spans of the lines' joined text. A line that this leaves blank goes altogether."""
    characters = list("".join(line.text for line in lines))
    for start, end in spans:
        characters[start:end] = [CUT] * (end - start)
        characters[start] = filler or CUT
    at = 0
    for line in lines:
        own, at = "".join(characters[at : at + len(line.text)]), at + len(line.text)
        is_emptied = CUT in own and not own.strip(f"{CUT}> \t\n")
        line.text = "" if is_emptied else own.replace(CUT, "")


def _markdown(lines: list[Line]) -> str:
    """The lines' joined text, with blanks for those in which Markdown and HTML mean nothing."""

    def is_markup(line: Line) -> bool:
        is_raw_html = line.block.text.lstrip("`~ ").startswith("{=html}") and "```" not in line.text
        return line.block.kind == "prose" or is_raw_html

    return "".join(line.text if is_markup(line) else "\n" * len(line.text) for line in lines)


def _cut_comments(lines: list[Line]) -> list[str]:
    found = [
        match
        for match in CODE_OR_COMMENT.finditer(_markdown(lines))
        if match["comment"] and match["comment"] != "<!-- -->"  # That one parts two lists.
    ]
    _cut(lines, [match.span() for match in found])
    return [match["comment"] for match in found]


def _cut_spans(lines: list[Line]) -> list[str]:
    found = list(SPAN.finditer(_markdown(lines)))
    _cut(lines, [match.span() for match in found], "…")
    return [match[0] for match in found]


def _is_solution(div: Node) -> bool:
    (name, classes, pairs), content = div["c"]
    attributes = dict(pairs)
    conditions = ("when", "unless") if "content-visible" in classes else ("unless", "when")
    shown_to, hidden_from = (
        f"{attributes.get(f'{word}-profile')} {attributes.get(f'{word}-meta')}"
        for word in conditions
    )
    title = attributes.get("title")
    if title is None and content and content[0]["t"] == "Header" and "panel-tabset" not in classes:
        title = text_of(content[0])
    title = re.sub(r"[*_]", "", title or "").strip()
    is_callout = any(each.startswith("callout") for each in classes)
    return bool(
        any(map(CLASS.fullmatch, classes))
        or name.startswith("sol-")
        or FOR_STAFF.search(shown_to)
        or "student" in hidden_from
        or PLAIN_TITLE.fullmatch(title.partition(":")[0])
        or (is_callout and TITLE.search(title) and not ABOUT_SOLUTIONS.search(title))
    )


def _take_divs(tree: Any, lines: list[Line], taken: list[Node]) -> Iterator[tuple[int, int, str]]:
    """Move each solution's content to `taken`, and yield its two fences and its attributes."""
    children = tree.get("c") if isinstance(tree, dict) else tree
    before: Any = None
    for child in children if isinstance(children, list) else ():
        if isinstance(child, dict) and child.get("t") == "Div" and _is_solution(child):
            attributes, content = child["c"]
            first = marked_line(before) if isinstance(before, dict) else None
            last = marked_line(content[-1]) if content else None
            if first is None:
                where = _line_of(content, lines)
                raise InputError(f"{where}: start this Solution on a line of its own, as {HOW}.")
            if last is None:
                raise InputError(
                    f"{lines[first].where}: this Solution never closes. "
                    "Add ::: after it, on a line of its own and indented like this one."
                )
            taken.append(dict(child))
            child["c"] = [attributes, []]
            yield first, last, _plain_attributes(*attributes)
        else:
            yield from _take_divs(child, lines, taken)
        before = child


def _plain_attributes(name: str, classes: list[str], pairs: list[list[str]]) -> str:
    """Without the author's title, which may itself give the answer."""
    kept = [f'{key}="{value}"' for key, value in pairs if key not in ("title", "name")]
    title = ['title="Solution"'] if any(each.startswith("callout") for each in classes) else []
    words = [*([f"#{name}"] if name else []), *(f".{each}" for each in classes), *title, *kept]
    return " ".join(words) or '.callout-note title="Solution"'


def _cut_div(lines: list[Line], first: int, last: int, attributes: str) -> list[str]:
    prefix = lines[first].prefix or ""
    indent = structure.continuation(prefix)
    cut = [line.text for line in lines[first : last + 1]]
    for line in lines[first : last + 1]:
        line.text = ""
    before = next((line for line in reversed(lines[:first]) if line.text), lines[first])
    # Right after a paragraph's line, a fence would be read as more of the paragraph.
    is_joined = before.block.kind == "prose" and before.prefix is None and before.text.strip("> \n")
    gap = f"{indent.rstrip()}\n" if is_joined and prefix == indent else ""
    lines[first].text = f"{gap}{prefix}::: {{{attributes}}}\n{indent}{PLACEHOLDER}\n{indent}:::\n"
    return cut


def _line_of(tree: Any, lines: list[Line]) -> str:
    """The first line with the tree's first words."""
    words = re.findall(r"[^\W_]+", text_of(tree).partition("\n")[0])[:4]
    pattern = re.compile(r"[\W_]+".join(words))
    return next((line for line in lines if pattern.search(line.text)), lines[0]).where


def _refuse_unmarked(tree: list[Node], lines: list[Line]) -> None:
    """Stop at what is plainly a solution, but has no end that we could be sure of."""
    for line in lines:
        opens = line.prefix is not None and PLACEHOLDER not in line.text
        names = re.search(r"""(title\s*=\s*["']|\.|::: *)solution\b""", line.text, re.IGNORECASE)
        summary = (
            re.search(r"<summary>(.*)</summary>", line.text) if line.block.kind == "prose" else None
        )
        if (opens and names) or (summary and _announces(re.sub("<.*?>", "", summary[1]))):
            raise InputError(
                f"{line.where}: this Solution isn't a block to Pandoc, so it would be handed out. "
                f"Write it as {HOW}, indented like the text around it."
            )
    blocks = [
        node
        for node in structure.descendants(tree)
        if node["t"] in ("Header", "Para", "Plain", "Div", "CodeBlock")
        and marked_line(node) is None
    ]
    for block, following in pairwise([*blocks, {"t": "Header"}]):
        is_bold = block["t"] in ("Para", "Plain") and block["c"] and block["c"][0]["t"] == "Strong"
        label = block["c"][0] if is_bold else block if block["t"] == "Header" else None
        is_empty = following["t"] == "Header" or (following["t"] == "Div" and not following["c"][1])
        if (
            label
            and _announces(text_of(label))
            and (text_of(label) != text_of(block) or not is_empty)
        ):
            raise InputError(
                f"{_line_of(block, lines)}: nothing says where this solution ends, so it would be "
                f"handed out. Put it between {HOW} and `:::`."
            )


def _announces(title: str) -> bool:
    return bool(PLAIN_TITLE.fullmatch(title)) and "solution" in title.lower()


def _cut_unused_definitions(lines: list[Line]) -> list[str]:
    """Footnotes and link definitions that no line refers to."""
    prose = [line for line in lines if line.block.kind == "prose"]
    uses = " ".join(" ".join(DEFINITION.sub("", line.text, 1) for line in prose).lower().split())
    cut = []
    for at, line in enumerate(lines):
        definition = DEFINITION.match(line.text) if line.block.kind == "prose" else None
        if definition and " ".join(definition[1].lower().split()) not in uses:
            for each in [line, *_rest_of_definition(lines[at:], definition[1].startswith("[^"))]:
                cut.append(each.text)
                each.text = ""
    return cut


def _rest_of_definition(lines: list[Line], is_footnote: bool) -> Iterator[Line]:
    """A footnote goes on through indented paragraphs, and a link through its address and title."""
    lines = [line for line in lines if line.text]
    texts = [line.text for line in lines]
    for at, line in enumerate(lines[1:], 1):
        if DEFINITION.match(line.text) or line.text.startswith(":::"):
            return
        if is_footnote:
            following = next((text for text in texts[at:] if text.strip()), "")
            is_lazy = texts[at - 1].strip() and line.text.strip() and line.block.kind == "prose"
            goes_on = is_lazy or following.startswith(("    ", "\t"))
        else:
            is_title = bool(re.fullmatch(r"""\s*(".*"|'.*'|\(.*\))\s*""", line.text))
            goes_on = is_title or (at == 1 and texts[0].rstrip().endswith("]:"))
        if not goes_on:
            return
        yield line
