"""A small logistic regression, for turning evidence into calibrated probabilities."""

from dataclasses import dataclass

import numpy as np

from analysis.models.threads import serial_blas


@dataclass(frozen=True, eq=False)
class Line:
    """Log-odds that are linear in each feature, and level past the range that was seen."""

    slopes: np.ndarray
    intercept: float
    low: np.ndarray
    high: np.ndarray

    def __call__(self, features: np.ndarray) -> np.ndarray:
        return self.intercept + (features.clip(self.low, self.high) * self.slopes).sum(axis=-1)


def fit_line(features: np.ndarray, y: np.ndarray) -> Line:
    """A mild ridge and half a made-up case of each class keep a fit on few cases modest."""
    from sklearn.linear_model import LogisticRegression

    centre, scale = features.mean(axis=0), features.std(axis=0) + 1e-6
    standard = np.vstack([(features - centre) / scale, np.zeros((2, len(centre)))])
    model = LogisticRegression(solver="newton-cholesky")
    with serial_blas():
        model.fit(standard, np.r_[y, 0, 1], np.r_[np.ones(len(y)), 0.5, 0.5])
    slopes = model.coef_[0] / scale
    intercept = model.intercept_[0] - slopes @ centre
    return Line(slopes, intercept, features.min(axis=0), features.max(axis=0))
