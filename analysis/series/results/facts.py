"""What two crimes have in common, as columns for a CSV and in words."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import pandas as pd

from analysis.display import count, percent
from analysis.runtime.wording import in_words
from analysis.series.data.crimes import Crimes
from analysis.series.methods.kernels import FIRST_MO, SPATIAL
from analysis.series.methods.measuring import measure

CODES_NAMED, ALIKE_TEXT, DAY_MINUTES = 3, 0.3, 1440


def chance(probability: float) -> str:
    """Rounding must not make a lead look certain, or impossible."""
    if probability < 0.01:
        return "under 1%"
    return "over 99%" if probability > 0.99 else percent(probability, 0)


def distance(metres: float) -> str:
    return f"{metres:,.0f} m" if metres < 1000 else f"{metres / 1000:,.{int(metres < 1e4)}f} km"


def some_ids(ids: Sequence[str], most: int) -> str:
    return "; ".join(ids[:most]) + (f" and {len(ids) - most:,} more" if len(ids) > most else "")


def labelled(values: np.ndarray, label: Callable[[Any], str]) -> pd.Series:
    """Each value's label. Millions of rows share a few thousand, which are written once."""
    which, distinct = pd.factorize(values, use_na_sentinel=False)
    return pd.Series(pd.array([label(value) for value in distinct.tolist()], "str").take(which))


def ids_of(crimes: Crimes, numbers: np.ndarray) -> pd.Series:
    return labelled(np.asarray(numbers), crimes.ids.__getitem__)


def dates_of(crimes: Crimes, numbers: np.ndarray) -> pd.Series:
    """When each crime's window starts, as finely as the file says."""
    times = crimes.times.iloc[numbers]
    stamps = np.nan_to_num(times["start"].to_numpy()).astype("datetime64[s]")
    by_day = np.datetime_as_string(stamps, "M" if crimes.reading.precision == "month" else "D")
    texts = pd.Series(
        np.where(times["timed"], np.datetime_as_string(stamps, "m"), by_day), dtype="str"
    )
    return texts.str.replace("T", " ").mask(times["start"].isna().to_numpy(), "")


def about(crimes: Crimes, numbers: np.ndarray) -> pd.DataFrame:
    """Each crime's date, offence and place."""
    east, north = ("longitude", "latitude") if crimes.unit == "degrees" else ("x", "y")
    places = crimes.places.to_numpy()[numbers]
    columns = {"date": dates_of(crimes, numbers), "offence": crimes.offences[numbers]}
    return pd.DataFrame(columns | {east: places[:, 0], north: places[:, 1]})


def between(crimes: Crimes, first: np.ndarray, second: np.ndarray) -> pd.DataFrame:
    """For each pair: `metres`, `days_apart`, `shared_mo`, and all of it as a sentence in `why`."""
    evidence, days = measure(crimes, first, second), crimes.days
    metres, apart = (1000 * evidence[:, SPATIAL]).round(), np.abs(days[first] - days[second])
    by_month = crimes.reading.precision == "month"
    rough = np.where(
        metres < 100, metres, np.where(metres < 1000, metres.round(-1), metres.round(-2))
    )
    how_far = labelled(rough, lambda m: "an unknown distance" if np.isnan(m) else distance(m))
    starts, timed = crimes.times["start"].to_numpy(), crimes.times["timed"].to_numpy()
    minutes = np.abs(starts[first] - starts[second]) // 60
    is_soon = timed[first] & timed[second] & (minutes < DAY_MINUTES)
    is_soon &= crimes.reading.precision == "minute"
    gaps = np.where(is_soon, minutes, DAY_MINUTES * apart)
    how_long = labelled(gaps, lambda minutes: _time_apart(minutes, by_month))

    shared = pd.Series("", how_far.index, "str")
    for at in range(len(crimes.mo)):
        shared += _shared_codes(crimes, at, first, second, evidence[:, FIRST_MO + at] > 0)
    why = how_far + " and " + how_long + " from " + ids_of(crimes, second) + shared
    if "narrative" in crimes.variables:
        alike = np.where(evidence[:, -1] >= ALIKE_TEXT, evidence[:, -1].round(2), 0)
        why += labelled(alike, lambda share: f"; narratives {share:.0%} alike" if share else "")
    return pd.DataFrame(
        {
            "metres": metres,
            "days_apart": np.nan if by_month else apart,
            "shared_mo": shared.str.removeprefix("; "),
            "why": why,
        }
    )


def _time_apart(minutes: float, by_month: bool) -> str:
    if np.isnan(minutes):
        return "an unknown time"
    if 0 < minutes < 60:
        return count(int(minutes), "minute")
    if 0 < minutes < DAY_MINUTES:
        return count(round(minutes / 60), "hour")
    days = round(minutes / DAY_MINUTES)
    return count(round(days / 30.44), "month") if by_month else count(days, "day")


def _shared_codes(
    crimes: Crimes, column: int, first: np.ndarray, second: np.ndarray, matched: np.ndarray
) -> pd.Series:
    cells, n_cells = crimes.packed.cells[:, column].astype(np.int64), len(crimes.packed.code_starts)
    name, rarities = crimes.mo[column], crimes.packed.rarities

    def phrase(both: int) -> str:
        if both < 0:
            return ""
        one, other = (crimes.codes_of(cell).tolist() for cell in divmod(both, n_cells))
        codes = sorted((code for code in one if code in other), key=lambda code: -rarities[code])
        listed = in_words(crimes.mo_labels[codes], most=CODES_NAMED)
        share = "all" if rarities[codes[0]] == 1 else f"{chance(1 / rarities[codes[0]])} of"
        if len(codes) == 1:
            return f"; same {name} ({listed}), which {share} crimes share"
        return f"; same {name} ({listed}), the first of which {share} crimes share"

    return labelled(np.where(matched, cells[first] * n_cells + cells[second], -1), phrase)
