import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

from analysis import series
from analysis.series.methods.validation import NEAREST, estimate, judge
from benchmarks.worlds import series as worlds

OURS = "additive splines"


def test_the_forward_test_on_the_real_burglaries(real_data):
    crimes, offenders = world = worlds.burglaries(path=real_data / "cooffending" / "burglaries.csv")
    result = worlds.validation(world)
    figures = result.figures()
    assert figures["forward"] == {"since": "2020-05-01", "tested": 532, "seen": 205}
    assert figures[OURS]["top_1"] >= 0.3 and figures[OURS]["top_10"] > 0.55
    assert "532" in result.headline() and "chance gives 0\\.1\\%" in result.headline()

    # By brute force: who committed the nearest crime of an earlier day?
    rows, hits = offenders.merge(crimes), []
    for _, own in rows[rows["date"] >= "2020-05"].groupby("crime_id"):
        earlier = rows[rows["date"] < own["date"].iloc[0]]
        if own["offender_id"].isin(earlier["offender_id"]).any():
            metres = np.hypot(earlier["X"] - own["X"].iloc[0], earlier["Y"] - own["Y"].iloc[0])
            hits.append(earlier["offender_id"][metres == metres.min()].isin(own["offender_id"]))
    assert len(hits) == 205
    every, some = (np.mean([rule(each) for each in hits]) for rule in (all, any))
    assert every <= figures[NEAREST]["top_1"] <= some


def test_the_test_of_pairs_and_its_verdicts(real):
    held_out = series.validate(real.crimes, real.known, real.models, seed=2024).held_out
    measures, y, ours = held_out.measures, held_out.pairs["y"], held_out.scores[OURS]
    assert y.sum() == 255 and measures.at[OURS, "auc"] == pytest.approx(roc_auc_score(y, ours))
    found = (ours[y == 1] > np.quantile(ours[y == 0], 0.95)).mean()
    assert measures.at[OURS, "links_found"] == pytest.approx(found, abs=0.005)

    noise = np.random.default_rng(0).random(len(y))
    rivals = {"naive Bayes": ours, NEAREST: noise}
    gains = judge(held_out.scores.assign(**rivals), held_out.pairs, None)[2]
    assert gains["beats"].tolist() == [False, True]
    # Doing better than a rival that is worse than chance is no feat.
    rivals = {OURS: noise, NEAREST: -ours}
    assert not judge(held_out.scores.assign(**rivals), held_out.pairs, None)[2]["beats"].any()


def test_an_interval_counts_groups_and_not_rows():
    random, covered = np.random.default_rng(0), []
    for _ in range(200):
        groups = np.repeat(np.arange(30), random.integers(1, 12, 30))
        found = estimate(pd.Series(1.0 * (random.random(30) < 0.4)[groups], groups))
        covered.append(found["low"] <= 0.4 <= found["high"])
    assert 0.92 <= np.mean(covered) < 1
