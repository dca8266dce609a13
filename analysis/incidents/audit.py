"""What reading a file found, for page 1 and the JSON."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from datetime import date
from typing import Any


@dataclass(frozen=True)
class Audit:
    """How a file was read.

    Attributes
    ----------
    rows : int
        The rows that are left.
    columns : mapping
        The column that played each role.
    first, last : date or None
        The days that the rows cover.
    precision : str
        The finest unit in the dates: month, day, hour or minute.
    zone : str or None
        The zone that stamps in UTC were moved to.
    left_out, merged, faults, placeholders : mapping
        Numbers of rows: dropped, by reason; joined to an earlier row, by rule; kept with a gap, by
        its kind; and with a time that stands for an unknown one, by stamp.
    """

    file: str
    rows: int
    columns: Mapping[str, str] = field(default_factory=dict)
    first: date | None = None
    last: date | None = None
    precision: str = "day"
    zone: str | None = None
    left_out: Mapping[str, int] = field(default_factory=dict)
    merged: Mapping[str, int] = field(default_factory=dict)
    faults: Mapping[str, int] = field(default_factory=dict)
    placeholders: Mapping[str, int] = field(default_factory=dict)

    @property
    def period(self) -> str:
        """The dates covered, such as "2020-01-01 to 2020-06-30"; empty if there are none."""
        length = len("2020-01" if self.precision == "month" else "2020-01-01")
        ends = (day.isoformat()[:length] for day in (self.first, self.last) if day)
        return " to ".join(dict.fromkeys(ends))

    def figures(self) -> dict[str, Any]:
        days = {"first": self.first and str(self.first), "last": self.last and str(self.last)}
        return asdict(self) | days
