"""The size and shape of the whole network, and small parts of it to draw."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from analysis.models.arrays import Array
from analysis.recidivism.data.records import as_dates
from analysis.recidivism.data.timeline import Timeline
from analysis.recidivism.methods.snapshot import Snapshot, take_snapshot
from analysis.runtime.cache import cached

SIZES = ["people", "edges", "components", "largest_component"]
COMPONENTS_DRAWN, PEOPLE_DRAWN = 3, 40


class Part(NamedTuple):
    places: Array  # a row of x and y for each person drawn
    links: Array  # pairs of those rows
    component_size: int


class Shape(NamedTuple):
    """`growth` has the network's `SIZES` at the end of each year in which it changed."""

    figures: dict[str, float]
    growth: pd.DataFrame
    people_by_degree: pd.Series
    components_by_size: pd.Series
    parts: list[Part]


@cached
def describe_network(line: Timeline) -> Shape:
    years = np.unique(as_dates(line.day).astype("datetime64[Y]"))
    year_ends = (years + np.timedelta64(1, "Y")).astype("datetime64[D]").astype(int) - 1
    yearly = [_sizes(take_snapshot(line, end)) for end in year_ends]
    growth = pd.DataFrame(yearly, years.astype(int) + 1970, SIZES)

    whole = take_snapshot(line)
    degrees = pd.Series(whole.degrees[whole.degrees > 0])
    figures = _sizes(whole) | degrees.agg(["median", "mean", "max"]).add_suffix("_degree").to_dict()
    figures["connected_share"] = len(degrees) / len(whole.node)
    sizes = pd.Series(whole.component_sizes)[whole.component_sizes > 1]
    parts = [_lay_out(whole, component) for component in sizes.nlargest(COMPONENTS_DRAWN).index]
    return Shape(figures, growth, degrees.value_counts(), sizes.value_counts(), parts)


def _sizes(snapshot: Snapshot) -> dict[str, int]:
    sizes = snapshot.component_sizes[snapshot.component_sizes > 1]
    found = sizes.sum(), snapshot.degrees.sum() // 2, len(sizes), sizes.max(initial=0)
    return dict(zip(SIZES, map(int, found), strict=True))


def _lay_out(snapshot: Snapshot, component: int) -> Part:
    """Those nearest to the member of median degree, by a breadth-first search from there."""
    import networkx as nx

    nodes = np.arange(*snapshot.component_start[component : component + 2])
    by_degree = nodes[np.argsort(snapshot.degrees[nodes], kind="stable")]
    chosen = [by_degree[len(nodes) // 2]]
    for node in chosen:
        fresh = np.setdiff1d(snapshot.neighbours(node), chosen)
        chosen += list(fresh[: PEOPLE_DRAWN - len(chosen)])
    graph = nx.Graph(np.array([np.isin(chosen, snapshot.neighbours(node)) for node in chosen]))
    places = nx.spring_layout(graph, pos=nx.kamada_kawai_layout(graph), seed=0)
    return Part(np.array([places[at] for at in graph]), np.array(graph.edges), len(nodes))
