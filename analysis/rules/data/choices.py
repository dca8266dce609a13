"""Which items an incident has, and which of an export's columns hold them."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from analysis.incidents.casting import Casting, Needs
from analysis.runtime.errors import InputError, UsageError
from analysis.runtime.paths import existing_file
from analysis.tables.columns import column_key
from analysis.tables.filters import value_key
from analysis.tables.layout import find_layout
from analysis.tables.options import ReadOptions

PLACES = ("borough", "district", "area", "precinct")
OF_COLUMN = ("offence", "level", *PLACES)
OF_DATE = ("weekday", "weekend", "month")
OF_TIME = "period"
EVENT_NEEDS = Needs(optional=("date", "end_date", "id", "place", *OF_COLUMN))
ROW_NEEDS = Needs(optional=("date", *OF_COLUMN), elsewhere=EVENT_NEEDS.roles)
USUAL_ITEMS = ("weekday", "period", "offence", "borough")
MAX_KINDS = 12


@dataclass(frozen=True)
class Choices:
    """The options that shape an export's items. `load` describes them."""

    items: Sequence[str] = USUAL_ITEMS
    add: Sequence[str] = ()
    weekend: bool = False
    groups: str | Path | Mapping[str, str] = ""
    since: object = ""
    until: object = ""
    by: str = ""
    columns: Mapping[str, str] = field(default_factory=dict)
    where: Mapping[str, str] = field(default_factory=dict)

    def sources(self, casting: Casting) -> dict[str, str | None]:
        """Each kind of item with its column; None for those that the date and time give.

        Of the usual items, an export may lack its offence or its place, but not both.
        """
        kinds = [self.kind(name, casting) for name in [*self.items, *self.add]]
        roles = [kind for kind in kinds if kind in OF_COLUMN]
        found = [role for role in roles if casting.has(role)]
        if self.items == USUAL_ITEMS and found:
            spared = {self.kind("borough", casting), None if self.groups else "offence"}
            spared -= {self.kind(name, casting) for name in self.add}
            roles = [role for role in roles if role in found or role not in spared]
        has_time = casting.has("time") or casting.has("hour")
        uses_date = set(OF_DATE) & set(kinds) or (OF_TIME in kinds and not has_time)
        needs_date = bool(uses_date or self.since or self.until or self.by == "year")
        casting.require(
            ["date"] * needs_date + roles,
            after="It has a header, so it is read as an export. Choose any columns with "
            "-P items:NAME,NAME, or if its lines are baskets, add -P baskets:true.",
        )

        sources: dict[str, str | None] = {}
        for kind in kinds:
            if kind in (*OF_DATE, OF_TIME):
                sources[kind] = None
            elif kind in roles or kind not in OF_COLUMN:
                column = casting.columns[kind] if kind in roles else kind
                if column not in sources.values():
                    sources[kind] = column
        if not 0 < len(sources) <= MAX_KINDS:
            raise UsageError(f"Choose from 1 to {MAX_KINDS} items, not {len(sources)}.")
        return sources

    def kind(self, name: str, casting: Casting) -> str:
        """What a name in `items` stands for: a part of the date, a role, or else a column."""
        swaps = {"offense": "offence"} | ({"weekday": "weekend"} if self.weekend else {})
        kind = swaps.get(column_key(name), column_key(name))
        if kind == "offence" and self.groups == "level":
            return "level"
        if kind in ("borough", "district"):
            likeliest = sorted(PLACES, key=lambda role: (role not in casting.chosen, role != kind))
            # A precinct that the user named is an item of its own, unless it is the only place.
            likeliest.sort(key=lambda role: role == "precinct")
            return next(filter(casting.has, likeliest), kind)
        is_a_columns_name = kind == "area" and not casting.has(kind)
        if kind in (*OF_DATE, OF_TIME, *OF_COLUMN) and not is_a_columns_name:
            return kind
        column = casting.own_name(name)
        # An area is whichever column came first of several, so naming one makes an item of its own.
        played = (role for role in OF_COLUMN if casting.columns.get(role) == column)
        return next((role for role in played if role != "area"), column)

    def offence_groups(self, options: ReadOptions) -> dict[str, str]:
        """Each offence's group, by the offence's `value_key`."""
        if isinstance(self.groups, Mapping):
            return {value_key(offence): group for offence, group in self.groups.items()}
        if self.groups in ("", "level"):
            return {}
        layout = find_layout(existing_file(self.groups, "groups file"), options)
        places = [at for at, name in enumerate(layout.names) if name]
        if len(places) != 2:
            raise InputError(f"{layout.path.name} needs two columns: an offence and its group.")
        groups: dict[str, str] = {}
        # A header names no offence, so it does no harm, and the file may do without one.
        for line, cells in [(layout.header_line, layout.names), *layout.rows(Counter())]:
            offence, group = (cells[at].strip() for at in places)
            if group and groups.setdefault(value_key(offence), group) != group:
                raise InputError(f"{layout.path.name}, line {line} gives {offence} a second group.")
        return groups
