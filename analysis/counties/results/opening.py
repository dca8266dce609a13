"""The report's opening: its files, and what the North Carolina columns mean."""

from pathlib import Path

import pandas as pd

from analysis import display
from analysis.counties.data.north_carolina import SOURCE, meanings, north_carolina
from analysis.counties.results.areas import Areas
from analysis.counties.results.chosen import Chosen
from analysis.counties.results.ladder import Ladder
from analysis.runtime.inputs import Inputs
from analysis.runtime.report import Report

INPUTS = Inputs({"data": "counties.csv"}, lambda _: {"data": north_carolina()}, sample_is_real=True)


def find_data(report: Report) -> Path | pd.DataFrame:
    """The table that a running report studies.

    Parameters
    ----------
    report : Report

    Returns
    -------
    Path or DataFrame
        The user's file, the data folder's, or else the North Carolina panel, which is real data.
    """
    return INPUTS.find(report)["data"]


def in_brief(areas: Areas, ladder: Ladder, model: Chosen) -> display.Prose:
    """The first page: the findings in plain words, their picture, and what they rest on.

    Parameters
    ----------
    areas : Areas
    ladder : Ladder
    model : Chosen

    Returns
    -------
    Prose
    """
    caution = "All of this is association. None of it shows that a change would change crime."
    prediction = display.prose("{ladder} {caution}", ladder=ladder.summary(), caution=caution)
    findings = [model.summary(), model.reading(most=3), prediction]
    brief = display.callout("In brief", *findings, kind="note")
    return display.paragraphs(brief, model.plot(), areas.coverage())


def header(report: Report) -> display.Prose:
    """The lines under the report's title.

    Parameters
    ----------
    report : Report

    Returns
    -------
    Prose
        The files and filters, or the North Carolina panel's source.
    """
    return display.header(report, notes=[] if "data" in report.inputs else [SOURCE])


def glossary(areas: Areas) -> display.Prose:
    """What the columns mean, if they are the North Carolina study's.

    Parameters
    ----------
    areas : Areas

    Returns
    -------
    Prose
        A table of meanings. It is empty for any other columns.
    """
    if not (known := meanings(areas.values)):
        return display.Prose("")
    frame = pd.DataFrame(known.items(), columns=["Column", "Meaning"])
    return display.Table(frame, "What the North Carolina columns mean.").markdown
