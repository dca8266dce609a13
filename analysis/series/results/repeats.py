"""The near-repeat table: how far and how long risk stays raised after a crime."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd

from analysis.display import (
    GREY,
    Plot,
    Prose,
    Result,
    Table,
    Unavailable,
    count,
    new_plot,
    prose,
    series_style,
)
from analysis.series.data.crimes import Crimes
from analysis.series.methods.knox import MOST_PAIRS, Knox, knox
from analysis.series.results.facts import distance

LEVEL, WHAT = 0.05, "The near-repeat table"


@dataclass(frozen=True, eq=False)
class NearRepeats(Result):
    """Pairs of crimes of one offence that are close in both space and time, against chance."""

    knox: Knox

    def figures(self) -> dict[str, Any]:
        """Each cell, the counts within each pair of limits, and the reach of the raised risk."""
        test, raised = self.knox, self._raised
        reach = raised[["metres", "days"]].max().to_dict() if len(raised) else None
        tables = {"cells": test.cells.to_dict("records"), "within": test.within.to_dict("records")}
        return {"crimes": test.crimes, "permutations": test.permutations, "raised": reach} | tables

    def headline(self) -> Prose:
        """How far and how long risk stays raised."""
        raised, cells = self._raised, self.knox.cells
        if raised.empty:
            return prose(
                "After a crime, **risk is not shown to be raised** within {far} and {days} days.",
                far=distance(cells["metres"].max()),
                days=cells["days"].max(),
            )
        # The farthest cell and the latest may differ, and nothing is claimed of their corner.
        farthest, latest = (raised.loc[raised[name].idxmax()] for name in ("metres", "days"))
        strongest = raised.loc[raised["ratio"].idxmax()]
        return prose(
            "After a crime, **risk stays raised {far} and for up to {days:.0f} days**{edge}. It is "
            "highest {ring} in days {span}, at {ratio:.1f} times the usual.",
            far=f"as far as {distance(farthest['metres'])}"
            if farthest["metres"]
            else "at the same place",
            days=latest["days"],
            edge=", and perhaps beyond the table's edge"
            * bool(
                farthest["metres"] == cells["metres"].max() or latest["days"] == cells["days"].max()
            ),
            ring=f"{self._rings[strongest['metres']]} away"
            if strongest["metres"]
            else "at the same place",
            span=self._spans[strongest["days"]],
            ratio=strongest["ratio"],
        )

    def summary(self) -> Prose:
        """That, and the count of pairs within the first distance and span."""
        within = self.knox.within
        first = within.iloc[(within["metres"] > 0).argmax()]
        return prose(
            "{headline} Among {crimes} crimes, {pairs} of one offence lie within {far} and "
            "{days:.0f} calendar days, against {expected:,.1f} expected (p = {p:.3f}).",
            headline=self.headline(),
            crimes=self.knox.crimes,
            pairs=count(int(first["observed"]), "pair"),
            far=distance(first["metres"]),
            days=first["days"],
            expected=first["expected"],
            p=first["p"],
        )

    def table(self) -> Table:
        """Each cell's pairs over those expected, with its p-value."""
        cells = self.knox.cells
        texts = [
            f"{cell.ratio:.2f} (p {cell.p:.3f}){' *' * (cell.p_adjusted <= LEVEL)}"
            if cell.ratio >= 0
            else "–"
            for cell in cells.itertuples()
        ]
        grid = cells.assign(text=texts).pivot(index="metres", columns="days", values="text")
        grid = grid.rename(index=self._rings, columns=lambda days: f"Days {self._spans[days]}")
        caption = (
            "Knox's near-repeat table: pairs found over pairs expected, with p-values from "
            f"{self.knox.permutations:,} shuffles of the dates. A star marks a raised risk, at 5% "
            "over the whole table."
        )
        return Table(grid.reset_index(names="Distance"), caption)

    def plot(self) -> Plot:
        """The same ratios, as a line for each ring."""
        caption = "Pairs found over pairs expected, by distance and days apart."
        with new_plot(caption, "A line for each distance.", height=2) as plot:
            for index, (metres, ring) in enumerate(self.knox.cells.groupby("metres")):
                style = series_style(index, marker=True) | {"label": self._rings[metres]}
                plot.ax.plot(list(self._spans.values()), ring["ratio"], **style)
            plot.ax.axhline(1, color=GREY, linewidth=0.7, zorder=1)
            plot.ax.set(xlabel="Days apart", ylabel="Ratio")
            plot.figure.legend(loc="outside right center")
        return plot

    @property
    def _raised(self) -> pd.DataFrame:
        return self.knox.cells[self.knox.cells["p_adjusted"] <= LEVEL]

    @property
    def _rings(self) -> dict[float, str]:
        limits = self.knox.cells["metres"].unique().tolist()
        return {
            outer: f"{inner:,.0f} to {outer:,.0f} m" if outer else "Same place"
            for inner, outer in zip([0, *limits], limits, strict=False)
        }

    @property
    def _spans(self) -> dict[int, str]:
        limits = self.knox.cells["days"].unique().tolist()
        return {
            last: f"{before + 1} to {last}"
            for before, last in zip([-1, *limits], limits, strict=False)
        }


def near_repeats(
    crimes: Crimes,
    metres: Sequence[float] = (0, 200, 400, 800),
    days: Sequence[int] = (7, 14, 21, 28),
    permutations: int = 999,
    seed: int = 0,
) -> NearRepeats | Unavailable:
    """Test whether crimes of one offence that are close in space are also close in time (Knox).

    Parameters
    ----------
    crimes : Crimes
    metres, days : sequence
        Where each ring of distance and each span of calendar days ends, inclusive.
    permutations : int
        The shuffles of the dates behind each p-value.
    seed : int

    Returns
    -------
    NearRepeats or Unavailable

    Examples
    --------
    >>> from analysis.series import read_crimes
    >>> days = ["2020-03-01", "2020-03-04", "2020-06-01"]
    >>> crimes = read_crimes(pd.DataFrame({"x": [1000, 1100, 5000], "y": 900, "date": days}))
    >>> near_repeats(crimes, [200], [7]).knox.cells["observed"].tolist()
    [1]
    """
    if crimes.reading.precision == "month":
        return Unavailable("the file gives only the month of each crime", WHAT)
    test = knox(crimes, tuple(metres), tuple(days), permutations, seed)
    if test is None:
        return Unavailable(f"over {MOST_PAIRS:,} pairs lie in its first ring", WHAT)
    if test.crimes < 2:
        return Unavailable("fewer than two crimes have both a place and a date", WHAT)
    return NearRepeats(test)
