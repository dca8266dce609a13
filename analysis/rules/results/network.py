"""The top rules as a network of items."""

from collections import Counter
from dataclasses import dataclass
from typing import Any

import networkx as nx
import numpy as np
import pandas as pd

from analysis import display
from analysis.display import Plot, Prose, Result, Table, Unavailable, count, prose
from analysis.rules.results.discovery import Discovery


@dataclass(frozen=True, eq=False)
class Network(Result):
    """An edge runs from each item on a rule's left to its right item, with the rule's `lift`."""

    graph: nx.DiGraph
    rules: int

    def summary(self) -> Prose:
        found = self.figures()
        has_hubs = len(found["hubs"]) <= 3 and found["most_links"] > 1
        return prose(
            "The network of the top {rules} joins {items} in {groups}."
            + " The most links, {most}, go to **{hubs}**." * has_hubs,
            rules=count(self.rules, "rule"),
            items=count(found["items"], "item"),
            groups=count(found["groups"], "group"),
            most=found["most_links"],
            hubs=display.listing(found["hubs"]),
        )

    def table(self) -> Table:
        edges = pd.DataFrame(list(self.graph.edges(data="lift")), columns=["From", "To", "Lift"])
        return Table(edges, "The network's arrows.", {"Lift": ".2f"})

    def plot(self) -> Plot:
        spots = self._spots()
        caption = (
            "An arrow runs from a rule's left side to its right, and is wider for a higher lift. "
            "Dashed arrows belong to rules with several items on the left."
        )
        strongest = max(lift for _, _, lift in self.graph.edges(data="lift"))
        tallest = max(Counter(x for x, _ in spots.values()).values())
        with display.new_plot(
            caption, "Items joined by arrows.", height=0.6 + 0.2 * tallest
        ) as plot:
            for start, end, edge in self.graph.edges(data=True):
                (x, y), (end_x, end_y) = spots[start], spots[end]
                # Within a column, an arrow bends away from the labels.
                inward = np.sign(end_y - y) * (0.6 if x else -0.6)
                arrow = {
                    "arrowstyle": "-|>",
                    "connectionstyle": f"arc3,rad={inward if x == end_x else 0.1 * x}",
                    "linewidth": 0.4 + 1.8 * np.log(edge["lift"]) / np.log(strongest),
                    "linestyle": "--" if edge["joint"] else "-",
                    "color": display.PALETTE[edge["joint"]],
                }
                plot.ax.annotate("", spots[end], spots[start], arrowprops=arrow).set_in_layout(
                    False
                )
            plot.ax.plot(*zip(*spots.values(), strict=True), "o", color="black")
            for item, (x, y) in spots.items():
                where = {"ha": "left" if x else "right", "va": "center", "fontsize": 7.5}
                plot.ax.text(1.04 if x else -0.04, y, display.shorten(item, 30), **where)
            plot.ax.set(xlim=(-1.1, 2.1), ylim=(1, 0))
            plot.ax.set_axis_off()
        return plot

    def figures(self) -> dict[str, Any]:
        most = max(links for _, links in self.graph.degree)
        return {
            "rules": self.rules,
            "items": len(self.graph),
            "groups": nx.number_weakly_connected_components(self.graph),
            "most_links": most,
            "hubs": [item for item, links in self.graph.degree if links == most],
        }

    def _spots(self) -> dict[str, tuple[int, float]]:
        """Two columns, where each label has a line to itself. Most arrows run left to right."""
        graph = self.graph
        order = list(nx.dfs_preorder_nodes(graph.to_undirected()))
        right = {end for _, end, joint in graph.edges(data="joint") if not joint}
        right |= {item for item, arrows in graph.out_degree if not arrows}
        spots: dict[str, tuple[int, float]] = {}
        for x in (0, 1):
            column = [item for item in order if (item in right) == x]
            spots |= {item: (x, (at + 0.5) / len(column)) for at, item in enumerate(column)}
        return spots


def rule_network(found: Discovery, top: int = 20) -> Network | Unavailable:
    """Join the items of the top rules.

    Parameters
    ----------
    found : Discovery
    top : int
        The number of rules.

    Returns
    -------
    Network or Unavailable
    """
    graph, best = nx.DiGraph(), found.kept.head(top)
    for rule, lift in zip(best["rule"], best["lift"], strict=True):
        for item in rule.left:
            if len(rule.left) == 1 or not graph.has_edge(item, rule.right):
                graph.add_edge(item, rule.right, lift=lift, joint=len(rule.left) > 1)
    return Network(graph, len(best)) if graph else Unavailable("no rule was found", "The network")
