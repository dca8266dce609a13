"""Two tests of the trained models: forward in time, and on pairs from held-out groups."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from analysis.models.metrics import auc, roc_curve
from analysis.runtime.cache import cached
from analysis.runtime.seeds import derive_seed
from analysis.series.data.crimes import Crimes
from analysis.series.data.known import KnownSeries
from analysis.series.methods.fitting import ADDITIVE, NAIVE_BAYES
from analysis.series.methods.forward import NEAREST, TOPS, Forward, look_forward
from analysis.series.methods.models import refit_in_folds
from analysis.series.methods.pairs import PairSample, pairs_among
from analysis.series.methods.scorer import nearest_in_space

FALSE_POSITIVES, CHANCE = 0.05, "chance"


@dataclass(frozen=True, eq=False)
class HeldOut:
    """`scores` has a column for each method and `pairs` each row's y, weight and group. `measures`
    has a row for each method. `estimates` has the `value`, `low` and `high` of the splines' shares,
    and `gains` those of their leads over rivals, with whether each `beats` its rival."""

    scores: pd.DataFrame
    pairs: pd.DataFrame
    forward: Forward | None
    folds: int
    measures: pd.DataFrame
    estimates: pd.DataFrame
    gains: pd.DataFrame

    def roc(self, method: str) -> tuple[np.ndarray, np.ndarray]:
        return roc_curve(self.pairs["y"], self.scores[method])

    def found_by_rank(self) -> pd.DataFrame:
        """By rank: the share of the forward test's series that each method puts so high."""
        ranks = self.forward.ranks if self.forward else pd.DataFrame()
        return pd.DataFrame({top: (ranks <= top).mean() for top in range(1, TOPS[-1] + 1)}).T


@cached
def hold_out(
    crimes: Crimes, known: KnownSeries, pairs: PairSample, combine: str, folds: int, seed: int
) -> HeldOut | None:
    """None if some fold has no unlinked pair."""
    scores, facts = [], []
    for fold, (held_out, scorers) in enumerate(refit_in_folds(crimes, known, pairs, folds, seed)):
        test = pairs_among(crimes, known, pairs, held_out, derive_seed(seed, "fold", fold))
        if not test.all_unlinked:
            return None
        scorers = scorers | {NEAREST: nearest_in_space(test.X.shape[1])}
        scores.append(pd.DataFrame({name: each.score(test.X) for name, each in scorers.items()}))
        groups = known.groups[test.first]
        facts.append(pd.DataFrame({"y": test.y, "weight": test.weight, "group": groups}))
    if not scores:
        return None
    all_scores, all_facts = (pd.concat(each, ignore_index=True) for each in (scores, facts))
    forward = look_forward(crimes, known, pairs, combine, seed)
    judged = judge(all_scores, all_facts, forward)
    return HeldOut(all_scores, all_facts, forward, len(scores), *judged)


def judge(
    scores: pd.DataFrame, pairs: pd.DataFrame, forward: Forward | None
) -> tuple[pd.DataFrame, pd.DataFrame, pd.DataFrame]:
    linked = pairs["y"] == 1
    bars = scores[~linked].quantile(1 - FALSE_POSITIVES, interpolation="higher")
    found = (scores[linked] > bars).set_axis(pairs["group"][linked]).astype(float)
    weights = pairs["weight"][linked].to_numpy()
    areas = scores.apply(lambda column: auc(pairs["y"], column))
    weighted = found.T @ weights / weights.sum()
    measures = pd.DataFrame({"auc": areas, "links_found": found.mean(), "weighted": weighted})
    measures.loc[CHANCE] = 0.5, FALSE_POSITIVES, FALSE_POSITIVES

    hits = {"links_found": found.assign(**{CHANCE: FALSE_POSITIVES})}
    compared = [("links_found", NAIVE_BAYES), ("links_found", NEAREST)]
    for top in TOPS:
        name = f"top_{top}"
        if forward:
            hits[name] = (
                (forward.ranks <= top).astype(float).assign(**{CHANCE: forward.chance[top]})
            )
        measures[name] = hits[name].mean() if forward else np.nan
    compared += [("top_1", NEAREST)] if forward else []

    estimates = pd.DataFrame({name: estimate(each[ADDITIVE]) for name, each in hits.items()}).T
    gains = []
    for name, rival in compared:
        gain, over_chance = (
            estimate(hits[name][ADDITIVE] - hits[name][other]) for other in (rival, CHANCE)
        )
        beats = gain["low"] > 0 and over_chance["low"] > 0
        gains.append({"measure": name, "rival": rival, **gain, "beats": beats})
    return measures, estimates.clip(0, 1), pd.DataFrame(gains)


def estimate(values: pd.Series) -> dict[str, float]:
    """The mean and its 95% interval, where only the groups that index the values are independent.

    The variance is the jackknife's over groups, plus that of one more case, so that a few cases
    that happen to agree don't make a narrow interval.
    """
    totals, sizes = values.groupby(level=0).agg(["sum", "size"]).to_numpy(float).T
    mean, n_groups = float(values.mean()), len(sizes)
    if n_groups < 2:
        return {"value": mean, "low": -1.0, "high": 1.0}
    without = (totals.sum() - totals) / (sizes.sum() - sizes)
    variance = (n_groups - 1) * without.var() + 1 / len(values) ** 2
    reach = float(stdtrit(n_groups - 1, 0.975) * np.sqrt(variance))
    return {"value": mean, "low": max(mean - reach, -1), "high": min(mean + reach, 1)}
