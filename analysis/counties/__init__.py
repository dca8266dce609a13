"""Crime rates by area: an audit, an exploration and a validated linear model."""

from analysis.counties.data.areas import Finding
from analysis.counties.data.north_carolina import north_carolina
from analysis.counties.results.areas import Areas, load
from analysis.counties.results.checks import Checks, check_model
from analysis.counties.results.chosen import Chosen, explain
from analysis.counties.results.exploration import Exploration, explore
from analysis.counties.results.groups import Groups, compare_groups
from analysis.counties.results.importance import Importance, drop_each
from analysis.counties.results.ladder import Ladder, compare_models
from analysis.counties.results.maps import Maps, map_areas
from analysis.counties.results.opening import find_data, glossary, header, in_brief
from analysis.counties.results.panel import Panel, compare_years
from analysis.counties.results.regression import Regression, fit_formula

__all__ = [
    "Areas",
    "Checks",
    "Chosen",
    "Exploration",
    "Finding",
    "Groups",
    "Importance",
    "Ladder",
    "Maps",
    "Panel",
    "Regression",
    "check_model",
    "compare_groups",
    "compare_models",
    "compare_years",
    "drop_each",
    "explain",
    "explore",
    "find_data",
    "fit_formula",
    "glossary",
    "header",
    "in_brief",
    "load",
    "map_areas",
    "north_carolina",
]
