"""Match those who handed something in with the roster."""

from collections import defaultdict

from analysis.submissions.contest.names import PLACEHOLDER, spelling
from analysis.submissions.students.roster import Roster
from analysis.submissions.students.student import Enrolment, Student
from analysis.tables.filters import value_key


def enrol(students: list[Student], roster: Roster | None) -> list[Student]:
    """Place students by id, or else by name, and add those who handed in nothing."""
    if roster is None:
        for student in students:
            if student.name == PLACEHOLDER:
                student.section = ""
                student.problems.append("These files name nobody, so they are not ranked.")
        return students

    claims: dict[Enrolment, list[Student]] = defaultdict(list)
    unplaced = []
    for student, entries in _candidates(students, roster).items():
        if len(entries) == 1:
            claims[entries[0]].append(student)
            continue
        sections = {entry.section for entry in entries}
        student.section = sections.pop() if len(sections) == 1 else ""
        fault = f"matches {len(entries)} names on" if entries else "is not on"
        outcome = "" if student.section else ", so is not ranked"
        student.problems.append(f"This student {fault} the roster{outcome}.")
        unplaced.append(student)

    placed = []
    for entry in roster.entries:
        claimants = claims[entry]
        if sum(bool(each.user_id) for each in claimants) > 1:  # Two user ids are two students.
            for student in claimants:
                student.section = ""
                student.problems.append(
                    "Another student matches the same name on the roster, so neither is ranked. "
                    "Add Canvas's ids to the roster."
                )
            unplaced += claimants
            claimants = []
        placed.append(_as_enrolled(entry, claimants))
    return placed + unplaced


def _candidates(students: list[Student], roster: Roster) -> dict[Student, list[Enrolment]]:
    """The rows that each student may be."""
    by_id = {value_key(entry.user_id): entry for entry in roster.entries if entry.user_id}
    # A quiz's files run name and id together, and a name may end in a digit.
    by_name_and_id = {spelling(each.written, each.user_id): each for each in by_id.values()}
    by_spelling: dict[str, list[Enrolment]] = defaultdict(list)
    for entry in roster.entries:
        for each in entry.spellings:
            by_spelling[each].append(entry)

    certain = {}
    for student in filter(lambda each: each.user_id, students):
        run_together = by_name_and_id.get(spelling(student.canvas_name, student.user_id))
        if found := run_together or by_id.get(value_key(student.user_id)):
            certain[student], student.user_id = found, found.user_id
    taken, has_canvas_ids = set(certain.values()), bool(certain) or roster.is_gradebook
    named_by_canvas = {spelling(each.canvas_name) for each in students}

    def by_name(student: Student) -> list[Enrolment]:
        entries = by_spelling[spelling(student.canvas_name)]
        if not entries:  # A file's name can't claim a row that Canvas gives to someone else.
            entries = by_spelling[spelling(student.file_name)]
            if student.canvas_name:
                entries = [each for each in entries if not each.spellings & named_by_canvas]
        free = [entry for entry in entries if entry not in taken]
        if student.user_id.isdigit() and has_canvas_ids:
            return [entry for entry in free if not entry.user_id]
        return free if student.user_id else free or entries

    return {each: [certain[each]] if each in certain else by_name(each) for each in students}


def _as_enrolled(entry: Enrolment, claimants: list[Student]) -> Student:
    """The roster's name wins over a file's that differs."""
    main = max(claimants, key=lambda each: bool(each.user_id), default=Student(entry.name))
    # Only the file can say where "Bo De la Cruz" divides.
    agrees = "_" in main.file_name and spelling(main.file_name) in entry.spellings
    return Student(
        main.file_name if agrees else entry.name,
        main.user_id or entry.user_id,
        entry.section,
        main.file_name,
        main.canvas_name,
        entry,
        [upload for each in claimants for upload in each.uploads],
    )
