"""canvas.csv, in the form that Canvas's GradebookImporter reads.

It wants Student and ID first and Section last of the columns that name a student. It finds an
assignment by the id that ends its heading, and it takes an empty cell for a grade to be removed.
"""

import csv
import io
import re
from collections.abc import Mapping

from analysis.runtime.errors import InputError, UsageError, did_you_mean
from analysis.runtime.outputs import spreadsheet_safe
from analysis.runtime.wording import in_words
from analysis.submissions.students.roster import POINTS_POSSIBLE, Roster
from analysis.submissions.students.student import Enrolment

IDS = ("ID", "SIS User ID", "SIS Login ID", "Integration ID", "Root Account", "Section")
ASSIGNMENT = re.compile(r"(?P<title>.*) \((?P<id>\d+)\)", re.DOTALL)
EXCUSED = "EX"


def find_assignment(roster: Roster | None, name: str) -> str:
    """The gradebook's column for an assignment's title, its id, or both."""
    if roster is None:
        raise UsageError("--assignment needs --roster, with the gradebook that Canvas exports.")
    if not roster.is_gradebook:
        raise InputError(
            f"{roster.name} is not a Canvas gradebook: it lacks Student, ID or Section. "
            "Export one from Grades, and give it as --roster."
        )
    # A grading period's totals, such as "Current Score (2026)", are headed like assignments.
    columns = [
        found
        for found in map(ASSIGNMENT.fullmatch, roster.columns)
        if found and "read only" not in roster.points_possible.get(found[0], "")
    ]
    for group in (0, "title", "id"):
        fitting = [
            each[0] for each in columns if each[group].strip().casefold() == name.strip().casefold()
        ]
        if len(fitting) > 1:
            raise InputError(f"{roster.name} has {in_words(fitting)}. Give one whole, with its id.")
        if fitting:
            return fitting[0]
    titles = [each["title"] for each in columns]
    raise InputError(
        f"{roster.name} has no assignment {name}.{did_you_mean(name, titles)} "
        f"Its assignments are: {in_words(titles, most=40)}. Only a published one is exported."
    )


def canvas_csv(
    roster: Roster, column: str, totals: Mapping[Enrolment, float], possible: float | None
) -> tuple[bytes, list[str]]:
    """The file, and what to know before importing it. A student with no total keeps their cell."""
    ids = [each for each in IDS if each in roster.columns]
    if "SIS Login ID" not in ids:  # The importer knows the others only beside this one.
        ids = ["ID", "Section"]
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(["Student", *ids, column])
    if in_canvas := roster.points_possible.get(column, ""):
        writer.writerow([f"    {POINTS_POSSIBLE}", *[""] * len(ids), in_canvas])
    excused = []
    for entry in roster.entries:
        cell = entry.cells[column]
        if entry in totals and cell.upper() == EXCUSED:
            excused.append(entry.written)
        elif entry in totals:
            cell = f"{totals[entry]:.6f}".rstrip("0").rstrip(".")
        who = [entry.written, *(entry.cells[each] for each in ids)]
        is_number = re.fullmatch(r"-[\d.,]+", cell)
        writer.writerow(
            [*map(spreadsheet_safe, who), cell if is_number else spreadsheet_safe(cell)]
        )

    notes = []
    if waiting := len(roster.entries) - len(totals):
        notes.append(
            f"canvas.csv keeps the gradebook's own value for {waiting:,} of "
            f"{len(roster.entries):,} students, who have an unmarked answer."
        )
    if excused:
        notes.append(f"Excused in Canvas, and left so: {'; '.join(excused)}.")
    stated = in_canvas.replace(",", ".")
    if possible is not None and re.fullmatch(r"\d+(\.\d+)?", stated) and float(stated) != possible:
        notes.append(
            f"{column} is out of {in_canvas} in Canvas, but the problems add up to {possible:g}."
        )
    return text.getvalue().encode(), notes
