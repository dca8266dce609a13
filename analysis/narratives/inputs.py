"""The report's opening and close: its files, its model, its banners and what it writes."""

from typing import Any

from analysis import display
from analysis.narratives.groups import MAX_GROUPS
from analysis.narratives.matches import check_query
from analysis.narratives.ranking import Index
from analysis.narratives.simulate import simulate
from analysis.runtime.parameters import require_range
from analysis.runtime.report import Report
from analysis.text.keywords import MAX_K
from analysis.text.model import TextModel

LIMITS = {"seed": (0, 2**32 - 1), "k": (1, MAX_K), "groups": (2, MAX_GROUPS)}


def find_data(report: Report) -> dict[str, Any]:
    """The tables to pass to `load`: the user's, the data folder's or a simulated one."""
    given = report.parameters
    for name, limits in LIMITS.items():
        require_range(name, given[name], *limits)
    if given["query"]:
        check_query(given["query"])
    if any(given[name] for name in ("remarks", "calls", "offences")):
        return report.find_inputs(remarks=None, calls=None, offences=None, data=None)
    data = report.find_inputs(data="narratives.csv")["data"]
    return {"data": data or simulate(given["seed"])}


def header(report: Report, model: TextModel | None, reason: str) -> display.Prose:
    remedy = display.prose("To use your own narratives, add `-P data:FILE`.")
    report.record(model=model and {"name": model.name, "digest": model.digest})
    if model:
        return display.header(report, remedy=remedy, notes=[f"Text model: {model.name}"])
    warning = f"With no text model, only exact and stemmed matches count. {reason}"
    banner = display.callout("No text model", display.Prose(report.tell(warning)))
    return display.paragraphs(display.header(report, remedy=remedy), banner)


def write_files(report: Report, index: Index) -> None:
    """features.csv, similar.csv and KeyWords.json. An incident with no text has a row of zeros."""
    features, incidents = index.features, index.incidents.rows
    table = features.frame().reindex(incidents["text"], fill_value=0).round(4)
    table.insert(0, "incident", incidents["id"].array)
    report.write_csv("features.csv", table)
    report.write_csv("similar.csv", index.similar())
    report.write({"KeyWords.json": features.dictionary.json()})
