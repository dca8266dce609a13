"""A rule's measures and its test. Each function takes counts of rows, as numbers or arrays."""

from collections import Counter
from collections.abc import Collection, Sequence
from typing import Any

import numpy as np

from analysis.rules.methods.itemsets import Itemsets
from analysis.rules.methods.rule import Rule

Z = 1.959963984540054  # for 95% intervals


def fisher_p(both: Any, left: Any, right: Any, total: Any) -> Any:
    """Fisher's one-sided test: the chance of this many rows with both sides, or more."""
    from scipy.stats import hypergeom

    return hypergeom.sf(both - 1, total, left, right)


def lift_interval(both: Any, left: Any, right: Any, total: Any) -> tuple[Any, Any, Any]:
    """Lift and its 95% interval, which are the same for A => B and B => A.

    It is Wilson's interval for the share of the rarer side's rows that hold the other side,
    divided by that side's share of all rows. It is spelt out, since importing statsmodels would
    take several times as long as the command does.
    """
    trials, usual = np.minimum(left, right).astype(float), np.maximum(left, right) / total
    centre = (both + Z**2 / 2) / (trials + Z**2)
    margin = Z * np.sqrt(both * (trials - both) / trials + Z**2 / 4) / (trials + Z**2)
    return both / trials / usual, (centre - margin) / usual, (centre + margin) / usual


def q_values(p: np.ndarray, tests: int) -> np.ndarray:
    """Benjamini and Hochberg's adjustment, where the rest of the `tests` have a p-value of 1."""
    from scipy.stats import false_discovery_control

    if not len(p):
        return p
    return np.minimum(false_discovery_control(p) * max(tests / len(p), 1), 1)


def adjust(p: np.ndarray, rules: Sequence[Rule], tests: int) -> np.ndarray:
    """The rules' q-values. A => B and B => A are one test."""
    keys = [frozenset(r.items) if len(r.left) == 1 else r[:2] for r in rules]
    once = dict(zip(keys, p.tolist(), strict=True))
    q = dict(zip(once, q_values(np.array(list(once.values())), tests).tolist(), strict=True))
    return np.array([q[key] for key in keys])


def possible_rules(itemsets: Itemsets) -> int:
    """How many rules join a frequent left side to a frequent item that can stand beside it.

    Most fall short of the support, but they count as tests. Rare items pass it mostly by
    appearing together by chance, so adjusting for those that pass alone would find too much.
    """
    baskets = itemsets.baskets
    counts = zip(baskets.labels, baskets.item_counts(), strict=True)
    kind_of = {label: baskets.kinds.get(label, label) for label, n in counts if n >= itemsets.least}
    sizes = Counter(kind_of.values())
    longest = itemsets.max_length or len(sizes)

    def partners(left: Collection[str]) -> int:
        return len(kind_of) - sum(sizes[kind] for kind in {kind_of[item] for item in left})

    pairs = sum(partners([item]) for item in kind_of) // 2 if longest > 1 else 0
    return pairs + sum(partners(left) for left in itemsets.searched if 1 < len(left) < longest)


def measure(rules: Sequence[Rule], total: int | np.ndarray, tests: int) -> dict[str, Any]:
    """The columns of rules.csv. `rules` must not have been filtered by confidence or lift."""
    both, left, right = np.array([rule[2:] for rule in rules], np.int64).reshape(-1, 3).T
    lift, low, high = lift_interval(both, left, right, total)
    p = fisher_p(both, np.minimum(left, right), np.maximum(left, right), total)
    misses = left - both
    return {
        "left": [" + ".join(rule.left) for rule in rules],
        "right": [rule.right for rule in rules],
        "count": both,
        "left_count": left,
        "right_count": right,
        "total": np.full(len(rules), total),
        "support": both / total,
        "confidence": both / left,
        "lift": lift,
        "lift_low": low,
        "lift_high": high,
        "leverage": both / total - (left / total) * (right / total),
        "conviction": np.where(misses, left * (1 - right / total) / np.maximum(misses, 1), np.inf),
        "p_value": p,
        "q_value": adjust(p, rules, tests),
    }
