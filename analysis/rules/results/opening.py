"""The report's opening: its file, its settings and the lines under its title."""

from typing import Any

from analysis import display
from analysis.incidents.page import opening_notes
from analysis.rules.data.baskets import Baskets
from analysis.rules.data.sample import simulate
from analysis.rules.methods.screening import MAX_LENGTH
from analysis.rules.methods.thresholds import exact_share
from analysis.runtime.inputs import Inputs
from analysis.runtime.report import Report

INPUTS = Inputs(
    files={"data": "complaints.csv"},
    sample=lambda given: {"data": simulate(given.get("seed", 0))},
    limits={"max_length": (2, MAX_LENGTH), "top": (1, 16)},
)


def find_data(report: Report) -> tuple[Any, Any]:
    """Check the report's settings, and find its files.

    Parameters
    ----------
    report : Report

    Returns
    -------
    source, groups
        For `load`: the user's file, the data folder's or a simulated sample; and the offences'
        groups.
    """
    given = report.parameters
    for name in {"min_support", "min_confidence", "fdr"} & given.keys():
        exact_share(name, given[name])
    report.will_write("rules.csv", *["rules_by.csv"] * bool(given.get("by")))
    groups = "level" if given.get("groups") == "level" else report.find_file("groups")
    return INPUTS.find(report)["data"], groups or ""


def header(report: Report, baskets: Baskets | None = None) -> display.Prose:
    """The lines under the title.

    Parameters
    ----------
    report : Report
    baskets : Baskets, optional
        Adds the data's size, dates and columns.

    Returns
    -------
    Prose
    """
    remedy = display.prose("For your own export or baskets, add `-P data:FILE`.")
    notes = opening_notes(baskets.audit) if baskets and baskets.kinds else []
    return display.header(report, remedy=remedy, notes=notes)
