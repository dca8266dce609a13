"""Compare a PDF with the HTML of the same document."""

import html
import re
import unicodedata
from collections import Counter

import pypdfium2
from pypdfium2.raw import FPDFText_GetFontSize

from tests.support import pdf_pages


def plain(text):
    """Without spacing and hyphens, and with a formula's styled letters as ordinary ones."""
    return re.sub(r"[\s\x02\xad\ufffe\u200b−-]+", "", unicodedata.normalize("NFKC", text))


def pdf_plain(path):
    return plain("".join(re.sub(r"\d+\s*$", "", page) for page in pdf_pages(path)))


def html_body(path):
    body = path.read_text(encoding="utf-8").partition("<main")[2].partition("</main>")[0]
    return re.sub(
        r"(?s)^[^>]*>|<(annotation|style|script)\b.*?</\1>|<span class=.screen-reader.*?</span>",
        "",
        body,
    )


def missing_from_pdf(page, pdf):
    """The words and numbers that the HTML has more often than the PDF, and the like for symbols."""
    shown = unicodedata.normalize("NFKC", html.unescape(re.sub("<[^>]+>", " ", html_body(page))))
    printed = pdf_plain(pdf)
    pieces = Counter(re.findall(r"[^\W_]+|[=+<>≤≥∑∏∫‖×%]", shown))
    return {piece for piece, count in pieces.items() if printed.count(piece) < count}


def characters(pdf):
    """Each visible character with its page's number, its box and its size in points."""
    with pypdfium2.PdfDocument(pdf) as document:
        for number, page in enumerate(document):
            text = page.get_textpage()
            for at in range(text.count_chars()):
                if (character := text.get_text_range(at, 1)).strip():
                    yield character, number, text.get_charbox(at), FPDFText_GetFontSize(text, at)


def assert_within_margins(pdf):
    outside = [each for each in characters(pdf) if each[2][2] > 612 - 60 or each[2][1] < 25]
    assert not outside, outside[:5]
