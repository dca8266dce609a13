"""The candidates that Apriori would count. They follow from the frequent itemsets."""

import math
from collections import defaultdict
from typing import NamedTuple

from analysis.rules.methods.itemsets import Itemsets
from analysis.rules.methods.rule import Itemset
from analysis.runtime.errors import UsageError


class Level(NamedTuple):
    size: int
    every: int
    joined: int
    pruned: int
    frequent: int


def count_candidates(itemsets: Itemsets) -> list[Level]:
    if itemsets.kept is not itemsets.searched:
        raise UsageError("Counting candidates needs all of the frequent itemsets.")
    by_size: dict[int, list[Itemset]] = defaultdict(list)
    for items in itemsets.counts:
        by_size[len(items)].append(items)
    present = int((itemsets.baskets.item_counts() > 0).sum())
    levels = [Level(1, present, present, present, len(by_size[1]))]
    size = 1
    while by_size[size] and size != itemsets.max_length:
        endings = defaultdict(set)
        for items in by_size[size]:
            endings[items[:-1]].add(items[-1])
        joined = sum(math.comb(len(last), 2) for last in endings.values())
        # A set may grow by the endings that each of its subsets one item short can take.
        survivors = (
            set.intersection(*(endings[items[:at] + items[at + 1 :]] for at in range(size)))
            for items in by_size[size]
        )
        pruned = sum(map(len, survivors)) if size > 1 else joined
        size += 1
        levels.append(Level(size, math.comb(present, size), joined, pruned, len(by_size[size])))
    return levels
