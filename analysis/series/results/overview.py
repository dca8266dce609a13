"""The crimes and the known series: their counts, their audit, a map and a timeline."""

from dataclasses import dataclass
from typing import Any

import pandas as pd

from analysis import display
from analysis.display import Plot, Prose, Result, Table, Unavailable, prose
from analysis.series.data.crimes import Crimes
from analysis.series.data.known import KnownSeries
from analysis.series.results.maps import map_and_timeline

TREATMENT = {
    "no place": "spatial is missing",
    "place at (0, 0)": "spatial is missing",
    "no date": "temporal, tod, dow and TIMERANGE are missing",
    "impossible window": "temporal, tod, dow and TIMERANGE are missing",
    "overnight window": "it ends on the next day",
    "no time of day": "its window starts with the day",
}


@dataclass(frozen=True, eq=False)
class Overview(Result):
    crimes: Crimes
    known: KnownSeries

    def figures(self) -> dict[str, Any]:
        crimes, known = self.crimes, self.known
        counts = {"crimes": len(crimes), "solved": len(known.solved), "known_series": len(known)}
        left_out = {"crimes": crimes.left_out, "offenders": known.left_out}
        return counts | {"unit": crimes.unit, "audit": crimes.audit, "left_out": left_out}

    def summary(self) -> Prose:
        crimes, known = self.crimes, self.known
        series = known and prose(
            "The solved ones make {} known series, {} of them with more than one crime.",
            *(len(known), (known.sizes > 1).sum()),
        )
        return prose(
            "There are **{} crimes, {} solved and {} unsolved**. {} {} {} {}",
            *(len(crimes), len(known.solved), len(known.unsolved), series or ""),
            prose("MO columns: {}.", display.listing(crimes.mo)),
            display.left_out(crimes.file, crimes.left_out),
            known.file and display.left_out(known.file, known.left_out),
        )

    def table(self) -> Table | Unavailable:
        rows = [
            (finding, crimes, TREATMENT.get(finding, "that evidence is missing"))
            for finding, crimes in self.crimes.audit.items()
        ]
        frame = pd.DataFrame(rows, columns=["Finding", "Crimes", "What follows"])
        return (
            Table(frame, "The audit. All of these crimes are kept.")
            if rows
            else Unavailable("the audit found no gap")
        )

    def plot(self) -> Plot:
        return map_and_timeline(self.crimes, self.known)
