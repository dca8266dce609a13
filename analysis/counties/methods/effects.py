"""One model's coefficients, and the difference in the target that goes with each predictor."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from analysis.counties.data.areas import AreaTable
from analysis.counties.methods.fitting import Rung, independent
from analysis.counties.methods.formula import parse_formula
from analysis.counties.methods.regression import LEVEL, Design, Estimates, LinearFit
from analysis.counties.methods.terms import Response, Term, columns_of, design, prepared
from analysis.counties.methods.validation import fits
from analysis.models.arrays import Array
from analysis.models.threads import serial_blas
from analysis.runtime.cache import cached


@dataclass(frozen=True, eq=False)
class Model:
    """`spans` has a low and a high value of each predictor, and `steps` the change in the terms."""

    areas: AreaTable
    name: str
    response: Response
    terms: list[Term]
    design: Design
    spans: pd.DataFrame
    steps: Array

    def differences(self, fit: LinearFit) -> pd.DataFrame:
        """The change in the target over each predictor's span; a share, if the target is logged."""
        found = fit.effects(self.steps, list(self.spans.index))
        if self.response.logged:
            sizes = ["estimate", "low", "high"]
            found[sizes] = np.expm1(found[sizes].clip(upper=100))
        return found.assign(clear=found["p"] < LEVEL)


@dataclass(frozen=True, eq=False)
class Explanation:
    model: Model
    estimates: Estimates
    differences: pd.DataFrame


@cached
@serial_blas()
def explain_rung(areas: AreaTable, rung: Rung, seed: int) -> Explanation:
    """Refit by least squares the terms that the rung keeps."""
    everything = np.arange(len(areas))
    _, fit, _, columns = next(fits(areas, [rung], [(everything, everything)], seed))
    names, used = columns_of(rung.terms), fit.used
    if fit.penalty:
        # Least squares needs rows to spare, so a crowded net's weakest terms are left out.
        strongest = used[np.argsort(-np.abs(fit.weights[used]), kind="stable")]
        kept = np.sort(independent(fit.problem.gram, strongest, len(areas) // 2))
        sources = [names.index(rung.terms[at].columns[0]) for at in kept]
        used = kept[np.argsort(sources, kind="stable")]
    terms, columns = [rung.terms[at] for at in used], np.clip(columns, fit.low, fit.high)[used]

    quantiles = np.quantile(prepared(areas, names), np.linspace(0, 1, 5), axis=0, method="nearest")
    lowest, low, middle, high, highest = quantiles
    ends = np.where(high > low, [low, high], [lowest, highest])
    moved = [np.where(np.eye(len(names)), end, middle) for end in ends]
    before, after = (np.clip(design(rung.terms, names, each), fit.low, fit.high) for each in moved)
    shown = [names.index(column) for column in columns_of(terms)]
    spans = pd.DataFrame(ends.T, names, ["low", "high"]).iloc[shown]

    rows = Design(columns, list(map(str, terms)), fit.problem.y, areas.codes)
    steps = (after - before)[used].T[shown]
    model, refit = (
        Model(areas, rung.name, rung.response, terms, rows, spans, steps),
        LinearFit(rows),
    )
    return Explanation(model, refit.estimates(), model.differences(refit))


@serial_blas()
def estimate_formula(areas: AreaTable, formula: str) -> Estimates:
    response, terms = parse_formula(formula, areas)
    names = columns_of(terms)
    columns = design(terms, names, prepared(areas, names))
    rows = Design(columns, list(map(str, terms)), response.of(areas.y), areas.codes)
    return LinearFit(rows).estimates()
