"""The pairwise models, where there are links enough to train them."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from analysis.runtime.cache import cached
from analysis.runtime.errors import InputError
from analysis.series.data.crimes import Crimes
from analysis.series.data.known import KnownSeries
from analysis.series.methods.fitting import ADDITIVE, NAIVE_BAYES, fit_scorers
from analysis.series.methods.pairs import PairSample, linked_groups
from analysis.series.methods.scorer import Scorer, untrained

FEWEST_PAIRS, FEWEST_GROUPS = 10, 4


@dataclass(frozen=True, eq=False)
class Fits:
    """`scorer` is the one to use. `fitted` has all three, or none if there were too few links."""

    scorer: Scorer
    fitted: dict[str, Scorer]
    strengths: pd.Series  # each variable's mean log Bayes factor over the links, by naive Bayes


def check_prior(prior: float | None) -> None:
    if prior is not None and not 0 < prior < 1:
        raise InputError(f"The parameter prior is {prior}; it must lie strictly between 0 and 1.")


@cached
def train(
    crimes: Crimes, known: KnownSeries, pairs: PairSample, prior: float | None, seed: int
) -> Fits:
    check_prior(prior)
    too_few = np.bincount(pairs.y, minlength=2).min() < FEWEST_PAIRS
    if too_few or linked_groups(known, pairs) < FEWEST_GROUPS:
        return Fits(untrained(crimes, seed), {}, pd.Series())
    scorers = fit_scorers(pairs, seed).items()
    fitted = {name: replace(each, prior=prior or pairs.base_rate) for name, each in scorers}
    linked = pairs.y == 1
    parts = fitted[NAIVE_BAYES].parts(pairs.X[linked])
    strengths = pd.Series(np.average(parts, 0, pairs.weight[linked]), pairs.X.columns)
    return Fits(fitted[ADDITIVE], fitted, strengths)
