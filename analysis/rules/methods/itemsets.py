"""Frequent itemsets, and the rules that they give."""

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from operator import itemgetter

from analysis.rules.data.baskets import Baskets
from analysis.rules.methods.rowsets import RowSets
from analysis.rules.methods.rule import Itemset, Rule
from analysis.rules.methods.search import MAX_ITEMSETS, Explosion, Search
from analysis.rules.methods.thresholds import Threshold, exact_share
from analysis.runtime.errors import InputError, UsageError

KEEP = ("all", "closed", "maximal")
MAX_RULES = 2_000_000


@dataclass(frozen=True, eq=False)
class Itemsets:
    """The itemsets in at least `least` rows. `searched` has those met on the way to them too."""

    baskets: Baskets
    support: Fraction
    least: int
    max_length: int | None
    kept: Mapping[Itemset, int]
    searched: Mapping[Itemset, int]

    def __len__(self) -> int:
        return len(self.kept)

    @cached_property
    def counts(self) -> dict[Itemset, int]:
        """Each itemset, with its items sorted, by falling count and then by its items."""
        by_items = sorted(zip(map(tuple, map(sorted, self.kept)), self.kept.values(), strict=True))
        return dict(sorted(by_items, key=itemgetter(1), reverse=True))

    def rules(self, min_confidence: Threshold | None = None) -> list[Rule]:
        """The rules with one item on the right: by falling confidence, support, and then items."""
        share = 0 if min_confidence is None else exact_share("The confidence", min_confidence)
        over, under = share.as_integer_ratio()
        singles = dict(zip(self.baskets.labels, self.baskets.item_counts().tolist(), strict=True))
        known, rules = dict(self.counts), []
        for items, both in self.counts.items():
            for at, right in enumerate(items if len(items) > 1 else ()):
                left = items[:at] + items[at + 1 :]
                if not (left_count := known.get(left)):
                    left_count = known[left] = self._row_sets.count(left)
                if both * under >= over * left_count:
                    rules.append(Rule(left, right, both, left_count, singles[right]))
            if len(rules) > MAX_RULES:
                raise InputError(
                    f"{self.baskets.name} gives more than {MAX_RULES:,} rules, the most listed. "
                    "Raise the support or the confidence, or set a length: -P max_length:3."
                )
        return sorted(rules, key=lambda r: (-r.both / r.left_count, -r.both, r.left, r.right))

    @cached_property
    def _row_sets(self) -> RowSets:
        return RowSets(self.baskets)


def mine(
    baskets: Baskets, min_support: Threshold, max_length: int | None = None, keep: str = "all"
) -> Itemsets:
    """Find the frequent itemsets.

    Parameters
    ----------
    baskets : Baskets
    min_support : float or str
        The least share of the rows that hold an itemset. It is inclusive and exact.
    max_length : int, optional
        The most items in a set.
    keep : {"all", "closed", "maximal"}
        "closed" keeps the sets with no superset as frequent, and "maximal" those with no frequent
        superset. With a `max_length`, only supersets up to that length count.

    Returns
    -------
    Itemsets

    Examples
    --------
    >>> from analysis.rules import from_lists
    >>> mine(from_lists([["pen", "ink"], ["pen"], ["soap"]]), 0.5).counts
    {('pen',): 2}
    """
    if keep not in KEEP:
        raise UsageError(f"keep is {' or '.join(KEEP)}, not {keep!r}.")
    if max_length is not None and max_length < 1:
        raise UsageError(f"The maximum length must be at least 1, not {max_length}.")
    share = exact_share("The support", min_support)
    search = Search(math.ceil(share * baskets.total), max_length, keep != "all" and not max_length)
    try:
        search.run(baskets)
    except Explosion:
        condensed = " The rules command can also list only --closed or --maximal itemsets."
        raise InputError(
            f"At a support of {float(share):g} ({search.least:,} of {baskets.total:,} rows), "
            f"{baskets.name} has too many frequent itemsets to search; the limit is "
            f"{MAX_ITEMSETS:,}. Raise the support, or lower the maximum length: -P max_length:"
            f"{max(min(max_length or 4, 4) - 1, 1)}.{condensed * (keep == 'all')}"
        ) from None
    kept = search.found
    if keep != "all":
        by_count = defaultdict(list)
        for items, count in kept.items():
            by_count[count].append(items)
        kept = {items: count for count, sets in by_count.items() for items in _outermost(sets)}
    if keep == "maximal":
        kept = {items: kept[items] for items in _outermost(kept)}
    return Itemsets(baskets, share, search.least, max_length, kept, search.found)


def _outermost(sets: Iterable[Itemset]) -> list[Itemset]:
    """The sets that no other contains."""
    kept: list[Itemset] = []
    holders: dict[str, int] = defaultdict(int)  # A bit for each kept set that holds the item.
    for items in sorted(sets, key=len, reverse=True):
        supersets = -1
        for item in items:
            supersets &= holders[item]
        if not supersets:
            bit = 1 << len(kept)
            kept.append(items)
            for item in items:
                holders[item] |= bit
    return kept
