"""Exact nearest neighbours by dot product."""

import numpy as np

from analysis.text.compiled import serial_blas
from analysis.text.sketches import nearest_by_sketches
from analysis.text.tiles import compare_in_full
from analysis.text.vectors import Vectors

MOST_COMPARED_IN_FULL = 20_000


def nearest(
    points: Vectors, k: int, queries: Vectors | None = None
) -> tuple[np.ndarray, np.ndarray]:
    """Find each query's best rows, exactly.

    Ties go to earlier rows. Among more than 20,000 points with no queries, scores within 0.00001
    count as a tie, which may go either way, though always the same way.

    Parameters
    ----------
    points : Vectors
    k : int
    queries : Vectors, optional
        Left out, each point is matched with the others.

    Returns
    -------
    rows, scores : ndarray
        `k` columns, best first; fewer if the points are too few.
    """
    k = max(0, min(k, len(points) - (queries is None)))
    with serial_blas():
        if k and queries is None and len(points) > MOST_COMPARED_IN_FULL:
            return nearest_by_sketches(points, k)
        return compare_in_full(points, k, queries)
