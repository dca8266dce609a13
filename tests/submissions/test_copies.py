"""Copies of real fits are flagged, and the fits themselves are not."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit, logit
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.preprocessing import scale

from analysis.submissions.grade.copies import find_copies


def flagged(entries, truth):
    entries = dict(enumerate(entries))
    digests = {number: values.tobytes() for number, values in entries.items()}
    return {copy[:2] for copy in find_copies(entries, digests, truth.astype(float))}


def test_linkage_probabilities(linkage_train):
    X, y = scale(linkage_train[0]), linkage_train[1]
    fits = [LogisticRegression(C=c) for c in (0.8, 0.9, 1, 1.01, 100)]
    fits += [LogisticRegression(solver=solver) for solver in ("newton-cg", "liblinear")]
    fits += [RandomForestClassifier(60, min_samples_leaf=5, random_state=seed) for seed in range(3)]
    honest = [fit.fit(X[:6000], y[:6000]).predict_proba(X[-4000:])[:, 1] for fit in fits]
    honest = [each.clip(1e-6, 1 - 1e-6) for each in honest]
    assert flagged([*honest, np.full(4000, 0.017), np.full(4000, 0.017)], y[-4000:]) == set()

    noise = np.random.default_rng(0).normal(size=4000)
    for source in (0, 8):
        p = honest[source]
        copies = [p.round(2), p.round(4), p.astype("float32"), [float(f"{x:.2g}") for x in p]]
        copies += [
            p + 1e-3 * noise,
            p + 1e-6 * noise,
            p * (1 + noise / 100),
            expit(logit(p) + noise / 50),
        ]
        for number, copy in enumerate(copies):
            copy = np.asarray(copy, float).clip(1e-6, 1 - 1e-6)
            assert flagged([*honest, copy], y[-4000:]) == {(source, 10)}, number


@pytest.mark.parametrize("seed", range(2))
def test_house_prices(real_data, seed):
    houses = pd.read_csv(real_data / "housing" / "realestate-train.csv").sample(
        frac=1, random_state=seed
    )
    X, y = scale(houses.drop(columns="price").select_dtypes("number")), houses["price"].to_numpy()
    fits = [Ridge(alpha) for alpha in (0.1, 1, 3, 10)]
    fits += [RandomForestRegressor(150, max_features=3, random_state=each) for each in range(3)]
    honest = [fit.fit(X[:700], y[:700]).predict(X[700:]) for fit in fits]
    noise = np.random.default_rng(seed).uniform(-1, 1, (2, len(honest[0])))
    copies = [honest[4].round(), honest[5] + noise[0] / 2, honest[3] * (1 + noise[1] / 1000)]
    assert flagged([*honest, *copies], y[700:]) == {(4, 7), (5, 8), (3, 9)}
