"""Simulated worlds whose truth is known. Each study's module lists its `TRIALS`."""

import importlib
import math
import pkgutil
from collections.abc import Callable
from dataclasses import dataclass


@dataclass(frozen=True)
class Trial:
    """One of a report's claims, tried in one kind of world.

    `run` makes a world from a seed, takes it through the study's public functions, and returns the
    `measure`: whether a false claim was made, say, or the share of real effects that were found.
    Its mean over the seeds should be `at_most` or `at_least` the stated value. The full harness
    uses `runs` seeds. The tests use the first `quick_runs`, and skip a trial that has none.
    """

    claim: str
    world: str
    measure: str
    run: Callable[[int], float]
    runs: int
    quick_runs: int = 0
    at_most: float = math.inf
    at_least: float = -math.inf


@dataclass(frozen=True)
class Outcome:
    mean: float
    standard_error: float
    holds: bool


def trials() -> dict[str, list[Trial]]:
    """Every study's trials."""
    names = [module.name for module in pkgutil.iter_modules(__path__)]
    return {name: importlib.import_module(f"{__name__}.{name}").TRIALS for name in names}


def judge(trial: Trial, values: list[float]) -> Outcome:
    """A trial holds unless its mean is past its bound by more than chance explains."""
    runs = len(values)
    mean = sum(values) / runs
    spread = math.sqrt(sum((value - mean) ** 2 for value in values) / max(runs - 1, 1))
    excess = max(mean - trial.at_most, trial.at_least - mean)
    spread_at_bound = spread
    if set(values) <= {0, 1}:
        # A rate's own spread is largest when it is badly wrong, which would excuse it.
        bound = min(max(mean, trial.at_least), trial.at_most)
        spread_at_bound = math.sqrt(max(bound * (1 - bound), 0))
    allowance = 2 * spread_at_bound / math.sqrt(runs)
    return Outcome(mean, spread / math.sqrt(runs), excess <= allowance)
