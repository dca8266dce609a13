"""Three ways to hold people out: folds of parties, later years, and the naive design."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from analysis.models.arrays import Array
from analysis.models.folds import deal_folds, splits
from analysis.models.metrics import auc
from analysis.recidivism.data.cohorts import Cohort
from analysis.recidivism.methods.centrality import measure
from analysis.recidivism.methods.features import assemble, period_starts
from analysis.recidivism.methods.fitting import Key, Split, fit_splits, pool
from analysis.recidivism.methods.scores import HONEST, Scores, nested
from analysis.runtime.seeds import derive_seed

FEWEST_PEOPLE, FEWEST_IN_CLASS, LATE_SHARE = 100, 20, 0.25


class Design(NamedTuple):
    """What a study fits: `frame` holds the features of the cohort's members."""

    cohort: Cohort
    frame: pd.DataFrame
    models: Mapping[str, Any]
    n_folds: int
    seed: int


def is_enough(y: Array) -> bool:
    return bool(len(y) >= FEWEST_PEOPLE and np.bincount(y, minlength=2).min() >= FEWEST_IN_CLASS)


def party_folds(design: Design) -> Array | None:
    """Deal out whole parties, so that the folds are alike in size and in outcome.

    Returns None if that leaves a fold empty, or too few of an outcome outside it.
    """
    y = design.cohort.y
    party = np.unique(design.cohort.members["party"], return_inverse=True)[1]
    sizes = np.bincount(party)
    strata = sizes * (sizes.max() + 1) + np.bincount(party, y)
    fold = deal_folds(len(sizes), design.n_folds, derive_seed(design.seed, "folds"), strata)[party]
    fewest = min(np.bincount(y[train], minlength=2).min() for train, _ in splits(fold))
    return fold if len(sizes) >= design.n_folds and fewest >= FEWEST_IN_CLASS // 2 else None


def cross_validate(design: Design, folds: Array) -> tuple[Scores, dict[str, Any], pd.DataFrame]:
    """The held-out scores, further figures of fit, and each feature's importance."""
    y, parties = design.cohort.y, design.cohort.members["party"].to_numpy()
    held_out = [Split(train, test, HONEST) for train, test in splits(folds)]
    everyone = Split(np.arange(len(y)), np.arange(len(y)))
    *fits, whole = fit_splits(design.frame, y, design.models, [*held_out, everyone], design.seed)
    unseen, seen = pool(fits, held_out), whole.probabilities
    figures = {
        "accuracy": nested({key: np.mean((p > 0.5) == y) for key, p in unseen.items()}),
        "training_accuracy": nested({key: np.mean((p > 0.5) == y) for key, p in seen.items()}),
        "training_auc": nested({key: auc(y, p) for key, p in seen.items()}),
        "majority_brier": y.var(),
        "majority_accuracy": max(y.mean(), 1 - y.mean()),
    }
    by_fold = pd.DataFrame([pd.Series(fit.auc_falls) for fit in fits if fit.auc_falls])
    falls = pd.DataFrame({"fall": by_fold.mean(), "error": by_fold.sem().fillna(0)})
    return Scores(y, parties, unseen, cross_validated=True), figures, falls


def later_split(cohort: Cohort) -> tuple[int, Split]:
    """The day that opens the last quarter, and a split that knows only outcomes settled by then."""
    days = cohort.members["day"].to_numpy()
    start = int(np.quantile(days, 1 - LATE_SHARE))
    settled = days + cohort.horizon_days < start
    return start, Split(np.flatnonzero(settled), np.flatnonzero(days >= start))


def score_split(design: Design, split: Split) -> Scores:
    y, parties = design.cohort.y, design.cohort.members["party"].to_numpy()
    [fitted] = fit_splits(design.frame, y, design.models, [split], design.seed)
    return Scores(y[split.test], parties[split.test], fitted.probabilities, cross_validated=False)


def naive_aucs(design: Design) -> dict[Key, float] | None:
    """Any later arrest counts, the network is the year's last, and the folds are random.

    Its BASELINE lacks the date, and its centralities are normalised. None if too few are left.
    """
    line, eligible = design.cohort.records.timeline, design.cohort.eligible
    y = eligible["wait"].notna().to_numpy(int)
    if not is_enough(y):
        return None

    def at_year_end(people: Array, days: Array) -> Array:
        ends = period_starts(days, 12, ahead=1) - 1
        return measure(line, people, ends, ends, normalised=True)

    frame = assemble(line, eligible, at_year_end).drop(columns="day")
    folds = deal_folds(len(y), design.n_folds, derive_seed(design.seed, "naive folds"), y)
    held_out = [Split(train, test) for train, test in splits(folds)]
    fits = fit_splits(frame, y, design.models, held_out, design.seed)
    return {key: auc(y, p) for key, p in pool(fits, held_out).items()}


def gains_over_baseline(areas: dict[Key, float]) -> dict[Key, float]:
    added = (key for key in areas if key[0] != "baseline")
    return {(name, model): areas[name, model] - areas["baseline", model] for name, model in added}
