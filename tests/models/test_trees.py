"""Every split of a tree, against brute force on its bootstrap sample."""

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import make_classification

from analysis.models import Forest, ForestRegressor


def fall(truth, weights, left):
    """In squared error, which for indicators of the classes is Gini impurity."""

    def error(part):
        mean = np.average(truth[part], axis=0, weights=weights[part])
        return weights[part] @ np.square(truth[part] - mean).sum(axis=1)

    return error(left | ~left) - error(left) - error(~left)


def goes_left(node, X):
    values = X[:, node["column"]]
    return np.where(np.isnan(values), node["gaps_go_left"], values <= node["threshold"])


def allowed_splits(X, least):
    for values in X.T:
        gaps = np.isnan(values)
        for value in np.unique(values[~gaps]):
            for left in (values <= value, (values <= value) | gaps)[: 1 + gaps.any()]:
                if least <= left.sum() <= len(X) - least:
                    yield left


def check_subtree(forest, tree, at, X, truth, weights, depth=0):
    node = tree.nodes[at]
    splits = list(allowed_splits(X, forest.min_samples_leaf))
    may_split = len(X) >= forest.min_samples_split and depth != forest.max_depth
    assert (node["column"] >= 0) == bool(may_split and splits and np.ptp(truth, axis=0).any())
    if node["column"] < 0:
        mean = np.average(truth, axis=0, weights=weights) - getattr(forest, "_centre", 0)
        np.testing.assert_allclose(tree.leaves[node["left"]], mean, atol=1e-12)
        return
    left, values = goes_left(node, X), X[:, node["column"]]
    assert forest.min_samples_leaf <= left.sum() <= len(X) - forest.min_samples_leaf
    best = max(fall(truth, weights, split) for split in splits)
    assert fall(truth, weights, left) == pytest.approx(best, abs=1e-9)
    below, above = (values[side & ~np.isnan(values)] for side in (left, ~left))
    if len(below) and len(above):
        assert node["threshold"] == pytest.approx((below.max() + above.min()) / 2)
    if not np.isnan(values).any() and abs(np.average(left, weights=weights) - 0.5) > 1e-9:
        assert node["gaps_go_left"] == (np.average(left, weights=weights) > 0.5)
    for child, side in enumerate((left, ~left), start=node["left"]):
        check_subtree(forest, tree, child, X[side], truth[side], weights[side], depth + 1)


def sample_of(forest, tree_number):
    return np.repeat(forest._origins, forest._copies(tree_number))


@pytest.mark.parametrize("n_classes", [0, 2, 4])
@pytest.mark.parametrize("seed", range(8))
def test_every_split_is_the_best_one_at_a_midpoint(n_classes, seed):
    is_weighted, has_gaps, is_limited = (seed >> bit & 1 for bit in range(3))
    random = np.random.default_rng([seed, n_classes])
    rows = random.integers(90, 160)
    X = np.column_stack([random.normal(size=rows).round(digits) for digits in (0, 1, 8)])
    X = np.column_stack([X, random.integers(0, 2, rows)])
    y = X[:, 2] + X[:, 3] + random.normal(size=rows)
    X[has_gaps * (random.random(X.shape) < 0.1 + 0.2 * (y[:, None] > 1)) > 0] = np.nan
    weights = random.uniform(0.1, 9, rows) if is_weighted else np.ones(rows)
    if n_classes:
        y = np.searchsorted(np.quantile(y, [0.8, 0.9, 0.95][: n_classes - 1]), y)
    limits = {"min_samples_leaf": 4, "max_depth": 4} if is_limited else {}
    kind, smallest = Forest if n_classes else ForestRegressor, int(random.integers(2, 12))
    forest = kind(2, None, smallest, seed, **limits).fit(X, y, weights)
    truth = np.eye(n_classes)[y] if n_classes else y[:, None]
    for number, tree in enumerate(forest.trees_):
        sample = sample_of(forest, number)
        assert len(sample) == rows
        check_subtree(forest, tree, 0, X[sample], truth[sample], weights[sample])


def test_splits_are_exact_past_the_narrow_integers_and_with_far_apart_keys():
    X, y = make_classification(70_000, 2, n_redundant=0, flip_y=0.3, random_state=0)
    forest = Forest(1, None, 20, random_state=0, min_samples_leaf=2).fit(X, y)
    tree, rows, at = forest.trees_[0], sample_of(forest, 0), 0
    while len(rows) > 300:
        left = goes_left(tree.nodes[at], X[rows])
        is_larger = left.mean() > 0.5
        rows, at = rows[left == is_larger], tree.nodes[at]["left"] + (not is_larger)
    check_subtree(forest, tree, at, X[rows], np.eye(2)[y[rows]], np.ones(len(rows)))


def leaf_of(tree, row):
    node = tree.nodes[0]
    while node["column"] >= 0:
        node = tree.nodes[node["left"] + (not goes_left(node, row[None])[0])]
    return node["left"]


def test_predictions_and_out_of_bag_predictions_follow_raw_values():
    X, y = make_classification(150, 6, n_informative=4, n_classes=3, random_state=1)
    X[::7, :3] = np.nan
    weights = np.arange(150) % 3
    forest = Forest(20, random_state=0).fit(X, y, weights)
    shares = np.array([[tree.leaves[leaf_of(tree, row)] for row in X] for tree in forest.trees_])
    unseen = np.array([~np.isin(np.arange(150), sample_of(forest, t)) for t in range(20)])
    assert unseen[:, weights == 0].all()
    np.testing.assert_allclose(forest.predict_proba(X), shares.mean(axis=0))
    voted = unseen.any(axis=0)
    expected = shares[:, voted].mean(axis=0, where=unseen[:, voted, None])
    np.testing.assert_allclose(forest.oob_decision_function_[voted], expected)
    assert np.isnan(forest.oob_decision_function_[~voted]).all()


def test_quantiles_are_meinshausens():
    random = np.random.default_rng(0)
    X, y, weights = random.normal(size=(120, 3)), random.normal(size=120), random.random(120)
    weights[:10] = 0
    forest = ForestRegressor(7, random_state=0).fit(X, y, weights)
    leaves = np.array([[leaf_of(tree, row) for row in X] for tree in forest.trees_])
    copies = np.array([np.bincount(sample_of(forest, t), minlength=120) for t in range(7)])
    levels = [0, 0.13, 0.5, 0.91, 1]
    for row, found in enumerate(forest.predict_quantiles(X[:15], levels, calibrate=False)):
        mates = (leaves == leaves[:, [row]]) * copies * weights
        votes = (mates / mates.sum(axis=1, keepdims=True)).sum(axis=0)
        expected = np.quantile(
            y[votes > 0], levels, weights=votes[votes > 0], method="inverted_cdf"
        )
        np.testing.assert_array_equal(found, expected)
    assert forest.predict_quantiles(X, 0.5).shape == (120,)
    with pytest.raises(ValueError, match="from 0 to 1"):
        forest.predict_quantiles(X, [10, 90])


def test_one_split_parts_any_two_sets_of_levels():
    levels = pd.DataFrame({"beat": list("abcdefgh") * 40})
    y = levels["beat"].isin(list("adfg"))
    assert Forest(5, max_depth=1).fit(levels, y).predict_proba(levels)[:, 1].tolist() == y.tolist()
