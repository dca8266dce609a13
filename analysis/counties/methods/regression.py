"""Least squares, with intervals that allow for unequal, clustered and neighbouring errors."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from analysis.counties.methods.fitting import independent
from analysis.counties.methods.spatial import averaging_matrix, error_likeness, pairs_among
from analysis.models.arrays import Array
from analysis.models.folds import Rows
from analysis.runtime.errors import InputError

INTERCEPT, LEVEL, MANY_AREAS = "(intercept)", 0.05, 500


@dataclass(frozen=True, eq=False)
class Design:
    """What a regression is fitted to. `columns` has a row for each term; `areas` are codes.

    `neighbours` are pairs of rows whose errors may be alike. `likeness` says how, if it is known.
    """

    columns: Array
    names: list[str]
    y: Array
    areas: Rows
    neighbours: Rows | None = None
    likeness: float | None = None

    def rows(self, kept: np.ndarray) -> "Design":
        pairs = None if self.neighbours is None else pairs_among(self.neighbours, kept)
        parts = {"columns": self.columns[:, kept], "y": self.y[kept], "areas": self.areas[kept]}
        return replace(self, neighbours=pairs, **parts)

    def terms(self, kept: list[int]) -> "Design":
        return replace(self, columns=self.columns[kept], names=[self.names[at] for at in kept])


@dataclass(frozen=True, eq=False)
class Estimates:
    """A fit in numbers. `terms` has each coefficient's estimate, low, high and p."""

    terms: pd.DataFrame
    allows_for: list[str]
    r2: float
    adj_r2: float
    aic: float


def goodness_of_fit(y: Array, residuals: Array, size: float) -> dict[str, float]:
    """R², adjusted R² and AIC of a model with `size` parameters."""
    n, total = len(y), y.var() or 1.0
    unexplained = max(np.square(residuals).mean(), 1e-30 * total)
    adjusted = 1 - unexplained / total * (n - 1) / (n - size) if n > size else np.nan
    aic = n * (np.log(2 * np.pi * unexplained) + 1) + 2 * size
    return {"r2": 1 - unexplained / total, "adj_r2": adjusted, "aic": aic}


def holm(p: pd.Series, tests: int) -> pd.Series:
    """P-values adjusted for the number of tests. Those not listed count as the weakest."""
    ordered = p.dropna().sort_values()
    adjusted = (ordered * (tests - np.arange(len(ordered)))).cummax()
    return adjusted.clip(upper=1).reindex(p.index)


class LinearFit:
    """A fit on the `kept` terms, standardised. The others were determined by these.

    With neighbours, each row first loses the share of their mean that makes the errors unrelated.
    `basis` and `residuals` are of those filtered rows, and `fitted` of the rows as they were.
    """

    def __init__(self, design: Design) -> None:
        columns, y = design.columns, design.y
        centre = columns.mean(axis=1)
        scale = np.where(np.ptp(columns, axis=1) > 0, columns.std(axis=1), np.inf)
        standard = (columns.T - centre) / scale
        self.kept = independent(standard.T @ standard / len(y), np.arange(len(columns)))
        self.spare_rows = len(y) - len(self.kept) - 1
        if self.spare_rows < 1:
            raise InputError(f"{len(y)} rows are too few for {len(self.kept)} terms. Remove some.")
        self.centre, self.scale = centre[self.kept], scale[self.kept]
        self.standard = np.column_stack([np.ones(len(y)), standard[:, self.kept]])
        self.basis, self._triangle = np.linalg.qr(self.standard)

        if design.neighbours is not None and len(design.neighbours):
            average, share = averaging_matrix(design.neighbours, len(y)), design.likeness
            share = error_likeness(self.basis, y, average) if share is None else share
            design, y = replace(design, likeness=share), y - share * (average @ y)
            filtered = self.standard - share * (average @ self.standard)
            self.basis, self._triangle = np.linalg.qr(filtered)
        self.design, self.codes = design, np.unique(design.areas, return_inverse=True)[1]
        self.weights = np.linalg.solve(self._triangle, self.basis.T @ y)
        self.residuals = y - self.basis @ (self.basis.T @ y)
        self.fitted = self.standard @ self.weights
        self.variance = float(self.residuals @ self.residuals) / self.spare_rows

    def effects(self, steps: Array, names: list[str], level: float = LEVEL) -> pd.DataFrame:
        """The response's change, with its interval, for each row of changes in the terms."""
        contrasts = np.column_stack([np.zeros(len(steps)), steps[:, self.kept] / self.scale])
        return self._estimate(contrasts, names, level)

    def coefficients(self, level: float = LEVEL) -> pd.DataFrame:
        origin = np.r_[1, -self.centre / self.scale][None]
        slopes = self.effects(np.eye(len(self.design.names)), self.design.names, level)
        return pd.concat([self._estimate(origin, [INTERCEPT], level), slopes])

    def last_p(self) -> float:
        """The p-value of the last term."""
        return self.effects(np.eye(len(self.design.names))[-1:], [""])["p"].iloc[0]

    def estimates(self, level: float = LEVEL) -> Estimates:
        y, errors = self.design.y, ["unequal errors"]
        errors += ["an area's rows being alike"] * int(self.codes.max() + 1 < len(y))
        errors += ["neighbours being alike"] * (self.design.likeness is not None)
        goodness = goodness_of_fit(y, y - self.fitted, len(self.kept) + 1)
        return Estimates(self.coefficients(level), errors, **goodness)

    def by_area(self, rows: Array) -> Array:
        """The sum of each area's rows."""
        order, starts = self._layout
        return np.add.reduceat(rows[order], starts)

    def lifted(self, power: float) -> Array:
        """Each area's rows of the basis, times (I - H) to this power, where H is its leverage."""
        (order, starts), width = self._layout, self.basis.shape[1]
        sizes, lifted = np.bincount(self.codes), np.empty_like(self.basis)
        for size in np.unique(sizes):
            rows = order[starts[sizes == size, None] + np.arange(size)]
            part = self.basis[rows]
            # The two forms are equal; the smaller matrix is the faster.
            leverage, axes = np.linalg.eigh(part @ part.mT if size < width else part.mT @ part)
            # What an area alone determines leaves no residual to learn from.
            factor = np.where(leverage < 1 - 1e-6, np.maximum(1 - leverage, 1e-6) ** power, 0)
            lift = (axes * factor[:, None]) @ axes.mT
            lifted[rows] = lift @ part if size < width else part @ lift
        return lifted

    @cached_property
    def _layout(self) -> tuple[Rows, Rows]:
        sizes = np.bincount(self.codes)
        return np.argsort(self.codes, kind="stable"), np.cumsum(sizes) - sizes

    @cached_property
    def _unbiased(self) -> Array:
        return self.lifted(-0.5)

    @cached_property
    def _visible(self) -> Array:
        return self.lifted(0)

    def _estimate(self, contrasts: Array, names: list[str], level: float) -> pd.DataFrame:
        """Bell and McCaffrey's robust variance (HC2, or CR2 by area) and degrees of freedom.

        A robust variance is noisy, and is most often wrong by being small. So it is never taken
        below that of equal errors with one correlation inside every area.
        """
        from scipy.special import stdtr, stdtrit

        direction = np.linalg.solve(self._triangle.T, contrasts.T)
        pull, raised = self.basis @ direction, self._unbiased @ direction
        robust = np.square(self.by_area(raised * self.residuals[:, None])).sum(axis=0)
        alone, together = np.square(pull).sum(axis=0), np.square(self.by_area(pull)).sum(axis=0)
        plain = self.variance * alone + self._covariance() * (together - alone)
        error = np.sqrt(np.maximum(np.maximum(robust, plain), 1e-300))

        # An estimate that rests mostly on one area has no error that the data can show.
        shown = self.by_area(np.square(self._visible @ direction))
        freedom = np.where(shown.sum(axis=0) > alone / 2, self._freedom(raised, shown), np.nan)
        estimate = np.where(contrasts.any(axis=1), contrasts @ self.weights, np.nan)
        reach, p = (
            -stdtrit(freedom, level / 2) * error,
            2 * stdtr(freedom, -np.abs(estimate) / error),
        )
        columns = {"estimate": estimate, "low": estimate - reach, "high": estimate + reach, "p": p}
        return pd.DataFrame(columns, names)

    def _covariance(self) -> float:
        """Of two errors of one area. The areas' sums of residuals vary more, the larger it is."""
        n = len(self.codes)
        others = (np.bincount(self.codes) ** 2).sum() / n - 1
        spare = n - np.square(self.by_area(self.basis)).sum()
        between = np.square(self.by_area(self.residuals)).sum() / max(spare, 1)
        return max(between - self.variance, 0) / others if others else 0.0

    def _freedom(self, raised: Array, shown: Array) -> Array:
        """Satterthwaite's: few if a few areas carry the estimate. `shown` is what each carries."""
        total, squares = np.maximum(shown.sum(axis=0), 1e-150), np.square(shown).sum(axis=0)
        if len(shown) > MANY_AREAS:
            # The overlap between areas is then small, and nearly that of equal ones.
            squares += total**2 * (1 / self.spare_rows - 1 / len(self.codes))
        else:
            for at, column in enumerate(raised.T):
                overlap = self.by_area(self.basis * column[:, None])
                overlap = overlap @ overlap.T
                np.fill_diagonal(overlap, 0)
                squares[at] += np.square(overlap).sum()
        return np.maximum(total**2 / np.maximum(squares, 1e-300), 1)
