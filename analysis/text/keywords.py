"""The keyword vector. Each distinct term is scored once, however many narratives hold it."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow

from analysis.runtime.cache import cached
from analysis.runtime.errors import InputError
from analysis.runtime.parameters import require_range
from analysis.text.compiled import kernel, serial_blas
from analysis.text.dictionary import Keywords
from analysis.text.model import TextModel, embed
from analysis.text.neighbours import insert_ranked
from analysis.text.terms import Terms, count_terms
from analysis.text.words import has_meaning, stem

# From this cosine up, the report calls a term a match. The vector keeps lower scores too.
MATCH = 0.7
MAX_K, MAX_CELLS = 1000, 100_000_000
BELOW_ONE = np.nextafter(np.float32(1), np.float32(0))


@dataclass(frozen=True, eq=False)
class Features:
    """`vectors` has a row for each text and a column for each of the dictionary's slots.

    For each term and category, `slot` is the keyword that the term goes to and `score` its score.
    """

    dictionary: Keywords
    model: TextModel | None
    k: int
    terms: Terms
    slot: np.ndarray
    score: np.ndarray
    vectors: np.ndarray

    def with_k(self, k: int, rows: np.ndarray) -> np.ndarray:
        """The vectors that these texts would have under another K."""
        counts, width = self.terms.counts[rows], self.vectors.shape[1]
        return _fill_slots(counts.indptr, counts.indices, self.slot, self.score, k, width)

    def by_category(self) -> np.ndarray:
        """Each text's best score in each category."""
        return np.maximum.reduceat(self.vectors, [at.start for at in self.dictionary.spans], axis=1)

    def filled(self, row: int) -> list[tuple[int, int, float]]:
        """The term, slot and score behind each filled slot of one text, best first."""
        terms = self.terms.of(row)
        slot, score = self.slot[terms], self.score[terms]
        at = np.nonzero((score > 0) & (self.vectors[row][slot] == score))
        found = zip(terms[at[0]].tolist(), slot[at].tolist(), score[at].tolist(), strict=True)
        return sorted(found, key=lambda each: (-each[2], each[1]))

    def frame(self) -> pd.DataFrame:
        names = [f"{category}: {keyword}" for category, keyword in self.dictionary.slots]
        return pd.DataFrame(self.vectors, columns=names, copy=False)


def keyword_vectors(
    texts: Sequence[str] | pd.Series, dictionary: Keywords, model: TextModel | None, k: int = 5
) -> Features:
    """One vector for each text. With no model, only exact and stemmed matches score."""
    require_range("k", k, 1, MAX_K)
    width = len(dictionary.slots)
    if not 0 < len(texts) * width <= MAX_CELLS:
        raise InputError(
            f"{len(texts):,} texts by {width:,} keywords is outside the limit of 1 to "
            f"{MAX_CELLS:,} cells. Filter the incidents, or shorten the dictionary."
        )
    # Arrow would keep the memory of the file that the texts were read from.
    pyarrow.default_memory_pool().release_unused()
    terms = _count_terms(pd.Series(texts, dtype="str"), dictionary.phrases)
    slot, score = _score_terms(terms, dictionary, model)
    vectors = _fill_slots(terms.counts.indptr, terms.counts.indices, slot, score, k, width)
    return Features(dictionary, model, k, terms, slot, score, vectors)


_count_terms = cached(count_terms)


def word_vectors(
    terms: Terms, dictionary: Keywords, model: TextModel
) -> tuple[list[int], np.ndarray, np.ndarray]:
    """The terms that are looked up, their vectors, and the keywords' vectors."""
    words = [at for at, name in enumerate(terms.names) if " " not in name and has_meaning(name)]
    vectors = embed(model, [terms.names[at] for at in words] + dictionary.spellings)
    return words, vectors[: len(words)], vectors[len(words) :]


def _score_terms(
    terms: Terms, dictionary: Keywords, model: TextModel | None
) -> tuple[np.ndarray, np.ndarray]:
    shape = len(terms.names), len(dictionary.categories)
    slot, score = np.zeros(shape, np.int32), np.zeros(shape, np.float32)
    if model:
        words, of_words, of_keywords = word_vectors(terms, dictionary, model)
        for category, span in enumerate(dictionary.spans):
            with serial_blas():
                cosines = of_words @ of_keywords[span].T
            slot[words, category] = span.start + cosines.argmax(axis=1)
            score[words, category] = cosines.max(axis=1).clip(0, BELOW_ONE)

    spellings = dictionary.spellings
    # A term goes to the keyword that it spells, before another with the same stem.
    for own, keys in ((terms.stems, list(map(stem, spellings))), (terms.names, spellings)):
        codes, distinct = pd.factorize(np.array([*keys, *own], object))
        for category, span in enumerate(dictionary.spans):
            slots = np.full(len(distinct), -1)
            for at in reversed(range(span.start, span.stop)):
                slots[codes[at]] = at
            found = slots[codes[len(keys) :]]
            slot[found >= 0, category], score[found >= 0, category] = found[found >= 0], 1
    return slot, score


@kernel
def _fill_slots(
    bounds: np.ndarray, terms: np.ndarray, slot: np.ndarray, score: np.ndarray, k: int, width: int
) -> np.ndarray:
    categories = score.shape[1]
    vectors = np.zeros((len(bounds) - 1, width), np.float32)
    best, slots = np.zeros((categories, k), np.float32), np.zeros((categories, k), np.int32)
    for row in range(len(vectors)):
        best[:] = 0
        for term in terms[bounds[row] : bounds[row + 1]]:
            for category in range(categories):
                value = score[term, category]
                if value > 0 and value >= best[category, -1]:
                    insert_ranked(best[category], slots[category], value, slot[term, category])
        for category in range(categories):
            for rank in range(k):
                at = slots[category, rank]
                vectors[row, at] = max(vectors[row, at], best[category, rank])
    return vectors
