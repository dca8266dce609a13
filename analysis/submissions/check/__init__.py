"""Judge a submission's raw bytes as an automatic scorer would."""

from analysis.submissions.check.findings import Finding, Verdict
from analysis.submissions.check.judge import check_file

__all__ = ["Finding", "Verdict", "check_file"]
