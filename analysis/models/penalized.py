"""Elastic-net regression with glmnet's conventions, as scikit-learn estimators."""

from collections.abc import Sequence
from dataclasses import dataclass
from numbers import Integral, Real
from typing import Any, Literal, Self

import numpy as np
from joblib import Parallel, delayed
from numpy.typing import ArrayLike
from scipy.special import expit
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.model_selection import check_cv
from sklearn.utils import check_scalar
from sklearn.utils.validation import _check_sample_weight, check_is_fitted, validate_data

from analysis.models.arrays import Array
from analysis.models.binary import BinaryClassifier
from analysis.models.folds import deal_folds, splits
from analysis.models.paths import LeastSquares, LogLoss, Path, Problem
from analysis.models.threads import serial_blas

# The largest last step of a standardised coefficient; the error left is far smaller.
FOLD_TOLERANCE, PATH_TOLERANCE, FINAL_TOLERANCE = 1e-3, 2e-4, 1e-9
ROWS_WORTH_THREADS = 100_000


@dataclass(frozen=True)
class PenaltyPath:
    """One mixture's path, with the cross-validated loss (squared error or log-loss) along it."""

    mixture: float
    penalties: Array
    coef: Array
    loss: Array
    standard_error: Array

    @property
    def best(self) -> int:
        """Where the loss is least."""
        return int(self.loss.argmin())

    @property
    def one_se(self) -> int:
        """The largest penalty within one standard error of the least loss."""
        return int(np.argmax(self.loss <= self.loss[self.best] + self.standard_error[self.best]))


SHARED_DOC = """Parameters
    ----------
    mixture : float or list of floats
        The lasso's share of the penalty, or several to choose among.
    penalty : float, optional
        Left out, it is cross-validated along glmnet's path. A path whose best point is its last
        goes on until the fit stops improving.
    cv : int, splitter or iterable of splits
        A number of folds is shuffled by `random_state`, and a classifier's are stratified.
    rule : {"min", "1se"}
        Take the least loss, or the largest penalty within one standard error of it.
    random_state : int, optional
        Shuffles the folds.

    Attributes
    ----------
    coef_, intercept_ : ndarray, float
        On the columns' own scale.
    mixture_, penalty_ : float
        Those of the final fit.
    paths_, path_ : list of PenaltyPath, PenaltyPath
        After cross-validation, each mixture's path and the chosen one."""


class _ElasticNet(BaseEstimator):
    def __init__(
        self,
        mixture: float | Sequence[float] = 1.0,
        penalty: float | None = None,
        *,
        cv: Any = 10,
        rule: Literal["min", "1se"] = "min",
        random_state: int | None = None,
    ) -> None:
        self.mixture = mixture
        self.penalty = penalty
        self.cv = cv
        self.rule = rule
        self.random_state = random_state

    def _fit(self, kind: type[Problem], X: Array, y: Array, weights: Array) -> Self:
        mixtures = [
            float(check_scalar(value, "mixture", Real, min_val=0, max_val=1))
            for value in np.atleast_1d(self.mixture)
        ]
        if self.rule not in ("min", "1se"):
            raise ValueError(f"rule={self.rule!r}: give 'min' or '1se'.")
        if self.penalty is not None:
            check_scalar(self.penalty, "penalty", Real, min_val=0)
        columns = np.ascontiguousarray(X.T)
        with serial_blas():
            problem = kind(columns, y, weights)
            if self.penalty is None or len(mixtures) > 1:
                folds = _Folds(kind, columns, y, weights, self._splits(kind, X, y))
                self.paths_ = self._cross_validate(problem, folds, mixtures)
                self.path_ = min(self.paths_, key=lambda path: path.loss.min())
                chosen = self.path_.best if self.rule == "min" else self.path_.one_se
                self.mixture_, self.penalty_ = self.path_.mixture, self.path_.penalties[chosen]
            else:
                self.mixture_, self.penalty_ = mixtures[0], self.penalty
            self.penalty_ = float(self.penalty_)
            approach = _approach(problem, self.mixture_, self.penalty_)
            solution = problem.solve(approach, self.mixture_, FINAL_TOLERANCE)[-1]
        self.intercept_, self.coef_ = float(solution[0]), solution[1:]
        return self

    def _splits(self, kind: type[Problem], X: Array, y: Array) -> list[tuple[Array, Array]]:
        if not isinstance(self.cv, Integral):
            return list(check_cv(self.cv).split(X, y))
        strata = y if kind is LogLoss else None
        return splits(deal_folds(len(y), int(self.cv), self.random_state, strata))

    def _cross_validate(
        self, problem: Problem, folds: "_Folds", mixtures: list[float]
    ) -> list[PenaltyPath]:
        if self.penalty is not None:
            only = np.array([float(self.penalty)])
            fits = {each: problem.solve(only, each, PATH_TOLERANCE) for each in mixtures}
            return [*folds.score({each: Path(only, fits[each], True) for each in fits}).values()]

        paths = {mixture: problem.path(mixture, PATH_TOLERANCE) for mixture in mixtures}
        scored = folds.score(paths)
        longer = {
            mixture: problem.path(mixture, PATH_TOLERANCE, until_settled=True)
            for mixture, path in paths.items()
            if not path.is_settled and scored[mixture].best == len(path.penalties) - 1
        }
        return [*(scored | folds.score(longer) if longer else scored).values()]

    def _linear_predictor(self, X: ArrayLike) -> Array:
        check_is_fitted(self)
        return validate_data(self, X, dtype=np.float64, reset=False) @ self.coef_ + self.intercept_


@dataclass(frozen=True)
class _Folds:
    """The rows of a fit, and their splits. Each fold standardises on its own rows."""

    kind: type[Problem]
    columns: Array
    y: Array
    weights: Array
    splits: list[tuple[Array, Array]]

    def score(self, paths: dict[float, Path]) -> dict[float, PenaltyPath]:
        """Each mixture's held-out loss along its path. A fold counts by its weight."""
        weighed = [(train, test) for train, test in self.splits if self.weights[test].any()]
        threads = -1 if len(self.y) * len(paths) >= ROWS_WORTH_THREADS else 1
        run = Parallel(threads, require="sharedmem")
        by_fold = run(delayed(self._losses)(paths, *split) for split in weighed)

        sizes, scored = [self.weights[test].sum() for _, test in weighed], {}
        for (mixture, path), losses in zip(paths.items(), zip(*by_fold, strict=True), strict=True):
            mean = np.average(losses, axis=0, weights=sizes)
            variance = np.average((losses - mean) ** 2, axis=0, weights=sizes)
            error = np.sqrt(variance / max(len(sizes) - 1, 1))
            coef = path.solutions[:, 1:]
            scored[mixture] = PenaltyPath(mixture, path.penalties, coef, mean, error)
        return scored

    def _losses(self, paths: dict[float, Path], train: Array, test: Array) -> list[Array]:
        fold, held_out, losses = self._problem(train), self.columns[:, test], []
        shares = self.weights[test] / self.weights[test].sum()
        for mixture, path in paths.items():
            fits = fold.solve(path.penalties, mixture, FOLD_TOLERANCE, near=path.solutions)
            losses.append(fold.losses(self.y[test], fits[:, 1:] @ held_out + fits[:, :1]) @ shares)
        return losses

    def _problem(self, rows: Array) -> Problem:
        y, weights = self.y[rows], self.weights[rows]
        if not weights.any():
            raise ValueError("A training fold has no weight; give more rows a weight above zero.")
        if self.kind is LogLoss and np.ptp(y[weights > 0]) == 0:
            raise ValueError("A training fold holds one class only; give more rows of each.")
        return self.kind(self.columns.take(rows, axis=1), y, weights)


def _approach(problem: Problem, mixture: float, penalty: float) -> Array:
    """A few larger penalties to warm up on, then the one wanted."""
    grid = problem.grid(mixture)[::20]
    return np.r_[grid[grid > penalty], penalty]


class PenalizedLinear(RegressorMixin, _ElasticNet):
    __doc__ = f"""Elastic-net linear regression, with the values of R's glmnet.

    Minimises RSS/2n + penalty * (mixture |b|_1 + (1 - mixture) |b|^2 / 2s), where b is on
    predictors standardised with the population sd, and s is the population sd of y.

    {SHARED_DOC}

    Examples
    --------
    >>> PenalizedLinear(penalty=0.5).fit([[-1], [1]], [0, 4]).coef_
    array([1.5])
    """

    def fit(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        """Fit the model. A weight of 2 counts as two copies of a row, as in glmnet."""
        table, target = validate_data(
            self, X, y, dtype=np.float64, y_numeric=True, ensure_min_samples=2
        )
        weights = _check_sample_weight(sample_weight, table, ensure_non_negative=True)
        return self._fit(LeastSquares, table, target.astype(float), weights)

    def predict(self, X: ArrayLike) -> Array:
        """Each row's expected value."""
        return self._linear_predictor(X)


class PenalizedLogistic(BinaryClassifier, _ElasticNet):
    __doc__ = f"""Elastic-net logistic regression for two classes, with the values of R's glmnet.

    Minimises mean log-loss + penalty * (mixture |b|_1 + (1 - mixture) |b|^2 / 2), where b is on
    predictors standardised with the population sd.

    {SHARED_DOC}

    Examples
    --------
    >>> model = PenalizedLogistic(penalty=0.25).fit([[-1], [1]], ["no", "yes"])
    >>> model.predict_proba([[1]]).round(2)
    array([[0.25, 0.75]])
    """

    def fit(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        """Fit the model. A weight of 2 counts as two copies of a row, as in glmnet."""
        table, target = validate_data(self, X, y, dtype=np.float64)
        weights = _check_sample_weight(sample_weight, table, ensure_non_negative=True)
        self._encode(target[weights > 0])
        return self._fit(LogLoss, table, (target == self.classes_[1]).astype(float), weights)

    def decision_function(self, X: ArrayLike) -> Array:
        """The log-odds of the second class."""
        return self._linear_predictor(X)

    def _probability(self, X: ArrayLike) -> Array:
        return expit(self.decision_function(X))
