"""The people followed from one arrest to the next."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from analysis.models.arrays import Array
from analysis.recidivism.data.records import Records, as_dates
from analysis.recidivism.data.timeline import sum_over_linked
from analysis.runtime.errors import InputError, UsageError
from analysis.runtime.parameters import require_range
from analysis.tables.filters import period

NAMES = {1: "First to second arrest", 2: "Second to third arrest"}
MAX_HORIZON = 36_500
GRACE_DAYS = 31


@dataclass(frozen=True, eq=False)
class Cohort:
    """The people followed from one arrest. `follow` makes it.

    `eligible` holds every index arrest, and `members` those followed for the whole horizon.
    `wait` is the days to the next arrest up to `end`, or NaN. `party` is the same for people
    whose index events overlap.
    """

    records: Records
    number: int
    horizon_days: int
    end: int
    everyone: bool
    n_arrested: int
    eligible: pd.DataFrame
    members: pd.DataFrame

    def __len__(self) -> int:
        return len(self.members)

    @property
    def name(self) -> str:
        """The step that the cohort is followed through."""
        return NAMES[self.number]

    @property
    def y(self) -> Array:
        """1 for each member who was re-arrested within the horizon, and 0 for the rest."""
        return (self.members["wait"] <= self.horizon_days).to_numpy(int)


def follow(
    records: Records,
    number: int = 1,
    horizon_days: int = 730,
    observed_until: str = "",
    everyone: bool = False,
) -> Cohort:
    """Pick the people to follow from one arrest to the next.

    Parameters
    ----------
    records : Records
        From `load`.
    number : {1, 2}
        Whether the index arrest is each person's first or second.
    horizon_days : int
        The outcome is a re-arrest within this many days.
    observed_until : str
        The year or date that ends follow-up. If empty, the last date or, where volume collapses
        and stays down, the last sound day before that.
    everyone : bool
        Also take people who were alone at the index arrest.

    Returns
    -------
    Cohort

    Examples
    --------
    >>> from analysis import recidivism
    >>> follow(recidivism.load(recidivism.simulate(people=300)), horizon_days=365).name
    'First to second arrest'
    """
    require_range("number", number, min(NAMES), max(NAMES))
    require_range("horizon_days", horizon_days, 1, MAX_HORIZON)
    end = _end_of_follow_up(records, observed_until)
    _check_horizon(records, horizon_days, end)
    arrests = records.arrests
    index = arrests[(arrests["number"] == number) & (arrests["day"] <= end)]
    line, (people, days) = records.timeline, people_and_days(index)
    companions = sum_over_linked(line, people, days, days, np.ones((len(line.person), 1)))[:, 0]
    wait = (index["next"] - index["day"]).where(index["next"] <= end)
    index = index.assign(group_size=1 + companions, wait=wait)
    if number > 1:
        index = _with_history(index, arrests)
    eligible = index[everyone | (companions > 0)].reset_index(drop=True)
    eligible["party"] = _parties(records, eligible)
    members = eligible[eligible["day"] + horizon_days <= end].reset_index(drop=True)
    return Cohort(records, number, horizon_days, end, everyone, len(index), eligible, members)


def people_and_days(arrests: pd.DataFrame) -> tuple[Array, Array]:
    return np.array(arrests["person"], np.int64), np.array(arrests["day"], np.int64)


def _with_history(index: pd.DataFrame, arrests: pd.DataFrame) -> pd.DataFrame:
    """Add what the person's own first arrest says, which takes no network to know."""
    first = arrests[arrests["number"] == 1].set_index("person").loc[index["person"]]
    history = {"days_since_first": index["day"] - first["day"].to_numpy()}
    if "offence" in first:
        history["first_offence"] = first["offence"].array
    return index.assign(**history)


def _parties(records: Records, index: pd.DataFrame) -> Array:
    seats = records.rows.merge(index[["person", "day"]])
    firsts = seats.groupby("event")["person"].transform("first")
    shape = len(records.ids), len(records.ids)
    links = sparse.coo_array((np.ones(len(seats)), (seats["person"], firsts)), shape)
    return connected_components(links, directed=False)[1][index["person"]]


def _end_of_follow_up(records: Records, observed_until: str) -> int:
    first, last = map(int, records.rows["day"].agg(["min", "max"]))
    if not observed_until:
        lasting = records.volume.lasting
        return int(np.datetime64(lasting.last_sound_day).astype(int)) if lasting else last
    try:
        end = int(np.datetime64(period("", observed_until)[1], "D").astype(int))
    except UsageError as error:
        raise UsageError(f"observed_{error}") from None
    if not first <= end <= last + GRACE_DAYS:
        raise InputError(
            f"observed_until is {observed_until}, but {records.reading.file} covers "
            f"{records.reading.period}, and nobody can be followed outside it. Give a date in it."
        )
    return end


def _check_horizon(records: Records, horizon_days: int, end: int) -> None:
    first = int(records.rows["day"].min())
    span = end - first
    if span >= horizon_days:
        return
    third = max(span // 3, 1)
    suggested = third // 30 * 30 or third
    remedy = f"Try -P horizon_days:{suggested}." if span else "Use records of a longer period."
    if lasting := records.volume.lasting:
        remedy += (
            f" Its volume collapses in {lasting.month.strftime('%B %Y')}; if the later rows are "
            f"complete, add -P observed_until:{as_dates(records.rows['day'].max())}"
        )
    raise InputError(
        f"{records.reading.file} is observed from {as_dates(first)} to {as_dates(end)}, so "
        f"nobody can be followed for horizon_days ({horizon_days:,}). {remedy}"
    )
