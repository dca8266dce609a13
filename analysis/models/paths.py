"""Elastic-net paths as R's glmnet defines them, for squared error and for log-loss."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from analysis.models.arrays import Array, varies

PATH_LENGTH, PATH_DEPTH, SHORTEST_PATH, LONGEST_PATH = 100, 1e-4, 5, 300
LEAST_GAIN, SATURATED = 1e-5, 0.999
MAX_NEWTON_STEPS, SAFE_STEP = 200, 0.02

Steps = Iterator[Array]


class Path(NamedTuple):
    """`is_settled` is false if the fit was still improving at the last penalty."""

    penalties: Array
    solutions: Array
    is_settled: bool


class Problem:
    """One set of rows, standardised. A solution is the intercept, then the coefficients.

    `columns` has a row for each predictor. Only the proportions of the `weights` matter.
    """

    gain_is_relative: bool

    def __init__(self, columns: Array, y: Array, weights: Array | None = None) -> None:
        if weights is None:
            weights = np.ones(len(y))
        elif not weights.all():
            columns, y, weights = columns[:, weights > 0], y[weights > 0], weights[weights > 0]
        self.y, self.weights = y, weights / weights.sum()
        self.mean = float(self.weights @ y)
        self.centre = columns @ self.weights
        self.design = np.ones((len(columns) + 1, len(y)))
        centred = np.subtract(columns, self.centre[:, None], out=self.design[1:])
        # An infinite scale turns a constant column into zeros, and its coefficient too.
        self.scale = np.where(varies(columns), np.sqrt(centred**2 @ self.weights), np.inf)
        centred /= self.scale[:, None]
        self.null_slope = self.design[1:] @ (self.weights * (y - self.mean))

    def grid(self, mixture: float, length: int = PATH_LENGTH) -> Array:
        """Log-spaced penalties, from the smallest that keeps every coefficient at zero."""
        first = np.abs(self.null_slope).max() / max(mixture, 1e-3)
        return (first or 1.0) * PATH_DEPTH ** (np.arange(length) / (PATH_LENGTH - 1))

    def path(self, mixture: float, tol: float, until_settled: bool = False) -> Path:
        """The solutions along the grid, cut where glmnet cuts it, or else where the fit settles.

        glmnet stops at a small gain in the share of deviance explained, or at its grid's end. But
        ridge starts from so large a penalty that its gains can be small and still growing.
        """
        grid = self.grid(mixture, LONGEST_PATH if until_settled else PATH_LENGTH)
        least_gain = LEAST_GAIN / 100 if until_settled else LEAST_GAIN
        solutions, explained_before, gain_before = [], 0.0, 0.0
        for solution in self._follow(grid, mixture, tol):
            solutions.append(solution)
            explained = self._explained(solution)
            gain = explained - explained_before
            is_small = gain <= least_gain * (explained if self.gain_is_relative else 1)
            is_settled = (is_small and gain <= gain_before) or explained > SATURATED
            stops = is_settled or (is_small and not until_settled)
            if stops and len(solutions) >= SHORTEST_PATH:
                break
            explained_before, gain_before = explained, gain
        return Path(grid[: len(solutions)], self._unscale(np.array(solutions)), bool(is_settled))

    def solve(
        self, penalties: Array, mixture: float, tol: float, near: Array | None = None
    ) -> Array:
        """The solution at each of these falling penalties, on the columns' own scale.

        `near` holds the solutions of a similar problem, which shorten the search.
        """
        guide = None if near is None else self._standardise(near)
        return self._unscale(np.array([*self._follow(penalties, mixture, tol, guide)]))

    def _unscale(self, solutions: Array) -> Array:
        coef = solutions[:, 1:] / self.scale
        return np.column_stack([solutions[:, 0] - coef @ self.centre, coef])

    def _standardise(self, solutions: Array) -> Array:
        coef, spread = solutions[:, 1:], np.where(np.isfinite(self.scale), self.scale, 0)
        return np.column_stack([solutions[:, 0] + coef @ self.centre, coef * spread])

    def _follow(self, grid: Array, mixture: float, tol: float, guide: Array | None = None) -> Steps:
        """Yield each standardised solution."""
        raise NotImplementedError

    def _explained(self, solution: Array) -> float:
        """The share of the deviance that a standardised solution explains."""
        raise NotImplementedError

    @staticmethod
    def losses(y: Array, scores: Array) -> Array:
        """Each held-out row's loss, given its linear predictor."""
        raise NotImplementedError


class LeastSquares(Problem):
    """Coordinate descent on the Gram matrix, so that the rows are visited once."""

    gain_is_relative = True

    def __init__(self, columns: Array, y: Array, weights: Array | None = None) -> None:
        super().__init__(columns, y, weights)
        weighted = self.design[1:] * np.sqrt(self.weights)
        self.gram = weighted @ weighted.T
        self._spread = np.sqrt(self.weights @ (self.y - self.mean) ** 2) if varies(self.y) else 1.0

    def _follow(self, grid: Array, mixture: float, tol: float, guide: Array | None = None) -> Steps:
        from analysis.models.descent import least_squares_path

        # glmnet also standardises y, which is what divides the ridge term by its sd.
        spread = self._spread
        coef = least_squares_path(
            self.gram, self.null_slope / spread, grid / spread, mixture, tol / 10
        )
        return iter(np.column_stack([np.full(len(grid), self.mean), coef * spread]))

    def _explained(self, solution: Array) -> float:
        coef = solution[1:]
        return float((2 * self.null_slope - self.gram @ coef) @ coef / self._spread**2)

    @staticmethod
    def losses(y: Array, scores: Array) -> Array:
        return np.square(scores - y)


class LogLoss(Problem):
    """Proximal Newton steps on the columns in play, reusing a Hessian while it serves."""

    gain_is_relative = False

    def __init__(self, columns: Array, y: Array, weights: Array | None = None) -> None:
        super().__init__(columns, y, weights)
        self.target = self.design @ (self.weights * self.y)

    def _follow(self, grid: Array, mixture: float, tol: float, guide: Array | None = None) -> Steps:
        share = self.mean
        penalised = np.r_[0.0, np.ones(len(self.centre))]
        self._in_play, self._hessian = penalised == 0, np.empty((0, 0))
        coef = (1 - penalised) * np.log(share / (1 - share))
        if guide is None:
            guide = np.tile(coef, (len(grid), 1))
        oldest = older = latest = np.zeros_like(coef)
        for penalty, guiding in zip(grid, guide, strict=True):
            # The gap to the guide is smooth between kinks, so a parabola through it lands close.
            guess = guiding + np.where(oldest == 0, latest, 3 * (latest - older) + oldest)
            guess[1:][guess[1:] * (coef + guiding)[1:] <= 0] = 0
            lasso, ridge = mixture * penalty * penalised, (1 - mixture) * penalty * penalised
            coef = self._minimise(guess, lasso, ridge, tol)
            oldest, older, latest = older, latest, coef - guiding
            yield coef

    def _explained(self, solution: Array) -> float:
        share = self.mean
        null_loss = -share * np.log(share) - (1 - share) * np.log1p(-share)
        return float(1 - self._loss(solution) / null_loss)

    def _minimise(self, coef: Array, lasso: Array, ridge: Array, tol: float) -> Array:
        from analysis.models.descent import weighted_fit

        def objective(at: Array) -> float:
            return self._loss(at) + lasso @ np.abs(at) + ridge @ at**2 / 2

        fitted, last_move = np.empty(len(self.y)), np.inf
        for _ in range(MAX_NEWTON_STEPS):
            slope = self.target - weighted_fit(self.design, coef, self.weights, fitted)
            self._in_play |= (np.abs(slope) > lasso) | (coef != 0)
            if len(self._hessian) != np.count_nonzero(self._in_play):
                self._renew_hessian(fitted)
            step = self._step(coef, slope, lasso, ridge, tol)
            move = np.abs(step).max()
            if move > max(tol, last_move / 10):  # Steps shrink too slowly for this Hessian.
                self._renew_hessian(fitted)
                step = self._step(coef, slope, lasso, ridge, tol)
                move = np.abs(step).max()
            if move < tol:
                return coef + step
            if move > min(SAFE_STEP, last_move / 2):  # This step may overshoot.
                before = objective(coef)
                while objective(coef + step) > before + 1e-13:
                    step, move = step / 2, 0.0
            coef, last_move = coef + step, move
        return coef

    def _loss(self, coef: Array) -> float:
        scores = coef @ self.design
        # This is log(1 + e^s), in a form that can't overflow.
        softplus = np.maximum(scores, 0) + np.log(1 + np.exp(-np.abs(scores)))
        return float(self.weights @ softplus - coef @ self.target)

    def _renew_hessian(self, fitted: Array) -> None:
        weighted = self.design[self._in_play]
        weighted *= np.sqrt(self.weights * (fitted * (1 - fitted) + 1e-12))
        self._hessian = weighted @ weighted.T

    def _step(self, coef: Array, slope: Array, lasso: Array, ridge: Array, tol: float) -> Array:
        from analysis.models.descent import descend

        play = self._in_play
        moved, step = coef[play], np.zeros(len(coef))
        descend(self._hessian, slope[play], moved, lasso[play], ridge[play], tol / 100)
        step[play] = moved - coef[play]
        return step

    @staticmethod
    def losses(y: Array, scores: Array) -> Array:
        # glmnet keeps held-out probabilities within 1e-5 of 0 and 1.
        scores = np.clip(scores, -np.log(1e5 - 1), np.log(1e5 - 1))
        return np.log(1 + np.exp(scores)) - y * scores
