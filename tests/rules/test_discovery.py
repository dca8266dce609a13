from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.stats import false_discovery_control

from analysis import rules
from analysis.rules.data.baskets import Baskets
from analysis.rules.methods.clusters import design_effect
from analysis.rules.methods.measures import possible_rules, q_values

PLANTED = {
    frozenset(pair)
    for pair in [
        ("DRUNK DRIVING", "NIGHT"),
        ("DRUNK DRIVING", "SATURDAY"),
        ("PICKPOCKETING", "OLD TOWN"),
        ("BURGLARY", "MORNING"),
    ]
}


def discover(source, **options):
    baskets = source if isinstance(source, Baskets) else rules.load(source, **options)
    return rules.discover(rules.mine(baskets, 0.001, 3))


def item_sets(found):
    return [frozenset((*rule.left, rule.right)) for rule in found.kept["rule"]]


@pytest.fixture(scope="module")
def sample():
    return rules.simulate(1)


def test_the_planted_rules_come_first_and_once(sample):
    found = discover(sample)
    assert set(item_sets(found)[:5]) == PLANTED | {
        frozenset(["DRUNK DRIVING", "NIGHT", "SATURDAY"])
    }
    assert len(found.kept) <= 7
    assert len(set(item_sets(found))) == len(found.kept)
    assert found.kept["lift_low"].is_monotonic_decreasing
    assert (
        found.screening.steps["Are significant"] > 50
    )  # mostly planted rules with a bystander added


def test_a_longer_rule_stays_if_it_beats_the_shorter_ones():
    a, b, noise = np.random.default_rng(0).random((3, 2000)) < 0.5
    marks = np.column_stack([a, b, noise, a == b, a | True])
    found = discover(rules.from_lists(np.array(list("abnyz"))[row] for row in marks))
    assert item_sets(found) == [frozenset("aby")]


def test_what_is_true_by_definition_is_dropped(sample):
    zoned = sample.assign(zone=sample["borough"].str[0].isin(["N", "H"]))
    found = discover(zoned, add=["precinct", "level", "zone"])
    nested = {("precinct", "borough"), ("offence", "level"), ("borough", "zone")}
    assert set(found.screening.nested) == nested | {("precinct", "zone")}
    for items in item_sets(found):
        kinds = {found.itemsets.baskets.kinds[item] for item in items}
        assert not any(map(kinds.issuperset, nested))


def test_columns_that_are_missing_together_give_no_rule(sample):
    frame = sample[["date", "time"]].copy()
    frame["time"] = np.random.default_rng(0).permutation(frame["time"])
    frame[::3] = ""
    found = discover(frame, items=["weekday", "period"])
    assert found.kept.empty
    assert found.screening.candidates["lift"].mean() == pytest.approx(1, abs=0.01)
    assert "No rule was found" in found.summary()
    assert not found.table() and not rules.rule_network(found)


def test_few_shuffles_of_the_columns_find_anything(real_data):
    real = rules.load(real_data / "complaints" / "nypd_sample.csv")
    columns = [
        np.repeat(real.codes(kind), real.weights) for kind in dict.fromkeys(real.kinds.values())
    ]
    finds = 0
    for seed in range(20):
        table = np.random.default_rng(seed).permuted(np.column_stack(columns), axis=0)
        entries = {"rows": np.nonzero(table >= 0)[0], "items": table[table >= 0]}
        shuffled = replace(real, **entries, weights=np.ones(real.total, int), timing=None)
        finds += discover(shuffled).screening.steps["Are significant"] > 0
    assert finds <= 2 < len(discover(real).kept)


def test_the_adjustment_counts_rules_that_miss_the_support():
    p = np.random.default_rng(0).random(50) ** 6
    assert q_values(p, 80) == pytest.approx(false_discovery_control([*p, *[1] * 30])[:50])
    # Three pairs of items, and a + b with c.
    assert possible_rules(rules.mine(rules.from_lists(["ab", "ab", "c", "c"]), 0.5)) == 4


def test_a_rule_that_ends_does_not_hold_in_later_years(sample):
    frame = sample.copy()
    later = frame["date"] >= "2021"
    frame.loc[later, "borough"] = np.random.default_rng(0).permutation(frame["borough"][later])
    years = rules.over_years(discover(frame))
    held = years.test.retested.set_index("rule")["holds"]
    assert years.figures()["first_later_year"] == 2021
    assert held["DRUNK DRIVING ⇒ NIGHT"] and not held["PICKPOCKETING ⇒ OLD TOWN"]

    year = frame[frame["date"].str.startswith("2019")]
    old_town = year["borough"] == "OLD TOWN"
    lift = old_town[year["offence"] == "PICKPOCKETING"].mean() / old_town.mean()
    yearly = years.test.yearly.set_index(["rule", "year"])["lift"]
    assert yearly["PICKPOCKETING ⇒ OLD TOWN", 2019] == pytest.approx(lift)


def test_under_two_years_of_data_one_sentence_says_so(sample):
    years = rules.over_years(discover(sample, since="2019-07", until="2020-12"))
    assert "two years" in years.summary() and not years.plot() and not years.table()


def test_the_heat_map_agrees_with_a_cross_table(sample):
    frame = sample[sample["time"] != "00:01"]
    night = ~frame["time"].between("06:00", "21:59")
    lift = pd.crosstab(frame["borough"], night, normalize="index")[True] / night.mean()
    found = rules.place_periods(rules.load(frame)).cells["lift"].unstack()["NIGHT"]
    assert found.to_dict() == pytest.approx(lift.to_dict())


@pytest.mark.parametrize("lists", [["a"], ["a", "b"], ["ab"], ["ab", "cd"] * 20, None])
def test_every_section_copes_with_very_little_data(sample, lists):
    baskets = rules.from_lists(lists) if lists else rules.load(sample.head(1))
    found = discover(baskets)
    assert len(found.frame()) == (2 if lists and len(lists) == 40 else 0)
    results = [found, rules.rule_network(found), rules.over_years(found), rules.describe(baskets)]
    results += [rules.place_periods(baskets), rules.apriori_levels(found.itemsets)]
    texts = [found.sifting(), found.commonest(), *(result.summary() for result in results)]
    assert all(text.endswith(".") and "nan" not in text for text in texts)
    assert all(plot.svg for plot in (result.plot() for result in results[:2]) if plot)


def test_the_design_effect_counts_copies():
    cells = np.eye(4, dtype=int)[:, np.random.default_rng(0).integers(4, size=2000)]
    assert design_effect(cells) == pytest.approx(1, abs=0.01)
    assert design_effect(3 * cells) == pytest.approx(3, abs=0.03)


def test_parts_are_mined_as_if_alone_and_a_rule_that_ends_differs(sample):
    frame = sample.assign(era=np.where(sample["date"] >= "2021", "late", "early"))
    late = frame["era"] == "late"
    frame.loc[late, "borough"] = np.random.default_rng(0).permutation(frame["borough"][late])
    parts = rules.compare_parts(discover(frame, by="era"))
    assert list(parts.figures()["differing"]) == ["PICKPOCKETING ⇒ OLD TOWN"]
    alone = rules.discover(rules.mine(rules.load(frame[late]), 0.001, 3), fdr=0.025).frame()
    own = parts.frame().query("part == 'late'")
    assert own[["left", "right", "count"]].values.tolist() == alone.iloc[:, :3].values.tolist()
