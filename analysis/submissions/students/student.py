"""One student."""

from dataclasses import dataclass, field

from analysis.submissions.students.uploads import Upload

ONE_SECTION = "all"


@dataclass(frozen=True, eq=False)
class Enrolment:
    """A row of the roster. `section` is the one in `sections` that the student is ranked in."""

    name: str
    written: str
    user_id: str
    sections: str
    section: str
    spellings: frozenset[str]
    cells: dict[str, str]


@dataclass(eq=False)
class Student:
    """`section` is empty for someone who can't be placed; they are not ranked.

    `file_name` is the name that their files gave, and `name` the one that counts.
    """

    name: str
    user_id: str = ""
    section: str = ONE_SECTION
    file_name: str = ""
    canvas_name: str = ""
    enrolment: Enrolment | None = None
    uploads: list[Upload] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)

    @property
    def enrolled_name(self) -> str:
        """A name that doesn't change when the student hands something in."""
        return self.enrolment.name if self.enrolment else self.name

    @property
    def written_name(self) -> str:
        return self.enrolment.written if self.enrolment else self.name
