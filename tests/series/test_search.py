import numpy as np
import pytest

from analysis import series
from analysis.series.methods.scorer import NODES, Scorer


def all_scores(crimes, scorer):
    first, second = np.indices((len(crimes), len(crimes))).reshape(2, -1)
    return scorer.score(series.evidence(crimes, first, second)).reshape(len(crimes), -1)


@pytest.mark.parametrize("model", ["naive Bayes", "additive splines", "wavy"])
def test_the_search_misses_nothing(messy, model, monkeypatch):
    monkeypatch.setattr("analysis.series.methods.search.PAIRS_PER_SLICE", 200_000)
    crimes, everyone = messy.crimes, np.arange(len(messy.crimes))
    waves = np.sin(np.outer(range(1, len(crimes.variables) + 1), np.log(NODES + 0.01)))
    scorer = messy.models.fitted.get(model, Scorer(waves))
    expected = all_scores(crimes, scorer)
    np.fill_diagonal(expected, -np.inf)
    best = series.best_series(crimes, scorer, everyone, everyone, 50)
    np.testing.assert_allclose(best.scores, -np.sort(-expected)[:, :50], atol=1e-9)
    np.testing.assert_allclose(best.scores, expected[everyone[:, None], best.series], atol=1e-9)


def test_nor_does_it_across_the_globe():
    random, everyone = np.random.default_rng(0), np.arange(400)
    table = series.simulate(0, 400)[0]
    table[["lat", "lon"]] = random.uniform(-80, 80, (400, 2))
    crimes = series.read_crimes(table)
    curves = np.zeros((len(crimes.variables), len(NODES)))
    curves[0] = random.normal(size=len(NODES))
    expected = all_scores(crimes, Scorer(curves)) - 99 * np.eye(400)
    best = series.best_series(crimes, Scorer(curves), everyone, everyone, 5)
    np.testing.assert_allclose(best.scores, -np.sort(-expected)[:, :5], atol=1e-9)


@pytest.mark.parametrize("combine", ["mean", "maximum", "minimum"])
def test_candidates_agree_with_brute_force_and_their_evidence_adds_up(messy, combine):
    crimes, known, scorer = messy.crimes, messy.known, messy.models.scorer
    scores = all_scores(crimes, scorer)[known.unsolved]
    rule = {"mean": np.mean, "maximum": np.max, "minimum": np.min}[combine]
    expected = np.array([rule(scores[:, known.crimes_of(s)], 1) for s in range(len(known))]).T
    frame = series.rank_candidates(crimes, known, scorer, combine, top=7).frame
    assert frame["crime"].tolist() == np.repeat(crimes.ids[known.unsolved], 7).tolist()
    np.testing.assert_allclose(frame["score"], -np.sort(-expected)[:, :7].ravel(), atol=1e-4)
    chosen = expected[np.arange(len(frame)) // 7, frame["series"] - 1]
    np.testing.assert_allclose(frame["score"], chosen, atol=1e-4)
    assert frame["offenders"].tolist() == [
        "; ".join(known.offenders[s - 1]) for s in frame["series"]
    ]
    total = frame.filter(like="evidence_").sum(axis=1) + scorer.base
    np.testing.assert_allclose(total, frame["score"], atol=0.006)
    assert (frame["evidence_spatial"][frame["for"].str.contains("spatial")] > 0).all()
    assert (frame["evidence_tod"][frame["against"].str.contains("tod")] < 0).all()


def test_with_no_solved_crime_the_stated_similarity_ranks_the_other_crimes():
    crimes = series.read_crimes(series.simulate(1, 40)[0].dropna())
    known = series.read_offenders(None, crimes)
    models = series.fit_models(crimes, known, series.make_pairs(crimes, known))
    frame = series.rank_candidates(crimes, known, models.scorer, top=50).frame
    assert len(frame) == len(crimes) * (len(crimes) - 1) and frame["probability"].isna().all()
    X = series.evidence(crimes, frame["crime"], frame["crimes"])
    stated = X.filter(like="MO").sum(axis=1) - 1.5 * np.log1p(X["spatial"] / 0.25)
    assert np.ptp(stated - np.log1p(X["temporal"] / 7) - frame["score"]) < 1e-3
    assert "no model was trained" in series.validate(crimes, known, models).summary()
