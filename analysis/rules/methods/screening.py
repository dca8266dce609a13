"""Sift every candidate rule down to those that the data support."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations, compress

import numpy as np
import pandas as pd

from analysis.rules.data.baskets import Baskets
from analysis.rules.methods.clusters import Clusters, weakened
from analysis.rules.methods.definitions import nested_kinds
from analysis.rules.methods.itemsets import Itemsets
from analysis.rules.methods.measures import adjust, fisher_p, lift_interval, measure, possible_rules
from analysis.rules.methods.rowsets import RowSets
from analysis.rules.methods.rule import Rule
from analysis.rules.methods.thresholds import Threshold, exact_share
from analysis.runtime.cache import cached
from analysis.runtime.errors import InputError, UsageError

MAX_CANDIDATES, MAX_LENGTH = 500_000, 6


@dataclass(frozen=True, eq=False)
class Screening:
    """`candidates` has each tested rule's measures, best first, with the column `kept`.

    `steps` counts the rules that each step leaves, and `nested` lists the pairs of kinds that
    settle each other.
    """

    tests: int
    nested: list[tuple[str, str]]
    candidates: pd.DataFrame
    steps: dict[str, int]

    @property
    def kept(self) -> pd.DataFrame:
        return self.candidates[self.candidates["kept"]].reset_index(drop=True)


@cached
def screen(itemsets: Itemsets, fdr: float, min_confidence: Threshold | None) -> Screening:
    baskets = itemsets.baskets
    _check_size(itemsets)
    nested, tests = nested_kinds(baskets), possible_rules(itemsets)
    rules = itemsets.rules()
    steps = {"Reach the support": len(rules)}
    rules = [rule for rule in rules if not _is_true_by_definition(rule, baskets, nested)]
    steps["Are not true by definition"] = len(rules)

    rules, totals = _among_complete_rows(rules, baskets)
    table = pd.DataFrame(measure(rules, totals, tests))
    table["rule"] = pd.Series(rules, dtype=object)
    significant = (table["q_value"] <= fdr).to_numpy()
    steps["Are significant"] = int(significant.sum())

    p, effects = np.ones(len(rules)), np.ones(len(rules))
    p[significant], effects[significant] = strict_p(
        list(compress(rules, significant)), baskets, fdr
    )
    table["q_strict"] = adjust(np.maximum(p, table["p_value"]), rules, tests)
    counts = table[["count", "left_count", "right_count", "total"]].to_numpy().T
    _, table["lift_low"], table["lift_high"] = lift_interval(*counts / effects)
    kept = table["q_strict"] <= fdr
    steps["Beat every shorter rule"] = int(kept.sum())

    if min_confidence:
        over, under = exact_share("min_confidence", min_confidence).as_integer_ratio()
        kept &= np.array([rule.both * under >= over * rule.left_count for rule in rules], bool)
    steps["Reach the confidence"] = int(kept.sum())

    # The rules came by falling confidence, so the first of a pair is its stronger direction.
    table = table.assign(kept=kept, rank=table["lift_low"].round(9))
    table = table.sort_values("rank", ascending=False, kind="stable").drop(columns="rank")
    sets = table.loc[table["kept"], "rule"].map(lambda rule: frozenset(rule.items))
    table.loc[sets.index[sets.duplicated()], "kept"] = False
    steps["Are the best form of their items"] = int(table["kept"].sum())
    return Screening(tests, nested, table.reset_index(drop=True), steps)


def strict_p(
    rules: Sequence[Rule], baskets: Baskets, level: float = 1
) -> tuple[np.ndarray, np.ndarray]:
    """Each rule's worst p-value against a shorter left side, and the design effect of its lift.

    Clusters only weaken a test, so they aren't counted for a rule that already fails at `level`.
    """
    row_sets = RowSets(baskets)
    comparisons, tables = [], []
    for place, rule in enumerate(rules):
        for size in range(len(rule.left)):
            for shorter in combinations(rule.left, size):
                table = row_sets.table(rule, shorter)
                tables.append(table if table[0] else [0, 1, 1, 2])
                comparisons.append((place, shorter))
    worst, effects = np.zeros(len(rules)), np.ones(len(rules))
    if not rules:
        return worst, effects
    p_values = fisher_p(*np.array(tables).T)
    np.maximum.at(worst, [place for place, _ in comparisons], p_values)

    if baskets.timing:
        clusters = Clusters(baskets, baskets.timing, row_sets)
        for (place, shorter), p in zip(comparisons, p_values, strict=True):
            if worst[place] < level:
                effect = clusters.effect(rules[place], shorter)
                worst[place] = max(worst[place], weakened(p, effect))
                if not shorter and np.isfinite(effect.size):
                    effects[place] = effect.size
    return worst, effects


def _among_complete_rows(rules: list[Rule], baskets: Baskets) -> tuple[list[Rule], np.ndarray]:
    """The rules by falling confidence, counted where their columns are filled; and those rows."""
    if not baskets.kinds:
        return rules, np.full(len(rules), baskets.total)
    row_sets = RowSets(baskets)
    tables = {rule: row_sets.table(rule) for rule in rules}
    counted = [(Rule(*rule[:2], *table[:3]), table[3]) for rule, table in tables.items()]
    counted.sort(key=lambda pair: -pair[0].both / pair[0].left_count)
    return [rule for rule, _ in counted], np.array([total for _, total in counted], np.int64)


def _check_size(itemsets: Itemsets) -> None:
    if itemsets.kept is not itemsets.searched:
        raise UsageError("Testing needs all of the frequent itemsets, not closed or maximal ones.")
    sizes = list(map(len, itemsets.kept))
    if sum(sizes) > MAX_CANDIDATES or max(sizes, default=0) > MAX_LENGTH:
        raise InputError(
            f"{itemsets.baskets.name} gives too many rules to test: the limits are "
            f"{MAX_CANDIDATES:,} rules and {MAX_LENGTH} items in each. Raise min_support, or lower "
            "max_length."
        )


def _is_true_by_definition(rule: Rule, baskets: Baskets, nested: Sequence[tuple[str, str]]) -> bool:
    """Two offences stand together only where rows were merged, so they count as such a rule too."""
    kinds = {baskets.kinds.get(item, item) for item in rule.items}
    return len(kinds) < len(rule.items) or any(map(kinds.issuperset, nested))
