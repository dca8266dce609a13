import numpy as np
import pandas as pd
import pytest

from analysis import counties
from analysis.counties.data.leaks import target_forms
from analysis.counties.data.totals import find_totals

KINDS = ["murder", "robbery", "assault"]
COUNTS, RATES = [f"n {kind}" for kind in KINDS], [f"{kind} rate" for kind in KINDS]


def offences(rows=50, seed=0):
    """Violent crime is three offences. Burglary goes with it, and is no part of it."""
    rng = np.random.default_rng(seed)
    people, level = rng.lognormal(11, 1, rows).round(), rng.lognormal(0, 0.5, rows)
    table = pd.DataFrame(
        {"population": people, "poverty": (10 * level).round(1) + rng.random(rows)}
    )
    table["poverty"] *= rng.lognormal(0, 0.2, rows)
    for kind, usual in zip([*KINDS, "burglary"], [8, 120, 300, 200], strict=True):
        table[f"n {kind}"] = rng.poisson(people * usual / 1e5 * level * rng.lognormal(0, 0.4, rows))
    table["n violent"] = table[COUNTS].sum(axis=1)
    for kind in [*KINDS, "burglary", "violent"]:
        table[f"{kind} rate"] = (table[f"n {kind}"] / people * 1e5).round(1)
    return table.astype(float)


def revised(table):
    """A third of the rows count more as violent than their parts show."""
    return table.assign(
        **{"violent rate": table["violent rate"] * (1 + 0.2 * (table.index % 3 == 0))}
    )


def older_census(table):
    drift = np.random.default_rng(1).lognormal(0, 0.05, len(table))
    return table.assign(population=(table["population"] * drift).round())


@pytest.mark.parametrize(
    ("target", "change", "absent", "leaks"),
    [
        ("violent rate", None, [], [*COUNTS, *RATES, "n violent"]),
        ("violent rate", revised, ["n violent"], [*COUNTS, *RATES]),
        ("violent rate", older_census, [], [*COUNTS, *RATES, "n violent"]),
        ("violent rate", None, [*RATES, "n violent"], COUNTS),
        ("violent rate", None, ["population", "n violent"], [*COUNTS, *RATES]),
        ("violent rate", None, [*COUNTS, "murder rate", "n violent"], RATES[1:]),
        ("n violent", None, [*COUNTS, "violent rate"], RATES),
        ("n violent", None, [], [*COUNTS, *RATES, "violent rate"]),
        ("robbery rate", None, [], ["n robbery", "n violent", "violent rate"]),
        ("burglary rate", None, [], ["n burglary"]),
    ],
)
def test_parts_are_found_as_rates_and_as_counts_and_nothing_else_is(target, change, absent, leaks):
    table = (change or pd.DataFrame)(offences()).drop(columns=absent)
    assert set(target_forms(table, target, None)) == set(leaks)


def test_a_subtotal_goes_with_its_parts_and_a_strong_predictor_stays():
    table = offences()[["poverty", *RATES, "burglary rate", "violent rate"]]
    table["all"] = table["violent rate"] + table["burglary rate"]
    assert target_forms(table, "all", None) == [*RATES, "burglary rate", "violent rate"]
    table["all"] += np.random.default_rng(0).normal(0, 60, 50)
    assert target_forms(table, "all", None) == []


def test_the_published_files_keep_no_part_of_violent_crime(real_data):
    states = counties.load(real_data / "counties" / "state_crime.csv", "Data.Rates.Violent.All")
    assert len(states.predictors) == 9 and not any("Violent" in n for n in states.predictors)
    assert (states.n_areas, len(states), states.years()) == (51, 3055, ["1960", "2019"])
    table = pd.read_csv(real_data / "counties" / "communities.csv.gz", dtype=str)
    towns = counties.load(table.iloc[:, np.r_[:8, -18:0]], "ViolentCrimesPerPop")
    gone = [name for name in table.columns[-18:-2] if name not in towns.predictors]
    assert gone == list(table.columns[-18:-10]) and "population" in towns.predictors
    assert towns.n_areas == len(towns) == 1994


def total_of(table):
    rates = {name: np.average(table[name], weights=table["population"]) for name in table}
    sums = table.filter(regex="^n |population").sum()
    return pd.Series(rates | dict(sums)).round(1)


def marked(table, last_name, year=""):
    names = pd.Series([*(f"Town {n}" for n in range(len(table) - 1)), last_name], table.index)
    return list(names[find_totals(table, names, pd.Series(year, table.index))])


@pytest.mark.parametrize(
    ("name", "columns", "factor", "is_total"),
    [
        ("Ohio", ".", 1, True),
        ("Ohio", "rate|pop|pov", 1, True),
        ("Ohio", ".", 0.93, False),
        ("United States", ".", 0.93, True),
        ("State average", "rate|pov", 1.02, True),
    ],
)
def test_a_total_is_shown_by_its_numbers_and_a_name_lets_near_ones_do(
    name, columns, factor, is_total
):
    table = offences()
    table.loc[50] = total_of(table) * factor
    assert marked(table.filter(regex=columns), name) == [name] * is_total


def test_no_ordinary_area_is_taken_for_a_total():
    for seed in range(20):
        table = offences(12 + seed, seed)
        assert marked(table.sort_values("poverty", ignore_index=True), "Total") == []


def test_subtotals_go_too_and_a_total_in_most_years_is_one_in_all():
    years = []
    for year in range(3):
        table = offences(24, year).set_axis([f"Town {n}" for n in range(24)])
        sums = {"North": table[:10], "South": table[10:], "Ohio": table}
        north, south, ohio = (total_of(part).to_frame(name).T for name, part in sums.items())
        parts = [ohio * (0.8 if year == 1 else 1), north, table[:10], south, table[10:]]
        years.append(pd.concat(parts).assign(year=year))
    table = pd.concat(years).reset_index(names="place")
    assert counties.load(table, "violent rate", where={"year": "1"}).n_areas == 24
    assert counties.load(table, "violent rate", exclude=["Ohio"]).n_areas == 24


def test_marks_for_missing_make_no_region(towns):
    table = towns().drop(columns="coast")
    table["units"] = np.where(table.index % 9 < 5, "?", (table.index % 3 * 5).astype(str))
    table["squads"] = np.where(table.index % 9 < 5, "not known", (table.index % 4).astype(str))
    table["rate"] = table["rate"].astype(str).mask(table.index == 5, "-")
    table.loc[6, "town"] = "town\xa07"
    areas = counties.load(table, "rate")
    assert (len(areas), areas.n_areas) == (59, 58)
    assert areas.predictors[-2:] == ["units", "squads"] and areas.groups.empty
