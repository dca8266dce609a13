"""Warnings about an entry that is well formed, and will score far worse than its author thinks."""

from array import array

from analysis.submissions.check.findings import Finding
from analysis.submissions.contest import Column

# `write_submission` keeps probabilities this far from 0 and 1: a miss costs 13.8, not infinity.
MARGIN = 1e-6
LOPSIDED = 0.3  # Nearer to a half, a base rate says little about which class a column means.
FEWEST_ROWS = 10
OTHER_COLUMN = "You may have taken the other class's column: use predict_proba(X)[:, 1]"


def warnings_about(values: "array[float]", column: Column, first_line: int) -> list[Finding]:
    """What looks ruinous in one column."""
    if column.kind == "number" or not values:
        return []
    found = [_of_other_class(values, column)]
    if column.kind == "probability":
        found.append(_of_certainty(values, column, first_line))
    return [finding for finding in found if finding]


def _of_other_class(values: "array[float]", column: Column) -> Finding | None:
    score, mean = column.score, sum(values) / len(values)
    if score.base_rate is None or len(score.classes) > 2 or len(values) < FEWEST_ROWS:
        return None
    rare_is_positive = score.base_rate < 0.5
    expected, found, threshold = (
        share if rare_is_positive else 1 - share
        for share in (score.base_rate, mean, score.threshold)
    )
    # By Markov's inequality, calibrated probabilities pass a threshold no more often than this.
    most_labelled = expected / threshold if column.kind == "label" else 0
    if expected > LOPSIDED or found <= max(0.5, most_labelled):
        return None
    seen = f"{column.name} averages {mean:.3f}"
    if column.kind == "label":
        seen = f"{column.name} is {score.classes[1]} in {sum(values):,.0f} of {len(values):,} rows"
    usual = f"about {score.base_rate:.1%} of rows are truly {score.classes[1]}"
    return Finding(f"{seen}, but {usual}", OTHER_COLUMN)


def _of_certainty(values: "array[float]", column: Column, first_line: int) -> Finding | None:
    if not any(MARGIN < value < 1 - MARGIN for value in values):
        problem = (
            f"every {column.name} is 0 or 1: these are labels, and each miss ruins the log-loss"
        )
        return Finding(problem, "Give probabilities: predict_proba(X)[:, 1], not predict(X)")
    if 0.0 not in values and 1.0 not in values:
        return None
    lines = [line for line, value in enumerate(values, first_line) if value in (0, 1)]
    problem = f"{column.name} is exactly 0 or 1, which adds 34.5 to the summed log-loss if wrong"
    return Finding(problem, f"Keep {column.name} between 1e-6 and 1 - 1e-6", lines)
