"""Tell a crime that follows an earlier one from one that its place would have had anyway.

Given its time and kind, a crime's place and MO come from a mixture:

- the *background*: kernels of several widths around all the other crimes, whenever they happened;
- the *setting*: the trigger's own kernel and MO around those crimes, again at any time, so that a
  shop whose thefts are all alike is background too;
- the *trigger*: the same kernel and MO, around recent crimes only.

If place has nothing to do with time, the trigger is the setting plus noise, and gets no weight.
"""

from dataclasses import dataclass

import numpy as np

from analysis.models.threads import serial_blas
from analysis.series.methods.kernels import SPATIAL, TEMPORAL
from analysis.series.methods.scorer import Scorer
from analysis.series.methods.surroundings import Neighbourhoods, Partners, before, partners
from analysis.series.methods.timeline import Timeline, arrange

WIDTHS = 0.025 * 3.0 ** np.arange(10)  # km
# The rate of recent crimes is taken as steady until about this many say otherwise.
STEADYING, PACE_SAMPLE = 5, 500
TINY = 1e-200


def bumps(km: np.ndarray) -> np.ndarray:
    """The density a square km of each kernel, on a new last axis. Tails fall as the sixth power."""
    fall = 1 / (1 + (km[..., None] / WIDTHS) ** 2)
    return fall * fall * fall * (2 / (np.pi * WIDTHS**2))


def mix(densities: np.ndarray, counts: np.ndarray | None = None, steps: int = 300) -> np.ndarray:
    """The likeliest weights for a mixture of the columns, by expectation-maximisation."""
    counts = np.ones(len(densities)) if counts is None else counts
    weights = np.full(densities.shape[1], 1 / densities.shape[1])
    with serial_blas():
        for _ in range(steps):
            claimed = weights * ((counts / (densities @ weights + TINY)) @ densities) + 1e-6
            weights = claimed / claimed.sum()
    return weights


def fit_spread(km: np.ndarray, counts: np.ndarray) -> np.ndarray:
    known = ~np.isnan(km)
    return mix(bumps(km[known]), counts[known], steps=50)


def evenly(total: int, most: int) -> np.ndarray:
    return np.linspace(0, total - 1, min(total, most)).round().astype(int)


@dataclass(frozen=True, eq=False)
class Scenes:
    """What surrounds each of some crimes. None of it depends on the model."""

    suspects: Partners  # the earlier crimes that it most likely follows
    earlier: Partners
    around: Partners
    pace: Partners  # what comes before a typical crime of any kind
    kind_shares: np.ndarray
    backgrounds: np.ndarray  # each kernel's density at its place, or 0 if it has none
    nearest: np.ndarray  # the part of that which comes from the nearest other crime


class Survey:
    """Makes the scenes of a timeline's crimes, a few at a time."""

    def __init__(self, line: Timeline) -> None:
        self.line, self.neighbourhoods = line, Neighbourhoods(line)
        pooled = arrange(line.crimes, line.order, by_kind=False)
        self.pace = before(pooled, evenly(len(pooled), PACE_SAMPLE))

    def scenes(self, rows: np.ndarray, neighbours: np.ndarray) -> Scenes:
        line, around = self.line, self.neighbourhoods.around(rows)
        km = np.nan_to_num(around.evidence[..., SPATIAL])
        first = np.argmax(around.weights > 0, axis=1)
        nearest = np.arange(len(rows)), first
        return Scenes(
            suspects=partners(line, rows, neighbours, neighbours >= 0),
            earlier=before(line, rows),
            around=around,
            pace=self.pace,
            kind_shares=(line.end[rows] - line.first[rows] - 1) / max(len(line) - 1, 1),
            backgrounds=np.einsum("ij,ijk->ik", around.weights, bumps(km)),
            nearest=around.weights[nearest][:, None] * bumps(km[nearest]),
        )


def explain(scenes: Scenes, scorer: Scorer, lenient: bool = False) -> tuple[np.ndarray, np.ndarray]:
    """Each crime's density under each background kernel, the setting and the trigger; and the
    trigger's split among the suspects.

    Each row is divided by the density that the trigger's kernel gives the place at any time, so
    that a missing place counts as 1 throughout. If `lenient`, one other crime makes no busy
    corner: the background leaves out the nearest. That ranks links better, but flatters the
    trigger, so no test may use it.
    """
    spread = np.full(len(WIDTHS), 1 / len(WIDTHS)) if scorer.spread is None else scorer.spread
    usual = (scenes.backgrounds * spread).sum(axis=1, keepdims=True)
    placed = usual > 0
    usual = np.where(placed, usual, np.nan)

    def likeness(others: Partners) -> np.ndarray:
        """How well each partner's place, MO and text account for the crime's."""
        evidence = others.evidence
        parts = scorer.parts(evidence.reshape(-1, evidence.shape[2])).reshape(evidence.shape)
        marks = parts[..., TEMPORAL + 1 :].sum(axis=2)
        nearness = np.einsum("ijk,k->ij", bumps(evidence[..., SPATIAL]), spread) / usual
        return others.weights * np.nan_to_num(nearness, nan=1) * np.exp(marks)

    setting = np.where(placed[:, 0], likeness(scenes.around).sum(axis=1), 1)
    recency = _recency(scenes.suspects, scorer) / _rivals(scenes, scorer)[:, None]
    pulls = likeness(scenes.suspects) * recency
    backgrounds = np.nan_to_num(scenes.backgrounds / usual, nan=1)
    if lenient:
        # The widest kernel stays whole, since a crime with only one other needs a background too.
        nearest = np.nan_to_num(scenes.nearest / usual)
        backgrounds[:, :-1] = (backgrounds - nearest)[:, :-1].clip(0)
        left = (backgrounds * spread).sum(axis=1)
        setting *= left
        pulls *= np.where(np.isnan(scenes.suspects.evidence[..., SPATIAL]), left[:, None], 1)
    return np.column_stack([backgrounds, setting, pulls.sum(axis=1)]), pulls


def _recency(others: Partners, scorer: Scorer) -> np.ndarray:
    """The trigger's strength at each partner's age, as a share of its peak; 1 with no date."""
    curve = scorer.curves[TEMPORAL : TEMPORAL + 1]
    days = others.evidence[..., TEMPORAL]
    return np.exp(Scorer(curve - curve.max()).parts(days.reshape(-1, 1))).reshape(days.shape)


def _rivals(scenes: Scenes, scorer: Scorer) -> np.ndarray:
    """The summed recency of all the crimes that each could follow. Dividing by it makes a busy
    week, or a date that stands in for unknown ones, no evidence of anything."""
    seen, typical = (
        (others.weights * _recency(others, scorer)).sum(axis=1)
        for others in (scenes.earlier, scenes.pace)
    )
    expected = scenes.kind_shares * typical.mean()
    steadied = expected * (seen + STEADYING) / (expected + STEADYING)
    undated = np.isnan(scenes.earlier.evidence[..., TEMPORAL]).all(axis=1)
    return np.where(undated, seen, steadied) + TINY


def trigger_gain(densities: np.ndarray, weights: np.ndarray) -> float:
    """The log-likelihood that the trigger adds to the best mixture without it."""
    without = (densities[:, :-1] * mix(densities[:, :-1])).sum(axis=1)
    return float(np.log(((densities * weights).sum(axis=1) + TINY) / (without + TINY)).sum())
