"""A table with a caption, as Markdown in a report and as HTML in Jupyter."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from numbers import Real
from typing import Any

import pandas as pd

from analysis.display.text import Prose, escape, new_label
from analysis.runtime.paths import running_document
from analysis.runtime.wording import number

Format = str | Callable[[Any], str]


@dataclass(frozen=True, eq=False)
class Table:
    """A table whose every cell and header is shown as literal text.

    Parameters
    ----------
    frame : DataFrame
        Its index is not shown.
    caption : str
    formats : mapping
        A format such as ".1%", or a function, for a column.
    digits : int
        The significant digits of other numbers.
    """

    frame: pd.DataFrame
    caption: str
    formats: Mapping[str, Format] = field(default_factory=dict)
    digits: int = 3

    @property
    def markdown(self) -> Prose:
        if self.frame.empty:
            return Prose(f"*{escape(self.caption)}* There is nothing to list.")
        names, columns = self.frame.columns, self._columns()
        rules = ["--:" if _is_numeric(column) else ":--" for _, column in self.frame.items()]
        body = [map(escape, row) for row in zip(*columns, strict=True)]
        rows = [(escape(str(name)) for name in names), rules, *body]
        lines = "\n".join(f"| {' | '.join(row)} |" for row in rows)
        return Prose(f"::: {{{new_label('tbl')}}}\n{lines}\n\n{escape(self.caption)}\n:::")

    def _columns(self) -> list[list[str]]:
        return [
            [self._cell(value, self.formats.get(str(name))) for value in column.tolist()]
            for name, column in self.frame.items()
        ]

    def _cell(self, value: Any, style: Format | None) -> str:
        if isinstance(value, str):
            return value
        if pd.api.types.is_scalar(value) and pd.isna(value):
            return "–"
        if style:
            return format(value, style) if isinstance(style, str) else style(value)
        return number(value, self.digits) if isinstance(value, Real) else str(value)

    def _repr_mimebundle_(self, **_: Any) -> dict[str, str]:
        if running_document():
            return {"text/markdown": self.markdown}
        shown = pd.DataFrame(zip(*self._columns(), strict=True), columns=self.frame.columns)
        return {"text/html": shown.to_html(index=False), "text/plain": shown.to_string(index=False)}


def _is_numeric(column: pd.Series) -> bool:
    numbers = [isinstance(value, Real) and not isinstance(value, bool) for value in column.dropna()]
    return 2 * sum(numbers) > len(numbers)
