"""The homework's two tables of pairs, read and checked."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from analysis.runtime.cache import cached
from analysis.runtime.digests import file_digest
from analysis.runtime.errors import InputError
from analysis.tables.columns import ColumnFinder
from analysis.tables.reader import Source, read_table
from analysis.tables.sheet import Sheet

PREDICTORS = ["spatial", "temporal", "tod", "dow", "LOC", "POA", "MOA", "TIMERANGE"]
MATCHES = ["LOC", "POA", "MOA"]
ROLES: dict[str, list[str]] = {name: [] for name in (*PREDICTORS, "y")}
FEWEST_PER_CLASS, MAX_ROWS = 10, 1_000_000


@dataclass(frozen=True, eq=False)
class PairTables:
    """`X` and `test` hold the eight predictors, and `y` the labels. `test` may have no rows."""

    X: pd.DataFrame
    y: np.ndarray
    test: pd.DataFrame
    left_out: Mapping[str, Mapping[str, int]]

    def check_holdout(self, size: int) -> None:
        """Refuse a hold-out that would leave too few rows to fit on."""
        largest = len(self.y) - 2 * FEWEST_PER_CLASS
        if not 2 <= size <= largest:
            raise InputError(
                f"holdout is {size:,}, but the training data has {len(self.y):,} rows, and some "
                f"must be left to fit on. Give -P holdout:N, with N from 2 to {largest:,}."
            )


def read_pairs(
    train: Source,
    test: Source | None,
    columns: Mapping[str, str] | None,
    read: Mapping[str, Any] | None,
) -> PairTables:
    """Files that a report has found are recalled by their content, and not parsed again."""
    sources: list[Any] = [train] if test is None else [train, test]
    if all(isinstance(each, Path) and each.is_absolute() and each.is_file() for each in sources):
        return _recall([*map(file_digest, sources)], train, test, columns, read)
    return _read(train, test, columns, read)


@cached
def _recall(_digests: list[str], *arguments: Any) -> PairTables:
    return _read(*arguments)


def _read(train: Source, test: Source | None, columns: Any, read: Any) -> PairTables:
    sheets = [read_table(train, read, name="the training table", input="train")]
    if test is not None:
        sheets.append(read_table(test, read, name="the test table", input="test"))
    for sheet in sheets:
        if len(sheet) > MAX_ROWS:
            raise InputError(f"{sheet.name} has more than {MAX_ROWS:,} pairs, the most modelled.")
    finders = [sheet.finder(ROLES, columns) for sheet in sheets]
    if not finders[0].optional("y") and finders[-1].optional("y"):
        raise InputError(
            f"{sheets[0].name} has no column y and {sheets[1].name} has one, so train and test "
            "seem to be swapped. Exchange them."
        )
    y = sheets[0].flags(finders[0].required("y")).to_numpy(int)
    _check_classes(sheets[0].name, y)
    X = _predictors(sheets[0], finders[0])
    unlabelled = X[:0] if test is None else _predictors(sheets[1], finders[1])
    return PairTables(X, y, unlabelled, {sheet.name: sheet.left_out for sheet in sheets})


def _predictors(sheet: Sheet, finder: ColumnFinder) -> pd.DataFrame:
    values = {}
    for name in PREDICTORS:
        column = finder.required(name)
        values[name] = sheet.flags(column) if name in MATCHES else sheet.numbers(column)
        if (negative := values[name] < 0).any():
            sheet.refuse(column, negative, "is negative, which a distance or a width can't be.")
    return pd.DataFrame(values).reset_index(drop=True)


def _check_classes(file: str, y: np.ndarray) -> None:
    unlinked, linked = np.bincount(y, minlength=2)
    if not (linked and unlinked):
        raise InputError(f"{file} has one class only: every y is {y[0]}. Models need both 0 and 1.")
    if min(linked, unlinked) < FEWEST_PER_CLASS:
        raise InputError(
            f"{file} has {linked:,} linked and {unlinked:,} unlinked pairs in column y. "
            f"Ten-fold cross-validation needs at least {FEWEST_PER_CLASS} of each."
        )
