"""The one way to load dated records into memory."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from typing import Any, Self

import numpy as np
import pandas as pd

from analysis.incidents import events
from analysis.incidents.audit import Audit
from analysis.incidents.casting import IDENTIFIERS, Casting, Needs
from analysis.incidents.clock import EMPTY, LEAST, Clock, as_date, day_number, windows
from analysis.incidents.content import ENOUGH, UNKNOWN
from analysis.incidents.placeholders import find_placeholders
from analysis.incidents.places import Places, read_places
from analysis.runtime.errors import InputError
from analysis.tables.filters import period
from analysis.tables.parts import Coded, Part, Values
from analysis.tables.reader import Source, read_table
from analysis.tables.sheet import Sheet

SAMPLE_ROWS = 400
NO_ID = r"0+|-1|9{3,}|[xX]+|(?i:unknown|unidentified|unk)\b.*|(?i:j(ohn|ane) doe)"


@dataclass(frozen=True, eq=False)
class Records:
    """A table's rows, with the columns that play each role and their dates read.

    Every Series and DataFrame that it gives is indexed like `sheet.cells`, and every array is in
    that order. `columns` gives each role's column, by the shared names.
    """

    sheet: Sheet
    columns: Mapping[str, str]
    _clocks: tuple[Clock, Clock]
    _readings: np.ndarray  # The start's day and second and the end's, with a column for each row.
    _places: Places | None
    _needs: Needs
    _merged: Mapping[str, int] = field(default_factory=dict)

    def __len__(self) -> int:
        return len(self.sheet)

    @property
    def precision(self) -> str:
        """The finest unit in the dates: month, day, hour or minute."""
        return self._clocks[0].precision

    @property
    def days(self) -> pd.Series:
        """Each row's local day, or NaT. A month stands as its first day."""
        days = self._readings[0]
        dates = days.astype("datetime64[D]").astype("datetime64[s]")
        return pd.Series(dates, self.sheet.cells.index).where(days > LEAST)

    @cached_property
    def times(self) -> pd.DataFrame:
        """When each row could have happened.

        `start` and `end` are seconds since 1970 on the local clock, or NaN; a date with no time
        spans its day. `timed` marks a start with a time of day, and `placeholder` a time that
        stands for an unknown one.
        """
        start, end, _ = self._windows
        timed = self._readings[1] > LEAST
        columns = {"start": start, "end": end, "timed": timed, "placeholder": self._placeholders[0]}
        return pd.DataFrame(columns, self.sheet.cells.index)

    @property
    def places(self) -> Places | None:
        """The coordinates, if the study asked for "place" and the file has them."""
        found = self._places
        return found and replace(found, frame=found.frame.loc[self.sheet.cells.index])

    def values(self, role: str) -> pd.Series:
        """A role's cells, with NaN for an empty one, and throughout if the file lacks the role.

        An id, person or event such as UNKNOWN, or a 0 or 999 that far outnumbers the rest, is NaN.
        """
        if role not in self.columns:
            return pd.Series(None, self.sheet.cells.index, "str")
        cells = self.sheet.text(self.columns[role])
        return cells.mask(cells.isin(_stand_ins(cells))) if role in IDENTIFIERS else cells

    def keep(self, rows: pd.Series | np.ndarray, reason: str) -> Self:
        """The records without the other rows, which are counted under `reason`."""
        kept = np.asarray(rows)
        return replace(self, sheet=self.sheet.keep(kept, reason), _readings=self._readings[:, kept])

    def between(self, since: object, until: object) -> Self:
        """The rows whose day lies in the period. With a bound set, a row with no day goes."""
        if not (since or until):
            return self
        first, last = map(day_number, period(since, until))
        inside = (self._readings[0] >= first) & (self._readings[0] <= last)
        if not inside.any():
            raise InputError(f"No row of {self.sheet.name} passes the filters. Loosen one.")
        return self.keep(inside, "not dated inside the chosen period")

    def incidents(self) -> np.ndarray:
        """For each row, the place of the first row with its id and date."""
        return events.incident_rows(pd.factorize(self.values("id"))[0] + 1, self._readings[0])

    def events(self) -> np.ndarray:
        """For each row, the place of the first row of its event.

        An event is one id and date, or one exact point and one minute that is no placeholder.
        """
        if self.places is None or self.precision != "minute":
            return self.incidents()
        east, north = (pd.factorize(column)[0] + 1 for _, column in self.places.frame.items())
        points = events.mixed(east, north) * (east > 0)
        seconds = np.where(self._placeholders[0], EMPTY, self._readings[1])
        return events.event_rows(self.incidents(), points, self._readings[0], seconds)

    def merge(self, firsts: np.ndarray, rule: str) -> Self:
        """One row for each group of `incidents` or `events`: its first, with its first place.

        The others are counted as merged, under `rule`.
        """
        kept = firsts == np.arange(len(self))
        if kept.all():
            return self
        places = self.places
        if places:
            places = replace(places, frame=places.frame.groupby(firsts).transform("first"))
        merged = Counter(self._merged) + Counter({rule: int((~kept).sum())})
        sheet = replace(self.sheet, cells=self.sheet.cells[kept])
        readings = self._readings[:, kept]
        return replace(self, sheet=sheet, _readings=readings, _places=places, _merged=dict(merged))

    def refuse_restarting_ids(self, role: str = "id") -> None:
        """For a study that joins on ids: refuse if a fifth of them recur, months apart."""
        days = self.days.groupby(self.values(role))
        recurs = (days.transform("max") - days.transform("min")) > pd.Timedelta(days=27)
        if recurs.sum() > max(len(self) / 5, 3):
            fault = "is the id of records on different dates, as if the numbering starts again."
            remedy = "Give each its own id, or choose one period with since and until."
            self.sheet.refuse(self.columns[role], recurs, f"{fault} {remedy}")

    @property
    def audit(self) -> Audit:
        """How these rows were read."""
        start, end = self._clocks
        faults = start.faults(*self._readings[:2]) + end.faults(*self._readings[2:])
        if end.parts:
            faults += self._windows[2]
        if self.places:
            faults["no place"] = int(self.places.frame.iloc[:, 0].isna().sum())
        dated = self._readings[0][self._readings[0] > LEAST]
        return Audit(
            file=self.sheet.name,
            rows=len(self),
            columns={self._needs.called.get(role, role): own for role, own in self.columns.items()},
            first=as_date(dated.min()) if len(dated) else None,
            last=as_date(dated.max()) if len(dated) else None,
            precision=self.precision,
            zone=start.zone,
            left_out=dict(self.sheet.left_out),
            merged=dict(self._merged),
            faults=dict(+faults),
        )

    @cached_property
    def _windows(self) -> tuple[np.ndarray, np.ndarray, Counter[str]]:
        day, second, end_day, end_second = self._readings
        return windows((day, second), (end_day, end_second), self.precision)

    @cached_property
    def _placeholders(self) -> tuple[np.ndarray, dict[str, int]]:
        return find_placeholders(*self._readings[:2])


def load_records(
    source: Source,
    needs: Needs,
    *,
    columns: Mapping[str, str] | None = None,
    where: Mapping[str, str] | None = None,
    since: object = "",
    until: object = "",
    read: Mapping[str, Any] | None = None,
    units: str = "",
    uses_clock: bool = False,
    name: str = "the table",
    input: str = "",
) -> Records:
    """Read any agency's table, find the columns that a study needs, and filter its rows.

    A date that is missing, can't be read or is implausible becomes NaT and is counted; the study
    decides whether its row stays. More than 5% that can't be read is an error.

    Parameters
    ----------
    source : path, list of paths, DataFrame or Sheet
    needs : Needs
        The roles to find.
    columns, where, since, until, read, units
        The report's parameters of those names.
    uses_clock : bool
        Whether the study uses the time of day or the weekday. If so, stamps in UTC need
        ``read.timezone``.
    name, input : str
        As for `read_table`.

    Returns
    -------
    Records

    Examples
    --------
    >>> table = pd.DataFrame({"Case #": ["7", "8"], "Occurred On": ["2020-03-01", "2999-01-01"]})
    >>> records = load_records(table, Needs(["date"], ["id"]))
    >>> records.columns
    {'date': 'Occurred On', 'id': 'Case #'}
    >>> records.audit.period
    '2020-03-01'
    """
    sheet = read_table(source, read, name=name, input=input)
    sample = sheet.cells.iloc[:: max(len(sheet) // SAMPLE_ROWS, 1)]
    sample = sample[~sample.set_axis(range(sample.shape[1]), axis=1).duplicated()]
    casting = Casting(
        sheet.name, sheet.names, lambda at: sample.iloc[:, at].tolist(), needs, columns
    )
    casting.require([*needs.required, *["date"] * bool(since or until)])
    found = {role: sheet.column(column) for role, column in casting.columns.items()}

    # The whole file settles the order of day and month, so the filters come after.
    clocks, readings = _read_clocks(sheet, found, casting.publisher.get("order"), uses_clock)
    filtered = sheet.where(where)
    if len(filtered) < len(sheet):
        readings = readings[:, sheet.cells.index.isin(filtered.cells.index)]
    records = Records(filtered, found, clocks, readings, None, needs).between(since, until)
    if not casting.has("place"):
        return records
    places = read_places(records.sheet, found, units, casting.publisher.get("units"))
    return replace(records, _places=places)


def _read_clocks(
    sheet: Sheet, columns: Mapping[str, str], order: str | None, uses_clock: bool
) -> tuple[tuple[Clock, Clock], np.ndarray]:
    @cache
    def coded(part: Part) -> Coded:
        return part.coded(sheet.coded)

    def values(part: Part) -> Values:
        texts, codes = coded(part)
        return Values(texts, np.bincount(codes, minlength=len(texts)))

    start, end = Clock(sheet.name, columns), Clock(sheet.name, columns, end=True)
    start.learn(values, sheet.options, order, uses_clock)
    end.learn(values, sheet.options, start.order, needs_zone=False)
    readings = np.full((4, len(sheet)), EMPTY, np.int32)
    for clock, own in ((start, readings[:2]), (end, readings[2:])):
        if clock.parts:
            own[:] = clock.read({part: coded(part).codes for part in clock.parts})
    return (start, end), readings


def _stand_ins(cells: pd.Series) -> list[str]:
    """The values that stand for an unknown id."""
    rows = cells.value_counts()
    texts = rows.index.to_series()
    is_suspect = texts.str.fullmatch(NO_ID)
    is_phrase = texts.str.lower().isin(UNKNOWN) | (is_suspect & texts.str.contains("[a-zA-Z]{3}"))
    most_rows_of_others = rows[~is_phrase & ~is_suspect].max()
    stands_out = (rows >= 3 * most_rows_of_others) & (rows >= ENOUGH)
    return texts[is_phrase | (is_suspect & stands_out)].tolist()
