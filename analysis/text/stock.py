"""Set aside stock sentences, with the names and numbers in them, and keep each text's account."""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np
import pandas as pd

from analysis.runtime.cache import cached
from analysis.text.kin import stock_shingles
from analysis.text.shingles import (
    FILLER,
    KEYWORD,
    PLAIN,
    SHINGLE,
    Words,
    combine,
    covered_words,
    split_words,
)

# An author's sentences may lie inside the agency's, and show only once those are gone.
ROUNDS = 3
# In words: the least stock that is set aside, and the most that a filled blank holds.
LEAST_STOCK, BLANK = 20, 4
BATCH_CHARACTERS, USUAL_SHARE = 20_000_000, 0.25


@dataclass(frozen=True, eq=False)
class Stock:
    """A corpus's stock shingles, and the words that are usual in the gaps between them."""

    shingles: np.ndarray
    usual_words: np.ndarray
    keyword_stems: frozenset[str]

    def accounts(self, texts: pd.Series) -> pd.Series:
        """What is left of each text that has stock sentences, under that text's label."""
        if not len(self.shingles):
            return texts.iloc[:0]
        batches = texts.groupby(texts.str.len().cumsum() // BATCH_CHARACTERS)
        return pd.concat(
            self.shorten(split_words(batch, self.keyword_stems), batch.index)
            for _, batch in batches
        )

    def shorten(self, words: Words, labels: pd.Index) -> pd.Series:
        outside, gaps = _gaps(words, self.shingles)
        is_usual = np.zeros(len(words.text), bool)
        placed = combine(gaps, words.spelling[outside])
        is_usual[outside] = np.isin(placed, self.usual_words).any(axis=0)
        # A whole shingle of usual words that won no vote is an account that is often given.
        opens_run = np.logical_and.reduce([np.roll(is_usual, -at) for at in range(SHINGLE)])
        own = _own_words(words, outside, (is_usual & ~covered_words(opens_run))[outside])
        starts_run = np.diff(own, prepend=-2) > 1
        parts: dict[int, list[str]] = defaultdict(list)
        for text, is_start, word in zip(
            words.text[own].tolist(), starts_run, words.written.take(own).to_pylist(), strict=True
        ):
            parts[text].append(f"/ {word}" if is_start and parts[text] else word)
        return pd.Series(map(" ".join, parts.values()), labels[list(parts)], dtype="str")


@cached
def find_stock(texts: pd.Series, keyword_stems: list[str]) -> tuple[Stock, pd.Series]:
    """A corpus's stock, and its texts' accounts. A large corpus's is learned from a sample."""
    long = texts[texts.str.count(r"\s+") + 1 >= LEAST_STOCK]
    sample = long.iloc[:: 1 + int(long.str.len().sum()) // BATCH_CHARACTERS]
    # Three texts with one passage are a habit among dozens, but may be one case among thousands.
    least_texts = max(3, int(len(sample) ** 0.2))
    stems, nothing = frozenset(keyword_stems), np.zeros(0, np.int64)
    stock, accounts = Stock(nothing, nothing, stems), sample.iloc[:0]
    remaining = whole = split_words(sample, stems)
    for _ in range(ROUNDS):
        shingles = np.union1d(stock.shingles, stock_shingles(remaining, least_texts))
        if len(shingles) == len(stock.shingles):
            break
        stock = Stock(shingles, _usual_words(whole, shingles), stems)
        accounts = stock.shorten(whole, sample.index)
        remaining = split_words(accounts, stems)
    return stock, accounts if len(sample) == len(long) else stock.accounts(long)


def _gaps(words: Words, stock: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The positions of the words outside the stock, in the texts that have enough of it; and two
    rows that name each word's gap, by the stock shingle before it and by the one after it.
    """
    is_stock = pd.Series(words.shingles).isin(stock).to_numpy()
    covered = covered_words(is_stock)
    outside = np.flatnonzero(~covered & (words.count(covered) >= LEAST_STOCK)[words.text])
    starts = np.flatnonzero(is_stock)
    following = np.searchsorted(starts, outside)
    sides = starts.take(np.stack([following - 1, following]), mode="wrap")
    gaps = np.where(words.text[sides] == words.text[outside], words.shingles[sides], 0)
    return outside, combine(gaps, np.array([[0], [1]]))


def _usual_words(words: Words, stock: np.ndarray) -> np.ndarray:
    """The words that stand in a quarter of a gap's fillings, as "and" does between two names.

    Each is hashed with its gap.
    """
    outside, gaps = _gaps(words, stock)
    opens_gap = (np.diff(outside, prepend=-2) > 1) | (np.diff(words.text[outside], prepend=-1) > 0)
    fillings = pd.Series(gaps[:, opens_gap].ravel()).value_counts()
    placed = combine(gaps, words.spelling[outside])
    distinct, first, uses = np.unique(placed, return_index=True, return_counts=True)
    return distinct[uses >= np.maximum(2, USUAL_SHARE * fillings[gaps.ravel()[first]].to_numpy())]


def _own_words(words: Words, outside: np.ndarray, is_usual: np.ndarray) -> np.ndarray:
    """Judge each stretch of a sentence that isn't stock: is it an account, or a filled blank?"""
    opens_text = outside == words.bounds[words.text[outside]]
    closes_text = outside + 1 == words.bounds[words.text[outside] + 1]
    opens_sentence = opens_text | words.ends_sentence[outside - 1]
    starts = np.flatnonzero(opens_sentence | (np.diff(outside, prepend=-2) > 1))
    lengths = np.diff(starts, append=len(outside))
    lasts, text = starts + lengths - 1, words.text[outside[starts]]

    kind = np.where(is_usual, FILLER, words.kind[outside])
    new_words = np.add.reduceat(kind > FILLER, starts, dtype=int)
    tells = np.logical_or.reduceat(
        kind >= np.where(words.has_case[outside], PLAIN, KEYWORD), starts
    )
    is_sentence = opens_sentence[starts] & (closes_text | words.ends_sentence[outside])[lasts]
    is_account = tells | (new_words > BLANK) | (is_sentence & (2 * new_words > lengths))
    # A text with no such stretch keeps its fullest.
    fullest = pd.Series(new_words).groupby(text).idxmax()
    is_account[fullest[~fullest.index.isin(text[is_account])]] = True
    own = outside[np.repeat(is_account, lengths)]

    # A lone stock shingle inside an account is there by chance, and returns.
    steps = np.diff(own)
    bridged = np.flatnonzero((steps > 1) & (steps <= SHINGLE + 2) & (np.diff(words.text[own]) == 0))
    return np.sort(np.concatenate([own, *(np.arange(own[at] + 1, own[at + 1]) for at in bridged)]))
