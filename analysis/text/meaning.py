"""One dense vector for each narrative, in the few directions in which a corpus varies most."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from analysis.text.compiled import serial_blas
from analysis.text.keywords import Features, word_vectors
from analysis.text.model import embed
from analysis.text.sentences import SentenceModel
from analysis.text.vectors import unit_rows

# The model reads about a million characters in twelve seconds of one core.
MAX_READ_CHARACTERS, SAMPLE_CHARACTERS = 30_000_000, 2_000_000
DIRECTIONS, RIDGE = 64, 0.3
# A few texts say little about what is usual, so their mean is shrunk as if by this many zeros.
SHRINKAGE = 100
SENTENCES, ESTIMATES, WORDS = "sentence vectors", "estimated sentence vectors", "mean word vectors"


@dataclass(frozen=True, eq=False)
class Directions:
    centre: np.ndarray
    axes: np.ndarray

    @classmethod
    def of(cls, vectors: np.ndarray) -> Self:
        centre = vectors.sum(axis=0) / (len(vectors) + SHRINKAGE)
        centred = vectors - centre
        with serial_blas():
            _, axes = np.linalg.eigh((centred.T @ centred).astype(float))
        return cls(centre, axes[:, -DIRECTIONS:].astype(np.float32))

    def project(self, vectors: np.ndarray) -> np.ndarray:
        known = vectors.any(axis=1, keepdims=True)
        with serial_blas():
            return unit_rows(((vectors - self.centre) * known) @ self.axes)


@dataclass(frozen=True, eq=False)
class Meaning:
    """How one corpus's texts become vectors. Estimates have `corrections`, a row for each term."""

    method: str
    directions: Directions
    corrections: pd.DataFrame | None = None

    def read(self, texts: pd.Series, features: Features) -> np.ndarray:
        """A vector of length 1 for each text. No model, no columns."""
        if self.corrections is None:
            return _read(texts, features, self.method)
        corrections = self.corrections.reindex(features.terms.names, fill_value=0).to_numpy()
        shares = unit_rows(features.terms.counts.astype(np.float32))
        return unit_rows(_first_guess(features, self.directions) + shares @ corrections)

    def project(self, vectors: np.ndarray) -> np.ndarray:
        """What `read` gave, in the main directions. Estimates are made there."""
        return vectors if self.method == ESTIMATES else self.directions.project(vectors)


def fit_meaning(texts: pd.Series, features: Features, exact: bool) -> tuple[Meaning, np.ndarray]:
    """A corpus's way of reading, and its own texts as that reads them."""
    method = SENTENCES if isinstance(features.model, SentenceModel) else WORDS
    characters = int(texts.str.len().sum())
    if method == SENTENCES and characters > MAX_READ_CHARACTERS and not exact:
        sample = np.arange(0, len(texts), -(-characters // SAMPLE_CHARACTERS))
        meaning = _learn_estimates(texts, features, sample)
        return meaning, meaning.read(texts, features)
    vectors = _read(texts, features, method)
    return Meaning(method, Directions.of(vectors)), vectors


def _read(texts: pd.Series, features: Features, method: str) -> np.ndarray:
    if features.model is None:
        return np.empty((len(texts), 0), np.float32)
    if method == SENTENCES:
        return embed(features.model, texts.tolist())
    words, vectors, _ = word_vectors(features.terms, features.dictionary, features.model)
    return unit_rows(features.terms.counts[:, words] @ vectors)


def _learn_estimates(texts: pd.Series, features: Features, sample: np.ndarray) -> Meaning:
    """The model reads a sample, and a ridge regression on the terms learns what it adds to the
    mean of the word vectors.
    """
    from sklearn.linear_model import Ridge

    read = _read(texts.iloc[sample], features, SENTENCES)
    directions = Directions.of(read)
    added = directions.project(read) - _first_guess(features, directions)[sample]
    shares = unit_rows(features.terms.counts[sample].astype(np.float32))
    with serial_blas():
        ridge = Ridge(RIDGE, fit_intercept=False, solver="lsqr", tol=1e-3).fit(shares, added)
    corrections = pd.DataFrame(ridge.coef_.T, features.terms.names, dtype=np.float32)
    return Meaning(ESTIMATES, directions, corrections)


def _first_guess(features: Features, directions: Directions) -> np.ndarray:
    """The mean of each text's word vectors, in the main directions."""
    assert features.model
    words, vectors, keywords = word_vectors(features.terms, features.dictionary, features.model)
    with serial_blas():
        # Lone words' vectors have a centre of their own, which the keywords give.
        projected = (vectors - keywords.mean(axis=0)) @ directions.axes
    return unit_rows(features.terms.counts[:, words] @ projected)
