"""Find the times that stand for an unknown one, by how many records heap up on them."""

from collections import Counter

import numpy as np

from analysis.incidents.clock import LEAST

DAY_CLASSES = ("any other day", "the first of another month", "1 January")
MINUTES = 24 * 60 + 1
# 00:00, 00:01, 12:00, 12:01, 23:59 and 24:00 never show that two records are of one moment.
NEVER_EXACT = (0, 1, 720, 721, 1439, 1440)
SUSPECTS = (*NEVER_EXACT, 8 * 60, 9 * 60)
FEWEST_ROWS, CHANCE = 10, 1e-5
# How many times its usual share a stamp must hold.
DATED_EXCESS, DAILY_EXCESS = 2.5, 5
DOMINANT_SHARE = 0.2


def find_placeholders(days: np.ndarray, seconds: np.ndarray) -> tuple[np.ndarray, dict[str, int]]:
    """Which records have a placeholder time, and how many each such stamp holds."""
    timed = seconds > LEAST
    stamps = _day_classes(days) * MINUTES + np.where(timed, seconds // 60, 0)
    rows = np.bincount(stamps[timed], minlength=3 * MINUTES).reshape(3, MINUTES)
    heaped = _heaped_on_any_day(rows[0]) | _heaped_on_firsts(rows)
    found = Counter[str]()
    for day_class, minute in np.argwhere(heaped & (rows > 0)).tolist():
        stamp = f"{DAY_CLASSES[day_class]}, {minute // 60:02}:{minute % 60:02}"
        found[stamp] = int(rows[day_class, minute])
    return timed & heaped.ravel()[stamps], dict(found.most_common())


def _day_classes(days: np.ndarray) -> np.ndarray:
    dated = days > LEAST
    if not dated.any():
        return np.zeros(len(days), np.int32)
    first = days[dated].min()
    calendar = np.arange(first, days.max() + 1).astype("datetime64[D]")
    classes = sum(calendar == calendar.astype(f"datetime64[{unit}]") for unit in "MY")
    return np.where(dated, np.asarray(classes, np.int32).take(days - first, mode="clip"), 0)


def _heaped_on_any_day(rows: np.ndarray) -> np.ndarray:
    """The usual placeholders that tower over the same minute of the hours around them."""
    from scipy.special import pdtrc

    heaped = np.zeros(MINUTES, bool)
    # In a file of a few round times, each of them towers over its empty neighbours.
    for minute in SUSPECTS if np.count_nonzero(rows) >= 24 else ():
        around = (minute + 60 * np.array([-2, -1, 1, 2])) % (24 * 60)
        usual = np.median(rows[around]) + 1
        towers = rows[minute] >= max(DAILY_EXCESS * usual, FEWEST_ROWS)
        heaped[minute] = towers and pdtrc(rows[minute] - 1, usual) < CHANCE
    return heaped


def _heaped_on_firsts(rows: np.ndarray) -> np.ndarray:
    """The times that are far commoner on the first of a month than on other days.

    Only the usual placeholders are suspects, unless a time dominates its day, so that a real New
    Year's night stays.
    """
    from scipy.special import bdtrc

    totals = rows.sum(axis=1, keepdims=True)
    suspect = np.isin(np.arange(MINUTES), SUSPECTS) | (rows >= DOMINANT_SHARE * totals)
    in_excess = rows * totals[0] >= DATED_EXCESS * rows[0] * totals
    share_of_rows = totals / np.maximum(totals + totals[0], 1)
    chance = bdtrc(rows - 1, rows + rows[0], share_of_rows)
    return suspect & in_excess & (rows >= FEWEST_ROWS) & (chance < CHANCE)
