"""Predictors that the others determine, and so can't move while those are held alike."""

from dataclasses import replace

import numpy as np

from analysis.counties.data.areas import AreaTable
from analysis.counties.data.parts import is_population
from analysis.counties.methods.fitting import independent
from analysis.counties.methods.terms import Term, design, logged_terms, prepared
from analysis.models.arrays import Array

TERMS_AN_AREA, SPARE_AREAS, LEAST_OWN_SHARE = 0.75, 5, 1e-3
USUAL_SHARE = 0.8


def is_crowded(areas: AreaTable, terms: int) -> bool:
    """Whether there are too few areas to estimate so many terms at once."""
    return terms > min(TERMS_AN_AREA * areas.n_areas, areas.n_areas - SPARE_AREAS)


def without_determined(areas: AreaTable) -> AreaTable:
    """The areas without predictors such as a sum beside its parts, or a count beside its rate.

    The population comes first, whole numbers last and large after small, so sums and counts go.
    """
    names = areas.predictors
    if is_crowded(areas, len(names)):
        return areas
    table = prepared(areas, names)
    low, middle, high = np.quantile(table, [0.25, 0.5, 0.75], axis=0)
    is_count = ((table % 1 == 0).mean(axis=0) > 0.5).astype(int)
    order = np.lexsort((middle, np.where(list(map(is_population, names)), -1, is_count)))
    share = np.clip(2 * len(names) / len(table), USUAL_SHARE, 1)
    # A column that is mostly one value can't be judged without its few other rows.
    judged = left = order[high[order] > low[order]]
    for terms in (tuple(map(Term, names)), logged_terms(areas)) if len(judged) > 2 else ():
        columns = design(terms, names, table)
        usual = _unit_rows(columns[:, _usual_rows(columns[left], share)])
        left = independent(usual @ usual.T, left, least=LEAST_OWN_SHARE)
    gone = set(judged) - set(left)
    return replace(areas, predictors=[name for at, name in enumerate(names) if at not in gone])


def _usual_rows(columns: Array, share: float) -> np.ndarray:
    """A slip breaks a sum in its row, so that row lies far from the others. Each pass sharpens."""
    standard, rows = _unit_rows(columns), np.ones(columns.shape[1], bool)
    for _ in range(3):
        centred = standard - standard[:, rows].mean(axis=1, keepdims=True)
        gram = centred[:, rows] @ centred[:, rows].T + 1e-9 * np.eye(len(columns))
        distance = (centred * np.linalg.solve(gram, centred)).sum(axis=0)
        rows = distance <= np.quantile(distance, share)
    return rows


def _unit_rows(columns: Array) -> Array:
    centred = columns - columns.mean(axis=1, keepdims=True)
    return centred / np.maximum(np.linalg.norm(centred, axis=1, keepdims=True), 1e-300)
