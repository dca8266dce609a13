"""Bayesian clustering of the unsolved crimes, with an exact probability for each link.

In order of time, each crime starts a series or follows one earlier crime. Following a given one has
the prior's odds against starting, which is a Chinese restaurant process in which any two crimes
share a series with just the prior's probability. The pair's Bayes factor is the likelihood ratio.
The choices stay independent given the evidence, so nothing has to be sampled.
"""

import numpy as np
import pandas as pd
from scipy.spatial.distance import squareform
from scipy.special import logit, logsumexp

from analysis.models.threads import serial_blas
from analysis.runtime.cache import cached
from analysis.series.methods.clusters import number_series
from analysis.series.methods.unsolved import Unsolved, average_linkage

SMALLEST_LISTED, SPOT_CHECKS = 0.01, 64


def same_series(log_odds: np.ndarray, alone: np.ndarray) -> np.ndarray:
    """The chance that each two crimes share a series. Crime i follows j < i with `log_odds[i, j]`,
    or none of them with `alone[i]`. It then shares a series with whatever j does."""
    earlier = np.where(np.tri(len(alone), k=-1, dtype=bool), log_odds, -np.inf)
    follows = np.exp(earlier - np.logaddexp(alone, logsumexp(earlier, axis=1))[:, None])
    together = np.eye(len(alone))
    for i in range(1, len(alone)):
        together[i, :i] = together[:i, i] = follows[i, :i] @ together[:i, :i]
    return together


@cached
def weigh_links(unsolved: Unsolved) -> tuple[pd.DataFrame, pd.DataFrame]:
    prior, n = unsolved.scorer.prior, len(unsolved)
    leader, likeliest, best = np.arange(n), np.full(n, None), np.full(n, np.nan)
    ids, links = unsolved.ids, [(unsolved.ids[:0], unsolved.ids[:0], best[:0], best[:0])]
    alone = np.logaddexp(0, logit(prior) + _evidence_elsewhere(unsolved)) if prior else best
    for block in unsolved.blocks if prior else ():
        scores = squareform(unsolved.all_scores(block))
        in_reach = block >= unsolved.earliest[block, None]
        with serial_blas():
            together = same_series(np.where(in_reach, scores + logit(prior), -np.inf), alone[block])
        np.fill_diagonal(together, 0)
        labels = average_linkage(squareform(together), 0.5)[0]
        leader[block] = block[np.unique(labels, return_index=True)[1]][labels]
        best[block] = together.max(axis=1)
        likeliest[block] = np.where(best[block] > 0, ids[block[together.argmax(axis=1)]], None)
        at = np.nonzero(np.triu(together >= SMALLEST_LISTED))
        links.append((ids[block[at[0]]], ids[block[at[1]]], scores[at], together[at]))

    names = ["crime_1", "crime_2", "score", "probability"]
    listed = pd.DataFrame(
        dict(zip(names, map(np.concatenate, zip(*links, strict=True)), strict=True))
    )
    listed = listed.sort_values("probability", ascending=False, kind="stable", ignore_index=True)
    frame = pd.DataFrame({"crime": ids, "bayesian_series": number_series(leader, best)})
    frame = frame.assign(likeliest_link=likeliest, probability=best.round(6))
    return listed.round({"score": 4, "probability": 6}), frame


def _evidence_elsewhere(unsolved: Unsolved) -> np.ndarray:
    """The log of each crime's summed Bayes factors with earlier crimes in other blocks.

    Its neighbours are summed exactly, and the many weaker pairs from an evenly spaced sample.
    """
    total = logsumexp(np.where(unsolved.crossing, unsolved.scores, -np.inf), axis=1)
    if not unsolved.block_of.any():
        return total
    crimes = np.flatnonzero(unsolved.neighbours[:, -1] >= 0)
    earliest, weakest = unsolved.earliest[crimes], unsolved.scores[crimes, -1]
    reach, weak = crimes - earliest, np.full(len(crimes), -np.inf)
    for step in range(SPOT_CHECKS):
        others = earliest + (reach * (step + 0.5) / SPOT_CHECKS).astype(int)
        scores = unsolved.score(crimes, others)
        uncounted = (scores < weakest - 1e-9) & (
            unsolved.block_of[others] != unsolved.block_of[crimes]
        )
        weak = np.logaddexp(weak, np.where(uncounted, scores, -np.inf))
    total[crimes] = np.logaddexp(total[crimes], weak + np.log(reach / SPOT_CHECKS))
    return total
