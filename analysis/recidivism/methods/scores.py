"""Held-out probabilities for each feature set and model, and what they gain over BASELINE."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from analysis.models.arrays import Array
from analysis.models.auc_intervals import Estimate, auc_interval, gain_interval
from analysis.models.metrics import calibration
from analysis.recidivism.methods.features import ADDED
from analysis.recidivism.methods.fitting import Key

HONEST, SLIGHT_GAIN = ("self", "neighbour"), 0.01
# DeLong's variance treats the probabilities as given. In cross-validation a party counts twice: it
# is tested in one fold, and it shapes the models of all the others. That adds a covariance between
# the folds, which on noise is as large as DeLong's own term. So refitting doubles the variance.
REFITTING_VARIANCE = 2


@dataclass(frozen=True, eq=False)
class Scores:
    """`cross_validated` says that the people tested also trained the models of other folds."""

    y: Array
    parties: Array
    probabilities: dict[Key, Array]
    cross_validated: bool

    @property
    def models(self) -> list[str]:
        return list(dict.fromkeys(model for _, model in self.probabilities))

    @cached_property
    def auc(self) -> dict[Key, Estimate]:
        keys = [(name, model) for name in ADDED for model in self.models]
        found = {key: auc_interval(self.y, self.probabilities[key], self.parties) for key in keys}
        return {key: self._with_refitting(area, lowest=0) for key, area in found.items()}

    @cached_property
    def gains(self) -> dict[Key, Estimate]:
        p, gains = self.probabilities, {}
        for name, model in self.auc:
            if name != "baseline":
                gain = gain_interval(self.y, p[name, model], p["baseline", model], self.parties)
                gains[name, model] = self._with_refitting(gain, lowest=-1)
        return gains

    def _with_refitting(self, estimate: Estimate, lowest: float) -> Estimate:
        value, low, high = estimate
        margin = max(value - low, high - value)
        margin *= REFITTING_VARIANCE**0.5 if self.cross_validated else 1
        return Estimate(value, max(value - margin, lowest), min(value + margin, 1))

    @property
    def honest_gains(self) -> dict[Key, Estimate]:
        return {key: gain for key, gain in self.gains.items() if key[0] in HONEST}

    def best(self, *sets: str) -> Key:
        """The set and model with the highest AUC among these sets."""
        return max((key for key in self.auc if key[0] in sets), key=lambda key: self.auc[key].value)

    @property
    def n_clear(self) -> int:
        """The gains whose interval is above zero, and whose AUC beats every model's BASELINE.

        One model may use BASELINE badly, and more columns then help it with no new information.
        """
        bar, gains = self.auc[self.best("baseline")].value, self.honest_gains
        return sum(gains[key].low > 0 and self.auc[key].value > bar for key in gains)

    @property
    def verdict(self) -> str:
        """The network improves prediction if most of the honest gains are clear."""
        if 2 * self.n_clear <= len(self.honest_gains):
            return "mixed" if self.n_clear else "none"
        lead = self.auc[self.best(*HONEST)].value - self.auc[self.best("baseline")].value
        return "slight" if lead < SLIGHT_GAIN else "improves"

    def calibration(self, name: str, model: str) -> Any:
        return calibration(self.y, self.probabilities[name, model], bins=6)

    def figures(self) -> dict[str, Any]:
        areas = {key: found.value for key, found in self.auc.items()}
        leaks = {model: areas["final_graph", model] - areas["self", model] for model in self.models}
        return {
            "verdict": self.verdict,
            "auc": nested(areas),
            "auc_interval": nested({key: found._asdict() for key, found in self.auc.items()}),
            "brier": nested(
                {key: np.mean((self.probabilities[key] - self.y) ** 2) for key in areas}
            ),
            "gain": nested({key: found._asdict() for key, found in self.gains.items()}),
            "leakage": leaks,
        }


def nested(values: Any) -> dict[str, dict[str, Any]]:
    """Values keyed by a set and a model, as one mapping in another."""
    tree: dict[str, dict[str, Any]] = {}
    for (name, model), value in values.items():
        tree.setdefault(name, {})[model] = value
    return tree
