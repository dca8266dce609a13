"""The ladder of models, from one predictor to an elastic net, compared out of fold."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from analysis.counties.data.areas import AreaTable
from analysis.counties.methods.effects import explain_rung
from analysis.counties.methods.fitting import Rung
from analysis.counties.methods.formula import parse_formula
from analysis.counties.methods.regression import goodness_of_fit
from analysis.counties.methods.terms import Response, Term, logged_terms
from analysis.counties.methods.validation import area_folds, fits, out_of_fold, rmse, rmse_error
from analysis.models.folds import Rows
from analysis.models.threads import serial_blas
from analysis.runtime.cache import cached
from analysis.runtime.errors import InputError

MEAN, YOURS, SPARE_ROWS = "the mean", "your formula", 3
# Of several models, one often beats the mean by luck, but seldom by this many standard errors.
CLEAR_LEAD = 2


@dataclass(frozen=True, eq=False)
class Comparison:
    """`scores` has a row for each model, and `predicted` a column of out-of-fold predictions.

    Apart from the two cv columns, `scores` describes the fit to all the rows. `baseline` is the
    mean's cross-validated RMSE. `close` are the models within two standard errors of the `best`,
    and `skipped` those with too many terms.
    """

    areas: AreaTable
    rungs: dict[str, Rung]
    scores: pd.DataFrame
    predicted: pd.DataFrame
    baseline: float
    best: str
    close: list[str]
    skipped: list[str]
    folds: Rows
    seed: int


def standard_rungs(areas: AreaTable) -> list[Rung]:
    plain, logged = Response(areas.target), Response.log_if_possible(areas)
    levels, logs = tuple(map(Term, areas.predictors)), logged_terms(areas)
    rungs = [
        Rung(MEAN, plain, levels[:1], "mean"),
        Rung("best single predictor", plain, levels, "one"),
        Rung("top two", plain, levels, "two"),
        Rung("all predictors", plain, levels, "all"),
        Rung("backward elimination", plain, levels, "backward"),
        Rung("unlogged elastic net", plain, levels, "net"),
    ]
    if logged.logged:
        rungs.append(Rung("log-log", logged, logs, "all"))
    if logged.logged or logs != levels:
        rungs.append(Rung("elastic net", logged, logs, "net"))
    if logs != levels:
        rungs.append(Rung("curved elastic net", logged, tuple(dict.fromkeys(logs + levels)), "net"))
    return [rung for rung in rungs if len(levels) > 1 or rung.method != "two"]


@cached
def compare_rungs(areas: AreaTable, formula: str, folds: int, seed: int) -> Comparison:
    rungs, fold = standard_rungs(areas), area_folds(areas, folds, seed)
    if formula.strip():
        rungs.append(Rung(YOURS, *parse_formula(formula, areas), "all"))
    most_terms = len(areas) - np.bincount(fold).max() - SPARE_ROWS
    skipped = [rung.name for rung in rungs if rung.method == "all" and len(rung.terms) > most_terms]
    if YOURS in skipped:
        raise InputError(
            f"The formula has {len(rungs[-1].terms)} terms, and the rows of {areas.file} can "
            f"support at most {most_terms}. Remove some."
        )
    rungs = [rung for rung in rungs if rung.name not in skipped]
    y, codes = areas.y, areas.codes
    with serial_blas():
        predicted = out_of_fold(areas, rungs, fold, seed)
        scores = _training_scores(areas, rungs, seed)
    errors = {name: each - y for name, each in predicted.items()}
    scores["cv_rmse"] = [rmse(each) for each in errors.values()]
    scores["cv_se"] = [rmse_error(codes, each) for each in errors.values()]

    baseline, rivals = rmse(errors[MEAN]), scores["cv_rmse"][scores["terms"] > 0]
    beats_the_mean = any(
        baseline - error > CLEAR_LEAD * rmse_error(codes, errors[name], errors[MEAN])
        for name, error in rivals.items()
    )
    if not beats_the_mean and rivals.min() < baseline:
        # A few large errors make any lead uncertain. A finding shows that it is real all the same.
        beats_the_mean = explain_rung(areas, None, years=True).differences["clear"].any()
    best = str(rivals.idxmin()) if beats_the_mean else MEAN
    least = errors.pop(best)
    close = [
        name
        for name, other in errors.items()
        if rmse(other) - rmse(least) <= 2 * rmse_error(codes, other, least)
    ]
    by_name, frame = {rung.name: rung for rung in rungs}, pd.DataFrame(predicted)
    return Comparison(areas, by_name, scores, frame, baseline, best, close, skipped, fold, seed)


def _training_scores(areas: AreaTable, rungs: list[Rung], seed: int) -> pd.DataFrame:
    """R² and AIC as statsmodels defines them, with a net's effective number of terms."""
    everything, rows = np.arange(len(areas)), {}
    for rung, fit, _, columns in fits(areas, rungs, [(everything, everything)], seed):
        residuals = fit.scores(columns, fit.weights)[1]
        uses = [str(rung.terms[at]) for at in fit.used]
        goodness = goodness_of_fit(fit.problem.y, residuals, fit.degrees_of_freedom() + 1)
        rows[rung.name] = {"response": str(rung.response), "uses": uses, "terms": len(uses)}
        rows[rung.name] |= goodness
    return pd.DataFrame.from_dict(rows, orient="index").rename_axis("name")
