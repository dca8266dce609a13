"""The likeness of two texts: a weighted sum of four cosines, which is one dot product."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.sparse import csr_array, hstack, vstack

from analysis.runtime.cache import cached
from analysis.runtime.errors import InputError
from analysis.text.dictionary import read_keywords
from analysis.text.distinct import distinct_texts
from analysis.text.keywords import Features, keyword_vectors, with_shortened
from analysis.text.meaning import Meaning, fit_meaning
from analysis.text.model import TextModel
from analysis.text.stock import Stock, find_stock
from analysis.text.terms import Terms, count_terms
from analysis.text.vectors import Vectors, unit_rows
from analysis.text.wording import Wording, presence

WEIGHTS = {"meaning": 0.4, "wording": 0.3, "keywords": 0.2, "opening": 0.1}
OPENING_WORDS = 8


def vectorize(texts: Sequence[str | None] | pd.Series, model: TextModel | None) -> Vectors:
    """A row for each text, such that the dot product of two rows is their likeness.

    The likeness is the narratives report's score, and depends on all the texts: stock sentences
    that recur among them are set aside. The costly steps are cached.

    Parameters
    ----------
    texts : sequence of str
        An empty or missing text gets a row of zeros.
    model : TextModel or None
        From `find_model`. With None, only the same words and stems count.

    Returns
    -------
    Vectors
        No row is longer than 1, and the sparse rows' indices are sorted.

    Examples
    --------
    >>> vectors = vectorize(["Bicycle taken", "A bicycle was taken", "Man fainted"], None)
    >>> alike, unlike = vectors.dot([0, 0], [1, 2])
    >>> bool(alike > 0.5 > unlike)
    True
    """
    positions, distinct = distinct_texts(pd.Series(texts, dtype="str"))
    if distinct.empty:
        return Vectors.of(np.zeros((len(positions), 0)))
    features = keyword_vectors(distinct, read_keywords(), model)
    vectors = fit_likeness(distinct, features).vectors
    # Position -1 finds a last row, of zeros.
    zeros = csr_array((1, vectors.sparse.shape[1]), dtype=np.float32)
    sparse = vstack([vectors.sparse, zeros], "csr").sorted_indices()
    return Vectors.of(np.pad(vectors.dense, ((0, 1), (0, 0))), sparse)[positions]


@dataclass(frozen=True, eq=False)
class Blend:
    """What was learned from a corpus, with which any text becomes a vector among its texts."""

    weights: Mapping[str, float]
    meaning: Meaning
    wording: Wording

    def vectors(self, texts: pd.Series, features: Features, meanings: np.ndarray) -> Vectors:
        scale = {part: np.float32(weight**0.5) for part, weight in self.weights.items()}
        dense = [
            scale["meaning"] * self.meaning.project(meanings),
            # Squaring quiets the low scores that a model gives to almost any pair of words.
            scale["keywords"] * unit_rows(features.vectors**2),
        ]
        sparse = [
            scale["wording"] * presence(self.wording.tfidf(features.terms)),
            scale["opening"] * presence(self.wording.tfidf(_openings(texts))),
        ]
        return Vectors.of(np.hstack(dense), hstack(sparse, "csr"))


@dataclass(frozen=True, eq=False)
class Likeness:
    """A corpus's texts without their stock sentences, as vectors.

    `shortened` has what is left of those that had any. The rest have a row for each text.
    """

    stock: Stock
    shortened: pd.Series
    features: Features
    blend: Blend
    meanings: np.ndarray
    vectors: Vectors

    def place(self, text: str) -> tuple[Features, Vectors]:
        """A new text's features, and its vector among those of the corpus."""
        own, whole = self.features, pd.Series([text])
        texts = self.stock.accounts(whole).reindex([0]).fillna(whole)
        features = keyword_vectors(texts, own.dictionary, own.model, own.k)
        meanings = self.blend.meaning.read(texts, features)
        return features, self.blend.vectors(texts, features, meanings)


def fit_likeness(
    texts: pd.Series,
    features: Features,
    weights: Mapping[str, float] = WEIGHTS,
    exact: bool = False,
) -> Likeness:
    """`features` must be those of `texts`. With `exact`, the model reads even a large corpus."""
    shares = dict.fromkeys(WEIGHTS, 0.0) | dict(weights)
    shares["meaning"] *= features.model is not None
    if shares.keys() != WEIGHTS.keys() or min(shares.values()) < 0 or not any(shares.values()):
        raise InputError(f"The weights are for {', '.join(WEIGHTS)}; some must be above 0.")
    shares = {part: weight / sum(shares.values()) for part, weight in shares.items()}

    stock, shortened = find_stock(texts, features.keyword_stems)
    if len(shortened):
        texts = shortened.reindex(texts.index).fillna(texts)
        features = with_shortened(features, shortened)
    return Likeness(stock, shortened, features, *_fit_blend(texts, features, shares, exact))


@cached
def _fit_blend(
    texts: pd.Series, features: Features, weights: Mapping[str, float], exact: bool
) -> tuple[Blend, np.ndarray, Vectors]:
    meaning, meanings = fit_meaning(texts, features, exact)
    blend = Blend(weights, meaning, Wording.of(features.terms))
    return blend, meanings, blend.vectors(texts, features, meanings)


def _openings(texts: pd.Series) -> Terms:
    """Narratives tend to say first what happened, and later what was done about it."""
    openings = (" ".join(text.split(None, OPENING_WORDS)[:OPENING_WORDS]) for text in texts)
    return count_terms(openings, [])
