"""Fit any classifier on some rows and predict others, through the cache where that is safe."""

from copy import deepcopy
from typing import Any

import numpy as np
from sklearn.base import clone
from sklearn.utils.parallel import Parallel, delayed

from analysis.models.arrays import Array
from analysis.runtime.cache import cached
from analysis.runtime.errors import InputError
from analysis.runtime.fingerprint import is_keyable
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


def fit_and_predict(model: Any, X: Any, y: Array, new: Any, seed: int) -> Array:
    """The probabilities of new rows, from a copy of the model fitted on a copy of `X`."""
    return _recall_what_is_known(seeded(model, derive_seed(seed, "final")), X, y, new)


@cached
def predict_held_out(
    model: Any, X: Any, y: Array, held_out: Any, seed: int, training: Any = None
) -> list[Array]:
    """For each set of rows, their probabilities from a fit to its `training` rows or the rest."""
    # A model without a user's code is cached whole, by this function's decorator.
    fit = _fit_copies if is_keyable(model) else _recall_what_is_known

    def predict(number: int, rows: Array) -> Array:
        rest = np.delete(np.arange(len(y)), rows) if training is None else training[number]
        unfitted = seeded(model, derive_seed(seed, "fit", number))
        return fit(unfitted, X.take(rest, axis=0), y[rest], X.take(rows, axis=0))

    run = Parallel(n_jobs=-1, prefer="threads")
    return run(delayed(predict)(number, rows) for number, rows in enumerate(held_out))


def _fit_copies(model: Any, X: Any, y: Array, new: Any) -> Array:
    model.fit(deepcopy(X), y.copy())
    return np.asarray(model.predict_proba(deepcopy(new)))[:, 1]


_fit_or_recall = cached(_fit_copies)


def _recall_what_is_known(model: Any, X: Any, y: Array, new: Any) -> Array:
    """Run a pipeline up to its last step with a user's code. The rest is keyed on the numbers."""
    from sklearn.pipeline import Pipeline

    if type(model) is Pipeline:
        users_steps = [at for at, (_, step) in enumerate(model.steps) if not is_keyable(step)]
        cut = users_steps[-1] + 1 if users_steps else 0
        if 0 < cut < len(model):
            head, model, y = model[:cut], model[cut:], y.copy()
            X = head.fit_transform(X.copy(), y)
            new = new.copy()
            # Step by step: a pipeline would refuse a last step that keeps no sign of its fit.
            for _, step in head.steps:
                new = new if step in (None, "passthrough") else step.transform(new)
    return _fit_or_recall(model, X, y, new)
