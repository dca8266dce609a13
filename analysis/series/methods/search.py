"""The best few series for each of many crimes: exact, and without ever holding all pairs."""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from analysis.models.threads import serial_blas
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
PAIRS_PER_SLICE, SKETCH_WIDTH = 10_000_000, 24
NEARLY_FLAT_KM = 2000  # Up to here, an arc is less than one cell longer than its chord.


class Best(NamedTuple):
    """A row for each query, best first. Past the last series found, `series` holds -1."""

    series: np.ndarray
    scores: np.ndarray
    parts: np.ndarray  # each variable's share of each score, if asked for
    facts: np.ndarray  # and then each series' CLOSEST crime, SUPPORT and SIZE


class Blinds(NamedTuple):
    """What each query may not see: a group's crimes, and those strictly between two times."""

    groups: np.ndarray  # of every crime
    rows: np.ndarray  # each query's group or NaN, and its two times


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
    blinds: Blinds | None = None,
) -> Best:
    """Find the best-scoring series for each of many crimes.

    Parameters
    ----------
    crimes : Crimes
    scorer : Scorer
    queries, members : ndarray
        Crimes by position: those to find series for, and those that make up the series. A crime
        is never compared with itself.
    top : int
    starts : ndarray, optional
        Where each series starts in `members`, and where the last ends. Left out, each crime is a
        series.
    combine : {"maximum", "mean", "minimum"}
    spans : ndarray, optional
        The range of series that each query searches.
    explain : bool
        Also return each variable's part of each score, and facts about each series.
    blinds : Blinds, optional
        Crimes to hide from each query.

    Returns
    -------
    Best
    """
    if len(scorer.curves) != len(crimes.variables):
        raise UsageError("The model was fitted on other variables than these crimes have.")
    starts = np.arange(len(members) + 1) if starts is None else starts
    spans = np.tile([0, len(starts) - 1], (len(queries), 1)) if spans is None else spans
    asked = np.ascontiguousarray(np.c_[queries, spans], np.int64)
    groups, blind = blinds or (np.zeros(len(crimes), int), np.full((len(queries), 3), np.nan))
    blind = np.ascontiguousarray(blind, float)
    targets = _targets(crimes.packed, starts, members, groups)
    model = targets, scorer.curves, _ceilings(crimes, scorer)
    how, shape = combining_rule(combine), (len(queries), top)
    explained = len(queries), top if explain else 0
    parts, facts = (np.zeros((*explained, width), np.float32) for width in (len(scorer.curves), 3))
    best = Best(np.full(shape, -1, np.int64), np.full(shape, -np.inf), parts, facts)

    def work(rows: slice) -> None:
        outputs = (each[rows] for each in best)
        kernels.search(crimes.packed, *model, asked[rows], blind[rows], how, *outputs)

    in_slices(work, len(queries), PAIRS_PER_SLICE // (len(members) + 1000))
    best.scores[:] += scorer.base
    facts[..., kernels.SUPPORT] += scorer.base
    return best


def _targets(
    crimes: Packed, starts: np.ndarray, members: np.ndarray, groups: np.ndarray
) -> Targets:
    words, no_words = csr_array((0, 1), dtype=np.float32), np.empty(0, np.float32)
    sketches = np.empty((len(crimes.geometry), 0), np.float32)
    if len(crimes.word_starts):
        words = csr_array((crimes.word_weights, crimes.words, crimes.word_starts))[members]
        no_words = np.where(np.diff(words.indptr), 0, np.nan).astype(np.float32)
        sketches = _sketch(crimes.meanings)
    postings = words.tocsc()

    bits = np.uint64(1) << (crimes.codes % 64).astype(np.uint64)
    return Targets(
        starts=starts.astype(np.int64),
        members=members.astype(np.int64),
        geometry=np.ascontiguousarray(crimes.geometry[members, : HALF + 1].T),
        groups=groups[members].astype(np.int64),
        cells=np.ascontiguousarray(crimes.cells[members].T),
        signatures=np.bitwise_or.reduceat(bits, crimes.code_starts[:-1]),
        sketches=np.ascontiguousarray(sketches[members].T),
        own_sketches=sketches,
        no_words=no_words,
        posting_starts=postings.indptr.astype(np.int64),
        postings=postings.indices.astype(np.uint32),
        posting_weights=postings.data,
    )


def _sketch(meanings: np.ndarray) -> np.ndarray:
    """Each row along the main directions, then the length of its remainder. By Cauchy and
    Schwarz, two sketches' dot product is no less than the rows'."""
    with serial_blas():
        directions = np.linalg.eigh(meanings.T @ meanings)[1][:, -SKETCH_WIDTH:]
        main = meanings @ directions
    squares = np.einsum("ij,ij->i", meanings, meanings) - np.einsum("ij,ij->i", main, main)
    rounding = 1e-4
    return np.ascontiguousarray(np.c_[main, np.sqrt(squares.clip(0) + rounding)], np.float32)


def _ceilings(crimes: Crimes, scorer: Scorer) -> np.ndarray:
    """The most that each curve can add, by the cell of a value that is quick to compute.

    The chord and the gap between two windows' middles can only fall short of `spatial` and
    `temporal`, so their ceilings look further along the curve.
    """
    curves, matches = scorer.curves, slice(FIRST_MO, FIRST_MO + len(crimes.mo))
    ceilings = np.zeros((len(curves), GAP + 1))
    ceilings[:, : GAP - 1] = np.maximum(curves[:, :-1], curves[:, 1:])
    ceilings[matches, 0] = curves[matches, 0]
    if "narrative" in crimes.variables:  # Its quick value can only be too high.
        ceilings[-1, :GAP] = np.maximum.accumulate(ceilings[-1, :GAP])
    onward = np.maximum.accumulate(curves[:, ::-1], axis=1)[:, ::-1]
    ceilings[TEMPORAL, :GAP] = onward[TEMPORAL]
    or_next_cell = np.maximum(ceilings[SPATIAL, :-1], ceilings[SPATIAL, 1:])
    ceilings[SPATIAL, :GAP] = np.where(NODES < NEARLY_FLAT_KM, or_next_cell, onward[SPATIAL])
    # These two aren't looked at, so they could have any value, or be missing and add zero.
    for circular, farthest in ((TOD, 12), (DOW, 3.5)):
        ceilings[circular] = curves[circular, : NODES.searchsorted(farthest) + 1].max(initial=0)
    return ceilings
