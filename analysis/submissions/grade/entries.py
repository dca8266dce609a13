"""Which of a student's files counts for each part of the contest, and what it holds."""

from array import array
from dataclasses import dataclass, field

import numpy as np
import pyarrow

from analysis.runtime.wording import in_words
from analysis.submissions.check.judge import check_content, name_faults
from analysis.submissions.check.values import python_floats
from analysis.submissions.contest import Contest, Part
from analysis.submissions.students.owners import is_entry
from analysis.submissions.students.uploads import MAX_IN_STUDENTS_ZIP, Unreadable, Upload

MOST_LOOKED_AT = 20  # of one student's files whose names don't say what they are


@dataclass(frozen=True)
class Entry:
    """One part, as one student handed it in. Without `columns` it gets no score."""

    uploads: list[Upload]
    faults: list[str] = field(default_factory=list)
    repairs: list[str] = field(default_factory=list)
    columns: dict[str, np.ndarray] | None = None


def read_entries(
    uploads: list[Upload], contest: Contest, rows: int, lenient: bool
) -> tuple[list[Entry], list[str]]:
    """An entry for each part, and a sentence for each kind of file that was passed over."""
    tables = [upload for upload in uploads if is_entry(upload, contest)]
    meant = {upload: contest.part_meant(upload.name) for upload in tables}
    if lenient and len(contest.parts) > 1:
        meant |= _parts_by_header(meant, contest)
    entries = [
        _read_entry([each for each in tables if meant[each] == part], part, contest, rows, lenient)
        for part in contest.parts
    ]

    remarks = []
    strays = [each.source for each in tables if meant[each] is None]
    if strays and not all(entry.uploads for entry in entries):
        names = in_words((part.file_name() for part in contest.parts), "or")
        remarks.append(
            f"Not scored, since the name is not like {names}: {in_words(strays, most=3)}."
        )
    if closed := [each.source for each in uploads if each.suffix == ".zip"]:
        remarks.append(
            f"Not opened: {in_words(closed, most=3)}. A zip must be whole and not in another of "
            f"the student's, with at most 50 MB and {MAX_IN_STUDENTS_ZIP:,} files."
        )
    return entries, remarks


def _parts_by_header(meant: dict[Upload, Part | None], contest: Contest) -> dict[Upload, Part]:
    """Where headers settle what names don't: a file with no mark, or files that were swapped."""
    headed = {}
    for upload in list(meant)[:MOST_LOOKED_AT]:
        try:
            if part := contest.part_headed(upload.read()):
                headed[upload] = part
        except Unreadable:
            continue
    settled = {part for upload, part in headed.items() if meant[upload] == part}
    return {upload: part for upload, part in headed.items() if part not in settled}


def _read_entry(own: list[Upload], part: Part, contest: Contest, rows: int, lenient: bool) -> Entry:
    if not own:
        return Entry([], ["not handed in."])
    if len({upload.name.casefold() for upload in own}) > 1:
        # A data file that came along, such as house_prices.csv, is named like an entry.
        names = {each.name.casefold() for each in own if _may_be_entry(each, part, contest)}
        own = [each for each in own if each.name.casefold() in names] or own

    def precedence(upload: Upload) -> tuple[bool, tuple[int, ...]]:
        return contest.part_named(upload.name) == part, upload.version

    best = max(map(precedence, own))
    latest = [upload for upload in own if precedence(upload) == best]
    try:
        content = latest[0].read()
        if any(upload.read() != content for upload in latest[1:]):
            return Entry(latest, ["several files differ, and no name says which is the latest."])
    except Unreadable as error:
        return Entry(latest, [f"{error}."])

    verdict = check_content(content, part, contest, rows, arrow_floats)
    verdict.faults[:0] = name_faults(latest[0].name, part, contest)
    if verdict.columns is None or not (verdict.accepted or (lenient and verdict.repairable)):
        return Entry(latest, [str(fault) for fault in verdict.faults])
    columns = {name: np.asarray(values) for name, values in verdict.columns.items()}
    return Entry(latest, [], [fault.repair for fault in verdict.faults], columns)


def _may_be_entry(upload: Upload, part: Part, contest: Contest) -> bool:
    try:
        return part.is_hinted_by(upload.name) or contest.part_headed(upload.read()) == part
    except Unreadable:
        return False


def arrow_floats(cells: list[bytes]) -> "array[float]":
    """The same numbers as `python_floats`, ten times as fast, once pyarrow is loaded anyway."""
    try:
        parsed = pyarrow.array(cells, pyarrow.binary()).cast(pyarrow.float64())
    except pyarrow.ArrowInvalid:
        return python_floats(cells)
    return array("d", parsed.to_numpy().tobytes())
