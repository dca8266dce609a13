"""The number of rows in each month, and where it collapses."""

from typing import NamedTuple

import numpy as np
import pandas as pd

# A month has collapsed if it holds under this share of the median of the twelve before it.
COLLAPSED, RECOVERED, SOUND = 1 / 3, 1 / 2, 0.8
GAP_MONTHS = 6
# Few rows a month fall by chance, so a small file needs a year of evidence.
FEWEST_USUAL, FEWEST_USUAL_FOR_A_YEAR = 20, 5


class Collapse(NamedTuple):
    month: pd.Period
    before: float
    after: float
    last_sound_day: str


class Volume(NamedTuple):
    """`lasting` stays down to the end of the file. `gap` is the first other collapse."""

    monthly: pd.Series
    lasting: Collapse | None
    gap: Collapse | None


def measure_volume(days: pd.Series) -> Volume:
    """The rows in each month, from each row's day, and where they collapse."""
    dates = days.to_numpy().astype("datetime64[D]")
    months = dates.astype("datetime64[M]")
    counts = np.bincount((months - months.min()).astype(int))
    monthly = pd.Series(counts, pd.period_range(months.min(), periods=len(counts), freq="M"))

    # The last month may be unfinished: it is scaled up, or ignored if most of it is missing.
    last = pd.Timestamp(dates.max())
    covered = last.day / last.days_in_month
    rows = monthly / np.r_[np.ones(len(monthly) - 1), covered]
    rows = rows if covered >= 0.5 else rows.iloc[:-1]
    usual = rows.rolling(12, min_periods=3).median().shift()

    # Windows over the reversed series look ahead. One busy month is no recovery.
    ahead = rows[::-1]
    best_ahead = ahead.rolling(3, min_periods=1).median().cummax()[::-1]
    mean_ahead = ahead.expanding().mean()[::-1]
    months_left = np.arange(len(rows), 0, -1)
    telling = usual >= np.where(months_left >= 12, FEWEST_USUAL_FOR_A_YEAR, FEWEST_USUAL)
    stays_down = (mean_ahead < COLLAPSED * usual) & (best_ahead < RECOVERED * usual)
    lasting = _first(telling & stays_down & (rows < COLLAPSED * usual), rows, usual)

    in_gap = ahead.rolling(GAP_MONTHS).max()[::-1] < COLLAPSED * usual
    if lasting:
        in_gap &= rows.index < lasting.month
    return Volume(monthly, lasting, _first(in_gap & (usual >= FEWEST_USUAL), rows, usual))


def _first(collapsed: pd.Series, rows: pd.Series, usual: pd.Series) -> Collapse | None:
    if not collapsed.any():
        return None
    month = collapsed.idxmax()
    # Records thin out before they stop, so the thin months just before it go too.
    is_thin = (rows < SOUND * usual)[:month]
    last_sound = is_thin.index[~is_thin][-1]
    after = rows[month:].iloc[:GAP_MONTHS].mean()
    return Collapse(month, usual[month], after, str(last_sound.end_time.date()))
