"""Estimate, with no labels, how the odds of a link changed from the training to the test file.

The test pairs may be spread over time in any way. But at each gap in time they are taken to be a
mixture of the training file's linked and unlinked pairs, with the log-odds of a link moved by one
offset. Linked crimes are close in space, so the spatial distances tell how much of each is there.
"""

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import expit, logit, rel_entr

from analysis.models import AdditiveLogistic
from analysis.models.auc_intervals import Z_95
from analysis.runtime.cache import cached

GIVEN, EVIDENCE = "temporal", "spatial"
LARGEST_OFFSET, TIME_BINS = 5.0, 20


class Offset(NamedTuple):
    value: float
    error: float

    @property
    def low(self) -> float:
        return self.value - Z_95 * self.error

    @property
    def high(self) -> float:
        return self.value + Z_95 * self.error


def shifted(p: np.ndarray, offset: float) -> np.ndarray:
    """Probabilities with `offset` added to their log-odds."""
    return expit(logit(p) + offset)


def _mixture(p: np.ndarray, offset: float) -> np.ndarray:
    """How much denser such pairs become when the links among them are e^offset times as many."""
    return 1 + p * np.expm1(offset)


@cached
def estimate_offset(X: pd.DataFrame, y: np.ndarray, test: pd.DataFrame) -> Offset:
    """The maximum-likelihood offset. Its error is infinite if the data doesn't bound it."""
    from scipy.optimize import minimize_scalar

    def chances(columns: list[str]) -> list[np.ndarray]:
        model = AdditiveLogistic().fit(X[columns], y)
        return [model.predict_proba(pairs[columns])[:, 1] for pairs in (X, test)]

    train_before, before = chances([GIVEN])
    train_after, after = chances([GIVEN, EVIDENCE])

    def loss(offset: float) -> float:
        return -np.log(_mixture(after, offset) / _mixture(before, offset)).sum()

    offset = float(minimize_scalar(loss, bounds=(-LARGEST_OFFSET, LARGEST_OFFSET)).x)
    before, after = shifted(before, offset), shifted(after, offset)
    information = before @ (1 - before) - after @ (1 - after)
    if information <= 1e-9 or abs(offset) > 0.99 * LARGEST_OFFSET:
        return Offset(offset, np.inf)

    # The estimate makes the sum of `after - before` zero. Each test row moves that sum directly,
    # and each training row through the two fitted models.
    mixed_before, mixed_after = _mixture(train_before, offset), _mixture(train_after, offset)
    residuals = (y - train_after) / mixed_after - (y - train_before) / mixed_before
    stands_for = _test_rows_per_training_row(X[GIVEN], test[GIVEN])
    through_models = stands_for * np.exp(offset) / mixed_before * residuals
    variance = np.square(after - before).sum() + np.square(through_models).sum()
    return Offset(offset, float(np.sqrt(variance) / information))


def _test_rows_per_training_row(train: pd.Series, test: pd.Series) -> np.ndarray:
    edges = np.quantile(train, np.arange(1, TIME_BINS) / TIME_BINS)
    train_bins, test_bins = np.searchsorted(edges, train), np.searchsorted(edges, test)
    in_test = np.bincount(test_bins, minlength=TIME_BINS)
    return in_test[train_bins] / np.bincount(train_bins)[train_bins]


def stakes(p: np.ndarray, offset: float, threshold: float) -> dict[str, float]:
    """What applying an offset would change, and the log-loss that it saves if it is right."""
    moved = shifted(p, offset)
    return {
        "expected_share": float(moved.mean()),
        "labels_changed": int(((p > threshold) != (moved > threshold)).sum()),
        "log_loss_saved": float((rel_entr(moved, p) + rel_entr(1 - moved, 1 - p)).mean()),
    }
