"""Compare the methods by precision at 10: how many of a text's ten nearest share its label."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from analysis.display import Plot, Prose, Result, Table, count, new_plot, prose
from analysis.narratives.ranking import MATCHES, Index, cached_nearest
from analysis.runtime.seeds import derive_seed
from analysis.text.vectors import Vectors, unit_rows

MOST_LABELS, MOST_TEXTS = 20, 15_000
DEFAULT, KEYWORDS, CHANCE = "default ranking", "keyword vector", "chance"


@dataclass(frozen=True, eq=False)
class Comparison(Result):
    """`methods` and `by_k` have a precision and a margin in each row; with no labels, no rows."""

    methods: pd.DataFrame
    by_k: pd.DataFrame
    texts: int
    labels: int

    def summary(self) -> Prose:
        if self.methods.empty:
            return prose(
                "The methods can't be compared: that takes more than {} distinct narratives with "
                "two or more labels. To name the label's column, add `-P columns.label:NAME`.",
                MATCHES,
            )
        return prose(
            "The default ranking's precision at 10 is **{:.3f}**, against {:.3f} for the keyword "
            "vector alone and {:.3f} by chance. That is the share of a narrative's ten nearest "
            "that have its label, among {} with the {} commonest labels.",
            *self.methods["precision"][[DEFAULT, KEYWORDS, CHANCE]],
            count(self.texts, "distinct narrative"),
            self.labels,
        )

    def table(self) -> Table:
        names = {"index": "Method", "precision": "Precision at 10", "margin": "± 95%"}
        frame = self.methods.reset_index().rename(columns=names)
        caption = "The methods. Narratives share neighbours, so the margins are a little narrow."
        return Table(frame, caption, {"Precision at 10": ".3f", "± 95%": ".3f"})

    def plot(self) -> Plot | None:
        if self.by_k.empty:
            return None
        best = self.by_k["precision"].idxmax()
        caption = f"The keyword vector's precision at 10 by K. No K tried beats K = {best}."
        with new_plot(caption, "Precision against K, with intervals.", height=2.2) as plot:
            at = range(len(self.by_k))
            plot.ax.errorbar(at, self.by_k["precision"], self.by_k["margin"], marker="o")
            plot.ax.set_xticks(at, map(str, self.by_k.index))
            plot.ax.set(xlabel="K, the terms kept in each category", ylabel="Precision at 10")
        return plot

    def evidence(self) -> list[Table | Plot | None]:
        return [] if self.methods.empty else [self.table(), self.plot()]

    def figures(self) -> dict[str, Any]:
        return {
            "precision_at_10": self.methods["precision"],
            "precision_by_k": self.by_k["precision"],
            "texts_compared": self.texts,
        }


def compare(index: Index, ks: Sequence[int] = (1, 2, 3, 5, 10), seed: int = 0) -> Comparison:
    """Search among the distinct texts with the commonest labels; a sample, if they are many."""
    labels = index.incidents.firsts["label"]
    rows = np.flatnonzero(labels.isin(labels.value_counts().index[:MOST_LABELS]))
    # Ties go to earlier rows, so a file sorted by label would flatter every method.
    rows = np.random.default_rng(derive_seed(seed, "compare")).permutation(rows)[:MOST_TEXTS]
    codes, names = pd.factorize(labels.iloc[rows])

    def precision(points: Vectors) -> tuple[float, float]:
        hits = (codes[cached_nearest(points, MATCHES)[0]] == codes[:, None]).mean(axis=1)
        return hits.mean(), 1.96 * hits.std(ddof=1) / len(hits) ** 0.5

    features, methods, by_k = index.features, {}, {}
    if len(rows) > MATCHES and len(names) > 1:
        for k in sorted({*ks, features.k}):
            by_k[k] = precision(Vectors.of(unit_rows(features.with_k(k, rows))))
        methods[DEFAULT] = precision(index.points[rows])
        if features.model:
            methods[index.meaning_name] = precision(Vectors.of(index.meaning[rows]))
        methods[KEYWORDS] = by_k[features.k]
        methods["TF-IDF"] = precision(Vectors.of(sparse=index.tfidf[rows]))
        methods[CHANCE] = (np.bincount(codes)[codes] - 1).mean() / (len(rows) - 1), np.nan
    tables = [
        pd.DataFrame(list(each.values()), list(each), ["precision", "margin"])
        for each in (methods, by_k)
    ]
    return Comparison(tables[0], tables[1], len(rows), len(names))
