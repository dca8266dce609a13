"""The homework's pairs of crimes, described."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import pandas as pd

from analysis.display import Plot, Prose, Result, Table, count, left_out, prose
from analysis.linkage.data.pairs import PairTables, read_pairs
from analysis.linkage.methods.classes import describe_classes
from analysis.linkage.results.distributions import plot_distributions
from analysis.tables.reader import Source


@dataclass(frozen=True, eq=False)
class Pairs(PairTables, Result):
    """The homework's data, from `load`.

    Attributes
    ----------
    X, test : DataFrame
        The eight predictors of the training and of the test pairs. `test` may have no rows.
    y : ndarray
        1 for each training pair that is linked, else 0.
    left_out : mapping
        For each file, how many rows were left out, by reason.
    """

    def figures(self) -> dict[str, Any]:
        """The sizes of the two files, and the number and share of links."""
        sizes = {"pairs": len(self.y), "test_pairs": len(self.test)}
        return sizes | {"links": int(self.y.sum()), "share": self.y.mean()}

    def summary(self) -> Prose:
        """The sizes and the balance of the classes."""
        test = f"The test data has {count(len(self.test), 'unlabelled pair')}."
        dropped = [left_out(file, reasons) for file, reasons in self.left_out.items() if reasons]
        return prose(
            "The training data has {pairs} pairs, of which **{links} ({share:.2%}) are linked**. "
            "{test} {dropped}",
            **self.figures(),
            test=test if len(self.test) else "There is no test data.",
            dropped=Prose(" ".join(dropped)),
        )

    def separation(self) -> pd.Series:
        """Each variable's AUC on its own, in whichever direction is better."""
        return describe_classes(self.X, self.y)["auc"]

    def table(self) -> Table:
        """Each variable's mean and median by class."""
        by_class = ["Mean, linked", "Median, linked", "Mean, unlinked", "Median, unlinked"]
        frame = describe_classes(self.X, self.y).set_axis([*by_class, "AUC alone"], axis=1)
        frame.insert(0, "Variable", frame.index)
        return Table(frame, "Each variable by class. The mean of a match is the share that match.")

    def plot(self) -> Plot:
        """Each variable's distribution by class."""
        return plot_distributions({"Linked": self.X[self.y == 1], "Unlinked": self.X[self.y == 0]})


def load(
    train: Source,
    test: Source | None = None,
    columns: Mapping[str, str] | None = None,
    read: Mapping[str, Any] | None = None,
) -> Pairs:
    """Read and check both tables. Columns other than the homework's are ignored.

    Parameters
    ----------
    train, test : path or DataFrame
        The labelled pairs, and those to predict.
    columns : mapping, optional
        The files' own names for the homework's columns, such as ``{"y": "linked"}``.
    read : mapping, optional
        Settles an ambiguous file: encoding, decimal, sheet or ragged.

    Returns
    -------
    Pairs

    Examples
    --------
    >>> from analysis import linkage
    >>> data = linkage.load(*linkage.simulate(rows=1000))
    >>> data.X.shape, data.test.shape
    ((1000, 8), (500, 8))
    """
    return Pairs(**vars(read_pairs(train, test, columns, read)))
