"""The linkage report's claims, on pairs whose truth is known."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import expit
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

from analysis import linkage
from analysis.models import Forest, PenalizedLogistic

from . import Trial

Shift = Callable[[pd.DataFrame, np.random.Generator], pd.DataFrame]


def thinned(chance: Callable[[pd.DataFrame], Any]) -> Shift:
    """A shift that keeps each pair with this chance."""
    return lambda pairs, random: pairs[random.random(len(pairs)) < chance(pairs)]


def within_a_year(pairs: pd.DataFrame) -> pd.Series:
    """Of all the pairs in one year, fewer are far apart."""
    return 1 - pairs["temporal"] / 366


SHIFTS: dict[str, Shift] = {
    "none": thinned(lambda pairs: 1),
    "half the links": thinned(lambda pairs: 1 - pairs["y"] / 2),
    "half the other pairs": thinned(lambda pairs: (1 + pairs["y"]) / 2),
    "closer in time": thinned(within_a_year),
    "closer in time, half the links": thinned(lambda p: within_a_year(p) * (1 - p["y"] / 2)),
    "fewer distant pairs": thinned(lambda pairs: np.exp(-pairs["spatial"] / 20)),
    "fewer near pairs": thinned(lambda pairs: np.where(pairs["spatial"] < 3, 0.6, 1)),
    "distances 1.6 times as long": lambda pairs, _: pairs.assign(spatial=1.6 * pairs["spatial"]),
}


def world(seed: int, slopes: dict[str, float], rows: int = 2500) -> linkage.Pairs:
    """Independent variables, of which those in `slopes` move the log-odds by that for one sd."""
    pairs = linkage.simulate(seed, rows, share=0)[0].drop(columns="y")
    ranks = pairs.rank()
    log_odds = -2.5 + ((ranks - ranks.mean()) / ranks.std())[list(slopes)] @ pd.Series(slopes)
    chance = expit(np.asarray(log_odds, float))
    return linkage.load(pairs.assign(y=np.random.default_rng(seed).random(rows) < chance))


def named_ranks(seed: int, slopes: dict[str, float]) -> list[list[str]]:
    forest = Forest(100, max_features=2, random_state=seed, n_jobs=1)
    return linkage.fit_forest(forest, world(seed, slopes)).figures()["relies_most_on"]


def names_a_variable(seed: int) -> bool:
    return bool(named_ranks(seed, {}))


def misorders_equals(seed: int) -> bool:
    return named_ranks(seed, {"spatial": -1, "temporal": -1}) not in ([], [["spatial", "temporal"]])


def finds_the_order(seed: int) -> bool:
    return named_ranks(seed, {"spatial": -1.8, "temporal": -1})[:2] == [["spatial"], ["temporal"]]


def stops_while_improving(seed: int, slope: float) -> bool:
    """Whether ridge's path ends at its best point, though almost no penalty would do better."""
    data = world(seed, {"spatial": -slope}, rows=6000)
    ridge = linkage.fit_penalized(PenalizedLogistic(0, cv=3, random_state=seed), data)
    free = PenalizedLogistic([0, 1], penalty=1e-7, cv=3, random_state=seed).fit(data.X, data.y)
    left_to_gain = 1 - free.path_.loss[0] / ridge.figures()["loss"]
    return "had stopped improving" in ridge.reading() and left_to_gain > 2e-4


def covers_other_splits(seed: int) -> bool:
    """Whether two runs on one file agree within two standard errors of their gap."""
    data, models = world(0, {"spatial": -1}, rows=1000), {"lda": LinearDiscriminantAnalysis()}
    runs = [linkage.repeat_holdout(models, data, 25, 200, 2 * seed + half) for half in (0, 1)]
    (first, first_error), (second, second_error) = (run.mean_auc("lda") for run in runs)
    return abs(first - second) <= 2 * np.hypot(first_error, second_error)


def measured(seed: int, shift: str) -> linkage.Shift:
    pairs = linkage.simulate(seed, rows=16_000)[0]
    test = SHIFTS[shift](pairs[8000:], np.random.default_rng(seed)).drop(columns="y")
    return linkage.measure_shift(linkage.load(pairs[:8000], test), np.full(len(test), 0.03))


def announces_an_offset(seed: int, shift: str) -> bool:
    return measured(seed, shift).offset_is_clear


def covers_the_offset(seed: int) -> bool:
    figures = measured(seed, "closer in time, half the links").figures()["offset"]
    return figures["low"] <= np.log(1 / 2) <= figures["high"]


RELIES, STOPPED, OFFSET = "Relies most on", "Had stopped improving", "The odds of a link changed"
strong_signal, weak_signal = (partial(stops_while_improving, slope=each) for each in (2.0, 0.2))
no_shift, in_time, halved = (
    partial(announces_an_offset, shift=name)
    for name in ("none", "closer in time", "half the links")
)

ERROR, BOTH = "A hold-out AUC's standard error", "closer in time, half the links"
TRIALS = [
    Trial(RELIES, "noise", "false", names_a_variable, 100, 5, at_most=0.05),
    Trial(RELIES, "two equal variables", "false", misorders_equals, 100, 5, at_most=0.05),
    Trial(RELIES, "slopes of 1.8 and 1", "found", finds_the_order, 50, 3, at_least=0.8),
    Trial(STOPPED, "ridge, strong signal", "false", strong_signal, 30, 2, at_most=0.05),
    Trial(STOPPED, "ridge, weak signal", "false", weak_signal, 30, 2, at_most=0.05),
    Trial(ERROR, "other splits", "covered", covers_other_splits, 60, at_least=0.93),
    Trial(OFFSET, "no shift", "false", no_shift, 200, 4, at_most=0.05),
    Trial(OFFSET, "pairs closer in time", "false", in_time, 200, 4, at_most=0.05),
    Trial(OFFSET, "half the links", "found", halved, 50, 3, at_least=0.8),
    Trial(OFFSET, BOTH, "covered", covers_the_offset, 200, at_least=0.93),
]
