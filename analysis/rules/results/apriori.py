"""For teaching: the candidates that Apriori would count at each level."""

from dataclasses import dataclass
from typing import Any

import pandas as pd

from analysis.display import Plot, Prose, Result, Table, count, new_plot, prose, series_style
from analysis.display.recall import recalled
from analysis.rules.methods.apriori import count_candidates
from analysis.rules.methods.itemsets import Itemsets

COLUMNS = ["Items in a set", "Every combination", "After join", "After prune", "Frequent"]


@dataclass(frozen=True, eq=False)
class Levels(Result):
    """`frame` has a row for each size of itemset."""

    frame: pd.DataFrame

    def summary(self) -> Prose:
        totals = self.figures()
        return prose(
            "With join and prune, Apriori would count **{candidates}** to find {frequent}. Without "
            "them it would count {every:,}.",
            candidates=count(totals["After prune"], "candidate"),
            frequent=count(totals["Frequent"], "frequent itemset"),
            every=totals["Every combination"],
        )

    def table(self) -> Table:
        return Table(self.frame, "Apriori's candidates at each level.")

    @recalled
    def plot(self) -> Plot:
        with new_plot("Apriori's candidates by size.", "A line for each step.", height=2.4) as plot:
            sizes = self.frame[COLUMNS[0]].tolist()
            for at, step in enumerate(COLUMNS[1:]):
                amounts = self.frame[step].astype(float).clip(lower=0.5)
                plot.ax.plot(sizes, amounts, label=step, **series_style(at, marker=True))
            plot.ax.set(xlabel=COLUMNS[0], ylabel="Itemsets", yscale="log", xticks=sizes)
            plot.ax.legend()
        return plot

    def figures(self) -> dict[str, Any]:
        return {step: sum(self.frame[step]) for step in COLUMNS[1:]}


def apriori_levels(itemsets: Itemsets) -> Levels:
    """Count the candidates that Apriori would have, without running it.

    Parameters
    ----------
    itemsets : Itemsets
        All of the frequent itemsets, from `mine`.

    Returns
    -------
    Levels
    """
    return Levels(pd.DataFrame(count_candidates(itemsets), columns=COLUMNS, dtype=object))
