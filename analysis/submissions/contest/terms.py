"""What a contest asks for, and how it is scored. Nothing heavy is imported: `check` reads this."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Literal

from analysis.submissions.contest.names import PLACEHOLDER, SAMPLE, tidy

Kind = Literal["probability", "label", "number"]

BINARY = ("0", "1")
NAMES = re.compile(r"\{(?:last|first)\}.*\{(?:last|first)\}")
# What each metric's columns hold.
KINDS: dict[str, Kind] = {
    "log_loss": "probability",
    "cost": "label",
    "mse": "number",
    "rmse": "number",
    "mae": "number",
    "auc": "number",
    "accuracy": "label",
    "coverage": "number",
}


@dataclass(frozen=True)
class Score:
    """One metric of some columns against a column of the truth. `name` heads it in grades.csv."""

    metric: str
    name: str
    columns: tuple[str, ...]
    truth: str = "y"
    level: float = 0.8
    false_positive: float = 1
    false_negative: float = 1
    classes: tuple[str, ...] = BINARY
    base_rate: float | None = None

    @property
    def threshold(self) -> float:
        """The probability above which a 1 costs less, on average, than a 0."""
        return self.false_positive / (self.false_positive + self.false_negative)

    @property
    def has_classes(self) -> bool:
        """Whether the truth is a class, and not an amount."""
        return self.metric in ("log_loss", "cost", "auc", "accuracy")

    @property
    def ranked_by(self) -> str:
        """The column of grades.csv that decides the places. For coverage, the interval score."""
        if self.metric != "coverage":
            return self.name
        return "interval_score" if self.name == "coverage" else f"{self.name}_interval_score"


@dataclass(frozen=True)
class Column:
    """A column of a submission. `score` is the score that asks the most of it."""

    name: str
    kind: Kind
    score: Score


@dataclass(frozen=True)
class Part:
    """One of the files that a student hands in. `number` counts from 1."""

    number: int
    template: str
    scores: tuple[Score, ...]

    @cached_property
    def columns(self) -> tuple[Column, ...]:
        """The file's columns, in order."""
        columns: dict[str, Column] = {}
        for score in self.scores:
            for name in score.columns:
                if name not in columns or columns[name].kind == "number":
                    columns[name] = Column(name, KINDS[score.metric], score)
        return tuple(columns.values())

    @property
    def header(self) -> list[str]:
        """The names on the file's first line."""
        return [column.name for column in self.columns]

    def file_name(self, stem: str = PLACEHOLDER) -> str:
        """The file's name for lastname_firstname, or for the simulated sample."""
        if stem == SAMPLE:
            return NAMES.sub(SAMPLE, self.template)
        last, first = stem.split("_")
        return self.template.replace("{last}", last).replace("{first}", first)

    def student_in(self, name: str) -> str | None:
        """The lastname_firstname of a rightly named file. Case and accents don't matter."""
        found = self._pattern.fullmatch(name)
        if not found or not tidy(found["last"]) or not tidy(found["first"]):
            return None
        return f"{tidy(found['last'])}_{tidy(found['first'])}"

    def is_hinted_by(self, name: str) -> bool:
        """Whether a name that is wrong still has this part's mark, such as the 1 of `_1.csv`."""
        mark = re.escape(NAMES.sub("", self.template[: -len(".csv")]).strip("_- "))
        return bool(mark and re.search(rf"(?:^|[_ -]){mark}(?![a-z\d])", name, re.IGNORECASE))

    @cached_property
    def _pattern(self) -> re.Pattern[str]:
        # No name starts with a digit, so doe_jane_1.csv is never read as 1, of the family doe_jane.
        pattern = re.escape(self.template).replace(r"\{last\}", r"(?P<last>[^\W\d_][^()]*)")
        return re.compile(pattern.replace(r"\{first\}", r"(?P<first>[^\W\d_][^_()]*)"), re.I)


@dataclass(frozen=True)
class Contest:
    """A contest file, checked. `read_contest` makes one.

    Attributes
    ----------
    parts : tuple of Part
        The files that each student hands in.
    places, points : int, float
        The first `places` of a section, by any score, earn `points`, once.
    sections : tuple of str
        The sections that count, for a student who is in several.
    deduction : float
        Points taken for each file that lenient grading repaired.
    problems : mapping
        The points possible for each problem of the report.
    test : str
        The test file's name in the data folder, to count rows against.
    """

    path: Path
    parts: tuple[Part, ...]
    title: str = "Contest"
    places: int = 0
    points: float = 0
    sections: tuple[str, ...] = ()
    deduction: float = 0
    problems: Mapping[str, float] = field(default_factory=dict)
    test: str = ""

    @property
    def scores(self) -> list[Score]:
        """Every score, file by file."""
        return [score for part in self.parts for score in part.scores]

    @property
    def data_remedy(self) -> str:
        """How a student gets the real data."""
        fetched = self.test == "linkage_test.csv"
        return "Run `casebrief fetch linkage`" if fetched else "Put the real data in data/"

    def part_named(self, name: str) -> Part | None:
        """The part that a rightly named file is for. The template with more fixed text wins."""
        fitting = [part for part in self.parts if part.student_in(name)]
        return max(fitting, key=lambda part: len(part.template), default=None)

    def part_meant(self, name: str) -> Part | None:
        """The part that a file's name stands for, however sloppily; None if it doesn't say."""
        hinted = [part for part in self.parts if len(self.parts) == 1 or part.is_hinted_by(name)]
        return self.part_named(name) or (hinted[0] if len(hinted) == 1 else None)

    def part_headed(self, content: bytes) -> Part | None:
        """The one part whose columns a file's first line names."""
        first_line = content[:4000].decode(errors="replace").splitlines()[:1]
        names = {name.strip('\ufeff" ') for name in re.split("[,;\t]", "".join(first_line).lower())}
        fitting = [part for part in self.parts if {each.lower() for each in part.header} <= names]
        return fitting[0] if len(fitting) == 1 else None
