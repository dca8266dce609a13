"""Page 1: the findings in plain words, and the map."""

from dataclasses import dataclass
from typing import Any

from analysis.display import Plot, Prose, Result, Unavailable, bullets
from analysis.series.results.candidates import Candidates
from analysis.series.results.hotspots import HotSpots
from analysis.series.results.posterior import SERIES_SHOWN, Posterior
from analysis.series.results.repeats import NearRepeats
from analysis.series.results.validation import Validation


@dataclass(frozen=True, eq=False)
class Findings(Result):
    """The headline of each result that the data allows.

    Parameters
    ----------
    candidates : Candidates
    posterior : Posterior
    repeats : NearRepeats or Unavailable
    spots : HotSpots or Unavailable
    validation : Validation or Unavailable
    """

    candidates: Candidates
    posterior: Posterior
    repeats: NearRepeats | Unavailable
    spots: HotSpots | Unavailable
    validation: Validation | Unavailable

    def figures(self) -> dict[str, Any]:
        """Each result's figures, by name."""
        return {
            "leads": self.candidates.figures(),
            "links": self.posterior.figures(),
            "near_repeats": self.repeats.figures(),
            "hot_spots": self.spots.figures(),
            "validation": self.validation.figures(),
        }

    def summary(self) -> Prose:
        """A line for each finding."""
        leads = [self.candidates] if self.candidates.known else []
        found = [*leads, self.validation, self.posterior, self.repeats]
        lines = [each.headline() for each in found if not isinstance(each, Unavailable)]
        return bullets([*lines, self.spots.summary()])

    def table(self) -> Unavailable:
        """Nothing: each section has its own."""
        return Unavailable("each section has its own table")

    def plot(self) -> Plot | Unavailable:
        """The hot spots, with the strongest candidate series."""
        return self.spots.plot(self.posterior.members(SERIES_SHOWN))
