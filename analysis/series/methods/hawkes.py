"""A self-exciting model of the crimes themselves, for when too few are solved to learn from.

After Mohler and others (2011), and Zhu and Xie for the MO and text: each crime is background, or
was set off by an earlier one. The trigger is a product of a curve for distance, one for time, and
one for each MO column and the text. Expectation-maximisation fits it: share each crime out among
the background and its suspects, refit each curve to the suspects' shares, and repeat.
"""

from dataclasses import dataclass, replace

import numpy as np

from analysis.runtime.seeds import derive_seed
from analysis.series.data.crimes import Crimes
from analysis.series.methods.background import (
    TINY,
    Scenes,
    Survey,
    bumps,
    evenly,
    explain,
    mix,
    trigger_gain,
)
from analysis.series.methods.kernels import FIRST_MO, NODES, SPATIAL, TEMPORAL
from analysis.series.methods.measuring import measure
from analysis.series.methods.scorer import Scorer, centred, rarity_curve
from analysis.series.methods.timeline import arrange

LIFETIMES = np.array([0.5, 2, 8, 30])  # days
FIRST_SPREAD = np.array([1, 1, 1, 1, 1, 1, 0, 0, 0, 0]) / 6  # No trigger is wider than 6 km.
FIRST_HABIT, TEXT_SHARPNESS = 0.3, 6
ROUNDS, MOST_FITTED, RANDOM_PAIRS = 12, 3000, 20_000
# With no trigger, chance gains this much log-likelihood in fewer than one world in twenty.
LEAST_GAIN = 3.5


@dataclass(frozen=True, eq=False)
class Trigger:
    """The fitted model. `share` of the crimes follow another, half of them within `km` and half
    within `days`. `gain` is the log-likelihood that the trigger adds."""

    scorer: Scorer
    share: float
    km: float
    days: float
    habits: dict[str, float]  # how often a crime takes each MO column, or its text, from its parent
    gain: float


@dataclass(frozen=True, eq=False)
class _Shape:
    spread: np.ndarray
    decay: np.ndarray  # weights for LIFETIMES
    habits: np.ndarray


class _Marks:
    """The MO columns and the text. A crime copies each from its parent, or draws it afresh."""

    def __init__(self, crimes: Crimes, strangers: np.ndarray) -> None:
        self.n_mo, self.n_variables = len(crimes.mo), len(crimes.variables)
        self.names = [name for name in (*crimes.mo, "narrative") if name in crimes.variables]
        self.columns = [crimes.variables.index(name) for name in self.names]
        self.strangers = strangers
        alike = np.ma.masked_invalid(self._alike(strangers[:, self.columns]))
        self.by_chance = np.maximum(alike.mean(axis=0).filled(1), 1 / len(strangers))

    def _alike(self, values: np.ndarray) -> np.ndarray:
        values = np.minimum(values, 1)
        values[..., self.n_mo :] = np.exp(TEXT_SHARPNESS * values[..., self.n_mo :])
        return values

    def if_copied(self, values: np.ndarray) -> np.ndarray:
        """How many times likelier each value is for a copy than for a stranger."""
        return self._alike(values) / self.by_chance


def fit_trigger(crimes: Crimes, seed: int) -> Trigger:
    random = np.random.default_rng(derive_seed(seed, "strangers"))
    first = random.integers(len(crimes), size=RANDOM_PAIRS)
    second = (first + random.integers(1, len(crimes), RANDOM_PAIRS)) % len(crimes)
    marks = _Marks(crimes, measure(crimes, first, second))
    even = np.full(len(LIFETIMES), 1 / len(LIFETIMES))
    shape = _Shape(FIRST_SPREAD, even, np.full(len(marks.names), FIRST_HABIT))

    line = arrange(crimes, np.arange(len(crimes)))
    rows = evenly(len(line), MOST_FITTED)
    scenes = Survey(line).scenes(rows, line.best_earlier(_tabulate(shape, marks), rows)[0])
    for _ in range(ROUNDS):
        densities, pulls = explain(scenes, _tabulate(shape, marks))
        weights = mix(densities, steps=100)
        shares = weights[-1] * pulls / ((densities * weights).sum(axis=1, keepdims=True) + TINY)
        shape = _refit(shape, marks, scenes, shares)

    scorer = _tabulate(shape, marks)
    densities = explain(scenes, scorer)[0]
    weights = mix(densities)
    gain = trigger_gain(densities, weights)
    suspects = scenes.suspects.evidence
    return Trigger(
        scorer=replace(scorer, links_exist=gain > LEAST_GAIN),
        share=float(weights[-1]),
        km=_median(suspects[..., SPATIAL], shares),
        days=_median(suspects[..., TEMPORAL], shares),
        habits=dict(zip(marks.names, shape.habits.tolist(), strict=True)),
        gain=gain,
    )


def _median(values: np.ndarray, weights: np.ndarray) -> float:
    known = ~np.isnan(values) & (weights > 0)
    if not known.any():
        return np.nan
    return float(np.quantile(values[known], 0.5, weights=weights[known], method="inverted_cdf"))


def _log_decays(days: np.ndarray) -> np.ndarray:
    return -days[..., None] / LIFETIMES - np.log(LIFETIMES)


def _tabulate(shape: _Shape, marks: _Marks) -> Scorer:
    curves = np.zeros((marks.n_variables, len(NODES)))
    curves[SPATIAL] = np.log(bumps(NODES) @ shape.spread)
    curves[TEMPORAL] = np.logaddexp.reduce(_log_decays(NODES) + np.log(shape.decay), axis=1)
    if_copied = marks.if_copied(np.tile(NODES[:, None], len(marks.names)))
    curves[marks.columns] = np.log(1 - shape.habits + shape.habits * if_copied).T
    for m in range(marks.n_mo):
        curves[FIRST_MO + marks.n_mo + 1 + m] = rarity_curve(shape.habits[m])
    return replace(centred(curves, 0, marks.strangers), base=0.0, spread=shape.spread)


def _refit(shape: _Shape, marks: _Marks, scenes: Scenes, shares: np.ndarray) -> _Shape:
    """Each part of a mixture gets the suspects' shares that it accounts for. One made-up pair of
    the first shape keeps a small file's fit from the extremes."""
    likely = shares > 1e-6
    evidence, shares = scenes.suspects.evidence[likely], shares[likely]

    def claimed(parts: np.ndarray) -> np.ndarray:
        split = parts / (parts.sum(axis=-1, keepdims=True) + TINY)
        return np.einsum("i,i...->...", shares, np.nan_to_num(split))

    spread = claimed(bumps(evidence[:, SPATIAL]) * shape.spread) + FIRST_SPREAD
    decay = claimed(np.exp(_log_decays(evidence[:, TEMPORAL])) * shape.decay) + 1 / len(LIFETIMES)
    if_copied = shape.habits * marks.if_copied(evidence[:, marks.columns])
    copied, fresh = claimed(np.stack(np.broadcast_arrays(if_copied, 1 - shape.habits), -1)).T
    habits = (copied + FIRST_HABIT) / (copied + fresh + 1)
    return _Shape(spread / spread.sum(), decay / decay.sum(), habits)
