"""Tables of areas whose true effects are known."""

from collections.abc import Callable
from functools import cache, partial

import numpy as np
import pandas as pd

from analysis import counties
from analysis.tables.boundaries import Boundaries

from . import Trial

SLOPES, NOISE = (0.3, 0.2, -0.2, 0.12, -0.12), 0.28
World = Callable[[np.random.Generator], pd.DataFrame]


def predictors(rng: np.random.Generator, rows: int, width: int) -> np.ndarray:
    """Standard normal, with a correlation of 0.3 between any two."""
    return 0.7**0.5 * rng.normal(size=(rows, width)) + 0.3**0.5 * rng.normal(size=(rows, 1))


def as_table(x: np.ndarray, log_rate: np.ndarray, n_areas: int) -> pd.DataFrame:
    """Rows run through the areas, year after year."""
    year, area = np.divmod(np.arange(len(x)), n_areas)
    table = pd.DataFrame(x).add_prefix("x")
    return table.assign(county=area + 1, year=2000 + year, crime_rate=30 * np.exp(log_rate))


def noise(rng: np.random.Generator, rows: int = 90, width: int = 22) -> pd.DataFrame:
    return as_table(np.exp(predictors(rng, rows, width) / 2), rng.normal(0, NOISE, rows), rows)


def five_real(rng: np.random.Generator) -> pd.DataFrame:
    x = predictors(rng, 90, 22)
    return as_table(np.exp(x / 2), x[:, :5] @ SLOPES + rng.normal(0, NOISE, 90), 90)


def flawed(rng: np.random.Generator) -> pd.DataFrame:
    """Small areas' rates are wilder, tails are long, flags are rare and some cells are empty."""
    z = predictors(rng, 90, 22)
    x = np.column_stack([np.exp(z[:, :18]), z[:, 18:] > 1.6])
    x[rng.random(x.shape) < 0.02] = np.nan
    return as_table(x, NOISE * np.exp(-z[:, 0] / 2) * rng.standard_t(4, 90), 90)


def trending(rng: np.random.Generator) -> pd.DataFrame:
    """50 areas over 6 years. Everything differs by area and drifts with the years, unrelatedly."""
    lasting, drift = np.tile(predictors(rng, 50, 13), (6, 1)), np.repeat(np.arange(6), 50)[:, None]
    z = lasting + 0.4 * drift * rng.normal(size=13) + 0.3 * rng.normal(size=(300, 13))
    return as_table(
        z[:, :12], np.tile(rng.normal(0, NOISE, 50), 6) + NOISE * (z - lasting)[:, 12], 50
    )


@cache
def grid() -> tuple[Boundaries, np.ndarray]:
    """100 areas laid like bricks, and the matrix that smooths noise by an autoregression of 0.7."""
    brick = np.array([(0, 0), (2, 0), (2, 1), (0, 1), (0, 0)], float)
    shapes = [[1000 * (brick + (2 * (at % 20) + at // 20 % 2, at // 20))] for at in range(100)]
    labels = pd.DataFrame({"county": np.arange(1, 101).astype(str)})
    boundaries, touch = Boundaries("grid", shapes, labels), np.zeros((100, 100))
    touch[*boundaries.touching().T] = 1
    touch += touch.T
    return boundaries, np.linalg.inv(np.eye(100) - 0.7 * touch / touch.sum(axis=1)[:, None])


def smooth(rng: np.random.Generator, width: int = 1, slope: float = 0) -> pd.DataFrame:
    z = grid()[1] @ rng.normal(size=(100, width + 1))
    return as_table(z[:, 1:], NOISE * (z[:, 0] + slope * z[:, 1]), 100)


def study(world: World, seed: int, folds: int = 2, mapped: bool = False) -> counties.Ladder:
    """Findings don't depend on the ladder's folds, so most trials save time with two."""
    table = world(np.random.default_rng(seed))
    areas = counties.load(table, boundaries=grid()[0] if mapped else None)
    return counties.compare_models(areas, folds=folds, seed=seed)


def false_finding(world: World, seed: int, real: int = 0, mapped: bool = False) -> bool:
    findings = counties.explain(study(world, seed, mapped=mapped)).findings
    return bool(set(findings) - {f"x{at}" for at in range(real)})


def real_findings(world: World, seed: int, real: int, mapped: bool = False) -> int:
    findings = counties.explain(study(world, seed, mapped=mapped)).findings
    return len(set(findings) & {f"x{at}" for at in range(real)})


def covered(seed: int) -> float:
    slopes = counties.explain(study(noise, seed)).regression.coefficients()[1:]
    return ((slopes["low"] < 0) & (slopes["high"] > 0)).mean()


def beats_the_mean(world: World, seed: int) -> bool:
    return study(world, seed, folds=10).best != "the mean"


def needs_a_predictor(seed: int) -> bool:
    return counties.drop_each(study(noise, seed, folds=10)).changes["clear"].any()


def views_differ(seed: int) -> bool:
    areas = counties.load(trending(np.random.default_rng(seed)))
    return (counties.compare_years(areas).gaps > 1).any()


def _false(world: str, run: Callable[[int], bool], quick: int = 0, most: float = 0.05) -> Trial:
    return Trial(
        "A predictor goes with crime",
        world,
        "False",
        run,
        200 if quick else 100,
        quick,
        at_most=most,
    )


NOISE_WORLD, REAL_WORLD = "90 areas, 22 noise predictors", "5 real predictors of 22"
TRIALS = [
    _false(NOISE_WORLD, partial(false_finding, noise), quick=8),
    _false(REAL_WORLD, partial(false_finding, five_real, real=5)),
    _false("Noise with long tails, rare flags and gaps", partial(false_finding, flawed)),
    _false(
        "30 areas, 40 noise predictors", partial(false_finding, partial(noise, rows=30, width=40))
    ),
    _false("50 areas by 6 years, with unrelated trends", partial(false_finding, trending)),
    _false("Two unrelated smooth maps", partial(false_finding, smooth, mapped=True), 10, most=0.08),
    _false(
        "11 unrelated smooth maps", partial(false_finding, partial(smooth, width=10), mapped=True)
    ),
    Trial(
        "A predictor goes with crime",
        REAL_WORLD,
        "Found, of 5",
        partial(real_findings, five_real, real=5),
        200,
        6,
        at_least=3.3,
    ),
    Trial(
        "A predictor goes with crime",
        "Two related smooth maps",
        "Found",
        partial(real_findings, partial(smooth, slope=0.4), real=1, mapped=True),
        100,
        at_least=0.8,
    ),
    Trial("A 95% interval", NOISE_WORLD, "Covers", covered, 100, at_least=0.95),
    Trial(
        "A model beats the mean",
        NOISE_WORLD,
        "False",
        partial(beats_the_mean, noise),
        100,
        at_most=0.05,
    ),
    Trial(
        "A model beats the mean",
        REAL_WORLD,
        "Found",
        partial(beats_the_mean, five_real),
        100,
        at_least=0.9,
    ),
    Trial(
        "The model needs a predictor", NOISE_WORLD, "False", needs_a_predictor, 100, at_most=0.05
    ),
    Trial(
        "Between and within differ", "Unrelated trends", "False", views_differ, 100, at_most=0.05
    ),
]
