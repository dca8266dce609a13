"""Cross-validation folds, held as one fold number for each row."""

import copy
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from analysis.runtime.errors import InputError
from analysis.runtime.seeds import derive_seed

Rows = NDArray[np.intp]


def deal_folds(n_rows: int, n_folds: int, seed: Any, strata: ArrayLike | None = None) -> Rows:
    """Shuffle the rows and deal them out like cards, one stratum after another."""
    if n_folds < 2:
        raise ValueError(f"Cross-validation needs at least 2 folds, not {n_folds}.")
    random = seed if isinstance(seed, np.random.RandomState) else np.random.RandomState(seed)
    order = random.permutation(n_rows)
    if strata is not None:
        order = order[np.argsort(np.asarray(strata)[order], kind="stable")]
    folds = np.empty(n_rows, np.intp)
    folds[order] = np.arange(n_rows) % n_folds
    return folds


def splits(folds: NDArray[Any]) -> list[tuple[Rows, Rows]]:
    """The training and held-out rows of each fold; scikit-learn takes this as `cv`."""
    return [(np.flatnonzero(folds != k), np.flatnonzero(folds == k)) for k in np.unique(folds)]


def resolve_splits(
    cv: Any, X: Any, y: NDArray[Any], seed: int, groups: ArrayLike | None = None
) -> list[tuple[Rows, Rows]]:
    """A classifier's splits, from a fold for each row or from anything that is a `cv`."""
    from sklearn.model_selection import check_cv

    if hasattr(cv, "__len__") and len(cv) and np.isscalar(next(iter(cv))) and not np.isscalar(cv):
        if len(cv) != len(y):
            raise InputError(f"There are {len(y):,} training rows, but folds for {len(cv):,}.")
        cv = splits(np.asarray(cv))
    try:
        splitter = copy.deepcopy(check_cv(cv, y, classifier=True))
        if getattr(splitter, "random_state", 0) is None:
            splitter.random_state = derive_seed(seed, "folds")
        rows = np.arange(len(y))  # Indexing it turns a mask into row numbers, and checks them.
        found = [(rows[train], rows[test]) for train, test in splitter.split(X, y, groups)]
    except (ValueError, IndexError) as error:
        raise InputError(f"The folds can't split the training rows: {error}") from None

    found = [(train, test) for train, test in found if len(test)]
    if not found:
        raise InputError("The folds hold out no row.")
    for number, (train, test) in enumerate(found, start=1):
        if np.isin(test, train).any():
            raise InputError(f"Split {number} fits on rows that it also holds out.")
        if not len(train) or (y[train] == y[train[0]]).all():
            raise InputError(f"Split {number} leaves a class out of the fit. Use StratifiedKFold.")
    return found
