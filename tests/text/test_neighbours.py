import numpy as np
import pytest
from scipy.sparse import random_array

from analysis.text import Vectors, nearest, neighbours, sketches, tiles


@pytest.fixture(autouse=True)
def small_tiles(monkeypatch):
    for module in (tiles, sketches):
        monkeypatch.setattr(module, "BLOCK_ROWS", 16)
        monkeypatch.setattr(module, "TILE_ROWS", 40)


def all_products(points):
    products = points.dense @ points.dense.T + (points.sparse @ points.sparse.T).toarray()
    np.fill_diagonal(products, -np.inf)
    return products


def test_neighbours_equal_brute_force_across_blocks_and_ties():
    random = np.random.default_rng(0)
    sparse = random_array((90, 12), density=0.2, rng=random, format="csr").sign()
    points = Vectors.of(random.integers(-2, 3, (90, 3)), sparse)
    products = all_products(points)
    rows, scores = nearest(points, 10)
    assert (rows == np.argsort(-products, kind="stable")[:, :10]).all()
    assert (scores == np.take_along_axis(products, rows, 1)).all()
    assert (nearest(points[:50], 1, points[50:])[0][:, 0] == products[50:, :50].argmax(1)).all()


@pytest.mark.parametrize("size", [200, 205], ids=["odd tiles", "even tiles"])
@pytest.mark.parametrize(
    ("dense", "sparse"), [(120, 300), (120, 0), (0, 300), (0, 0)], ids=lambda width: width
)
def test_sketches_lose_no_neighbour(size, dense, sparse, monkeypatch):
    monkeypatch.setattr(neighbours, "MOST_COMPARED_IN_FULL", 100)
    # With this, the narrowest sketch is chosen, however loose its ceilings are.
    monkeypatch.setattr(sketches, "FULL_SCORE_COST", 0)
    random = np.random.default_rng(size)
    points = Vectors.of(
        random.normal(size=(size, dense)) / np.arange(1, dense + 1) ** 0.5 / 3,
        random_array((size, sparse), density=0.03, rng=random, format="csr"),
    )[np.r_[: size - 20, :20]]
    products = all_products(points)
    rows, scores = nearest(points, 10)
    np.testing.assert_allclose(scores, -np.sort(-products)[:, :10], atol=2e-5)
    np.testing.assert_allclose(scores, np.take_along_axis(products, rows, 1), atol=2e-5)
    assert all(len(set(row)) == 10 for row in rows)
