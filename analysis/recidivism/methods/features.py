"""The four feature sets of a cohort."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from analysis.models.arrays import Array
from analysis.recidivism.data.cohorts import Cohort, people_and_days
from analysis.recidivism.data.records import CATEGORIES, as_dates
from analysis.recidivism.data.timeline import END_OF_TIME, Timeline, sum_over_linked
from analysis.recidivism.methods.centrality import MEASURES, measure

ADDED = {
    "baseline": [],
    "self": MEASURES,
    "neighbour": [f"companions' {name}" for name in MEASURES],
    "final_graph": [f"final {name}" for name in MEASURES],
}
OWN_HISTORY = ["own_events", "days_since_first", "first_offence"]
BASELINE = [*CATEGORIES, "age", "day", "group_size", *OWN_HISTORY]


def feature_sets(frame: pd.DataFrame) -> dict[str, list[str]]:
    baseline = [name for name in BASELINE if name in frame]
    return {name: baseline + added for name, added in ADDED.items()}


def cohort_features(cohort: Cohort) -> pd.DataFrame:
    """A row for each member, with the columns of all four sets."""
    line, months = cohort.records.timeline, months_between_snapshots(cohort.horizon_days)

    def at_arrest(people: Array, days: Array) -> Array:
        return measure(line, people, days, period_starts(days, months) - 1)

    return assemble(line, cohort.members, at_arrest)


def share_set_by_size(frame: pd.DataFrame) -> float:
    """The share of people whose degree and clustering follow from their group's size."""
    size = frame["group_size"]
    return ((frame["degree"] == size - 1) & (frame["clustering"] == (size > 2))).mean()


def assemble(
    line: Timeline, members: pd.DataFrame, at_arrest: Callable[[Array, Array], Array]
) -> pd.DataFrame:
    """Every set's columns. `at_arrest` measures the members and their companions, and no others."""
    index = members[["person", "day"]]
    seats = pd.DataFrame({"person": line.person, "day": line.day})
    own_events = seats.assign(event=line.event).merge(index)["event"]
    arrests = pd.concat([index, seats[np.isin(line.event, own_events)]]).drop_duplicates()
    arrests[MEASURES] = at_arrest(*people_and_days(arrests))
    by_seat = np.array(seats.merge(arrests, how="left")[MEASURES], float, order="C")

    people, days = people_and_days(members)
    last = np.full(len(people), END_OF_TIME)
    frame = members[feature_sets(members)["baseline"]].copy()
    frame[ADDED["self"]] = arrests[MEASURES].to_numpy()[: len(members)]
    frame[ADDED["neighbour"]] = sum_over_linked(line, people, days, days, by_seat)
    frame[ADDED["final_graph"]] = measure(line, people, last, last)
    return frame


def period_starts(days: Array, months: int, ahead: int = 0) -> Array:
    """The first day of each day's calendar period of so many months, or of one `ahead` of it."""
    periods = as_dates(days).astype("datetime64[M]").astype(int) // months + ahead
    return (periods * months).astype("datetime64[M]").astype("datetime64[D]").astype(np.int64)


def months_between_snapshots(horizon_days: int) -> int:
    """Never chosen from the data's span, or later events would change earlier features."""
    return 1 if horizon_days < 365 else 3
