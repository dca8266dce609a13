"""Arrest records: read, check and clean them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from analysis.models.arrays import Array
from analysis.recidivism.data.timeline import Timeline, build_timeline
from analysis.recidivism.data.volume import Volume, measure_volume
from analysis.runtime.errors import InputError
from analysis.tables.columns import column_key
from analysis.tables.filters import value_key
from analysis.tables.reader import Source, read_table
from analysis.tables.sheet import Sheet

ROLES = {
    "person": ("NoUnique", "offender_id", "person_id", "offender"),
    "event": ("SeqE", "crime_id", "event_id", "incident_id"),
    "date": ("dateInf", "date", "arrest_date"),
    "birth_year": ("Naissance", "year_of_birth"),
    "sex": ("SEXE", "gender"),
    "offence": ("NCD1", "offense"),
    "municipality": ("MUN",),
    "district": ("ED1",),
}
CATEGORIES = ("sex", "offence", "municipality", "district")
FURTHER_OFFENCES = ("ncd2", "ncd3", "ncd4")
YOUNGEST, OLDEST = 7, 100
FIRST_DATE = pd.Timestamp("1700-01-01")
MAX_ROWS, MAX_GROUPS = 5_000_000, 10
MAX_REPEATS = {"event": 20_000, "person": 5_000}
GROUP_PREFIX = "group:"


@dataclass(frozen=True, eq=False)
class Records:
    """`rows` has one row for a person and event; `person` indexes `ids`, and days count from 1970.

    `arrests` has one row for a person and day, with its `number` in that person's record, the day
    of the `next` one, their `own_events` so far, and what the file says of it.
    """

    name: str
    rows: pd.DataFrame
    arrests: pd.DataFrame
    ids: pd.Index
    columns: dict[str, str]
    left_out: dict[str, int]
    impossible_ages: int

    @cached_property
    def timeline(self) -> Timeline:
        """Who shared which event, and from when."""
        return build_timeline(self.rows, len(self.ids))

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
    """Read arrest records. `groups` names further columns to compare error rates by."""
    sheet = read_table(source, read, name="the arrest table")
    if len(sheet) > MAX_ROWS:
        raise InputError(f"{sheet.name} has more than {MAX_ROWS:,} rows. Split it by region.")
    finder = sheet.finder(ROLES, columns)
    found = {role: finder.required(role) for role in ("person", "event", "date")}
    found |= {role: name for role in ROLES if (name := finder.optional(role))}
    if found["person"] == found["event"]:
        raise InputError(f"{sheet.name}: person and event can't both be {found['event']}.")
    named = _group_columns(sheet, groups, found)

    sheet = sheet.where(where)
    is_quebec = column_key(found["person"]) == "nounique"
    dates = sheet.dates(found["date"], empty="missing", usual="mdy" if is_quebec else None)
    for role in ("person", "event", "date"):
        sheet = sheet.keep(sheet.text(found[role]).notna(), f"no {role}")
    if not len(sheet):
        raise InputError(f"No row of {sheet.name} has a person, an event and a date.")
    sheet = sheet.between(dates, since, until)
    dates = dates.loc[sheet.cells.index]
    # One mistyped year would pass for the end of follow-up.
    absurd = ~dates.between(FIRST_DATE, pd.Timestamp.now() + pd.Timedelta(days=1))
    if absurd.any():
        fault = f"is in the future or before {FIRST_DATE.year}. Correct it, or add since or until."
        sheet.refuse(found["date"], absurd, fault)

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
    _refuse_placeholders(sheet, rows, found)
    sheet = sheet.keep(first.sort_index(), "a repeat of a person and event")
    return Records(
        sheet.name,
        rows.reset_index(drop=True),
        _pool_days(table),
        ids,
        found,
        dict(sheet.left_out),
        int((impossible & first).sum()),
    )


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


def _refuse_placeholders(sheet: Sheet, rows: pd.DataFrame, found: Mapping[str, str]) -> None:
    for role, most in MAX_REPEATS.items():
        crowded = rows[role].groupby(rows[role]).transform("size").sort_index() > most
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
