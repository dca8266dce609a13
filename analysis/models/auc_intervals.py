"""Intervals for an AUC, and for the difference of two, when rows come in dependent clusters."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from analysis.models.arrays import Array
from analysis.models.metrics import auc

Z_95 = 1.959964


class Estimate(NamedTuple):
    value: float
    low: float
    high: float


def auc_interval(y: Array, scores: Array, clusters: ArrayLike) -> Estimate:
    """DeLong's 95% interval, with each cluster's rows counted as one draw."""
    value, low, high = _estimate(auc(y, scores), auc_influence(y, scores), clusters)
    return Estimate(value, max(low, 0), min(high, 1))


def gain_interval(y: Array, scores: Array, rival: Array, clusters: ArrayLike) -> Estimate:
    """The same for the AUC of `scores` less that of `rival`, paired on the rows."""
    gain = auc(y, scores) - auc(y, rival)
    return _estimate(gain, auc_influence(y, scores) - auc_influence(y, rival), clusters)


def auc_influence(y: Array, scores: Array) -> Array:
    """What each row adds to the AUC's error, from the share of the other class that it beats."""
    influence = np.empty(len(y))
    for label, sign in ((1, 1), (0, -1)):
        own, others = scores[y == label], np.sort(scores[y != label])
        below = sum(np.searchsorted(others, own, side) for side in ("left", "right"))
        placement = below / (2 * len(others))
        influence[y == label] = sign * (placement - np.mean(placement)) / len(own)
    return influence


def _estimate(value: float, influence: Array, clusters: ArrayLike) -> Estimate:
    sums = np.bincount(np.unique(clusters, return_inverse=True)[1], influence)
    variance = np.square(sums).sum() * len(sums) / (len(sums) - 1) if len(sums) > 1 else np.nan
    margin = Z_95 * float(np.sqrt(variance))
    return Estimate(value, value - margin, value + margin)
