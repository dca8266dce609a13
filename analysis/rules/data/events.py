"""An export as the report counts it: one basket for each event, with no guess at a vague time."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from analysis.incidents import events
from analysis.incidents.clock import EMPTY, HOUR, LEAST, Clock, windows
from analysis.incidents.placeholders import find_placeholders
from analysis.incidents.roles import FAMILIES
from analysis.rules.data.baskets import Baskets, Parts, Timing
from analysis.rules.data.choices import OF_COLUMN, OF_DATE, OF_TIME
from analysis.rules.data.export import Export, Rows
from analysis.rules.data.items import CLOCK_WORDS, clock_items, column_items, months_of
from analysis.runtime.errors import InputError
from analysis.tables.counting import Tally, group_rows
from analysis.tables.options import ReadOptions
from analysis.tables.parts import Part

SAME_INCIDENT, SAME_EVENT = "one id and date", "one exact point and minute"
# The longest window, in hours, whose start may stand for it. Only the length decides: sparing
# windows that lie inside one period would favour the longest period.
LONGEST_WINDOW = {"period": 4, "weekday": 24, "weekend": 24, "month": 31 * 24}
MAX_ROWS, MAX_PARTS = 30_000_000, 30
CLUSTERS, FEWEST_MOMENTS = 2003, 5


class Events:
    """Reads an export with its ids, points and ends, which the command has no use for."""

    def __init__(self, export: Export) -> None:
        self.export, columns = export, export.casting.columns
        self.end = Clock(export.name, columns if export.clock.date else {}, end=True)
        self.ids = [columns["id"]] if "id" in columns else []
        has_place = export.casting.has("place")
        self.points = [columns[role] for role in FAMILIES["place"] if has_place and role in columns]
        by = export.choices.by
        self.by = by if by in ("", "year") else export.choices.kind(by, export.casting)
        is_of_clock = self.by in ("", "year", *CLOCK_WORDS)
        if self.by in OF_COLUMN:
            export.casting.require([self.by])
        self.by_part = None if is_of_clock else Part((columns.get(self.by, self.by),))

    @property
    def parts(self) -> list[Part]:
        return [*self.export.parts, *self.end.parts, *filter(None, [self.by_part])]

    def count(self, tally: Tally, options: ReadOptions) -> Baskets:
        export = self.export
        if len(tally) > MAX_ROWS:
            raise InputError(
                f"{export.name} has more than {MAX_ROWS:,} rows, the most that the report tests. "
                "Split it, or list its rules with the rules command."
            )
        rows, hours = self._gather(tally, options)
        kept, _, days, seconds, items = rows
        is_placeholder, placeholders = find_placeholders(days, seconds)
        points = _keys(tally, self.points, kept)
        incidents = events.incident_rows(_keys(tally, self.ids, kept), days)
        is_exact = ~is_placeholder & (export.clock.precision == "minute")
        firsts = events.event_rows(incidents, points, days, np.where(is_exact, seconds, EMPTY))
        every_row = np.arange(len(days))
        is_first = firsts == every_row
        merged = Counter({SAME_INCIDENT: int((incidents != every_row).sum())})
        merged[SAME_EVENT] = int((~is_first).sum()) - merged[SAME_INCIDENT]

        vague = Counter[str]()
        for kind in [kind for kind in items if kind in (*OF_DATE, OF_TIME)]:
            too_long = (hours > LONGEST_WINDOW[kind]) & (items[kind] > 0) & is_first
            vague[f"a window too long to give a {kind}"] = int(too_long.sum())
            items[kind][too_long | is_placeholder] = 0
        further, set_codes = _further_offences(items, firsts)

        # Events with the same items, year and part become one weighted row.
        dated = days > LEAST
        years = np.where(dated, months_of(days) // 12 + 1970, 0)
        part_names, part_codes = self._parts_of(tally, rows, years)
        year_zero = years[dated].min() - 1 if dated.any() else 0
        columns = [*items.values(), set_codes, np.maximum(years - year_zero, 0), part_codes]
        table, places = group_rows(export.name, [column[is_first] for column in columns])
        *item_table, set_codes, year_codes, part_codes = table

        used = ["id", *FAMILIES["end_date"], *(FAMILIES["place"] if self.points else ())]
        audit = export.audit(tally, used)
        faults = Counter(audit.faults) + vague
        audit = replace(audit, merged=dict(+merged), faults=dict(faults), placeholders=placeholders)
        entries = _entries(dict(zip(items, item_table, strict=True)), further, set_codes)
        clusters = _clusters(days[is_first], seconds[is_first], points[is_first])
        return replace(
            export.baskets(entries, np.bincount(places), audit),
            years=np.where(year_codes > 0, year_codes + year_zero, 0),
            timing=Timing(places.astype(np.int32), days[is_first], clusters),
            parts=Parts(self.by, export.title(self.by), part_names, part_codes)
            if self.by
            else None,
        )

    def _gather(self, tally: Tally, options: ReadOptions) -> tuple[Rows, np.ndarray]:
        """All blocks as one, with only the codes that `by` needs; and each window's hours."""
        export, blocks, hours = self.export, [], []
        self.end.learn(tally.values, options, export.clock.order, needs_zone=False)
        for rows in export.rows(tally):
            hours.append(np.zeros(len(rows.days), np.float32))
            if self.end.parts:
                start = rows.days, rows.seconds
                begins, ends, _ = windows(start, self.end.read(rows.codes), export.clock.precision)
                hours[-1][:] = (ends - begins) / HOUR
            codes = {part: own.copy() for part, own in rows.codes.items() if part == self.by_part}
            items = {kind: own.astype(np.int16) for kind, own in rows.items.items()}
            blocks.append(rows._replace(codes=codes, items=items))
        return Rows(*map(_end_to_end, zip(*blocks, strict=True))), np.concatenate(hours)

    def _parts_of(
        self, tally: Tally, rows: Rows, years: np.ndarray
    ) -> tuple[tuple[str, ...], np.ndarray]:
        """The names of the parts that `by` makes, with "" first, and each row's part."""
        if self.by_part:
            title = self.export.title(self.by)
            words, places = column_items(tally.values(self.by_part), title, True, {})
            codes = places.take(rows.codes[self.by_part])
        elif self.by in CLOCK_WORDS:
            words, codes = list(CLOCK_WORDS[self.by]), clock_items(self.by, rows.days, rows.seconds)
        elif self.by:
            return ("", *map(str, range(1, years.max() + 1))), years
        else:
            return ("",), np.zeros(len(years), np.int8)
        if (amount := len(np.unique(codes[codes > 0]))) > MAX_PARTS:
            raise InputError(
                f"{self.by} has {amount:,} values, and by takes up to {MAX_PARTS}. Choose another "
                "column, or some of its values with -P where.COLUMN:A,B."
            )
        return tuple(words), codes


def _end_to_end(pieces: Sequence[Any]) -> Any:
    """Arrays as one array, or mappings of arrays as one mapping."""
    if isinstance(pieces[0], Mapping):
        return {key: np.concatenate([piece[key] for piece in pieces]) for key in pieces[0]}
    return np.concatenate(pieces)


def _keys(tally: Tally, columns: list[str], kept: np.ndarray) -> np.ndarray:
    """One number for each row's cells in these columns; 0 if one is missing or a stand-in."""
    hashes = [tally.hashes(column)[kept] for column in columns]
    if not hashes:
        return np.zeros(kept.sum(), np.uint8)
    absent = [0, *map(hash, events.NO_KEY)]
    return events.mixed(*hashes) * ~np.any([np.isin(each, absent) for each in hashes], axis=0)


def _further_offences(
    items: Mapping[str, np.ndarray], firsts: np.ndarray
) -> tuple[list[frozenset[tuple[str, int]]], np.ndarray]:
    """The sets of offences and levels that later rows add to an event, and each row's set.

    Other kinds come from the first row alone. If two kinds both grew with an event's rows, their
    items would seem to go together.
    """
    added = defaultdict(set)
    for kind in items.keys() & {"offence", "level"}:
        later = np.flatnonzero((items[kind] != items[kind][firsts]) & (items[kind] > 0))
        for first, code in zip(firsts[later].tolist(), items[kind][later].tolist(), strict=True):
            added[first].add((kind, code))
    sets = {frozenset[tuple[str, int]](): 0}
    codes = np.zeros(len(firsts), np.int32)
    for first in sorted(added):
        codes[first] = sets.setdefault(frozenset(added[first]), len(sets))
    return list(sets), codes


def _entries(
    table: Mapping[str, np.ndarray], further: list[frozenset[tuple[str, int]]], sets: np.ndarray
) -> dict[str, tuple[np.ndarray, np.ndarray]]:
    """For each kind, the rows that hold one of its words, and those words."""
    entries = {}
    for kind, codes in table.items():
        more = [
            (row, code)
            for row in np.flatnonzero(sets).tolist()
            for own_kind, code in sorted(further[sets[row]])
            if own_kind == kind
        ]
        more_rows, more_codes = np.array(more, np.int64).reshape(-1, 2).T
        entries[kind] = np.append(np.arange(len(codes)), more_rows), np.append(codes, more_codes)
    return entries


def _clusters(days: np.ndarray, seconds: np.ndarray, points: np.ndarray) -> np.ndarray:
    """A number that events share if they may be one: those of one minute, or one untimed day.

    Where there are too few of those to tell their spread, it is one day and point. Clusters that
    are independent may be pooled at will, so the numbers stay below `CLUSTERS`.
    """
    own_rows = np.arange(len(days))
    keys = np.where(days > LEAST, events.mixed(days, seconds // 60), events.mixed(own_rows))
    if len(np.unique(keys[days > LEAST][:100_000])) < FEWEST_MOMENTS:
        keys = events.mixed(events.first_rows(events.mixed(days, points), points != 0))
    return (keys % np.uint64(CLUSTERS)).astype(np.int16)
