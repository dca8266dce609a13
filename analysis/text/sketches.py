"""The exact nearest neighbours of many rows, at a fraction of the cost of scoring every pair.

A row's sketch is its place along the main directions, with the length of what those leave out as
one more column. By Cauchy and Schwarz, two sketches' dot product is at least that of their rows.
So only the few pairs whose sketches beat a row's worst neighbour so far are scored in full.
"""

import numpy as np

from analysis.text.compiled import in_parallel, kernel
from analysis.text.tiles import (
    BLOCK_ROWS,
    TILE_ROWS,
    Tile,
    compare_in_full,
    compressed,
    empty_lists,
    insert_ranked,
    split,
)
from analysis.text.vectors import Vectors

# The commonest sparse columns cost less as dense ones.
COMMON_COLUMNS, SAMPLE_ROWS, TRIAL_ROWS = 96, 10_000, 100
WIDTHS = (48, 64, 96, 128, 192, 384, 768)
# Scoring a pair in full takes about as long as this many columns of a sketch.
FULL_SCORE_COST = 30_000
TIE = np.float32(1e-5)


def nearest_by_sketches(points: Vectors, k: int) -> tuple[np.ndarray, np.ndarray]:
    """Each row's `k` best others, and their scores."""
    from scipy.spatial import KDTree

    sketches = _sketch(points, k)
    # With like rows in one tile, every row has good neighbours once its own tile is done.
    order = KDTree(sketches.dense[:, :16], leafsize=BLOCK_ROWS).indices
    tiles = [Tile.of(sketches, part) for part in split(order, TILE_ROWS)]
    terms, (rows, scores) = compressed(sketches.sparse), empty_lists(len(points), k)
    full = points.dense, *compressed(points.sparse.sorted_indices())

    def compare_within(tile: Tile) -> None:
        width = min(k, len(tile.rows) - 1)
        found, scores[tile.rows, :width] = compare_in_full(points[tile.rows], width)
        rows[tile.rows, :width] = tile.rows[found]

    def compare(pair: tuple[Tile, Tile]) -> None:
        first, second = pair
        for block in split(first.rows, BLOCK_ROWS):
            ceilings = second.products(sketches.dense, terms, block)
            _score_hopefuls(ceilings, block, second.rows, full, rows, scores)

    in_parallel(compare_within, tiles)
    # A pair serves both of its tiles. No tile is in two pairs of a round, so threads never meet.
    for total in range(len(tiles)):
        pairs = ((at, (total - at) % len(tiles)) for at in range(len(tiles)))
        in_parallel(compare, [(tiles[low], tiles[high]) for low, high in pairs if low < high])
    return rows, scores


def _sketch(points: Vectors, k: int) -> Vectors:
    """The sketches, at the width that a trial on some rows finds cheapest."""
    holders = np.bincount(points.sparse.indices, minlength=points.sparse.shape[1])
    common, rare = np.split(np.argsort(-holders, kind="stable"), [COMMON_COLUMNS])
    # A column that one row alone holds adds to no pair's score.
    rare_part = points.sparse[:, rare[holders[rare] > 1]]

    def dense_part(rows: np.ndarray) -> np.ndarray:
        return np.hstack([points.dense[rows], points.sparse[rows][:, common].toarray()])

    sample = np.random.default_rng(0).permutation(len(points))[:SAMPLE_ROWS]
    sampled, trial = dense_part(sample), sample[:TRIAL_ROWS]
    _, axes = np.linalg.eigh(sampled.T.astype(float) @ sampled)
    axes = axes[:, ::-1].astype(np.float32)

    def narrowed(dense: np.ndarray, width: int) -> np.ndarray:
        turned = dense @ axes
        left_out = np.linalg.norm(turned[:, width - 1 :], axis=1)
        return np.column_stack([turned[:, : width - 1], left_out])

    true = points.dense[trial] @ points.dense.T + points.sparse[trial] @ points.sparse.T
    worst = np.partition(true, -k - 1)[:, [-k - 1]]
    rare_products = (rare_part[trial] @ rare_part[sample].T).toarray()

    def cost(width: int) -> float:
        narrow = narrowed(sampled, width)
        hopeful = narrow[:TRIAL_ROWS] @ narrow.T + rare_products > worst + TIE
        return narrow.shape[1] + FULL_SCORE_COST * np.triu(hopeful, 1).mean()

    width = min([*WIDTHS, len(axes) + 1], key=cost)
    parts = split(np.arange(len(points)), SAMPLE_ROWS)
    return Vectors.of(np.vstack([narrowed(dense_part(part), width) for part in parts]), rare_part)


@kernel
def _score_hopefuls(
    ceilings: np.ndarray,
    firsts: np.ndarray,
    seconds: np.ndarray,
    full: tuple[np.ndarray, ...],
    rows: np.ndarray,
    scores: np.ndarray,
) -> None:
    """Score the pairs whose ceiling is above either row's worst, and list each for both rows."""
    needed = np.empty(len(seconds), np.float32)
    for at, second in enumerate(seconds):
        needed[at] = scores[second, -1] + TIE
    for place, first in enumerate(firsts):
        line, own_needed = ceilings[place], scores[first, -1] + TIE
        # Most lines hold no hopeful, and this loop runs many times faster than one with a branch.
        has_hopeful = False
        for at in range(len(line)):
            has_hopeful |= (line[at] > own_needed) | (line[at] > needed[at])
        for at in range(len(line) if has_hopeful else 0):
            if line[at] > own_needed or line[at] > needed[at]:
                second = seconds[at]
                score = _dot(full, first, second)
                insert_ranked(scores[first], rows[first], score, second)
                insert_ranked(scores[second], rows[second], score, first)
                own_needed, needed[at] = scores[first, -1] + TIE, scores[second, -1] + TIE


@kernel
def _dot(full: tuple[np.ndarray, ...], first: int, second: int) -> np.float32:
    dense, bounds, columns, weights = full
    score = np.dot(dense[first], dense[second])
    # The two rows' sorted columns are walked side by side.
    at, other = np.int64(bounds[first]), np.int64(bounds[second])
    while at < bounds[first + 1] and other < bounds[second + 1]:
        column, other_column = columns[at], columns[other]
        if column == other_column:
            score += weights[at] * weights[other]
        at, other = at + (column <= other_column), other + (other_column <= column)
    return score
