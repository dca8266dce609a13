"""Predictors that the others determine, and so can't move while those are held alike."""

from dataclasses import replace

import numpy as np

from analysis.counties.data.areas import AreaTable
from analysis.counties.data.parts import is_population
from analysis.counties.methods.fitting import independent
from analysis.counties.methods.terms import Term, design, logged_terms, prepared

TERMS_AN_AREA, SPARE_AREAS, LEAST_OWN_SHARE = 0.75, 5, 1e-3


def is_crowded(areas: AreaTable, terms: int) -> bool:
    """Whether there are too few areas to estimate so many terms at once."""
    return terms > min(TERMS_AN_AREA * areas.n_areas, areas.n_areas - SPARE_AREAS)


def without_determined(areas: AreaTable) -> AreaTable:
    """The areas without predictors such as a sum beside its parts, or a count beside its rate.

    The population comes first, and then the smaller columns, so that sums and counts are what go.
    """
    names = areas.predictors
    if is_crowded(areas, len(names)):
        return areas
    table = prepared(areas, names)
    order = np.argsort(
        np.where(list(map(is_population, names)), -np.inf, np.median(table, axis=0)), kind="stable"
    )
    for terms in (tuple(map(Term, names)), logged_terms(areas)):
        columns = design(terms, names, table)
        columns -= columns.mean(axis=1, keepdims=True)
        columns /= np.maximum(np.linalg.norm(columns, axis=1, keepdims=True), 1e-300)
        order = independent(columns @ columns.T, order, least=LEAST_OWN_SHARE)
    return replace(areas, predictors=[names[at] for at in sorted(order)] or names)
