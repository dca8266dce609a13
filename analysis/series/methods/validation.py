"""Cross-validation by group of co-offenders, so that no series is on both sides of a split."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from analysis.models.metrics import auc
from analysis.runtime.cache import cached
from analysis.runtime.seeds import derive_seed
from analysis.series.data.crimes import Crimes
from analysis.series.data.known import KnownSeries
from analysis.series.methods.fitting import fit_scorers
from analysis.series.methods.pairs import PairSample, deal_groups, linked_groups, pairs_among
from analysis.series.methods.scorer import Scorer, nearest_in_space
from analysis.series.methods.search import best_series

NEAREST = "nearest in space"
TOPS, FALSE_POSITIVES, RESAMPLES = (1, 10, 50), 0.05, 1000
MOST_QUERIES = 1000  # in each fold


@dataclass(frozen=True, eq=False)
class HeldOut:
    """`scores` has a column for each method, and `pairs` each row's y, weight and group. `ranks`
    has the rank of each held-out crime's own series, indexed by its group."""

    scores: pd.DataFrame
    pairs: pd.DataFrame
    ranks: pd.DataFrame
    all_unlinked: float
    n_series: int
    folds: int
    seed: int

    def found(self) -> pd.DataFrame:
        """For each link, indexed by group: whether it beats all but 5% of the unlinked pairs."""
        linked = self.pairs["y"] == 1
        bars = self.scores[~linked].quantile(1 - FALSE_POSITIVES, interpolation="higher")
        return (self.scores[linked] > bars).set_axis(self.pairs["group"][linked])

    def measures(self) -> pd.DataFrame:
        found, weights = self.found(), self.pairs["weight"][self.pairs["y"] == 1].to_numpy()
        areas = self.scores.apply(lambda scores: auc(self.pairs["y"], scores))
        tops = {f"top_{k}": (self.ranks <= k).mean() for k in TOPS}
        weighted = found.T @ weights / weights.sum()
        return pd.DataFrame(
            {"auc": areas, "links_found": found.mean(), "weighted": weighted} | tops
        )

    def interval(self, values: pd.Series) -> np.ndarray:
        """A 95% interval for the mean, from resampling the groups that index the values."""
        totals = values.groupby(level=0).agg(["sum", "size"]).to_numpy(float)
        random = np.random.default_rng(derive_seed(self.seed, "resample groups"))
        sums = (random.choice(totals, len(totals)).sum(axis=0) for _ in range(RESAMPLES))
        return np.quantile([hits / size for hits, size in sums], [0.025, 0.975])


@cached
def hold_out(
    crimes: Crimes, known: KnownSeries, pairs: PairSample, combine: str, folds: int, seed: int
) -> HeldOut | None:
    """Refit without each fold's groups. Score pairs within the fold, and look for its crimes'
    series among all the known ones."""
    folds = min(folds, linked_groups(known, pairs) // 2)
    fold_of = deal_groups(known, pairs, folds, seed)
    in_a_series = np.isin(
        np.arange(len(crimes)), known.members[np.repeat(known.sizes > 1, known.sizes)]
    )
    scores, facts, ranks = [], [], []
    for fold in range(folds):
        own_seed, held_out = derive_seed(seed, "fold", fold), fold_of == fold
        train = pairs_among(crimes, known, pairs, (fold_of >= 0) & ~held_out, own_seed)
        test = pairs_among(crimes, known, pairs, held_out, own_seed)
        if not (train.all_unlinked and test.all_unlinked):
            return None
        scorers = fit_scorers(train, own_seed) | {NEAREST: nearest_in_space(test.X.shape[1])}
        scores.append(pd.DataFrame({name: each.score(test.X) for name, each in scorers.items()}))
        groups = known.groups[test.first]
        facts.append(pd.DataFrame({"y": test.y, "weight": test.weight, "group": groups}))

        queries = np.flatnonzero(held_out & in_a_series)
        queries = np.random.default_rng(own_seed).permutation(queries)[:MOST_QUERIES]
        found = {
            name: true_ranks(
                crimes, known, each, queries, "maximum" if name == NEAREST else combine
            )
            for name, each in scorers.items()
        }
        ranks.append(pd.DataFrame(found, known.groups[queries]))
    all_scores, all_facts = (pd.concat(each, ignore_index=True) for each in (scores, facts))
    return HeldOut(
        all_scores, all_facts, pd.concat(ranks), pairs.all_unlinked, len(known), folds, seed
    )


def true_ranks(
    crimes: Crimes, known: KnownSeries, scorer: Scorer, queries: np.ndarray, combine: str
) -> np.ndarray:
    """Where each solved crime's own series ranks once it is taken out; infinity past the top 50.

    Its series comes last among those that tie, so a model that can't tell gets no credit.
    """
    best = best_series(
        crimes, scorer, queries, known.members, TOPS[-1] + 1, starts=known.starts, combine=combine
    )
    memberships = np.repeat(np.arange(len(known)), known.sizes) * len(crimes) + known.members
    own = np.isin(best.series * len(crimes) + queries[:, None], memberships)
    own_score = np.where(own, best.scores, -np.inf).max(axis=1, keepdims=True)
    ranks = 1.0 + ((best.scores >= own_score) & ~own).sum(axis=1)
    cut_off = (best.series[:, -1] >= 0) & (own_score[:, 0] <= best.scores[:, -1])
    return np.where(cut_off | (ranks > TOPS[-1]), np.inf, ranks)
