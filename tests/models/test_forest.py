import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_digits, make_classification
from sklearn.ensemble import RandomForestClassifier
from sklearn.model_selection import KFold

from analysis.models import Forest, ForestRegressor
from analysis.models.metrics import auc, log_losses


def test_a_node_whose_drawn_columns_are_constant_is_a_leaf():
    is_high = np.arange(50) > 24
    X = np.column_stack([np.arange(50), np.where(is_high, 0.3, 0.1 + 0.2)])
    forest = Forest(400, 1, random_state=0).fit(X, is_high)
    assert np.mean([len(tree.nodes) == 1 for tree in forest.trees_]) == pytest.approx(0.5, abs=0.08)


def test_impurity_importance_favours_continuous_noise_and_permutation_does_not():
    random = np.random.default_rng(0)
    X = np.column_stack([random.integers(0, 2, 2000), random.normal(size=2000)])
    forest = Forest(100, None, random_state=0).fit(X, random.random(2000) < 0.3 + 0.3 * X[:, 0])
    assert forest.feature_importances_[1] > forest.feature_importances_[0]
    assert forest.permutation_importances_[0] > 5 * abs(forest.permutation_importances_[1])


def test_a_regressors_importances_are_those_of_the_truth():
    X = np.random.default_rng(0).uniform(-1, 1, (3000, 3))
    forest = ForestRegressor(20, None, random_state=0).fit(X, 1e9 + X @ [2, 1, 0])
    np.testing.assert_allclose(forest.feature_importances_, [0.8, 0.2, 0], atol=0.02)
    # Shuffling a column adds twice the variance of its part.
    np.testing.assert_allclose(
        forest.permutation_importances_, 2 * (X * [2, 1, 0]).var(0), atol=0.08
    )


@pytest.mark.parametrize("kind", [Forest, ForestRegressor])
def test_threads_and_the_order_of_rows_change_nothing(kind):
    X, y = make_classification(500, random_state=0)
    one, many = (kind(45, random_state=3, n_jobs=jobs).fit(X, y) for jobs in (1, 4))
    backward = kind(45, random_state=3).fit(X[::-1], y[::-1])
    assert np.array_equal(one.permutation_importances_, many.permutation_importances_)
    assert np.array_equal(one.feature_importances_, backward.feature_importances_)
    assert np.array_equal(one.predict(X), many.predict(X))


@pytest.mark.parametrize(("light", "heavy"), [(1, 3), (0.001, 0.003), (1000, 3000)])
def test_weights_of_any_scale_set_the_shares_and_leave_rows_out_of_bag(light, heavy):
    y = np.arange(400) % 2
    forest = Forest(200, random_state=0).fit(np.zeros((400, 1)), y, np.where(y, heavy, light))
    np.testing.assert_allclose(forest.oob_decision_function_[:, 1], 0.75, atol=0.03)


def test_text_categories_and_gaps_in_a_frame():
    random = np.random.default_rng(0)
    frame = pd.DataFrame(
        {
            "beat": random.choice(["north", "south", "east", None], 600),
            "size": pd.Categorical(random.choice(["S", "M", "L"], 600), ["S", "M", "L"], True),
            "floors": pd.array(random.choice([1, 2, None], 600), "Int64"),
            "alarm": random.choice([True, False], 600),
        }
    )
    y = 8 * frame["beat"].isna() + 4 * frame["size"].eq("M") + 2 * frame["floors"].isna()
    y += frame["alarm"] + 16 * frame["beat"].eq("east")
    before = frame.copy()
    forest = pickle.loads(pickle.dumps(ForestRegressor(30, None, 2, random_state=0).fit(frame, y)))
    np.testing.assert_allclose(forest.oob_prediction_, y, atol=0.1)
    recoded = frame.astype({"beat": "category", "size": str})[:5]
    np.testing.assert_array_equal(forest.predict(recoded), forest.predict(frame[:5]))
    assert np.isfinite(forest.predict(frame.assign(beat="west", size="XL", alarm=np.nan))).all()
    assert frame.equals(before)
    with pytest.raises(ValueError, match="same order"):
        forest.predict(frame.iloc[:, ::-1])
    with pytest.raises(ValueError, match="holds times"):
        forest.fit(frame.assign(day=pd.Timestamp("2020-01-01")), y)


@pytest.mark.parametrize("rows_a_level", [1, 4])
def test_a_text_column_of_noise_earns_nothing_out_of_bag(rows_a_level):
    y = np.random.default_rng(0).normal(size=2000)
    ids = pd.DataFrame({"case": [f"c{row // rows_a_level}" for row in range(2000)]})
    unseen = ForestRegressor(50, random_state=0).fit(ids, y).oob_prediction_
    assert np.mean((unseen - y) ** 2) > 0.99 * y.var()


def test_ten_classes_are_as_accurate_as_in_scikit_learn():
    X, y = load_digits(return_X_y=True)
    ours = Forest(100, min_samples_split=2, random_state=0).fit(X, y)
    peer = RandomForestClassifier(100, oob_score=True, random_state=0).fit(X, y)
    assert np.mean(ours.oob_decision_function_.argmax(axis=1) == y) > peer.oob_score_ - 0.01
    np.testing.assert_allclose(ours.feature_importances_, peer.feature_importances_, atol=0.012)


def test_statistics_match_ranger(linkage_train):
    X, y = linkage_train
    forest = Forest(1000, 2, 11, random_state=0).fit(X, y)
    unseen = forest.oob_decision_function_[:, 1]
    assert np.mean([len(tree.nodes) for tree in forest.trees_]) == pytest.approx(518, rel=0.015)
    assert auc(y, unseen) == pytest.approx(0.933, abs=0.004)
    assert log_losses(y, unseen).mean() == pytest.approx(0.0404, abs=0.0012)


@pytest.fixture(scope="module")
def houses(real_data):
    table = pd.read_csv(real_data / "housing" / "realestate-train.csv")
    return table.drop(columns="price"), table["price"].to_numpy()


def test_house_prices_match_ranger(houses):
    X, y = houses
    for columns, low, high in [(X.select_dtypes("number"), 1198, 1226), (X, 1148, 1162)]:
        fits = (ForestRegressor(1000, 3, random_state=seed).fit(columns, y) for seed in range(3))
        errors = [np.mean((fit.oob_prediction_ - y) ** 2) for fit in fits]
        assert 0.99 * low < np.mean(errors) < high


def test_held_out_intervals_cover_house_prices(houses):
    X, y = houses
    covered = []
    for train, test in KFold(5, shuffle=True, random_state=0).split(X):
        forest = ForestRegressor(500, 3, random_state=0).fit(X.iloc[train], y[train])
        low, high = forest.predict_quantiles(X.iloc[test], [0.1, 0.9]).T
        covered += [*((low <= y[test]) & (y[test] <= high))]
    assert 0.77 <= np.mean(covered) <= 0.85


def test_intervals_hold_where_the_target_varies_though_it_is_mostly_zero():
    random = np.random.default_rng(0)
    X = random.random((6000, 2))
    varies = X[:, 0] > 0.7
    y = varies * random.normal(5, 1, 6000)
    forest = ForestRegressor(100, None, 40, random_state=0).fit(X[:3000], y[:3000])
    low, high = forest.predict_quantiles(X[3000:], [0.1, 0.9]).T
    covered = (low <= y[3000:]) & (y[3000:] <= high)
    assert covered[varies[3000:]].mean() == pytest.approx(0.8, abs=0.05)
