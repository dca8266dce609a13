"""For each unsolved crime, the likeliest known series, with the evidence for and against."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from analysis.runtime.cache import cached
from analysis.runtime.errors import InputError
from analysis.runtime.parameters import require_range
from analysis.series.data.crimes import Crimes
from analysis.series.data.known import KnownSeries
from analysis.series.methods.scorer import Scorer
from analysis.series.methods.search import best_series

MAX_TOP, MAX_CANDIDATES = 200, 5_000_000
WORTH_NAMING = 0.1


def check_top(top: int, known: KnownSeries) -> None:
    require_range("top", top, 1, MAX_TOP)
    if top * len(known.unsolved) > MAX_CANDIDATES:
        raise InputError(
            f"{top} candidates for each of {len(known.unsolved):,} crimes is more than the "
            f"{MAX_CANDIDATES:,} written. Add -P top:{MAX_CANDIDATES // len(known.unsolved)}."
        )


@cached
def list_candidates(
    crimes: Crimes, known: KnownSeries, scorer: Scorer, combine: str = "maximum", top: int = 10
) -> pd.DataFrame:
    """A crime's score with a series is the mean, maximum or minimum of its pairs' scores."""
    check_top(top, known)
    queries = known.unsolved
    starts, members = (
        (known.starts, known.members) if known else (np.arange(len(crimes) + 1), queries)
    )
    best = best_series(
        crimes, scorer, queries, members, top, starts=starts, combine=combine, explain=True
    )
    rows, ranks = np.nonzero(best.series >= 0)
    series, scores, parts = (each[rows, ranks] for each in best)
    listed = [some_ids(crimes.ids[each].tolist(), 10) for each in np.split(members, starts[1:-1])]
    frame = {
        "crime": _labels(crimes.ids[queries].tolist(), rows),
        "rank": ranks + 1,
        "series": series + 1 if known else np.nan,
        "offenders": _labels(["; ".join(names) for names in known.offenders], series)
        if known
        else "",
        "crimes": _labels(listed, series),
        "score": scores.round(4),
        "probability": scorer.probability(scores).round(6),
        "for": _named(parts >= WORTH_NAMING, crimes.variables),
        "against": _named(parts <= -WORTH_NAMING, crimes.variables),
    }
    for name, part in zip(crimes.variables, parts.T, strict=True):
        frame[f"evidence_{name}"] = part.astype(float).round(3)
    return pd.DataFrame(frame, copy=False)


def some_ids(ids: Sequence[str], most: int) -> str:
    return "; ".join(ids[:most]) + (f" and {len(ids) - most:,} more" if len(ids) > most else "")


def _labels(texts: Sequence[str], chosen: np.ndarray) -> pd.Categorical:
    """Millions of rows share a few thousand texts."""
    return pd.Categorical(texts).take(chosen)


def _named(marked: np.ndarray, names: list[str]) -> pd.Categorical:
    chosen, sets = pd.factorize(marked @ (1 << np.arange(len(names))))
    texts = ["; ".join(name for at, name in enumerate(names) if each >> at & 1) for each in sets]
    return _labels(texts, chosen)
