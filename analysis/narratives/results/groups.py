"""Groups of similar incidents on the page: named by their terms, in a plane and over time."""

from dataclasses import dataclass
from typing import Any

import pandas as pd

from analysis.display import (
    Plot,
    Prose,
    Result,
    Table,
    Unavailable,
    count,
    new_panels,
    new_plot,
    prose,
    series_style,
    shorten,
)
from analysis.display.recall import recalled
from analysis.narratives.methods.groups import form_groups
from analysis.narratives.methods.timeline import count_over_time
from analysis.narratives.results.index import Index


@dataclass(frozen=True, eq=False)
class Groups(Result):
    """Groups of similar incidents. Group 1 is the largest.

    Attributes
    ----------
    members : DataFrame
        Each incident's id, label, date and group.
    groups : DataFrame
        Each group's terms and size, and its commonest label with that label's share.
    places : DataFrame
        A sample of the narratives, laid out in a plane.
    """

    members: pd.DataFrame
    groups: pd.DataFrame
    places: pd.DataFrame

    @property
    def names(self) -> dict[int, str]:
        """Each group's terms, between commas."""
        return self.groups["terms"].map(", ".join).replace("", "no term to show").to_dict()

    def summary(self) -> Prose:
        """The number of groups, and the largest."""
        if len(self.groups) < 2:
            return prose("There are too few different narratives to form groups.")
        return prose(
            "The narratives were split into **{n} groups** of like incidents. The largest, with "
            "{size}, is “{name}”.",
            n=len(self.groups),
            size=count(self.groups.at[1, "incidents"], "incident"),
            name=self.names[1],
        )

    def table(self) -> Table:
        """Each group's terms, size and commonest type."""
        labelled = self.groups.dropna(subset="label").itertuples()
        usual = {group.Index: f"{group.label} ({group.label_share:.0%})" for group in labelled}
        columns = {"Terms": self.names, "Incidents": self.groups["incidents"]}
        frame = pd.DataFrame(columns | {"Commonest type": usual}).dropna(axis=1, how="all")
        caption = "The groups, each named by the terms that set it apart."
        return Table(frame.rename_axis("Group").reset_index(), caption)

    @recalled
    def plot(self) -> Plot:
        """A sample of the narratives in a plane, marked by group."""
        caption = (
            f"{count(len(self.places), 'distinct narrative')}, laid out by t-SNE. Near points are "
            "alike; long distances mean little."
        )
        box = {"boxstyle": "round", "facecolor": "white", "alpha": 0.8, "linewidth": 0.4}
        with new_plot(caption, "A scatter plot, marked by group.", height=3.4) as plot:
            for number, places in self.places.groupby("group"):
                style = _style(number) | {"linestyle": "none", "markersize": 2.8, "alpha": 0.8}
                plot.ax.plot(places["x"], places["y"], label=self._title(number), **style)
                middle = places["x"].median(), places["y"].median()
                plot.ax.text(*middle, str(number), ha="center", va="center", bbox=box, size=7)
            plot.ax.set(xlabel="t-SNE axis 1", ylabel="t-SNE axis 2", xticks=[], yticks=[])
            plot.figure.legend(loc="outside right upper", fontsize=7, markerscale=1.6)
        return plot

    @recalled
    def timeline(self) -> Plot | Unavailable:
        """Each group's incidents over time."""
        from matplotlib.dates import AutoDateLocator, ConciseDateFormatter

        counts = count_over_time(self.members["date"], self.members["group"])
        if counts.empty:
            return Unavailable("it takes at least two dates", what="The groups' timeline")
        unit = counts.index.name
        caption = f"Incidents a {unit} in each group. The first and last {unit} may be incomplete."
        alt = "A small chart for each group."
        with new_panels(caption, alt, len(self.groups), row_height=1.1, sharex=True) as plot:
            for number, ax in enumerate(plot.axes, 1):
                ax.plot(counts[number], color=_style(number)["color"], linewidth=1)
                ax.set_title(self._title(number), size=7.5)
                ax.set_ylim(0, max(1, counts[number].max()) * 1.1)
                ax.locator_params("y", nbins=3, integer=True)
            ticks = AutoDateLocator(minticks=1, maxticks=5)
            plot.ax.xaxis.set(major_locator=ticks, major_formatter=ConciseDateFormatter(ticks))
            plot.figure.supxlabel("Date", size=8.5)
            plot.figure.supylabel(f"Incidents a {unit}", size=8.5)
        return plot

    def figures(self) -> dict[str, Any]:
        """Each group's name and size."""
        return {"groups": self.names, "group_sizes": self.groups["incidents"].to_dict()}

    def _title(self, number: int) -> str:
        return shorten(f"{number}. {', '.join(self.groups.at[number, 'terms'][:2])}", 28)


def _style(number: int) -> dict[str, object]:
    """After the eighth group the colours return, with other markers."""
    at = number - 1
    return series_style(at) | {"marker": series_style(at + at // 8, marker=True)["marker"]}


def find_groups(index: Index, groups: int = 9, seed: int = 0, quotes: bool = False) -> Groups:
    """Split the narratives into groups by k-means.

    Parameters
    ----------
    index : Index
    groups : int
        From 2 to 24. A small corpus gets fewer than asked for.
    seed : int
    quotes : bool
        Whether a group's name may hold terms that match no keyword, which may be names.

    Returns
    -------
    Groups
    """
    return Groups(*form_groups(index, groups, seed, quotes))
