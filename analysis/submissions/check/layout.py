"""From a file's bytes to the cells of each wanted column, with every fault on the way."""

import codecs
import csv
import re
from typing import NamedTuple

from analysis.submissions.check.findings import Verdict
from analysis.submissions.contest import Contest, Part

MAX_BYTES, MAX_LINES = 50 * 2**20, 2_100_000
CODE_FOR = "write it with to_csv(index=False) in pandas, or write.csv(row.names = FALSE) in R"
NUMBER = re.compile(r"[+-]?\.?\d[\d.e+-]*")


class Cells(NamedTuple):
    """`part` is what the file turned out to be, which its name may not say."""

    columns: list[list[bytes]]
    first_line: int
    part: Part


def text_lines(content: bytes, verdict: Verdict) -> list[bytes]:
    """The lines of a text file; none if it isn't one."""
    resave = "Save it as plain CSV in UTF-8"
    if len(content) > MAX_BYTES:
        remedy = "Write only the columns asked for"
        verdict.fault(f"the file is larger than {MAX_BYTES // 2**20} MB", remedy)
    elif max(map(content.count, (b"\n", b"\r"))) > MAX_LINES:
        verdict.fault(f"the file has more than {MAX_LINES:,} lines", "Write one for each test row")
    elif content.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        verdict.fault("this is a workbook or zip file, whatever its name says", resave)
    elif content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        verdict.fault("the file is not UTF-8 text", resave, repair="read it as UTF-16")
        return text_lines(content.decode("utf-16", "replace").encode(), verdict)
    elif b"\0" in content or not (content.isascii() or _is_utf8(content)):
        verdict.fault("the file is not UTF-8 text", resave)
    elif not content.removeprefix(codecs.BOM_UTF8).strip():
        verdict.fault("the file is empty", "Write it again")
    else:
        if content.startswith(codecs.BOM_UTF8):
            remedy = "Save it without one: in Excel, as CSV and not as CSV UTF-8"
            problem = "the file starts with a byte-order mark (BOM)"
            verdict.fault(problem, remedy, [1], "dropped the byte-order mark (BOM)")
        return content.removeprefix(codecs.BOM_UTF8).rstrip(b"\r\n").splitlines()
    return []


def _is_utf8(content: bytes) -> bool:
    return content.decode(errors="replace").encode() == content


def plain_cells(lines: list[bytes], part: Part) -> Cells | None:
    """The quick way, for a file with the right header and as many cells on every line."""
    header, body, width = part.header, lines[1:], len(part.header)
    quoted = ",".join(f'"{name}"' for name in header)
    if lines[0] not in (",".join(header).encode(), quoted.encode()):
        return None
    if width == 1:
        return Cells([body], 2, part)
    if {line.count(b",") for line in body} != {width - 1}:
        return None
    cells = b",".join(body).split(b",")
    return Cells([cells[at::width] for at in range(width)], 2, part)


def any_cells(
    lines: list[bytes], part: Part, contest: Contest, expected_rows: int | None, verdict: Verdict
) -> Cells:
    """The likeliest reading of any file. Raises `csv.Error` for a line that is far too long."""
    opening = b"".join(lines[:2]).decode()
    delimiter = next((mark for mark in ";\t" if mark in opening), ",")
    if delimiter != ",":
        marks = "semicolons" if delimiter == ";" else "tabs"
        remedy = f"Use commas: {CODE_FOR}"
        verdict.fault(f"cells are separated by {marks}", remedy, [1], f"split cells at {marks}")
    rows = [next(csv.reader([line.decode()], delimiter=delimiter)) or [""] for line in lines]
    header, width = rows[0], len(part.header)

    others = (other for other in contest.parts if other.header == header != part.header)
    if other := next(others, None):
        problem = f"the header is {','.join(header)}, so the files seem to be swapped"
        verdict.fault(problem, f"That header belongs in {other.file_name()}", [1])
        part, first_line, places = other, 2, list(range(len(header)))
    elif len(header) == width and all(map(NUMBER.fullmatch, header)):
        first_line, places = _first_line_without_header(rows, part, expected_rows), [*range(width)]
        remedy = f"Make line 1 read {','.join(part.header)}"
        repair = "supplied the header" * (width == 1)
        verdict.fault("the header is missing or is a number", remedy, [1], repair)
    else:
        first_line, places = 2, _find_columns(rows, part, verdict)

    body = rows[first_line - 1 :]
    if len(header) > 1 and delimiter == ",":
        _diagnose_widths(body, len(header), first_line, verdict)
    # A decimal comma splits a lone cell in two; joined again, it can be named as such.
    ends = [None if len(header) == 1 else at + 1 for at in places]
    columns = [
        [",".join(row[at:end]).strip().encode() for row in body]
        for at, end in zip(places, ends, strict=True)
    ]
    return Cells(columns, first_line, part)


def _first_line_without_header(rows: list[list[str]], part: Part, expected: int | None) -> int:
    """pandas calls unnamed columns 0, 1 and so on, and a 0 may also be the first label."""
    like_pandas = rows[0] == [str(at) for at in range(len(rows[0]))]
    is_name = len(rows) - 1 == expected if expected else part.columns[0].kind != "label"
    return 2 if like_pandas and is_name else 1


def _diagnose_widths(body: list[list[str]], width: int, first_line: int, verdict: Verdict) -> None:
    if wide := [line for line, row in enumerate(body, first_line) if len(row) > width]:
        remedy = "Write numbers with no decimal comma and no thousands separator"
        verdict.fault(f"there are more than {width} cells", remedy, wide)


def _find_columns(rows: list[list[str]], part: Part, verdict: Verdict) -> list[int]:
    """The place of each wanted column: by its name if all are there, or else the last ones."""
    header, wanted = rows[0], part.header
    names = [name.strip().lower() for name in header]
    start = int(len(header) > 1 and header[0] not in wanted and _has_index(rows, verdict))
    spare = len(header) - start - len(wanted)
    by_name = all(names.count(name.lower()) == 1 for name in wanted)
    if by_name:
        places = [names.index(name.lower()) for name in wanted]
    else:
        places = [max(at, 0) for at in range(len(header) - len(wanted), len(header))]

    keep = f"Keep only {','.join(wanted)}"
    if spare > 0 and _holds_both_classes([row[start:] for row in rows[1:50]]):
        remedy = "Keep the second, the chance of a 1: predict_proba(X)[:, 1]"
        verdict.fault("both columns of predict_proba are here", remedy, [1])
    elif spare > 0:
        # Another column may be an id that shows the rows to be in another order.
        extra = set(range(start, len(header))) - set(places)
        certain = by_name and not any(_is_shuffled_id(rows, at) for at in extra)
        repair = "dropped the other columns" * certain
        verdict.fault(f"there are {len(header)} columns", keep, [1], repair)

    found = [header[at] for at in sorted(set(places))]
    if found != wanted:
        certain = by_name or (len(wanted) == 1 and spare == 0)
        repair = f"read the header as {','.join(wanted)}" * certain
        remedy = f"It must be exactly {','.join(wanted)}"
        verdict.fault(f"the header is {','.join(found)[:40]!r}", remedy, [1], repair)
    return places


def _has_index(rows: list[list[str]], verdict: Verdict) -> bool:
    counts_rows = all(row[0] in (str(at), str(at + 1)) for at, row in enumerate(rows[1:50]))
    if not counts_rows and rows[0][0] not in ("", "Unnamed: 0"):
        return False
    # An index out of order has two readings: the lines' order, and its own.
    repair = "dropped the index column" * (not _is_shuffled_id(rows, 0))
    verdict.fault("the first column is a row index", f"Leave it out: {CODE_FOR}", [1], repair)
    return True


def _is_shuffled_id(rows: list[list[str]], at: int) -> bool:
    cells = ["".join(row[at : at + 1]) for row in rows[1:]]
    if not all(cell.isdecimal() and len(cell) < 20 for cell in cells):
        return False
    numbers = list(map(int, cells))
    return len(set(numbers)) == len(numbers) and numbers != sorted(numbers)


def _holds_both_classes(sample: list[list[str]]) -> bool:
    try:
        return all(len(row) == 2 and abs(sum(map(float, row)) - 1) < 1e-3 for row in sample)
    except ValueError:
        return False
