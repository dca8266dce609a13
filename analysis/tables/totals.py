"""Rows that total the others. A name such as Total makes a row a suspect; its numbers decide."""

import math
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from analysis.tables.columns import MISSING
from analysis.tables.formats import Row

NAMES = ("total", "totals", "sum", "grand total", "subtotal", "overall", "all")
LABELS = frozenset(
    spelling + ending
    for name in NAMES
    for spelling in (name, name.upper(), name.title(), name.capitalize())
    for ending in ("", ":")
)
NUMBER = re.compile(r"[-+]?[\d.,\s']*\d[\d.,\s']*(?:[eE][-+]?\d+)?%?")
NEAR = 0.03
DECIMAL_POINT = str.maketrans("", "", ", '%\xa0\u202f")
DECIMAL_COMMA = str.maketrans(",", ".", ". '%\xa0\u202f")


def is_suspect(cells: Sequence[str]) -> bool:
    """Whether a row has a label such as Total, and otherwise only numbers."""
    if LABELS.isdisjoint(cells):
        return False
    others = [cell for cell in map(str.strip, cells) if cell not in LABELS and cell not in MISSING]
    return bool(others) and all(NUMBER.fullmatch(cell) or cell == "-" for cell in others)


@dataclass
class _Column:
    """Running figures of a column's numbers, under one decimal mark."""

    total: float = 0
    numbers: int = 0
    least: float = math.inf
    most: float = -math.inf

    @property
    def has_gaps(self) -> bool:
        return self.most - self.least + 1 != self.numbers

    def add(self, value: float) -> None:
        self.total += value
        self.numbers += 1
        self.least, self.most = min(self.least, value), max(self.most, value)


class _Run:
    """Running figures of some rows."""

    def __init__(self) -> None:
        self.rows = 0
        self.columns: dict[tuple[int, int], _Column] = {}

    def add(self, readings: dict[tuple[int, int], float]) -> None:
        self.rows += 1
        for key, value in readings.items():
            self.columns.setdefault(key, _Column()).add(value)

    def is_totalled_by(self, readings: dict[tuple[int, int], float]) -> bool:
        """Whether a number is a sum or the count of rows, or all are means."""
        means: dict[int, bool] = {}
        for key, value in readings.items():
            column = self.columns.get(key, _Column())
            # In a column of ids, the next one may equal their count, or their sum.
            if column.numbers > 1 and column.least - 1 <= value <= column.most + 1:
                is_sum = column.least < 0 and math.isclose(value, column.total)
                is_sum |= value == column.total > column.most and column.has_gaps
            else:
                is_sum = value == self.rows or math.isclose(value, column.total, rel_tol=NEAR)
            if is_sum:
                return True
            mean = column.total / column.numbers if column.numbers > 2 else math.nan
            means[key[0]] = means.get(key[0], False) or math.isclose(value, mean, rel_tol=NEAR)
        return len(means) > 1 and all(means.values())


def totals_lines(rows: Iterable[Row]) -> set[int]:
    """The suspects that total all other rows, or those since the suspect before."""
    whole, latest = _Run(), _Run()
    suspects = []
    for line, cells in rows:
        readings = _readings(cells)
        if is_suspect(cells):
            suspects.append((line, readings, latest))
            latest = _Run()
        else:
            whole.add(readings)
            latest.add(readings)
    return {
        line
        for line, readings, run in suspects
        if whole.is_totalled_by(readings) or (run.rows > 1 and run.is_totalled_by(readings))
    }


def _readings(cells: Sequence[str]) -> dict[tuple[int, int], float]:
    """Each cell's number by its place, with a decimal point (0) and a decimal comma (1)."""
    readings = {}
    for place, cell in enumerate(cells):
        for mark, table in enumerate((DECIMAL_POINT, DECIMAL_COMMA)):
            if NUMBER.fullmatch(cell) and (plain := cell.translate(table)).count(".") < 2:
                readings[place, mark] = float("".join(plain.split()))
    return readings
