"""The typed marks as numbers, and what they add up to."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from analysis.runtime.errors import InputError
from analysis.submissions.marking.sheet import MarkSheet, Row

NUMBER = re.compile(r"[+-]?([0-9]+[.,]?[0-9]*|[.,][0-9]+)([eE][+-]?[0-9]{1,2})?")
MOST_LISTED = 10


@dataclass(frozen=True)
class Mark:
    """`points` is None while the answer is unmarked, which is never the same as 0."""

    problem: str
    possible: float | None
    points: float | None
    comment: str


def read_marks(
    sheet: MarkSheet, rows: Sequence[Row], possible: Mapping[str, float | None]
) -> list[list[Mark]]:
    """Each row's marks. Every cell that can't be one is refused in one message."""
    columns = {problem: sheet.points_column(problem) or "" for problem in possible}
    comments = {problem: sheet.comment_column(problem) for problem in possible}
    marks, faults = [], []
    for row in rows:
        own = []
        for problem, column in columns.items():
            typed, most = row[column], possible[problem]
            points = float(typed.replace(",", ".")) if NUMBER.fullmatch(typed) else None
            if fault := typed and _fault(points, most):
                where = f"line {row.line} ({row['alias']}, {row['student']}), column {column}"
                faults.append((row.line, f"{sheet.name}, {where}: {typed[:40]!r} {fault}."))
            own.append(Mark(problem, most, points, row[comments[problem]]))
        marks.append(own)
    if faults:
        lines = [fault for _, fault in sorted(faults)[:MOST_LISTED]]
        more = [f"There are {len(faults) - MOST_LISTED:,} more."] * (len(faults) > MOST_LISTED)
        raise InputError(
            "\n".join([*lines, *more, "Type a number, or leave an unmarked cell empty."])
        )
    return marks


def _fault(points: float | None, most: float | None) -> str:
    if points is None:
        return "is not a number"
    if points < 0:
        return "is below 0"
    return f"is above the {most:g} possible" if most is not None and points > most else ""


def total(marks: Sequence[Mark], bonus: float, deduction: float) -> float | None:
    """Marks plus bonus less the deduction; None while any answer is unmarked."""
    points = [mark.points for mark in marks if mark.points is not None]
    return round(sum(points) + bonus - deduction, 6) if len(points) == len(marks) else None
