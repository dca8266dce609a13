"""The `read` options, which settle what a file leaves ambiguous."""

import codecs
from collections.abc import Mapping
from dataclasses import dataclass, fields
from typing import Any

from analysis.runtime.errors import UsageError, did_you_mean

AS_WRITTEN = "as-written"
CHOICES = {
    "decimal": ("point", "comma"),
    "dates": ("mdy", "dmy", "ymd"),
    "ragged": ("true", "false"),
}


@dataclass(frozen=True)
class ReadOptions:
    encoding: str = "utf-8"
    decimal: str | None = None
    dates: str | None = None
    sheet: str | None = None
    ragged: bool = False  # whether a row may leave out its last cells
    timezone: str | None = None  # where stamps in UTC were made, or AS_WRITTEN
    files: str = "*"  # which files of a folder or a zip

    @classmethod
    def of(cls, read: "Mapping[str, Any] | ReadOptions | None", input: str = "") -> "ReadOptions":
        """The options from a report's `read` parameter.

        An entry such as `roster.encoding` holds for the input called roster alone.
        """
        if isinstance(read, ReadOptions):
            return read
        shared, own = dict[str, Any](), dict[str, Any]()
        for key, value in _flattened(read or {}).items():
            owner, _, name = key.rpartition(".")
            checked = _checked(name, value)
            if owner in ("", input):
                (own if owner else shared)[name] = checked
        return cls(**shared | own)


def _flattened(read: Mapping[str, Any]) -> dict[str, Any]:
    entries: dict[str, Any] = {}
    for key, value in read.items():
        is_nested = isinstance(value, Mapping)
        entries |= {f"{key}.{name}": value[name] for name in value} if is_nested else {key: value}
    return entries


def _checked(name: str, given: Any) -> Any:
    names = [field.name for field in fields(ReadOptions)]
    if name not in names:
        raise UsageError(
            f"There is no option read.{name}.{did_you_mean(name, names)} "
            f"The options are: {', '.join(names)}."
        )
    value = str(given).lower() if name in CHOICES else str(given)
    if name in CHOICES and value not in CHOICES[name]:
        raise UsageError(f"read.{name} is {' or '.join(CHOICES[name])}, not {given!r}.")
    if name == "encoding":
        try:
            "".encode(codecs.lookup(value).name)
        except LookupError:
            raise UsageError(f"read.encoding: {value!r} is no known encoding.") from None
    if name == "timezone":
        return _zone_name(value)
    return value == "true" if name == "ragged" else value


def _zone_name(given: str) -> str:
    from zoneinfo import available_timezones

    zones = {zone.lower(): zone for zone in (AS_WRITTEN, *available_timezones())}
    if zone := zones.get(given.lower().replace(" ", "_")):
        return zone
    raise UsageError(
        f"read.timezone is a zone such as America/New_York, or {AS_WRITTEN}, not {given!r}."
        + did_you_mean(given, zones.values())
    )
