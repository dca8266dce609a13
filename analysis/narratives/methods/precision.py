"""Precision at 10: the share of a text's ten nearest that have its label."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from analysis.narratives.methods.ranking import MATCHES
from analysis.runtime.cache import cached
from analysis.runtime.seeds import derive_seed
from analysis.text.likeness import Likeness
from analysis.text.neighbours import nearest
from analysis.text.vectors import Vectors, unit_rows

MOST_LABELS, MOST_TEXTS = 20, 15_000
DEFAULT, KEYWORDS, CHANCE = "default ranking", "keyword vector", "chance"


@dataclass(frozen=True, eq=False)
class Precisions:
    """`methods` and `by_k` have a precision and a margin in each row; with no labels, no rows."""

    methods: pd.DataFrame
    by_k: pd.DataFrame
    texts: int
    labels: int

    @property
    def beats_chance(self) -> bool:
        """Whether the default ranking's whole interval lies above chance."""
        if self.methods.empty:
            return False
        precision, margin = self.methods.loc[DEFAULT]
        return bool(precision - margin > self.methods.at[CHANCE, "precision"])


@cached
def compare_methods(
    likeness: Likeness, labels: pd.Series, ks: Sequence[int], seed: int
) -> Precisions:
    """Search among the distinct texts with the commonest labels; a sample, if they are many."""
    rows = np.flatnonzero(labels.isin(labels.value_counts().index[:MOST_LABELS]))
    # Ties go to earlier rows, so a file sorted by label would flatter every method.
    rows = np.random.default_rng(derive_seed(seed, "compare")).permutation(rows)[:MOST_TEXTS]
    codes, names = pd.factorize(labels.iloc[rows])

    features, methods, by_k = likeness.features, {}, {}
    if len(rows) > MATCHES and len(names) > 1:
        for k in sorted({*ks, features.k}):
            by_k[k] = _precision(Vectors.of(unit_rows(features.with_k(k, rows))), codes)
        methods[DEFAULT] = _precision(likeness.vectors[rows], codes)
        if features.model:
            methods[likeness.blend.meaning.method] = _precision(
                Vectors.of(likeness.meanings[rows]), codes
            )
        methods[KEYWORDS] = by_k[features.k]
        methods["TF-IDF"] = _precision(
            Vectors.of(sparse=likeness.blend.wording.tfidf(features.terms)[rows]), codes
        )
        methods[CHANCE] = (np.bincount(codes)[codes] - 1).mean() / (len(rows) - 1), np.nan
    return Precisions(_as_frame(methods), _as_frame(by_k), len(rows), len(names))


def _precision(vectors: Vectors, codes: np.ndarray) -> tuple[float, float]:
    """The precision, and the margin of its 95% interval."""
    neighbours, _ = nearest(vectors, MATCHES)
    hits = codes[neighbours] == codes[:, None]
    # Two pairs with a text in common aren't independent, so the errors are first summed by text.
    errors = hits - hits.mean()
    by_text = errors.sum(axis=1) + np.bincount(neighbours.ravel(), errors.ravel(), len(codes))
    variance = max((by_text**2).sum() - (errors**2).sum(), (errors**2).sum())
    return hits.mean(), 1.96 * variance**0.5 / hits.size


def _as_frame(rows: dict) -> pd.DataFrame:
    return pd.DataFrame(list(rows.values()), list(rows), ["precision", "margin"])
