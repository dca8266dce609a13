"""Which categories each offence type's narratives mention."""

from dataclasses import dataclass

import pandas as pd

from analysis.display import Plot, Prose, Result, Table, new_plot, percent, prose, shorten
from analysis.narratives.incidents import Incidents
from analysis.text.keywords import MATCH, Features

MOST_TYPES, MOST_CATEGORIES = 14, 16
EVERY = "All incidents"


@dataclass(frozen=True, eq=False)
class Profiles(Result):
    """The share of incidents with a match, by offence type and category. Row 1 is all of them."""

    shares: pd.DataFrame
    sizes: pd.Series

    def summary(self) -> Prose:
        overall, types = self.shares.iloc[0], self.shares.iloc[1:]
        if not overall.any():
            return prose("No narrative matches any category.")
        template = "No category is matched more often than **{}**, in {} of the narratives."
        first = prose(template, overall.idxmax(), percent(overall.max()))
        excess = (types - overall).stack()
        if not (excess > 0).any():
            return first
        label, category = excess.idxmax()
        shares = percent(types.at[label, category]), percent(overall[category])
        template = "{} The widest gap is for “{}”: {} match {}, against {} overall."
        return prose(template, first, label, shares[0], category, shares[1])

    def table(self) -> Table:
        frame = self.shares.rename_axis("Offence type").reset_index(allow_duplicates=True)
        return Table(frame, "Share of incidents with a match.", dict.fromkeys(self.shares, ".0%"))

    def plot(self) -> Plot:
        shown = self.shares[self.shares.iloc[0].nlargest(MOST_CATEGORIES).index] * 100
        caption = (
            "Per cent of incidents with a match in each category, for the commonest offence types "
            "and categories. The number of incidents is in brackets."
        )
        alt = "A grid of offence types by categories, darker where matches are more common."
        with new_plot(caption, alt, height=1.3 + 0.23 * len(shown)) as plot:
            ax = plot.ax
            ax.pcolormesh(shown.to_numpy(), cmap="Blues", vmin=0, vmax=100)
            for row, values in enumerate(shown.to_numpy()):
                for column, value in enumerate(values):
                    style = {"color": "white" if value > 55 else "black", "size": 7}
                    ax.text(
                        column + 0.5, row + 0.5, f"{value:.0f}", ha="center", va="center", **style
                    )
            types = [f"{shorten(name, 28)} ({size:,})" for name, size in self.sizes.items()]
            categories = [shorten(name, 18) for name in shown]
            ax.set_yticks([at + 0.5 for at in range(len(types))], types)
            ax.set_xticks(
                [at + 0.5 for at in range(len(categories))], categories, rotation=40, ha="right"
            )
            ax.set(xlabel="Category", ylabel="Offence type", ylim=(len(types), 0))
            ax.grid(False)
        return plot


def profile(incidents: Incidents, features: Features) -> Profiles:
    written = incidents.written
    hits = (features.by_category() >= MATCH)[written["text"]]
    matched = pd.DataFrame(hits, written.index, list(features.dictionary.categories))
    sizes = written["label"].value_counts().head(MOST_TYPES)
    by_type = matched.groupby(written["label"]).mean().loc[sizes.index]
    shares = pd.concat([matched.mean().to_frame(EVERY).T, by_type])
    return Profiles(shares, pd.Series([len(written), *sizes], shares.index))
