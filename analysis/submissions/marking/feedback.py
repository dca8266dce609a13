"""A page for each student, with nothing of anyone else's."""

import re
from collections.abc import Sequence
from typing import Any

import pandas as pd

from analysis.submissions.grade import Grades
from analysis.submissions.marking.marks import Mark
from analysis.submissions.templates import template


def feedback_pages(
    grades: Grades, marks: Sequence[Sequence[Mark]], report_flags: Sequence[Sequence[str]]
) -> dict[str, bytes]:
    """The folder feedback/. `grades.rows` must have the columns alias and total."""
    pages: dict[str, bytes] = {}
    for number, row in enumerate(grades.rows.to_dict("records")):
        page = template("feedback.html").render(
            title=grades.contest.title,
            name=row["roster_name"] or row["student"],
            alias=row["alias"],
            total=_total(row, marks[number]),
            marks=[(mark.problem, _points(mark), mark.comment) for mark in marks[number]],
            scores=_scores(grades, row),
            faults=[*grades.faults[number], *report_flags[number]],
        )
        stem = re.sub(r'[\x00-\x20<>:"/\\|?*.]', "", f"{row['student'][:60]}_{row['id'][:30]}")
        name = f"feedback/{stem.strip('_').lower() or row['alias']}.html"
        pages[name.replace(".html", f"_{number}.html") if name in pages else name] = page.encode()
    return pages


def _points(mark: Mark) -> str:
    if mark.points is None:
        return "not marked yet"
    return f"{mark.points:g}" + ("" if mark.possible is None else f" of {mark.possible:g}")


def _total(row: dict[Any, Any], marks: Sequence[Mark]) -> str:
    extras = [f"a bonus of {row['bonus']:g}"] * bool(row["bonus"])
    extras += [f"a deduction of {row['deduction']:g}"] * bool(row["deduction"])
    counting = f", counting {' and '.join(extras)}" * bool(extras)
    if pd.isna(row["total"]):
        return f"Your total will follow once every answer is marked{counting}."
    possible = [mark.possible for mark in marks if mark.possible is not None]
    out_of = f" of {sum(possible):g}" * bool(possible)
    return f"Your total is {row['total']:g}{out_of}{counting}."


def _scores(grades: Grades, row: dict[Any, Any]) -> list[tuple[str, str, str]]:
    scores = []
    for name, board in grades.boards.items():
        value, place = row[board.score.ranked_by], row[f"{name}_rank"]
        shown = "not scored" if pd.isna(value) else format(value, board.style)
        scores.append((board.heading, shown, "–" if pd.isna(place) else str(place)))
        if board.score.metric == "coverage" and not pd.isna(value):
            scores.append(
                (f"Coverage (the aim is {board.score.level:.0%})", f"{row[name]:.1%}", "")
            )
    return scores
