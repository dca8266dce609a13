"""What was read: the audit of the rows, and each item's share."""

from dataclasses import dataclass
from typing import Any

import pandas as pd

from analysis import display
from analysis.display import Plot, Prose, Result, Table, Unavailable, count, prose
from analysis.display.recall import recalled
from analysis.incidents.page import account
from analysis.rules.data.baskets import Baskets
from analysis.rules.data.events import SAME_INCIDENT
from analysis.rules.data.items import NATURAL_ORDER
from analysis.runtime.wording import in_words

MOST_BARS = 12


@dataclass(frozen=True, eq=False)
class Overview(Result):
    """`shares` has each item's kind and its share of the rows, commonest first."""

    baskets: Baskets
    shares: pd.DataFrame

    def summary(self) -> Prose:
        data, top = self.baskets, self.shares.iloc[0]
        titles = [data.titles[kind] for kind in dict.fromkeys(data.kinds.values())]
        return prose(
            "There are **{rows}** with {items}{sources}. The commonest is {item}, in {share:.1%} "
            "of them. {account}",
            rows=count(data.total, data.unit),
            items=count(len(self.shares), "different item"),
            sources=f", which come from the {in_words(titles)}" if titles else "",
            item=top["item"],
            share=top["share"],
            account=account(data.audit),
        )

    def audit(self) -> Prose:
        """How merged rows and placeholder times were treated."""
        audit = self.baskets.audit
        if not self.baskets.kinds:
            return prose("")
        merged = "A merged event has all of its rows' offences, and its first row's other items. "
        placeholders = "No heap of placeholder times was found. "
        if audit.placeholders:
            placeholders = (
                "Placeholders for an unknown time hold **{rows}**. They get no weekday, month or "
                "period, since a ranking by lift would reward them. "
            )
        return prose(
            merged * bool(audit.merged)
            + placeholders
            + "An event that lacks one item counts for the others.",
            rows=count(sum(audit.placeholders.values()), "row"),
        )

    def table(self) -> Table | Unavailable:
        audit = self.baskets.audit
        if not audit.placeholders:
            return Unavailable("no heap of placeholder times was found")
        heaps = pd.DataFrame(audit.placeholders.items(), columns=["Stamp", "Rows"])
        heaps["Share of rows"] = heaps["Rows"] / audit.rows
        caption = "Placeholders: stamps that hold far more rows than comparable ones."
        return Table(heaps, caption, {"Share of rows": ".1%"})

    @recalled
    def plot(self) -> Plot:
        by_kind = (
            self.shares.groupby("kind", sort=False).head(MOST_BARS).groupby("kind", sort=False)
        )
        panels = sorted(by_kind, key=lambda panel: len(panel[1]))
        bars = [len(items) + 3.5 for _, items in panels]
        heights = [max(bars[at : at + 2]) for at in range(0, len(bars), 2)]
        unit = self.baskets.unit
        caption = f"The share of {unit}s with each item, for up to {MOST_BARS} items in a panel."
        grid: dict[str, Any] = {"columns": 2, "row_height": 0.13 * sum(heights) / len(heights)}
        alt = "Bars of the items' shares."
        with display.new_panels(caption, alt, len(panels), height_ratios=heights, **grid) as plot:
            for ax, (kind, items) in zip(plot.axes, panels, strict=True):
                items = items.sort_values("place", kind="stable")
                ax.barh(range(len(items)), 100 * items["share"])
                labels = [display.shorten(item, 26) for item in items["item"]]
                ax.set_yticks(range(len(items)), labels)
                title = display.shorten(self.baskets.titles.get(kind, kind), 24)
                ax.set(title=title, xlabel=f"% of {unit}s", ylim=(len(items) - 0.4, -0.6))
                ax.grid(axis="y", visible=False)
        return plot

    def figures(self) -> dict[str, Any]:
        audit = self.baskets.audit
        return {
            "rows": audit.rows - audit.merged.get(SAME_INCIDENT, 0),
            "events": self.baskets.total,
            "items": len(self.shares),
            "commonest": self.shares.iloc[0][["item", "share"]].to_dict(),
            "audit": audit.figures() | {"heaps": audit.placeholders},
        }


def describe(baskets: Baskets) -> Overview:
    """Say what was read, and how common each item is.

    Parameters
    ----------
    baskets : Baskets

    Returns
    -------
    Overview
    """
    shares = pd.DataFrame({"item": baskets.labels, "share": baskets.item_counts() / baskets.total})
    shares["kind"] = [baskets.kinds.get(label, "items") for label in baskets.labels]
    shares["place"] = shares["item"].map(NATURAL_ORDER)
    shares = shares[shares["share"] > 0].sort_values("share", ascending=False, kind="stable")
    return Overview(baskets, shares.reset_index(drop=True))
