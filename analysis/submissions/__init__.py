"""Contests: describing one, and writing, checking, grading and marking its files."""

from analysis.submissions.contest import Contest, read_contest
from analysis.submissions.write import Submission, write_submission

__all__ = ["Contest", "Submission", "read_contest", "write_submission"]
