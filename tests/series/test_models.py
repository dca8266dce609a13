import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression

from analysis import series
from analysis.models import AdditiveLogistic
from analysis.series.methods.fitting import FLOORS, fit_scorers
from analysis.series.methods.pairs import PairSample, deal_groups, pairs_among


def test_contributions_add_up_and_each_follows_its_own_column(messy):
    X = messy.sample.X[messy.crimes.subjects].to_numpy()[::3]
    model = AdditiveLogistic().fit(X, messy.sample.y[::3])
    parts = model.contributions(X)
    np.testing.assert_allclose(parts.sum(1) + model.intercept_, model.decision_function(X))
    for column in range(X.shape[1]):
        others_changed = np.where(np.arange(X.shape[1]) == column, X, X[::-1])
        np.testing.assert_allclose(model.contributions(others_changed)[:, column], parts[:, column])


def test_scores_are_the_models_log_odds_less_the_training_odds(real):
    X, y, weight = real.sample.X[real.crimes.subjects], real.sample.y, real.sample.weight
    complete, odds = X.notna().all(axis=1), np.log(53 / (y == 0).sum())
    floored, filled = X + [FLOORS.get(name, 0) for name in X], X.fillna(X.mean())
    plain = LogisticRegression(C=np.inf, solver="newton-cholesky", tol=1e-10)
    for name, model, table, tolerance in [
        ("additive splines", AdditiveLogistic(), floored, 0.005),
        ("logistic regression", plain, filled, 0.02),
    ]:
        expected = model.fit(table, y, sample_weight=weight).decision_function(table) - odds
        found = real.models.fitted[name].score(X.reindex(columns=real.crimes.variables))
        np.testing.assert_allclose(found[complete], expected[complete], atol=tolerance)


@pytest.mark.parametrize("links", [2000, 25_000])
def test_a_known_bayes_factor_is_recovered_whatever_the_sampling(links):
    random, y = np.random.default_rng(links), np.repeat([1, 0], [links, 8000])
    X = pd.DataFrame({"spatial": random.exponential(np.where(y, 1, 2))})
    X[["temporal", "tod", "dow"]] = np.nan
    X["MO1"] = 1.0 * (random.random(len(y)) < np.where(y, 0.6, 0.2))
    X[["TIMERANGE", "MO1_rarity"]] = np.nan
    pairs = PairSample(y, y, y, np.where(y, 0.5, 1), X, 1e6)
    truth = np.log(2) - X["spatial"] / 2 + np.log(np.where(X["MO1"], 3, 0.5))
    for scorer in fit_scorers(pairs, 0).values():
        assert np.abs(scorer.score(X) - truth)[y == 1].mean() < 0.15
        assert scorer.score([[1.4, *[np.nan] * 6]]) == pytest.approx(np.log(2) - 0.7, abs=0.2)


def test_a_given_prior_replaces_the_estimate(real):
    assert real.models.scorer.prior == pytest.approx(255 / (390 * 389 / 2), rel=0.01)
    totals = []
    for prior in (1e-4, 1e-2):
        scorer = series.fit_models(real.crimes, real.known, real.pairs, prior, 2024).scorer
        candidates = series.rank_candidates(real.crimes, real.known, scorer)
        totals.append(candidates.frame["probability"].sum())
        assert "the given prior" in candidates.summary()
    assert totals[1] > 5 * totals[0]


def test_evidence_goes_on_falling(real):
    pairs = pd.DataFrame(
        {"spatial": [1, 1, 1, 1, 100, 1000], "temporal": [300, 700, 2000, 23_000, 300, 300]}
    )
    for scorer in real.models.fitted.values():
        scores = scorer.score(pairs.reindex(columns=real.crimes.variables))
        assert (np.diff(scores[:4]) < -1).all() and (np.diff(scores[[0, 4, 5]]) < -1).all()


def test_no_group_is_on_both_sides_of_a_split(real):
    folds = deal_groups(real.known, real.sample, 5, 0)
    sides = [pairs_among(real.crimes, real.known, real.sample, folds == k, 0) for k in range(5)]
    groups = [set(real.known.groups[np.r_[side.first, side.second]]) for side in sides]
    assert sum(map(len, groups)) == len(set().union(*groups))
    assert sum(side.linked for side in sides) == 255
