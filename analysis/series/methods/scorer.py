"""A pairwise model as one tabulated curve for each variable."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import expit, logit, logsumexp

from analysis.runtime.seeds import derive_seed
from analysis.series.data.crimes import Crimes
from analysis.series.methods.kernels import FIRST_MO, NODES, SPATIAL, TEMPORAL, apply_curves
from analysis.series.methods.measuring import measure

UNTRAINED = (
    "−1.5 ln(1 + km / 0.25) − ln(1 + days / 7), plus 1 for each MO column that matches and 4 times "
    "any narratives' similarity, less a constant"
)


@dataclass(frozen=True, eq=False)
class Scorer:
    """A pair's score is `base` plus each variable's curve; a missing value adds nothing.

    With a `prior`, the score is a log Bayes factor. Without one it is only a similarity.
    """

    curves: np.ndarray  # a row for each variable, at `NODES`
    base: float = 0.0
    prior: float | None = None

    def parts(self, evidence: np.ndarray | pd.DataFrame) -> np.ndarray:
        """Each variable's evidence for (above zero) or against each pair's link."""
        values = np.array(evidence, float, order="C")
        if values.shape[1:] != self.curves.shape[:1]:
            raise ValueError(f"The model takes {len(self.curves)} columns of evidence.")
        apply_curves(self.curves, values)
        return values

    def score(self, evidence: np.ndarray | pd.DataFrame) -> np.ndarray:
        return self.base + self.parts(evidence).sum(axis=1)

    def probability(self, scores: np.ndarray | float) -> np.ndarray:
        """The chance of a link under the prior; NaN for a mere similarity."""
        return expit(scores + logit(self.prior or np.nan))


def centred(curves: np.ndarray, base: float, unlinked: np.ndarray) -> Scorer:
    """Shift each curve so that its exponential averages 1 over unlinked pairs, as a Bayes factor's
    does. Zero then means no evidence either way, and a complete pair's score is unchanged."""
    parts, shifts = Scorer(curves).parts(unlinked), np.zeros(len(curves))
    for column, known in enumerate(~np.isnan(unlinked.T)):
        if known.any():
            shifts[column] = logsumexp(parts[known, column]) - np.log(known.sum())
    return Scorer(curves - shifts[:, None], base + shifts.sum())


def untrained(crimes: Crimes, seed: int) -> Scorer:
    """The similarity that `UNTRAINED` states."""
    curves = np.zeros((len(crimes.variables), len(NODES)))
    curves[SPATIAL], curves[TEMPORAL] = -1.5 * np.log1p(NODES / 0.25), -np.log1p(NODES / 7)
    curves[FIRST_MO : FIRST_MO + len(crimes.mo)] = np.minimum(NODES, 1)
    if "narrative" in crimes.variables:
        curves[-1] = 4 * np.minimum(NODES, 1)
    random = np.random.default_rng(derive_seed(seed, "untrained"))
    first, second = random.integers(len(crimes), size=(2, 20_000))
    differ = first != second
    return Scorer(centred(curves, 0, measure(crimes, first[differ], second[differ])).curves)


def nearest_in_space(n_variables: int) -> Scorer:
    """The baseline: nearer is better, and a pair with no distance comes last."""
    curves = np.zeros((n_variables, len(NODES)))
    curves[SPATIAL] = np.log1p(NODES[-1]) - np.log1p(NODES)
    return Scorer(curves)
