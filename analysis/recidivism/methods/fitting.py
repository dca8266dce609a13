"""Fit each model to each feature set, on given splits of a cohort."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from joblib import Parallel, delayed

from analysis.models.arrays import Array
from analysis.models.holdout import seeded
from analysis.models.metrics import auc
from analysis.models.threads import serial_blas
from analysis.recidivism.methods.encoding import for_linear, for_trees, side_by_side
from analysis.recidivism.methods.features import feature_sets
from analysis.runtime.cache import cached
from analysis.runtime.seeds import derive_seed

Key = tuple[str, str]  # a feature set and a model


class Split(NamedTuple):
    train: Array
    test: Array
    shuffled_sets: Sequence[str] = ()  # the sets in which to measure importance


class Fitted(NamedTuple):
    probabilities: dict[Key, Array]
    auc_falls: dict[tuple[str, str, str], float]  # by set, model and feature


def pool(fits: Sequence[Fitted], splits: Sequence[Split]) -> dict[Key, Array]:
    """Each row's probability, from the fold that held it out."""
    order = np.argsort(np.concatenate([split.test for split in splits]))
    keys = fits[0].probabilities
    return {key: np.concatenate([fit.probabilities[key] for fit in fits])[order] for key in keys}


@cached
def fit_splits(
    frame: pd.DataFrame, y: Array, models: Mapping[str, Any], splits: Sequence[Split], seed: int
) -> list[Fitted]:
    with serial_blas():
        return Parallel(-1, require="sharedmem")(
            delayed(_fit_split)(frame, y, models, split, derive_seed(seed, "fit", number))
            for number, split in enumerate(splits)
        )


def _fit_split(
    frame: pd.DataFrame, y: Array, models: Mapping[str, Any], split: Split, seed: int
) -> Fitted:
    train, test, fitted = split.train, split.test, Fitted({}, {})
    shuffle = np.random.default_rng(seed).permutation(len(test))
    # A tree that draws only a constant column stops early. That would weaken BASELINE, which has
    # the fewest others, and so pass for a gain from the network.
    constant = frame.columns[frame.iloc[train].nunique(dropna=False) == 1]
    sets = {
        set_name: [label for label in labels if label not in constant] or labels
        for set_name, labels in feature_sets(frame).items()
    }
    for name, model in models.items():
        settings = model.get_params()
        is_trees = "min_samples_split" in settings or "min_samples_leaf" in settings
        blocks = {
            label: for_trees(column, train, y, seed) if is_trees else for_linear(column, train)
            for label, column in frame.items()
        }
        for set_name, labels in sets.items():
            # The splits already fill the cores.
            fit = seeded(model, seed).set_params(**{"n_jobs": 1} if settings.get("n_jobs") else {})
            fit.fit(side_by_side([blocks[label][train] for label in labels]), y[train])
            held = {label: blocks[label][test] for label in labels}
            fitted.probabilities[set_name, name] = intact = _predict(fit, held)
            if set_name in split.shuffled_sets and np.ptp(y[test]):
                area = auc(y[test], intact)
                for label in labels:
                    p = _predict(fit, held | {label: held[label][shuffle]})
                    fitted.auc_falls[set_name, name, label] = area - auc(y[test], p)
    return fitted


def _predict(fit: Any, blocks: Mapping[str, Any]) -> Array:
    return fit.predict_proba(side_by_side(list(blocks.values())))[:, 1]
