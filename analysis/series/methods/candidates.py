"""For each unsolved crime, the likeliest known series; with none known, the likeliest crimes."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from analysis.runtime.cache import cached
from analysis.runtime.errors import InputError
from analysis.runtime.parameters import require_range
from analysis.series.data.crimes import Crimes
from analysis.series.data.known import KnownSeries
from analysis.series.methods.calibration import Chances, calibrate, first_right
from analysis.series.methods.kernels import CLOSEST
from analysis.series.methods.posterior import weigh_links
from analysis.series.methods.rehearsal import DEPTH
from analysis.series.methods.scorer import Scorer
from analysis.series.methods.search import Best, best_series
from analysis.series.methods.unsolved import compare_unsolved

MAX_TOP, MAX_CANDIDATES = 200, 5_000_000


@dataclass(frozen=True, eq=False)
class Ranking:
    """`rows` has each `crime` and candidate's `rank`, `series`, `closest` crime, `score` and
    `probability`, with crimes and series by position. `parts` splits each score by subject."""

    rows: pd.DataFrame
    parts: np.ndarray
    chances: Chances | None


def check_top(top: int, known: KnownSeries) -> None:
    require_range("top", top, 1, MAX_TOP)
    if top * len(known.unsolved) > MAX_CANDIDATES:
        raise InputError(
            f"{top} candidates for each of {len(known.unsolved):,} crimes is more than the "
            f"{MAX_CANDIDATES:,} written. Add -P top:{MAX_CANDIDATES // len(known.unsolved)}."
        )


@cached
def rank(crimes: Crimes, known: KnownSeries, scorer: Scorer, combine: str, top: int) -> Ranking:
    check_top(top, known)
    queries, chances = known.unsolved, None
    if known:
        best = best_series(
            crimes,
            scorer,
            queries,
            known.members,
            max(top, DEPTH),
            starts=known.starts,
            combine=combine,
            explain=True,
        )
        if scorer.prior and len(queries):
            chances = calibrate(crimes, known, scorer, combine, best)
        probabilities = chances.probabilities if chances else np.full(best.series.shape, np.nan)
    else:
        best, probabilities = _other_crimes(crimes, known, scorer, top)

    listed = rows, ranks = np.nonzero(best.series[:, :top] >= 0)
    columns = {
        "crime": queries[rows],
        "rank": ranks + 1,
        "series": best.series[listed],
        "closest": best.facts[rows, ranks, CLOSEST].astype(np.int64),
        "score": best.scores[listed],
        "probability": probabilities[listed],
    }
    return Ranking(pd.DataFrame(columns), crimes.by_subject(best.parts[listed]), chances)


def _other_crimes(
    crimes: Crimes, known: KnownSeries, scorer: Scorer, top: int
) -> tuple[Best, np.ndarray]:
    """Each crime's most alike crimes of its kind, which share out their links' probabilities."""
    unsolved = compare_unsolved(crimes, known, scorer)
    line, everyone = unsolved.line, np.arange(len(crimes))
    position = np.argsort(line.order)
    spans = np.c_[line.first, line.end][position]
    best = best_series(crimes, scorer, everyone, line.order, top, spans=spans, explain=True)

    links = weigh_links(unsolved).pairs
    listed = pd.Index(links["earlier"] * len(line) + links["later"])
    earlier, later = (pick(position[:, None], best.series) for pick in (np.minimum, np.maximum))
    found = listed.get_indexer((earlier * len(line) + later).ravel()).reshape(earlier.shape)
    return best, first_right(np.append(links["probability"], 0)[found])
