import json

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import pdist

from analysis import series
from analysis.runtime.errors import UsageError
from benchmarks.worlds import series as worlds


def without_offenders(source, **options):
    crimes = series.read_crimes(source, **options)
    known = series.read_offenders(None, crimes)
    models = series.fit_models(crimes, known, series.make_pairs(crimes, known))
    return models, series.compare_unsolved(crimes, known, models.scorer)


def test_one_events_complaints_are_no_series(real_data):
    _, unsolved = without_offenders(real_data.parent / "cases" / "files" / "same_event.csv")
    posterior, clusters = series.link_probabilities(unsolved), series.cluster(unsolved)
    frame, burglaries = posterior.beside(clusters), [f"S{n}" for n in range(5)]
    assert len(frame) == 20
    for column in ("series", "bayesian_series"):
        assert frame.groupby(column)["crime"].agg(list).tolist() == [burglaries]
    assert "S1 is 140 m and 2 days from S0" in posterior.sheets()[0].reasons[0]
    features = json.loads(posterior.geojson(clusters)["series.geojson"])["features"]
    assert [each["properties"]["crime"] for each in features] == burglaries
    assert features[1]["geometry"] == {"type": "Point", "coordinates": [-74.95, 40.0513]}


@pytest.mark.parametrize("across", [False, True])
def test_offences_are_linked_only_if_asked(across):
    table = worlds.city(0, 150, spread=3000)[0]
    table["offence"] = np.resize(["theft", "arson"], len(table))
    _, unsolved = without_offenders(table, across_offences=across)
    posterior, offence = series.link_probabilities(unsolved), table.set_index("crime_id")["offence"]
    mixed = posterior.links["crime_1"].map(offence) != posterior.links["crime_2"].map(offence)
    assert len(mixed) > 100 and mixed.any() == across
    kinds = posterior.beside(series.cluster(unsolved)).groupby("series")["offence"].nunique()
    assert (kinds.max() > 1) == across


def test_a_known_trigger_is_recovered_and_a_busy_corner_is_background():
    random, n = np.random.default_rng(0), 900
    places, days = random.uniform(5000, 25_000, (n, 2)), random.uniform(0, 700, n)
    places[:100] = 12_000
    mo = random.integers(20, size=(n, 2))
    places[600:] = places[300:600] + random.normal(0, 170, (300, 2))  # The median is 200 m.
    days[600:] = days[300:600] + random.exponential(3, 300)  # And this one is 2.1 days.
    mo[600:, 0] = mo[300:600, 0]
    dates = pd.Timestamp("2020-01-01") + pd.to_timedelta(days, "D").floor("min")
    table = pd.DataFrame({"id": range(n), "x": places[:, 0], "y": places[:, 1], "date": dates})
    models, unsolved = without_offenders(table.assign(MO1=mo[:, 0], MO2=mo[:, 1]))
    found = models.figures()
    assert [found["share"], found["km"], found["days"]] == pytest.approx([1 / 3, 0.2, 2.1], rel=0.2)
    assert found["habits"]["MO1"] > 0.9 > 0.1 > found["habits"]["MO2"]
    in_series = series.link_probabilities(unsolved).frame.dropna(subset="bayesian_series")
    numbers = in_series["crime"].astype(int)
    assert (numbers < 100).sum() < 20 and (numbers >= 300).sum() > 550

    density = series.hot_spots(unsolved).density
    assert density.peaks.iloc[0, :2].tolist() == pytest.approx([12_000, 12_000], abs=200)
    west, south, east, north = density.bounds
    assert density.grid.mean() * (east - west) * (north - south) / 1e6 == pytest.approx(
        600, rel=0.05
    )


def test_knox_on_vancouvers_thefts_from_vehicles(real_data):
    path = real_data / "exports" / "vancouver.csv"
    result = series.near_repeats(series.read_crimes(path, where={"TYPE": "Theft from Vehicle"}))
    row = result.knox.within.set_index(["metres", "days"]).loc[200, 7]
    assert (result.knox.crimes, row["observed"]) == (1613, 5457)
    assert row["expected"] == pytest.approx(5324.3, abs=0.05)


def test_knox_agrees_with_brute_force(monkeypatch):
    table = worlds.busy_corners(1, 300).assign(offence=np.resize(["a theft", "a fire"], 300))
    table.loc[::7, "date"] = table.loc[::7, "date"].str.replace("2023", "1905")
    crimes = series.read_crimes(table)
    cells = series.near_repeats(crimes, [0, 500, 1500], [0, 9], 2999).knox.cells

    def count(days):
        counts = np.zeros((4, 3))
        for kind in (0, 1):
            rings = np.searchsorted([0, 500, 1500], pdist(table[["X", "Y"]][kind::2]))
            np.add.at(counts, (rings, np.searchsorted([0, 9], pdist(days[kind::2, None]))), 1)
        return counts[:3, :2].ravel()

    random = np.random.default_rng(0)
    shuffled = np.array(
        [count(random.permuted(crimes.days.reshape(-1, 2), axis=0).ravel()) for _ in range(400)]
    )
    assert cells["observed"].tolist() == count(crimes.days).tolist()
    np.testing.assert_allclose(cells["expected"], shuffled.mean(axis=0), rtol=0.1)
    np.testing.assert_allclose(cells["p"], (shuffled >= count(crimes.days)).mean(axis=0), atol=0.08)

    with pytest.raises(UsageError, match="rising"):
        series.near_repeats(crimes, [500, 200])
    monkeypatch.setattr("analysis.series.methods.knox.MOST_PAIRS", 10)
    assert "first ring" in series.near_repeats(crimes, [1]).summary()


def test_series_at_one_point_in_one_night_are_doubted_and_come_last():
    table = worlds.city(0, 150, spread=3000)[0]
    twice = table[:3].assign(X=[40_000, 50_000, 60_000])
    twice = pd.concat([twice.assign(crime_id=twice["crime_id"] + mark) for mark in "ab"])
    posterior = series.link_probabilities(without_offenders(pd.concat([table, twice]))[1])
    numbers, figures = posterior.frame.set_index("crime")["bayesian_series"], posterior.figures()
    assert figures["perhaps_one_event"] == 3 and "3 may be one event" in posterior.headline()
    assert numbers[twice["crime_id"]].min() == figures["series"] - 2 > 5


def test_a_file_of_months_sorted_by_place_holds_no_series():
    table = worlds.busy_corners(0, 1200)
    table = table.assign(date=table["date"].str[:7]).sort_values(["date", "X"])
    assert not without_offenders(table)[0].figures()["found"]
