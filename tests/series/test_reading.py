import numpy as np
import pandas as pd
import pytest

from analysis import series
from analysis.runtime.errors import InputError, UsageError


def two(**changes):
    plain = {"crimeID": ["a", "b"], "X": [1000, 4000], "Y": [1000, 5000]}
    plain |= {"DATE_FROM": "2020-03-02", "TIME_FROM": "1200"}
    return pd.DataFrame({k: v for k, v in (plain | changes).items() if v is not None})


def pair(table, **options):
    return series.evidence(series.read_crimes(table, **options), [0], [1]).iloc[0]


@pytest.mark.parametrize(
    ("window", "days", "hours"),
    [
        (("2020-03-03", "1800", "", ""), 1.25, 0),
        (("2020-03-02", "2400", "", ""), 0.5, 0),
        (("2020-03-02", "1800", "2020-03-02", "2400"), 0.375, 6),
        (("2020-03-02", "2200", "2020-03-02", "0200"), 0.5, 4),
        (("2020-03-02", "2200", "", "0200"), 0.5, 4),
        (("2020-03-04", "", "", ""), 2, 24),
        (("2020-03-04", "1200", "2020-03-03", "1300"), 2, 0),
        (("1019-03-04", "1200", "2019-03-04", "1300"), np.nan, np.nan),
        (("", "1200", "", ""), np.nan, np.nan),
    ],
)
def test_windows(window, days, hours):
    names, noon = ["DATE_FROM", "TIME_FROM", "DATE_TO", "TIME_TO"], ["2020-03-02", "1200", "", ""]
    row = pair(two(**{name: [a, b] for name, a, b in zip(names, noon, window, strict=True)}))
    assert [row["temporal"], 2 * row["TIMERANGE"]] == pytest.approx([days, hours], nan_ok=True)
    assert row[["tod", "dow"]].isna().all() == np.isnan(days) and row["spatial"] == 5


def test_the_starts_settle_the_order_of_the_ends():
    table = two(DATE_FROM=["25/01/2020", "03/02/2020"], DATE_TO=["", "04/02/2020"], TIME_TO="1200")
    assert pair(table)["TIMERANGE"] == 12


def test_units():
    assert pair(two(), units="feet")["spatial"] == pytest.approx(1.524)
    origin = series.read_crimes(two(X=[0, 4000], Y=[0, 5000]))
    assert origin.audit == {"no place": 1}
    assert series.evidence(origin, [0], [1])["spatial"].isna().all()


@pytest.mark.parametrize(
    ("file", "x", "y"),
    [
        ("nypd_historic_export.csv", "X_COORD_CD", "Y_COORD_CD"),
        ("chicago_export.csv", "X Coordinate", "Y Coordinate"),
    ],
)
def test_a_citys_grid_is_in_feet_and_agrees_with_its_degrees(real_data, file, x, y):
    path = real_data / "complaints" / file
    by_degrees, by_grid = (series.read_crimes(path, columns=c) for c in ({}, {"x": x, "y": y}))
    assert (by_degrees.unit, by_grid.unit, by_grid.mo) == ("degrees", "feet", ())
    one, other = (series.evidence(c, range(500), range(500, 1000)) for c in (by_degrees, by_grid))
    np.testing.assert_allclose(one["spatial"], other["spatial"], rtol=0.005, atol=0.002)


def test_only_named_columns_are_mo():
    table = two(moa="x", MO10="x", MO2="x", offender="Al", MOTIVE="x")
    assert series.read_crimes(table).mo == ("moa", "MO2", "MO10")
    assert series.read_crimes(table, mo=["motive"]).mo == ("MOTIVE",)
    assert np.isnan(pair(two(MO1="Unknown"))["MO1"])


@pytest.mark.parametrize(
    ("table", "options", "message"),
    [
        (two(Y=None), {}, "columns.y:"),
        (two(MO1=" ".join(map(str, range(101)))), {}, "101 codes"),
        (two(weight="x"), {"mo": ["weight"]}, "can't be called weight"),
        (two(), {"mo": ["entry"]}, "has no column entry"),
        (two(), {"units": "miles"}, "metres or feet"),
        (two(), {"where": {"crimeID": "a"}}, "has one crime"),
    ],
)
def test_refusals(table, options, message):
    with pytest.raises((InputError, UsageError), match=message):
        series.read_crimes(table, **options)


def test_size_limits(monkeypatch):
    table = pd.DataFrame({"id": range(2002), "x": 500, "y": 900, "date": "2020-01-01"})
    crimes = series.read_crimes(table)
    known = series.read_offenders(
        table.assign(offender="nobody"), crimes, columns={"offender": "offender"}
    )
    with pytest.raises(InputError, match="2,003,001 pairs.*Offender nobody"):
        series.make_pairs(crimes, known)
    monkeypatch.setattr("analysis.series.data.crimes.MAX_CRIMES", 2000)
    with pytest.raises(InputError, match="2,002 crimes.*where"):
        series.read_crimes(table)


def test_an_events_rows_merge_and_each_of_its_ids_can_be_named():
    rows = [
        ("a", 1000, "2020-03-02 21:13", "door"),
        ("a", 1100, "2020-03-02 21:40", "knife"),  # the same id and date
        ("b", 1000, "2020-03-02 21:13", "door"),  # the same point and minute
        ("c", 1000, "2020-03-02 21:14", "knife"),
        ("c", 1000, "2020-09-02 10:14", "knife"),  # an id that starts again
        ("", 1000, "2020-03-05 08:31", "door"),
        ("z", 1000, "2019-03-02 21:13", "door"),
    ]
    table = pd.DataFrame(rows, columns=["id", "x", "date", "MO1"]).assign(y=900)
    crimes = series.read_crimes(table, since="2020")
    assert list(crimes.ids) == ["a", "c (row 4)", "c (row 5)", "row 6"]
    assert crimes.reading.merged == {"the same id and date": 1, "the same point and minute": 1}
    assert sum(crimes.reading.left_out.values()) == 1
    assert series.evidence(crimes, [0], [1])["MO1"].item() == 0.5
    offenders = pd.DataFrame({"offender": ["Al"], "id": "b"})
    assert list(series.read_offenders(offenders, crimes).solved) == [0]
    with pytest.raises(InputError, match="names the crime c.*starts again"):
        series.read_offenders(offenders.assign(id="c"), crimes)


@pytest.mark.parametrize(
    ("file", "zone", "size"),
    [
        ("data/exports/dc_2021.csv", "as-written", 1993),
        ("data/exports/dc_2022.geojson", "America/New_York", 999),
        ("data/exports/london", None, 772),
        ("data/exports/los_angeles.csv", None, 2956),
        ("data/exports/toronto.csv", None, 2000),
        ("data/exports/vancouver.csv", None, 2997),
        ("cases/files/repeated_id.csv", None, 30),
    ],
)
def test_exports_need_no_option_but_the_zone(real_data, file, zone, size):
    crimes = series.read_crimes(real_data.parent / file, read={"timezone": zone} if zone else {})
    assert len(set(crimes.ids)) == len(crimes) == size
    assert series.evidence(crimes, range(25), range(1, 26))["spatial"].median() < 20


def test_all_of_the_same_codes_match(real_data):
    crimes = series.read_crimes(real_data.parent / "cases" / "files" / "mo_codes.csv")
    assert (series.evidence(crimes, *np.triu_indices(30, 1))["Mocodes"] == 1).all()


def test_ids_that_a_spreadsheet_changed_still_match():
    crimes = series.read_crimes(two(crimeID=["007", "008"]))
    known = series.read_offenders(pd.DataFrame({"offenderID": "x", "crimeID": [7, 9]}), crimes)
    assert list(known.solved) == [0] and sum(known.left_out.values()) == 1
