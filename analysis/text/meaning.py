"""One dense vector for each narrative, and the few directions in which a corpus varies most."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from analysis.text.compiled import serial_blas
from analysis.text.keywords import Features, word_vectors
from analysis.text.model import embed
from analysis.text.sentences import SentenceModel
from analysis.text.vectors import unit_rows

# The model reads about a million characters in fifteen seconds of one core.
MAX_READ_CHARACTERS = 30_000_000
DIRECTIONS = 64
# A few texts say little about what is usual, so their mean is shrunk as if by this many zeros.
SHRINKAGE = 100


def reads_sentences(texts: pd.Series, features: Features) -> bool:
    small = texts.str.len().sum() <= MAX_READ_CHARACTERS
    return isinstance(features.model, SentenceModel) and bool(small)


def meaning_vectors(texts: pd.Series, features: Features, sentences: bool) -> np.ndarray:
    """Sentence vectors, or else the mean of each text's word vectors. No model, no columns."""
    if features.model is None:
        return np.empty((len(texts), 0), np.float32)
    if sentences:
        return embed(features.model, texts.tolist())
    words, vectors, _ = word_vectors(features.terms, features.dictionary, features.model)
    return unit_rows(features.terms.counts[:, words] @ vectors)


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
