"""Logistic regression on a smooth curve of each column, with the smoothness learned in the fit."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.interpolate import BSpline
from scipy.special import expit
from sklearn.utils.validation import _check_sample_weight, check_is_fitted, validate_data

from analysis.models.arrays import Array, varies
from analysis.models.binary import BinaryClassifier
from analysis.models.threads import serial_blas

# The prior sd of a standardised straight-line effect is 3; it only matters if classes separate.
LINE_PRECISION = 1 / 9
PRECISION_RANGE = (1e-2, 1e7)
MAX_ROUNDS, UPDATES_PER_ROUND = 30, 12
LEAST_GAIN = 1e-2
ROWS_AT_ONCE = 4096


@dataclass(frozen=True)
class _View:
    """One column mapped to between 0 and 1: as it is, or logged after adding `offset`."""

    column: int
    low: float
    high: float
    typical: float
    segments: int  # of its spline; 0 for a straight line
    offset: float | None = None

    def __call__(self, table: Array) -> Array:
        """Beyond the training range the curve stays level."""
        filled = np.nan_to_num(table[:, self.column], nan=self.typical)
        values = np.r_[self.low, self.high, np.clip(filled, self.low, self.high)]
        if self.offset is not None:
            values = np.log(values + self.offset)
        return (values[2:] - values[0]) / ((values[1] - values[0]) or 1)


def _views(column: int, table: Array, weights: Array, segments: int) -> list[_View]:
    """The column's main view first. A distance is seen logged, and more coarsely as it is."""
    known = ~np.isnan(table[:, column])
    values = table[known, column]
    if not (known.any() and varies(values)):
        return [_View(column, 0, 0, 0, 0)]
    mean = float(np.average(values, weights=weights[known]))
    plain = _View(column, values.min(), values.max(), mean, segments)
    if len(np.unique(values)) <= 3:
        return [replace(plain, segments=0)]
    if plain.low < 0:
        return [plain]
    # Zero sits just below the smallest value recorded, unless that is only rounding error.
    offset = max(values[values > 0].min(), 1e-6 * mean)
    return [replace(plain, offset=offset), replace(plain, segments=max(segments // 4, 1))]


class AdditiveLogistic(BinaryClassifier):
    """Log-odds as a sum of penalised cubic splines of the columns.

    A non-negative column gets one curve on its logarithm, which resolves small distances, and one
    on its own scale. A column with at most three values gets a straight line, and a missing value
    an effect of its own. Each curve has its own penalty.

    Every penalty maximises the Laplace approximation to the marginal likelihood, by
    Fellner-Schall updates, so there is nothing to tune and no inner cross-validation.

    Parameters
    ----------
    segments : int
        The number of pieces in each curve.

    Examples
    --------
    >>> X = [[value] for value in range(-50, 51)]
    >>> model = AdditiveLogistic().fit(X, [abs(value) < 20 for [value] in X])
    >>> model.predict([[-40], [0], [40]]).tolist()
    [False, True, False]
    """

    def __init__(self, segments: int = 16) -> None:
        self.segments = segments

    def fit(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        """Fit the curves and their penalties. A weight of 2 counts as two copies of a row."""
        table, target = validate_data(self, X, y, dtype=np.float64, ensure_all_finite="allow-nan")
        weights = _check_sample_weight(sample_weight, table, ensure_non_negative=True)
        table, target, weights = table[weights > 0], target[weights > 0], weights[weights > 0]
        labels = self._encode(target)

        views = [_views(j, table, weights, self.segments) for j in range(table.shape[1])]
        self._views = [each[0] for each in views] + [more for each in views for more in each[1:]]
        self._gapped = np.isnan(table).any(axis=0)
        units = np.column_stack([view(table) for view in self._views])
        self._centre = np.average(units, axis=0, weights=weights)
        variance = np.average((units - self._centre) ** 2, axis=0, weights=weights)
        self._spread = np.sqrt(np.where(variance > 1e-20, variance, 1))

        widths = [block.shape[1] for block in self._blocks(table[:1])]
        design = np.empty((len(table), sum(widths)))
        for start in range(0, len(table), ROWS_AT_ONCE):
            rows = slice(start, start + ROWS_AT_ONCE)
            np.concatenate(self._blocks(table[rows]), axis=1, out=design[rows])
        with serial_blas():
            self._coef = _fit_with_learned_penalties(design, widths, labels, weights)
        return self

    def decision_function(self, X: ArrayLike) -> Array:
        """The log-odds of the second class."""
        check_is_fitted(self)
        table = validate_data(self, X, dtype="f8", ensure_all_finite="allow-nan", reset=False)
        chunks = np.array_split(table, len(table) // ROWS_AT_ONCE + 1)
        with serial_blas():
            return np.concatenate([np.hstack(self._blocks(rows)) @ self._coef for rows in chunks])

    @property
    def intercept_(self) -> float:
        """The log-odds that no column accounts for."""
        return float(self._coef[0])

    def contributions(self, X: ArrayLike) -> Array:
        """Each column's part of each row's log-odds, which is their sum plus `intercept_`."""
        check_is_fitted(self)
        table = validate_data(self, X, dtype="f8", ensure_all_finite="allow-nan", reset=False)
        # The column behind each coefficient but the intercept, in the order of `_blocks`.
        columns = np.arange(table.shape[1])
        owners = [*columns, *columns[self._gapped]]
        owners += [view.column for view in self._views[len(columns) :]]
        for view in self._views:
            owners += [view.column] * (view.segments + 1 if view.segments else 0)
        split = self._coef[1:, None] * np.equal.outer(owners, columns)
        chunks = np.array_split(table, len(table) // ROWS_AT_ONCE + 1)
        with serial_blas():
            return np.vstack([np.hstack(self._blocks(rows))[:, 1:] @ split for rows in chunks])

    def _probability(self, X: ArrayLike) -> Array:
        return expit(self.decision_function(X))

    def _blocks(self, table: Array) -> list[Array]:
        """The terms with a fixed penalty, then each group that shares a learned one."""
        units = np.column_stack([view(table) for view in self._views])
        lines, n_columns = (units - self._centre) / self._spread, table.shape[1]
        main, gaps = lines[:, :n_columns], np.isnan(table[:, self._gapped])
        blocks = [np.column_stack([np.ones(len(table)), main, gaps])]
        blocks += [line[:, None] for line in lines.T[n_columns:]]
        curved = [(j, view.segments) for j, view in enumerate(self._views) if view.segments]
        return blocks + [_bends(segments)(units[:, j]) for j, segments in curved]

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags


def _bends(segments: int) -> BSpline:
    """Cubic B-splines on 0 to 1, recombined so that a ridge penalises their second differences."""
    differences = np.diff(np.eye(segments + 3), 2, axis=0)
    return BSpline(np.arange(-3, segments + 4) / segments, np.linalg.pinv(differences), 3)


def _gram(design: Array, weights: Array) -> Array:
    """Summed over a few rows at a time, which stay in the processor's cache."""
    gram, roots = np.zeros((design.shape[1],) * 2), np.sqrt(weights)[:, None]
    for start in range(0, len(design), 512):
        weighted = design[start : start + 512] * roots[start : start + 512]
        gram += weighted.T @ weighted
    return gram


def _fit_with_learned_penalties(
    design: Array, widths: list[int], y: Array, weights: Array
) -> Array:
    """Newton steps on the coefficients, with updates of each block's penalty between them.

    The updates need only the step's quadratic, so several are made for each pass over the rows.
    """
    block_of = np.repeat(np.arange(len(widths)), widths)
    precision = np.r_[LINE_PRECISION, np.full(len(widths) - 1, 10.0)]
    coef, share = np.zeros(design.shape[1]), np.average(y, weights=weights)
    coef[0] = np.log(share / (1 - share))
    scores = design @ coef

    def objective(candidate: Array, scores: Array) -> float:
        return weights @ (np.logaddexp(0, scores) - y * scores) + ridge @ candidate**2 / 2

    for _ in range(MAX_ROUNDS):
        fitted = expit(scores)
        gram = _gram(design, weights * fitted * (1 - fitted))
        likelihood_slope = (weights * (y - fitted)) @ design
        for update in range(UPDATES_PER_ROUND + 1):
            ridge = np.r_[1e-6, precision[block_of[1:]]]
            covariance = np.linalg.inv(gram + np.diag(ridge))
            slope = likelihood_slope - ridge * coef
            step = covariance @ slope
            gain = slope @ step
            # Penalties learned from a fit that is still far off would be wrong.
            if gain > 10 or update == UPDATES_PER_ROUND:
                break
            freedom = np.bincount(block_of, 1 - ridge * np.diag(covariance))
            size = np.bincount(block_of, (coef + step) ** 2) + 1e-30
            precision[1:] = np.clip(freedom / size, *PRECISION_RANGE)[1:]

        before, shift = objective(coef, scores), design @ step
        while objective(coef + step, scores + shift) > before + 1e-9 * abs(before):
            step, shift = step / 2, shift / 2
        coef, scores = coef + step, scores + shift
        if gain < LEAST_GAIN:
            break
    return coef
