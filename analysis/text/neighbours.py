"""Exact nearest neighbours by inner product, a block of rows at a time."""

import numpy as np
from joblib import Parallel, delayed
from scipy.sparse import csr_array

from analysis.text.compiled import kernel, serial_blas
from analysis.text.vectors import Vectors

BLOCK_ROWS, TILE_ROWS = 256, 4096


def nearest(
    points: Vectors, k: int, queries: Vectors | None = None
) -> tuple[np.ndarray, np.ndarray]:
    """For each query, the rows of the `k` best points and their scores. Ties go to earlier rows.

    With no queries, each point is matched with the others.
    """
    asking = points if queries is None else queries
    k = max(0, min(k, len(points) - (queries is None)))
    rows = np.zeros((len(asking), k), np.int32)
    scores = np.full((len(asking), k), -np.inf, np.float32)
    starts = range(0, len(points), TILE_ROWS)
    postings = [_arrays(points.sparse[at : at + TILE_ROWS].tocsc()) for at in starts]

    def search(first: int) -> None:
        block = slice(first, first + BLOCK_ROWS)
        terms = _arrays(asking.sparse[block])
        itself = first if queries is None else -BLOCK_ROWS
        for start, tile in zip(starts, postings, strict=True):
            products = asking.dense[block] @ points.dense[start : start + TILE_ROWS].T
            _keep_best(products, terms, tile, start, itself, rows[block], scores[block])

    with serial_blas():
        blocks = range(0, len(asking) if k else 0, BLOCK_ROWS)
        Parallel(-1, require="sharedmem")(map(delayed(search), blocks))
    return rows, scores


def _arrays(matrix: csr_array) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    return matrix.indptr.astype(np.uint32), matrix.indices.astype(np.uint32), matrix.data


@kernel
def _keep_best(
    products: np.ndarray,
    terms: tuple[np.ndarray, ...],
    tile: tuple[np.ndarray, ...],
    start: int,
    itself: int,
    rows: np.ndarray,
    scores: np.ndarray,
) -> None:
    """Add the sparse part to one tile's products, and merge them into each query's best."""
    (bounds, columns, weights), (post_bounds, post_rows, post_weights) = terms, tile
    for query in range(len(products)):
        line = products[query]
        for at in range(bounds[query], bounds[query + 1]):
            column, weight = columns[at], weights[at]
            for post in range(post_bounds[column], post_bounds[column + 1]):
                line[post_rows[post]] += weight * post_weights[post]
        worst = scores[query, -1]
        for at in range(len(line)):
            if line[at] > worst and start + at != itself + query:
                insert_ranked(scores[query], rows[query], line[at], start + at)
                worst = scores[query, -1]


@kernel
def insert_ranked(scores: np.ndarray, items: np.ndarray, score: float, item: int) -> None:
    """Put an item in a list sorted by falling score, then by item. The last one drops out."""
    at = len(scores)
    while at and (score > scores[at - 1] or (score == scores[at - 1] and item < items[at - 1])):
        at -= 1
        if at + 1 < len(scores):
            scores[at + 1], items[at + 1] = scores[at], items[at]
    if at < len(scores):
        scores[at], items[at] = score, item
