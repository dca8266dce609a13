"""Candidate series by hierarchical clustering."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy.cluster.hierarchy import dendrogram

from analysis.display import (
    GREY,
    PALETTE,
    Plot,
    Prose,
    Result,
    Table,
    Unavailable,
    count,
    new_plot,
    prose,
    shorten,
)
from analysis.display.recall import recalled
from analysis.series.methods.clusters import join_clusters, usual_cut
from analysis.series.methods.unsolved import Unsolved, average_linkage
from analysis.series.results.facts import some_ids

LEAVES, SERIES_SHOWN = 20, 5
NO_SERIES = Unavailable("the hierarchy holds no series at this cut")


@dataclass(frozen=True, eq=False)
class Clusters(Result):
    """The unsolved crimes' hierarchy, cut at one score.

    Attributes
    ----------
    unsolved : Unsolved
    frame : DataFrame
        A row for each unsolved crime. Series 1 has the highest mean score.
    cut : float
    """

    unsolved: Unsolved
    frame: pd.DataFrame
    cut: float

    def figures(self) -> dict[str, Any]:
        """The cut, and the numbers of series and of crimes in them."""
        series = self.frame["series"]
        return {"cut": self.cut, "series": series.nunique(), "crimes": series.count()}

    def summary(self) -> Prose:
        """How many series the cut gives."""
        if len(self.unsolved) < 2:
            return prose("**There is nothing to cluster**: that takes two unsolved crimes.")
        separated, strong = self.unsolved.separated(self.cut)
        blocks = (
            "To fit in memory the crimes were first split into blocks, which separates "
            f"{separated:,} of the {count(strong, 'pair')} found above the cut."
        )
        return prose(
            "Cut at a mean score of {cut:.2f}, average linkage finds **{series} series**, holding "
            "{crimes} of the {unsolved} unsolved crimes. {blocks}",
            unsolved=len(self.unsolved),
            blocks=blocks * bool(separated),
            **self.figures(),
        )

    def table(self) -> Table | Unavailable:
        """The series with the highest mean scores."""
        groups = self.frame[self.frame["series"] <= SERIES_SHOWN].groupby("series")
        rows = [
            (number, len(rows), rows["mean_score"].iloc[0], some_ids(rows["crime"].tolist(), 6))
            for number, rows in groups
        ]
        frame = pd.DataFrame(rows, columns=["Series", "Size", "Mean score", "Crimes"])
        caption = "The hierarchy's series with the highest mean score over their pairs."
        return Table(frame, caption, {"Mean score": ".1f"}) if rows else NO_SERIES

    @recalled
    def plot(self) -> Plot | Unavailable:
        """The dendrogram of the strongest series of one offence."""
        if not self.frame["series"].count():
            return NO_SERIES
        leaves = self._leaves()
        _, tree, top = average_linkage(self.unsolved.all_scores(leaves), self.cut)
        drawn = dendrogram(tree, LEAVES, "lastp", no_plot=True)
        ids = self.unsolved.ids[leaves]
        labels = [
            shorten(ids[leaf], 22) if leaf < len(ids) else f"{tree[leaf - len(ids), 3]:.0f} crimes"
            for leaf in drawn["leaves"]
        ]
        caption = (
            f"The dendrogram of the {len(leaves):,} unsolved crimes in the strongest series. "
            "Thick branches join a series, and the dashed line is the cut."
        )
        with new_plot(caption, "A tree of crimes.", height=0.9 + 0.115 * len(labels)) as plot:
            for across, heights in zip(
                drawn["icoord"], top - np.array(drawn["dcoord"]), strict=True
            ):
                joined = heights[1] >= self.cut
                style = {
                    "color": PALETTE[0] if joined else GREY,
                    "linewidth": 1.8 if joined else 0.8,
                }
                plot.ax.plot(heights, across, **style)
            plot.ax.axvline(self.cut, color=PALETTE[6], linestyle="--")
            plot.ax.set_yticks(5 + 10 * np.arange(len(labels)), labels, fontsize=7)
            plot.ax.set(xlabel="Mean score at which branches join", ylabel="Crime")
            plot.ax.set(xlim=(top, plot.ax.get_xlim()[0]), ylim=(10 * len(labels), 0))
            plot.ax.grid(axis="y", visible=False)
        return plot

    def _leaves(self) -> np.ndarray:
        """Whole series, so that the branches are the full tree's."""
        series, kinds = (
            self.frame["series"].to_numpy(float, na_value=np.inf),
            self.unsolved.line.first,
        )
        series = np.where(kinds == kinds[series.argmin()], series, np.inf)
        first_left_out = np.sort(np.r_[series, np.inf])[min(LEAVES, len(series))]
        return np.flatnonzero(series < max(first_left_out, 2))


def cluster(unsolved: Unsolved, cut: float | None = None) -> Clusters:
    """Join clusters of unsolved crimes for as long as the mean score between two reaches the cut.

    Parameters
    ----------
    unsolved : Unsolved
        From `compare_unsolved`.
    cut : float, optional
        Left out: the score at which a pair's odds are 1 to 8 or, with no trained model, even.

    Returns
    -------
    Clusters
    """
    cut = usual_cut(unsolved) if cut is None else cut
    return Clusters(unsolved, join_clusters(unsolved, cut), cut)
