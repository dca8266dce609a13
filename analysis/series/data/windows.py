"""When each crime could have happened: a window, in seconds since 1970 on the local clock."""

from collections import Counter
from datetime import date

import numpy as np
import pandas as pd

from analysis.tables.columns import ColumnFinder, column_key
from analysis.tables.dates import DAY, ORDERS, parse_date, split_stamp
from analysis.tables.sheet import Sheet

US_EXPORT_COLUMNS = {"cmplntfrdt", "iucr"}
EARLIEST_YEAR = 1900


def read_clock(sheet: Sheet, finder: ColumnFinder) -> pd.DataFrame:
    """Each row's `first_day`, `first_time`, `last_day` and `last_time`, as far as it has them."""
    first, last = finder.required("date_from"), finder.optional("date_to")
    usual = "mdy" if US_EXPORT_COLUMNS & set(map(column_key, sheet.names)) else None
    days = sheet.dates(first, empty="missing", usual=usual)
    usual = usual or _order_read(sheet.cells[first], days)
    return pd.DataFrame(
        {
            "first_day": days,
            "first_time": _times(sheet, finder.optional("time_from"), first),
            "last_day": sheet.dates(last, "missing", usual=usual)
            if last
            else days.where(days.isna()),
            "last_time": _times(sheet, finder.optional("time_to"), last),
        }
    )


def _order_read(cells: pd.Series, days: pd.Series) -> str | None:
    """The order of day and month in the starts, which settles it for a sparse column of ends."""
    for line in days.index[days.dt.day > 12][:1]:
        text = split_stamp(cells[line])[0]
        orders = [order for order in ORDERS if parse_date(text, order) == days[line].date()]
        return orders[0] if len(orders) == 1 else None
    return None


def _times(sheet: Sheet, time_column: str | None, date_column: str | None) -> pd.Series | float:
    if time_column:
        return sheet.times(time_column)
    # Midnight throughout is how workbooks and databases store a bare date.
    if date_column and (times := sheet.stamp_times(date_column)).any():
        return times
    return np.nan


def to_windows(clock: pd.DataFrame, audit: Counter[str]) -> tuple[np.ndarray, np.ndarray]:
    """Starts and ends, with NaN for both where there is no window or an impossible one."""
    first_day, last_day = (
        (clock[name] - pd.Timestamp(0).as_unit("s")).dt.total_seconds().to_numpy()
        for name in ("first_day", "last_day")
    )
    first_time, last_time = clock["first_time"].to_numpy(), clock["last_time"].to_numpy()
    no_end = np.isnan(last_day) & np.isnan(last_time)
    last_day = np.where(np.isnan(last_day), first_day, last_day)
    start = first_day + np.nan_to_num(first_time)
    end = last_day + np.nan_to_num(np.where(no_end, first_time, last_time), nan=DAY)
    overnight = (end < start) & (last_day == first_day)
    end[overnight] += DAY

    years = np.array([str(EARLIEST_YEAR), str(date.today().year + 2)], "datetime64[s]")
    earliest, latest = years.astype(float)
    dated = ~np.isnan(start)
    possible = (earliest <= start) & (start <= end) & (end < latest)
    audit["no date"] = int((~dated).sum())
    audit["impossible window"] = int((dated & ~possible).sum())
    audit["overnight window"] = int((overnight & possible).sum())
    audit["no time of day"] = int((np.isnan(first_time) & possible).sum())
    return np.where(possible, start, np.nan), np.where(possible, end, np.nan)


def on_clock(start: np.ndarray, end: np.ndarray) -> np.ndarray:
    """The time columns of `Packed.geometry`."""
    width = end - start
    columns = [(start + end) / 2 / DAY, width / 2 / DAY]
    for period, unit in ((DAY, 3600), (7 * DAY, DAY)):
        rest = width % period
        share = np.divide(rest, width, out=np.ones_like(width), where=width != 0)
        columns += [(start + rest / 2) % period / unit, rest / 2 / unit, share]
    return np.column_stack(columns)
