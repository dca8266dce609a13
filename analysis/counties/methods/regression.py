"""Least squares, with intervals that allow for unequal and clustered errors."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from analysis.counties.methods.fitting import independent
from analysis.models.arrays import Array
from analysis.models.folds import Rows
from analysis.models.paths import LeastSquares
from analysis.runtime.errors import InputError

INTERCEPT, LEVEL = "(intercept)", 0.05
ERRORS = {"HC3": "HC3 errors", "HC1": "HC1 errors", "cluster": "errors clustered by area"}


@dataclass(frozen=True, eq=False)
class Design:
    """What a regression is fitted to. `columns` has a row for each term; `areas` are codes."""

    columns: Array
    names: list[str]
    y: Array
    areas: Rows

    def rows(self, kept: np.ndarray) -> "Design":
        return Design(self.columns[:, kept], self.names, self.y[kept], self.areas[kept])


@dataclass(frozen=True, eq=False)
class Estimates:
    """A fit in numbers. `terms` has each coefficient's estimate, low, high and p."""

    terms: pd.DataFrame
    errors: str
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


class LinearFit:
    """A fit on the `kept` terms, standardised. The others were determined by these."""

    def __init__(self, design: Design) -> None:
        from statsmodels.regression.linear_model import OLS

        problem = LeastSquares(design.columns, design.y)
        self.design, self.kept = design, independent(problem.gram, np.arange(len(design.names)))
        if len(design.y) < len(self.kept) + 2:
            raise InputError(
                f"{len(design.y)} rows are too few for {len(self.kept)} terms. Remove some terms."
            )
        self.centre, self.scale = problem.centre[self.kept], problem.scale[self.kept]
        self.standard = problem.design[np.r_[0, self.kept + 1]].T
        self.basis = np.linalg.qr(self.standard)[0]
        # HC3 divides by one less the leverage, which is zero for a flag that one row has.
        errors: dict[str, Any] = {"cov_type": "HC3"}
        if len(np.unique(design.areas)) < len(design.y):
            errors = {"cov_type": "cluster", "cov_kwds": {"groups": pd.factorize(design.areas)[0]}}
        elif np.square(self.basis).sum(axis=1).max() > 1 - 1e-8:
            errors = {"cov_type": "HC1"}
        self.results = OLS(design.y, self.standard).fit(use_t=True, **errors)
        self.residuals, self.fitted = self.results.resid, self.results.fittedvalues
        self.spare_rows = self.results.df_resid

    def effects(self, steps: Array, names: list[str]) -> pd.DataFrame:
        """The response's change, with a 95% interval, for each row of changes in the terms."""
        contrasts = np.column_stack([np.zeros(len(steps)), steps[:, self.kept] / self.scale])
        return self._estimate(contrasts, names)

    def coefficients(self) -> pd.DataFrame:
        origin = np.r_[1, -self.centre / self.scale][None]
        slopes = self.effects(np.eye(len(self.design.names)), self.design.names)
        return pd.concat([self._estimate(origin, [INTERCEPT]), slopes])

    def estimates(self) -> Estimates:
        goodness = goodness_of_fit(self.design.y, self.residuals, len(self.kept) + 1)
        return Estimates(self.coefficients(), ERRORS[self.results.cov_type], **goodness)

    def _estimate(self, contrasts: Array, names: list[str]) -> pd.DataFrame:
        from scipy import stats

        results = self.results
        estimate = np.where(contrasts.any(axis=1), contrasts @ results.params, np.nan)
        variance = ((contrasts @ results.cov_params()) * contrasts).sum(axis=1)
        error = np.sqrt(np.maximum(variance, 1e-300))
        t = stats.t(getattr(results, "df_resid_inference", results.df_resid))
        reach, p = t.isf(LEVEL / 2) * error, 2 * t.sf(np.abs(estimate) / error)
        columns = {"estimate": estimate, "low": estimate - reach, "high": estimate + reach, "p": p}
        return pd.DataFrame(columns, names)
