"""Fit one rung of the ladder to some rows. Every choice is made from those rows alone."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

import numpy as np

from analysis.counties.methods.terms import Response, Term
from analysis.models.arrays import Array
from analysis.models.folds import Rows, deal_folds, splits

if TYPE_CHECKING:  # These load Numba, which a render from the cache can do without.
    from analysis.models.paths import LeastSquares

MIXTURE, INNER_FOLDS, FAR_FENCE = 0.5, 5, 3
PATH_TOLERANCE, FINAL_TOLERANCE, ALIASED = 1e-3, 1e-6, 1e-9


@dataclass(frozen=True)
class Rung:
    """A model: the terms that it may use, and how it chooses among them."""

    name: str
    response: Response
    terms: tuple[Term, ...]
    method: Literal["mean", "one", "two", "all", "backward", "net"]


@dataclass(frozen=True, eq=False)
class Fit:
    """`weights` are coefficients of standardised terms, which are kept within `low` and `high`."""

    problem: "LeastSquares"
    weights: Array
    low: Array | float = -np.inf
    high: Array | float = np.inf
    penalty: float = 0.0

    @property
    def used(self) -> Rows:
        return np.flatnonzero(self.weights)

    def scores(self, columns: Array, weights: Array) -> tuple[Array, Array]:
        """The scores of new rows and the training residuals, for one or more sets of weights."""
        problem, mean = self.problem, self.problem.y.mean()
        standard = (np.clip(columns, self.low, self.high).T - problem.centre) / problem.scale
        return mean + weights @ standard.T, problem.y - mean - weights @ problem.design[1:]

    def degrees_of_freedom(self) -> float:
        """The number of terms; for a net, the smaller number that its shrinkage amounts to."""
        if not self.penalty:
            return len(self.used)
        spectrum = np.linalg.eigvalsh(self.problem.gram[np.ix_(self.used, self.used)])
        return float((spectrum / (spectrum + self._ridge)).sum())

    @property
    def _ridge(self) -> float:
        return self.penalty * (1 - MIXTURE) / (self.problem.y.std() or 1.0)

    def without(self, dropped: list[Rows]) -> Array:
        """The weights refitted without each set of terms, at the same penalty."""
        gram, used = self.problem.gram, self.used
        refits = np.tile(self.weights, (len(dropped), 1))
        inverse = np.zeros_like(gram)
        if not self.penalty:
            inverse[np.ix_(used, used)] = np.linalg.inv(gram[np.ix_(used, used)])
        for weights, terms in zip(refits, dropped, strict=True):
            gone = terms[weights[terms] != 0]
            if len(gone) and self.penalty:
                self.descend(weights, terms)
            elif len(gone):
                weights -= inverse[:, gone] @ np.linalg.solve(
                    inverse[np.ix_(gone, gone)], weights[gone]
                )
        return refits

    def descend(self, weights: Array, barred: Rows) -> None:
        """Move `weights` to the net's exact solution, with the barred terms held at zero."""
        from analysis.models.descent import descend

        gram, ones = self.problem.gram, np.ones(len(weights))
        lasso = self.penalty * MIXTURE * ones
        lasso[barred] = np.inf
        slope, tolerance = (
            self.problem.null_slope - gram @ weights,
            FINAL_TOLERANCE * (self.problem.y.std() or 1.0),
        )
        descend(gram, slope, weights, lasso, self._ridge * ones, tolerance)


def fit_rung(rung: Rung, columns: Array, y: Array, areas: Rows, seed: int) -> Fit:
    """`columns` has a row for each of the rung's terms, and `y` is the target on its own scale."""
    from analysis.models.paths import LeastSquares

    response = rung.response.of(y)
    if rung.method == "net":
        return _fit_net(columns, response, areas, seed)
    problem = LeastSquares(columns, response)
    gram, slope = problem.gram, problem.null_slope
    if rung.method == "mean":
        return Fit(problem, np.zeros(len(gram)))
    if rung.method == "all":
        used = independent(gram, np.arange(len(gram)))
    else:
        most = {"one": 1, "two": 2}.get(rung.method, len(y) // 2)
        used = independent(gram, np.argsort(-np.abs(slope), kind="stable"), most)
    if rung.method == "backward":
        used = used[_eliminate(gram[np.ix_(used, used)], slope[used], response)]
    weights = np.zeros(len(gram))
    weights[used] = np.linalg.solve(gram[np.ix_(used, used)], slope[used])
    return Fit(problem, weights)


def independent(gram: Array, order: Rows, most: int | None = None, least: float = ALIASED) -> Rows:
    """The terms, taken in this order, that the ones before them don't already determine."""
    kept: list[int] = []
    factor = np.zeros_like(gram)
    for term in order:
        rest = gram[term] - factor[: len(kept), term] @ factor[: len(kept)]
        if rest[term] > least:
            factor[len(kept)] = rest / np.sqrt(rest[term])
            kept.append(term)
            if len(kept) == most:
                break
    return np.array(kept, np.intp)


def _eliminate(gram: Array, slope: Array, y: Array) -> np.ndarray:
    """Drop the weakest term while that lowers AIC. Downdating the inverse saves each refit."""
    inverse = np.linalg.inv(gram)
    weights, kept = inverse @ slope, np.ones(len(slope), bool)
    unexplained = max(y.var() - weights @ slope, 1e-14 * y.var())
    while kept.sum() > 1:
        costs = weights[kept] ** 2 / inverse.diagonal()[kept]
        if costs.min() >= unexplained * np.expm1(2 / len(y)):
            break
        weakest = np.flatnonzero(kept)[costs.argmin()]
        pull = inverse[weakest] / inverse[weakest, weakest]
        weights -= pull * weights[weakest]
        inverse -= np.outer(pull, inverse[weakest])
        unexplained, kept[weakest] = unexplained + costs.min(), False
    return kept


def _fit_net(columns: Array, y: Array, areas: Rows, seed: int) -> Fit:
    """Terms are capped at Tukey's far fences; the penalty is tuned on folds of whole areas."""
    from analysis.models.paths import LeastSquares

    lowest, first, third, highest = np.quantile(columns, [0, 0.25, 0.75, 1], axis=1, keepdims=True)
    reach = np.where(third > first, FAR_FENCE * (third - first), np.inf)
    low, high = np.maximum(lowest, first - reach), np.minimum(highest, third + reach)
    columns = np.clip(columns, low, high)
    problem = LeastSquares(columns, y)
    # With more terms than rows, small penalties only interpolate, and slowly.
    grid = problem.grid(MIXTURE)[slice(0, 76, 3) if len(y) > len(columns) else slice(0, 51, 2)]
    distinct, codes = np.unique(areas, return_inverse=True)
    errors = np.zeros(len(grid))
    for train, test in splits(deal_folds(len(distinct), INNER_FOLDS, seed)[codes]):
        path = LeastSquares(columns[:, train], y[train]).solve(grid, MIXTURE, PATH_TOLERANCE)
        errors += np.square(path[:, :1] + path[:, 1:] @ columns[:, test] - y[test]).sum(axis=1)
    fit = Fit(problem, np.zeros(len(columns)), low, high, float(grid[errors.argmin()]))
    fit.descend(fit.weights, np.empty(0, np.intp))
    return fit
