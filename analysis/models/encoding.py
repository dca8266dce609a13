"""A DataFrame's text and category columns as numbers, the same way at fitting and after."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd

from analysis.models.arrays import Array

# What pandas calls a column of objects that are all numbers.
NUMBERS = {"integer", "floating", "mixed-integer-float", "decimal"}


@dataclass(frozen=True, eq=False)
class Encoding:
    """The levels of each such column, by its position.

    A column in `ordered` becomes plain numbers. In any other, two more levels follow the known
    ones: one for a missing value, and one for all that training never saw.
    """

    levels: dict[int, pd.Index]
    ordered: set[int]

    @classmethod
    def of(cls, X: Any) -> Self:
        levels, ordered = {}, set()
        dtypes = X.dtypes if isinstance(X, pd.DataFrame) else ()
        for at, dtype in enumerate(dtypes):
            if dtype.kind in "biufc":
                continue
            column = X.iloc[:, at].infer_objects()
            if column.dtype.kind in "mM":
                raise ValueError(f"The column {column.name} holds times. Make numbers of them.")
            if getattr(dtype, "ordered", False):
                levels[at] = dtype.categories
                ordered.add(at)
            elif pd.api.types.infer_dtype(column) not in NUMBERS:
                levels[at] = pd.Index(sorted(column.dropna().unique(), key=str), dtype=object)
        return cls(levels, ordered)

    def apply(self, X: Any, n_columns: int | None = None) -> Any:
        """`X` with numbers in those columns. One of the wrong width is left to be refused."""
        if not self.levels or np.ndim(X) != 2 or np.shape(X)[1] != (n_columns or np.shape(X)[1]):
            return X
        frame = X.copy() if isinstance(X, pd.DataFrame) else pd.DataFrame(X)
        for at, levels in self.levels.items():
            column = frame.iloc[:, at]
            codes = levels.get_indexer(column.astype(object)).astype(float)
            codes[codes < 0] = np.nan if at in self.ordered else len(levels) + 1
            codes[column.isna().to_numpy()] = np.nan if at in self.ordered else len(levels)
            frame.isetitem(at, codes)
        return frame

    def level_starts(self, n_columns: int) -> Array:
        """Where each column's unordered levels begin among all of them, then their number."""
        counts = np.zeros(n_columns + 1, np.int64)
        for at in self.levels.keys() - self.ordered:
            counts[at + 1] = len(self.levels[at]) + 2
        return np.cumsum(counts)
