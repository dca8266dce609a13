"""A pairwise model as one tabulated curve for each variable."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import logsumexp

from analysis.series.methods.kernels import NODES, SPATIAL, apply_curves

LEAST_HABIT = 0.02


@dataclass(frozen=True, eq=False)
class Scorer:
    """A pair's score is `base` plus each variable's curve; a missing value adds nothing.

    Attributes
    ----------
    curves : ndarray
        A row for each variable, at `NODES`.
    base : float
    prior : float or None
        The probability that two crimes within a year are linked. A scorer has one if it was
        trained on solved crimes, and its score is then a log Bayes factor.
    prior_shift : float or None
        If the user gave the prior: its log-odds, less those of a link among the solved crimes.
    spread : ndarray or None
        The distance between linked crimes, as weights for `background.WIDTHS`.
    links_exist : bool
        False if the scorer was fitted to crimes that show no sign of following each other.
    name, seed : str, int
        How a trained scorer was made, so that it can be made again without some crimes.
    """

    curves: np.ndarray
    base: float = 0.0
    prior: float | None = None
    prior_shift: float | None = None
    spread: np.ndarray | None = None
    links_exist: bool = True
    name: str = ""
    seed: int = 0

    def parts(self, evidence: np.ndarray | pd.DataFrame) -> np.ndarray:
        """Each variable's evidence for (above zero) or against each pair's link."""
        values = np.array(evidence, float, order="C")
        if values.shape[1:] != self.curves.shape[:1]:
            raise ValueError(f"The model takes {len(self.curves)} columns of evidence.")
        apply_curves(self.curves, values)
        return values

    def score(self, evidence: np.ndarray | pd.DataFrame) -> np.ndarray:
        """Each pair's score."""
        return self.base + self.parts(evidence).sum(axis=1)


def centred(curves: np.ndarray, base: float, unlinked: np.ndarray) -> Scorer:
    """Shift each curve so that its exponential averages 1 over unlinked pairs, as a Bayes factor's
    does. Zero then means no evidence either way, and a complete pair's score is unchanged."""
    parts, shifts = Scorer(curves).parts(unlinked), np.zeros(len(curves))
    for column, known in enumerate(~np.isnan(unlinked.T)):
        if known.any():
            shifts[column] = logsumexp(parts[known, column]) - np.log(known.sum())
    return Scorer(curves - shifts[:, None], base + shifts.sum())


def rarity_curve(habit: float) -> np.ndarray:
    """The evidence of a match, by the value's rarity: one over the share of crimes that have it.

    An offender repeats a value with probability `habit`, and otherwise draws one as anyone would.
    """
    habit = max(habit, LEAST_HABIT)
    return np.log(1 - habit + habit * np.maximum(NODES, 1))


def nearest_in_space(n_variables: int) -> Scorer:
    """The baseline: nearer is better, and a pair with no distance comes last."""
    curves = np.zeros((n_variables, len(NODES)))
    curves[SPATIAL] = np.log1p(NODES[-1]) - np.log1p(NODES)
    return Scorer(curves)
