"""An agency's export: the columns that it needs, and its rows as items, a block at a time."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from analysis.incidents.audit import Audit
from analysis.incidents.casting import Casting
from analysis.incidents.clock import EMPTY, LEAST, Clock, as_date, day_number
from analysis.incidents.roles import FAMILIES, area_word
from analysis.rules.data.baskets import Baskets
from analysis.rules.data.choices import EVENT_NEEDS, OF_COLUMN, OF_TIME, PLACES, ROW_NEEDS, Choices
from analysis.rules.data.items import CLOCK_WORDS, clock_items, column_items, label_items
from analysis.runtime.errors import InputError, UsageError
from analysis.tables.counting import Tally, group_rows
from analysis.tables.filters import matching_values, period, value_key
from analysis.tables.options import ReadOptions
from analysis.tables.parts import Part

MAX_VALUES = 10_000
WEEKLY = ("weekday", "weekend")


class Rows(NamedTuple):
    """The rows of a block that pass the filters. `kept` marks them in the block.

    `codes` has the numbers of their texts, and `items` each kind's places among its words.
    """

    kept: np.ndarray
    codes: Mapping[Part, np.ndarray]
    days: np.ndarray
    seconds: np.ndarray
    items: dict[str, np.ndarray]


class Export:
    """A table's columns, matched with the user's choices before any row is read.

    Tally its `parts`, then call `learn` once and go through `rows`. `for_events` also finds ids,
    places and ends, and reads the dates even if no item needs them.
    """

    def __init__(
        self,
        name: str,
        names: Sequence[str],
        opening: Sequence[Sequence[str]],
        choices: Choices,
        for_events: bool,
    ) -> None:
        distinct = dict.fromkeys(map(tuple, opening))

        def sample(at: int) -> list[str]:
            return [row[at] for row in distinct if at < len(row)]

        self.name, self.choices = name, choices
        self.casting = Casting(
            name, names, sample, EVENT_NEEDS if for_events else ROW_NEEDS, choices.columns
        )
        self.sources = choices.sources(self.casting)
        self.columns = {kind: Part((column,)) for kind, column in self.sources.items() if column}
        self.filters = {
            Part((self.casting.own_name(column),)): str(value)
            for column, value in choices.where.items()
        }
        is_dated = (
            for_events or None in self.sources.values() or bool(choices.since or choices.until)
        )
        self.clock = Clock(name, self.casting.columns if is_dated else {})
        self.words: dict[str, Sequence[str]] = dict(CLOCK_WORDS)
        self.faults, self.outside_filters = Counter[str](), 0
        self._days: list[int] = []
        self._items: dict[str, np.ndarray] = {}
        self._passes: dict[Part, np.ndarray] = {}

    @property
    def parts(self) -> list[Part]:
        return [*self.clock.parts, *self.columns.values(), *self.filters]

    def title(self, kind: str) -> str:
        """What a page calls a kind of item: for a place, the file's own word."""
        return area_word(self.casting.columns[kind]) if kind in PLACES else kind

    def learn(self, tally: Tally, options: ReadOptions, groups: Mapping[str, str]) -> None:
        """Read each distinct text once."""
        if not len(tally):
            raise InputError(f"{self.name} has a header and no rows.")
        if groups and "offence" not in self.sources:
            raise UsageError("Offences can be grouped only if offence is one of the items.")
        needs_zone = not self.sources.keys().isdisjoint([*WEEKLY, OF_TIME])
        self.clock.learn(tally.values, options, self.casting.publisher.get("order"), needs_zone)
        for part, wanted in self.filters.items():
            values = tally.values(part)
            passing = set(matching_values(self.name, str(part), values.present(), wanted))
            self._passes[part] = np.array([text in passing for text in values.texts])
        for kind, part in self.columns.items():
            values, own_groups = tally.values(part), groups if kind == "offence" else {}
            if len(values.texts) > MAX_VALUES:
                raise InputError(
                    f"{self.name}, column {part} has {len(values.texts):,} different values, and "
                    f"a column of items may have {MAX_VALUES:,}. Choose a column of categories."
                )
            if own_groups and own_groups.keys().isdisjoint(map(value_key, values.texts)):
                example = max(values.texts)
                raise InputError(f"The groups name no offence of {self.name}, like {example}.")
            found = column_items(values, self._prefix(kind), kind in OF_COLUMN, own_groups)
            self.words[kind], self._items[kind] = found

    def rows(self, tally: Tally) -> Iterator[Rows]:
        first, last = map(day_number, period(self.choices.since, self.choices.until))
        for codes in tally.blocks():
            days, seconds = self.clock.read(codes)
            kept = np.ones(len(days), bool)
            if self.choices.since or self.choices.until:
                kept &= (days >= first) & (days <= last)
            for part, passes in self._passes.items():
                kept &= passes.take(codes[part])
            if not kept.all():
                self.outside_filters += int((~kept).sum())
                codes = {part: own[kept] for part, own in codes.items()}
                days, seconds = days[kept], seconds[kept]
            self.faults += self.clock.faults(days, seconds)
            if len(dated := days[days > LEAST]):
                self._days += [dated.min(), dated.max()]
            items = {kind: self._items_of(kind, codes, days, seconds) for kind in self.sources}
            yield Rows(kept, codes, days, seconds, items)
        if self.outside_filters == len(tally):
            raise InputError(f"No row of {self.name} passes the filters. Loosen one.")

    def audit(self, tally: Tally, more_roles: Sequence[str] = ()) -> Audit:
        """What going through `rows` found. `more_roles` were used beside the items' own."""
        rows, faults = len(tally) - self.outside_filters, self.faults.copy()
        if self.clock.precision == "month":
            faults["only a month, so no weekday or period"] = rows
        elif self.clock.precision == "day" and OF_TIME in self.sources:
            faults["no time (if a column holds it, add -P columns.time:NAME)"] = rows
        for role in ("offence", "borough"):
            kind = self.choices.kind(role, self.casting)
            if role in self.choices.items and not self.casting.has(kind):
                what = "offence" if role == "offence" else "area"
                faults[f"no {what} (if a column holds it, add -P columns.{what}:NAME)"] = rows
        used = {*self.sources, *more_roles, *(FAMILIES["date"] if self.clock.parts else ())}
        return Audit(
            file=self.name,
            rows=rows,
            columns={
                self.title(role): column
                for role, column in self.casting.columns.items()
                if role in used
            },
            first=as_date(min(self._days)) if self._days else None,
            last=as_date(max(self._days)) if self._days else None,
            precision=self.clock.precision,
            zone=self.clock.zone,
            left_out=dict(tally.left_out + Counter({"outside the filters": self.outside_filters})),
            faults=dict(faults),
        )

    def baskets(
        self,
        entries: Mapping[str, tuple[np.ndarray, np.ndarray]],
        weights: np.ndarray,
        audit: Audit,
    ) -> Baskets:
        """`entries` gives, for each kind, some rows and the word that each holds."""
        held = {
            kind: (rows[codes > 0], codes[codes > 0]) for kind, (rows, codes) in entries.items()
        }
        prefixes = {kind: self._prefix(kind) for kind in held}
        kinds, items = label_items(self.words, {kind: held[kind][1] for kind in held}, prefixes)
        if not kinds:
            raise InputError(f"{self.name} holds no items: the chosen columns are empty.")
        rows = np.concatenate([rows for rows, _ in held.values()])
        titles = {kind: self.title(kind) for kind in held}
        return Baskets(self.name, tuple(kinds), rows, items, weights, audit, kinds, titles)

    def count(self, tally: Tally) -> Baskets:
        """Every row as it is written, in memory that doesn't grow with the rows."""
        table: np.ndarray = np.empty((len(self.sources), 0), np.int32)
        weights: np.ndarray = np.empty(0)
        for rows in self.rows(tally):
            distinct, places = group_rows(self.name, list(rows.items.values()))
            amounts = np.append(weights, np.bincount(places))
            table, places = group_rows(self.name, list(np.hstack([table, distinct])))
            weights = np.bincount(places, amounts)
        every_row = np.arange(len(weights))
        entries = {
            kind: (every_row, codes) for kind, codes in zip(self.sources, table, strict=True)
        }
        return self.baskets(entries, weights.astype(np.int64), self.audit(tally))

    def _prefix(self, kind: str) -> str:
        """What stands before a number, as in DISTRICT=14."""
        return kind if kind in ("district", "precinct") else self.title(kind)

    def _items_of(
        self, kind: str, codes: Mapping[Part, np.ndarray], days: np.ndarray, seconds: np.ndarray
    ) -> np.ndarray:
        if kind in self.columns:
            return self._items[kind].take(codes[self.columns[kind]])
        if kind in WEEKLY and self.clock.precision == "month":
            days = np.full_like(days, EMPTY)
        return clock_items(kind, days, seconds)
