"""The report's opening: its settings, checked before any long work, and its two files."""

from analysis import display
from analysis.runtime.inputs import Inputs
from analysis.runtime.report import Report
from analysis.series.data.crimes import Crimes, read_crimes
from analysis.series.data.known import KnownSeries, read_offenders
from analysis.series.data.simulate import simulate
from analysis.series.methods.candidates import MAX_TOP, check_top
from analysis.series.methods.homework import homework_names
from analysis.series.methods.models import check_prior
from analysis.series.methods.search import combining_rule

FILES = {"crimes": "crimes.csv", "offenders": "offenders.csv"}
INPUTS = Inputs(
    FILES,
    lambda given: dict(zip(FILES, simulate(given["seed"]), strict=True)),
    {"top": (1, MAX_TOP)},
)
READING = ("mo", "units", "columns", "where", "since", "until", "read")


def load(report: Report) -> tuple[Crimes, KnownSeries]:
    """The user's files, the data folder's, or a simulated sample."""
    given = report.parameters
    found = INPUTS.find(report)
    combining_rule(given["combine"])
    check_prior(given["prior"])
    crimes = read_crimes(found["crimes"], **{name: given[name] for name in READING})
    known = read_offenders(found["offenders"], crimes, columns=given["columns"], read=given["read"])
    check_top(given["top"], known)
    if given["homework"]:
        homework_names(crimes)
    return crimes, known


def header(report: Report, crimes: Crimes) -> display.Prose:
    remedy = display.prose("For your own, add `-P crimes:FILE -P offenders:FILE`.")
    unit = display.prose("Places: {}, in {}", display.listing(crimes.places.columns), crimes.unit)
    return display.header(report, remedy=remedy, notes=[unit])
