"""How well each method of ranking works, on the page."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from analysis.display import Plot, Prose, Result, Table, Unavailable, count, new_plot, prose
from analysis.display.recall import recalled
from analysis.narratives.methods.precision import (
    CHANCE,
    DEFAULT,
    KEYWORDS,
    Precisions,
    compare_methods,
)
from analysis.narratives.methods.ranking import MATCHES
from analysis.narratives.results.index import Index

NO_LABELS = Unavailable(
    f"it takes more than {MATCHES} distinct narratives with two or more labels",
    what="A comparison of the methods",
)


@dataclass(frozen=True, eq=False)
class Comparison(Precisions, Result):
    """Precision at 10: the share of a narrative's ten nearest that have its label.

    Attributes
    ----------
    methods, by_k : DataFrame
        A precision and its 95% margin, for each method and for the keyword vector at each K.
    texts, labels : int
        How many were compared.
    """

    def summary(self) -> Prose:
        """The default ranking, against the keyword vector and chance."""
        if self.methods.empty:
            remedy = "To name the label's column, add `-P columns.label:NAME`."
            return Prose(f"{NO_LABELS.summary()} {remedy}")
        precision = self.methods["precision"]
        return prose(
            "The default ranking's precision at 10 is **{default:.3f}**, against {keywords:.3f} "
            "for the keyword vector alone and {chance:.3f} by chance. That is the share of a "
            "narrative's ten nearest that have its label, among {texts} with the {labels} "
            "commonest labels.",
            default=precision[DEFAULT],
            keywords=precision[KEYWORDS],
            chance=precision[CHANCE],
            texts=count(self.texts, "distinct narrative"),
            labels=self.labels,
        )

    def table(self) -> Table | Unavailable:
        """Each method's precision."""
        if self.methods.empty:
            return NO_LABELS
        frame = self.methods.reset_index().set_axis(["Method", "Precision at 10", "± 95%"], axis=1)
        caption = "The methods. The margins allow for narratives that share neighbours."
        return Table(frame, caption, {"Precision at 10": ".3f", "± 95%": ".3f"})

    @recalled
    def plot(self) -> Plot | Unavailable:
        """The keyword vector's precision at each K."""
        if self.by_k.empty:
            return NO_LABELS
        best = self.by_k["precision"].idxmax()
        caption = f"The keyword vector's precision at 10 by K. No K tried beats K = {best}."
        with new_plot(caption, "Precision against K, with intervals.", height=2.2) as plot:
            ks = self.by_k.index.astype(str)
            plot.ax.errorbar(ks, self.by_k["precision"], self.by_k["margin"], marker="o")
            plot.ax.set(xlabel="K, the terms kept in each category", ylabel="Precision at 10")
        return plot

    def evidence(self) -> list[Table | Plot | Unavailable]:
        """The table and the plot, or neither."""
        return list(filter(None, [self.table(), self.plot()]))

    def figures(self) -> dict[str, Any]:
        """The precisions, and how many texts and labels were compared."""
        return {
            "precision_at_10": self.methods["precision"].to_dict(),
            "precision_by_k": self.by_k["precision"].to_dict(),
            "beats_chance": self.beats_chance,
            "texts_compared": self.texts,
            "labels_compared": self.labels,
        }


def compare(index: Index, ks: Sequence[int] = (1, 2, 3, 5, 10), seed: int = 0) -> Comparison:
    """Compare the methods of ranking, among the texts with the 20 commonest labels.

    Parameters
    ----------
    index : Index
    ks : sequence of int
        The values of K at which to try the keyword vector.
    seed : int
        Breaks ties, and draws 15,000 texts if there are more.

    Returns
    -------
    Comparison
    """
    labels = index.incidents.firsts["label"]
    return Comparison(**vars(compare_methods(index.likeness, labels, list(ks), seed)))
