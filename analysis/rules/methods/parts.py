"""Rules in parts of the data: each part's own rules, and whether a rule differs between parts."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from analysis.rules.data.baskets import Baskets, Parts
from analysis.rules.methods.clusters import Clusters
from analysis.rules.methods.itemsets import Itemsets, mine
from analysis.rules.methods.measures import lift_interval, q_values
from analysis.rules.methods.rowsets import RowSets
from analysis.rules.methods.rule import Rule
from analysis.rules.methods.screening import screen, strict_p
from analysis.rules.methods.thresholds import Threshold
from analysis.runtime.cache import cached

LIFTS = ["lift", "low", "high"]
# A month or a year with fewer rows than this share of the usual holds only late reports.
STRAY_SHARE = 0.1
FEWEST_MONTHS, FEWEST_EXPECTED = 24, 1


@dataclass(frozen=True, eq=False)
class Retest:
    """`yearly` has each top rule's lift by year, and `retested` each earlier rule's later lift."""

    earlier: list[int]
    later: list[int]
    yearly: pd.DataFrame
    retested: pd.DataFrame

    @property
    def outcome(self) -> dict[str, float]:
        later_lifts = self.retested["lift"]
        return {
            "earlier_rules": len(later_lifts),
            "held": int(self.retested["holds"].sum()),
            "above_1": int((later_lifts > 1).sum()),
            "earlier_median_lift": self.retested["earlier"].median(),
            "later_median_lift": later_lifts.fillna(0).median(),
        }


@dataclass(frozen=True, eq=False)
class Comparison:
    """`rules` has each part's kept rules, and `lifts` the compared rules' lift in each part.

    `differences` has each compared rule's q-value for being as strong in all parts.
    """

    events: dict[str, int]
    rules: pd.DataFrame
    lifts: pd.DataFrame
    differences: pd.Series


@cached
def retest_later(
    itemsets: Itemsets, top: Sequence[Rule], fdr: float, min_confidence: Threshold | None
) -> Retest | None:
    """Search the earlier half of the years afresh, and test those rules on the later half."""
    baskets = itemsets.baskets
    if baskets.years is None or baskets.timing is None:
        return None
    rows = _rows_by_year(baskets)
    if len(rows) < 2 or len(_without_strays(pd.Series(baskets.timing.by_month()))) < FEWEST_MONTHS:
        return None
    years = rows.index.tolist()
    cut = 1 + int((rows.cumsum().iloc[:-1] - rows.sum() / 2).abs().argmin())
    earlier = baskets.select(np.isin(baskets.years, years[:cut]))
    later = baskets.select(np.isin(baskets.years, years[cut:]))

    kept = screen(mine(earlier, itemsets.support, itemsets.max_length), fdr, min_confidence).kept
    rules, row_sets = kept["rule"].tolist(), RowSets(later)
    retested = pd.DataFrame([_lift(row_sets.table(rule)) for rule in rules], columns=LIFTS)
    holds = q_values(strict_p(rules, later)[0], len(rules)) <= fdr
    retested = retested.assign(rule=list(map(str, rules)), earlier=kept["lift"], holds=holds)
    yearly = _lifts(top, baskets, {year: baskets.years == year for year in years})
    return Retest(years[:cut], years[cut:], yearly.rename(columns={"part": "year"}), retested)


@cached
def compare(
    itemsets: Itemsets, overall: Sequence[Rule], fdr: float, min_confidence: Threshold | None
) -> Comparison | None:
    """Mine each part, and test whether the whole's rules and the parts' own differ among them.

    The parts share the false discovery rate, so that more parts bring no more false rules.
    """
    baskets = itemsets.baskets
    if not (by := baskets.parts) or len(marks := _marks(baskets, by)) < 2:
        return None
    parts = {name: baskets.select(chosen) for name, chosen in marks.items()}
    kept = {}
    for name, part in parts.items():
        own_itemsets = mine(part, itemsets.support, itemsets.max_length)
        kept[name] = screen(own_itemsets, fdr / len(parts), min_confidence).kept
    rules = pd.concat(kept, names=["part", None]).reset_index("part").reset_index(drop=True)

    # A rule about the very item that makes the parts says nothing within one.
    compared: dict[frozenset[str], Rule] = {}
    for rule in [*overall, *rules["rule"]]:
        if by.kind not in (baskets.kinds[item] for item in rule.items):
            compared.setdefault(frozenset(rule.items), rule)
    in_order = list(compared.values())
    p = _difference_p(in_order, list(parts.values()))
    differences = pd.Series(q_values(p, len(p)), list(map(str, in_order)), float)
    events = {name: own.total for name, own in parts.items()}
    return Comparison(events, rules, _lifts(in_order, baskets, marks), differences)


def _marks(baskets: Baskets, parts: Parts) -> dict[str, np.ndarray]:
    codes = _rows_by_year(baskets).index if parts.kind == "year" else np.unique(parts.codes)
    return {parts.names[code]: parts.codes == code for code in codes if code}


def _difference_p(rules: Sequence[Rule], parts: Sequence[Baskets]) -> np.ndarray:
    """Woolf's test that each rule's odds ratio is the same in every part, allowing for clusters.

    A part where the rule's table is too thin to estimate it is left out.
    """
    from scipy.special import chdtrc

    logs, weights = np.zeros((2, len(rules), len(parts)))
    for column, part in enumerate(parts):
        row_sets = RowSets(part)
        clusters = part.timing and Clusters(part, part.timing, row_sets)
        for row, rule in enumerate(rules):
            both, left, right, total = row_sets.table(rule)
            if min(left, total - left) * min(right, total - right) < FEWEST_EXPECTED * max(
                total, 1
            ):
                continue
            cells = np.array([both, left - both, right - both, total - left - right + both]) + 0.5
            effect = clusters.effect(rule).size if clusters else 1
            logs[row, column] = np.log(cells) @ [1, -1, -1, 1]
            weights[row, column] = 1 / ((1 / cells).sum() * effect)
    pooled = (weights * logs).sum(axis=1) / np.maximum(weights.sum(axis=1), 1e-12)
    statistic = (weights * (logs - pooled[:, None]) ** 2).sum(axis=1)
    freedom = (weights > 0).sum(axis=1) - 1
    return np.where(freedom > 0, chdtrc(np.maximum(freedom, 1), statistic), 1)


def _lifts(rules: Sequence[Rule], baskets: Baskets, marks: Mapping) -> pd.DataFrame:
    row_sets = RowSets(baskets)
    within = {name: row_sets.marked(chosen) for name, chosen in marks.items()}
    rows = [
        (str(rule), name, *_lift(row_sets.table(rule, within=own)))
        for rule in rules
        for name, own in within.items()
    ]
    return pd.DataFrame(rows, columns=["rule", "part", *LIFTS])


def _lift(counts: Sequence[int]) -> tuple[float, float, float]:
    return lift_interval(*counts) if all(counts[1:]) else (np.nan, np.nan, np.nan)


def _rows_by_year(baskets: Baskets) -> pd.Series:
    rows = pd.Series(baskets.weights).groupby(baskets.years).sum()
    return _without_strays(rows.drop(0, errors="ignore"))


def _without_strays(rows: pd.Series) -> pd.Series:
    """The usual size is that of the average row's month or year."""
    return rows[rows >= STRAY_SHARE * (rows**2).sum() / max(rows.sum(), 1)]
