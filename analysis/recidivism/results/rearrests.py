"""Describe the cohorts: how many are re-arrested, and how soon."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd

from analysis import display
from analysis.display import Plot, Prose, Result, Table, count, prose, series_style
from analysis.display.recall import recalled
from analysis.recidivism.data.cohorts import Cohort
from analysis.recidivism.methods import rearrests as methods


@dataclass(frozen=True, eq=False)
class Rearrests(Result):
    """How many of each cohort are re-arrested, and how soon. `rearrests` makes it."""

    cohorts: Sequence[Cohort]

    def figures(self) -> dict[str, Any]:
        """Each cohort's counts, its share with a 95% interval, and its median wait."""
        return {cohort.name: methods.rearrest_figures(cohort) for cohort in self.cohorts}

    def summary(self) -> Prose:
        """Each cohort's share, or why it is empty."""
        return Prose(" ".join(map(self._describe, self.cohorts)))

    def _describe(self, cohort: Cohort) -> Prose:
        if len(cohort):
            return prose(
                "{name}: **{share:.1%}** of {people} were re-arrested within {horizon}.",
                name=cohort.name,
                share=self.figures()[cohort.name]["share"],
                people=count(len(cohort), "person", "people"),
                horizon=count(cohort.horizon_days, "day"),
            )
        if len(cohort.eligible):
            return prose("{}: nobody can be followed that long; lower `horizon_days`.", cohort.name)
        if cohort.n_arrested:
            return prose("{}: nobody had a companion; try `-P everyone:true`.", cohort.name)
        return prose("{}: nobody has such an index arrest.", cohort.name)

    def table(self) -> Table:
        """The figures, with a row for each cohort."""
        rows = [
            (name, found["people"], found["rearrested"], found["share"])
            + (display.interval(found["share_low"], found["share_high"], ".1%"),)
            + (found["median_days"],)
            for name, found in self.figures().items()
        ]
        names = ["Cohort", "People", "Re-arrested", "Share", "95% interval", "Median days"]
        caption = "Re-arrest within the horizon. The median wait is among those re-arrested."
        formats = {"Share": ".1%", "Median days": ",.0f"}
        return Table(pd.DataFrame(rows, columns=names), caption, formats)

    @recalled
    def plot(self) -> Plot:
        """Kaplan-Meier curves, and the share re-arrested by year."""
        caption = (
            "Left: Kaplan-Meier curves, which also use people followed for less than the horizon "
            f"(dashed grey). Right: re-arrest within it, in years with {methods.FEWEST_IN_YEAR} "
            "people or more."
        )
        alt = "The share re-arrested by days since the index arrest, and by its year."
        with display.new_plot(caption, alt, columns=2, height=2.5) as plot:
            curve, trend = plot.axes
            for index, cohort in enumerate(self.cohorts):
                shares = methods.rearrest_curve(cohort)
                curve.plot(shares, drawstyle="steps-post", label=cohort.name, **series_style(index))
                trend.plot(methods.yearly_shares(cohort), **series_style(index, marker=True))
            curve.axvline(cohort.horizon_days, color=display.GREY, linestyle="--", linewidth=0.8)
            curve.set(xlabel="Days since the index arrest", ylabel="Re-arrested so far")
            trend.set(xlabel="Year of the index arrest", ylabel="Within the horizon")
            if trend.dataLim.width == 0:  # Around one year, matplotlib would show two centuries.
                trend.set_xlim(trend.dataLim.x0 - 0.9, trend.dataLim.x0 + 0.9)
            trend.locator_params("x", nbins=6, integer=True, min_n_ticks=1)
            for ax in plot.axes:
                ax.set_ylim(0, min(1.15 * ax.get_ylim()[1], 1.02))
                ax.yaxis.set_major_formatter(lambda share, _: f"{100 * share:.3g}%")
            plot.figure.legend(loc="outside lower center", ncols=2)
        return plot


def rearrests(*cohorts: Cohort) -> Rearrests:
    """Describe re-arrest, with no model.

    Parameters
    ----------
    *cohorts : Cohort
        From `follow`.

    Returns
    -------
    Rearrests
    """
    return Rearrests(cohorts)
