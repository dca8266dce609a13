"""Count incidents by day, month, quarter or year, whichever suits their dates."""

import pandas as pd

# The least span in days for each unit.
UNITS = ((7300, "Y", "year"), (1800, "Q", "quarter"), (180, "M", "month"), (0, "D", "day"))


def count_over_time(dates: pd.Series, groups: pd.Series) -> pd.DataFrame:
    """A row for each period and a column for each group. The index is named after the unit."""
    if dates.nunique() < 2:
        return pd.DataFrame()
    days = (dates.max() - dates.min()).days
    code, unit = next((code, unit) for least, code, unit in UNITS if days >= least)
    periods = dates.dt.to_period(code)
    counts = periods.groupby([periods, groups]).size().unstack(fill_value=0)
    every = pd.period_range(periods.min(), periods.max())
    counts = counts.reindex(every, columns=sorted(groups.unique()), fill_value=0)
    return counts.to_timestamp().rename_axis(unit)
