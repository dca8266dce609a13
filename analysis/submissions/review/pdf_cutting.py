"""Make new pages from strips of a student's PDF.

Only a page's drawing is carried over, so its links, forms, scripts and attachments stay behind.
"""

import base64
import html
import io
import textwrap
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import pikepdf
import pypdfium2

from analysis.submissions.review.pdf_reading import Line, PdfReport, Strip
from analysis.submissions.review.pdf_text import Point, keeping

LETTER_WIDTH, BANNER_LINE, NOTE_WIDTH = 612, 14, 105
PICTURE_WIDTH, PICTURE_QUALITY, TALLEST_PICTURE = 920, 70, 4000  # in pixels, and of 100


@dataclass(frozen=True)
class Cut:
    """One answer to cut out, and the file to put it in. `text` is what it says."""

    strips: list[Strip]
    title: str
    notes: list[str]
    text: str
    target: Path


def cut_pdf(content: bytes, report: PdfReport, cuts: Sequence[Cut]) -> None:
    """Write each answer as a PDF under a banner, or, to a target ending in .html, as pictures."""
    pikepdf.settings.set_flate_compression_level(1)
    with pikepdf.open(io.BytesIO(content)) as source:
        source.flatten_annotations()  # Handwriting on a tablet is stored as annotations.
        for cut in cuts:
            as_pictures = cut.target.suffix == ".html"
            with pikepdf.new() as answer:
                for number, strip in enumerate(joined(cut.strips)):
                    own = [line for line in report.renamed if line.page == strip.page]
                    drawing = answer.copy_foreign(source.pages[strip.page].as_form_xobject())
                    if not as_pictures and (own or strip != Strip(strip.page)):
                        starts = report.text_starts[strip.page]
                        drawing.write(
                            keeping(drawing.read_bytes(), starts, partial(_is_shown, strip, own))
                        )
                    banner = [] if as_pictures else [cut.title, *(cut.notes if not number else [])]
                    _add_strip(answer, drawing, strip, own, banner)
                answer.save(cut.target, compress_streams=not as_pictures)
            if as_pictures:
                cut.target.write_text(_pictures(cut.target.read_bytes(), cut.text), "utf-8")


def joined(strips: Sequence[Strip]) -> list[Strip]:
    """Strips that touch, as one."""
    merged: list[Strip] = []
    for strip in strips:
        last = merged[-1] if merged and merged[-1].page == strip.page else None
        if last and Strip(strip.page) in (last, strip):
            merged[-1] = Strip(strip.page)
        elif last and last.bottom == strip.top:
            merged[-1] = last._replace(bottom=strip.bottom)
        else:
            merged.append(strip)
    return merged


def _is_shown(strip: Strip, renamed: list[Line], start: Point) -> bool:
    x, y = start
    if (strip.top is not None and y > strip.top) or (strip.bottom is not None and y < strip.bottom):
        return False
    boxes = (line.box for line in renamed)
    return not any(left - 9 <= x <= right and low <= y <= high for left, low, right, high in boxes)


def _add_strip(
    answer: pikepdf.Pdf,
    drawing: pikepdf.Object,
    strip: Strip,
    renamed: list[Line],
    banner: list[str],
) -> None:
    turn = pikepdf.Matrix(drawing.get("/Matrix", pikepdf.Matrix()))
    edges = turn.transform(pikepdf.Rectangle(pikepdf.Array(drawing.BBox.as_list())))
    top = edges.ury if strip.top is None else min(strip.top, edges.ury)
    bottom = edges.lly if strip.bottom is None else max(strip.bottom, edges.lly)
    height = max(top - bottom, 3)
    steps = [
        f"q 0 0 {edges.width:f} {height:f} re W n 1 0 0 1 {-edges.llx:f} {-bottom:f} cm".encode(),
        b"q /Answer Do Q %s cm" % turn.encode(),
        *(
            _rewritten(line)
            for line in renamed
            if strip == Strip(strip.page) or bottom < line.box[1] < top
        ),
        b"Q",
    ]
    page = add_page(answer, banner, edges.width, height, b"\n".join(steps))
    page.Resources.XObject = pikepdf.Dictionary(Answer=drawing)


def _rewritten(line: Line) -> bytes:
    """A line that held the student's name, painted over and set again with the alias."""
    left, bottom, right, top = line.box
    size = max(min(line.size, 2.1 * (max(right - left, 90)) / len(line.text)), 4)
    cover = f"1 g {left - 1:f} {bottom:f} {right - left + 2:f} {top - bottom:f} re f 0 g "
    return cover.encode() + _text(line.text, left, bottom + (top - bottom) / 4, size)


def _text(text: str, x: float, y: float, size: float, font: str = "Plain") -> bytes:
    letters = text.encode("cp1252", "replace").hex()
    return f"BT /{font} {size:f} Tf {x:f} {y:f} Td <{letters}> Tj ET".encode()


def add_page(
    pdf: pikepdf.Pdf,
    banner: Sequence[str],
    width: float = LETTER_WIDTH,
    height: float = 0,
    drawn: bytes = b"",
) -> pikepdf.Page:
    """A page with a title and notes above what is drawn."""
    lines = [
        *banner[:1],
        *(line for note in banner[1:] for line in textwrap.wrap(note, NOTE_WIDTH)),
    ]
    band = len(lines) * BANNER_LINE + 10 * bool(lines)
    steps = [drawn, f"0.89 0.94 0.97 rg 0 {height:f} {width:f} {band} re f 0 g".encode()]
    for number, line in enumerate(lines, 1):
        y = height + band - number * BANNER_LINE - 1
        steps += [_text(line, 24, y, 10, "Bold" if number == 1 else "Plain"), b"0.65 0.2 0 rg"]
    faces = {"/Plain": "/Helvetica", "/Bold": "/Helvetica-Bold"}
    fonts = {
        name: pikepdf.Dictionary(
            Type=pikepdf.Name.Font,
            Subtype=pikepdf.Name.Type1,
            BaseFont=pikepdf.Name(face),
            Encoding=pikepdf.Name.WinAnsiEncoding,
        )
        for name, face in faces.items()
    }
    page = pdf.add_blank_page()
    page.MediaBox = pikepdf.Array([0, 0, width, height + band])
    page.Resources = pikepdf.Dictionary(Font=pikepdf.Dictionary(fonts))
    page.Contents = pdf.make_stream(b"\n".join(steps))
    return page


def _pictures(answer: bytes, text: str) -> str:
    """An answer's pages as HTML images, and its text, for searching and for screen readers."""
    images = []
    with pypdfium2.PdfDocument(answer) as document:
        for page in document:
            width, height = page.get_size()
            scale = min(PICTURE_WIDTH / width, TALLEST_PICTURE / height)
            picture, file = page.render(scale, rev_byteorder=True).to_pil(), io.BytesIO()
            picture.convert("RGB").save(file, "JPEG", quality=PICTURE_QUALITY)
            images.append(
                f'<img class="paper" alt="Part of a PDF page; its text is below." loading="lazy" '
                f'width="{picture.width}" height="{picture.height}" '
                f'src="data:image/jpeg;base64,{base64.b64encode(file.getvalue()).decode()}">'
            )
    words = f"<details><summary>As text</summary><pre>{html.escape(text)}</pre></details>"
    return "\n".join([*images, words])
