"""Held-out probabilities for each feature set and model, and what they gain over BASELINE."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

from analysis.models.arrays import Array
from analysis.models.auc_intervals import Estimate, auc_interval, gain_interval
from analysis.models.metrics import calibration
from analysis.recidivism.methods.features import ADDED
from analysis.recidivism.methods.fitting import Key

HONEST = ("self", "neighbour")


@dataclass(frozen=True, eq=False)
class Scores:
    y: Array
    parties: Array
    probabilities: dict[Key, Array]

    @property
    def models(self) -> list[str]:
        return list(dict.fromkeys(model for _, model in self.probabilities))

    @cached_property
    def auc(self) -> dict[Key, Estimate]:
        keys = [(name, model) for name in ADDED for model in self.models]
        return {key: auc_interval(self.y, self.probabilities[key], self.parties) for key in keys}

    @cached_property
    def gains(self) -> dict[Key, Estimate]:
        p = self.probabilities
        return {
            (name, model): gain_interval(self.y, p[name, model], p["baseline", model], self.parties)
            for name, model in self.auc
            if name != "baseline"
        }

    def calibration(self, name: str, model: str) -> Any:
        return calibration(self.y, self.probabilities[name, model], bins=6)

    def figures(self) -> dict[str, Any]:
        areas = {key: found.value for key, found in self.auc.items()}
        leaks = {model: areas["final_graph", model] - areas["self", model] for model in self.models}
        return {
            "auc": nested(areas),
            "gain": nested({key: found._asdict() for key, found in self.gains.items()}),
            "leakage": leaks,
        }


def nested(values: Any) -> dict[str, dict[str, Any]]:
    """Values keyed by a set and a model, as one mapping in another."""
    tree: dict[str, dict[str, Any]] = {}
    for (name, model), value in values.items():
        tree.setdefault(name, {})[model] = value
    return tree
