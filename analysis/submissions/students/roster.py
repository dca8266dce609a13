"""Read a roster: a list of names, or a gradebook that Canvas exported."""

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Any

from analysis.runtime.errors import InputError
from analysis.submissions.contest.names import spelling, tidy
from analysis.submissions.students.sections import choose_sections
from analysis.submissions.students.student import ONE_SECTION, Enrolment
from analysis.tables.columns import list_columns
from analysis.tables.reader import Source, read_table

ROLES = {
    "last_name": ["last", "surname", "family name"],
    "first_name": ["first", "given name", "forename"],
    "name": ["student", "student name", "full name", "sortable name"],
    "id": ["canvas id", "canvas user id", "user id", "student id"],
    "section": ["sections", "section name"],
}
POINTS_POSSIBLE = "Points Possible"
GUARDED = re.compile(r'="(.*)"')  # How Canvas writes a name that starts with =.


@dataclass(frozen=True)
class Roster:
    """`points_possible` is that row of a gradebook, by column."""

    name: str
    columns: list[str]
    entries: list[Enrolment]
    points_possible: dict[str, str]

    @property
    def is_gradebook(self) -> bool:
        named = "Student" in self.columns or {"LastName", "FirstName"} <= set(self.columns)
        return named and {"ID", "Section"} <= set(self.columns)


def read_roster(
    source: Source,
    columns: Mapping[str, str] | None = None,
    read: Mapping[str, Any] | None = None,
    sections: Collection[str] = (),
) -> Roster:
    """Names are in two columns, or in one as "Doe, Jane", "Jane Doe" or doe_jane."""
    sheet = read_table(source, read, name="the roster", input="roster")
    finder = sheet.finder(ROLES, columns)
    found = {role: column for role in ROLES if (column := finder.optional(role))}
    in_two = {"last_name", "first_name"} <= found.keys()
    if "name" not in found and not in_two:
        raise InputError(
            f"{sheet.name} needs a column name, or last_name and first_name. Its columns are: "
            f"{list_columns(sheet.names)}. If one holds the names, add -P columns.name:NAME."
        )
    rows, points_possible = [], {}
    # The raw cells, because Null and Na are surnames.
    for values in sheet.cells.to_numpy().tolist():
        cells = dict(zip(sheet.names, values, strict=True))
        row = {role: GUARDED.sub(r"\1", cells[column]) for role, column in found.items()}
        written = f"{row['last_name']}, {row['first_name']}" if in_two else row["name"]
        if written.strip(", ") == POINTS_POSSIBLE:
            points_possible = cells
        elif written.strip(", "):
            own = row.get("section", ONE_SECTION) or "no section"
            rows.append((written.strip(", "), row.get("id", ""), own, cells))

    rows = _one_row_each(rows)
    chosen = choose_sections([own for _, _, own, _ in rows], sections)
    entries = []
    for written, user_id, own, cells in rows:
        readings = _last_and_first(written)
        name = "_".join(map(tidy, readings[0])).strip("_") or written
        spellings = frozenset(spelling(*reading) for reading in readings) - {""}
        entries.append(Enrolment(name, written, user_id, own, chosen[own], spellings, cells))
    return Roster(sheet.name, sheet.names, entries, points_possible)


def _one_row_each(rows: list[tuple[str, str, str, Any]]) -> list[tuple[str, str, str, Any]]:
    """A registrar's list has a row for each enrolment. Those of one name and id are one student."""
    students: dict[object, tuple[str, str, str, Any]] = {}
    for number, (written, user_id, own, cells) in enumerate(rows):
        key = (written, user_id) if user_id else number
        if key in students and students[key][2] != own:
            own = f"{students[key][2]} and {own}"
        students[key] = written, user_id, own, cells
    return list(students.values())


def _last_and_first(written: str) -> list[tuple[str, str]]:
    """Each way to read a name, the likeliest first."""
    for mark in ",_":
        if mark in written:
            last, _, first = written.partition(mark)
            return [(last, first), (last, first.strip().partition(" ")[0])]
    words = written.split()
    cuts = range(len(words) - 1, -1, -1)
    return [(" ".join(words[at:]), " ".join(words[:end])) for at in cuts for end in (at, 1)]
