"""The keyword vector. Each distinct term is scored once, however many narratives hold it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
import pyarrow
from scipy.sparse import vstack

from analysis.runtime.cache import cached
from analysis.runtime.errors import InputError
from analysis.runtime.parameters import require_range
from analysis.text.compiled import kernel, serial_blas
from analysis.text.dictionary import Keywords
from analysis.text.model import TextModel, embed
from analysis.text.terms import Scanner, Terms, count_terms, regrouping
from analysis.text.tiles import insert_ranked
from analysis.text.words import TOKEN, close_lines, stem

# From this cosine up, the report calls a term a match. The vector keeps lower scores too.
MATCH = 0.7
MAX_K, MAX_CELLS = 1000, 100_000_000
BELOW_ONE = np.nextafter(np.float32(1), np.float32(0))


@dataclass(frozen=True, eq=False)
class Features:
    """The keyword vectors of some texts.

    Attributes
    ----------
    vectors : ndarray
        A row for each text and a column for each of the dictionary's slots.
    terms : Terms
        The texts' words and phrases, less what is negated.
    slot, score : ndarray
        For each term and category, the keyword that the term goes to, and its score.
    """

    dictionary: Keywords
    keyword_stems: list[str]
    model: TextModel | None
    k: int
    terms: Terms
    slot: np.ndarray
    score: np.ndarray
    vectors: np.ndarray

    def with_k(self, k: int, rows: np.ndarray | slice) -> np.ndarray:
        """The vectors that these texts would have under another K."""
        counts, width = self.terms.counts[rows], self.vectors.shape[1]
        return _fill_slots(counts.indptr, counts.indices, self.slot, self.score, k, width)

    def filled(self, row: int) -> list[tuple[int, int, float]]:
        """The term, slot and score behind each filled slot of one text, best first."""
        terms = self.terms.of(row)
        slot, score = self.slot[terms], self.score[terms]
        at = np.nonzero((score > 0) & (self.vectors[row][slot] == score))
        found = zip(terms[at[0]].tolist(), slot[at].tolist(), score[at].tolist(), strict=True)
        return sorted(found, key=lambda each: (-each[2], each[1]))

    def matched_spans(self, text: str) -> list[tuple[int, int]]:
        """Where each word of a matched term that isn't negated starts and ends in a text."""
        matches = {self.terms.names[at] for at in np.flatnonzero(self.score.max(axis=1) >= MATCH)}
        scanner = Scanner(self.dictionary.phrases)
        starts, terms = scanner.affirmed(scanner.facts(scanner.number(text)))
        names, matched = list(scanner.terms), set[int]()
        for start, term in zip(starts, terms, strict=True):
            if names[term] in matches:
                matched.update(range(start, start + len(names[term].split())))
        tokens = TOKEN.finditer(close_lines(text))
        return [token.span() for at, token in enumerate(tokens) if at in matched]

    def frame(self) -> pd.DataFrame:
        """The vectors, with columns named "category: keyword"."""
        names = [f"{category}: {keyword}" for category, keyword in self.dictionary.slots]
        return pd.DataFrame(self.vectors, columns=names, copy=False)


def keyword_vectors(
    texts: Sequence[str] | pd.Series, dictionary: Keywords, model: TextModel | None, k: int = 5
) -> Features:
    """Score each text against the dictionary.

    In each category, every term goes to its most similar keyword, and the best `k` are kept. A
    keyword's slot is the largest score that it got: 1 for the same word or stem, and else a cosine.

    Parameters
    ----------
    texts : sequence of str
    dictionary : Dictionary
    model : TextModel or None
        With None, only exact and stemmed matches score.
    k : int
        The terms that count in each category.

    Returns
    -------
    Features

    Examples
    --------
    >>> weapons = Keywords({"weapons": ["gun", "knife"]})
    >>> keyword_vectors(["Two guns, but no knife"], weapons, None).vectors.tolist()
    [[1.0, 0.0]]
    """
    require_range("k", k, 1, MAX_K)
    width = len(dictionary.slots)
    if not 0 < len(texts) * width <= MAX_CELLS:
        raise InputError(
            f"{len(texts):,} texts by {width:,} keywords is outside the limit of 1 to "
            f"{MAX_CELLS:,} cells. Filter the incidents, or shorten the dictionary."
        )
    # Arrow would keep the memory of the file that the texts were read from.
    pyarrow.default_memory_pool().release_unused()
    return _score_texts(pd.Series(texts, dtype="str"), Keywords(dictionary.categories), model, k)


@cached
def _score_texts(
    texts: pd.Series, dictionary: Keywords, model: TextModel | None, k: int
) -> Features:
    terms = count_terms(texts, dictionary.phrases)
    slot, score = _score_terms(terms, dictionary, model)
    counts, width = terms.counts, len(dictionary.slots)
    vectors = _fill_slots(counts.indptr, counts.indices, slot, score, k, width)
    stems = list(map(stem, dictionary.spellings))
    return Features(dictionary, stems, model, k, terms, slot, score, vectors)


@cached
def with_shortened(features: Features, shortened: pd.Series) -> Features:
    """The features, were some texts cut down to these. The index gives their positions."""
    terms, recounted = features.terms, count_terms(shortened, features.dictionary.phrases)
    moved = recounted.counts @ regrouping(recounted.names, terms.names)
    counts = vstack([terms.counts, moved.astype(np.uint8)], "csr")
    rows = np.arange(len(features.vectors))
    rows[shortened.index] = len(rows) + np.arange(len(shortened))
    shorter = replace(features, terms=replace(terms, counts=counts[rows]))
    return replace(shorter, vectors=shorter.with_k(features.k, slice(None)))


def word_vectors(
    terms: Terms, dictionary: Keywords, model: TextModel
) -> tuple[list[int], np.ndarray, np.ndarray]:
    """The terms that are looked up, their vectors, and the keywords' vectors."""
    words = [at for at, name in enumerate(terms.names) if " " not in name and terms.meaningful[at]]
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
