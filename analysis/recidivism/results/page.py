"""The report's opening, which finds its file and checks its settings, and its closing figures."""

from typing import Any

from analysis import display
from analysis.recidivism.data.cohorts import MAX_HORIZON
from analysis.recidivism.data.simulate import simulate
from analysis.recidivism.results.audit import Audit
from analysis.recidivism.results.features import SETS
from analysis.runtime.inputs import Inputs
from analysis.runtime.report import Report

INPUTS = Inputs(
    files={"data": "arrests.csv"},
    sample=lambda given: {"data": simulate(given["seed"], effect=given["effect"])},
    limits={
        "horizon_days": (1, MAX_HORIZON),
        "folds": (2, 20),
        "trees": (1, 5000),
        "effect": (-3, 3),
        "thresholds": (0, 1),
    },
)


def find_data(report: Report) -> Any:
    """Check the report's parameters, and find its records.

    Parameters
    ----------
    report : Report
        The running report.

    Returns
    -------
    pathlib.Path or pandas.DataFrame
        The user's file, the data folder's, or a simulated sample.
    """
    return INPUTS.find(report)["data"]


def header(report: Report) -> display.Prose:
    """The lines under the title: the file, the filters, and a banner over simulated data.

    Parameters
    ----------
    report : Report
        The running report.

    Returns
    -------
    Prose
    """
    remedy = "Its network effect is {effect:g}. For your own records, add `-P data:FILE`."
    return display.header(report, remedy=display.prose(remedy, **report.parameters))


def record_headline(report: Report, checks: Audit, fit: display.Result, models: Any) -> None:
    """Put the first cohort's size and scores at the top of the JSON, and pass on any warning.

    Parameters
    ----------
    report : Report
        The running report.
    checks : Audit
        From `audit`.
    fit : Evaluation or Unavailable
        From `evaluate`.
    models : mapping
        The models by name. If the cohort is too small for them, their AUCs are null.
    """
    if warning := checks.warning():
        report.tell(warning)
    scores = {"auc": {name: dict.fromkeys(models) for name in SETS}} | fit.figures()
    report.record(cohort_size=len(checks.cohorts[0]), **scores, audit=checks.figures())
