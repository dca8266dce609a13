"""The crime linkage homework: which pairs of crimes share an offender?"""

from analysis.linkage.data.simulate import simulate
from analysis.linkage.results.contest import Contest, compare
from analysis.linkage.results.forest import ForestFit, fit_forest
from analysis.linkage.results.holdouts import Holdouts, repeat_holdout
from analysis.linkage.results.opening import find_data, header
from analysis.linkage.results.pairs import Pairs, load
from analysis.linkage.results.penalized import PenalizedFit, fit_penalized
from analysis.linkage.results.roc import TrainingRoc, training_roc
from analysis.linkage.results.shift import Shift, measure_shift

__all__ = [
    "Contest",
    "ForestFit",
    "Holdouts",
    "Pairs",
    "PenalizedFit",
    "Shift",
    "TrainingRoc",
    "compare",
    "find_data",
    "fit_forest",
    "fit_penalized",
    "header",
    "load",
    "measure_shift",
    "repeat_holdout",
    "simulate",
    "training_roc",
]
