"""The number of rows in each month, and where it collapses."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from analysis.recidivism.data.records import Records, as_dates

# A collapse is this many months, or all that are left, each under this share of the year before.
COLLAPSE_MONTHS, COLLAPSE_SHARE, FEWEST_USUAL = 6, 1 / 3, 20


class Collapse(NamedTuple):
    month: pd.Period
    before: float
    after: float
    last_sound_day: str


def monthly_rows(records: Records) -> pd.Series:
    months = as_dates(records.rows["day"]).astype("datetime64[M]")
    counts = np.bincount((months - months.min()).astype(int))
    return pd.Series(counts, pd.period_range(months.min(), periods=len(counts), freq="M"))


def find_collapse(monthly: pd.Series) -> Collapse | None:
    """The first lasting fall in volume. The last month alone may just be unfinished."""
    usual = monthly.rolling(12, min_periods=3).median().shift()
    ahead = monthly[::-1].rolling(COLLAPSE_MONTHS, min_periods=2).max()[::-1]
    fallen = (ahead < COLLAPSE_SHARE * usual) & (usual >= FEWEST_USUAL)
    if not fallen.any():
        return None
    month = fallen.idxmax()
    # Records thin out before they stop, so a long series gives up the whole year.
    unsound = month.asfreq("Y") if month.year - monthly.index[0].year > 4 else month
    after = monthly[month:].iloc[:COLLAPSE_MONTHS].mean()
    return Collapse(month, usual[month], after, str((unsound - 1).end_time.date()))
