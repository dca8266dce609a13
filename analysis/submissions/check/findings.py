"""What a check found in a file."""

from array import array
from collections.abc import Sequence
from dataclasses import dataclass, field

MOST_SHOWN = 8


@dataclass(frozen=True)
class Finding:
    """`repair` says what lenient grading does about a fault that has one reading."""

    problem: str
    remedy: str
    lines: Sequence[int] = ()
    repair: str = ""

    def __str__(self) -> str:
        return f"{_describe_lines(self.lines)}{self.problem}. {self.remedy}."


@dataclass
class Verdict:
    """A file's faults and warnings.

    `columns` holds its numbers if each fault, if any, has a repair. A label is its class's place.
    """

    faults: list[Finding] = field(default_factory=list)
    warnings: list[Finding] = field(default_factory=list)
    columns: "dict[str, array[float]] | None" = None

    @property
    def accepted(self) -> bool:
        """Whether the file is scored as it is."""
        return not self.faults

    @property
    def repairable(self) -> bool:
        """Whether every fault has one reading."""
        return all(fault.repair for fault in self.faults)

    @property
    def values(self) -> "array[float] | None":
        """The first column of an accepted file."""
        return next(iter(self.columns.values())) if self.columns and self.accepted else None

    def fault(self, problem: str, remedy: str, lines: Sequence[int] = (), repair: str = "") -> None:
        """Add a fault."""
        self.faults.append(Finding(problem, remedy, lines, repair))


def _describe_lines(lines: Sequence[int]) -> str:
    runs: list[list[int]] = []
    for line in lines:
        if runs and line == runs[-1][1] + 1:
            runs[-1][1] = line
        else:
            runs.append([line, line])
    shown = ", ".join(str(a) if a == b else f"{a}-{b}" for a, b in runs[:MOST_SHOWN])
    more = sum(b - a + 1 for a, b in runs[MOST_SHOWN:])
    ending = f" and {more:,} more: " if more else ": "
    return f"{'line' if len(lines) == 1 else 'lines'} {shown}{ending}" if lines else ""
