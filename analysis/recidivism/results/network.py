"""The co-offending network: people joined by a shared event."""

from dataclasses import dataclass
from itertools import combinations, pairwise
from typing import Any

from analysis import display
from analysis.display import Plot, Prose, Result, Table, Unavailable, count, new_plot, prose
from analysis.display.recall import recalled
from analysis.recidivism.data.records import Records
from analysis.recidivism.methods.network import PEOPLE_DRAWN, SIZES, Shape, describe_network
from analysis.runtime.errors import InputError

MAX_NETWORKX_EDGES, MOST_YEARS_LISTED = 5_000_000, 10
TITLES = ["Connected people", "Links", "Components", "Largest component"]
NO_NETWORK = Unavailable("no two people share an event", "The network")


@dataclass(frozen=True, eq=False)
class Network(Result):
    """The size, shape and growth of the network. `build_network` makes it."""

    records: Records
    shape: Shape

    def figures(self) -> dict[str, Any]:
        """The counts of people, links and components, and the typical degree."""
        return self.shape.figures

    def to_networkx(self) -> Any:
        """A `networkx.Graph` of the connected people, under their own ids."""
        import networkx as nx

        if self.figures()["edges"] > MAX_NETWORKX_EDGES:
            raise InputError(
                f"The network has more than {MAX_NETWORKX_EDGES:,} links, too many for networkx "
                "to hold. Narrow it with since, until or where."
            )
        line, graph = self.records.timeline, nx.Graph()
        ids = self.records.ids[line.person].tolist()
        for start, end in pairwise(line.event_start):
            graph.add_edges_from(combinations(ids[start:end], 2))
        return graph

    def summary(self) -> Prose:
        """How many people are connected, and how closely."""
        if not self.shape.parts:
            return NO_NETWORK.summary()
        return prose(
            "Shared events connect **{people} people** ({connected_share:.1%} of all) by "
            "**{links}**, in {pieces}. The largest holds {largest_component} people. A connected "
            "person's median degree is {median_degree:,g}, the mean {mean_degree:,.1f} and the "
            "highest {max_degree:,.0f}.",
            links=count(self.figures()["edges"], "link"),
            pieces=count(self.figures()["components"], "component"),
            **self.figures(),
        )

    def evidence(self) -> list[Any]:
        """The table, the plot and the drawing, if there is a network."""
        return list(filter(None, [self.table(), self.plot(), self.drawing()]))

    def table(self) -> Table | Unavailable:
        """The network at the end of up to ten years."""
        if not self.shape.parts:
            return NO_NETWORK
        step = -(-len(self.shape.growth) // MOST_YEARS_LISTED)
        frame = self.shape.growth[::-step][::-1].set_axis(TITLES, axis=1).reset_index(names="Year")
        return Table(frame, "The network of all events up to each year's end.", {"Year": "d"})

    @recalled
    def plot(self) -> Plot | Unavailable:
        """Degrees, component sizes and growth."""
        if not self.shape.parts:
            return NO_NETWORK
        caption = "Degrees and component sizes, on log scales, and the network's growth by year."
        alt = "Counts of people by degree, of components by size, and of people and links by year."
        with new_plot(caption, alt, columns=3, height=2.1) as plot:
            degree, size, growth = plot.axes
            degree.loglog(self.shape.people_by_degree, "o", markersize=2.5)
            degree.set(xlabel="Degree", ylabel="People")
            size.loglog(self.shape.components_by_size, "o", markersize=2.5)
            size.set(xlabel="People in the component", ylabel="Components")
            size.locator_params("x", numticks=4)
            for index, name in enumerate(SIZES[:2]):
                style = display.series_style(index, len(self.shape.growth) <= MOST_YEARS_LISTED)
                growth.plot(self.shape.growth[name], label=TITLES[index], **style)
            growth.set(xlabel="Year", ylabel="Total", ylim=(0, 1.35 * growth.get_ylim()[1]))
            growth.set_xlim(self.shape.growth.index[0] - 0.9, self.shape.growth.index[-1] + 0.9)
            growth.locator_params("x", nbins=3, integer=True, min_n_ticks=1)
            growth.yaxis.set_major_formatter("{x:,.10g}")
            growth.legend(loc="upper left", fontsize=7)
        return plot

    def drawing(self) -> Plot | Unavailable:
        """Parts of the largest components, as dots and lines."""
        from matplotlib.collections import LineCollection

        if not self.shape.parts:
            return NO_NETWORK
        caption = (
            f"The largest components. Of one with more than {PEOPLE_DRAWN} people, those nearest "
            "to a typical member are drawn. A dot is a person, and a line a shared event."
        )
        alt = "Drawings of parts of the network, as dots joined by lines."
        with new_plot(caption, alt, columns=len(self.shape.parts), height=2.1) as plot:
            for ax, (places, links, size) in zip(plot.axes, self.shape.parts, strict=True):
                ax.add_collection(LineCollection(list(places[links]), lw=0.5, color=display.GREY))
                ax.plot(*places.T, "o")
                ax.set(title=f"{len(places)} of {size:,} people", xticks=[], yticks=[])
                ax.set_axis_off()
        return plot


def build_network(records: Records) -> Network:
    """Link everyone who shares an event.

    Parameters
    ----------
    records : Records
        From `load`.

    Returns
    -------
    Network

    Examples
    --------
    >>> from analysis import recidivism
    >>> network = build_network(recidivism.load(recidivism.simulate(people=300)))
    >>> network.to_networkx().size() == network.figures()["edges"]
    True
    """
    return Network(records, describe_network(records.timeline))
