"""Likeness between neighbouring areas: Moran's I, and the spatial error model."""

from dataclasses import dataclass
from statistics import NormalDist
from typing import Any

import numpy as np
import pandas as pd

from analysis.counties.data.areas import AreaTable
from analysis.models.arrays import Array
from analysis.models.folds import Rows
from analysis.runtime.cache import cached


@dataclass(frozen=True, eq=False)
class Likeness:
    """`values` has each mapped area's mean target and residual, and `moran` their I and p."""

    areas: AreaTable
    values: pd.DataFrame
    moran: pd.DataFrame
    pairs: int


def neighbouring_rows(areas: AreaTable) -> Rows | None:
    """Each pair of rows whose areas touch, within a year."""
    if (pairs := areas.neighbours) is None:
        return None
    year = areas.year.to_numpy() if areas.year is not None and areas.n_years > 1 else 0
    rows = pd.DataFrame({"area": areas.codes, "year": year, "row": np.arange(len(areas))})
    sides = pd.DataFrame(pairs, columns=["area", "other"]).merge(rows, on="area")
    both = sides.merge(rows, left_on=["other", "year"], right_on=["area", "year"])
    return both[["row_x", "row_y"]].to_numpy()


def pairs_among(pairs: Rows, kept: np.ndarray) -> Rows:
    """The pairs whose two sides are kept, numbered as the kept ones are."""
    return (np.cumsum(kept) - 1)[pairs[kept[pairs].all(axis=1)]]


def averaging_matrix(pairs: Rows, size: int) -> Any:
    """The sparse matrix that gives the mean of each row's neighbours, or 0 if it has none."""
    from scipy import sparse

    own, other = np.concatenate([pairs, pairs[:, ::-1]]).T
    return sparse.csc_array((1 / np.bincount(own)[own], (own, other)), (size, size))


def error_likeness(basis: Array, y: Array, average: Any) -> float:
    """The share of its neighbours' mean error that each error carries, from 0 to 0.99.

    It maximises the restricted likelihood, since the plain one falls short with many terms.
    """
    from scipy import optimize, sparse
    from scipy.sparse.linalg import splu

    n, width = basis.shape
    residuals = y - basis @ (basis.T @ y)
    if not residuals.any():
        return 0.0
    own = np.column_stack([basis, residuals / np.linalg.norm(residuals)])
    near = average @ own
    squares, cross, near_squares = own.T @ own, own.T @ near, near.T @ near

    def deviance(share: float) -> float:
        gram = squares - share * (cross + cross.T) + share**2 * near_squares
        *terms, error = np.log(np.linalg.cholesky(gram + 1e-12 * np.eye(width + 1)).diagonal())
        factors = splu(sparse.eye_array(n, format="csc") - share * average, "MMD_AT_PLUS_A")
        return sum(terms) + (n - width) * error - np.log(np.abs(factors.U.diagonal())).sum()

    return float(optimize.minimize_scalar(deviance, bounds=(0, 0.99), options={"xatol": 1e-3}).x)


def morans_i(values: Array, pairs: Rows) -> dict[str, float]:
    """Moran's I on row-standardised weights, and the one-sided p of so high a value.

    The p-value uses Cliff and Ord's moments of I over all shufflings of the values.
    """
    n, z = len(values), values - values.mean()
    if n < 4 or not len(pairs) or not z.any():
        return {"I": np.nan, "p": np.nan}
    weights = averaging_matrix(pairs, n)
    s0, s1 = weights.sum(), (weights + weights.T).power(2).sum() / 2
    s2 = np.square(weights.sum(axis=0) + weights.sum(axis=1)).sum()
    statistic = n / s0 * (z @ (weights @ z)) / (z @ z)

    expected, kurtosis = -1 / (n - 1), n * (z**4).sum() / (z @ z) ** 2
    plain = n * ((n * n - 3 * n + 3) * s1 - n * s2 + 3 * s0**2)
    tails = kurtosis * ((n * n - n) * s1 - 2 * n * s2 + 6 * s0**2)
    variance = (plain - tails) / ((n - 1) * (n - 2) * (n - 3) * s0**2) - expected**2
    score = (statistic - expected) / np.sqrt(max(variance, 1e-12))
    return {"I": float(statistic), "p": NormalDist().cdf(-score)}


@cached
def measure_likeness(areas: AreaTable, predicted: Array) -> Likeness:
    """An area with several rows counts once, by their mean."""
    assert areas.shapes is not None and (neighbours := areas.neighbours) is not None
    rows = pd.DataFrame({"target": areas.y, "residual": areas.y - predicted})
    values = rows.groupby(areas.area.to_numpy()).mean()
    mapped = values.index.isin(areas.shapes)
    values, pairs = values[mapped], pairs_among(neighbours, mapped)
    moran = {name: morans_i(column.to_numpy(), pairs) for name, column in values.items()}
    return Likeness(areas, values, pd.DataFrame(moran).T, len(pairs))
