"""The one policy for dates and times.

Each distinct text is read once. A row's day counts from 1970 and its second from midnight, on the
local clock. Where there is none, a code below `LEAST` says why.
"""

from collections import Counter
from collections.abc import Callable, Mapping
from datetime import date, datetime, timedelta

import numpy as np

from analysis.incidents.content import ENOUGH, UNKNOWN
from analysis.runtime.errors import InputError
from analysis.tables import dates
from analysis.tables.columns import MISSING, column_key
from analysis.tables.dates import DAY, UNIX_EPOCH
from analysis.tables.options import AS_WRITTEN, ReadOptions
from analysis.tables.parts import Part, Values

LEAST = -(10**6)
EMPTY, UNREAD, IMPLAUSIBLE = LEAST - 1, LEAST - 2, LEAST - 3
# Spreadsheets and databases write 1899 or 1900 for no date, so only old records go back further.
FIRST_DAY, FIRST_DAY_OF_OLD_RECORDS, OLD = date(1901, 1, 1), date(1700, 1, 1), date(1920, 1, 1)
MOST_UNREAD = 0.05
QUARTER_HOUR, HOUR = 900, 3600


def day_number(day: date) -> int:
    return (day - UNIX_EPOCH).days


def as_date(day: int) -> date:
    return UNIX_EPOCH + timedelta(int(day))


class Clock:
    """Reads the start or the end of each record, from the columns that play those roles.

    Load its `parts`, then call `learn` once and `read` on any rows.
    """

    def __init__(self, file: str, columns: Mapping[str, str], end: bool = False) -> None:
        self.file, self.is_end = file, end
        day, time = (columns.get(f"end_{role}" if end else role) for role in ("date", "time"))
        self.date = Part((day,), "date") if day else None
        self.stamp = Part((day,), "time") if day else None
        self.time = Part((time,), "time") if time and time != day else None
        if not end and not day and "month" in columns:
            names = tuple(columns[role] for role in ("year", "month", "day") if role in columns)
            self.date = Part(names, join=_joined_date)
        if not end and "hour" in columns:
            names = tuple(columns[role] for role in ("hour", "minute") if role in columns)
            self.time = Part(names, join=_joined_time)
        self.precision = "day"  # or month, hour or minute
        self.order: str | None = None
        self.zone: str | None = None  # set if stamps in UTC are moved to it
        self._lookups: dict[Part, np.ndarray] = {}
        self._in_utc: dict[Part, np.ndarray] = {}
        self._examples: dict[str, str] = {}

    @property
    def parts(self) -> list[Part]:
        return [part for part in (self.date, self.stamp, self.time) if part]

    def learn(
        self,
        values: Callable[[Part], Values],
        options: ReadOptions,
        usual_order: str | None,
        needs_zone: bool,
    ) -> None:
        """Read every distinct text. `needs_zone` is for a study of the clock or the weekday."""
        if self.date:
            self._lookups[self.date] = self._days(values(self.date), options.dates, usual_order)
        if self.stamp:
            self._learn_times(self.stamp, values(self.stamp))
            # Midnight throughout is how workbooks and databases store a bare date.
            present = values(self.stamp).rows > 0
            if not (self._lookups[self.stamp][present] > 0).any():
                self.stamp = None
        if self.time:
            self._learn_times(self.time, values(self.time))
            rows = values(self.time).rows
            if rows.sum() >= ENOUGH and not rows[self._lookups[self.time] > 0].any():
                self.time = None

        shown = self.time or self.stamp
        if shown and self.precision == "day":
            seconds = self._lookups[shown]
            is_hourly = len(shown.columns) == 1 and shown.join is not None
            self.precision = "day" if seconds.max() < 0 else "hour" if is_hourly else "minute"
        if options.timezone and options.timezone != AS_WRITTEN:
            has_utc = any(self._in_utc[part].any() for part in (self.stamp, self.time) if part)
            self.zone = options.timezone if has_utc else None
        elif needs_zone and not options.timezone:
            for part in filter(None, [self.stamp, self.time]):
                self._refuse_utc(part, values(part))

    def read(self, codes: Mapping[Part, np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
        """Some rows' days and seconds, from the numbers of their texts."""
        nothing = np.full(len(next(iter(codes.values()))), EMPTY, np.int32)
        days = self._lookups[self.date].take(codes[self.date]) if self.date else nothing
        seconds = nothing
        # A stamp's time matters beside a column of times, too: it may move the day.
        for part in filter(None, [self.stamp, self.time]):
            seconds = self._lookups[part].take(codes[part])
            if self.zone:
                moved = self._in_utc[part].take(codes[part]) & (days > LEAST)
                days = days.copy()
                days[moved], seconds[moved] = _to_local(days[moved], seconds[moved], self.zone)
        return days, nothing if self.precision == "month" else seconds

    def faults(self, days: np.ndarray, seconds: np.ndarray) -> Counter[str]:
        """The number of these rows with each kind of gap."""
        found = Counter[str]()
        has_times = self.precision in ("hour", "minute")
        for what, values in [("date", days)] * bool(self.date) + [("time", seconds)] * has_times:
            gaps = values[values < LEAST]
            example = self._examples.get(what)
            what = f"end {what}" if self.is_end else what
            article = "an" if self.is_end else "a"
            found[f"no {what}"] = 0 if self.is_end else int((gaps == EMPTY).sum())
            unread = f"{article} {what} that can't be read, such as {example}"
            found[unread] = int((gaps == UNREAD).sum())
            implausible = f"an implausible {what} (in the future, or far too early)"
            found[implausible] = int((gaps == IMPLAUSIBLE).sum())
        return +found

    def _days(self, values: Values, order: str | None, usual: str | None) -> np.ndarray:
        present = [text for text in values.present() if not _is_blank(text)]
        written = dict(zip(present, (day for day, _ in dates.split_stamps(present)), strict=True))
        # An order that reads every date can't be beaten, which spares trying the others.
        likely = order or usual
        parsed = {day: dates.parse_date(day, likely) for day in written.values()} if likely else {}
        if not parsed or None in parsed.values():
            parsed = dates.parse_dates(written.values(), self._where(self.date), order, usual)
        if not any(parsed.values()):
            parsed = {day: dates.parse_month(day) for day in parsed}
            self.precision = "month" if any(parsed.values()) else "day"
        elif "month" in column_key(str(self.date)) and self.stamp:
            # A spreadsheet turns 2020-04 into 1 April.
            self.precision = "month" if {d.day for d in parsed.values() if d} == {1} else "day"
        self.order = _order_of(parsed) or likely

        number_of = {
            text: day_number(day) if (day := parsed[own]) else UNREAD
            for text, own in written.items()
        }
        days = np.array([number_of.get(text, EMPTY) for text in values.texts], np.int32)
        self._refuse_many_unread("date", self.date, values, days)
        return self._plausible(days, values.rows)

    def _plausible(self, days: np.ndarray, rows: np.ndarray) -> np.ndarray:
        dated = days > LEAST
        if not rows[dated].any():
            return days
        by_day = np.argsort(days[dated])
        so_far = np.cumsum(rows[dated][by_day])
        middle = days[dated][by_day][np.searchsorted(so_far, so_far[-1] / 2)]
        first = FIRST_DAY_OF_OLD_RECORDS if middle < day_number(OLD) else FIRST_DAY
        is_wild = (days < day_number(first)) | (days > day_number(date.today()) + 1)
        days = np.where(dated & is_wild, IMPLAUSIBLE, days)
        # Zero in a column of epoch numbers is 1970-01-01, or the evening before in America.
        is_zero = (days == 0) | (days == -1)
        if not (np.abs(days[~is_zero]) < 3 * 365).any() and (
            self.is_end or not is_zero[dated].all()
        ):
            days = np.where(is_zero, EMPTY, days)
        return days.astype(np.int32)

    def _learn_times(self, part: Part, values: Values) -> None:
        stands_alone = part is self.time
        halves = zip(values.texts, dates.split_stamps(values.texts), strict=True)
        times = [time or (text if stands_alone else "") for text, (_, time) in halves]
        read = [EMPTY if _is_blank(time) else dates.parse_time(time) for time in times]
        seconds = np.array([UNREAD if second is None else second for second in read], np.int32)
        if stands_alone:
            filled = {text for text in values.present() if not _is_blank(text)}
            dates.refuse_bare_hours(filled, self._where(part))
        self._refuse_many_unread("time", part, values, seconds)
        self._lookups[part] = seconds
        self._in_utc[part] = np.array(list(map(dates.is_utc, times)), bool) & (seconds >= 0)

    def _refuse_utc(self, part: Part, values: Values) -> None:
        """Some publishers' UTC is true, and others' is the local time with +00 added."""
        timed = (self._lookups[part] >= 0) & (values.rows > 0)
        if timed.any() and self._in_utc[part][timed].all():
            raise InputError(
                f"{self._where(part)}: every stamp is in UTC or counts from 1970, so the local "
                "time and weekday can't be told. If they are true UTC, name the place's zone, as "
                "in -P read.timezone:America/New_York. If they show the local clock, add "
                f"-P read.timezone:{AS_WRITTEN}."
            )

    def _refuse_many_unread(
        self, what: str, part: Part | None, values: Values, read: np.ndarray
    ) -> None:
        """A few bad cells are counted. Many mean the wrong column, or an unknown spelling."""
        unread = np.flatnonzero((read == UNREAD) & (values.rows > 0))
        if not len(unread):
            return
        bad, good = int(values.rows[unread].sum()), int(values.rows[read > LEAST].sum())
        example = self._examples[what] = values.texts[unread[0]][:60]
        if bad > max(MOST_UNREAD * values.rows.sum(), 2) or not (good or self.is_end):
            raise InputError(
                f"{self._where(part)}: {bad:,} cells are not {what}s, such as {example!r}. Correct "
                f"them, or name the right column with -P columns.{'end_' * self.is_end}{what}:NAME."
            )

    def _where(self, part: Part | None) -> str:
        return f"{self.file}, column {part}"


def windows(
    start: tuple[np.ndarray, np.ndarray], end: tuple[np.ndarray, np.ndarray], precision: str
) -> tuple[np.ndarray, np.ndarray, Counter[str]]:
    """The first and last second since 1970 at which each record could have happened, or NaN.

    A date with no time spans its day, and a month its days. An end before its start is ignored,
    unless both are of one day: then it is the next morning's.
    """
    first_day, first_second, last_day, last_second = (
        np.where(each > LEAST, each, np.nan) for each in (*start, *end)
    )
    begins = first_day * DAY + np.nan_to_num(first_second)
    own_span = np.where(np.isnan(first_second), DAY, HOUR if precision == "hour" else 0)
    if precision == "month":
        months = np.maximum(start[0], LEAST).astype("datetime64[D]").astype("datetime64[M]")
        own_span = ((months + 1).astype("datetime64[s]") - months).astype(np.int64)

    # A time beside a date that was set aside goes with it. Alone, it is of the start's day.
    has_end = ~np.isnan(last_day) | ((end[0] == EMPTY) & (last_second > 0))
    last_day = np.where(np.isnan(last_day), first_day, last_day)
    ends = last_day * DAY + np.nan_to_num(last_second, nan=DAY)
    overnight = has_end & (ends < begins) & (last_day == first_day)
    ends += overnight * DAY
    backward = has_end & (ends < begins)
    found = Counter(
        {
            "an end before the start, which is ignored": int(backward.sum()),
            "an end earlier in the day, taken as the next morning's": int(overnight.sum()),
        }
    )
    ends = np.where(has_end & ~backward, ends, begins + own_span)
    return begins, np.where(np.isnan(begins), np.nan, ends), +found


def _is_blank(text: str) -> bool:
    return text in MISSING or text.lower() in UNKNOWN


def _joined_date(*parts: str) -> str:
    return "" if any(map(_is_blank, parts)) else "-".join(p.removesuffix(".0") for p in parts)


def _joined_time(hour: str, minute: str = "0") -> str:
    if _is_blank(hour) or _is_blank(minute):
        return ""
    return f"{hour.removesuffix('.0')}:{minute.removesuffix('.0'):0>2}"


def _order_of(parsed: Mapping[str, date | None]) -> str | None:
    """The order of day and month in the starts, which settles it for a sparse column of ends."""
    for text, day in parsed.items():
        if day and day.day > 12:
            orders = [order for order in dates.ORDERS if dates.parse_date(text, order) == day]
            return orders[0] if len(orders) == 1 else None
    return None


def _to_local(days: np.ndarray, seconds: np.ndarray, zone: str) -> tuple[np.ndarray, np.ndarray]:
    """The offset is looked up once for each day, and by quarter hours on a day that it changes."""
    from zoneinfo import ZoneInfo

    instants = days.astype(np.int64) * DAY + seconds
    local = ZoneInfo(zone)
    epoch = datetime.fromtimestamp(0, ZoneInfo("UTC"))

    def offsets(at: np.ndarray) -> np.ndarray:
        distinct, places = np.unique(at, return_inverse=True)
        moments = (
            (epoch + timedelta(seconds=each)).astimezone(local) for each in distinct.tolist()
        )
        found = [(moment.utcoffset() or timedelta()).total_seconds() for moment in moments]
        return np.array(found, np.int64).take(places)

    midnights = instants - instants % DAY
    shift = offsets(midnights)
    changing = shift != offsets(midnights + DAY)
    shift[changing] = offsets(instants[changing] - instants[changing] % QUARTER_HOUR)
    return np.divmod(instants + shift, DAY)
