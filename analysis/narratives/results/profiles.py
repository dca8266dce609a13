"""Which categories each offence type's narratives mention, on the page."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from analysis.display import Plot, Prose, Result, Table, new_plot, prose, shorten
from analysis.display.recall import recalled
from analysis.narratives.data.corpus import Corpus
from analysis.narratives.methods.mentions import shares_by_type, widest_gap
from analysis.text.keywords import Features

MOST_CATEGORIES = 16


@dataclass(frozen=True, eq=False)
class Profiles(Result):
    """The share of incidents with a match, by offence type and category.

    Attributes
    ----------
    shares : DataFrame
        A row for all incidents, and one for each of the commonest types.
    sizes : Series
        The number of incidents in each row.
    widest : tuple or None
        The type and category whose share is furthest above the overall one.
    """

    shares: pd.DataFrame
    sizes: pd.Series
    widest: tuple[str, str] | None

    def summary(self) -> Prose:
        """The commonest category, and the type that stands out most."""
        overall = self.shares.iloc[0]
        if not overall.any():
            return prose("No narrative matches any category.")
        commonest = prose(
            "No category is matched more often than **{name}**, in {share:.1%} of the narratives.",
            name=overall.idxmax(),
            share=overall.max(),
        )
        if not self.widest:
            return commonest
        label, category = self.widest
        return prose(
            "{commonest} The widest gap is for “{label}”: {share:.1%} match {category}, against "
            "{overall:.1%} overall.",
            commonest=commonest,
            label=label,
            share=self.shares.at[label, category],
            category=category,
            overall=overall[category],
        )

    def table(self) -> Table:
        """The shares."""
        frame = self.shares.rename_axis("Offence type").reset_index(allow_duplicates=True)
        return Table(frame, "Share of incidents with a match.", dict.fromkeys(self.shares, ".0%"))

    @recalled
    def plot(self) -> Plot:
        """The shares, as a shaded grid."""
        shown = self.shares[self.shares.iloc[0].nlargest(MOST_CATEGORIES).index] * 100
        types = [f"{shorten(name, 28)} ({size:,})" for name, size in self.sizes.items()]
        categories = [shorten(name, 18) for name in shown]
        caption = (
            "Per cent of incidents with a match in each category, for the commonest offence types "
            "and categories. The number of incidents is in brackets."
        )
        alt = "A grid of offence types by categories, darker where matches are more common."
        with new_plot(caption, alt, height=1.3 + 0.23 * len(shown)) as plot:
            ax, rows, columns = plot.ax, range(len(types)), range(len(categories))
            edges = np.arange(len(columns) + 1) - 0.5, np.arange(len(rows) + 1) - 0.5
            ax.pcolormesh(*edges, shown.to_numpy(), cmap="Blues", vmin=0, vmax=100)
            for (row, column), value in np.ndenumerate(shown.to_numpy()):
                style = {"color": "white" if value > 55 else "black", "size": 7, "in_layout": False}
                ax.text(column, row, f"{value:.0f}", ha="center", va="center", **style)
            ax.set_yticks(rows, types)
            ax.set_xticks(columns, categories, rotation=40, ha="right")
            ax.set(xlabel="Category", ylabel="Offence type", ylim=(len(rows) - 0.5, -0.5))
            ax.grid(False)
        return plot

    def figures(self) -> dict[str, Any]:
        """The shares, by type and then by category."""
        return {"category_shares": self.shares.to_dict("index")}


def profile(incidents: Corpus, features: Features) -> Profiles:
    """Find the categories that each offence type's narratives mention.

    Parameters
    ----------
    incidents : Incidents
    features : Features
        The keyword vectors of `incidents.texts`.

    Returns
    -------
    Profiles
    """
    shares, sizes = shares_by_type(incidents, features)
    return Profiles(shares, sizes, widest_gap(shares))
