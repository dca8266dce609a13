"""Score and rank a class's contest entries."""

from analysis.submissions.grade.grades import Grades, grade
from analysis.submissions.grade.leaderboard import Leaderboard

__all__ = ["Grades", "Leaderboard", "grade"]
