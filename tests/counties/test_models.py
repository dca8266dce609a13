"""The ladder and its checks against statsmodels, scikit-learn and brute force."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from sklearn.linear_model import ElasticNet
from statsmodels.stats.diagnostic import linear_reset
from statsmodels.stats.outliers_influence import variance_inflation_factor

from analysis import counties
from analysis.counties.methods.fitting import Rung, fit_rung
from analysis.counties.methods.terms import Response

LOGS = ["np.log(x0)", "np.log(x1)", "np.log(x2)", "np.log(x3)", "coast"]
LEVELS = ["x0", "x1", "x2", "x3", "coast"]


def ols(terms, table, response="rate", **options):
    return smf.ols(f"{response} ~ {' + '.join(terms)}", table).fit(**options)


def backward(table):
    terms = LEVELS
    while len(terms) > 1:
        fewer = min(
            ([t for t in terms if t != gone] for gone in terms), key=lambda t: ols(t, table).aic
        )
        if ols(fewer, table).aic >= ols(terms, table).aic:
            break
        terms = fewer
    return terms


def log_log(terms, train, test):
    fit = ols(terms, train, "np.log(rate)")
    return np.exp(fit.predict(test)) * np.exp(fit.resid).mean()


def by_fold(table, folds, predict):
    parts = [predict(table[folds != k], table[folds == k]) for k in set(folds)]
    return pd.concat(parts).sort_index().to_numpy()


@pytest.fixture(scope="module")
def ladder(towns):
    return counties.compare_models(counties.load(towns(), "rate"), folds=4)


def test_out_of_fold_predictions_match_refitting_with_statsmodels(towns, ladder):
    def top(train, size):
        return train[LEVELS].corrwith(train["rate"]).abs().nlargest(size).index

    peers = {
        "best single predictor": lambda train, test: ols(top(train, 1), train).predict(test),
        "top two": lambda train, test: ols(top(train, 2), train).predict(test),
        "all predictors": lambda train, test: ols(LEVELS, train).predict(test),
        "backward elimination": lambda train, test: ols(backward(train), train).predict(test),
        "log-log": lambda train, test: log_log(LOGS, train, test),
    }
    for name, predict in peers.items():
        np.testing.assert_allclose(ladder.predicted[name], by_fold(towns(), ladder.folds, predict))
    peer = ols(LOGS, towns(), "np.log(rate)")
    found = ladder.scores.loc["log-log", ["r2", "adj_r2", "aic"]].tolist()
    assert found == pytest.approx([peer.rsquared, peer.rsquared_adj, peer.aic])


@pytest.mark.parametrize("seed", range(2))
def test_the_net_and_its_refits_match_scikit_learn(seed):
    rng = np.random.default_rng(seed)
    X = rng.uniform(size=(50, 8))
    X, y = (X - X.mean(axis=0)) / X.std(axis=0), X[:, :3].sum(axis=1) + rng.normal(0, 0.3, 50)
    y /= y.std()
    fit = fit_rung(Rung("", Response("y"), (), "net"), X.T, y, np.arange(50), seed)
    peer = ElasticNet(alpha=fit.penalty, l1_ratio=0.5, tol=1e-10)
    np.testing.assert_allclose(fit.weights, peer.fit(X, y).coef_, atol=1e-5)
    without = fit.without([np.array([0])])[0]
    np.testing.assert_allclose(without, [0, *peer.fit(X[:, 1:], y).coef_], atol=1e-5)


def test_nothing_about_a_held_out_row_reaches_its_folds_models(towns, ladder):
    table = towns()
    table.loc[0, ["rate", "x0", "x1"]] = 5000, 9000, np.nan
    changed = counties.compare_models(counties.load(table, "rate"), folds=4)
    mates = (ladder.folds == ladder.folds[0]) & (table.index != 0)
    pd.testing.assert_frame_equal(changed.predicted[mates], ladder.predicted[mates])
    assert not np.allclose(changed.predicted[~mates][1:], ladder.predicted[~mates][1:])


def test_the_order_of_rows_changes_nothing(towns, ladder):
    shuffled = counties.load(towns().sample(frac=1, random_state=1), "rate")
    found = counties.compare_models(shuffled, folds=4).scores["cv_rmse"]
    np.testing.assert_allclose(found, ladder.scores["cv_rmse"], rtol=1e-6)


def test_dropping_a_predictor_matches_refitting_without_it(towns, ladder):
    table, only = towns(), {"log-log": ladder.rungs["log-log"]}
    found = counties.drop_each(replace(ladder, rungs=only))
    for name, term in zip(LEVELS, LOGS, strict=True):
        rest = [other for other in LOGS if other != term]
        predicted = by_fold(table, ladder.folds, lambda a, b, rest=rest: log_log(rest, a, b))
        error = np.sqrt(np.mean((predicted - table["rate"]) ** 2))
        assert found.error + found.changes.at[name, "change"] == pytest.approx(error)
    assert list(counties.drop_each(ladder).changes.index[:3]) == ["x0", "x1", "coast"]


def test_intervals_readings_and_checks_match_statsmodels(towns, ladder):
    table, model = towns(), counties.explain(ladder, "log-log")
    peer = ols(LOGS, table, "np.log(rate)")
    np.testing.assert_allclose(model.regression.coefficients()["estimate"], peer.params)
    low, high = model.model.spans.loc["x0"]
    assert model.effects().at["x0", "estimate"] == pytest.approx(
        (high / low) ** peer.params.iloc[1] - 1
    )

    checks = counties.check_model(model)
    cooks = pd.Series(peer.get_influence().cooks_distance[0], table["town"])
    np.testing.assert_allclose(checks.influence.distance[table["town"]], cooks, rtol=1e-6)
    assert set(checks.influence.influential) == set(cooks.index[cooks > 4 / 60]) != set()
    rest = ols(LOGS, table[cooks.to_numpy() <= 4 / 60], "np.log(rate)")
    assert checks.influence.without.at["coast", "estimate"] == pytest.approx(
        np.expm1(rest.params["coast"])
    )
    vif = max(variance_inflation_factor(peer.model.exog, at) for at in range(1, 6))
    assert checks.inflation.max() == pytest.approx(vif)
    # Its errors and degrees of freedom are a little different.
    reset = linear_reset(peer, 2, use_f=True).pvalue
    assert checks.p["linearity"] == pytest.approx(reset, abs=0.05)


def test_a_wrong_model_fails_its_checks(towns):
    table = towns(400).assign(twin=lambda t: t["x2"] + t["x3"] / 10)
    ladder = counties.compare_models(counties.load(table, "rate", ignore=["x3"]), folds=2)
    wrong = counties.check_model(counties.explain(ladder, "all predictors"))
    assert list(wrong.passed.values())[:4] == [False] * 4
    right = counties.check_model(counties.explain(ladder, "log-log"))
    assert all(list(right.passed.values())[1:])


def test_one_area_that_drags_the_line_fails_the_influence_check(towns):
    table = towns()
    table.loc[table["x0"].idxmax(), "rate"] /= 200
    ladder = counties.compare_models(counties.load(table, "rate"), folds=2)
    checks = counties.check_model(counties.explain(ladder, "log-log"))
    assert not checks.passed["influence"]
    assert checks.influence.influential[0] == table.at[table["x0"].idxmax(), "town"]


def test_an_unbalanced_panel_keeps_areas_together_and_matches_dummy_variables(panel):
    table = panel.iloc[:210, :6].sample(frac=0.8, random_state=0)
    areas, terms = counties.load(table, clean=False), ["prbarr", "prbconv", "prbpris"]
    ladder = counties.compare_models(areas, folds=5)
    assert pd.Series(ladder.folds).groupby(areas.codes).nunique().eq(1).all()
    within = counties.compare_years(areas, f"crmrte ~ {' + '.join(terms)}").within
    dummies = ols([*terms, "C(county)", "C(year)"], table, "crmrte")
    np.testing.assert_allclose(within["estimate"], dummies.params[terms])

    model = counties.explain(ladder, "all predictors")
    terms += [f"I(1.0 * (year == {year}))" for year in range(82, 88)]
    peer, rest = (
        ols(terms, table, "crmrte"),
        ols(terms, table.query("county != 1"), "crmrte"),
    )
    np.testing.assert_allclose(model.regression.coefficients()["estimate"], peer.params[:4])
    cooks = np.square(peer.fittedvalues - rest.predict(table)).sum() / (10 * peer.scale)
    assert counties.check_model(model).influence.distance["1"] == pytest.approx(cooks)


AWKWARD = {
    "more predictors than rows": lambda make: make(20, 45),
    "zeros under a log": lambda make: make().assign(
        rate=lambda t: (t["rate"] - 30).clip(0), x2=lambda t: t["x2"] // 20
    ),
    "a negative target": lambda make: make().assign(rate=lambda t: t["rate"] - 50),
    "gaps": lambda make: make().assign(x0=lambda t: t["x0"].mask(t.index % 7 == 0)),
    "a sum of two others": lambda make: make().assign(both=lambda t: t["x0"] + t["x1"]),
    "a flag that one row has": lambda make: make().assign(capital=lambda t: t.index == 3),
    "one predictor": lambda make: make()[["x0", "rate"]],
    "huge and tiny units": lambda make: make().assign(
        x0=lambda t: t["x0"] * 1e12, x1=lambda t: t["x1"] / 1e12
    ),
}


@pytest.mark.parametrize("case", AWKWARD)
def test_an_awkward_table_still_gives_a_model_that_beats_the_mean(towns, case):
    areas = counties.load(AWKWARD[case](towns), "rate")
    ladder = counties.compare_models(areas, folds=5)
    assert ladder.scores.at[ladder.best, "cv_rmse"] < 0.9 * ladder.baseline
    assert np.isfinite(ladder.scores[["adj_r2", "aic", "cv_rmse"]]).all(axis=None)
    assert ("all predictors" in ladder.skipped) == (case == "more predictors than rows")
    assert counties.drop_each(ladder).changes["change"].max() > 0
    for name in (list(ladder.rungs)[-1], None):
        model = counties.explain(ladder, name)
        assert model.effects().at["x0", "estimate"] > 0
    assert len(counties.check_model(model).table().frame) == 5
