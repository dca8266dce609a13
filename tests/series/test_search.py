import numpy as np
import pandas as pd
import pytest

from analysis import series
from analysis.series.data.packed import MIDDLE
from analysis.series.methods.kernels import CLOSEST
from analysis.series.methods.scorer import NODES, Scorer
from analysis.series.methods.search import Blinds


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


def test_a_query_cannot_see_what_it_is_blind_to(messy):
    crimes, known, scorer = messy.crimes, messy.known, messy.models.scorer
    queries, middles = known.solved[::9], crimes.packed.geometry[:, MIDDLE]
    rows = np.c_[known.groups[queries], middles[queries] - 5, middles[queries] + 30]
    best = series.best_series(
        crimes,
        scorer,
        queries,
        known.members,
        3,
        starts=known.starts,
        explain=True,
        blinds=Blinds(known.groups, rows),
    )
    scores = all_scores(crimes, scorer)[queries]
    scores[
        (known.groups == rows[:, :1]) | ((rows[:, 1:2] < middles) & (middles < rows[:, 2:]))
    ] = -np.inf
    expected = np.maximum.reduceat(scores[:, known.members], known.starts[:-1], axis=1)
    np.testing.assert_allclose(best.scores, -np.sort(-expected)[:, :3], atol=1e-9)
    closest = best.facts[..., CLOSEST].astype(int)
    np.testing.assert_allclose(np.take_along_axis(scores, closest, 1), best.scores, atol=1e-9)


def test_the_facts_of_a_lead_are_those_of_the_files(real, real_data):
    table = pd.read_csv(real_data / "series" / "crimes.csv", dtype={"MO1": str}, index_col=0)
    frame = series.rank_candidates(real.crimes, real.known, real.models.scorer).frame
    one, other = (table.loc[frame[side]].reset_index() for side in ("crime", "closest_crime"))
    metres = np.hypot(one["X"] - other["X"], one["Y"] - other["Y"])
    first, second = (
        pd.to_datetime(side["DATE_FROM"]) + pd.to_timedelta(side["TIME_FROM"] // 2400, "D")
        for side in (one, other)
    )
    days = (first - second).dt.days.abs()
    np.testing.assert_allclose(frame["metres"], metres, atol=0.51)
    np.testing.assert_allclose(frame["days_apart"], days)
    assert (frame["shared_mo"].str.contains("MO2") == (one["MO2"] == other["MO2"])).all()
    share = (table["MO1"] == "27").mean()
    words = f"0 m and 1 day from C:296; same MO1 (27), which {share:.0%} of crimes share; same MO2"
    assert frame["why"][frame["crime"] == "C:433"].iloc[0].startswith(words)
