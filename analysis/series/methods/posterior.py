"""The chance that two unsolved crimes share an offender.

In order of time, each crime is background or follows one earlier crime, and a series is a tree of
such steps. The choices are independent given the evidence, so the chance that two crimes lie in
one tree is computed, not sampled. A crime can follow another and still be someone else's work, so
that chance is then calibrated: on the solved crimes, where a model was trained on them.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.spatial.distance import squareform
from scipy.special import expit, logit

from analysis.models.threads import serial_blas
from analysis.runtime.cache import cached
from analysis.series.data.packed import MIDDLE
from analysis.series.methods.clusters import number_series
from analysis.series.methods.kernels import SPATIAL, TEMPORAL
from analysis.series.methods.logistic import fit_line
from analysis.series.methods.measuring import measure
from analysis.series.methods.timeline import arrange
from analysis.series.methods.unsolved import Unsolved, average_linkage, compare

SMALLEST_LISTED, SMALLEST_WEIGHED = 0.01, 0.005
ONE_POINT_KM = 0.001
MOST_SOLVED, FEWEST_TO_CALIBRATE = 6000, 10
# With nothing to calibrate on: the share of crimes in one tree that are one offender's work.
SAME_OFFENDER = 0.65
# Calibrated chances are scaled by this. Mistakes come in runs, where two series overlap, so the
# solved crimes can't show how often the likeliest links fail.
CAUTION = 0.8
# Two crimes alone at a spot may be a quiet corner or a short series, and with no solved crimes
# nothing says which. So the lenient reading ranks the doubtful links, but at less than even odds.
LENIENCY = 0.49


@dataclass(frozen=True, eq=False)
class Links:
    """`pairs` has each link's `earlier` and `later` crime, by position in the timeline, with its
    `score` and `probability`, likeliest first. `crimes` has each crime's `series`, the mean
    `chance` of a link in that series, whether the series may be `one_event`, and the crime's
    likeliest `partner` with the `probability`."""

    pairs: pd.DataFrame
    crimes: pd.DataFrame
    calibrated: bool


def same_tree(follows: np.ndarray) -> np.ndarray:
    """The chance that each two crimes lie in one tree, if i follows j < i with `follows[i, j]`.

    Crime i is with an earlier crime k just when the one that it follows is with k, or is k.
    """
    together = np.eye(len(follows))
    for i in range(1, len(follows)):
        parents = np.flatnonzero(follows[i])
        with_earlier = follows[i, parents] @ together[parents, :i]
        together[i, :i] = with_earlier
        together[:i, i] = with_earlier
    return together


@cached
def weigh_links(unsolved: Unsolved) -> Links:
    pairs = _trees(unsolved)
    solved = _solved_pairs(unsolved) if unsolved.scorer.prior and len(pairs) else None
    calibrated = solved is not None and solved["linked"].sum() >= FEWEST_TO_CALIBRATE
    if calibrated and solved is not None:
        line = fit_line(_features(solved), solved["linked"].to_numpy())
        # More crimes than were calibrated on hold more chance likenesses.
        crowding = np.log(max(len(unsolved) / len(unsolved.known.solved), 1)) / 2
        shift = (unsolved.scorer.prior_shift or 0) - crowding
        pairs["together"] = expit(line(_features(pairs)) + shift)
    pairs["probability"] = pairs["together"] * (CAUTION if calibrated else SAME_OFFENDER)
    leader = _group(unsolved, pairs)
    pairs = pairs[pairs["probability"] >= SMALLEST_LISTED].drop(columns="together")
    pairs = pairs.sort_values("probability", ascending=False, kind="stable", ignore_index=True)

    crimes = _describe_series(unsolved, pairs, leader).join(_likeliest(pairs))
    return Links(pairs, crimes, calibrated)


def _describe_series(unsolved: Unsolved, pairs: pd.DataFrame, leader: np.ndarray) -> pd.DataFrame:
    """Series are ranked by the true links that they are expected to hold. A link at one point
    and date hardly counts there, since it may be one event that was reported twice."""
    inside, order = pairs[leader[pairs["earlier"]] == leader[pairs["later"]]], unsolved.line.order
    crimes, earlier, later = unsolved.line.crimes, order[inside["earlier"]], order[inside["later"]]
    evidence = measure(crimes, earlier, later)
    at_once = (evidence[:, TEMPORAL] < 1) | (crimes.days[earlier] == crimes.days[later])
    apart = ~(at_once & (evidence[:, SPATIAL] < ONE_POINT_KM))
    expected, expected_apart = (
        np.bincount(leader[inside["later"]], inside["probability"] * counted, len(leader))
        for counted in (True, apart)
    )
    sizes = np.bincount(leader, minlength=len(leader))
    columns = {
        "series": number_series(leader, expected_apart + expected / 1000),
        "chance": (expected / np.maximum(sizes * (sizes - 1) / 2, 1))[leader],
        "one_event": (expected_apart == 0)[leader],
    }
    return pd.DataFrame(columns)


def _likeliest(pairs: pd.DataFrame) -> pd.DataFrame:
    """Each linked crime's likeliest partner, and the probability."""
    crimes = pairs[["earlier", "later"]].to_numpy()
    probability = pairs["probability"].to_numpy().repeat(2)
    both_ways = pd.DataFrame({"partner": crimes[:, ::-1].ravel(), "probability": probability})
    return both_ways.groupby(crimes.ravel()).first()


def _trees(unsolved: Unsolved) -> pd.DataFrame:
    """The pairs that may lie in one tree, with the chance that they are `together`."""
    found = [(np.empty(0, int), np.empty(0, int), np.empty(0))]
    for block in unsolved.blocks:
        together = _together(unsolved, unsolved.follows, block)
        if unsolved.may_follow is not None:
            lenient = LENIENCY * _together(unsolved, unsolved.may_follow, block)
            together = np.where(together > 0.5, together, lenient)
        earlier, later = np.nonzero(np.triu(together >= SMALLEST_WEIGHED))
        found.append((block[earlier], block[later], together[earlier, later]))
    earlier, later, together = map(np.concatenate, zip(*found, strict=True))
    pairs = pd.DataFrame({"earlier": earlier, "later": later, "together": together})
    return pairs.assign(score=unsolved.score(earlier, later))


def _group(unsolved: Unsolved, pairs: pd.DataFrame) -> np.ndarray:
    """Each crime's cluster, known by its first crime: pairs in one average a half or more."""
    leader = np.arange(len(unsolved))
    for _, own in pairs.groupby(unsolved.block_of[pairs["later"]]):
        members, ends = np.unique(own[["earlier", "later"]].to_numpy().T, return_inverse=True)
        chances = np.zeros((len(members), len(members)))
        chances[tuple(ends)] = own["together"]
        labels = average_linkage(squareform(chances, checks=False), 0.5)[0]
        leader[members] = members[np.unique(labels, return_index=True)[1]][labels]
    return leader


def _together(unsolved: Unsolved, chances: np.ndarray, block: np.ndarray) -> np.ndarray:
    neighbours = unsolved.neighbours[block]
    inside = (neighbours >= 0) & (unsolved.block_of[neighbours] == unsolved.block_of[block[0]])
    children, parents = np.nonzero(inside)[0], block.searchsorted(neighbours[inside])
    follows = np.zeros((len(block), len(block)))
    follows[children, parents] = chances[block][inside]
    with serial_blas():
        together = same_tree(follows)
    np.fill_diagonal(together, 0)
    return together


def _solved_pairs(unsolved: Unsolved) -> pd.DataFrame:
    """The latest solved crimes, weighed as if unsolved, with whether each pair is `linked`."""
    crimes, known = unsolved.line.crimes, unsolved.known
    middles = np.nan_to_num(crimes.packed.geometry[known.solved, MIDDLE], nan=-np.inf)
    latest = known.solved[np.argsort(middles, kind="stable")[-MOST_SOLVED:]]
    line = arrange(crimes, np.sort(latest))
    pairs = _trees(compare(line, known, unsolved.scorer))
    linked = known.share_an_offender(line.order[pairs["earlier"]], line.order[pairs["later"]])
    return pairs.assign(linked=linked)


def _features(pairs: pd.DataFrame) -> np.ndarray:
    together = pairs["together"].clip(upper=0.999)
    return np.column_stack([np.log(together), logit(together), pairs["score"]])
