"""Find a PDF's lines, where they stand, and which of them may be headings."""

import ctypes
import re
import statistics
from collections import defaultdict
from dataclasses import dataclass
from typing import Any, NamedTuple

import pypdfium2
from pypdfium2 import raw

from analysis.submissions.review.anonymity import Disguise
from analysis.submissions.review.pdf_text import Point, text_starts
from analysis.submissions.review.sections import LETTER, PICTURE, PROBLEM, Section, Strength

MAX_PAGES = 200
LARGER = 1.08  # than the body's type, a line is set as a heading
ABOVE_HEADING = 3  # points of paper that go with it
LONGEST_HEADING = 200
CONTENTS_ENTRY = re.compile(r"(\. ?){4}\s*\d+$")
BOLD = re.compile(rb"bold|black|heavy|bx", re.IGNORECASE)


class Strip(NamedTuple):
    """A page from one height down to another. None is the page's own edge."""

    page: int
    top: float | None = None
    bottom: float | None = None


class Line(NamedTuple):
    """`box` is left, bottom, right and top."""

    text: str
    page: int
    box: tuple[float, float, float, float]
    size: float
    bold: bool


@dataclass(frozen=True)
class PdfReport:
    """`strips` are each section's paper. `renamed` are the lines that held the student's name."""

    sections: list[Section]
    strips: list[list[Strip]]
    renamed: list[Line]
    text_starts: list[list[Point]]
    flags: list[str]


def read_pdf(content: bytes, disguise: Disguise) -> PdfReport:
    with pypdfium2.PdfDocument(content) as document:
        if len(document) > MAX_PAGES:
            raise ValueError(f"it has more than {MAX_PAGES} pages")
        pages = list(document)
        written = [line for number, page in enumerate(pages) for line in _lines(page, number)]
        lines = [line._replace(text=disguise.hide(line.text)) for line in written]
        renamed = [line for line, old in zip(lines, written, strict=True) if line != old]
        headings = _headings(lines, _bookmarks(document))

        sections, strips = [], []
        starts = [0, *headings]
        for number, (start, end) in enumerate(zip(starts, [*headings, len(lines)], strict=True)):
            heading = lines[start] if number else None
            paper = _strips(pages, heading, lines[end] if end < len(lines) else None)
            text = "\n".join(line.text for line in lines[start:end])
            if text.lower().rstrip(":").endswith("solution") and _has_picture(
                pages, lines[end - 1], paper
            ):
                text += f"\n{PICTURE}"
            strength = headings[start] if heading else Strength.PLAIN
            sections.append(Section(heading.text if heading else "", strength, text))
            strips.append(paper)
        starts_by_page = [text_starts(page) for page in pages]
    return PdfReport(sections, strips, renamed, starts_by_page, [])


def _lines(page: Any, number: int) -> list[Line]:
    layer = page.get_textpage()
    lines, offset = [], 0
    font, matrix = ctypes.create_string_buffer(128), raw.FS_MATRIX()
    for text in layer.get_text_range(errors="replace").split("\r\n"):
        # PDFium counts text in UTF-16, and its characters in a way of its own.
        ends = offset + len(text) - len(text.lstrip()), offset + _length(text.rstrip()) - 1
        offset += _length(text) + 2
        first, last = (raw.FPDFText_GetCharIndexFromTextIndex(layer, end) for end in ends)
        if not text.strip() or first < 0:
            continue
        left, bottom, right, top = layer.get_charbox(first, loose=True)
        right = layer.get_charbox(last, loose=True)[2] if last >= 0 else right
        raw.FPDFText_GetMatrix(layer, first, matrix)
        size = raw.FPDFText_GetFontSize(layer, first) * abs(complex(matrix.a, matrix.b))
        font.value = b""
        raw.FPDFText_GetFontInfo(layer, first, font, len(font), None)
        shown = text.strip().replace("\ufffe", "")  # PDFium's mark for a hyphen that ends a line
        lines.append(
            Line(shown, number, (left, bottom, right, top), size, bool(BOLD.search(font.value)))
        )
    return lines


def _length(text: str) -> int:
    return len(text.encode("utf-16-le")) // 2


def _squashed(text: str) -> str:
    return re.sub(r"\W", "", re.sub(r"^[\d.]+\s+(?=\D)", "", text.casefold()))


def _bookmarks(document: Any) -> dict[int, list[str]]:
    """The titles that point at each page. LaTeX's may point at the foot of the page before."""
    titles = defaultdict(list)
    for bookmark in document.get_toc():
        target = bookmark.get_dest()
        if target and (page := target.get_index()) is not None:
            for near in (page, page + 1):
                titles[near].append(_squashed(bookmark.get_title()))
    return titles


def _headings(lines: list[Line], bookmarks: dict[int, list[str]]) -> dict[int, Strength]:
    sizes = [line.size for line in lines for _ in range(1 + len(line.text) // 20)]
    body = statistics.median(sizes) if sizes else 0
    found = {}
    for at, line in enumerate(lines):
        if len(line.text) > LONGEST_HEADING or CONTENTS_ENTRY.search(line.text):
            continue
        words, styled = _squashed(line.text), line.bold or line.size > LARGER * body
        titles = bookmarks.get(line.page, []) if words and line.text[0] != "#" else []
        wraps = styled and len(words) > 20
        if any(title == words or (wraps and title.startswith(words)) for title in titles):
            found[at] = Strength.DECLARED
        elif styled:
            found[at] = Strength.STYLED
        elif PROBLEM.match(line.text) or LETTER.match(line.text):
            found[at] = Strength.PLAIN
    return found


def _strips(pages: list[Any], heading: Line | None, following: Line | None) -> list[Strip]:
    """The paper from one heading to the next."""
    first = heading.page if heading else 0
    last = following.page if following else len(pages) - 1
    strips = []
    for number in range(first, last + 1):
        top = heading.box[3] + ABOVE_HEADING if heading and number == first else None
        bottom = following.box[3] + ABOVE_HEADING if following and number == last else None
        if pages[number].get_rotation() or (top and bottom and bottom > top):
            strips.append(Strip(number))  # Turned, or in columns: heights say nothing of order.
        elif top or not bottom or _objects(pages[number], Strip(number, None, bottom)):
            strips.append(Strip(number, top, bottom))
    return strips


def _objects(page: Any, strip: Strip, kinds: list[int] | None = None) -> bool:
    """Whether anything is drawn with its middle in a strip."""
    for each in page.get_objects(kinds, max_depth=1):
        _, bottom, _, top = each.get_bounds()
        middle = (bottom + top) / 2
        if (strip.bottom is None or middle > strip.bottom) and (
            not strip.top or middle < strip.top
        ):
            return True
    return False


def _has_picture(pages: list[Any], after: Line, paper: list[Strip]) -> bool:
    below = [
        strip._replace(top=after.box[1]) if strip.page == after.page else strip
        for strip in paper
        if strip.page >= after.page
    ]
    is_tall = any(each.top and each.bottom and each.top - each.bottom > 100 for each in below)
    kinds = [raw.FPDF_PAGEOBJ_IMAGE, raw.FPDF_PAGEOBJ_FORM]
    return is_tall or any(_objects(pages[strip.page], strip, kinds) for strip in below)
