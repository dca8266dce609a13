"""With several years: differences between areas, against changes within them."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from analysis.counties.data.areas import AreaTable
from analysis.counties.methods.formula import parse_formula
from analysis.counties.methods.regression import Design, LinearFit
from analysis.counties.methods.terms import Response, columns_of, design, logged_terms
from analysis.models.arrays import Array
from analysis.models.folds import Rows
from analysis.models.threads import serial_blas
from analysis.runtime.cache import cached

SPARE_ROWS = 3


@dataclass(frozen=True, eq=False)
class TwoViews:
    """`between` and `within` have a row for each term, empty where it can't be estimated.

    `gaps` is how far apart a term's two estimates are, over their margin of error, largest first.
    """

    response: Response
    between: pd.DataFrame
    within: pd.DataFrame
    gaps: pd.Series
    n_years: int


@cached
@serial_blas()
def estimate_both_views(areas: AreaTable, formula: str) -> TwoViews:
    response, terms = Response.log_if_possible(areas), logged_terms(areas)
    if formula.strip():
        response, terms = parse_formula(formula, areas)
    names, labels, codes = columns_of(terms), list(map(str, terms)), areas.codes
    between = within = pd.DataFrame(np.nan, labels, ["estimate", "low", "high", "p"])
    if areas.n_years == 1:
        return TwoViews(response, between, within, pd.Series(), 1)

    columns = pd.DataFrame(design(terms, names, areas.without_strays(names).to_numpy()).T)
    columns = columns.where(np.isfinite(columns))
    # A gap takes its own area's mean, so that filling it makes no change within the area.
    columns = columns.fillna(columns.groupby(codes).transform("mean"))
    columns = columns.fillna(columns.median()).fillna(0)
    y = pd.DataFrame(response.of(areas.y))
    if areas.n_areas >= len(terms) + SPARE_ROWS:
        means, mean_y = (each.groupby(codes).mean().to_numpy().T for each in (columns, y))
        means = _without_rounding(means - means.mean(axis=1, keepdims=True), columns)
        fit = LinearFit(Design(means, labels, mean_y[0], np.arange(areas.n_areas)))
        between = fit.coefficients()[1:]
    if len(areas) >= areas.n_areas + areas.n_years + len(terms) + SPARE_ROWS:
        years = pd.get_dummies(areas.year, drop_first=True, dtype=float)
        stacked = np.vstack([_demeaned(years, codes), _demeaned(columns, codes)])
        fit = LinearFit(Design(stacked, [*years, *labels], _demeaned(y, codes)[0], codes))
        within = fit.coefficients()[-len(labels) :]

    margin = np.hypot(between["high"] - between["low"], within["high"] - within["low"]) / 2
    gaps = (between["estimate"] - within["estimate"]).abs() / margin
    gaps = gaps.dropna().sort_values(ascending=False)
    return TwoViews(response, between, within, gaps, areas.n_years)


def _demeaned(table: pd.DataFrame, codes: Rows) -> Array:
    return _without_rounding((table - table.groupby(codes).transform("mean")).to_numpy().T, table)


def _without_rounding(deviations: Array, table: pd.DataFrame) -> Array:
    """Zero the rows that hold only rounding error, which standardising would blow up."""
    real = deviations.std(axis=1) > 1e-9 * table.abs().max().to_numpy()
    return deviations * real[:, None]
