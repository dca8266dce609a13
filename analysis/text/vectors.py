"""Rows of numbers, partly dense and partly sparse, whose dot product is a likeness."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from scipy.sparse import csr_array, issparse


@dataclass(frozen=True, eq=False)
class Vectors:
    """Rows with dense and sparse columns. Two rows' dot product runs over both.

    Attributes
    ----------
    dense : ndarray
        float32, in C order.
    sparse : csr_array
        float32.
    """

    dense: np.ndarray
    sparse: csr_array

    @classmethod
    def of(cls, dense: np.ndarray | None = None, sparse: csr_array | None = None) -> Self:
        """From either part, or both."""
        rows = next(part.shape[0] for part in (dense, sparse) if part is not None)
        dense = np.empty((rows, 0)) if dense is None else dense
        sparse = csr_array((rows, 0) if sparse is None else sparse, dtype=np.float32)
        return cls(np.ascontiguousarray(dense, np.float32), sparse)

    def __len__(self) -> int:
        return len(self.dense)

    def __getitem__(self, rows: np.ndarray | slice) -> "Vectors":
        return Vectors(self.dense[rows], self.sparse[rows])

    def dot(self, first: np.ndarray, second: np.ndarray) -> np.ndarray:
        """The dot product of row `first[i]` with row `second[i]`, for each i."""
        dense = np.einsum("ij,ij->i", self.dense[first], self.dense[second])
        return dense + self.sparse[first].multiply(self.sparse[second]).sum(axis=1)


def unit_rows(rows: Any) -> Any:
    """Scale each row of an array or a CSR matrix to length 1, in place. Rows of zeros stay."""
    squares = (rows * rows).sum(axis=1) if issparse(rows) else np.einsum("ij,ij->i", rows, rows)
    lengths = np.sqrt(np.where(squares > 0, squares, 1))
    if issparse(rows):
        rows.data /= np.repeat(lengths, np.diff(rows.indptr))
    else:
        rows /= lengths[:, None]
    return rows
