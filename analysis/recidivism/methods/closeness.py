"""Exact closeness, by breadth-first search from 64 people at once: one bit of a word for each."""

from typing import Any

import numpy as np
from joblib import Parallel, delayed
from scipy.sparse.csgraph import dijkstra

from analysis.models.arrays import Array
from analysis.models.compiled import ONE, ZERO, kernel, uint32, uint64
from analysis.recidivism.data.timeline import DAWN, Timeline, find_linked
from analysis.recidivism.methods.snapshot import Snapshot

PEOPLE_PER_TASK = 2048
LOW_BITS = np.uint64(0x0101010101010101)


def closeness(line: Timeline, snapshot: Snapshot, people: Array, days: Array) -> Array:
    """The number of people reached, over their mean distance; 0 for someone with no link.

    A path's first step is any of the person's links as of their day; the rest use the snapshot.
    """
    links = snapshot.links.indptr.astype(np.uint32), snapshot.links.indices.astype(np.uint32)
    crowds = snapshot.crowd, snapshot.crowd_start
    order = _nearby_together(snapshot, snapshot.node[people])
    tasks = np.split(order, range(PEOPLE_PER_TASK, len(order), PEOPLE_PER_TASK))
    found = Parallel(-1 if len(tasks) > 1 else 1, require="sharedmem")(
        delayed(_search)(line, snapshot.node, links, crowds, people[task], days[task])
        for task in tasks
    )
    reached, distance = np.empty((2, len(people)))
    reached[order], distance[order] = np.hstack(found)
    return reached**2 / np.maximum(distance, 1)


def _nearby_together(snapshot: Snapshot, nodes: Array) -> Array:
    """Searches that start close together reach a node in the same few steps, and share them."""
    if len(nodes) <= PEOPLE_PER_TASK:
        return np.argsort(nodes)
    nearest = dijkstra(
        snapshot.links, indices=nodes[::64], return_predecessors=True, min_only=True
    )[2]
    return np.lexsort((nodes, nearest[nodes], snapshot.component[nodes]))


@kernel
def _search(line: Any, node: Array, links: Any, crowds: Any, people: Array, days: Array) -> Array:
    """How many each person reaches, and the sum of the distances to them."""
    size = len(node) + 1
    seen, offers = np.zeros(size, np.uint64), np.zeros(size, np.uint64)
    pooled, masks = np.zeros(size, np.uint64), np.empty(size, np.uint64)
    queue, frontier = np.empty(size, np.uint32), np.empty(size, np.uint32)
    visited = np.empty(size, np.uint32)
    marks, seats = np.full(size, -1), np.empty(size, np.int64)
    totals = np.zeros((2, len(people) + 64))
    has_crowds = len(crowds[1]) < size
    for first in range(0, len(people), 64):
        n_queued = n_visited = ZERO
        for i in range(first, min(first + 64, len(people))):
            bit = ONE << uint64(i - first)
            n_visited = _offer(node[people[i]], bit, seen, visited, n_visited)
            for seat in seats[: find_linked(line, people[i], DAWN, days[i], marks, i, seats)]:
                n_queued = _offer(node[line.person[seat]], bit, offers, queue, n_queued)
        distance = 0
        while n_queued:
            n_new, distance = ZERO, distance + 1
            for at in range(n_queued):
                here = queue[uint64(at)]
                new, offers[here] = offers[here] & ~seen[here], ZERO
                frontier[n_new], masks[n_new] = here, new
                n_new += uint64(new != ZERO)
                n_visited = _offer(here, new, seen, visited, n_visited)
            _count_bits(masks[:n_new], distance, totals[:, first:])
            n_queued = _follow_links(links, frontier[:n_new], masks, offers, queue)
            if has_crowds:
                new_nodes = frontier[:n_new]
                n_queued = _cross_crowds(crowds, new_nodes, masks, pooled, offers, queue, n_queued)
        for here in visited[:n_visited]:
            seen[here] = ZERO
    return totals[:, : len(people)]


@kernel
def _offer(node: int, mask: int, words: Array, listed: Array, n_listed: Any) -> Any:
    """Add bits to a node's word, and list the node if they are its first. It has no branch."""
    before = words[uint32(node)]
    listed[n_listed], words[uint32(node)] = node, before | mask
    return n_listed + uint64(before == ZERO)


@kernel
def _follow_links(links: Any, frontier: Array, masks: Array, offers: Array, queue: Array) -> Any:
    starts, targets = links
    n_queued = ZERO
    for i in range(len(frontier)):
        here, mask = uint64(frontier[uint64(i)]), masks[uint64(i)]
        for at in range(starts[here], starts[here + ONE]):
            n_queued = _offer(targets[uint64(at)], mask, offers, queue, n_queued)
    return n_queued


@kernel
def _cross_crowds(
    crowds: Any, frontier: Array, masks: Array, pooled: Array, offers: Array, queue: Array, n: int
) -> int:
    """Pool the searches that have entered each crowd, and offer them once to all its members."""
    crowd, starts = crowds
    entered, n_entered = np.empty(len(frontier) + 1, np.uint32), ZERO
    for i in range(len(frontier)):
        which = crowd[frontier[i]]
        if starts[which + 1] - starts[which] > 1:
            n_entered = _offer(which, masks[i], pooled, entered, n_entered)
    for which in entered[:n_entered]:
        for member in range(starts[which], starts[which + 1]):
            n = _offer(member, pooled[which], offers, queue, n)
        pooled[which] = ZERO
    return n


@kernel
def _count_bits(masks: Array, distance: int, totals: Array) -> None:
    """Count each bit over the masks, eight at a time in the bytes of a word, which hold 255."""
    for start in range(0, len(masks), 255):
        some = masks[start : start + 255]
        for shift in range(8):
            lanes = ZERO
            for i in range(len(some)):
                lanes += some[uint64(i)] >> uint64(shift) & LOW_BITS
            for lane in range(8):
                count = float(lanes >> uint64(8 * lane) & uint64(255))
                totals[0, 8 * lane + shift] += count
                totals[1, 8 * lane + shift] += count * distance
