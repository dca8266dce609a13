"""Cross-validation by area, with the stray rule and every selection inside the folds."""

from collections.abc import Iterator, Sequence

import numpy as np

from analysis.counties.data.areas import AreaTable
from analysis.counties.data.strays import StrayRule
from analysis.counties.methods.fitting import Fit, Rung, fit_rung
from analysis.counties.methods.terms import columns_of, design
from analysis.models.arrays import Array
from analysis.models.folds import Rows, deal_folds, splits
from analysis.runtime.errors import InputError
from analysis.runtime.seeds import derive_seed

USUAL_FOLDS, MAX_FOLDS = 10, 200
FEW_AREAS, FEW_ROWS, FEW_PREDICTORS = 100, 2000, 40


def area_folds(areas: AreaTable, folds: int, seed: int) -> Rows:
    """Each row's fold. 0 folds means one for each area of a small table, and else ten."""
    if folds and not 2 <= folds <= MAX_FOLDS:
        raise InputError(
            f"The parameter folds is {folds:,}; give 2 to {MAX_FOLDS}, or 0 to leave it open."
        )
    small = (
        areas.n_areas <= FEW_AREAS
        and len(areas) <= FEW_ROWS
        and len(areas.predictors) <= FEW_PREDICTORS
    )
    wanted = folds or (areas.n_areas if small else USUAL_FOLDS)
    return deal_folds(areas.n_areas, wanted, derive_seed(seed, "folds"))[areas.codes]


def fits(
    areas: AreaTable, rungs: Sequence[Rung], parts: Sequence[tuple[Rows, Rows]], seed: int
) -> Iterator[tuple[Rung, Fit, Rows, Array]]:
    """For each split and rung: the fit to the training rows, the other rows, and their terms."""
    names = columns_of(term for rung in rungs for term in rung.terms)
    table, y, codes = areas.values[names].to_numpy(), areas.y, areas.codes
    for train, test in parts:
        cleaned = StrayRule.learn(table[train], areas.clean).apply(table)
        tuning = derive_seed(seed, "tuning", codes[test].min())
        for rung in rungs:
            columns = design(rung.terms, names, cleaned)
            fit = fit_rung(rung, columns.take(train, axis=1), y[train], codes[train], tuning)
            yield rung, fit, test, columns[:, test]


def out_of_fold(
    areas: AreaTable, rungs: Sequence[Rung], folds: Rows, seed: int
) -> dict[str, Array]:
    """Each rung's prediction for each row, on the target's own scale."""
    predicted = {rung.name: np.empty(len(areas)) for rung in rungs}
    for rung, fit, test, columns in fits(areas, rungs, splits(folds), seed):
        predicted[rung.name][test] = rung.response.predict(*fit.scores(columns, fit.weights))
    return predicted


def rmse(errors: Array) -> float:
    return float(np.sqrt(np.square(errors).mean()))


def rmse_error(codes: Rows, errors: Array, baseline: Array | None = None) -> float:
    """The standard error over areas of an RMSE, or of its difference from a baseline's."""
    pull = np.zeros(len(errors))
    for sign, each in ((1, errors), (-1, baseline)):
        if each is not None and (size := rmse(each)):
            pull += sign * (np.square(each) - size**2) / (2 * size)
    return float(np.linalg.norm(np.bincount(codes, pull)) / len(errors))
