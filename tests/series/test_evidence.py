import numpy as np
import pandas as pd
import pytest
from sklearn.metrics.pairwise import haversine_distances

from analysis import series, text
from analysis.runtime.errors import InputError

REFERENCE = {
    ("C:103", "C:97"): (1 / 6, 0.09031733, 5.684315, 5.98824, 1.74118),
    ("C:106", "C:123"): (1 / 3, 2.64874725, 15.068056, 1.717840, 1.0680556),
    ("C:106", "C:124"): (1 / 3, 1.74753462, 14.953472, 4.077934, 0.9534722),
    ("C:107", "C:111"): (1 / 10, 0, 3.8646, 3.5147, 3.1354),
}


def test_the_linked_pairs_are_the_published_ones(real):
    linked = real.pairs.frame(real.crimes).query("y == 1")
    assert (len(linked), linked["weight"].sum()) == (255, pytest.approx(53))
    for both, expected in REFERENCE.items():
        row = linked[linked["crime_1"].isin(both) & linked["crime_2"].isin(both)].squeeze()
        found = row[["weight", "spatial", "temporal", "tod", "dow"]].tolist()
        assert found == pytest.approx(expected, abs=5e-5 if "C:111" in both else 5e-6)
    assert real.crimes.audit["an end earlier in the day, taken as the next morning's"] == 14
    assert real.known.left_out["a crime that isn't among these"] == 995


def test_a_swapped_window_gives_the_published_row(real_data):
    table = pd.read_csv(real_data / "series" / "crimes.csv", dtype=str, index_col=0)
    table.loc["C:111", ["TIME_FROM", "TIME_TO"]] = "0230", "1800"
    row = series.evidence(series.read_crimes(table.reset_index()), ["C:107"], ["C:111"]).iloc[0]
    # The published tod and dow come from numerical integration.
    assert row[["temporal", "tod", "dow"]].tolist() == pytest.approx(
        [3.364583, 7.362903, 3.3065667], abs=1e-5
    )


def test_closed_forms_agree_with_numerical_integration():
    random = np.random.default_rng(1)
    minutes = random.choice([0, 1, 45, 700, 1440, 2000, 5040, 10_080, 17_000, 30_000], 160)
    start = pd.Timestamp("2020-02-20") + pd.to_timedelta(random.integers(0, 20_000, 160), "min")
    end = start + pd.to_timedelta(minutes, "min")
    table = pd.DataFrame(
        {"id": range(160), "x": range(500, 660), "y": 900, "from": start, "to": end}
    )
    found = series.evidence(series.read_crimes(table), range(80), range(80, 160))
    opening = ((start - start.min()) / pd.Timedelta(days=1)).to_numpy()
    for pair, row in found.iterrows():
        one, other = (
            opening[crime] + minutes[crime] / 1440 * (np.arange(steps) + 0.5) / steps
            for crime, steps in ((pair, 499), (pair + 80, 601))
        )
        gaps = np.abs(one[:, None] - other)
        tod, dow = (np.abs(gaps - period * np.rint(gaps / period)).mean() for period in (1, 7))
        assert row["temporal"] == pytest.approx(gaps.mean(), abs=2e-4)
        assert row["tod"] == pytest.approx(24 * tod, abs=2e-3)
        assert row["dow"] == pytest.approx(dow, abs=2e-4)
        assert row["TIMERANGE"] == pytest.approx((minutes[pair] + minutes[pair + 80]) / 120)


def test_distance_agrees_with_scikit_learn_and_narratives_with_their_report():
    texts = ["rear window forced", "forced the rear door, took a door key", "bicycle taken", None]
    table = pd.DataFrame(
        {"id": list("abcd"), "lat": [40.7, 40.71, -33.9, 0], "lon": [-74, -73.9, 151.2, 0]}
    ).assign(date="2020-01-01", MO1=["Shop", "shop", "flat", None], narrative=texts)
    crimes = series.read_crimes(table, model="none")
    found = series.evidence(crimes, ["a"] * 3, ["b", "c", "d"])
    arcs = 6371.0088 * haversine_distances(np.radians(table[["lat", "lon"]]))[0]
    cosines = text.vectorize(texts, None).dot([0] * 4, range(4))
    assert cosines[1] > cosines[2]
    np.testing.assert_allclose(found["spatial"], [*arcs[1:3], np.nan], rtol=1e-9)
    np.testing.assert_allclose(found["narrative"], [*cosines[1:3], np.nan], atol=1e-6)
    np.testing.assert_array_equal(found["MO1"], [1, 0, np.nan])
    for absent in ("e", 4, -1):
        with pytest.raises(InputError, match="has no crime"):
            series.evidence(crimes, ["a"], [absent])


def test_weights_groups_and_the_limit_of_a_year():
    days = ["2020-01-01"] * 6 + ["2021-06-01"]
    table = pd.DataFrame({"id": list("abcdefg"), "x": 500, "y": 900, "date": days})
    # 3 and 4 met at z, a crime outside the file; f is unsolved; g is over a year later.
    records = {1: "abb", 2: "abcg", 3: "dz", 4: "ez"}
    rows = [(who, crime) for who, crimes in records.items() for crime in crimes]
    crimes = series.read_crimes(table)
    known = series.read_offenders(pd.DataFrame(rows, columns=["offender", "crimeID"]), crimes)
    frame = series.make_pairs(crimes, known).frame(crimes)
    found = {row.crime_1 + row.crime_2: (row.y, row.weight) for row in frame.itertuples()}
    unlinked = {one + other: (0, 1) for one in "abc" for other in "de"}
    assert found == dict.fromkeys(["ab", "ac", "bc"], (1, 1 / 6)) | unlinked


def test_drawn_pairs_are_distinct_and_their_population_is_estimated():
    table, offenders = series.simulate(2, 2000)
    table.loc[::2, ["DATE_FROM", "DATE_TO"]] = "2019-05-05"
    crimes = series.read_crimes(table)
    known = series.read_offenders(offenders, crimes)
    pairs = series.make_pairs(crimes, known)
    drawn = pairs.frame(crimes).query("y == 0")
    assert not drawn.duplicated(["crime_1", "crime_2"]).any() and drawn["temporal"].max() <= 365
    first, second = known.solved[np.array(np.triu_indices(len(known.solved), 1))]
    near = series.evidence(crimes, first, second)["temporal"] <= 365
    eligible = near & (known.groups[first] != known.groups[second])
    assert len(drawn) < pairs.sample.all_unlinked == pytest.approx(eligible.sum(), rel=0.02)


@pytest.mark.parametrize(
    ("cells", "matches"),
    [
        (["0344 1609 0321", "1609  0321 0344", "344", "0999"], [1, 1 / 3, 0]),
        (["Door; window", "WINDOW|door", "door", "front door"], [1, 1 / 2, 0]),
        (["door, window", "window,door", "roof, door", "window, roof"], [1, 1 / 3, 1 / 3]),
        (["arm (hand, foot)", "arm (hand, foot)", "knife, long", "front door"], [1, 0, 0]),
        (["front door", "door front", "back door", "unknown"], [0, 0, np.nan]),
    ],
)
def test_a_cell_may_list_codes_in_any_order(cells, matches):
    crimes = series.read_crimes(
        pd.DataFrame({"x": 500, "y": 900, "date": "2020-01-01", "MO1": cells})
    )
    np.testing.assert_allclose(series.evidence(crimes, [0, 0, 0], [1, 2, 3])["MO1"], matches)


@pytest.mark.parametrize("solved", [True, False])
def test_a_rare_match_counts_for_more(solved):
    table, offenders = series.simulate(3, 300)
    twins = table.iloc[[0] * 4].assign(
        crimeID=list("abcd"), X=[9000, 9100] * 2, Y=[9000, 9000, 9500, 9500]
    )
    table = pd.concat([table, twins.assign(MO1=["office", "office", "house", "house"])])
    crimes = series.read_crimes(table)
    known = series.read_offenders(offenders if solved else None, crimes)
    scorer = series.fit_models(crimes, known, series.make_pairs(crimes, known)).scorer
    evidence = series.evidence(crimes, ["a", "c"], ["b", "d"])
    shares = table["MO1"].value_counts(normalize=True)[["office", "house"]]
    np.testing.assert_allclose(evidence["MO1_rarity"], 1 / shares)
    rare, common = scorer.score(evidence)
    assert rare > common + 1
