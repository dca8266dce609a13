"""Which rows are of one incident, and which of one event.

An incident is the rows with one id and one date. An event is an incident, with any others at the
same exact point and minute. Ids and points come as whole numbers, with 0 for none.
"""

import numpy as np

from analysis.incidents.clock import LEAST
from analysis.incidents.content import UNKNOWN
from analysis.incidents.placeholders import NEVER_EXACT

# Cells that stand for no id or no coordinate, for a reader that keeps only hashes of them.
NO_KEY = {"0", "0.0", "-1", "-1.0", "(0.0, 0.0)", "(0, 0)"} | {
    spelling for word in UNKNOWN for spelling in (word, word.upper(), word.capitalize())
}
MIXER = np.uint64(0x9E3779B97F4A7C15)


def mixed(*columns: np.ndarray) -> np.ndarray:
    """One 64-bit key for each row of whole numbers."""
    keys = np.zeros(len(columns[0]), np.uint64)
    for column in columns:
        keys = (keys + column.astype(np.int64, copy=False).view(np.uint64)) * MIXER
        keys ^= keys >> np.uint64(31)
    return keys


def first_rows(keys: np.ndarray, known: np.ndarray) -> np.ndarray:
    """For each row, the first row with its key. A row whose key isn't `known` stands alone."""
    firsts = np.arange(len(keys))
    # Sorting values is far quicker than sorting rows, and most files repeat few keys or none.
    in_order = np.sort(keys[known])
    repeated = np.unique(in_order[1:][in_order[1:] == in_order[:-1]])
    if len(repeated):
        places = np.minimum(np.searchsorted(repeated, keys), len(repeated) - 1)
        rows = np.flatnonzero(known & (repeated[places] == keys))
        first_of = np.full(len(repeated), len(keys))
        np.minimum.at(first_of, places[rows], rows)
        firsts[rows] = first_of[places[rows]]
    return firsts


def incident_rows(ids: np.ndarray, days: np.ndarray) -> np.ndarray:
    """For each row, the first row of its incident."""
    return first_rows(mixed(ids, days), ids != 0)


def event_rows(
    incidents: np.ndarray, points: np.ndarray, days: np.ndarray, exact_seconds: np.ndarray
) -> np.ndarray:
    """For each row, the first row of its event. `exact_seconds` lacks any placeholder."""
    minutes = exact_seconds // 60
    is_exact = (points != 0) & (days > LEAST) & (exact_seconds > LEAST)
    moments = first_rows(mixed(points, days, minutes), is_exact & ~np.isin(minutes, NEVER_EXACT))
    # The lowest row spreads along both kinds of link, until it has reached its whole event.
    rows = np.arange(len(incidents))
    links = [(rows[firsts != rows], firsts[firsts != rows]) for firsts in (incidents, moments)]
    later, earlier = np.concatenate(links, axis=1)
    events = rows
    while (events[later] != events[earlier]).any():
        ends = events[later], events[earlier]
        np.minimum.at(events, np.maximum(*ends), np.minimum(*ends))
        while (events[events] != events).any():
            events = events[events]
    return events
