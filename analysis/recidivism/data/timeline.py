"""Who was in which event, and from when. It gives anyone's links as of any day.

Links are never listed, so an event of k people takes k entries and not k squared.
"""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from analysis.models.arrays import Array
from analysis.models.compiled import kernel

DAWN, END_OF_TIME = -(2**30), 2**30


class Timeline(NamedTuple):
    """The seats in events of two people or more, sorted by event and then by day."""

    person: Array
    event: Array
    day: Array
    event_start: Array  # each event's first seat
    own_seats: Array  # the seats again, sorted by person and then by day
    own_start: Array  # where each person's begin among those


def build_timeline(rows: pd.DataFrame, n_people: int) -> Timeline:
    shared = rows[rows.duplicated("event", keep=False)].sort_values(["event", "day", "person"])
    person, day = (np.array(shared[name], np.int64) for name in ("person", "day"))
    event = np.unique(shared["event"], return_inverse=True)[1].astype(np.int64)
    event_start = np.r_[0, np.cumsum(np.bincount(event))]
    own_start = np.r_[0, np.cumsum(np.bincount(person, minlength=n_people))]
    return Timeline(person, event, day, event_start, np.lexsort((day, person)), own_start)


@kernel
def find_linked(
    line: Any, person: int, since: int, day: int, marks: Array, stamp: int, seats: Array
) -> int:
    """Count the others in the events that a person joined from `since` to `day`, as of `day`.

    Each gets `stamp`, which must be new, in `marks`, and one of their seats goes into `seats`.
    """
    found = 0
    for at in range(line.own_start[person], line.own_start[person + 1]):
        own = line.own_seats[at]
        if line.day[own] > day:
            break
        if line.day[own] < since:
            continue
        event = line.event[own]
        for seat in range(line.event_start[event], line.event_start[event + 1]):
            if line.day[seat] > day:
                break
            other = line.person[seat]
            if marks[other] != stamp and other != person:
                marks[other], seats[found] = stamp, seat
                found += 1
    return found


@kernel
def sum_over_linked(line: Any, people: Array, since: Array, days: Array, values: Array) -> Array:
    """For each person, the sums of `values`, which has a row a seat, over `find_linked`."""
    marks, seats = np.full(len(line.own_start), -1), np.empty(len(line.own_start), np.int64)
    sums = np.zeros((len(people), values.shape[1]))
    for i in range(len(people)):
        for seat in seats[: find_linked(line, people[i], since[i], days[i], marks, i, seats)]:
            for column in range(values.shape[1]):
                sums[i, column] += values[seat, column]
    return sums


@kernel
def _largest_event(line: Any, person: int, day: int) -> Array:
    """The people in the largest of a person's events, as of a day."""
    largest = line.person[:0]
    for own in line.own_seats[line.own_start[person] : line.own_start[person + 1]]:
        start, end = line.event_start[line.event[own]], line.event_start[line.event[own] + 1]
        if line.day[own] <= day and end - start > len(largest):
            while line.day[end - 1] > day:
                end -= 1
            if end - start > len(largest):
                largest = line.person[start:end]
    return largest


@kernel
def degree_and_clustering(line: Any, people: Array, days: Array) -> tuple[Array, Array]:
    """Each person's links as of their day, and the share of linked pairs among those people.

    Every pair in the person's largest event is linked, so only the others' links are searched.
    """
    size = len(line.own_start)
    near, in_largest, marks = np.full(size, -1), np.full(size, -1), np.full(size, -1)
    seats, further = np.empty(size, np.int64), np.empty(size, np.int64)
    degree, clustering, stamp = np.zeros(len(people)), np.zeros(len(people)), 0
    for i in range(len(people)):
        n_linked = find_linked(line, people[i], DAWN, days[i], near, i, seats)
        degree[i] = n_linked
        if n_linked < 2:
            continue
        largest = _largest_event(line, people[i], days[i])
        for member in largest:
            in_largest[member] = i
        ends = (len(largest) - 1) * (len(largest) - 2)
        for seat in seats[:n_linked]:
            other = line.person[seat]
            if in_largest[other] != i:
                stamp += 1
                for at in range(find_linked(line, other, DAWN, days[i], marks, stamp, further)):
                    third = line.person[further[at]]
                    ends += (near[third] == i) * (1 + (in_largest[third] == i))
        clustering[i] = ends / (n_linked * (n_linked - 1))
    return degree, clustering
