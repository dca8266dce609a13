"""Published and independently computed values for the North Carolina data."""

import numpy as np
import pytest

from analysis import counties

DETERRENTS = ["lprbarr", "lprbconv", "lprbpris", "lavgsen", "lpolpc"]
WAGES = "lwcon + lwtuc + lwtrd + lwfir + lwser + lwmfg + lwfed + lwsta + lwloc"
PUBLISHED = (
    "crmrte ~ prbarr + prbconv + avgsen + polpc + density + taxpc + central + pctmin80 + wcon"
    " + wfir + wser + wfed + wsta + mix + pctymle"
)


@pytest.fixture(scope="module")
def raw(crime_v2):
    return counties.load(crime_v2, clean=False)


def test_correlations_and_group_sizes(raw):
    exploration = counties.explore(raw)
    assert len(raw) == 91
    assert exploration.ranked[:2].to_dict() == pytest.approx(
        {"density": 0.7290, "urban": 0.6156}, abs=5e-5
    )
    fits = counties.compare_groups(raw, exploration).fits
    assert fits["rows"].to_dict() == {"west": 23, "central": 34, "urban": 8}
    urban = raw.values.query("urban == 1")
    line = np.polyfit(urban["density"], urban["crmrte"], 1)
    assert fits.loc["urban", ["estimate", "intercept"]].tolist() == pytest.approx(line)


def test_the_small_models(raw):
    rows = raw.keep(raw.values["prbconv"] <= 1)
    one, two = (counties.fit_formula(rows, f"crmrte ~ density{more}") for more in ("", " + urban"))
    assert len(rows) == 81
    assert one.coefficients().at["density", "estimate"] == pytest.approx(0.0086395, abs=5e-8)
    assert (one.r2, one.adj_r2, one.aic) == pytest.approx((0.5246, 0.5186, -470.7196), abs=5e-5)
    assert (two.r2, two.adj_r2, two.aic) == pytest.approx((0.5266, 0.5145, -469.0591), abs=5e-5)


def test_the_large_model_alone_and_on_the_ladder(crime_v2):
    areas = counties.load(crime_v2, exclude=[115, 185], clean=False)
    fit = counties.fit_formula(areas, "crmrte ~ . - urban")
    rung = counties.compare_models(areas, "crmrte ~ . - urban", folds=2).scores.loc["your formula"]
    assert len(areas) == 89
    for found in (fit, rung):
        assert (found.adj_r2, found.aic) == pytest.approx((0.8297, -595.2345), abs=5e-5)


def test_cornwell_and_trumbull(panel):
    others = f"ldensity + lpctymle + {WAGES} + lpctmin + west + central + urban"
    formula = f"lcrmrte ~ {' + '.join(DETERRENTS)} + {others}"
    found = counties.compare_years(counties.load(panel, clean=False), formula)
    between, within = (each["estimate"] for each in (found.between, found.within))
    assert between[DETERRENTS].tolist() == pytest.approx(
        [-0.6475, -0.5282, 0.2965, -0.2359, 0.3642], abs=5e-5
    )
    assert within[DETERRENTS].tolist() == pytest.approx(
        [-0.3548, -0.2816, -0.1731, -0.0025, 0.4132], abs=5e-5
    )
    assert list(within.index[within.isna()]) == ["lpctmin", "west", "central", "urban"]


def test_leave_one_out_errors_of_the_models_to_beat(panel):
    ladder = counties.compare_models(
        counties.load(panel.iloc[:, :25], where={"year": "87"}, clean=False), PUBLISHED
    )
    errors = ladder.scores["cv_rmse"]
    found = errors["your formula"], ladder.baseline, errors["best single predictor"]
    assert found == pytest.approx((0.02196, 0.01899, 0.01313), abs=5e-6)


def test_the_best_model_beats_them(panel):
    ladder = counties.compare_models(
        counties.load(panel.iloc[:, :25], where={"year": "87"}), seed=1
    )
    assert len(set(ladder.folds)) == 90
    assert ladder.scores.at[ladder.best, "cv_rmse"] <= 0.0102
