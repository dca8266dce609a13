"""The pairs that the models learn from."""

from dataclasses import dataclass
from typing import Any

import pandas as pd

from analysis.display import Prose, Result, Table, Unavailable, prose
from analysis.series.data.crimes import Crimes
from analysis.series.data.known import KnownSeries
from analysis.series.methods.pairs import PairSample, draw_pairs

HEADERS = {"linked": "Mean, linked", "unlinked": "Mean, unlinked", "missing": "Missing"}


@dataclass(frozen=True, eq=False)
class Pairs(Result):
    """Linked and unlinked pairs of solved crimes.

    Attributes
    ----------
    sample : PairSample
        Each pair's evidence `X`, label `y` and `weight`.
    """

    sample: PairSample

    def frame(self, crimes: Crimes) -> pd.DataFrame:
        """What pairs.csv holds."""
        sample = self.sample
        ids = {"crime_1": crimes.ids[sample.first], "crime_2": crimes.ids[sample.second]}
        return pd.DataFrame(ids | {"y": sample.y, "weight": sample.weight}).join(sample.X)

    def figures(self) -> dict[str, Any]:
        """The numbers of pairs, and the links' total weight."""
        sample = self.sample
        unlinked = len(sample.y) - sample.linked
        return {"linked": sample.linked, "weight": sample.linked_weight, "unlinked": unlinked}

    def summary(self) -> Prose:
        """How many pairs there are."""
        return prose(
            "The solved crimes give {linked} linked pairs, whose weights sum to {weight:,.1f}, and "
            "{unlinked} unlinked pairs drawn at random.",
            **self.figures(),
        )

    def table(self) -> Table | Unavailable:
        """Each variable's mean in both kinds of pair."""
        means = self.sample.means().dropna(thresh=2).rename(columns=HEADERS)
        means = means.drop([f"{name}_rarity" for name in means.index], errors="ignore")
        if means.empty:
            return Unavailable("there is no pair of solved crimes")
        caption = (
            "The evidence in linked and unlinked pairs. A match's mean is the share that match."
        )
        return Table(means.reset_index(names="Variable"), caption, {"Missing": ".1%"})

    def plot(self) -> Unavailable:
        """Nothing: the models draw the pairs' evidence."""
        return Unavailable("the pairs' evidence is drawn with the models")


def make_pairs(crimes: Crimes, known: KnownSeries, seed: int = 0) -> Pairs:
    """Every linked pair of solved crimes within a year, and a random sample of the unlinked ones.

    Parameters
    ----------
    crimes : Crimes
    known : KnownSeries
    seed : int

    Returns
    -------
    Pairs
    """
    return Pairs(draw_pairs(crimes, known, seed))
