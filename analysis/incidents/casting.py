"""Give each of a study's roles to one of a file's columns."""

import re
import shlex
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache

from analysis.incidents import content
from analysis.incidents.content import UNKNOWN, Cells
from analysis.incidents.roles import FAMILIES, ROLES, name_key, publisher_of, publishers
from analysis.runtime.errors import InputError, UsageError, did_you_mean
from analysis.runtime.wording import in_words
from analysis.tables.columns import MISSING, column_key, list_columns, named_column

IDENTIFIERS = ("id", "person", "event")
DATE_PARTS = ("year", "month", "day")
# Any one of these sets of roles meets the need.
WAYS = {
    "date": [("date",), ("year", "month")],
    "place": [("latitude", "longitude"), ("x", "y"), ("point",)],
}


@dataclass(frozen=True)
class Needs:
    """What a study looks for in one table.

    Parameters
    ----------
    required, optional : sequence of str
        Names from `roles.ROLES`. "date" brings its time and parts with it, "end_date" its time,
        and "place" any kind of coordinates.
    called : mapping
        The study's own name for a role, as in ``{"date": "date_from"}``. Users may give either.
    prefer : mapping
        Names of columns to try for a role before all others.
    elsewhere : sequence of str
        Roles that users may name for the study's other tables.
    """

    required: Sequence[str] = ()
    optional: Sequence[str] = ()
    called: Mapping[str, str] = field(default_factory=dict)
    prefer: Mapping[str, Sequence[str]] = field(default_factory=dict)
    elsewhere: Sequence[str] = ()

    @property
    def roles(self) -> list[str]:
        asked = (*self.required, *self.optional)
        members = {role for name in asked for role in FAMILIES.get(name, [name])}
        return [role for role in ROLES if role in members]

    def chosen(self, columns: Mapping[str, str] | None) -> dict[str, str]:
        """The user's `columns` parameter by the shared roles, without those of other tables."""
        known = {role: role for role in self.roles} | {
            own: role for role, own in self.called.items() if role in self.roles
        }
        by_key = {column_key(name): role for name, role in known.items()}
        others = set(map(column_key, self.elsewhere)) - by_key.keys()
        chosen = {}
        for name, column in (columns or {}).items():
            key = column_key(name).replace("offense", "offence")
            if key in by_key and column:
                chosen[by_key[key]] = column
            elif key not in by_key and key not in others:
                listed = [*(self.called.get(role, role) for role in self.roles), *self.elsewhere]
                raise UsageError(
                    f"There is no column role {name}.{did_you_mean(name, listed)} "
                    f"The roles are: {', '.join(dict.fromkeys(listed))}."
                )
        return chosen


class Casting:
    """The columns that play a study's roles in one table.

    `sample` gives some cells of the column at a place in `names`. `columns` is the user's choice.
    """

    def __init__(
        self,
        file: str,
        names: Sequence[str],
        sample: Callable[[int], Iterable[str]],
        needs: Needs,
        columns: Mapping[str, str] | None = None,
    ) -> None:
        self.file, self.names, self.needs = file, [name for name in names if name], needs
        self.publisher = publisher_of(self.names)
        self._keys = {name: name_key(name) for name in self.names}
        self._cells = cache(lambda name: _filled(sample(names.index(name))))
        self._passed_over: dict[str, str] = {}
        self.chosen = {role: self.own_name(name) for role, name in needs.chosen(columns).items()}
        self.columns = dict(self.chosen)
        self._refuse_chosen_flags()
        self._cast_clock()
        for role in needs.roles:
            if role not in (*FAMILIES["date"], *FAMILIES["end_date"]):
                self._cast(role)
        self._settle_place()

    def has(self, need: str) -> bool:
        return any(self.columns.keys() >= set(way) for way in WAYS.get(need, [(need,)]))

    def require(self, needs: Iterable[str], after: str = "") -> None:
        """Refuse with one message that lists every need that is not met, and guesses at each."""
        missing = [need for need in needs if not self.has(need)]
        if not missing:
            return
        ways = [self._nearest_way(need) for need in missing]
        roles = [role for way in ways for role in way if role not in self.columns]
        guesses: dict[str, str | None] = {}
        for role in roles:
            guesses[role] = self._guess(role, taken=[*self.columns.values(), *guesses.values()])
        options = [
            "-P " + shlex.quote(f"columns.{self.needs.called.get(role, role)}:{guess or 'NAME'}")
            for role, guess in guesses.items()
        ]
        listed = in_words((self.needs.called.get(role, role) for role in roles), last="or")
        sentences = [
            f"{self.file} has no column for {listed}.",
            *(self._passed_over[role] for role in roles if role in self._passed_over),
            f"Its columns are: {list_columns(self.names)}.",
            after,
            "As a best guess, add:" if all(guesses.values()) else "If it has them, add:",
            *options,
        ]
        raise InputError(" ".join(filter(None, sentences)))

    def own_name(self, name: str) -> str:
        """The file's spelling of a name. Whether twins of it agree is the reader's to check."""
        spellings = (own for own in self.names if column_key(own) == column_key(name))
        return next(spellings, None) or named_column(self.file, self.names, name)

    def _refuse_chosen_flags(self) -> None:
        for role in IDENTIFIERS:
            if role in self.chosen and content.is_flag(self._cells(self.chosen[role])):
                raise InputError(
                    f"{self.file}, column {self.chosen[role]} is a flag, not an id, so it can't be "
                    f"the {self.needs.called.get(role, role)}. Name another column."
                )

    def _cast(self, role: str, first: Sequence[str] = (), by_pattern: bool = True) -> None:
        """Take the first column that fits by name and content, or failing that by exact name."""
        if role in self.columns or role not in self.needs.roles:
            return
        exact = self._named(role, first)
        for name in [*exact, *(self._matching(role) if by_pattern else ())]:
            cells = self._cells(name)
            if cells and ROLES[role].holds(cells):
                self.columns[role] = name
                return
        tolerates = ROLES[role].tolerates
        for name in exact:
            cells = self._cells(name)
            if not cells or (tolerates and tolerates(cells)):
                self.columns[role] = name
                return
            kind = (
                "is a flag, not an id"
                if content.is_flag(cells)
                else f"holds no {ROLES[role].expects}"
            )
            self._passed_over.setdefault(role, f"The column {name} {kind}.")

    def _free(self) -> list[str]:
        return [name for name in self.names if name not in self.columns.values()]

    def _named(self, role: str, first: Sequence[str]) -> list[str]:
        listed = [*self.needs.prefer.get(role, ()), *self.publisher.get(role, ()), *first]
        listed += [*publishers()["usual"].get(role, ()), self.needs.called.get(role, role)]
        free = self._free()
        return [name for key in map(name_key, listed) for name in free if self._keys[name] == key]

    def _matching(self, role: str) -> Iterator[str]:
        allowed = [
            name for name in self._free() if not re.search(ROLES[role].never, self._keys[name])
        ]
        for pattern in ROLES[role].patterns:
            yield from (name for name in allowed if re.fullmatch(pattern, self._keys[name]))

    def _cast_clock(self) -> None:
        """A date is one column, or else its parts. Its time is beside it, in it, or an hour."""
        if self.chosen.keys().isdisjoint(DATE_PARTS):
            self._cast("date")
        if "date" not in self.columns or self._is_part_of_date():
            self.columns.pop("date", None)
            for role in DATE_PARTS:
                self._cast(role)
            if not self.has("date"):
                self.columns = {r: c for r, c in self.columns.items() if r not in DATE_PARTS}
        self._cast("end_date")
        if "hour" not in self.chosen:
            self._cast_time("time", "date")
        self._cast_time("end_time", "end_date")

        time = self.columns.get("time", "")
        if re.search("hour|hr|hora", name_key(time)) and content.are_hours(self._cells(time)):
            self.columns["hour"] = self.columns.pop("time")
        if "time" not in self.columns and not self._has_times("date"):
            self._cast("hour")
        if "hour" in self.columns:
            self._cast("minute")

    def _is_part_of_date(self) -> bool:
        """Whether a column called date holds the day of the month, or one of months hides parts."""
        cells = self._cells(self.columns["date"])
        if "date" in self.chosen or content.are_dates(cells):
            return False
        return bool(list(self._matching("year"))) and bool(list(self._matching("day")))

    def _cast_time(self, role: str, of_date: str) -> None:
        date_key = name_key(self.columns.get(of_date, ""))
        sibling = re.sub("dt$", "tm", date_key.replace("date", "time"))
        self._cast(role, [sibling], by_pattern=not self._has_times(of_date))

    def _has_times(self, role: str) -> bool:
        return role in self.columns and content.have_times(self._cells(self.columns[role]))

    def _settle_place(self) -> None:
        """Keep one way to give a place: the user's, or the first whose columns are filled."""
        ways = [way for way in WAYS["place"] if self.columns.keys() >= set(way)]
        named = [way for way in WAYS["place"] if not self.chosen.keys().isdisjoint(way)]
        filled = [way for way in ways if self._cells(self.columns[way[0]])]
        for kept in (named or filled or ways)[:1]:
            for role in set(FAMILIES["place"]) - set(kept):
                self.columns.pop(role, None)

    def _nearest_way(self, need: str) -> Sequence[str]:
        return max(WAYS.get(need, [(need,)]), key=lambda way: len(self.columns.keys() & set(way)))

    def _guess(self, role: str, taken: Sequence[str | None]) -> str | None:
        """The column whose content suits a role best, whatever its name."""
        holds = content.are_named_categories if role in ("area", "borough") else ROLES[role].holds
        fitting = {
            name: cells
            for name in self.names
            if name not in taken and (cells := self._cells(name)) and holds(cells)
        }
        if role == "text":
            return max(fitting, key=lambda name: len("".join(fitting[name])), default=None)
        if role in ("latitude", "longitude", "x", "y"):
            return next((name for name, cells in fitting.items() if "." in "".join(cells)), None)
        # Many numbers can be read as dates, so a date that isn't one is the better guess.
        if role == "date":
            return min(fitting, key=lambda name: content.are_numbers(fitting[name]), default=None)
        varied = (name for name, cells in fitting.items() if len(set(cells)) > 1 or len(cells) < 5)
        return next((name for name in varied if not content.are_dates(fitting[name])), None) or (
            next(iter(fitting), None)
        )


def _filled(cells: Iterable[str]) -> Cells:
    return [cell for cell in cells if cell not in MISSING and cell.lower() not in UNKNOWN]
