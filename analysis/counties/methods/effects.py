"""The difference in the target that goes with each predictor, and which of them are findings.

Choosing terms by the data and then testing them on it finds effects in noise. So the model that is
read keeps every predictor, and its p-values are adjusted for their number.
"""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from analysis.counties.data.areas import AreaTable
from analysis.counties.methods.fitting import Rung
from analysis.counties.methods.formula import parse_formula
from analysis.counties.methods.overlap import is_crowded, without_determined
from analysis.counties.methods.regression import LEVEL, Design, Estimates, LinearFit, holm
from analysis.counties.methods.spatial import neighbouring_rows
from analysis.counties.methods.terms import (
    Response,
    Term,
    columns_of,
    design,
    logged_terms,
    prepared,
)
from analysis.models.arrays import Array
from analysis.models.threads import serial_blas
from analysis.runtime.cache import cached

EVERY_PREDICTOR = "every predictor"
# A form must beat the usual one by this much log-likelihood, which chance hardly ever gives.
DECISIVE = 5
HIGH_INFLATION = 10


@dataclass(frozen=True, eq=False)
class Model:
    """`spans` has a low and a high value of each predictor, and `steps` the change in the terms.

    The design's columns are the `terms`, and then any years. `tested` counts the predictors that
    were tried. If the table was too `crowded` for them all, the terms are a few of them.
    """

    areas: AreaTable
    name: str
    response: Response
    terms: list[Term]
    design: Design
    spans: pd.DataFrame
    steps: Array
    tested: int
    crowded: bool

    @property
    def level(self) -> float:
        """An interval for a chosen term is wide enough to hold for all that might have been."""
        return LEVEL / self.tested if self.crowded else LEVEL

    def differences(self, fit: LinearFit) -> pd.DataFrame:
        """The change in the target over each predictor's span; a share, if the target is logged."""
        found = fit.effects(self.steps, list(self.spans.index), self.level)
        found["rank"] = found["estimate"].abs().rank(method="first", ascending=False)
        if self.response.logged:
            sizes = ["estimate", "low", "high"]
            found[sizes] = np.expm1(found[sizes].clip(upper=100))
        adjusted = holm(found["p"], self.tested)
        return found.assign(adjusted_p=adjusted, clear=adjusted < LEVEL)


@dataclass(frozen=True, eq=False)
class Explanation:
    """`inflation` is each term's variance inflation. `determined` predictors were left out."""

    model: Model
    estimates: Estimates
    differences: pd.DataFrame
    inflation: pd.Series
    determined: list[str]


def findings_in(differences: pd.DataFrame) -> list[str]:
    """The clear predictors, the largest difference first."""
    return list(differences["rank"][differences["clear"]].sort_values().index)


def design_of(areas: AreaTable, response: Response, terms: list[Term], years: bool) -> Design:
    """With `years`, what all areas share in a year, such as a trend, is no predictor's effect."""
    names, labels = columns_of(terms), list(map(str, terms))
    columns = design(terms, names, prepared(areas, names))
    if years and areas.n_years > 1:
        flags = pd.get_dummies(areas.year, areas.year_name, " ", drop_first=True, dtype=float)
        columns, labels = np.vstack([columns, flags.T]), [*labels, *flags]
    return Design(columns, labels, response.of(areas.y), areas.codes, neighbouring_rows(areas))


@cached
@serial_blas()
def explain_rung(areas: AreaTable, rung: Rung | None, years: bool) -> Explanation:
    """Fit all of the rung's terms or, with no rung, one for each predictor."""
    rung = rung or _likeliest_form(without_determined(areas))
    terms, tested = list(rung.terms), len(columns_of(rung.terms))
    rows = design_of(areas, rung.response, terms, years)
    crowded = is_crowded(areas, len(terms))
    if crowded:
        kept = _enter_clear_terms(rows, len(terms), tested, areas.n_areas // 4)
        rows = rows.terms([*kept, *range(len(terms), len(rows.names))])
        terms = [terms[at] for at in kept]

    names = columns_of(terms)
    quantiles = np.quantile(prepared(areas, names), np.linspace(0, 1, 5), axis=0, method="nearest")
    lowest, low, middle, high, highest = quantiles
    ends = np.where(high > low, [low, high], [lowest, highest])
    # Row i moves predictor i to one end of its span, and leaves the others at their medians.
    before, after = (
        design(terms, names, np.where(np.eye(len(names)), end, middle)) for end in ends
    )
    steps = np.pad((after - before).T, [(0, 0), (0, len(rows.names) - len(terms))])
    spans = pd.DataFrame(ends.T, names, ["low", "high"])

    fit = LinearFit(rows)
    model = Model(areas, rung.name, rung.response, terms, fit.design, spans, steps, tested, crowded)
    estimates = fit.estimates(model.level)
    estimates = replace(estimates, terms=estimates.terms[: len(terms) + 1])
    left_out = [name for name in areas.predictors if name not in columns_of(rung.terms)]
    determined = left_out if rung.name == EVERY_PREDICTOR else []
    inflation = variance_inflation(model, fit)
    return Explanation(model, estimates, model.differences(fit), inflation, determined)


def variance_inflation(model: Model, fit: LinearFit) -> pd.Series:
    """A predictor's own log doesn't count against it: the two are only ever read together."""
    terms = [model.terms[at] for at in fit.kept if at < len(model.terms)]
    first = np.flatnonzero(~pd.Series([tuple(term.columns) for term in terms]).duplicated())
    standard = fit.standard[:, first + 1]
    inflation = np.linalg.inv(standard.T @ standard / len(standard)).diagonal()
    return pd.Series(inflation, [str(terms[at]) for at in first])


def _likeliest_form(areas: AreaTable) -> Rung:
    """Settle the logs without fishing among them.

    A predictor is logged if that makes it more symmetric, which the target has no say in, unless
    logging all or none fits decisively better. The target is logged if that is the likelier.
    """
    levels, logs = tuple(map(Term, areas.predictors)), logged_terms(areas)
    table = prepared(areas, areas.predictors)
    skews = [
        pd.DataFrame(design(t, areas.predictors, table).T).skew().abs() for t in (levels, logs)
    ]
    usual = tuple(
        pair[evener] for *pair, evener in zip(levels, logs, skews[1] < skews[0], strict=True)
    )
    responses = dict.fromkeys([Response(areas.target), Response.log_if_possible(areas)])

    scores = {}
    for terms in dict.fromkeys([usual, levels, logs]):
        columns = design_of(areas, Response(areas.target), list(terms), years=True).columns
        columns = columns[len(terms) :] if is_crowded(areas, len(terms)) else columns
        for response in responses:
            y = response.of(areas.y)
            fit = LinearFit(Design(columns, [], y, areas.codes))
            # The log's Jacobian puts both responses on the target's own scale.
            likelihood = -len(y) / 2 * np.log(max(fit.variance, 1e-30 * y.var()))
            likelihood -= y.sum() * response.logged
            scores[response, terms] = likelihood + DECISIVE * (terms == usual)
    return Rung(EVERY_PREDICTOR, *max(scores, key=scores.__getitem__), "all")


def _enter_clear_terms(rows: Design, n_terms: int, tested: int, most: int) -> list[int]:
    """Forward selection, for as long as the strongest term left is clear among all tested."""
    kept, years = list[int](), list(range(n_terms, len(rows.names)))
    while len(kept) < most:
        basis = LinearFit(replace(rows.terms([*kept, *years]), neighbours=None)).basis
        both = np.vstack([rows.columns[:n_terms], rows.y])
        rest = both - both @ basis @ basis.T
        sizes = np.linalg.norm(rest, axis=1)
        sizes[sizes <= 1e-6 * np.linalg.norm(both, axis=1)] = np.inf
        strongest = int(np.abs(rest[:-1] @ rest[-1] / sizes[:-1]).argmax())
        trial = LinearFit(rows.terms([*kept, *years, strongest]))
        if not trial.last_p() * tested < LEVEL:
            return kept or [strongest]
        kept.append(strongest)
    return kept


@serial_blas()
def estimate_formula(areas: AreaTable, formula: str) -> Estimates:
    response, terms = parse_formula(formula, areas)
    return LinearFit(design_of(areas, response, list(terms), years=False)).estimates()
