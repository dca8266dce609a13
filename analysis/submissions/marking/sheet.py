"""marks.csv, the one file that is both read and written. Nothing typed into it is ever dropped."""

import codecs
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self

from analysis.runtime.errors import InputError
from analysis.runtime.outputs import csv_bytes, spreadsheet_safe
from analysis.submissions.contest.names import spelling
from analysis.submissions.marking.aliases import new_alias
from analysis.submissions.students.student import Student
from analysis.tables.columns import column_key
from analysis.tables.filters import value_key
from analysis.tables.layout import find_layout
from analysis.tables.options import ReadOptions

WHO = ["alias", "student", "id", "section"]
POINTS = re.compile(r"(.+?)[\s_]points(?:\W+of\W.*)?", re.IGNORECASE)
MANGLED_ID = re.compile(r"[\d.,]+E\+\d+")  # What a spreadsheet makes of a long number.


@dataclass
class Row:
    """`line` is where it stood in the file that was read; 0 for a new row."""

    cells: dict[str, str]
    line: int = 0

    def __getitem__(self, column: str) -> str:
        return self.cells.get(column, "").strip()


@dataclass
class MarkSheet:
    """`columns` are as the file names them."""

    name: str = "marks.csv"
    columns: list[str] = field(default_factory=lambda: list(WHO))
    rows: list[Row] = field(default_factory=list)

    @classmethod
    def read(cls, path: Path, read: Mapping[str, Any] | None = None) -> Self:
        layout = find_layout(path, ReadOptions.of(read, "marks"))
        names = [name or f"column {at}" for at, name in enumerate(layout.names, 1)]
        names = [name.lower() if name.lower() in WHO else name for name in names]
        if not {"alias", "student"} & set(names):
            raise InputError(
                f"{path} is not a mark sheet that `casebrief grade` wrote: it has no column alias "
                "or student. Fill in the marks.csv of a first run, and move this one away."
            )
        keys = [
            found[1] + " points" if (found := POINTS.fullmatch(name)) else name for name in names
        ]
        if twice := [name for name, times in Counter(keys).items() if times > 1]:
            raise InputError(f"{path.name} has two columns for {twice[0]}. Rename or delete one.")
        rows = [
            Row(dict(zip(names, map(_as_typed, cells), strict=True)), line)
            for line, cells in layout.rows(Counter())
        ]
        return cls(path.name, names, rows)

    def content(self) -> bytes:
        """With a byte-order mark, Excel opens and saves it as UTF-8."""
        rows = ([row.cells.get(column, "") for column in self.columns] for row in self.rows)
        return codecs.BOM_UTF8 + csv_bytes(self.columns, rows)

    def points_column(self, problem: str) -> str | None:
        named = ((POINTS.fullmatch(column), column) for column in self.columns)
        wanted = column_key(problem)
        return next(
            (each for found, each in named if found and column_key(found[1]) == wanted), None
        )

    def comment_column(self, problem: str) -> str:
        usual = f"{problem} comment"
        return next((each for each in self.columns if column_key(each) == column_key(usual)), usual)

    def uncounted(self, problems: Iterable[str]) -> list[str]:
        """The columns of points that are for none of these problems."""
        counted = set(map(self.points_column, problems))
        return [each for each in self.columns if POINTS.fullmatch(each) and each not in counted]

    def add_problems(self, possible: Mapping[str, float | None]) -> None:
        """Give each problem its two columns, headed by today's points possible."""
        for found in filter(None, map(POINTS.fullmatch, list(self.columns))):
            pair = found[0], f"{found[1]} comment"
            is_empty = not any(row[column] for row in self.rows for column in pair)
            if found[1] not in possible and pair[1] in self.columns and is_empty:
                self.columns = [column for column in self.columns if column not in pair]
        for problem, points in possible.items():
            old = self.points_column(problem)
            new = f"{problem} points" + ("" if points is None else f" (of {points:g})")
            if old:
                self.columns[self.columns.index(old)] = new
                for row in self.rows:
                    row.cells[new] = row.cells.pop(old, "")
            self.columns += [
                each for each in (new, self.comment_column(problem)) if each not in self.columns
            ]

    def seat(self, students: Sequence[Student], secret: bytes) -> list[Row]:
        """Each student's row. A late student gets a new one, and nobody else's is removed."""
        seats = self._find_rows(students, secret)
        taken, new = {row["alias"] for row in self.rows}, []
        for student in students:
            if student not in seats:
                seats[student] = Row({})
                new.append(seats[student])
            row = seats[student]
            alias = row["alias"] or new_alias(_identity(student), secret, taken)
            taken.add(alias)
            who = alias, student.name, student.user_id, student.section
            row.cells |= dict(zip(WHO, who, strict=True))
        self.rows += sorted(new, key=lambda row: row["alias"])
        self.columns[:0] = [column for column in WHO if column not in self.columns]
        return [seats[student] for student in students]

    def _find_rows(self, students: Sequence[Student], secret: bytes) -> dict[Student, Row]:
        """By id, then by name, then by alias; a row that two students fit goes to neither."""
        aliases = Counter(row["alias"] for row in self.rows if row["alias"])
        if twice := [alias for alias, times in aliases.items() if times > 1]:
            raise InputError(f"{self.name} has two rows for {twice[0]}. Make them one.")
        seats: dict[Student, Row] = {}

        def match(
            of_row: Callable[[Row], str], of_student: Callable[[Student], Iterable[str]]
        ) -> None:
            seated = set(map(id, seats.values()))
            rows, wanting = defaultdict(list), defaultdict(list)
            for row in self.rows:
                if id(row) not in seated:
                    rows[of_row(row)].append(row)
            for student in students:
                for key in set(of_student(student)) - {""} if student not in seats else ():
                    wanting[key].append(student)
            for key, (student, *rivals) in wanting.items():
                if len(rows[key]) == 1 and not rivals and _ids_agree(rows[key][0], student):
                    seats.setdefault(student, rows[key][0])

        match(lambda row: value_key(row["id"]), _ids)
        match(lambda row: spelling(row["student"]), lambda each: [spelling(each.name)])
        match(
            lambda row: spelling(row["student"]),
            lambda each: map(spelling, (each.file_name, each.enrolled_name)),
        )
        match(lambda row: row["alias"], lambda each: [new_alias(_identity(each), secret, ())])
        # Namesakes whom nothing tells apart, such as two on a roster who handed in nothing.
        for student in students:
            if student not in seats and not student.user_id:
                seated = set(map(id, seats.values()))
                same = (row for row in self.rows if id(row) not in seated and not row["id"])
                for row in same:
                    if (row["student"], row["section"]) == (student.name, student.section):
                        seats.setdefault(student, row)
        return seats


def _as_typed(cell: str) -> str:
    """Without the apostrophe that keeps a spreadsheet from running it."""
    return cell[1:] if spreadsheet_safe(cell[1:]) == cell else cell


def _identity(student: Student) -> str:
    return student.user_id or student.enrolled_name


def _ids(student: Student) -> set[str]:
    ids = student.user_id, student.enrolment.user_id if student.enrolment else ""
    return {value_key(each) for each in ids if each}


def _ids_agree(row: Row, student: Student) -> bool:
    """Marks never pass to a namesake with another id. Anonymous grading's ids last one download."""
    ids = {each for each in _ids(student) if not each.startswith("anon_")}
    unknown = not row["id"] or row["id"].startswith("anon_") or MANGLED_ID.fullmatch(row["id"])
    return bool(unknown or not ids or value_key(row["id"]) in ids)
