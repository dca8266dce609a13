"""Take text out of a page's content, so that what is cut off can't be searched or copied.

PDFium makes one object for each operator that shows text, in order, and knows where it starts.
Pairing the two is twenty times as fast as following the content's matrices through its plots.
"""

import re
from collections.abc import Callable, Sequence
from typing import Any

from pypdfium2 import raw

Point = tuple[float, float]

LITERAL = rb"\((?:[^\\()]++|\\.|\((?:[^\\()]++|\\.)*+\))*+\)"
STRING = rb"(?:%s|<[0-9A-Fa-f\s]*+>)" % LITERAL
ARRAY = rb"\[(?:[-+.\d\s]++|%s)*+\]" % STRING
OPERAND = re.compile(rb"""(?=[\[(<])(?:%s|%s)(\s*+(?:T[jJ]|'|"))?""" % (ARRAY, STRING), re.DOTALL)
HAS_LETTERS = re.compile(rb"\([^)]|<\s*\w")


def text_starts(page: Any) -> list[Point]:
    """Where each run of text on a pypdfium2 page starts."""
    starts, matrix = [], raw.FS_MATRIX()
    for number in range(raw.FPDFPage_CountObjects(page.raw)):
        drawn = raw.FPDFPage_GetObject(page.raw, number)
        if raw.FPDFPageObj_GetType(drawn) == raw.FPDF_PAGEOBJ_TEXT:
            raw.FPDFPageObj_GetMatrix(drawn, matrix)
            starts.append((matrix.e, matrix.f))
    return starts


def keeping(content: bytes, starts: Sequence[Point], is_kept: Callable[[Point], bool]) -> bytes:
    """The content with only the text that starts at a kept point; all of it if they don't pair."""
    runs = [run for run in OPERAND.finditer(content) if run[1] and HAS_LETTERS.search(run[0])]
    if len(runs) != len(starts):
        return content
    pieces, position = [], 0
    for run, start in zip(runs, starts, strict=True):
        if not is_kept(start):
            pieces += [content[position : run.start()], b"[]" if run[0][:1] == b"[" else b"()"]
            position = run.start(1)
    return b"".join([*pieces, content[position:]])
