"""The crimes and the known series: their counts, their audit and a timeline."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from matplotlib import dates

from analysis.display import (
    DARK_GREY,
    LIGHT_GREY,
    Plot,
    Prose,
    Result,
    Table,
    Unavailable,
    count,
    left_out,
    listing,
    new_plot,
    prose,
)
from analysis.display.recall import recalled
from analysis.series.data.crimes import Crimes
from analysis.series.data.known import KnownSeries
from analysis.series.methods.hotspots import far_off

BARS = 52


@dataclass(frozen=True, eq=False)
class Overview(Result):
    """What the two files hold.

    Parameters
    ----------
    crimes : Crimes
    known : KnownSeries
    """

    crimes: Crimes
    known: KnownSeries

    def figures(self) -> dict[str, Any]:
        """The counts, and how the files were read."""
        crimes, known = self.crimes, self.known
        return {
            "crimes": len(crimes),
            "solved": len(known.solved),
            "known_series": len(known),
            "unit": crimes.unit,
            "audit": crimes.audit,
            "left_out": {"crimes": crimes.reading.left_out, "offenders": known.left_out},
            "reading": crimes.reading.figures(),
        }

    def summary(self) -> Prose:
        """The counts, and the rows that were left out or merged."""
        crimes, known = self.crimes, self.known
        kinds = len(np.unique(crimes.kinds))
        merged = [
            f"{count(rows, 'row')} with {rule}" for rule, rows in crimes.reading.merged.items()
        ]
        sentences = [
            prose(
                "There are **{crimes} crimes, {solved} solved and {unsolved} unsolved**.",
                crimes=len(crimes),
                solved=len(known.solved),
                unsolved=len(known.unsolved),
            ),
            known
            and prose(
                "The solved ones make {series} known series, {long} of them of several crimes.",
                series=len(known),
                long=(known.sizes > 1).sum(),
            ),
            merged
            and prose(
                "Merged into the first row of their event: {merged}.", merged=listing(merged)
            ),
            kinds > 1
            and prose(
                "Unsolved crimes are linked only within each of the {kinds} offences.", kinds=kinds
            ),
            prose("MO columns: {columns}.", columns=listing(crimes.mo)),
            crimes.text_note
            and prose(
                "Narratives are compared by their words, without the text model. {why}",
                why=crimes.text_note,
            ),
            left_out(crimes.file, crimes.reading.left_out),
            known.file and left_out(known.file, known.left_out),
        ]
        return Prose(" ".join(str(sentence) for sentence in sentences if sentence))

    def table(self) -> Table | Unavailable:
        """The audit."""
        if not self.crimes.audit:
            return Unavailable("the audit found no gap")
        frame = pd.DataFrame(self.crimes.audit.items(), columns=["Finding", "Crimes"])
        return Table(
            frame, "The audit. These crimes are kept, and what is missing counts neither way."
        )

    @recalled
    def plot(self) -> Plot | Unavailable:
        """The crimes over time."""
        far = far_off(self.crimes.days)
        days = np.where(far, np.nan, self.crimes.days)
        if np.isnan(days).all():
            return Unavailable("no crime has a date")
        first, last = np.nanmin(days), np.nanmax(days)
        width = (last - first) // BARS + 1
        edges = np.arange(first, last + width + 1, width)
        caption = "When the crimes happened."
        caption += f" Too far off to draw: {count(int(far.sum()), 'date')}." * bool(far.any())
        statuses = {
            "Solved": (self.known.solved, LIGHT_GREY),
            "Unsolved": (self.known.unsolved, DARK_GREY),
        }
        with new_plot(caption, "A histogram of the crimes' dates.", height=1.4) as plot:
            below = np.zeros(len(edges) - 1)
            for label, (members, colour) in statuses.items():
                above = below + np.histogram(days[members], edges)[0]
                plot.ax.stairs(above, edges, baseline=below, fill=True, color=colour, label=label)
                below = above
            locator = dates.AutoDateLocator(minticks=2, maxticks=8)
            plot.ax.xaxis.set_major_locator(locator)
            plot.ax.xaxis.set_major_formatter(dates.ConciseDateFormatter(locator))
            plot.ax.set_ylabel("Crimes a day" if width == 1 else f"Crimes in {width:.0f} days")
            if self.known:
                plot.figure.legend(loc="outside right center")
        return plot
