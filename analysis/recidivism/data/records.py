"""Arrest records: read, check and clean them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from analysis.incidents import records as loader
from analysis.incidents.audit import Audit
from analysis.incidents.casting import Needs
from analysis.models.arrays import Array
from analysis.recidivism.data.timeline import Timeline, build_timeline
from analysis.recidivism.data.volume import Volume, measure_volume
from analysis.runtime.errors import InputError
from analysis.tables.columns import column_key
from analysis.tables.filters import value_key
from analysis.tables.reader import Source
from analysis.tables.sheet import Sheet

CATEGORIES = ("sex", "offence", "municipality", "district")
NEEDS = Needs(
    required=["person", "event", "date"],
    optional=["birth_year", *CATEGORIES],
    prefer={"date": ["dateInf", "date", "arrest_date"]},
)
FURTHER_OFFENCES = ("ncd2", "ncd3", "ncd4")
YOUNGEST, OLDEST = 7, 100
MAX_ROWS, MAX_GROUPS = 5_000_000, 10
MAX_REPEATS = {"event": 20_000, "person": 5_000}
LATE_DAYS, MOST_LATE = 27, 0.25
GROUP_PREFIX = "group:"


@dataclass(frozen=True, eq=False)
class Records:
    """Clean arrest records. `load` makes them.

    `rows` has one row for a person and event; `person` indexes `ids`, and days count from 1970.
    `arrests` has one row for a person and day, with its `number` in that person's record, the day
    of the `next` one, their `own_events` so far, and what the file says of it. `reading` tells
    which columns were used and which rows were left out.
    """

    rows: pd.DataFrame
    arrests: pd.DataFrame
    ids: pd.Index
    reading: Audit
    impossible_ages: int

    @cached_property
    def timeline(self) -> Timeline:
        """Who shared which event, and from when."""
        return build_timeline(self.rows, len(self.ids))

    @cached_property
    def events_on_several_days(self) -> int:
        """The number of events whose rows differ in date."""
        return int((self.rows.groupby("event")["day"].nunique() > 1).sum())

    @cached_property
    def volume(self) -> Volume:
        """The rows in each month, and where they collapse."""
        return measure_volume(self.rows["day"])


def as_dates(days: Array | pd.Series | int) -> Array:
    return np.asarray(days).astype("datetime64[D]")


def load(
    source: Source,
    columns: Mapping[str, str] | None = None,
    read: Mapping[str, str] | None = None,
    *,
    where: Mapping[str, str] | None = None,
    since: str = "",
    until: str = "",
    groups: Sequence[str] = (),
) -> Records:
    """Read and clean arrest records, with one row for a person and event.

    Parameters
    ----------
    source : path, list of paths or DataFrame
        The records.
    columns : mapping, optional
        The file's own name for a role, such as ``{"person": "SubjectID"}``.
    read : mapping, optional
        Settles an ambiguous file, such as ``{"dates": "dmy"}``.
    where, since, until : optional
        Keep the rows with these values, and in this period.
    groups : sequence of str
        Further columns to compare error rates by.

    Returns
    -------
    Records

    Examples
    --------
    >>> table = pd.DataFrame({"person": ["a", "b", "UNKNOWN"], "event": 7, "date": "2020-03-01"})
    >>> list(load(table).ids)
    ['a', 'b']
    """
    filters: dict[str, Any] = {"where": where, "since": since, "until": until}
    dated = loader.load_records(
        source, NEEDS, columns=columns, read=read, name="the arrest table", input="data", **filters
    )
    named = _group_columns(dated.sheet, groups, dated.columns)
    dated = _identified(dated)
    sheet, found, dates = dated.sheet, dated.columns, dated.days

    person, ids = pd.factorize(sheet.cells[found["person"]], sort=True)
    event, _ = pd.factorize(sheet.cells[found["event"]], sort=True)
    day = dates.to_numpy("datetime64[D]").astype(np.int64)
    table = pd.DataFrame({"person": person, "day": day, "event": event}, dates.index)
    impossible = pd.Series(False, table.index)
    if "birth_year" in found:
        age = dates.dt.year - sheet.numbers(found["birth_year"], empty="missing")
        table["age"] = age.where(age.between(YOUNGEST, OLDEST))
        impossible = age.notna() & table["age"].isna()
    for role in (role for role in CATEGORIES if role in found):
        table[role] = _levels(_cells(sheet, found[role]))
    for name in named:
        table[GROUP_PREFIX + name] = _levels(sheet.text(name))

    # Sorting on every column makes the result independent of the file's order.
    table = table.sort_values(list(table.columns))
    first = ~table.duplicated(["person", "event"])
    rows = table.loc[first, ["person", "day", "event"]]
    _refuse_false_ids(sheet, rows.sort_index(), found)
    reading = dated.keep(first.sort_index(), "a repeat of a person and event").audit
    n_impossible = int((impossible & first).sum())
    return Records(rows.reset_index(drop=True), _pool_days(table), ids, reading, n_impossible)


def _identified(dated: loader.Records) -> loader.Records:
    """The rows with a known person, a known event and a date."""
    file, found = dated.sheet.name, dated.columns
    if len(dated) > MAX_ROWS:
        raise InputError(f"{file} has more than {MAX_ROWS:,} rows. Split it by region.")
    if found["person"] == found["event"]:
        raise InputError(f"{file}: person and event can't both be {found['event']}.")
    for role in ("person", "event"):
        dated = dated.keep(dated.sheet.text(found[role]).notna(), f"no {role}")
        dated = dated.keep(dated.values(role).notna(), f"a stand-in for an unknown {role}")
    dated = dated.keep(dated.days.notna(), "no usable date")
    if not len(dated):
        raise InputError(f"No row of {file} has a person, an event and a date.")
    return dated


def _group_columns(sheet: Sheet, groups: Sequence[str], found: Mapping[str, str]) -> list[str]:
    named = list(dict.fromkeys(map(sheet.column, groups)))
    if len(named) > MAX_GROUPS:
        raise InputError(f"groups names {len(named)} columns; the most is {MAX_GROUPS}.")
    for role in ("person", "event"):
        if found[role] in named:
            raise InputError(
                f"groups can't include {found[role]}, which identifies each {role}: this is a "
                "study of groups. Name another column."
            )
    return [name for name in named if name != found.get("sex")]


def _cells(sheet: Sheet, column: str) -> pd.Series:
    """In the Quebec layout, the offence is the first of NCD1 to NCD4 that is filled in."""
    cells = sheet.text(column)
    if column_key(column) == "ncd1":
        for name in sorted(sheet.names, key=column_key):
            if column_key(name) in FURTHER_OFFENCES:
                cells = cells.fillna(sheet.text(name))
    return cells


def _levels(cells: pd.Series) -> pd.Categorical:
    """M and m are one level, as are 14 and 014."""
    codes, spellings = pd.factorize(cells, sort=True)
    keys = np.array([value_key(text) for text in spellings.tolist()], object)
    _, first, level = np.unique(keys, return_index=True, return_inverse=True)
    return pd.Categorical.from_codes(np.r_[level, -1][codes], spellings[first])


def _refuse_false_ids(sheet: Sheet, rows: pd.DataFrame, found: Mapping[str, str]) -> None:
    # A companion may be caught months later, so only the late rows count, and not their events.
    late = rows["day"] - rows.groupby("event")["day"].transform("min") > LATE_DAYS
    if late.sum() > max(MOST_LATE * len(rows), 3):
        fault = (
            "is the id of events on dates far apart, as if the numbering starts again. That would "
            "link strangers: give each event its own id, or choose one period with since and until."
        )
        sheet.refuse(found["event"], late, fault)
    for role, most in MAX_REPEATS.items():
        crowded = rows[role].groupby(rows[role]).transform("size") > most
        if crowded.any():
            fault = (
                f"is one {role} on more than {most:,} rows, the most studied. "
                "If it stands for an unknown id, empty those cells."
            )
            sheet.refuse(found[role], crowded, fault)


def _pool_days(table: pd.DataFrame) -> pd.DataFrame:
    """One arrest for a person's events on one day, each detail from the first that gives it."""
    timely = table["day"] == table.groupby(["person", "event"])["day"].transform("min")
    by_day = table[timely].drop_duplicates(["person", "event"]).groupby(["person", "day"])
    details = table[timely].groupby(["person", "day"]).first().drop(columns="event")
    arrests = details.assign(own_events=by_day.size()).reset_index()
    own = arrests.groupby("person")
    arrests["own_events"] = own["own_events"].cumsum()
    return arrests.assign(number=own.cumcount() + 1, next=own["day"].shift(-1))
