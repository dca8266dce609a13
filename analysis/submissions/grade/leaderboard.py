"""One score's ranking, in words, tables and a plot."""

import math
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import pandas as pd

from analysis import display
from analysis.display import Plot, Prose, Result, Table, Unavailable, count, listing, prose
from analysis.display.fonts import drawable
from analysis.submissions.contest import Score
from analysis.submissions.grade.metrics import METRICS

MOST_DRAWN = 25


@dataclass(frozen=True, eq=False)
class Leaderboard(Result):
    """One score's ranking.

    Attributes
    ----------
    entries : DataFrame
        The ranked students, by section and place, with bootstrap intervals.
    baselines : dict
        What predictions that need no model would score.
    """

    score: Score
    entries: pd.DataFrame
    baselines: dict[str, float]

    @property
    def label(self) -> str:
        """What the pages call the score."""
        label = METRICS[self.score.metric].label
        return label if self.score.name == self.score.metric else f"{label} ({self.score.name})"

    @property
    def heading(self) -> str:
        """The label, to start a line."""
        return self.label[0].upper() + self.label[1:]

    @property
    def style(self) -> str:
        """One format for all of the score's numbers, with about five digits for the baseline."""
        if self.score.metric == "cost" and self.score.false_negative % 1 == 0:
            return ",.0f" if self.score.false_positive % 1 == 0 else ",.2f"
        if self.score.metric == "log_loss":
            return ".5f"
        size = max(self.baselines.values()) or 1
        return f",.{max(0, 3 + (size > 1) - math.floor(math.log10(size)))}f"

    def under(self, names: pd.Series) -> Self:
        """The same ranking with other names, which then also order the ties."""
        renamed = self.entries.assign(student=names[self.entries.index])
        ordered = renamed.sort_values(["section", "place", "student"])
        return replace(self, entries=ordered.assign(clear=renamed["clear"].array))

    def figures(self) -> dict[str, Any]:
        """The numbers in the summary."""
        losses = self._as_loss(self.entries["value"])
        return {
            "best": self._as_loss(losses.min()) if len(losses) else None,
            "baselines": self.baselines,
            "entries": len(losses),
            "beat_baselines": int((losses < self._as_loss(self._best_baseline()[1])).sum()),
            "gaps": int(self.entries["clear"].count()),
            "clear_gaps": int(self.entries["clear"].sum()),
        }

    def summary(self) -> Prose:
        """The best score, the baselines, and how many gaps are more than luck."""
        if self.entries.empty:
            return prose("No entry could be ranked by {label}.", label=self.label)
        figures = self.figures()
        leaders = self.entries.loc[self.entries["value"] == figures["best"], "student"]
        return prose(
            "The best {label} is **{best}**, by **{leaders}**. With no model it would be "
            "{baselines}; {beat} of {entries} beat that. Of {gaps} between neighbouring places, "
            "{clear} stood out from the luck of the test rows.",
            label=self.label,
            best=format(figures["best"], self.style),
            leaders=listing(drawable(leaders), most=5),
            baselines=listing(
                f"{value:{self.style}} for {name}" for name, value in self.baselines.items()
            ),
            beat=figures["beat_baselines"],
            entries=count(figures["entries"], "entry", "entries"),
            gaps=count(figures["gaps"], "gap"),
            clear=figures["clear_gaps"],
        )

    def table(self, section: str | None = None) -> Table:
        """The places in one section, or in all."""
        rows = self.entries if section is None else self.entries[self.entries["section"] == section]
        each = list(rows.itertuples())
        columns = {
            "Place": rows["place"],
            "Student": drawable(rows["student"]),
            self.heading: rows["value"],
            "95% interval": [display.interval(row.low, row.high, self.style) for row in each],
            **({"Coverage": rows["coverage"]} if "coverage" in rows else {}),
            "Likely places": [display.interval(row.best, row.worst, ".0f") for row in each],
            "Clear of the next": rows["clear"],
        }
        where = "" if section is None else f" in section {drawable([section])[0]}"
        formats = {self.heading: self.style, "Coverage": ".1%"}
        return Table(pd.DataFrame(columns), f"Places by {self.label}{where}.", formats)

    def plot(self) -> Plot | Unavailable:
        """The best entries with their intervals, beside the best baseline."""
        if self.entries.empty:
            return Unavailable("no entry could be ranked", what="The plot")
        order = self._as_loss(self.entries["value"]).nsmallest(MOST_DRAWN).index
        top = self.entries.loc[order[::-1]]
        name, baseline = self._best_baseline()
        better = "higher" if METRICS[self.score.metric].higher_is_better else "lower"
        caption = f"The {count(len(top), 'best entry', 'best entries')}, with 95% intervals."
        alt = f"Each student's {self.label} as a point on an interval, beside a baseline."
        with display.new_plot(caption, alt, height=1.1 + 0.17 * len(top)) as plot:
            heights = np.arange(len(top))
            plot.ax.hlines(heights, top["low"], top["high"])
            plot.ax.plot(top["value"], heights, "o")
            legend = name[0].upper() + name[1:]
            plot.ax.axvline(baseline, color=display.DARK_GREY, linestyle="--", label=legend)
            plot.ax.set_yticks(heights, map(display.shorten, drawable(top["student"])))
            plot.ax.set(xlabel=f"{self.heading} ({better} is better)", ylim=(-0.7, len(top) - 0.3))
            plot.figure.legend(loc="outside upper right")
        return plot

    def tables(self) -> list[Table]:
        """A table for each section."""
        sections = self.entries["section"].unique().tolist()
        return [self.table(each if len(sections) > 1 else None) for each in sections]

    def _as_loss(self, value: Any) -> Any:
        return -value if METRICS[self.score.metric].higher_is_better else value

    def _best_baseline(self) -> tuple[str, float]:
        return min(self.baselines.items(), key=lambda item: self._as_loss(item[1]))
