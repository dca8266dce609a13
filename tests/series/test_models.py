from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score

from analysis import series
from analysis.models import AdditiveLogistic
from analysis.series.methods.fitting import FLOORS, fit_scorers
from analysis.series.methods.pairs import PairSample, deal_groups, pairs_among
from analysis.series.methods.scorer import nearest_in_space
from analysis.series.methods.validation import NEAREST, true_ranks


def test_contributions_add_up_and_each_follows_its_own_column(messy):
    X = messy.sample.X.to_numpy()[::3]
    model = AdditiveLogistic().fit(X, messy.sample.y[::3])
    parts = model.contributions(X)
    np.testing.assert_allclose(parts.sum(1) + model.intercept_, model.decision_function(X))
    for column in range(X.shape[1]):
        others_changed = np.where(np.arange(X.shape[1]) == column, X, X[::-1])
        np.testing.assert_allclose(model.contributions(others_changed)[:, column], parts[:, column])


def test_scores_are_the_models_log_odds_less_the_training_odds(real):
    X, y, weight = real.sample.X, real.sample.y, real.sample.weight
    complete, odds = X.notna().all(axis=1), np.log(53 / (y == 0).sum())
    floored, filled = X + [FLOORS.get(name, 0) for name in X], X.fillna(X.mean())
    plain = LogisticRegression(C=np.inf, solver="newton-cholesky", tol=1e-10)
    for name, model, table, tolerance in [
        ("additive splines", AdditiveLogistic(), floored, 0.005),
        ("logistic regression", plain, filled, 0.02),
    ]:
        expected = model.fit(table, y, sample_weight=weight).decision_function(table) - odds
        found = real.models.fitted[name].score(X)
        np.testing.assert_allclose(found[complete], expected[complete], atol=tolerance)


@pytest.mark.parametrize("links", [2000, 25_000])
def test_a_known_bayes_factor_is_recovered_whatever_the_sampling(links):
    random, y = np.random.default_rng(links), np.repeat([1, 0], [links, 8000])
    X = pd.DataFrame({"spatial": random.exponential(np.where(y, 1, 2))})
    X["MO1"] = 1.0 * (random.random(len(y)) < np.where(y, 0.6, 0.2))
    pairs = PairSample(y, y, y, np.where(y, 0.5, 1), X, 1e6)
    truth = np.log(2) - X["spatial"] / 2 + np.log(np.where(X["MO1"], 3, 0.5))
    for scorer in fit_scorers(pairs, 0).values():
        assert np.abs(scorer.score(X) - truth)[y == 1].mean() < 0.15
        assert scorer.score([[1.4, np.nan]]) == pytest.approx(np.log(2) - 0.7, abs=0.2)


def test_a_probability_follows_the_prior(real):
    scorer = series.fit_models(real.crimes, real.known, real.pairs, prior=0.01).scorer
    assert scorer.probability(np.log([1, 99])) == pytest.approx([0.01, 0.5])
    assert real.models.scorer.prior == pytest.approx(255 / (390 * 389 / 2), rel=0.01)


def test_no_group_is_on_both_sides_of_a_split(real):
    folds = deal_groups(real.known, real.sample, 5, 0)
    sides = [pairs_among(real.crimes, real.known, real.sample, folds == k, 0) for k in range(5)]
    groups = [set(real.known.groups[np.r_[side.first, side.second]]) for side in sides]
    assert sum(map(len, groups)) == len(set().union(*groups))
    assert sum(side.linked for side in sides) == 255


def test_ranks_agree_with_brute_force(real):
    crimes, known = real.crimes, real.known
    members = [known.crimes_of(each) for each in range(len(known))]
    queries = np.unique(np.concatenate([each for each in members if len(each) > 1]))
    expected = []
    for query in queries:
        km = np.hypot(*(crimes.places - crimes.places.iloc[query]).to_numpy().T)
        nearest = np.array([km[each[each != query]].min(initial=np.inf) for each in members])
        own = np.array([query in each for each in members])
        rank = 1 + (nearest[~own] <= nearest[own].min()).sum()
        expected.append(rank if rank <= 50 else np.inf)
    found = true_ranks(crimes, known, nearest_in_space(len(crimes.variables)), queries, "maximum")
    assert found.tolist() == expected


def test_validation_on_the_real_data_and_its_verdict(real):
    result = series.validate(real.crimes, real.known, real.models, seed=2024)
    measures, y = result.measures(), result.held_out.pairs["y"]
    ours = result.held_out.scores["additive splines"]
    assert y.sum() == 255 and measures.at[ours.name, "auc"] == pytest.approx(roc_auc_score(y, ours))
    bar = np.quantile(ours[y == 0], 0.95)
    assert measures.at[ours.name, "links_found"] == pytest.approx(
        (ours[y == 1] > bar).mean(), abs=0.005
    )
    for rival in ("naive Bayes", NEAREST):
        assert (measures.loc[ours.name] > measures.loc[rival])[["auc", "weighted", "top_50"]].all()
    assert "They **beat nearest in space**" in result.summary()

    swap = {ours.name: NEAREST, NEAREST: ours.name}
    scores, ranks = (
        result.held_out.scores.rename(columns=swap),
        result.held_out.ranks.rename(columns=swap),
    )
    worse = series.Validation(replace(result.held_out, scores=scores, ranks=ranks))
    assert "They **do not beat nearest in space**" in worse.summary()
