"""With several years: differences between areas, against changes within them."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from analysis.counties.data.areas import AreaTable
from analysis.counties.methods.formula import parse_formula
from analysis.counties.methods.overlap import without_determined
from analysis.counties.methods.regression import LEVEL, Design, LinearFit
from analysis.counties.methods.spatial import neighbouring_rows
from analysis.counties.methods.terms import Response, Term, columns_of, design, logged_terms
from analysis.models.arrays import Array
from analysis.models.folds import Rows
from analysis.models.threads import serial_blas
from analysis.runtime.cache import cached

SPARE_ROWS = 3


@dataclass(frozen=True, eq=False)
class TwoViews:
    """`between` and `within` have a row for each term, empty where it can't be estimated.

    `gaps` is how far apart a term's two estimates are, largest first. Past 1, it is more than
    chance gives among so many terms. `seen_once` counts the areas that have one year only.
    """

    response: Response
    between: pd.DataFrame
    within: pd.DataFrame
    gaps: pd.Series
    n_years: int
    seen_once: int


@cached
@serial_blas()
def estimate_both_views(areas: AreaTable, formula: str) -> TwoViews:
    response, terms = Response.log_if_possible(areas), logged_terms(without_determined(areas))
    if formula.strip():
        response, terms = parse_formula(formula, areas)
    empty = pd.DataFrame(np.nan, list(map(str, terms)), ["estimate", "low", "high", "p"])
    if areas.year is None or areas.n_years == 1:
        return TwoViews(response, empty, empty, pd.Series(), 1, 0)

    # An area seen once shows no change, and must not count among the evidence for one.
    repeated = areas.keep(areas.year.groupby(areas.area).transform("nunique") > 1)
    fits = _between(areas, response, terms), _within(repeated, response, terms)
    between, within, wide_between, wide_within = (
        fit.coefficients(level)[-len(terms) :] if fit else empty
        for level in (LEVEL, LEVEL / len(terms))
        for fit in fits
    )
    margin = np.hypot(*(wide["high"] - wide["estimate"] for wide in (wide_between, wide_within)))
    gaps = (between["estimate"] - within["estimate"]).abs() / margin
    gaps = gaps.dropna().sort_values(ascending=False)
    return TwoViews(
        response, between, within, gaps, areas.n_years, areas.n_areas - repeated.n_areas
    )


def _between(areas: AreaTable, response: Response, terms: tuple[Term, ...]) -> LinearFit | None:
    if areas.n_areas < len(terms) + SPARE_ROWS:
        return None
    columns, y = _columns(areas, terms), pd.Series(response.of(areas.y))
    means, mean_y = (each.groupby(areas.codes).mean().to_numpy().T for each in (columns, y))
    means = _without_rounding(means - means.mean(axis=1, keepdims=True), columns)
    codes = np.arange(areas.n_areas)
    return LinearFit(Design(means, list(map(str, terms)), mean_y, codes, areas.neighbours))


def _within(areas: AreaTable, response: Response, terms: tuple[Term, ...]) -> LinearFit | None:
    spare_rows = len(areas) - areas.n_areas - areas.n_years - len(terms)
    if min(spare_rows, areas.n_areas) < SPARE_ROWS:
        return None
    years, codes = pd.get_dummies(areas.year, drop_first=True, dtype=float), areas.codes
    stacked = np.vstack([_demeaned(years, codes), _demeaned(_columns(areas, terms), codes)])
    y = _demeaned(pd.DataFrame(response.of(areas.y)), codes)[0]
    names = [*years, *map(str, terms)]
    return LinearFit(Design(stacked, names, y, codes, neighbouring_rows(areas)))


def _columns(areas: AreaTable, terms: tuple[Term, ...]) -> pd.DataFrame:
    names = columns_of(terms)
    columns = pd.DataFrame(design(terms, names, areas.without_strays(names).to_numpy()).T)
    columns = columns.where(np.isfinite(columns))
    # A gap takes its own area's mean, so that filling it makes no change within the area.
    columns = columns.fillna(columns.groupby(areas.codes).transform("mean"))
    return columns.fillna(columns.median()).fillna(0)


def _demeaned(table: pd.DataFrame, codes: Rows) -> Array:
    return _without_rounding((table - table.groupby(codes).transform("mean")).to_numpy().T, table)


def _without_rounding(deviations: Array, table: pd.DataFrame) -> Array:
    """Zero the rows that hold only rounding error, which standardising would blow up."""
    real = deviations.std(axis=1) > 1e-9 * table.abs().max().to_numpy()
    return deviations * real[:, None]
