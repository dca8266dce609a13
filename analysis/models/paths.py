"""Elastic-net paths as R's glmnet defines them, for squared error and for log-loss."""

from collections.abc import Iterator

import numpy as np

from analysis.models.arrays import Array

PATH_LENGTH, PATH_DEPTH, SHORTEST_PATH = 100, 1e-4, 5
LEAST_GAIN, SATURATED = 1e-5, 0.999
MAX_NEWTON_STEPS = 200


class Problem:
    """One set of rows, standardised. A solution is the intercept, then the coefficients."""

    gain_is_relative: bool

    def __init__(self, columns: Array, y: Array) -> None:
        self.y = y
        self.centre = columns.mean(axis=1)
        varies = np.ptp(columns, axis=1) > 0
        # An infinite scale turns a constant column into zeros, and its coefficient too.
        self.scale = np.where(varies, columns.std(axis=1), np.inf)
        self.design = np.ones((len(columns) + 1, len(y)))
        np.subtract(columns, self.centre[:, None], out=self.design[1:])
        self.design[1:] /= self.scale[:, None]
        self.null_slope = self.design[1:] @ (y - y.mean()) / len(y)

    def grid(self, mixture: float) -> Array:
        """Log-spaced penalties, from the smallest that keeps every coefficient at zero."""
        first = np.abs(self.null_slope).max() / max(mixture, 1e-3)
        return (first or 1.0) * np.geomspace(1, PATH_DEPTH, PATH_LENGTH)

    def path(self, mixture: float, tol: float) -> tuple[Array, Array]:
        """The grid, cut where the fit stops improving, and the solution at each penalty."""
        grid, solutions, before = self.grid(mixture), [], 0.0
        for solution, explained in self._follow(grid, mixture, tol):
            solutions.append(solution)
            least = LEAST_GAIN * (explained if self.gain_is_relative else 1)
            stalled = explained - before < least or explained > SATURATED
            if stalled and len(solutions) >= SHORTEST_PATH:
                break
            before = explained
        return grid[: len(solutions)], self._unscale(np.array(solutions))

    def solve(self, penalties: Array, mixture: float, tol: float) -> Array:
        """The solution at each of these falling penalties, on the columns' own scale."""
        return self._unscale(np.array([fit for fit, _ in self._follow(penalties, mixture, tol)]))

    def _unscale(self, solutions: Array) -> Array:
        coef = solutions[:, 1:] / self.scale
        return np.column_stack([solutions[:, 0] - coef @ self.centre, coef])

    def _follow(self, grid: Array, mixture: float, tol: float) -> Iterator[tuple[Array, float]]:
        """Yield each standardised solution with the share of deviance that it explains."""
        raise NotImplementedError

    @staticmethod
    def losses(y: Array, scores: Array) -> Array:
        """Each held-out row's loss, given its linear predictor."""
        raise NotImplementedError


class LeastSquares(Problem):
    gain_is_relative = True

    def __init__(self, columns: Array, y: Array) -> None:
        super().__init__(columns, y)
        self.gram = self.design[1:] @ self.design[1:].T / len(y)

    def _follow(self, grid: Array, mixture: float, tol: float) -> Iterator[tuple[Array, float]]:
        from analysis.models.descent import least_squares_path

        # glmnet also standardises y, which is what divides the ridge term by its sd.
        spread = self.y.std() or 1.0
        slope = self.null_slope / spread
        coef = least_squares_path(self.gram, slope, grid / spread, mixture, tol / 10)
        explained = ((2 * slope - coef @ self.gram) * coef).sum(axis=1)
        solutions = np.column_stack([np.full(len(grid), self.y.mean()), coef * spread])
        return zip(solutions, explained, strict=True)

    @staticmethod
    def losses(y: Array, scores: Array) -> Array:
        return np.square(scores - y)


class LogLoss(Problem):
    """Proximal Newton steps on the columns in play, reusing a Hessian while it serves."""

    gain_is_relative = False

    def __init__(self, columns: Array, y: Array) -> None:
        super().__init__(columns, y)
        self.target = self.design @ y / len(y)

    def _follow(self, grid: Array, mixture: float, tol: float) -> Iterator[tuple[Array, float]]:
        share = self.y.mean()
        null_loss = -share * np.log(share) - (1 - share) * np.log1p(-share)
        penalised = np.r_[0.0, np.ones(len(self.centre))]
        self._in_play, self._hessian = penalised == 0, np.empty((0, 0))
        recent = [(1 - penalised) * np.log(share / (1 - share))] * 3
        for penalty in grid:
            # The path is smooth between kinks, so a parabola through it lands very close.
            guess = np.where(recent[0] == 0, recent[2], 3 * (recent[2] - recent[1]) + recent[0])
            guess[guess * recent[2] <= 0] = 0
            weights = penalty * penalised
            coef, loss = self._minimise(guess, mixture * weights, (1 - mixture) * weights, tol)
            recent = [*recent[1:], coef]
            yield coef, 1 - loss / null_loss

    def _minimise(self, coef: Array, lasso: Array, ridge: Array, tol: float) -> tuple[Array, float]:
        accepted, lowest, last_move = coef, np.inf, np.inf
        for _ in range(MAX_NEWTON_STEPS):
            loss, fitted = self._evaluate(coef)
            objective = loss + lasso @ np.abs(coef) + ridge @ coef**2 / 2
            if objective > lowest + 1e-13:
                coef, last_move = (coef + accepted) / 2, 0.0
                continue
            accepted, lowest = coef, objective
            slope = self.target - self.design @ fitted / len(fitted)
            self._in_play |= np.abs(slope) > lasso
            if len(self._hessian) != self._in_play.sum():
                self._renew_hessian(fitted)
            step = self._step(coef, slope, lasso, ridge, tol)
            move = np.abs(step).max()
            if move > max(tol, last_move / 10):
                self._renew_hessian(fitted)
                step = self._step(coef, slope, lasso, ridge, tol)
                move = np.abs(step).max()
            coef, last_move = coef + step, move
            if move < tol:
                return coef, loss - float(slope @ step)
        return accepted, loss

    def _evaluate(self, coef: Array) -> tuple[float, Array]:
        """The mean log-loss, and each row's fitted probability."""
        scores = coef @ self.design
        # Beyond this score log(1 + e^s) is s itself, and e^s could overflow.
        beyond = np.maximum(scores - 40, 0) if scores.max() > 40 else None
        odds = np.exp(scores if beyond is None else scores - beyond, out=scores)
        total = odds + 1
        odds /= total
        loss = np.log(total, out=total).mean() + (0 if beyond is None else beyond.mean())
        return float(loss - coef @ self.target), odds

    def _renew_hessian(self, fitted: Array) -> None:
        weighted = self.design[self._in_play]
        weighted *= np.sqrt(fitted * (1 - fitted) + 1e-12)
        self._hessian = weighted @ weighted.T / len(fitted)

    def _step(self, coef: Array, slope: Array, lasso: Array, ridge: Array, tol: float) -> Array:
        from analysis.models.descent import descend

        play = self._in_play
        moved, step = coef[play], np.zeros_like(coef)
        descend(self._hessian, slope[play], moved, lasso[play], ridge[play], tol / 100)
        step[play] = moved - coef[play]
        return step

    @staticmethod
    def losses(y: Array, scores: Array) -> Array:
        # glmnet keeps held-out probabilities within 1e-5 of 0 and 1.
        scores = np.clip(scores, -np.log(1e5 - 1), np.log(1e5 - 1))
        return np.log(1 + np.exp(scores)) - y * scores
