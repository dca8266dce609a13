"""From crime records to linked series and suspects."""

from analysis.series.data.crimes import Crimes, read_crimes
from analysis.series.data.known import KnownSeries, read_offenders
from analysis.series.data.simulate import simulate
from analysis.series.methods.measuring import evidence
from analysis.series.methods.scorer import Scorer
from analysis.series.methods.search import best_series
from analysis.series.methods.unsolved import Unsolved, compare_unsolved
from analysis.series.results.candidates import Candidates, rank_candidates
from analysis.series.results.clusters import Clusters, cluster
from analysis.series.results.findings import Findings
from analysis.series.results.homework import Homework, set_homework
from analysis.series.results.hotspots import HotSpots, hot_spots
from analysis.series.results.models import Models, fit_models
from analysis.series.results.opening import header, load, load_boundaries
from analysis.series.results.overview import Overview
from analysis.series.results.pairs import Pairs, make_pairs
from analysis.series.results.posterior import Posterior, link_probabilities
from analysis.series.results.repeats import NearRepeats, near_repeats
from analysis.series.results.sheets import CaseSheet, show_sheets
from analysis.series.results.validation import Validation, validate

__all__ = [
    "Candidates",
    "CaseSheet",
    "Clusters",
    "Crimes",
    "Findings",
    "Homework",
    "HotSpots",
    "KnownSeries",
    "Models",
    "NearRepeats",
    "Overview",
    "Pairs",
    "Posterior",
    "Scorer",
    "Unsolved",
    "Validation",
    "best_series",
    "cluster",
    "compare_unsolved",
    "evidence",
    "fit_models",
    "header",
    "hot_spots",
    "link_probabilities",
    "load",
    "load_boundaries",
    "make_pairs",
    "near_repeats",
    "rank_candidates",
    "read_crimes",
    "read_offenders",
    "set_homework",
    "show_sheets",
    "simulate",
    "validate",
]
