"""The `where`, `since` and `until` filters that the studies share."""

import calendar
import re
from collections.abc import Iterable, Mapping
from datetime import date
from unicodedata import normalize

from analysis.runtime.errors import InputError, UsageError
from analysis.tables.dates import parse_date


def matching_values(file: str, column: str, present: Iterable[str], wanted: str) -> list[str]:
    """The column's values that a filter selects: one value, or several between commas.

    Case doesn't matter, and 14, 014 and 14.0 are one value. A value that isn't there is an error.
    """
    spellings: dict[str, list[str]] = {}
    for value in present:
        spellings.setdefault(value_key(value), []).append(value)
    asked = [wanted] if value_key(wanted) in spellings else wanted.split(",")
    for value in asked:
        if value_key(value) not in spellings:
            examples = ", ".join(found[0] for _, found in sorted(spellings.items())[:20])
            raise InputError(
                f"{file} has no row whose {column} is {value.strip()}. "
                f"Its values include: {examples}."
            )
    return [found for value in asked for found in spellings[value_key(value)]]


def value_key(value: str) -> str:
    text = normalize("NFKC", value).strip()
    number = re.fullmatch(r"0*(\d+)(?:[.,]0+)?", text)
    return number[1] if number else text.casefold()


def period(since: object, until: object) -> tuple[date, date]:
    """The first and last day, both included. Each is a year, a month or a day; empty is open."""
    first = _span("since", str(since))[0] if since else date.min
    last = _span("until", str(until))[1] if until else date.max
    if first > last:
        raise UsageError(f"since ({since}) is later than until ({until}).")
    return first, last


def _span(name: str, text: str) -> tuple[date, date]:
    if found := re.fullmatch(r"([1-9]\d{3})(?:-(0?[1-9]|1[0-2]))?", text):
        year, month = int(found[1]), int(found[2] or 12)
        last = date(year, month, calendar.monthrange(year, month)[1])
        return date(year, int(found[2] or 1), 1), last
    if text[:4].isdigit() and len(text) > 5 and (day := parse_date(text, "ymd")):
        return day, day
    raise UsageError(f"{name} takes a year or a date, such as 2019 or 2019-12-31, not {text!r}.")


def describe_filters(parameters: Mapping[str, object]) -> list[str]:
    """The filters in force, in words."""
    where = parameters.get("where")
    pairs = where.items() if isinstance(where, dict) else ()
    bounds = [f"{name} {parameters[name]}" for name in ("since", "until") if parameters.get(name)]
    return [f"{column} is {value}" for column, value in pairs] + bounds
