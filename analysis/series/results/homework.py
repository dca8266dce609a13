"""The linkage homework, set on new data."""

from dataclasses import dataclass
from typing import Any

import pandas as pd

from analysis.display import Prose, Result, Table, Unavailable, listing, prose
from analysis.series.data.crimes import Crimes
from analysis.series.data.known import KnownSeries
from analysis.series.methods.homework import Split, split_pairs
from analysis.series.results.pairs import Pairs


@dataclass(frozen=True, eq=False)
class Homework(Result):
    """A training file, a test file and its truth, from separate groups of offenders."""

    split: Split

    def files(self, simulated: bool = False) -> dict[str, pd.DataFrame]:
        """The three tables by file name. Under the usual names, simulated ones would seem real."""
        split, prefix = self.split, "sample_" if simulated else ""
        frames = {"linkage_train": split.train, "linkage_test": split.test, "truth": split.truth}
        return {f"{prefix}{name}.csv": frame for name, frame in frames.items()}

    def figures(self) -> dict[str, Any]:
        """The numbers of pairs and links in each half."""
        return {
            "train": len(self.split.train),
            "train_linked": self.split.train["y"].sum(),
            "test": len(self.split.test),
            "test_linked": self.split.truth["y"].sum(),
            "incomplete": self.split.incomplete,
        }

    def summary(self) -> Prose:
        """The halves' sizes, and what to hand out."""
        return prose(
            "The homework has **{train} training pairs ({train_linked} linked) and {test} test "
            "pairs ({test_linked} linked)**, from separate groups of offenders. Pairs left out for "
            "a missing value: {incomplete}. Its MO columns are {columns}. Hand out only the "
            "training and test files, since the others give the answers away.",
            columns=listing(f"{new} (from {old})" for old, new in self.split.renamed.items()),
            **self.figures(),
        )

    def table(self) -> Table:
        """The first training pairs."""
        return Table(self.split.train.head(), "The first rows of the training file.")

    def plot(self) -> Unavailable:
        """Nothing: the linkage report draws these pairs."""
        return Unavailable("the linkage report draws the homework's pairs")


def set_homework(crimes: Crimes, known: KnownSeries, pairs: Pairs, seed: int = 0) -> Homework:
    """Make the linkage homework's files from solved crimes.

    Parameters
    ----------
    crimes : Crimes
        With exactly three MO columns.
    known : KnownSeries
    pairs : Pairs
    seed : int

    Returns
    -------
    Homework
    """
    return Homework(split_pairs(crimes, known, pairs.sample, seed))
