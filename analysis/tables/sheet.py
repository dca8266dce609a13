"""A table as the text that its file holds, with checked conversions to typed columns."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal, NoReturn, Self

import numpy as np
import pandas as pd
import pyarrow

from analysis.runtime.errors import InputError
from analysis.tables import numbers
from analysis.tables.blocks import Side, side_of
from analysis.tables.columns import MISSING, ColumnFinder, named_column
from analysis.tables.dates import parse_dates, parse_time, refuse_bare_hours, split_stamps
from analysis.tables.filters import matching_values
from analysis.tables.options import ReadOptions
from analysis.tables.parts import Coded

Fault = Literal["error", "missing"]
TRUTH = {"true": "1", "t": "1", "yes": "1", "y": "1", "false": "0", "f": "0", "no": "0", "n": "0"}


@dataclass(frozen=True)
class Sheet:
    """`cells` is trimmed text, indexed by line. `left_out` counts dropped rows by reason.

    Each conversion takes what to do with an `empty` cell and a `bad` one: "error" names its
    line and its remedy, and "missing" gives NaN or NaT for the study to count.
    """

    name: str
    cells: pd.DataFrame
    options: ReadOptions = field(default_factory=ReadOptions)
    left_out: Mapping[str, int] = field(default_factory=dict)
    delimiter: str | None = None
    unit: str = "row"
    starts: tuple[tuple[int, str], ...] = ()  # Of several files: the lines before each.

    def __len__(self) -> int:
        return len(self.cells)

    @property
    def names(self) -> list[str]:
        return list(self.cells.columns)

    def finder(
        self, roles: Mapping[str, Sequence[str]], columns: Mapping[str, str] | None = None
    ) -> ColumnFinder:
        return ColumnFinder(self.name, self.names, roles, columns)

    def column(self, name: str) -> str:
        """The file's own spelling of a column that must exist."""
        return named_column(self.name, self.names, name)

    def keep(self, rows: pd.Series | np.ndarray, reason: str) -> Self:
        """The sheet without the other rows, which are counted under `reason`."""
        dropped, left_out = int((~rows).sum()), dict(self.left_out)
        if dropped:
            left_out[reason] = left_out.get(reason, 0) + dropped
        return replace(self, cells=self.cells[rows], left_out=left_out)

    def where(self, filters: Mapping[str, str] | None) -> Self:
        """The rows that match every entry of a report's `where` parameter."""
        sheet = self
        for name, wanted in (filters or {}).items():
            column = self.column(name)
            values = matching_values(self.name, column, self.cells[column].unique(), str(wanted))
            sheet = sheet.keep(sheet.cells[column].isin(values), f"{column} is not {wanted}")
        if not len(sheet):
            raise InputError(f"No row of {self.name} passes the filters. Loosen one.")
        return sheet

    def refuse(self, column: str, rows: pd.Series, fault: str) -> NoReturn:
        """Raise for the first of the marked rows. `fault` follows the cell's text."""
        line, others = rows.idxmax(), int(rows.sum()) - 1
        cell = self.cells.at[line, column]
        shown = repr(cell[:60]) if cell else "the cell"
        more = f" The same goes for {others:,} more." if others else ""
        raise InputError(f"{self.locate(line)}, column {column}: {shown} {fault}{more}")

    def locate(self, line: int) -> str:
        """A row's file and its line there, from its place in the index."""
        before, file = max((start for start in self.starts if start[0] < line), default=(0, ""))
        return f"{file or self.name}, {self.unit} {line - before}"

    def text(self, column: str, empty: Fault = "missing") -> pd.Series:
        """The cells, with NaN for an empty one and for markers such as NA and (null)."""
        cells = self.cells[column]
        absent = cells.isin(MISSING)
        if empty == "error" and absent.any():
            self.refuse(column, absent, "is empty or missing. Fill it in, or delete the row.")
        return cells.mask(absent)

    def coded(self, column: str, side: Side = "whole") -> Coded:
        """The column's distinct texts, or those of one side of its stamps, and each row's place."""
        cells = pyarrow.table({"cells": self.cells[column]})["cells"].combine_chunks()
        return Coded(*side_of(cells.dictionary_encode(), side))

    def numbers(self, column: str, empty: Fault = "error", bad: Fault = "error") -> pd.Series:
        cells = numbers.plain_signs(self.text(column, empty))
        values = numbers.to_numbers(cells, self._decimal_mark(column, cells))
        return self._checked(column, cells, values, bad, "a number, written like the others")

    def flags(self, column: str, empty: Fault = "error", bad: Fault = "error") -> pd.Series:
        """0.0 and 1.0, also from TRUE and FALSE or yes and no."""
        cells = self.text(column, empty).str.lower().replace(TRUTH)
        values = numbers.to_numbers(cells.str.replace(",", "."), "point")
        return self._checked(column, cells, values.where(values.isin([0, 1])), bad, "0 or 1")

    def dates(
        self, column: str, empty: Fault = "error", bad: Fault = "error", usual: str | None = None
    ) -> pd.Series:
        """Each cell's day, without any time. `usual` is a known export's order, such as "mdy"."""
        cells = self.text(column, empty)
        codes, distinct = pd.factorize(cells)
        texts = [day for day, _ in split_stamps(distinct.tolist())]
        parsed = parse_dates(texts, f"{self.name}, column {column}", self.options.dates, usual)
        days = np.array([*map(parsed.get, texts), None], "datetime64[D]").astype("datetime64[s]")
        return self._checked(column, cells, pd.Series(days[codes], cells.index), bad, "a date")

    def times(self, column: str, empty: Fault = "missing", bad: Fault = "error") -> pd.Series:
        """Seconds after midnight, from 0 to 86,400, in a column of times."""
        cells = self.text(column, empty)
        refuse_bare_hours(cells.dropna().unique(), f"{self.name}, column {column}")
        return self._checked(column, cells, _seconds(cells), bad, "a time")

    def _checked(
        self, column: str, cells: pd.Series, values: pd.Series, bad: Fault, wanted: str
    ) -> pd.Series:
        unread = values.isna() & cells.notna()
        if bad == "error" and unread.any():
            self.refuse(column, unread, f"is not {wanted}. Correct it, or delete the row.")
        return values.rename(column)

    def _decimal_mark(self, column: str, cells: pd.Series) -> str:
        """By the option, the column, the rest of the table or the separator, in that order."""
        if mark := self.options.decimal or numbers.evident_mark(cells):
            return mark
        unsure = numbers.ambiguous(cells)
        if unsure.empty:
            return "point"
        marks = {numbers.evident_mark(other) for _, other in self.cells.head(5000).items()} - {None}
        if len(marks) == 1:
            return str(marks.pop())
        commas = unsure.str.contains(",").any()
        if self.delimiter == ";" or (commas and self.delimiter != ","):
            fault = "may have a decimal mark or a thousands separator."
            self.refuse(column, cells.isin(unsure), f"{fault} Add -P read.decimal:point or comma.")
        return "point"


def _seconds(cells: pd.Series) -> pd.Series:
    codes, distinct = pd.factorize(cells)
    clocks = zip(distinct.tolist(), split_stamps(distinct.tolist()), strict=True)
    texts = [clock or text for text, (_, clock) in clocks]
    seconds = {text: parse_time(text) for text in set(texts)}
    return pd.Series(np.array([*map(seconds.get, texts), None], float)[codes], cells.index)
