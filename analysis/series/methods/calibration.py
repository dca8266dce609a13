"""Turn a crime's ranked candidates into the chance that each is right.

Going down the list, a second-stage model gives the chance that a candidate is right if all above
it are wrong. So the candidates and "someone else" share one unit of probability, and evidence that
two co-offenders share is counted once, for the first of them.

That model learns from rehearsals: solved crimes, one-off offenders' too, are treated as unsolved
and scored by models that never saw their group. Unsolved crimes may be strangers' work more often
than those. The real share is the one that best explains how strong their leads are.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit, logit

from analysis.series.data.crimes import Crimes
from analysis.series.data.known import KnownSeries
from analysis.series.methods.kernels import CLOSEST, SIZE, SUPPORT
from analysis.series.methods.logistic import Line, fit_line
from analysis.series.methods.rehearsal import DEPTH, Rehearsal, rehearse
from analysis.series.methods.scorer import Scorer
from analysis.series.methods.search import Best

SHARES = (np.arange(400) + 0.5) / 400
# Naming a stranger is the worse mistake, so the probabilities take a low share: this quantile.
CAUTION = 0.1
FLOOR = -50.0


@dataclass(frozen=True, eq=False)
class Chances:
    """`probabilities` has a row for each unsolved crime, and takes `taken_share` of them to be
    known offenders' work. The estimate is `known_share`, with a 95% `interval`; there is none if
    the user gave a prior. Of the rehearsed crimes, `solved_share` were, and if `capped` the
    estimate may not pass that."""

    probabilities: np.ndarray
    taken_share: float
    known_share: float
    interval: tuple[float, float]
    solved_share: float
    capped: bool


def calibrate(
    crimes: Crimes, known: KnownSeries, scorer: Scorer, combine: str, best: Best
) -> Chances:
    plain, matched = rehearse(crimes, known, scorer, combine)
    stage = _fit_stage(known, [plain] if matched is plain else [plain, matched])
    rehearsed = _apply_stage(stage, known, matched.best)
    missed = ~matched.right.any(axis=1)
    known_if_missed = fit_line(_strength(rehearsed)[missed], matched.by_known[missed])
    rehearsed_share = (matched.by_known.sum() + 0.5) / (len(matched.by_known) + 1)

    # Each crime's chance of a known offender if the unsolved were like the rehearsed, as a ratio
    # of how likely its leads are for a known offender's crime and for a stranger's.
    probabilities = _apply_stage(stage, known, best)
    listed = probabilities.sum(axis=1)
    if_alike = listed + (1 - listed) * expit(known_if_missed(_strength(probabilities)))
    ratios = np.exp(logit(if_alike.clip(1e-9, 1 - 1e-9)) - logit(rehearsed_share))

    capped = matched is not plain
    if scorer.prior_shift is None:
        first_groups = known.groups[best.facts[:, 0, CLOSEST].astype(int)]
        belief = _weigh_shares(ratios, first_groups, matched, capped)
        levels = [CAUTION, 0.5, 0.025, 0.975]
        taken, share, low, high = np.quantile(SHARES, levels, weights=belief, method="inverted_cdf")
        if not capped:
            # At even odds beforehand, the unsolved crimes are simply like the solved ones.
            as_solved = np.interp(matched.solved_share, SHARES, belief)
            taken += (matched.solved_share - taken) * as_solved / (as_solved + belief.mean())
        taken = max(taken, 1 / (len(ratios) + 2))  # No sample can show that the share is nil.
    else:
        taken = expit(logit(matched.solved_share) + scorer.prior_shift)
        share = low = high = np.nan

    by_known = taken * ratios / (taken * ratios + 1 - taken)
    scaled = probabilities * (by_known / if_alike.clip(1e-9))[:, None]
    return Chances(scaled, taken, share, (low, high), matched.solved_share, capped)


def _features(known: KnownSeries, best: Best) -> np.ndarray:
    scores = best.scores.clip(FLOOR)
    closest = best.facts[..., CLOSEST].astype(np.int64)
    groups = np.where(best.series >= 0, known.groups[closest], -1)
    repeats_group = _seen_before(groups)
    # A group is one rival, however many of its series are listed.
    rivals = np.where(repeats_group, -np.inf, scores)[:, :DEPTH]
    share = scores - np.logaddexp.reduce(rivals, axis=1, keepdims=True)
    further_support = np.where(best.series >= 0, best.facts[..., SUPPORT] - scores, 0).clip(-9, 9)
    size = np.log(best.facts[..., SIZE].clip(1))
    rank = np.broadcast_to(np.log1p(np.arange(scores.shape[1])), scores.shape)
    features = [scores, share, np.exp(share), further_support, size, rank]
    features += [repeats_group, _seen_before(closest)]
    return np.stack(features, axis=-1, dtype=np.float32)


def _seen_before(labels: np.ndarray) -> np.ndarray:
    """Whether each label also stands further left in its row."""
    order = np.argsort(labels, axis=1, kind="stable")
    ranked = np.take_along_axis(labels, order, axis=1)
    seen = np.zeros(labels.shape, bool)
    np.put_along_axis(seen, order[:, 1:], ranked[:, 1:] == ranked[:, :-1], axis=1)
    return seen


def _fit_stage(known: KnownSeries, rehearsals: list[Rehearsal]) -> Line:
    features, labels = [], []
    for rehearsal in rehearsals:
        none_above = np.cumsum(rehearsal.right, axis=1) == rehearsal.right
        reached = none_above & (rehearsal.best.series >= 0)
        features.append(_features(known, rehearsal.best)[reached])
        labels.append(rehearsal.right[reached])
    return fit_line(np.concatenate(features, dtype=float), np.concatenate(labels))


def _apply_stage(stage: Line, known: KnownSeries, best: Best) -> np.ndarray:
    # The odds can't pass the Bayes factor. So evidence against goes on counting, however far.
    return first_right(expit(np.minimum(stage(_features(known, best)), best.scores)))


def first_right(if_reached: np.ndarray) -> np.ndarray:
    """The chance that each column is the first right one, from its chance if none before it is."""
    reached = np.ones_like(if_reached)
    reached[:, 1:] = np.cumprod(1 - if_reached[:, :-1], axis=1)
    return if_reached * reached


def _strength(probabilities: np.ndarray) -> np.ndarray:
    """How strong each crime's leads are, all told."""
    total = probabilities[:, :DEPTH].sum(axis=1).clip(1e-4, 1 - 1e-4)
    return logit(total)[:, None]


def _weigh_shares(
    ratios: np.ndarray, first_groups: np.ndarray, rehearsal: Rehearsal, capped: bool
) -> np.ndarray:
    """The posterior probability of each of SHARES, from a flat prior.

    A rehearsal in a blackout has less history, and so weaker rivals, than the real crimes. That
    would pass for known offenders' work, so there the share is `capped` at the rehearsal's.
    """
    log_likelihood = np.array([np.log1p(share * (ratios - 1)).sum() for share in SHARES])
    # Crimes that point at one group are not independent, and the rehearsals are a sample too.
    likeliest = max(SHARES[log_likelihood.argmax()], SHARES[1])
    slopes = (ratios - 1) / (1 + likeliest * (ratios - 1))
    dependence = (np.bincount(first_groups + 1, slopes) ** 2).sum() / ((slopes**2).sum() + 1e-9)
    overcount = max(dependence, 1) + len(ratios) / len(rehearsal.by_known)

    if capped:
        log_likelihood[max(rehearsal.solved_share, SHARES[0]) < SHARES] = -np.inf
    posterior = np.exp((log_likelihood - log_likelihood.max()) / overcount)
    return posterior / posterior.sum()
