"""A person's four measures in the network as of a day."""

import numpy as np
import pandas as pd

from analysis.models.arrays import Array
from analysis.recidivism.data.records import Records
from analysis.recidivism.data.timeline import (
    DAWN,
    END_OF_TIME,
    Timeline,
    degree_and_clustering,
    sum_over_linked,
)
from analysis.recidivism.methods.closeness import closeness
from analysis.recidivism.methods.eigenvector import leading_vectors
from analysis.recidivism.methods.snapshot import take_snapshot
from analysis.runtime.cache import cached

MEASURES = ["eigenvector", "degree", "closeness", "clustering"]
# Further digits are the solver's noise, on which a tree would split all the same.
EIGENVECTOR_DECIMALS = 8


@cached
def measure(
    line: Timeline, people: Array, days: Array, snapshots: Array, normalised: bool = False
) -> Array:
    """The `MEASURES` of each person on their day, given the day of a snapshot that is no later.

    Degree and clustering are exact. Closeness and eigenvector join the person's own links to the
    snapshot, so they are exact when the two days are one. `normalised` divides by the snapshot's
    largest eigenvalue and its number of people, as networkx does.
    """
    values = np.zeros((len(people), len(MEASURES)))
    values[:, 1], values[:, 3] = degree_and_clustering(line, people, days)
    linked = values[:, 1] > 0
    for day in np.unique(snapshots[linked]):
        rows = np.flatnonzero(linked & (snapshots == day))
        snapshot = take_snapshot(line, day)
        nodes = snapshot.node[line.person]
        own_events = np.isin(line.event, line.event[np.isin(line.person, people[rows])])
        needed = np.unique(snapshot.component[nodes if normalised else nodes[own_events]])
        entries, largest = leading_vectors(snapshot, needed)
        # By the eigenvector equation, this sum is a person's own entry times the eigenvalue.
        since = np.full(len(rows), DAWN)
        sums = sum_over_linked(line, people[rows], since, days[rows], entries[nodes, None])
        values[rows, 0] = sums[:, 0].round(EIGENVECTOR_DECIMALS)
        values[rows, 2] = closeness(line, snapshot, people[rows], days[rows])
        if normalised:
            others = np.count_nonzero(snapshot.degrees) - 1
            values[rows] /= np.array([largest, others, others, 1])
    return values


def centralities(records: Records) -> pd.DataFrame:
    """The measures of every connected person in the whole network, on networkx's scales.

    Each component's eigenvector has unit length, times its eigenvalue over the largest of all.
    Closeness is Wasserman and Faust's.

    Parameters
    ----------
    records : Records
        From `load`.

    Returns
    -------
    pandas.DataFrame
        Eigenvector, degree, closeness and clustering, by the person's id.
    """
    people = np.unique(records.timeline.person)
    days = np.full(len(people), END_OF_TIME)
    values = measure(records.timeline, people, days, days, normalised=True)
    return pd.DataFrame(values, records.ids[people], MEASURES)
