"""Each metric as a sum over the test rows, so that one bootstrap serves them all."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from analysis.models.auc_intervals import auc_influence
from analysis.models.metrics import LOG_LOSS_CLIP, auc, log_losses
from analysis.submissions.contest import Score

Columns = list[np.ndarray]


@dataclass(frozen=True)
class Metric:
    """`shares` gives each row's part of the sum, and `finish` turns the sum into the score.

    `guesses` gives predictions that need no model, by their description.
    """

    label: str
    rule: str
    shares: Callable[[Score, np.ndarray, Columns], np.ndarray]
    guesses: Callable[[Score, np.ndarray], dict[str, list[float]]]
    higher_is_better: bool = False
    finish: Callable[[Any], Any] = np.asarray

    def of(self, score: Score, y: np.ndarray, columns: Columns) -> float:
        return float(self.finish(self.shares(score, y, columns).sum()))

    def baselines(self, score: Score, y: np.ndarray) -> dict[str, float]:
        return {
            name: self.of(score, y, [np.full(len(y), value) for value in values])
            for name, values in self.guesses(score, y).items()
        }


def coverage(y: np.ndarray, columns: Columns) -> float:
    """The share of rows whose truth lies in the interval, ends included."""
    lower, upper = columns
    return float(np.mean((lower <= y) & (y <= upper)))


def _interval_scores(score: Score, y: np.ndarray, columns: Columns) -> np.ndarray:
    """Gneiting and Raftery's: the width, and a penalty for each unit of a miss."""
    lower, upper = columns
    missed_by = np.maximum(lower - y, 0) + np.maximum(y - upper, 0)
    return (upper - lower + 2 / (1 - score.level) * missed_by) / len(y)


def _costs(score: Score, y: np.ndarray, columns: Columns) -> np.ndarray:
    return score.false_positive * (columns[0] > y) + score.false_negative * (columns[0] < y)


def _auc_shares(_: Score, y: np.ndarray, columns: Columns) -> np.ndarray:
    """AUC is no mean over rows, but to first order each row moves it by its influence (DeLong)."""
    return auc(y, columns[0]) / len(y) + auc_influence(y, columns[0])


def _squared_errors(_: Score, y: np.ndarray, columns: Columns) -> np.ndarray:
    return (columns[0] - y) ** 2 / len(y)


def _the_mean(_: Score, y: np.ndarray) -> dict[str, list[float]]:
    return {"always predicting the mean": [y.mean()]}


def _one_interval(score: Score, y: np.ndarray) -> dict[str, list[float]]:
    tail = (1 - score.level) / 2
    return {"one interval for every row": np.quantile(y, [tail, 1 - tail]).tolist()}


def _the_commonest(score: Score, y: np.ndarray) -> dict[str, list[float]]:
    commonest = int(np.bincount(y.astype(int)).argmax())
    return {f"always predicting {score.classes[commonest]}": [commonest]}


# A rule's fields are the score's own.
METRICS = {
    "log_loss": Metric(
        "log-loss",
        f"the mean log-loss, with each probability clipped to within {LOG_LOSS_CLIP:g} of 0 and 1",
        lambda _, y, columns: log_losses(y, columns[0]) / len(y),
        lambda _, y: {"the best constant probability": [y.mean()]},
    ),
    "cost": Metric(
        "cost",
        "{false_positive:g} for each false positive and {false_negative:g} for each false negative",
        _costs,
        lambda score, _: {
            f"always predicting {each}": [at] for at, each in enumerate(score.classes)
        },
    ),
    "mse": Metric("MSE", "the mean squared error", _squared_errors, _the_mean),
    "rmse": Metric(
        "RMSE", "the root of the mean squared error", _squared_errors, _the_mean, finish=np.sqrt
    ),
    "mae": Metric(
        "MAE",
        "the mean absolute error",
        lambda _, y, columns: np.abs(columns[0] - y) / len(y),
        lambda _, y: {"always predicting the median": [float(np.median(y))]},
    ),
    "auc": Metric(
        "AUC",
        "the area under the ROC curve, with ties counting half",
        _auc_shares,
        lambda *_: {"a constant score": [0.5]},
        higher_is_better=True,
        finish=lambda total: np.clip(total, 0, 1),
    ),
    "accuracy": Metric(
        "accuracy",
        "the share of rows labelled rightly",
        lambda _, y, columns: (columns[0] == y) / len(y),
        _the_commonest,
        higher_is_better=True,
    ),
    "coverage": Metric(
        "interval score",
        "the mean width of the {level:.0%} intervals, plus 2 / (1 − {level:g}) times the distance "
        "by which they miss. Coverage is shown too, but decides no place: wide intervals always "
        "cover",
        _interval_scores,
        _one_interval,
    ),
}
