"""From a folder of submissions to grades.csv."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from analysis.runtime.errors import InputError
from analysis.runtime.paths import working_dir
from analysis.runtime.wording import in_words
from analysis.submissions.contest import Contest, ContestSource, read_contest
from analysis.submissions.grade.leaderboard import Leaderboard
from analysis.submissions.grade.metrics import METRICS
from analysis.submissions.grade.scoring import Scorer
from analysis.submissions.grade.standings import standings
from analysis.submissions.grade.truth import read_truth
from analysis.submissions.students.enrolment import enrol
from analysis.submissions.students.owners import group_uploads
from analysis.submissions.students.roster import Roster, read_roster
from analysis.submissions.students.student import Student
from analysis.submissions.students.uploads import open_uploads
from analysis.tables.reader import Source

RANKED_DIGITS = 12  # Scores that differ only by the order of a sum share a place.


@dataclass(frozen=True, eq=False)
class Grades:
    """A graded class.

    Attributes
    ----------
    rows : DataFrame
        grades.csv, with a row for each student.
    boards : dict of Leaderboard
        Each score's ranking, by the score's name.
    faults : list of list of str
        What each student may be told about their own files.
    notes : list of str
        What concerns no one student, such as a file that is nobody's.
    """

    rows: pd.DataFrame
    boards: dict[str, Leaderboard]
    contest: Contest
    test_rows: int
    faults: list[list[str]]
    notes: list[str]


@dataclass(frozen=True, eq=False)
class Course:
    """Everything that was read, before any file is scored."""

    contest: Contest
    truth: dict[str, np.ndarray]
    roster: Roster | None
    students: list[Student]
    notes: list[str]


def grade(
    submissions: str | Path,
    truth: Source,
    roster: Source | None = None,
    *,
    contest: ContestSource = None,
    lenient: bool = False,
    seed: int = 0,
    columns: Mapping[str, str] | None = None,
    read: Mapping[str, Any] | None = None,
) -> Grades:
    """Score and rank a class. Nothing is written, and no student's code is run.

    Parameters
    ----------
    submissions : path
        A folder or a zip, such as Canvas's download.
    truth : path or DataFrame
        The test rows' true values, in the columns that the contest names.
    roster : path or DataFrame, optional
        Names, and perhaps ids and sections. A Canvas gradebook will do.
    contest : path or Contest, optional
        Left out, it is the project's contest.yml, or else the crime linkage contest.
    lenient : bool
        Score a file whose faults have one reading, at the contest's deduction.
    seed : int
        Drives the bootstrap.
    columns : mapping, optional
        The files' own names for a truth column, or name, last_name, first_name, id and section.
    read : mapping, optional
        Options for both files, such as `encoding`, or for one, such as `roster.encoding`.

    Returns
    -------
    Grades

    Examples
    --------
    >>> from tempfile import TemporaryDirectory
    >>> from analysis.submissions import write_submission
    >>> with TemporaryDirectory() as folder:
    ...     _ = write_submission([0.05, 0.2, 0.9], "Doe", "Jane", out=folder)
    ...     grades = grade(folder, pd.DataFrame({"y": [1, 0, 1]}))
    >>> grades.rows[["student", "cost"]].to_dict("records")
    [{'student': 'doe_jane', 'cost': 9}]
    """
    with open_course(submissions, truth, roster, read_contest(contest), columns, read) as course:
        return grade_course(course, lenient, seed)


@contextmanager
def open_course(
    submissions: str | Path,
    truth: Source,
    roster: Source | None,
    contest: Contest,
    columns: Mapping[str, str] | None,
    read: Mapping[str, Any] | None,
    other_inputs: Collection[Path] = (),
) -> Iterator[Course]:
    """The students' files can be read until the block ends."""
    targets = {score.truth for score in contest.scores}
    of_truth = {role: name for role, name in (columns or {}).items() if role in targets}
    of_roster = {role: name for role, name in (columns or {}).items() if role not in targets}
    values = read_truth(truth, contest, of_truth, read)
    enrolled = None if roster is None else read_roster(roster, of_roster, read, contest.sections)

    inputs = [each for each in (truth, roster, *other_inputs) if isinstance(each, str | Path)]
    ignored = [(working_dir() / each).resolve() for each in inputs]
    with open_uploads(working_dir() / submissions, contest, ignored) as uploads:
        students, unowned = group_uploads(uploads, contest, enrolled)
        if not students:
            raise InputError(f"{submissions} holds no CSV file or report to grade.")
        students = sorted(enrol(students, enrolled), key=lambda each: (each.name, each.user_id))
        notes = _unused_sections(contest, enrolled)
        if unowned:
            files = in_words((upload.source for upload in unowned), most=10)
            notes.append(
                f"No student could be found for {files}. Put lastname_firstname in a name."
            )
        yield Course(contest, values, enrolled, students, notes)


def _unused_sections(contest: Contest, roster: Roster | None) -> list[str]:
    used = {entry.section.casefold() for entry in roster.entries} if roster else set()
    unused = [section for section in contest.sections if section.casefold() not in used]
    note = f"{contest.path.name} lists {in_words(unused)}, where the roster places no student."
    return [note] if unused else []


def grade_course(
    course: Course,
    lenient: bool,
    seed: int,
    track: Callable[[list[Student]], Iterable[Student]] = iter,
) -> Grades:
    """`track` may show progress through the students."""
    contest, students = course.contest, course.students
    scorer = Scorer(contest, course.truth, lenient, seed)
    scored = [scorer.score(number, student) for number, student in enumerate(track(students))]
    cells, faults = pd.DataFrame([row for row, _ in scored]), [said for _, said in scored]

    rows = pd.DataFrame(
        [(student.name, student.user_id, student.section) for student in students],
        columns=["student", "id", "section"],
    )
    score_columns = (name for each in contest.scores for name in (each.name, each.ranked_by))
    rows = rows.join(cells.reindex(columns=list(dict.fromkeys(score_columns))))
    for score in contest.scores:
        rounded = rows[score.ranked_by].map(lambda value: float(f"{value:.{RANKED_DIGITS}g}"))
        ascending = not METRICS[score.metric].higher_is_better
        places = rounded.groupby(rows["section"]).rank(method="min", ascending=ascending)
        rows[f"{score.name}_rank"] = places.where(rows["section"] != "").astype("Int64")
        if score.metric == "cost" and not (rows[score.name] % 1).any():
            rows[score.name] = rows[score.name].astype("Int64")
    places = rows[[f"{score.name}_rank" for score in contest.scores]]
    rows["bonus"] = contest.points * (places <= contest.places).any(axis=1).astype(float)

    rows = rows.join(cells.drop(columns=rows.columns, errors="ignore"))
    rows["roster_name"] = [each.enrolment.written if each.enrolment else "" for each in students]
    rows["sections"] = [each.enrolment.sections if each.enrolment else "" for each in students]
    rows = rows.assign(**_problems(course, faults, scorer.copies()))

    names = display_names(rows)
    boards = {}
    for score in contest.scores:
        entries = standings(
            score, rows.assign(student=names), scorer.resamplers[score.name].totals()
        )
        baselines = METRICS[score.metric].baselines(score, course.truth[score.name])
        boards[score.name] = Leaderboard(score, entries, baselines)
    return Grades(rows, boards, contest, scorer.rows, faults, course.notes)


def _problems(
    course: Course, faults: list[list[str]], copies: Mapping[int, Mapping[str, list[int]]]
) -> dict[str, list[str]]:
    """The columns of grades.csv that say what the grader should look at."""
    kinds = {column.kind for part in course.contest.parts for column in part.columns}
    predictions = "probabilities" if "probability" in kinds else "predictions"

    def named(numbers: Iterable[int]) -> str:
        return in_words((course.students[each].name for each in sorted(set(numbers))), most=5)

    problems, others = [], []
    for number, student in enumerate(course.students):
        likeness = copies.get(number, {})
        flags = [
            f"The {predictions} are {how} those of {named(who)}." for how, who in likeness.items()
        ]
        problems.append(" ".join([*student.problems, *faults[number], *flags]))
        others.append(named(each for who in likeness.values() for each in who) if flags else "")
    return {"problems": problems, f"same_{predictions}_as": others}


def display_names(rows: pd.DataFrame) -> pd.Series:
    """Students' names, with the id where two share one."""
    shared = rows["student"].duplicated(keep=False) & (rows["id"] != "")
    return rows["student"].mask(shared, rows["student"] + " (" + rows["id"] + ")")
