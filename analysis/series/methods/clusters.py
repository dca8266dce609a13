"""Candidate series among the unsolved crimes, by hierarchical clustering."""

import numpy as np
import pandas as pd
from scipy.special import logit

from analysis.runtime.cache import cached
from analysis.series.methods.unsolved import Unsolved, average_linkage
from analysis.submissions.contest import THRESHOLD


def usual_cut(unsolved: Unsolved) -> float:
    """Trained: where a pair's odds are 1 to 8, and so worth a look at the contest's costs.
    Untrained: where a crime is as likely to follow another as to be background."""
    prior = unsolved.scorer.prior
    return float(logit(THRESHOLD) - logit(prior)) if prior else 0.0


@cached
def join_clusters(unsolved: Unsolved, cut: float) -> pd.DataFrame:
    """Join clusters for as long as the mean score between two reaches the cut."""
    leader, mean = np.arange(len(unsolved)), np.full(len(unsolved), np.nan)
    for block in unsolved.blocks:
        scores = unsolved.all_scores(block)
        labels = average_linkage(scores, cut)[0]
        first, second = (labels[side] for side in np.triu_indices(len(block), 1))
        inside = pd.Series(scores[first == second]).groupby(first[first == second]).mean()
        leader[block] = block[np.unique(labels, return_index=True)[1]][labels]
        mean[block] = inside.reindex(labels)
    frame = pd.DataFrame({"crime": unsolved.ids, "series": number_series(leader, mean)})
    return frame.assign(size=np.bincount(leader)[leader], mean_score=mean.round(4))


def number_series(leader: np.ndarray, strength: np.ndarray) -> pd.Series:
    """Number the clusters, each known by one crime, from the strongest. A lone crime gets none."""
    leaders = np.flatnonzero(np.bincount(leader) > 1)
    ranked = leaders[np.argsort(-strength[leaders], kind="stable")]
    numbers = pd.Series(np.arange(1, len(ranked) + 1), ranked, "Int64")
    return numbers.reindex(leader).reset_index(drop=True)
