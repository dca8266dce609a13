"""The report's opening and close: its files, its banners and what it writes."""

from typing import Any

from analysis import display
from analysis.incidents.page import opening_notes
from analysis.narratives.data.corpus import Corpus
from analysis.narratives.data.simulate import simulate
from analysis.narratives.methods.groups import MAX_GROUPS
from analysis.narratives.methods.matches import check_query
from analysis.narratives.methods.privacy import mask
from analysis.narratives.results.index import Index
from analysis.runtime.inputs import Inputs
from analysis.runtime.report import Report
from analysis.text.keywords import MAX_K
from analysis.text.model import TextModel

LIMITS = {"k": (1, MAX_K), "groups": (2, MAX_GROUPS)}
JOINED = ("remarks", "calls", "offences")


def find_data(report: Report) -> dict[str, Any]:
    """Check the report's parameters, and find its tables.

    Parameters
    ----------
    report : Report

    Returns
    -------
    dict
        The tables to pass to `load`: the user's, the data folder's or a simulated one.
    """
    given = report.parameters
    if given["query"]:
        check_query(given["query"])
        # The JSON lists the parameters, and gets forwarded as the page does.
        given["query"] = mask(given["query"])
    report.will_write("features.csv", "similar.csv")
    files: dict[str, str | None] = {"data": "narratives.csv"}
    if any(given[name] for name in JOINED):
        files = dict.fromkeys([*JOINED, "data"])
    return Inputs(files, lambda given: {"data": simulate(given["seed"])}, LIMITS).find(report)


def header(
    report: Report, model: TextModel | None, reason: str, incidents: Corpus | None = None
) -> display.Prose:
    """The top of page 1: the files and the filters, and a banner if there is no model.

    Parameters
    ----------
    report : Report
    model, reason
        As `find_model` returns them.
    incidents : Incidents, optional
        Adds their number and dates, and which column played which role.

    Returns
    -------
    Prose
    """
    remedy = display.prose("To use your own narratives, add `-P data:FILE`.")
    notes = opening_notes(incidents.overview, "incident") if incidents else []
    opening = display.header(report, remedy=remedy, notes=notes)
    if model and report.parameters["model"]:
        report.note_input("model", model.files)
    report.record(model=model and {"name": model.name, "digest": model.digest})
    if model:
        return opening
    warning = f"With no text model, only exact and stemmed matches count. {reason}"
    banner = display.callout("No text model", display.Prose(report.tell(warning)))
    return display.paragraphs(opening, banner)


def write_files(report: Report, index: Index) -> None:
    """Write features.csv, similar.csv and KeyWords.json beside the pages.

    Parameters
    ----------
    report : Report
    index : Index
        An incident with no text gets a row of zeros in features.csv, and no matches.
    """
    features, incidents = index.whole_features, index.incidents.rows
    table = features.frame().reindex(incidents["text"], fill_value=0).round(4)
    table.insert(0, "incident", incidents["id"].array)
    report.write_csv("features.csv", table)
    report.write_csv("similar.csv", index.similar())
    report.write({"KeyWords.json": features.dictionary.json()}, editable=True)
