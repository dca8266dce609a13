"""Cross-validate candidates on the same folds, and score them row by row."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from analysis.linkage.data.pairs import PairTables
from analysis.models import metrics
from analysis.models.folds import resolve_splits
from analysis.models.holdout import predict_held_out
from analysis.runtime.errors import InputError
from analysis.submissions.contest import MISS_COST, THRESHOLD


@dataclass(frozen=True, eq=False)
class OutOfFold:
    """`predictions` has each candidate's probability for each of `rows`, fold after fold.

    A row that several folds hold out counts once, with the mean of its scores.
    """

    y: np.ndarray
    rows: np.ndarray
    predictions: dict[str, np.ndarray]

    @cached_property
    def times_held_out(self) -> np.ndarray:
        return np.bincount(self.rows, minlength=len(self.y))

    def by_row(self, values: np.ndarray) -> np.ndarray:
        """The mean of each row's values, for the rows that were held out."""
        scored = self.times_held_out > 0
        return np.bincount(self.rows, values, len(self.y))[scored] / self.times_held_out[scored]

    def first_predictions(self, name: str) -> np.ndarray:
        """Each training row's probability from the first fold that held it out, or NaN."""
        rows, first = np.unique(self.rows, return_index=True)
        return pd.Series(self.predictions[name][first], rows).reindex(range(len(self.y))).to_numpy()

    @cached_property
    def losses(self) -> pd.DataFrame:
        """The log-loss of each row, with a column for each candidate."""
        return self._score(metrics.log_losses)

    @cached_property
    def costs(self) -> pd.DataFrame:
        return self._score(lambda y, p: metrics.error_costs(y, p > THRESHOLD, MISS_COST))

    def _score(self, metric: Any) -> pd.DataFrame:
        y = self.y[self.rows]
        return pd.DataFrame(
            {name: self.by_row(metric(y, p)) for name, p in self.predictions.items()}
        )

    def against(self, entry: str) -> pd.DataFrame:
        """Each candidate's scores, and their gaps to the entry's with paired standard errors."""
        losses, costs = self.losses, self.costs
        gaps = losses.sub(losses[entry], axis=0).drop(columns=entry)
        cost_gaps = costs.sub(costs[entry], axis=0).drop(columns=entry)
        scores = {"log_loss": losses.mean(), "gap": gaps.mean(), "gap_error": gaps.sem()}
        scores |= {
            "cost": costs.sum().round().astype(int),
            "cost_error": cost_gaps.sem() * len(costs),
        }
        return pd.DataFrame(scores, index=losses.columns)

    def mistakes(self, name: str, thresholds: Any = THRESHOLD) -> tuple[Any, Any]:
        """The false positives and the false negatives of calling links above each threshold."""
        order = np.argsort(self.predictions[name])
        rows = self.rows[order]
        links = np.r_[0, np.cumsum(self.y[rows] / self.times_held_out[rows])]
        others = np.r_[0, np.cumsum((1 - self.y[rows]) / self.times_held_out[rows])]
        below = np.searchsorted(self.predictions[name][order], thresholds, side="right")
        return others[-1] - others[below], links[below]

    def calibration(self, name: str) -> pd.DataFrame:
        scored = self.times_held_out > 0
        return metrics.calibration(self.y[scored], self.first_predictions(name)[scored])


def cross_validate(
    candidates: Mapping[str, Any], data: PairTables, folds: Any, seed: int, groups: Any
) -> OutOfFold:
    if not candidates:
        raise InputError("compare needs at least one candidate.")
    for name, model in candidates.items():
        if not hasattr(model, "predict_proba"):
            raise InputError(f"The candidate {name} has no predict_proba. Use a model with one.")
    training, held_out = zip(*resolve_splits(folds, data.X, data.y, seed, groups), strict=True)
    predictions = {}
    for name, model in candidates.items():
        p = np.concatenate(predict_held_out(model, data.X, data.y, held_out, seed, training))
        if not ((p >= 0) & (p <= 1)).all():
            raise InputError(f"The candidate {name} predicts values that aren't probabilities.")
        predictions[name] = p
    return OutOfFold(data.y, np.concatenate(held_out), predictions)
