"""A column as its distinct texts and a number for each row, so that each text is read once."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from analysis.tables.blocks import Side


class Coded(NamedTuple):
    """Row `i` holds `texts[codes[i]]`."""

    texts: list[Any]
    codes: np.ndarray


class Values(NamedTuple):
    """`rows[i]` rows hold `texts[i]`."""

    texts: list[str]
    rows: np.ndarray

    def present(self) -> list[str]:
        return [text for text, rows in zip(self.texts, self.rows.tolist(), strict=False) if rows]


class Part(NamedTuple):
    """A column, one side of its stamps, or several columns that `join` makes one text of.

    Stamps have far too many values when whole.
    """

    columns: tuple[str, ...]
    side: Side = "whole"
    join: Callable[..., str] | None = None

    def __str__(self) -> str:
        return ", ".join(self.columns)

    def coded(self, cells: Callable[[str, Side], Coded]) -> Coded:
        columns = [cells(column, self.side) for column in self.columns]
        return join_columns(columns, self.join) if self.join else columns[0]


def join_columns(columns: Sequence[Coded], join: Callable[..., Any]) -> Coded:
    """One column of several. `join` is called once for each combination of their trimmed texts."""
    sizes = [len(column.texts) for column in columns]
    keys = np.ravel_multi_index([column.codes for column in columns], sizes)
    distinct, codes = np.unique(keys, return_inverse=True)
    cells = [
        [column.texts[code].strip() for code in own.tolist()]
        for column, own in zip(columns, np.unravel_index(distinct, sizes), strict=True)
    ]
    return Coded(list(map(join, *cells)), codes)
