"""Split an HTML report at its possible headings, into pieces that hold nothing active."""

import base64
import re
import secrets
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import lxml.html
import nh3

from analysis.submissions.review.anonymity import Disguise
from analysis.submissions.review.sections import LETTER, PICTURE, PROBLEM, Section, Strength

MAX_SECTIONS, LONGEST_HEADING = 2000, 200
HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")
UNSHOWN = ("script", "style", "nav", "button", "template", "noscript", "annotation", "title")
ACTIVE = ("iframe", "object", "embed", "canvas", "video")
BLOCKS = ("p", "div", "pre", "li", "tr", "br", *HEADINGS)
MATHML = (
    "math semantics mrow mi mn mo ms mtext mspace msub msup msubsup mfrac msqrt mroot mstyle "
    "mover munder munderover mtable mtr mtd mpadded mphantom menclose mmultiscripts mprescripts"
)
MATHML_ATTRIBUTES = {"display", "mathvariant", "stretchy", "accent", "form", "columnalign", "width"}
# Pandoc's classes for code, and Quarto's for a Solution. Our own are not among them.
CLASSES = {
    "span": {"kw", "cf", "im", "st", "ss", "co", "dv", "fl", "fu", "bu"},
    "div": {"callout", "callout-header", "cell-output-error"},
}
SVG_NAMES = ("viewBox", "clipPath", "preserveAspectRatio", "linearGradient", "radialGradient")


@dataclass(frozen=True)
class HtmlReport:
    """`pieces` are the files that hold each section's cleaned HTML."""

    sections: list[Section]
    pieces: list[Path]
    flags: list[str]


def read_html(content: bytes, disguise: Disguise, folder: Path) -> HtmlReport:
    parser = lxml.html.HTMLParser(encoding="utf-8", huge_tree=True, remove_comments=True)
    document = lxml.html.document_fromstring(content, parser)
    body = next(document.iter("main"), document.body)
    flags = _make_passive(body)
    for element in body.iter():
        element.text = element.text and disguise.hide(element.text)
        element.tail = element.tail and disguise.hide(element.tail)

    # A mark before each heading cuts the text and the markup alike. Cleaning closes what it opens.
    mark, headings = secrets.token_hex(16), list(_headings(body))[:MAX_SECTIONS]
    titles = [(_title(each), strength) for each, strength in headings]
    for heading, _ in headings:
        _add_text_before(heading, mark)
    markup = lxml.html.tostring(body, encoding="unicode").split(mark)
    for element in body.iter(*BLOCKS, "img"):
        element.tail = f"{PICTURE * (element.tag == 'img')}\n{element.tail or ''}"
    texts = body.text_content().split(mark)

    cleaner, pieces, sections = _cleaner(), list[Path](), []
    folder.mkdir()
    for (title, strength), text, piece in zip(
        [("", Strength.PLAIN), *titles], texts, markup, strict=True
    ):
        sections.append(Section(title, strength, text))
        pieces.append(folder / f"{len(pieces)}.html")
        pieces[-1].write_text(cleaner.clean(piece), encoding="utf-8")
    return HtmlReport(sections, pieces, flags)


def _title(heading: Any) -> str:
    return " ".join(heading.text_content().split())[:LONGEST_HEADING]


def _make_passive(body: Any) -> list[str]:
    """Leave only what shows with no script and no network. Returns what that cost."""
    lost = False
    for drawing in body.xpath(".//svg[not(ancestor::svg)]"):
        _as_image(drawing)
    for element in list(body.iter(*UNSHOWN, *ACTIVE, "img")):
        if element.tag == "img" and element.get("src", "").startswith("data:image/"):
            continue
        in_output = element.xpath("ancestor::div[contains(@class, 'cell-output')]")
        if element.tag in (*ACTIVE, "img") or (element.tag == "script" and in_output):
            _add_text_before(element, f" {PICTURE} ")
            lost = True
        element.drop_tree()
    for hidden in body.xpath(".//span[@class='screen-reader-only']"):
        hidden.drop_tree()
    return ["A picture is interactive, or isn't inside the file, and is not shown."] * lost


def _as_image(drawing: Any) -> None:
    """In an image, a browser runs none of an SVG's scripts."""
    drawing.set("xmlns", "http://www.w3.org/2000/svg")
    source = lxml.html.tostring(drawing, encoding="unicode", method="xml", with_tail=False)
    for name in SVG_NAMES:  # An HTML parser lowers their case.
        source = re.sub(rf"(?<=[</ ]){name.lower()}\b", name, source)
    drawing.clear(keep_tail=True)
    drawing.tag = "img"
    drawing.set("src", f"data:image/svg+xml;base64,{base64.b64encode(source.encode()).decode()}")


def _add_text_before(element: Any, text: str) -> None:
    if (before := element.getprevious()) is not None:
        before.tail = (before.tail or "") + text
    else:
        element.getparent().text = (element.getparent().text or "") + text


def _headings(body: Any) -> Iterator[tuple[Any, Strength]]:
    for element in body.iter(*HEADINGS, "p"):
        if element.tag != "p":
            yield element, Strength.DECLARED
        elif (
            len(element) and element[0].tag in ("strong", "b") and not (element.text or "").strip()
        ):
            yield element, Strength.STYLED
        elif PROBLEM.match(words := element.text_content().strip()) or LETTER.match(words):
            yield element, Strength.PLAIN


def _cleaner() -> nh3.Cleaner:
    mathematics = set(MATHML.split())
    spans = {"colspan", "rowspan"}
    return nh3.Cleaner(
        tags=(nh3.ALLOWED_TAGS | mathematics) - {"a", "area", "map", "details", "summary"},
        attributes={"img": {"src"}, "td": spans, "th": spans, "ol": {"start", "type"}}
        | dict.fromkeys(mathematics, MATHML_ATTRIBUTES),
        allowed_classes=CLASSES,
        url_schemes={"data"},
        link_rel=None,
    )
