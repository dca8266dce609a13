"""Repeated random hold-outs, the same for every model."""

from typing import Any

import numpy as np
from joblib import Parallel, delayed
from sklearn.base import clone

from analysis.models.arrays import Array
from analysis.runtime.cache import cached
from analysis.runtime.errors import InputError
from analysis.runtime.seeds import derive_seed

# With fewer of a class left to fit on, some fold of an inner cross-validation would have none.
FEWEST_TO_FIT = 2
MAX_REDRAWS = 100_000


def draw_holdouts(y: Array, repeats: int, size: int, seed: int) -> tuple[Array, int]:
    """Each repeat's held-out rows, and how many draws were redone for lack of a class."""
    totals = np.bincount(y, minlength=2)
    drawn, redraws = [], 0
    for repeat in range(repeats):
        random = np.random.default_rng(derive_seed(seed, "holdout", repeat))
        for _ in range(MAX_REDRAWS):
            rows = np.sort(random.choice(len(y), size, replace=False))
            held = np.bincount(y[rows], minlength=2)
            if held.min() > 0 and (totals - held).min() >= FEWEST_TO_FIT:
                break
            redraws += 1
        else:
            raise InputError(f"No hold-out of {size:,} rows leaves both classes on both sides.")
        drawn.append(rows)
    return np.array(drawn), redraws


def seeded(model: Any, seed: int) -> Any:
    """An unfitted copy of the model, with `seed` for every `random_state` that it left unset."""
    copy = clone(model)
    unset = [
        name
        for name, value in copy.get_params().items()
        if name.endswith("random_state") and value is None
    ]
    return copy.set_params(**dict.fromkeys(unset, seed))


@cached
def fit_and_predict(model: Any, X: Any, y: Array, new: Any, seed: int) -> Array:
    """The probabilities of new rows, from a copy of the model fitted on `X`."""
    fitted = seeded(model, derive_seed(seed, "final")).fit(X.copy(), y.copy())
    return fitted.predict_proba(new.copy())[:, 1]


@cached
def predict_held_out(
    model: Any, X: Any, y: Array, held_out: Any, seed: int, training: Any = None
) -> list[Array]:
    """For each set of rows, their probabilities from a fit to its `training` rows or the rest."""

    def predict(number: int, rows: Array) -> Array:
        rest = np.delete(np.arange(len(y)), rows) if training is None else training[number]
        fitted = seeded(model, derive_seed(seed, "fit", number))
        fitted.fit(X.take(rest, axis=0), y[rest])
        return fitted.predict_proba(X.take(rows, axis=0))[:, 1]

    run = Parallel(n_jobs=-1, prefer="threads")
    return run(delayed(predict)(number, rows) for number, rows in enumerate(held_out))
