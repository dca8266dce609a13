import random
from collections import Counter
from dataclasses import replace
from fractions import Fraction
from itertools import combinations

import numpy as np
import pytest

from analysis.rules import apriori_levels, from_lists, load, mine
from analysis.rules.methods import search
from analysis.runtime.errors import InputError, UsageError


def brute_force(lists, weights, support, max_length):
    counts = Counter()
    for basket, weight in zip(lists, weights, strict=True):
        for size in range(1, (max_length or len(basket)) + 1):
            counts.update(dict.fromkeys(combinations(sorted(set(basket)), size), weight))
    return {items: n for items, n in counts.items() if n >= support * sum(weights)}


@pytest.mark.parametrize("seed", range(60))
def test_itemsets_and_rules_agree_with_brute_force(seed, monkeypatch):
    draw = random.Random(seed)
    monkeypatch.setattr(search, "BATCH", draw.choice([1, 50, 2**17]))
    lists = [
        draw.choices("abcdefgh", [9, 7, 5, 3, 2, 1, 1, 1], k=draw.randint(1, 9))
        for _ in range(draw.choice([1, 5, 30, 200]))
    ]
    weights = [draw.choice([1, 2, 77, 1000]) if seed % 2 else 1 for _ in lists]
    support, confidence = Fraction(draw.randint(1, 30), 100), Fraction(draw.randint(1, 10), 10)
    max_length = draw.choice([None, None, None, 1, 2, 3])
    baskets = replace(from_lists(lists), weights=np.array(weights))
    truth = brute_force(lists, weights, support, max_length)
    above = {items: [truth[other] for other in truth if {*items} < {*other}] for items in truth}
    expected = {
        "all": truth,
        "closed": {items: n for items, n in truth.items() if n not in above[items]},
        "maximal": {items: n for items, n in truth.items() if not above[items]},
    }
    for keep, counts in expected.items():
        found = mine(baskets, support, max_length, keep)
        assert list(found.counts.items()) == sorted(counts.items(), key=lambda p: (-p[1], p[0]))
        rules = {
            (left, right, n, truth[left], truth[right,])
            for items, n in counts.items()
            for right in items
            if (left := tuple(item for item in items if item != right))
            and n >= confidence * truth[left]
        }
        in_order = sorted(rules, key=lambda r: (-Fraction(r[2], r[3]), -r[2], r[0], r[1]))
        assert found.rules(confidence) == in_order


@pytest.mark.parametrize(
    ("name", "support", "itemsets"),
    [("retail.dat", 0.001, 7589), ("chess.dat", 0.7, 48_731), ("groceries.csv", 0.006, 747)],
)
def test_the_public_baskets_give_the_known_counts(real_data, name, support, itemsets):
    found = mine(load(real_data / "baskets" / name), support)
    assert len(found) == itemsets
    assert name != "groceries.csv" or len(found.rules(0.25)) == 463


def test_thresholds_are_inclusive_and_exact():
    assert 0.28 * 25 > 7
    assert mine(from_lists([["a"]] * 7 + [["b"]] * 18), 0.28).counts[("a",)] == 7
    rules = mine(from_lists([["a", "b"]] * 3 + [["a"]] + [["c"]] * 6), 0.1).rules(0.75)
    assert (("a",), "b") in [rule[:2] for rule in rules]


@pytest.mark.parametrize("given", [0, -0.1, 1.01, "nan", "inf", "half", "1e999999999"])
def test_a_threshold_outside_its_range_is_refused(given):
    with pytest.raises(UsageError, match="above 0 and at most 1"):
        mine(from_lists([["a"]]), given)


def test_an_explosion_stops_and_its_remedies_work():
    baskets = from_lists([[f"item {at}" for at in range(60)]] * 3)
    with pytest.raises(InputError, match="max_length:3.*--closed or --maximal"):
        mine(baskets, 0.5)
    assert len(mine(baskets, 0.5, max_length=2)) == 60 + 1770
    assert len(mine(baskets, 0.5, keep="closed").rules(1)) == 60


def test_apriori_candidates_follow_the_textbook_example():
    # Agrawal and Srikant's: the join gives 1234 and 1345, and the prune drops 1345.
    levels = apriori_levels(mine(from_lists(["123", "124", "134", "135", "234"]), 0.2))
    assert levels.frame.to_numpy().tolist() == [
        [1, 5, 5, 5, 5],
        [2, 10, 10, 10, 8],
        [3, 10, 8, 5, 5],
        [4, 5, 2, 1, 0],
    ]
