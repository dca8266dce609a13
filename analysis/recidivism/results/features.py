"""The four feature sets of a cohort."""

from dataclasses import dataclass
from typing import Any

import pandas as pd

from analysis.display import Plot, Prose, Result, Table, Unavailable, listing, new_plot, prose
from analysis.display.recall import recalled
from analysis.recidivism.data.cohorts import Cohort
from analysis.recidivism.methods import features as methods

SETS = {
    "baseline": "BASELINE",
    "self": "SELF",
    "neighbour": "NEIGHBOUR",
    "final_graph": "FINAL GRAPH (leaks)",
}
LABELS = {
    "age": "age decile",
    "day": "index date",
    "group_size": "group size",
    "own_events": "own events so far",
    "days_since_first": "days since the first arrest",
    "first_offence": "first offence",
}


@dataclass(frozen=True, eq=False)
class Features(Result):
    """`frame` has a row for each member of the cohort, and the columns of all four sets."""

    cohort: Cohort
    frame: pd.DataFrame

    def figures(self) -> dict[str, Any]:
        """Each set's columns, and the share of people whose degree follows from group size."""
        sets = methods.feature_sets(self.frame)
        return {"sets": sets, "set_by_group_size": methods.share_set_by_size(self.frame)}

    def summary(self) -> Prose:
        """As of when each feature is known."""
        monthly = methods.months_between_snapshots(self.cohort.horizon_days) == 1
        return prose(
            "Only FINAL GRAPH uses anything from after the index date. Degree and clustering are "
            "exact to the day. Closeness and eigenvector centrality are costly, so they come from "
            "a snapshot of the network as the calendar {period} began, joined with the person's "
            "own links up to and including the index event.",
            period="month" if monthly else "quarter",
        )

    def reading(self) -> Prose:
        """For how many people degree and clustering say no more than the group's size."""
        sentence = "That holds for {set_by_group_size:.1%} of this cohort."
        return prose(sentence if len(self.frame) else "", **self.figures())

    def table(self) -> Table:
        """What each set holds."""
        contents = [
            listing(LABELS.get(name, name) for name in self.figures()["sets"]["baseline"]),
            "BASELINE, and the person's eigenvector, degree and closeness centrality and "
            "clustering coefficient",
            "BASELINE, and the sums of those four over the companions at the index event",
            "As SELF, but from the last year's network: a deliberate look at the future",
        ]
        frame = pd.DataFrame({"Set": list(SETS.values()), "Features": contents})
        return Table(frame, "The four feature sets.")

    @recalled
    def plot(self) -> Plot | Unavailable:
        """A histogram of each of the person's own measures."""
        if self.frame.empty:
            return Unavailable("the cohort is empty", "The plot")
        caption = f"{self.cohort.name}: the four measures at the index arrest."
        with new_plot(caption, "Four histograms.", columns=4, height=1.8, sharey=True) as plot:
            for ax, name in zip(plot.axes, methods.ADDED["self"], strict=True):
                ax.hist(self.frame[name], 20, histtype="stepfilled")
                ax.set(xlabel=name.capitalize())
            plot.ax.set(ylabel="People")
        return plot


def build_features(cohort: Cohort) -> Features:
    """Measure each member's place in the network, as it was known at the index arrest.

    Parameters
    ----------
    cohort : Cohort
        From `follow`.

    Returns
    -------
    Features
    """
    return Features(cohort, methods.cohort_features(cohort))
