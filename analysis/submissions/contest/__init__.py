"""A contest's terms, and the names of its files."""

from analysis.submissions.contest.names import SAMPLE, student_stem, submission_stem
from analysis.submissions.contest.reading import (
    DEFAULT_FILE,
    ContestSource,
    find_contest_file,
    read_contest,
)
from analysis.submissions.contest.terms import Column, Contest, Part, Score

_LINKAGE_COST = read_contest(DEFAULT_FILE).parts[1].scores[0]
MISS_COST = int(_LINKAGE_COST.false_negative)  # A false alarm costs 1.
THRESHOLD = _LINKAGE_COST.threshold

__all__ = [
    "DEFAULT_FILE",
    "MISS_COST",
    "SAMPLE",
    "THRESHOLD",
    "Column",
    "Contest",
    "ContestSource",
    "Part",
    "Score",
    "find_contest_file",
    "read_contest",
    "student_stem",
    "submission_stem",
]
