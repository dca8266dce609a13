"""The leading eigenvector of each component, where it is unique."""

import numpy as np
from scipy.sparse.linalg import LinearOperator, eigsh

from analysis.models.arrays import Array
from analysis.models.threads import serial_blas
from analysis.recidivism.methods.snapshot import LARGE_EVENT, Snapshot


def leading_vectors(snapshot: Snapshot, components: Array) -> tuple[Array, float]:
    """Each node's entry in its component's unit vector, and the largest eigenvalue.

    Nodes outside `components`, and those with no link, get 0.
    """
    starts, sizes = snapshot.component_start[components], snapshot.component_sizes[components]
    entries, largest = np.zeros(len(snapshot.node)), 0.0
    with serial_blas():
        for size in np.unique(sizes[sizes > 1]):
            nodes = starts[sizes == size, None] + np.arange(size)
            solve = _solve_small if size <= LARGE_EVENT else _solve_large
            values, vectors = solve(snapshot, nodes)
            entries[nodes], largest = np.abs(vectors), max(largest, values.max())
    return entries, largest


def _solve_small(snapshot: Snapshot, nodes: Array) -> tuple[Array, Array]:
    """Components of one size, a row of `nodes` each, are too small to hold a crowd."""
    count, size = nodes.shape
    links = snapshot.links[nodes.ravel()].tocoo()
    which = links.row // size
    matrices = np.zeros((count, size, size))
    matrices[which, links.row % size, links.col - nodes[which, 0]] = 1
    values, vectors = np.linalg.eigh(matrices)
    return values[:, -1], vectors[:, :, -1]


def _solve_large(snapshot: Snapshot, nodes: Array) -> tuple[Array, Array]:
    values, vectors = zip(*(_lanczos(snapshot, run[0], run[-1] + 1) for run in nodes), strict=True)
    return np.array(values), np.array(vectors)


def _lanczos(snapshot: Snapshot, start: int, end: int) -> tuple[float, Array]:
    links = snapshot.links[start:end, start:end].astype(float)
    crowd = snapshot.crowd[start:end] - snapshot.crowd[start]

    def multiply(vector: Array) -> Array:
        return links @ vector + np.bincount(crowd, vector)[crowd] - vector

    adjacency = LinearOperator(links.shape, multiply, dtype=float)
    values, vectors = eigsh(adjacency, 1, which="LA", v0=np.ones(end - start), tol=1e-12)
    return values[0], vectors[:, 0]
