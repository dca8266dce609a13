"""The best few series for each of many crimes: exact, and without ever holding all pairs."""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from analysis.runtime.errors import UsageError
from analysis.series.data.crimes import Crimes
from analysis.series.data.packed import HALF, Packed
from analysis.series.methods import kernels
from analysis.series.methods.kernels import (
    DOW,
    FIRST_MO,
    GAP,
    NODES,
    SPATIAL,
    TEMPORAL,
    TOD,
    Targets,
)
from analysis.series.methods.measuring import in_slices
from analysis.series.methods.scorer import Scorer

COMBINE = {
    "mean": kernels.MEAN,
    "maximum": kernels.MAXIMUM,
    "max": kernels.MAXIMUM,
    "minimum": kernels.MINIMUM,
    "min": kernels.MINIMUM,
}
PAIRS_PER_SLICE = 10_000_000
NEARLY_FLAT_KM = 2000  # Up to here, an arc is less than one cell longer than its chord.


class Best(NamedTuple):
    """A row for each query, best first. Past the last series found, `series` holds -1."""

    series: np.ndarray
    scores: np.ndarray
    parts: np.ndarray  # each variable's share of each score, if asked for


def combining_rule(combine: str) -> int:
    if combine not in COMBINE:
        raise UsageError(f"The parameter combine is mean, maximum or minimum, not {combine!r}.")
    return COMBINE[combine]


def best_series(
    crimes: Crimes,
    scorer: Scorer,
    queries: np.ndarray,
    members: np.ndarray,
    top: int,
    *,
    starts: np.ndarray | None = None,
    combine: str = "maximum",
    spans: np.ndarray | None = None,
    explain: bool = False,
) -> Best:
    """Search the series that `starts` cuts `members` into; without it, each crime is a series.

    A crime is never compared with itself. `spans` limits each query to a range of the series.
    """
    if len(scorer.curves) != len(crimes.variables):
        raise UsageError("The model was fitted on other variables than these crimes have.")
    starts = np.arange(len(members) + 1) if starts is None else starts
    spans = np.tile([0, len(starts) - 1], (len(queries), 1)) if spans is None else spans
    asked = np.ascontiguousarray(np.c_[queries, spans], np.int64)
    model = _targets(crimes.packed, starts, members), scorer.curves, _ceilings(crimes, scorer)
    how, shape = combining_rule(combine), (len(queries), top)
    parts = np.zeros((len(queries), top if explain else 0, len(scorer.curves)), np.float32)
    best = Best(np.full(shape, -1, np.int64), np.full(shape, -np.inf), parts)

    def work(rows: slice) -> None:
        kernels.search(crimes.packed, *model, asked[rows], how, *(each[rows] for each in best))

    in_slices(work, len(queries), PAIRS_PER_SLICE // (len(members) + 1000))
    best.scores[:] += scorer.base
    return best


def _targets(crimes: Packed, starts: np.ndarray, members: np.ndarray) -> Targets:
    words, no_words = csr_array((0, 1)), np.empty(0)
    if len(crimes.word_starts):
        words = csr_array((crimes.word_weights, crimes.words, crimes.word_starts))[members]
        no_words = np.where(np.diff(words.indptr), 0.0, np.nan)
    postings = words.tocsc()
    return Targets(
        starts.astype(np.int64),
        members.astype(np.int64),
        np.ascontiguousarray(crimes.geometry[members, : HALF + 1].T),
        np.ascontiguousarray(crimes.codes[members].T),
        no_words,
        postings.indptr.astype(np.int64),
        postings.indices.astype(np.uint32),
        postings.data,
    )


def _ceilings(crimes: Crimes, scorer: Scorer) -> np.ndarray:
    """The most that each curve can add, by the cell of a value that is quick to compute.

    The chord and the gap between two windows' middles can only fall short of `spatial` and
    `temporal`, so their ceilings look further along the curve.
    """
    curves, matches = scorer.curves, slice(FIRST_MO, FIRST_MO + len(crimes.mo))
    ceilings = np.zeros((len(curves), GAP + 1))
    ceilings[:, : GAP - 1] = np.maximum(curves[:, :-1], curves[:, 1:])
    ceilings[matches, :GAP] = curves[matches]
    onward = np.maximum.accumulate(curves[:, ::-1], axis=1)[:, ::-1]
    ceilings[TEMPORAL, :GAP] = onward[TEMPORAL]
    or_next_cell = np.maximum(ceilings[SPATIAL, :-1], ceilings[SPATIAL, 1:])
    ceilings[SPATIAL, :GAP] = np.where(NODES < NEARLY_FLAT_KM, or_next_cell, onward[SPATIAL])
    # These two aren't looked at, so they could have any value, or be missing and add zero.
    for circular, farthest in ((TOD, 12), (DOW, 3.5)):
        ceilings[circular] = curves[circular, : NODES.searchsorted(farthest) + 1].max(initial=0)
    return ceilings
