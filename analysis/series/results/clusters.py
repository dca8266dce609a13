"""Candidate series by hierarchical clustering."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy.cluster.hierarchy import dendrogram

from analysis.display import (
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
from analysis.series.methods.candidates import some_ids
from analysis.series.methods.clusters import join_clusters, usual_cut
from analysis.series.methods.unsolved import Unsolved, average_linkage
from analysis.series.results.candidates import chance

LEAVES, SERIES_SHOWN = 30, 8


@dataclass(frozen=True, eq=False)
class Clusters(Result):
    """`frame` has a row for each unsolved crime. Series 1 has the highest mean score."""

    unsolved: Unsolved
    frame: pd.DataFrame
    cut: float

    def figures(self) -> dict[str, Any]:
        series = self.frame["series"]
        return {"cut": self.cut, "series": series.nunique(), "crimes": series.count()}

    def summary(self) -> Prose:
        if len(self.unsolved) < 2:
            return prose("**There is nothing to cluster**: that takes two unsolved crimes.")
        figures, probability = self.figures(), float(self.unsolved.scorer.probability(self.cut))
        meaning = (
            "" if np.isnan(probability) else f", a link's probability of {chance(probability)}"
        )
        return prose(
            "Average linkage finds **{} candidate series**, holding {} of the {} unsolved crimes. "
            "The tree is cut at a mean score of {:.2f}{}. {}",
            *(figures["series"], figures["crimes"], len(self.unsolved), self.cut, meaning),
            self._splitting(),
        )

    def _splitting(self) -> str:
        if not self.unsolved.block_of.any():
            return ""
        strong = self.unsolved.scores >= self.cut
        return (
            "To fit in memory the crimes were first split into blocks, which separates "
            f"{(strong & self.unsolved.crossing).sum():,} of the "
            f"{count(int(strong.sum()), 'pair')} found above the cut."
        )

    def table(self) -> Table | Unavailable:
        groups = self.frame[self.frame["series"] <= SERIES_SHOWN].groupby("series")
        rows = [
            (number, len(rows), rows["mean_score"].iloc[0], some_ids(rows["crime"].tolist(), 6))
            for number, rows in groups
        ]
        frame = pd.DataFrame(rows, columns=["Series", "Size", "Mean score", "Crimes"])
        caption = "The candidate series with the highest mean score over their pairs."
        return (
            Table(frame, caption, {"Mean score": ".1f"})
            if rows
            else Unavailable("no series was found")
        )

    def plot(self) -> Plot | Unavailable:
        if len(self.unsolved) < 2:
            return Unavailable("there are fewer than two unsolved crimes")
        leaves = self._leaves()
        _, tree, top = average_linkage(self.unsolved.all_scores(leaves), self.cut)
        drawn = dendrogram(tree, LEAVES, "lastp", no_plot=True)
        ids = self.unsolved.ids[leaves]
        labels = [
            shorten(ids[leaf], 22) if leaf < len(ids) else f"{tree[leaf - len(ids), 3]:.0f} crimes"
            for leaf in drawn["leaves"]
        ]
        caption = (
            f"The dendrogram of the {len(leaves):,} unsolved crimes in the strongest clusters. "
            "Thick branches join a candidate series, and the dashed line is the cut."
        )
        with new_plot(caption, "A tree of crimes.", height=0.9 + 0.115 * len(labels)) as plot:
            for across, heights in zip(
                drawn["icoord"], top - np.array(drawn["dcoord"]), strict=True
            ):
                joined = heights[1] >= self.cut
                style = {"color": PALETTE[0 if joined else -1], "linewidth": 1.8 if joined else 0.8}
                plot.ax.plot(heights, across, **style)
            plot.ax.axvline(self.cut, color=PALETTE[6], linestyle="--")
            plot.ax.set_yticks(5 + 10 * np.arange(len(labels)), labels, fontsize=7)
            plot.ax.set(xlabel="Mean score at which branches join", ylabel="Crime")
            plot.ax.set(xlim=(top, plot.ax.get_xlim()[0]), ylim=(10 * len(labels), 0))
            plot.ax.grid(axis="y", visible=False)
        return plot

    def _leaves(self) -> np.ndarray:
        """Whole series, so that the branches are the full tree's; then the best-matched others."""
        series = self.frame["series"].to_numpy(float, na_value=np.inf)
        best, neighbours = self.unsolved.scores[:, 0].copy(), self.unsolved.neighbours[:, 0]
        np.maximum.at(best, neighbours[neighbours >= 0], best[neighbours >= 0])
        ranked = np.lexsort((-best, series))
        if len(ranked) > LEAVES and np.isfinite(last := series[ranked[LEAVES]]):
            return np.flatnonzero(series < max(last, 2))
        return np.sort(ranked[:LEAVES])


def cluster(unsolved: Unsolved, cut: float | None = None) -> Clusters:
    """Join clusters for as long as the mean score between two reaches the cut."""
    cut = usual_cut(unsolved) if cut is None else cut
    return Clusters(unsolved, join_clusters(unsolved, cut), cut)
