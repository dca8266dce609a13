"""Each model's AUC on repeated hold-outs."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from analysis.linkage.data.pairs import PairTables
from analysis.models.holdout import draw_holdouts, predict_held_out
from analysis.models.metrics import auc, standard_error


@dataclass(frozen=True, eq=False)
class HeldOut:
    rows: np.ndarray
    labels: np.ndarray
    probabilities: dict[str, np.ndarray]
    redraws: int

    @cached_property
    def auc(self) -> dict[str, list[float]]:
        """Each model's AUC on each hold-out."""
        return {name: list(map(auc, self.labels, p)) for name, p in self.probabilities.items()}

    def mean_auc(self, name: str, less: str | None = None) -> tuple[float, float]:
        """A model's mean AUC, or its lead over another on the same splits, and the SE of that."""
        values = np.subtract(self.auc[name], self.auc[less] if less else 0)
        return float(values.mean()), standard_error(values)


def hold_out(
    models: Mapping[str, Any], data: PairTables, repeats: int, size: int, seed: int
) -> HeldOut:
    data.check_holdout(size)
    rows, redraws = draw_holdouts(data.y, repeats, size, seed)
    probabilities = {
        name: np.array(predict_held_out(model, data.X, data.y, rows, seed))
        for name, model in models.items()
    }
    return HeldOut(rows, data.y[rows], probabilities, redraws)
