"""`casebrief grade`: score a class, cut its reports, add up its marks, and deliver it all."""

import hashlib
import json
import platform
import sys
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from importlib.metadata import version
from pathlib import Path
from typing import Any

import pandas as pd
from tqdm import tqdm

from analysis.publish.render import Rendered, check_call, render, show_progress
from analysis.publish.watchdog import scratch
from analysis.runtime.digests import file_digest, path_digest
from analysis.runtime.errors import InputError, UsageError, did_you_mean
from analysis.runtime.ledger import PREVIOUS, Ledger, Run
from analysis.runtime.outputs import deliver, frame_bytes, refuse_overwrite
from analysis.runtime.paths import existing_file, working_dir
from analysis.runtime.report import LIBRARIES
from analysis.runtime.wording import in_words
from analysis.submissions.contest import read_contest
from analysis.submissions.grade.grades import Course, Grades, grade_course, open_course
from analysis.submissions.grade.page import leaderboard_page
from analysis.submissions.marking.aliases import class_secret
from analysis.submissions.marking.canvas import canvas_csv, find_assignment
from analysis.submissions.marking.feedback import feedback_pages
from analysis.submissions.marking.marks import Mark, read_marks, total
from analysis.submissions.marking.sheet import MarkSheet, Row
from analysis.submissions.review.documents import Review, review_reports
from analysis.submissions.students.owners import SOURCES

MARKS, OWN_BOARD, POSTED_BOARD = "marks.csv", "leaderboard", "leaderboard-posted"
READ_INPUTS = ("truth", "roster", "marks")
Files = dict[str, Path | bytes]


@dataclass(frozen=True)
class Grading:
    """The command's options."""

    submissions: Path
    truth: Path
    roster: Path | None = None
    contest: Path | None = None
    key: Path | None = None
    marks: Path | None = None
    assignment: str | None = None
    lenient: bool = False
    formats: Sequence[str] = ("html", "pdf")
    out: Path = Path("_output")
    seed: int = 2024
    columns: Mapping[str, str] = field(default_factory=dict)
    read: Mapping[str, str] = field(default_factory=dict)

    def with_parameters(self, values: Mapping[str, Any]) -> "Grading":
        """With what -P gave."""
        known = {"seed": str, "columns": dict, "read": dict}
        usage = "-P takes seed:NUMBER, columns.ROLE:NAME and read.OPTION:VALUE."
        for name, value in values.items():
            if name not in known:
                raise UsageError(
                    f"grade has no parameter {name}.{did_you_mean(name, known)} {usage}"
                )
            if not isinstance(value, known[name]) or (name == "seed" and not value.isdecimal()):
                raise UsageError(f"{name} can't be {value!r}. {usage}")
        for option in values.get("read", ()):
            if option.rpartition(".")[0] not in ("", *READ_INPUTS):
                raise UsageError(f"read.{option} names no input. They are {in_words(READ_INPUTS)}.")
        return replace(self, **{**values, "seed": int(values.get("seed", self.seed))})


def grade_class(options: Grading) -> Rendered:
    """Write everything into `options.out`, or nothing if an input is wrong."""
    out = working_dir() / options.out
    check_call(options.formats, out)
    contest = read_contest(options.contest)
    inputs = {"contest": contest.path} | _inputs(options)
    protected = _protected_inputs(options, inputs, out)
    typed = _TypedMarks(inputs.get("marks"), out / MARKS, options.read)

    reading = options.submissions, inputs["truth"], inputs.get("roster"), contest
    with (
        open_course(*reading, options.columns, options.read, [*inputs.values()]) as course,
        scratch() as private,
    ):
        column = options.assignment and find_assignment(course.roster, options.assignment)
        secret = class_secret(b"".join(values.tobytes() for values in course.truth.values()))
        seats = typed.sheet.seat(course.students, secret)
        aliases = [row["alias"] for row in seats]
        adds_up = bool(options.marks or column)
        if adds_up:  # A mistyped mark is refused before the long work.
            read_marks(typed.sheet, seats, contest.problems)

        grades = grade_course(
            course, options.lenient, options.seed, lambda all: _track(all, "Scoring", len(all))
        )
        review = review_reports(
            course.students, aliases, [*contest.problems], inputs.get("key"), private.folder, _track
        )
        possible = {problem: contest.problems.get(problem) for problem in review.problems}
        marks = read_marks(typed.sheet, seats, possible) if adds_up else None
        typed.sheet.add_problems(possible)
        grades = _with_marking(grades, course, review, aliases, marks)

        files: Files = {"grades.csv": frame_bytes(grades.rows), **review.files}
        files[f"{OWN_BOARD}.json"] = _summary(grades, options, inputs)
        notes = [*grades.notes, *_unseated(typed.sheet, seats)]
        if uncounted := typed.sheet.uncounted(possible):
            notes.append(f"Kept in {MARKS}, but for no problem: {in_words(uncounted)}.")
        if options.marks and marks:
            files |= feedback_pages(grades, marks, review.flags)
            if unmarked := sum(mark.points is None for own in marks for mark in own):
                notes.append(f"Answers that are not marked yet: {unmarked:,}.")
        if column and course.roster:
            totals = grades.rows["total"].dropna()
            enrolled = {course.students[at].enrolment: total for at, total in totals.items()}
            by_entry = {entry: total for entry, total in enrolled.items() if entry}
            out_of = sum(contest.problems.values()) if contest.problems else None
            files["canvas.csv"], said = canvas_csv(course.roster, column, by_entry, out_of)
            notes += said
            if strangers := [each.name for each in course.students if not each.enrolment]:
                notes.append(
                    f"Not in canvas.csv, for want of a row: {in_words(strangers, most=10)}."
                )
        files |= _leaderboards(grades, options, aliases, private.folder)

        # The pages of a run with other files or marks move to previous/. marks.csv is of no run.
        typed.refuse_if_changed()
        key = hashlib.sha256(frame_bytes(grades.rows) + _summary(grades, options, inputs))
        notes += deliver(files, out, inputs=protected, run=Run(OWN_BOARD, key.hexdigest()))
        notes += typed.save()
    written = dict.fromkeys(name.partition("/")[0] for name in [*files, MARKS])
    return Rendered([out / name for name in written], notes)


class _TypedMarks:
    """The marks to use, from --marks or else the output folder, and their way back into it."""

    def __init__(self, given: Path | None, own: Path, read: Mapping[str, str]) -> None:
        source = given or (own if own.is_file() else None)
        self._own, self._digest = own, path_digest(own)
        self.sheet = MarkSheet.read(source, read) if source else MarkSheet()
        is_own = source and self._digest and source.samefile(own)
        self._as_read = self.sheet.content() if is_own else None

    def refuse_if_changed(self) -> None:
        if path_digest(self._own) != self._digest:
            raise InputError(
                f"{self._own} was saved during this run, so nothing was written. Run again."
            )

    def save(self) -> list[str]:
        """A file with nothing to add is left alone, since a spreadsheet may have it open."""
        content = self.sheet.content()
        if content == self._as_read or hashlib.sha256(content).hexdigest() == self._digest:
            return []
        files, notes = {MARKS: content}, []
        # `deliver` keeps an edited file, but one that we wrote may hold typed marks too.
        if self._as_read is None and Ledger.read(self._own.parent).is_as_written(MARKS):
            earlier = f"{PREVIOUS}/marks-{str(self._digest)[:8]}.csv"
            files[earlier] = self._own.read_bytes()
            notes.append(f"{MARKS} now holds the marks of --marks. What it held is in {earlier}.")
        set_aside = deliver(files, self._own.parent)
        if set_aside and self._as_read:
            return [f"{MARKS} is updated, with all that was typed. A copy is in {PREVIOUS}/."]
        return notes + set_aside


def _inputs(options: Grading) -> dict[str, Path]:
    given = {role: getattr(options, role) for role in ("truth", "roster", "key", "marks")}
    return {role: existing_file(path, f"{role} file") for role, path in given.items() if path}


def _protected_inputs(options: Grading, inputs: Mapping[str, Path], out: Path) -> list[Path]:
    """The inputs that no output may replace. A clash is refused at once."""
    others = [path for role, path in inputs.items() if role != "marks"]
    protected = [*inputs.values(), working_dir() / options.submissions]
    boards = [
        f"{board}.{suffix}" for board in (OWN_BOARD, POSTED_BOARD) for suffix in options.formats
    ]
    pages = [f"{path.parent.name}/{path.name}" for path in out.glob("review/*")]
    names = ["grades.csv", f"{OWN_BOARD}.json", *boards, *pages]
    refuse_overwrite(names + ["canvas.csv"] * bool(options.assignment), out, protected)
    refuse_overwrite([MARKS], out, others)
    return protected


def _track(results: Iterable[Any], doing: str, count: int) -> Iterable[Any]:
    """A bar in a terminal, and a line elsewhere."""
    if not sys.stderr.isatty():
        show_progress(f"{doing}: {count:,}")
        return results
    return tqdm(results, f"  {doing}", count, unit="")


def _with_marking(
    grades: Grades,
    course: Course,
    review: Review,
    aliases: list[str],
    marks: list[list[Mark]] | None,
) -> Grades:
    sources = [
        "; ".join(upload.source for upload in student.uploads if upload.suffix in SOURCES)
        for student in course.students
    ]
    flags = [" ".join(own) for own in review.flags]
    rows = grades.rows.assign(
        alias=aliases, report=review.reports, report_source=sources, report_flags=flags
    )
    if marks:
        each = zip(marks, rows["bonus"], rows["deduction"], strict=True)
        rows["total"] = pd.Series([total(*own) for own in each], dtype=float)
    return replace(grades, rows=rows)


def _unseated(sheet: MarkSheet, seats: list[Row]) -> list[str]:
    seated = set(map(id, seats))
    names = [row["student"] or row["alias"] for row in sheet.rows if id(row) not in seated]
    if not any(names):
        return []
    listed = in_words(filter(None, names), most=10)
    return [f"{MARKS} keeps the rows of {listed}, which match no student in this run."]


def _leaderboards(grades: Grades, options: Grading, aliases: list[str], folder: Path) -> Files:
    files: Files = {}
    for name, shown in {OWN_BOARD: None, POSTED_BOARD: aliases}.items():
        show_progress(f"Typesetting {name}")
        source = folder / name / f"{name}.qmd"
        source.parent.mkdir()
        source.write_text(leaderboard_page(grades, options.lenient, shown), encoding="utf-8")
        render(source, formats=options.formats, out=source.parent, progress=lambda _: None)
        files |= {f"{name}.{each}": source.with_suffix(f".{each}") for each in options.formats}
    return files


def _summary(grades: Grades, options: Grading, inputs: Mapping[str, Path]) -> bytes:
    parameters = {
        name: value for name, value in vars(options).items() if name not in ("out", "formats")
    }
    summary = {
        "simulated": False,
        "students": len(grades.rows),
        "bonuses": grades.rows.loc[grades.rows["bonus"] > 0, "student"].tolist(),
        "baselines": {name: board.baselines for name, board in grades.boards.items()},
        "scores": {name: board.figures() for name, board in grades.boards.items()},
        "notes": grades.notes,
        "parameters": parameters,
        "inputs": {
            role: {"file": path.name, "sha256": file_digest(path)} for role, path in inputs.items()
        },
        "versions": {"python": platform.python_version()}
        | {name: version(name) for name in LIBRARIES},
    }
    return json.dumps(summary, indent=2, default=str).encode() + b"\n"
