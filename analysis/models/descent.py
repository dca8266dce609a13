"""An elastic net's compiled loops: coordinate descent, and the slope of the log-loss."""

import numpy as np

from analysis.models.arrays import Array
from analysis.models.compiled import kernel, summing_kernel, uint64

MAX_SWEEPS = 100_000
# So many rows stay in the processor's cache between their two uses.
BLOCK = 1024


@kernel
def descend(gram: Array, slope: Array, coef: Array, lasso: Array, ridge: Array, tol: float) -> None:
    """Minimise a quadratic plus each coefficient's penalties, starting from `coef`.

    `slope` is the quadratic's negative gradient at `coef`. Both are updated in place.
    """
    for _ in range(MAX_SWEEPS):
        largest = 0.0
        for j in range(len(coef)):
            curvature = gram[j, j] + ridge[j]
            if curvature <= 0:
                continue
            pull = slope[j] + gram[j, j] * coef[j]
            shrunk = np.sign(pull) * max(abs(pull) - lasso[j], 0.0) / curvature
            change = shrunk - coef[j]
            if change != 0:
                coef[j] = shrunk
                row = gram[j]
                for k in range(len(coef)):
                    slope[k] -= change * row[k]
                largest = max(largest, abs(change))
        if largest < tol:
            return


@kernel
def least_squares_path(
    gram: Array, slope: Array, penalties: Array, mixture: float, tol: float
) -> Array:
    """The coefficients at each penalty, each fit starting from the one before."""
    path = np.empty((len(penalties), len(slope)))
    coef, slope, ones = np.zeros(len(slope)), slope.copy(), np.ones(len(slope))
    for step, penalty in enumerate(penalties):
        descend(gram, slope, coef, penalty * mixture * ones, penalty * (1 - mixture) * ones, tol)
        path[step] = coef
    return path


@summing_kernel
def _probability(score: float) -> float:
    """The logistic function, to 12 digits. Unlike `exp`, this compiles to vector instructions."""
    x = min(max(score, -40.0), 40.0) / 256
    odds = 1.0
    for order in range(9, 0, -1):  # Taylor's series for e^x, which is then raised to the 256th.
        odds = 1 + odds * (x * (1 / order))
    for _ in range(8):
        odds *= odds
    return odds / (1 + odds)


@summing_kernel
def weighted_fit(design: Array, coef: Array, weights: Array, fitted: Array) -> Array:
    """Each column's weighted sum of products with the probabilities, which fill `fitted`."""
    sums, weighted = np.zeros(len(coef)), np.empty(BLOCK)
    for start in range(0, len(fitted), BLOCK):
        first, size = uint64(start), min(BLOCK, len(fitted) - start)
        weighted.fill(0)
        for j in range(len(coef)):
            factor = coef[j]
            for i in range(size if factor else 0):
                weighted[uint64(i)] += factor * design[uint64(j), first + uint64(i)]
        for i in range(size):
            p = fitted[first + uint64(i)] = _probability(weighted[uint64(i)])
            weighted[uint64(i)] = p * weights[first + uint64(i)]
        for j in range(len(coef)):
            total = 0.0
            for i in range(size):
                total += weighted[uint64(i)] * design[uint64(j), first + uint64(i)]
            sums[j] += total
    return sums
