"""The whole network at the end of one day."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from analysis.models.arrays import Array
from analysis.recidivism.data.timeline import END_OF_TIME, Timeline
from analysis.runtime.errors import InputError

LARGE_EVENT = 32
MAX_LISTED_LINKS = 40_000_000


@dataclass(frozen=True, eq=False)
class Snapshot:
    """Each person is the node `node[person]`, numbered so that a component is a run of nodes.

    A *crowd* is the run of nodes whose largest event is the same large one; anyone else is a crowd
    of one. All of a crowd are linked, and `links` lists only the links between crowds.
    """

    node: Array
    links: sparse.csr_array
    crowd: Array
    crowd_start: Array
    component: Array
    component_start: Array

    @property
    def degrees(self) -> Array:
        return np.diff(self.links.indptr) + np.diff(self.crowd_start)[self.crowd] - 1

    @property
    def component_sizes(self) -> Array:
        return np.diff(self.component_start)

    def neighbours(self, node: int) -> Array:
        listed = self.links.indices[self.links.indptr[node] : self.links.indptr[node + 1]]
        crowd = np.arange(*self.crowd_start[self.crowd[node] :][:2])
        return np.r_[listed, crowd[crowd != node]]


def take_snapshot(line: Timeline, day: int = END_OF_TIME) -> Snapshot:
    n_people, n_events = len(line.own_start) - 1, len(line.event_start) - 1
    person, event = line.person[line.day <= day], line.event[line.day <= day]
    size = np.bincount(event, minlength=n_events)[event]

    # Linking everyone to their event's first member gives the same components.
    stars = _marks(person, line.person[line.event_start[event]], n_people, n_people)
    component = connected_components(stars, directed=False)[1]
    home = -1 - np.arange(n_people)
    large = size > LARGE_EVENT
    np.maximum.at(home, person[large], size[large] * n_events + event[large])
    order = np.lexsort((home, component))
    node = np.empty(n_people, np.int32)
    node[order] = np.arange(n_people)
    crowd, crowd_start = _runs(home[order])

    away = home[person] != size * n_events + event
    if size[away].sum() > MAX_LISTED_LINKS:
        raise InputError(
            f"Events that share people make more than {MAX_LISTED_LINKS:,} links, the most "
            "studied. Check the event column, or narrow the study with since, until or where."
        )
    seated = _marks(event, node[person], n_events, n_people)
    pairs = (_marks(node[person[away]], event[away], n_people, n_events) @ seated).tocoo()
    apart = crowd[pairs.row] != crowd[pairs.col]
    links = _marks(pairs.row[apart], pairs.col[apart], n_people, n_people)
    return Snapshot(node, links + links.T, crowd, crowd_start, *_runs(component[order]))


def _marks(rows: Array, columns: Array, *shape: int) -> sparse.csr_array:
    places = rows.astype(np.int32), columns.astype(np.int32)
    return sparse.csr_array((np.ones(len(rows), bool), places), shape)


def _runs(labels: Array) -> tuple[Array, Array]:
    """Each item's run of equal labels, and where each run starts, then the end."""
    opens = np.r_[True, labels[1:] != labels[:-1]]
    return np.cumsum(opens, dtype=np.int32) - 1, np.r_[np.flatnonzero(opens), len(labels)]
