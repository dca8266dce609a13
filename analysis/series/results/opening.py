"""The report's opening: its settings, checked before any long work, and its files."""

from analysis import display
from analysis.incidents.page import opening_notes
from analysis.runtime.errors import InputError
from analysis.runtime.inputs import Inputs
from analysis.runtime.report import Report
from analysis.series.data.crimes import Crimes, read_crimes
from analysis.series.data.known import KnownSeries, read_offenders
from analysis.series.data.simulate import simulate
from analysis.series.methods.candidates import MAX_TOP, check_top
from analysis.series.methods.homework import homework_names
from analysis.series.methods.models import check_prior
from analysis.series.methods.search import combining_rule
from analysis.series.results.sheets import MAX_SHEETS
from analysis.tables.boundaries import Boundaries, read_boundaries

FILES = {"crimes": "crimes.csv", "offenders": "offenders.csv"}
INPUTS = Inputs(
    FILES,
    sample=lambda given: dict(zip(FILES, simulate(given["seed"]), strict=True)),
    limits={"top": (1, MAX_TOP), "sheets": (0, MAX_SHEETS)},
)
READING = ("mo", "units", "across_offences", "model", "columns", "where", "since", "until", "read")


def load(report: Report) -> tuple[Crimes, KnownSeries]:
    """Read the user's files, or the data folder's, or else simulate a sample.

    Parameters
    ----------
    report : Report

    Returns
    -------
    tuple of Crimes and KnownSeries
    """
    given = report.parameters
    found = INPUTS.find(report)
    combining_rule(given["combine"])
    check_prior(given["prior"])
    crimes = read_crimes(
        found["crimes"], **{name: given[name] for name in READING if name in given}
    )
    known = read_offenders(found["offenders"], crimes, columns=given["columns"], read=given["read"])
    check_top(given["top"], known)
    if given["homework"]:
        homework_names(crimes)
    return crimes, known


def load_boundaries(report: Report, crimes: Crimes) -> Boundaries | None:
    """Read the outlines that the parameter `boundaries` names, if it names any.

    Parameters
    ----------
    report : Report
    crimes : Crimes
        Some of them must lie within the outlines' bounds.

    Returns
    -------
    Boundaries or None
    """
    path = report.find_file("boundaries")
    if path is None:
        return None
    if isinstance(path, list):
        raise InputError("The parameter boundaries takes one file.")
    boundaries, places = read_boundaries(path), crimes.places.dropna().to_numpy()
    low, high = boundaries.bounds[:2], boundaries.bounds[2:]
    if not ((low <= places) & (places <= high)).all(axis=1).any():
        units = "degrees" if boundaries.in_degrees else "projected units"
        raise InputError(
            f"No crime lies within {boundaries.name}. Its outlines are in {units}, and the crimes "
            f"in {crimes.unit}. Export the outlines of the same area, in the crimes' coordinates."
        )
    return boundaries


def header(report: Report, crimes: Crimes) -> display.Prose:
    """The top of page 1: the files, their dates and size, and each column's role.

    Parameters
    ----------
    report : Report
    crimes : Crimes

    Returns
    -------
    Prose
    """
    remedy = display.prose("For your own, add `-P crimes:FILE -P offenders:FILE`.")
    *notes, roles = opening_notes(crimes.reading, "crime")
    roles = display.prose("{roles}. Places are in {unit}.", roles=roles, unit=crimes.unit)
    return display.header(report, remedy=remedy, notes=[*notes, roles])
