"""The true values of the test rows."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from analysis.runtime.errors import InputError
from analysis.submissions.contest import Contest, Score
from analysis.submissions.contest.terms import BINARY
from analysis.tables.reader import Source, read_table
from analysis.tables.sheet import Sheet


def read_truth(
    source: Source, contest: Contest, columns: Mapping[str, str], read: Mapping[str, Any] | None
) -> dict[str, np.ndarray]:
    """What each score is measured against, by its name. A class is its place in `classes`."""
    sheet = read_table(source, read, name="the truth table", input="truth")
    finder = sheet.finder({score.truth: [] for score in contest.scores}, columns)
    return {each.name: _values(sheet, finder.required(each.truth), each) for each in contest.scores}


def _values(sheet: Sheet, column: str, score: Score) -> np.ndarray:
    if not score.has_classes:
        return sheet.numbers(column).to_numpy(float)
    if score.classes == BINARY:
        places = sheet.flags(column, bad="missing")
    else:
        by_name = {name.casefold(): place for place, name in enumerate(score.classes)}
        places = sheet.cells[column].str.casefold().str.removesuffix(".0").map(by_name)
    if places.isna().any():
        classes = " or ".join(score.classes)
        sheet.refuse(column, places.isna(), f"is not {classes}. Correct it, or list the `classes`.")
    if score.metric == "auc" and places.nunique() < 2:
        raise InputError(f"{sheet.name}: {column} holds one class only, so there is no AUC.")
    return places.to_numpy(int)
