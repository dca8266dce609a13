"""Work out whose each file is, from Canvas's prefix, its own name or the folder that it is in."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from pathlib import PurePosixPath

from analysis.submissions.contest import Contest
from analysis.submissions.contest.names import PLACEHOLDER, spelling, tidy
from analysis.submissions.students.roster import Roster
from analysis.submissions.students.student import Student
from analysis.submissions.students.uploads import Upload

REPORTS = (".pdf", ".html", ".htm")
SOURCES = (".qmd", ".ipynb", ".rmd")
NOT_CSV = (".xlsx", ".xls", ".numbers", ".ods", ".txt", ".tsv", ".zip", ".gz", "")
MOST_WORDS = 6  # in one name


def is_entry(upload: Upload, contest: Contest) -> bool:
    """Whether a file was meant for the contest, as a report or a notebook is not."""
    if upload.suffix not in NOT_CSV:
        return upload.suffix == ".csv"
    as_csv = f"{upload.name.partition('.')[0]}.csv"
    hinted = any(part.is_hinted_by(upload.name) for part in contest.parts)
    return hinted or contest.part_named(as_csv) is not None


def group_uploads(
    uploads: list[Upload], contest: Contest, roster: Roster | None
) -> tuple[list[Student], list[Upload]]:
    """One student for each Canvas user id and each other name; and the files that are nobody's."""
    by_id: dict[str, list[Upload]] = defaultdict(list)
    for upload in uploads:
        by_id[upload.user_id].append(upload)
    handed = REPORTS + SOURCES + (".zip",)
    others = [
        each for each in by_id.pop("", []) if each.suffix in handed or is_entry(each, contest)
    ]
    students = [_canvas_student(own, contest) for own in by_id.values()]

    by_name: dict[str, list[Student]] = defaultdict(list)
    for student in students:
        by_name[student.name].append(student)
    owners = _owners(others, contest, by_name, roster)
    for upload, name in owners.items():
        namesakes = by_name[name]
        if not namesakes or (len(namesakes) > 1 and namesakes[-1].user_id):
            namesakes.append(Student(name, file_name=name))
        namesakes[-1].uploads.append(upload)  # A lone namesake handed it in by another route.
    everyone = [student for namesakes in by_name.values() for student in namesakes]
    return everyone, [upload for upload in others if upload not in owners]


def _named_student(upload: Upload, contest: Contest) -> str:
    """Whom a rightly named entry names; empty for any other file."""
    part = contest.part_named(upload.name)
    name = part and part.student_in(upload.name)
    return name if name and name != PLACEHOLDER else ""


def _canvas_student(own: list[Upload], contest: Contest) -> Student:
    latest = max(own, key=lambda each: (bool(_named_student(each, contest)), each.version))
    file_name, canvas_name = _named_student(latest, contest), latest.canvas_name
    last_name = spelling(file_name.partition("_")[0])
    # A quiz's names have lost every letter that isn't ASCII, so a first letter must do for them.
    shared = last_name[:1] if "_question_" in latest.source else last_name
    agrees = file_name and (not canvas_name or shared in spelling(canvas_name))
    name = file_name if agrees else canvas_name or latest.user_id
    return Student(name, latest.user_id, file_name=file_name, canvas_name=canvas_name, uploads=own)


def _owners(
    uploads: list[Upload], contest: Contest, names: Iterable[str], roster: Roster | None
) -> dict[Upload, str]:
    """The student's name for each file that didn't come through Canvas, where it can be told."""
    owners = {each: name for each in uploads if (name := _named_student(each, contest))}
    entries = roster.entries if roster else []
    enrolled = [entry.name for entry in entries]
    known = {each: entry.name for entry in entries for each in entry.spellings} | {
        spelling(*order): name
        for name in [*enrolled, *names, *owners.values()]
        for order in (name.split("_"), reversed(name.split("_")))
    }
    within: dict[PurePosixPath, set[str]] = defaultdict(set)
    for upload, name in owners.items():
        for folder in PurePosixPath(upload.source).parents:
            within[folder].add(name)

    for upload in uploads:
        if upload in owners:
            continue
        labels = [upload.name, *(folder.name for folder in upload.folders)]
        mentioned = next(filter(None, (_mentioned(label, known) for label in labels)), "")
        neighbours = next(filter(None, map(within.get, upload.folders)), set())
        neighbour = min(neighbours) if len(neighbours) == 1 else ""
        stem, seeming = _stem(upload, contest), _seeming_name(upload, contest)
        # Without a roster, a file that seems to name someone new may well be a new student's.
        guesses = [neighbour, seeming] if roster else [seeming, neighbour]
        if is_entry(upload, contest):
            guesses = [seeming or stem] if "/" not in upload.source else [*guesses, stem]
        if name := next(filter(None, [mentioned, *guesses]), ""):
            owners[upload] = name
    return owners


def _mentioned(label: str, known: Mapping[str, str]) -> str:
    """The known student whose whole name is in a label, such as "HW4 Jane Doe.pdf"."""
    words = [spelling(word) for word in re.split(r"[\s_.,()-]+", label)]
    for length in range(MOST_WORDS, 0, -1):
        for start in range(len(words) - length + 1):
            if (joined := "".join(words[start : start + length])) and joined in known:
                return known[joined]
    return ""


def _stem(upload: Upload, contest: Contest) -> str:
    stem = upload.name.partition(".")[0]
    return re.sub(r"[_ -]\d$", "", stem) if len(contest.parts) > 1 else stem


def _seeming_name(upload: Upload, contest: Contest) -> str:
    """lastname_firstname, if the file's name is two words and perhaps a number."""
    words = [tidy(word) for word in re.split(r"[_ ]+", _stem(upload, contest))]
    are_names = len(words) == 2 and all(word[:1].isalpha() for word in words)
    return "_".join(words) if are_names else ""
