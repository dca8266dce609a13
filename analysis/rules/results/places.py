"""Lift for each place in each period of the day."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from analysis.display import (
    Plot,
    Prose,
    Result,
    Table,
    Unavailable,
    interval,
    new_plot,
    prose,
    shorten,
)
from analysis.display.recall import recalled
from analysis.rules.data.baskets import Baskets
from analysis.rules.data.choices import PLACES
from analysis.rules.methods.places import MOST_PLACES, place_lifts

RATE = 0.05


@dataclass(frozen=True, eq=False)
class PlacePeriods(Result):
    """`cells` has a row for each place and period. `word` is the file's own for a place."""

    word: str
    cells: pd.DataFrame

    def summary(self) -> Prose:
        found = self.figures()
        extent = prose("Lift runs from {lowest:.2f} to {highest:.2f}.", **found)
        if not found["strongest"]:
            none = "{extent} No {word} has more in any period than chance would explain."
            return prose(none, extent=extent, word=self.word)
        best = found["strongest"]
        return prose(
            "{extent} The clearest excess is **{place} with {period}**, at {lift:.2f} (95% "
            "interval {interval}).",
            extent=extent,
            interval=interval(best["low"], best["high"], ".2f"),
            **best,
        )

    def table(self) -> Table:
        shown = self._wide("lift").rename_axis(self.word.capitalize()).reset_index()
        return Table(shown, self._caption, dict.fromkeys(shown.columns[1:], ".2f"))

    @recalled
    def plot(self) -> Plot:
        lifts, starred = self._wide("lift"), (self._wide("q") <= RATE).to_numpy()
        shade = np.log(np.clip(lifts.to_numpy(), 0.5, 2))
        reach = max(1.4 * np.abs(shade).max(), 0.3)
        caption = f"{self._caption} A star marks an excess at a false discovery rate of {RATE:.0%}."
        with new_plot(caption, "A heat map of lift.", height=0.6 + 0.2 * len(lifts)) as plot:
            ax = plot.ax
            ax.pcolormesh(shade, cmap="RdBu_r", vmin=-reach, vmax=reach, ec="white", lw=1)
            for (row, column), value in np.ndenumerate(lifts):
                ink = "white" if abs(shade[row, column]) > 0.6 * reach else "black"
                label = f"{value:.2f}{'*' * bool(starred[row, column])}"
                ax.text(column + 0.5, row + 0.5, label, ha="center", va="center", color=ink)
            ax.set_xticks(np.arange(lifts.shape[1]) + 0.5, lifts.columns)
            ax.set_yticks(np.arange(len(lifts)) + 0.5, list(map(shorten, lifts.index)))
            ax.set(xlabel="Period", ylabel=self.word[:1].upper() + self.word[1:])
            ax.set_ylim(len(lifts), 0)
            ax.grid(False)
        return plot

    def figures(self) -> dict[str, Any]:
        excesses = self.cells[self.cells["q"] <= RATE].rename_axis(["place", "period"])
        best = excesses.nlargest(1, "low").reset_index().to_dict("records")
        lifts = self.cells["lift"]
        return {"lowest": lifts.min(), "highest": lifts.max(), "strongest": next(iter(best), None)}

    @property
    def _caption(self) -> str:
        return f"Lift by {self.word} and period, for the largest {MOST_PLACES} at most."

    def _wide(self, column: str) -> pd.DataFrame:
        places, periods = (self.cells.index.unique(level) for level in (0, 1))
        return self.cells[column].unstack().loc[places, periods]


def place_periods(baskets: Baskets) -> PlacePeriods | Unavailable:
    """Compare each place's share of each period of the day with everywhere's.

    Parameters
    ----------
    baskets : Baskets

    Returns
    -------
    PlacePeriods or Unavailable
    """
    kind = next((kind for kind in PLACES if kind in baskets.kinds.values()), None)
    if kind is None or (cells := place_lifts(baskets, kind)).empty:
        return Unavailable("no row has both a place and a period", what="The heat map")
    return PlacePeriods(baskets.titles[kind], cells)
