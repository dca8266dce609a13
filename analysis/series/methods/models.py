"""The pairwise models, where there are links enough to train them."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import logit

from analysis.runtime.cache import cached
from analysis.runtime.errors import InputError
from analysis.runtime.seeds import derive_seed
from analysis.series.data.crimes import Crimes
from analysis.series.data.known import KnownSeries
from analysis.series.methods.fitting import ADDITIVE, NAIVE_BAYES, fit_scorers
from analysis.series.methods.hawkes import Trigger, fit_trigger
from analysis.series.methods.pairs import PairSample, deal_groups, linked_groups, pairs_among
from analysis.series.methods.scorer import Scorer

FEWEST_PAIRS, FEWEST_GROUPS = 10, 4


@dataclass(frozen=True, eq=False)
class Fits:
    """`scorer` is the one to use. `fitted` has all three, or none if there were too few links."""

    scorer: Scorer
    fitted: dict[str, Scorer]
    strengths: pd.Series  # each variable's mean log Bayes factor over the links, by naive Bayes
    trigger: Trigger | None = None  # what stands in for them


def check_prior(prior: float | None) -> None:
    if prior is not None and not 0 < prior < 1:
        raise InputError(f"The parameter prior is {prior}; it must lie strictly between 0 and 1.")


def can_train(known: KnownSeries, pairs: PairSample) -> bool:
    enough_pairs = np.bincount(pairs.y, minlength=2).min() >= FEWEST_PAIRS
    return enough_pairs and linked_groups(known, pairs) >= FEWEST_GROUPS


@cached
def train(
    crimes: Crimes, known: KnownSeries, pairs: PairSample, prior: float | None, seed: int
) -> Fits:
    check_prior(prior)
    if not can_train(known, pairs):
        trigger = fit_trigger(crimes, seed)
        return Fits(trigger.scorer, {}, pd.Series(), trigger)
    scorers = fit_scorers(pairs, seed).items()
    shift = float(logit(prior) - logit(pairs.base_rate)) if prior else None
    priors: dict[str, Any] = {"prior": prior or pairs.base_rate, "prior_shift": shift}
    fitted = {name: replace(each, **priors) for name, each in scorers}
    linked = pairs.y == 1
    parts = crimes.by_subject(fitted[NAIVE_BAYES].parts(pairs.X[linked]))
    strengths = pd.Series(np.average(parts, 0, pairs.weight[linked]), crimes.subjects)
    return Fits(fitted[ADDITIVE], fitted, strengths)


@cached
def refit_in_folds(
    crimes: Crimes, known: KnownSeries, pairs: PairSample, folds: int, seed: int
) -> list[tuple[np.ndarray, dict[str, Scorer]]]:
    """For each fold of whole groups: which crimes it holds, and the models trained without them.

    Empty if some fold leaves no unlinked pair to train on.
    """
    folds = min(folds, linked_groups(known, pairs) // 2)
    fold_of = deal_groups(known, pairs, folds, seed)
    refits = []
    for fold in range(folds):
        own_seed, held_out = derive_seed(seed, "fold", fold), fold_of == fold
        rest = pairs_among(crimes, known, pairs, (fold_of >= 0) & ~held_out, own_seed)
        if not rest.all_unlinked:
            return []
        refits.append((held_out, fit_scorers(rest, own_seed)))
    return refits
