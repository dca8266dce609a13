"""Intervals, findings and spatial statistics against their definitions, written out in full."""

import numpy as np
import pandas as pd
import pytest
from scipy import linalg, optimize, stats
from statsmodels.stats.multitest import multipletests

from analysis import counties
from analysis.counties.methods.regression import Design, LinearFit
from analysis.counties.methods.spatial import morans_i
from analysis.runtime.errors import UsageError
from analysis.tables.boundaries import read_boundaries
from tests.counties.examples import squares


def bell_mccaffrey(X, y, areas, term):
    """The standard error and degrees of freedom, from whole n by n matrices."""
    pull, rest = np.linalg.pinv(X)[term], np.eye(len(y)) - X @ np.linalg.pinv(X)
    parts = []
    for rows in (areas == area for area in np.unique(areas)):
        raised = linalg.fractional_matrix_power(rest[np.ix_(rows, rows)], -0.5) @ pull[rows]
        parts.append(rest[:, rows] @ raised.real)
    spectrum = np.linalg.eigvalsh(np.array(parts) @ np.array(parts).T)
    return np.linalg.norm(np.array(parts) @ y), spectrum.sum() ** 2 / (spectrum**2).sum()


@pytest.mark.parametrize(("n_areas", "most_rows"), [(40, 1), (25, 6), (520, 1)])
def test_an_interval_is_bell_and_mccaffreys_where_errors_are_unequal(n_areas, most_rows):
    rng = np.random.default_rng(n_areas)
    areas = rng.permutation(np.repeat(np.arange(n_areas), rng.integers(1, most_rows + 1, n_areas)))
    X = np.column_stack([np.ones(len(areas)), rng.normal(size=(n_areas, 2))[areas]])
    X[:, 2] += rng.normal(size=len(areas))
    y = X[:, 1] ** 2 * (rng.normal(size=n_areas)[areas] + rng.normal(size=len(areas)))
    found = LinearFit(Design(X[:, 1:].T, ["a", "b"], y, areas)).coefficients().loc["a"]
    error, freedom = bell_mccaffrey(X, y, areas, 1)
    reach = stats.t(freedom).isf(0.025) * error
    assert found["high"] - found["estimate"] == pytest.approx(reach, rel=1e-4)


def test_findings_are_holms_on_every_predictor_and_noise_lets_the_mean_win(towns):
    table = towns(90, 12)
    ladder = counties.compare_models(counties.load(table, "rate"), folds=3)
    model = counties.explain(ladder)
    effects = model.effects()
    assert set(model.figures()["findings"]) == {"x0", "x1", "coast"} and len(effects) == 13
    np.testing.assert_allclose(effects["adjusted_p"], multipletests(effects["p"], method="holm")[1])
    with pytest.raises(UsageError, match="no model lasso"):
        counties.explain(ladder, "lasso")

    table["rate"] = np.random.default_rng(0).permutation(table["rate"])
    areas = counties.load(table, "rate")
    ladder = counties.compare_models(areas, folds=3)
    model, exploration = counties.explain(ladder), counties.explore(areas)
    assert (ladder.best, model.findings) == ("the mean", [])
    said = [ladder.summary(), model.summary(), model.reading(), exploration.target_summary()]
    assert "**" not in "".join([*said, counties.drop_each(ladder).summary()])


def test_a_flag_that_one_area_has_is_no_finding(towns):
    table = pd.concat([towns(30, seed=year).assign(year=year) for year in range(6)])
    table["capital"] = table["town"] == "Town 3"
    table["rate"] *= 1 + table["capital"]
    model = counties.explain(counties.compare_models(counties.load(table, "rate"), folds=2))
    assert model.findings == ["x0", "x1", "coast"]


def test_areas_seen_once_change_nothing_within(towns):
    years = [towns(12, seed=year).assign(year=year) for year in range(4)]
    once = towns(72, seed=9)[12:].assign(year=np.arange(60) % 4)
    few, more = (
        counties.compare_years(counties.load(pd.concat(parts), "rate"))
        for parts in (years, [*years, once])
    )
    pd.testing.assert_frame_equal(more.within, few.within)
    assert few.within.notna().all(axis=None) and "leave out 60 areas" in more.evidence()


def test_morans_i_is_pysals(real_data, panel):
    file = real_data / "counties" / "north_carolina.geojson"
    areas = counties.load(panel.iloc[:, :6], where={"year": "87"}, boundaries=file)
    found = counties.map_areas(areas, counties.compare_models(areas, folds=2))
    # esda 2.9.0's Moran with libpysal's Queen weights: I, and half of p_rand.
    assert found.moran.loc["target"].tolist() == pytest.approx([-0.01100178, 0.49871814], abs=1e-7)
    assert found.pairs == 215
    ordinal = morans_i(np.arange(100.0), read_boundaries(file).touching())
    assert ordinal["I"] == pytest.approx(0.84022824)


def test_the_spatial_fit_is_generalised_least_squares_at_the_likeliest_share(towns):
    table, rng = towns(48), np.random.default_rng(0)
    boundaries, touch = squares(town=table["town"]), np.zeros((48, 48))
    touch[*boundaries.touching().T] = 1
    average = (touch + touch.T) / (touch + touch.T).sum(axis=1)[:, None]
    table["rate"] = table["x0"] + np.linalg.solve(np.eye(48) - 0.7 * average, rng.normal(size=48))
    X, y = np.column_stack([np.ones(48), table[["x0", "x1"]]]), table["rate"].to_numpy()

    def fit(share):
        precision = (np.eye(48) - share * average).T @ (np.eye(48) - share * average)
        weights = np.linalg.solve(X.T @ precision @ X, X.T @ precision @ y)
        errors, sizes = y - X @ weights, np.linalg.det(X.T @ precision @ X)
        return 45 * np.log(errors @ precision @ errors) + np.log(
            sizes / np.linalg.det(precision)
        ), weights

    share = optimize.minimize_scalar(lambda share: fit(share)[0], bounds=(0, 0.99)).x
    areas = counties.load(table.sample(frac=1, random_state=0), "rate", boundaries=boundaries)
    found = counties.fit_formula(areas, "rate ~ x0 + x1").coefficients()["estimate"]
    np.testing.assert_allclose(found, fit(share)[1], rtol=1e-3)
    assert share > 0.4 and not np.allclose(found, fit(0)[1], rtol=1e-2)


def test_a_sum_or_a_count_that_the_others_determine_is_not_read_as_if_it_could_move(towns):
    table = towns().assign(people=np.random.default_rng(1).lognormal(10, 1, 60).round())
    table = table.assign(both=table["x0"] + table["x2"], x1_count=table["x1"] * table["people"])
    table.loc[7, "both"] *= 2
    model = counties.explain(counties.compare_models(counties.load(table, "rate"), folds=2))
    assert model.determined == ["both", "x1_count"] and set(model.findings) == {"x0", "x1", "coast"}
