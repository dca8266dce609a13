"""The usual checks of a linear model."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from analysis.counties.methods.effects import HIGH_INFLATION, Model, variance_inflation
from analysis.counties.methods.influence import Sway, measure_sway
from analysis.counties.methods.regression import LEVEL, Design, LinearFit
from analysis.models.arrays import Array
from analysis.models.threads import serial_blas
from analysis.runtime.cache import cached

SHAPIRO_LIMIT = 5000


@dataclass(frozen=True, eq=False)
class Diagnosis:
    """`inflation` is each term's variance inflation, and `p` each test's p-value.

    `moved` counts the estimates that leave their intervals without the influential areas.
    """

    fitted: Array
    residuals: Array
    normal_scores: Array
    inflation: pd.Series
    normality_test: str
    p: dict[str, float]
    sway: Sway
    moved: int
    passed: dict[str, bool]


@cached
@serial_blas()
def diagnose(model: Model) -> Diagnosis:
    """RESET and Glejser use robust errors, so an area's rows aren't independent evidence."""
    from scipy import stats

    design = model.design
    fit = LinearFit(design)
    fitted = (fit.fitted - fit.fitted.mean()) / (fit.fitted.std() or 1)
    bend = replace(
        design, columns=np.vstack([design.columns, fitted**2]), names=[*design.names, ""]
    )
    fan = Design(fitted[None], [""], np.abs(fit.residuals), design.areas)
    small = len(fitted) <= SHAPIRO_LIMIT
    test_name, test = (
        ("Shapiro-Wilk", stats.shapiro) if small else ("Jarque-Bera", stats.jarque_bera)
    )
    p = {
        "linearity": LinearFit(bend).last_p(),
        "even spread": LinearFit(fan).last_p(),
        "normality": test(fit.residuals / (fit.residuals.std() or 1)).pvalue,
    }

    inflation, sway = variance_inflation(model, fit), measure_sway(model, fit)
    # Some areas pass Cook's threshold in any table, so what counts is how much they move.
    after = sway.without["estimate"]
    moved = int(((after < sway.before["low"]) | (after > sway.before["high"])).sum())
    passed = {
        "collinearity": bool(inflation.max() < HIGH_INFLATION),
        **{name: not value < LEVEL for name, value in p.items()},
        "influence": bool(sway.distance.max() < 1) and not moved,
    }
    normal_scores = stats.probplot(fit.residuals, fit=False)[0]
    return Diagnosis(
        fit.fitted, fit.residuals, normal_scores, inflation, test_name, p, sway, moved, passed
    )
