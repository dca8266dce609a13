import numpy as np
import pandas as pd
import pytest

from analysis import counties
from analysis.runtime.errors import InputError
from tests.counties.examples import squares


@pytest.fixture(scope="module")
def table(towns):
    years = [towns(20, 2, seed=year).assign(year=year) for year in (86, 87)]
    return pd.concat(years, ignore_index=True)


def finding(areas, rule):
    return next(each.found for each in areas.findings if each.rule == rule)


def test_a_second_table_joins_on_area_and_year_however_they_are_spelt(table, tmp_path):
    jobless = np.random.default_rng(0).uniform(2, 9, 40).round(2)
    extra = pd.DataFrame(
        {"Name": table["town"].str.upper() + " County", "Yr": table["year"] + 1900}
    )
    extra = extra.assign(jobless=jobless, x0=jobless[::-1], crimes=table["rate"] * 3)
    extra.loc[0, "Name"] = "Elsewhere"
    file = tmp_path / "jobs.csv"
    pd.concat([extra[::-1], extra[5:6]]).to_csv(
        file, index=False, sep=";", decimal=",", encoding="utf-16"
    )
    areas = counties.load(table, "rate", extra=file, read={"extra.encoding": "utf-16"})
    assert areas.predictors == ["x0", "x1", "coast", "jobless", "x0 (extra)"]
    np.testing.assert_array_equal(areas.values["jobless"], [np.nan, *jobless[1:]])
    assert finding(areas, "join") == (
        "Joined on Name and Yr: 39 rows matched, and 1 did not (town Town 0 in 86). "
        "1 row of its own matched none"
    )


def test_areas_of_one_name_are_told_apart_by_their_state(towns):
    table = towns(30, 2).assign(state=np.repeat(["OR", "MA", "NH"], 10))
    table.loc[[0, 10], "town"] = "Salem"
    table.loc[22:26, "town"] = [f"Town {n}" for n in range(2, 7)]
    extra = table[["state", "town"]].assign(size=np.arange(30) ** 2 % 17 + 0.5)[::-1]
    boundaries = squares(OBJECTID=range(1, 31), name=table["town"], state=table["state"])
    areas = counties.load(table, "rate", extra=extra, boundaries=boundaries)
    assert areas.values["size"].tolist() == extra["size"].tolist()[::-1]
    assert areas.shapes[[0, 1, 10]].tolist() == ["Salem (OR)", "Town 1", "Salem (MA)"]
    assert counties.load(table, "rate", exclude=["Salem"]).n_areas == 28


def test_a_maps_row_numbers_are_not_taken_for_the_areas_ids(towns):
    table, order = towns(18, 2).assign(town=range(1, 19)), np.roll(range(1, 19), 5)
    boundaries = squares(FID=range(1, 19), number=range(1, 19), code=[*order[:-1], 99])
    areas = counties.load(table, "rate", {"id": "town"}, boundaries=boundaries)
    assert areas.shapes[:-1].tolist() == list(map(str, order[:-1]))
    assert "1 matched no area. No shape for 1 area: 13" in finding(areas, "map")


NAMES = [f"Town {n}" for n in range(20)]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"extra": pd.DataFrame({"town": ["a", "b"], "z": [1, 2]})}, "columns.extra_id"),
        ({"extra": pd.DataFrame({"town": NAMES * 2, "z": range(40)})}, "row 21: an earlier row"),
        ({"extra": pd.DataFrame({"town": NAMES, "year": 2020, "z": range(20)})}, "No row of"),
        ({"boundaries": squares(town=NAMES[:8])}, "no shape for 12 of the 20"),
        ({"boundaries": squares(a=NAMES, b=NAMES[::-1])}, "both a and b"),
        ({"boundaries": squares(town=NAMES * 2, fips=range(100, 140))}, "several different shapes"),
    ],
)
def test_a_join_that_would_be_a_guess_is_refused(table, options, message):
    with pytest.raises(InputError, match=message):
        counties.load(table, "rate", **options)
