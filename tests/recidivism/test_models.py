"""The design finds an effect that is there, and none that isn't."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import brier_score_loss, confusion_matrix, roc_auc_score
from statsmodels.stats.proportion import proportion_confint

from analysis import recidivism
from analysis.display import paragraphs
from analysis.models import Forest
from analysis.models.auc_intervals import auc_interval, gain_interval
from analysis.recidivism.methods.groups import share
from analysis.recidivism.methods.scores import Scores

MODELS = {
    "logistic": LogisticRegression(C=0.1, max_iter=1000),
    "forest": Forest(40, min_samples_split=100),
}


def study(table, horizon_days=730, **options):
    cohort = recidivism.follow(recidivism.load(table, **options), 1, horizon_days)
    return recidivism.evaluate(recidivism.build_features(cohort), MODELS, folds=3)


def honest(estimates):
    return [found for (name, _), found in estimates.items() if name != "final_graph"]


@pytest.fixture(scope="module")
def with_effect():
    return study(recidivism.simulate(), groups=["MUN"])


def test_on_pure_chance_every_honest_auc_is_near_a_half_and_the_naive_one_is_not():
    fit = study(recidivism.simulate(effect=0, demographics=0))
    assert [area.value for area in honest(fit.scores.auc)] == pytest.approx([0.5] * 6, abs=0.04)
    assert "no clear gain" in fit.summary()
    assert fit.scores.auc["final_graph", "forest"].value > 0.6
    assert recidivism.naive_design(fit).figures()["auc"]["self"]["forest"] > 0.6


def test_a_drifting_rate_gives_the_network_no_gain():
    scores = study(recidivism.simulate(effect=0, drift=0.3, demographics=0)).scores
    assert scores.auc["baseline", "logistic"].value > 0.6
    # Useless features may cost a forest a little, but may never seem to help.
    for gain in honest(scores.gains):
        assert -0.02 < gain.value < 0.01 and gain.low <= 0


def test_an_effect_is_found_in_the_folds_and_in_later_years(with_effect):
    assert all(gain.low > 0.01 for gain in honest(with_effect.scores.gains))
    later = recidivism.try_later_years(with_effect)
    assert all(gain.low > 0 for gain in honest(later.scores.gains))
    days = with_effect.design.cohort.members["day"]
    assert later.n_trained == (days + 730 < np.datetime64(later.start).astype(int)).sum()
    falls = recidivism.importance(with_effect).figures()["self"]["forest"]
    assert falls["closeness"] > 0.02 > falls["offence"]


def test_the_network_gets_no_credit_for_own_history(real_data):
    records = recidivism.load(real_data / "cooffending" / "co_accused.csv.gz", until="1997")
    features = recidivism.build_features(recidivism.follow(records, 2))
    without = replace(features, frame=features.frame.drop(columns="days_since_first"))
    models = {"logistic": MODELS["logistic"]}
    fair, flattered = (recidivism.evaluate(f, models, 3).figures() for f in (features, without))
    assert fair["auc"]["baseline"]["logistic"] > flattered["auc"]["baseline"]["logistic"] + 0.04
    gains = [found["gain"]["self"]["logistic"]["value"] for found in (fair, flattered)]
    assert gains[0] < gains[1] / 2


def test_a_gain_over_one_weak_baseline_is_not_clear():
    random = np.random.default_rng(0)
    y = random.integers(2, size=3000)
    good, fair, poor = (size * y + random.normal(size=3000) for size in (1, 0.8, 0.1))
    sets = ["self", "neighbour", "final_graph"]
    given = {(name, "a"): good for name in ["baseline", *sets]} | {("baseline", "b"): poor}
    scores = Scores(y, np.arange(3000), given | {(name, "b"): fair for name in sets}, True)
    assert scores.gains["self", "b"].low > 0.1 and scores.verdict == "none"


def test_brier_scores_and_page_one_agree_with_scikit_learn(with_effect):
    y, held_out = with_effect.scores.y, with_effect.scores.probabilities
    figures = with_effect.figures()
    for (name, model), p in held_out.items():
        assert figures["brier"][name][model] == pytest.approx(brier_score_loss(y, p))
    guess = np.full(len(y), y.mean())
    assert figures["majority_brier"] == pytest.approx(brier_score_loss(y, guess))

    page = recidivism.findings(recidivism.audit(with_effect.design.cohort), with_effect).summary()
    page = page.replace("\\", "")
    own = max(roc_auc_score(y, held_out["baseline", model]) for model in MODELS)
    assert "the network helps" in page and f"{own:.1%} of the time without the network" in page
    assert "2003-01-01 to 2010-12-31" in page and "NoUnique as the person" in page


def test_copies_in_a_party_do_not_narrow_a_shares_interval():
    for hits in (np.arange(50) < 15, np.zeros(50, bool)):
        copied = share("rate", hits.repeat(4), np.arange(50).repeat(4))
        expected = proportion_confint(hits.sum(), 50, method="jeffreys")
        assert [copied["rate_low"], copied["rate_high"]] == pytest.approx(expected, abs=1e-4)


def test_folds_keep_an_events_companions_together(with_effect):
    cohort = with_effect.design.cohort
    seats = cohort.members.assign(fold=with_effect.folds).merge(cohort.records.rows)
    events = seats.groupby("event")["fold"]
    assert events.size().max() > 5 and events.nunique().max() == 1
    assert np.ptp(np.bincount(with_effect.folds)) < 0.03 * len(cohort)


def test_group_errors_agree_with_scikit_learn_and_show_no_small_group(with_effect):
    rates = recidivism.errors_by_group(with_effect, "self", "forest", [0.2, 0.4]).rates
    assert set(rates["column"]) == {"All", "Sex", "Age", "MUN"} and rates["people"].min() >= 20
    assert rates.groupby("column")["people"].sum()["MUN"] == 2 * len(with_effect.scores.y)
    women = with_effect.design.cohort.members["sex"] == "F"
    y, p = with_effect.scores.y[women], with_effect.scores.probabilities["self", "forest"][women]
    shares = confusion_matrix(y, p >= 0.2, normalize="true")
    row = rates.query("group == 'F' and threshold == 0.2").iloc[0]
    assert list(row[["false_positive", "false_negative"]]) == [shares[0, 1], shares[1, 0]]


def test_auc_intervals_agree_with_a_bootstrap_of_whole_clusters():
    random = np.random.default_rng(0)
    y = random.integers(2, size=400)
    rival = (0.5 * y + random.normal(size=400)).round(1)
    scores = rival + 0.5 * y + random.normal(size=400)
    draws = random.integers(400, size=(400, 400))
    areas = np.array([[roc_auc_score(y[at], p[at]) for p in (scores, rival)] for at in draws])
    # Four copies of a row in one cluster say no more than one does.
    rows = np.repeat(np.arange(400), 4)
    area = auc_interval(y[rows], scores[rows], rows)
    gain = gain_interval(y[rows], scores[rows], rival[rows], rows)
    assert area.value == pytest.approx(roc_auc_score(y, scores))
    assert area.high - area.value == pytest.approx(1.96 * areas[:, 0].std(), rel=0.1)
    assert gain.high - gain.value == pytest.approx(1.96 * np.diff(areas).std(), rel=0.1)


@pytest.mark.parametrize(
    ("events", "reason", "described"),
    [
        (np.arange(400), "too small", "everyone:true"),
        (5 + np.arange(400) // 300, "1 party", "of 300 people were"),
    ],
)
def test_a_cohort_that_cannot_be_modelled_is_only_described(events, reason, described):
    dates = np.repeat(["2010-01-01", "2010-02-01"], [300, 100])
    table = pd.DataFrame({"person": np.arange(400) % 300, "event": events, "date": dates})
    table = table.assign(sex="", birth_year="")
    fit = study(table, horizon_days=31)
    assert reason in fit.summary() and not fit.figures()["available"]
    assert recidivism.naive_design(fit) is recidivism.errors_by_group(fit, "self", "forest") is fit
    cohort = recidivism.follow(recidivism.load(table), 1, 31)
    network, curves = recidivism.build_network(cohort.records), recidivism.rearrests(cohort)
    page = paragraphs(network.summary(), *network.evidence(), curves.summary(), curves.plot())
    assert described in page
