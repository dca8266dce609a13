"""Dot products, a block of rows against a tile of rows at a time, and lists of the best."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from scipy.sparse import csr_array

from analysis.text.compiled import in_parallel, kernel
from analysis.text.vectors import Vectors

BLOCK_ROWS, TILE_ROWS = 256, 1024


@dataclass(frozen=True, eq=False)
class Tile:
    """Some rows' numbers and vectors, with the sparse part stored by column."""

    rows: np.ndarray
    dense: np.ndarray
    postings: tuple[np.ndarray, ...]

    @classmethod
    def of(cls, points: Vectors, rows: np.ndarray) -> Self:
        return cls(rows, points.dense[rows], compressed(points.sparse[rows].tocsc()))

    def products(self, dense: np.ndarray, terms: tuple[np.ndarray, ...], rows: np.ndarray) -> Any:
        """A line of dot products for each of these rows of other vectors."""
        products = dense[rows] @ self.dense.T
        _add_sparse(products, rows, terms, self.postings)
        return products


def compressed(matrix: csr_array) -> tuple[np.ndarray, ...]:
    """A sparse matrix for a kernel. Numba would check a signed index for its sign at each use."""
    return matrix.indptr.astype(np.uint32), matrix.indices.astype(np.uint32), matrix.data


def split(rows: np.ndarray, size: int) -> list[np.ndarray]:
    return [rows[start : start + size] for start in range(0, len(rows), size)]


def empty_lists(queries: int, k: int) -> tuple[np.ndarray, np.ndarray]:
    """Room for each query's best rows, and for their scores."""
    return np.zeros((queries, k), np.int32), np.full((queries, k), -np.inf, np.float32)


def compare_in_full(
    points: Vectors, k: int, queries: Vectors | None = None
) -> tuple[np.ndarray, np.ndarray]:
    """Score every pair. With no queries, each point is matched with the others."""
    asking = points if queries is None else queries
    terms, (rows, scores) = compressed(asking.sparse), empty_lists(len(asking), k)
    tiles = [Tile.of(points, part) for part in split(np.arange(len(points)), TILE_ROWS)]

    def search(block: np.ndarray) -> None:
        for tile in tiles:
            products = tile.products(asking.dense, terms, block)
            _keep_best(products, block, tile.rows, queries is None, rows, scores)

    in_parallel(search, split(np.arange(len(asking) if k else 0), BLOCK_ROWS))
    return rows, scores


@kernel
def _keep_best(
    products: np.ndarray,
    queries: np.ndarray,
    others: np.ndarray,
    skip_own: bool,
    rows: np.ndarray,
    scores: np.ndarray,
) -> None:
    for place, query in enumerate(queries):
        line, worst = products[place], scores[query, -1]
        for at in range(len(line)):
            if line[at] > worst and not (skip_own and others[at] == query):
                insert_ranked(scores[query], rows[query], line[at], others[at])
                worst = scores[query, -1]


@kernel
def _add_sparse(
    products: np.ndarray,
    rows: np.ndarray,
    terms: tuple[np.ndarray, ...],
    postings: tuple[np.ndarray, ...],
) -> None:
    (bounds, columns, weights), (post_bounds, post_rows, post_weights) = terms, postings
    for place, row in enumerate(rows):
        line = products[place]
        for at in range(bounds[row], bounds[row + 1]):
            column, weight = columns[at], weights[at]
            for post in range(post_bounds[column], post_bounds[column + 1]):
                line[post_rows[post]] += weight * post_weights[post]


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
