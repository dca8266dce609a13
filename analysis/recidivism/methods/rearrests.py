"""How many of a cohort are re-arrested, and how soon."""

import numpy as np
import pandas as pd

from analysis.models.arrays import Array
from analysis.recidivism.data.cohorts import Cohort
from analysis.recidivism.data.records import as_dates
from analysis.recidivism.methods.groups import share

HORIZONS_DRAWN, FEWEST_IN_YEAR = 2, 20


def rearrest_figures(cohort: Cohort) -> dict[str, float]:
    waits = cohort.members["wait"][cohort.y == 1]
    counts = {"people": len(cohort), "rearrested": len(waits)}
    shares = share("share", cohort.y, cohort.members["party"].to_numpy())
    return counts | shares | {"median_days": waits.median()}


def rearrest_curve(cohort: Cohort) -> Array:
    """The Kaplan-Meier share re-arrested by each day after the index arrest, from day 0."""
    from scipy.stats import CensoredData, ecdf

    wait = cohort.eligible["wait"]
    followed = wait.fillna(cohort.end - cohort.eligible["day"])
    if followed.empty:
        return np.empty(0)
    days = np.arange(min(followed.max(), HORIZONS_DRAWN * cohort.horizon_days) + 1)
    return ecdf(CensoredData.right_censored(followed, wait.isna())).cdf.evaluate(days)


def yearly_shares(cohort: Cohort) -> pd.Series:
    """The share re-arrested, by the year of the index arrest; NaN in a year of few people."""
    years = pd.Series(cohort.y).groupby(pd.DatetimeIndex(as_dates(cohort.members["day"])).year)
    return years.mean().where(years.size() >= FEWEST_IN_YEAR)
