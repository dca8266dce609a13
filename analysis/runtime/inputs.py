"""One declaration of a report's files, limits and sample."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from analysis.runtime.errors import UsageError, did_you_mean
from analysis.runtime.parameters import require_range
from analysis.runtime.report import Report

SEED_LIMITS = (0, 2**32 - 1)


@dataclass(frozen=True)
class Inputs:
    """What a report reads.

    Parameters
    ----------
    files : mapping
        Each data parameter, with its usual name in the data folder or None. The study can't do
        without the first.
    sample : callable
        Given the report's parameters, returns tables by the names in `files`. They stand in when
        the user gave no file and the data folder has none.
    limits : mapping
        The least and the greatest value of each number, or of each number in a list. `seed` needs
        no entry.
    sample_is_real : bool
        True if the sample is real data, which gets no banner.
    """

    files: Mapping[str, str | None]
    sample: Callable[[Mapping[str, Any]], Mapping[str, Any]]
    limits: Mapping[str, tuple[float, float]] = field(default_factory=dict)
    sample_is_real: bool = False

    def find(self, report: Report) -> dict[str, Any]:
        """Check the report's parameters, and return a path, a table or None for each file."""
        for name, limits in ({"seed": SEED_LIMITS} | dict(self.limits)).items():
            given = report.parameters.get(name, [])
            for value in given if isinstance(given, list) else [given]:
                require_range(name, value, *limits)

        for option in report.parameters.get("read") or ():
            owner = option.rpartition(".")[0]
            if owner and owner not in report.parameters:
                raise UsageError(
                    f"read.{option} names no input of this report.{did_you_mean(owner, self.files)}"
                )

        found: dict[str, Any] = report.find_inputs(**self.files)
        if report.simulated:
            found |= self.sample(report.parameters)
            report.simulated = not self.sample_is_real
        return found
