"""Texts as hashed words, and as shingles: runs of four words, in which all numbers are alike."""

import re
import zlib
from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
import pyarrow
import pyarrow.compute

from analysis.text.words import fold, stem, stop_words

# What a word may say of an incident. A filler is a number or a stop word.
FILLER, NAME, PLAIN, KEYWORD = range(4)
SHINGLE, NO_SHINGLE = 4, -1
SENTENCE_END = re.compile(r"""[.!?:;]["')”’]*$""")


@dataclass(frozen=True, eq=False)
class Words:
    """Some texts' words, end to end. Text i runs from `bounds[i]` to `bounds[i + 1]`.

    The other arrays have an entry for each word. `has_case` is false in a text of one case only.
    """

    bounds: np.ndarray
    written: pyarrow.Array
    text: np.ndarray
    has_case: np.ndarray
    spelling: np.ndarray
    kind: np.ndarray
    ends_sentence: np.ndarray

    @cached_property
    def shingles(self) -> np.ndarray:
        """The hash of the shingle that starts at each word."""
        hashes = self.spelling
        for offset in range(1, SHINGLE):
            hashes = combine(hashes, np.roll(self.spelling, -offset))
        fits = np.arange(len(hashes)) + SHINGLE <= self.bounds[self.text + 1]
        return np.where(fits, hashes, NO_SHINGLE)

    def count(self, chosen: np.ndarray) -> np.ndarray:
        """The number of chosen words in each text."""
        return np.bincount(self.text[chosen], minlength=len(self.bounds) - 1)


def split_words(texts: pd.Series, keyword_stems: Collection[str]) -> Words:
    """A word is what stands between spaces. Each distinct one is described once."""
    trimmed = pyarrow.array(texts.str.strip().tolist(), pyarrow.large_string())
    lists = pyarrow.compute.utf8_split_whitespace(trimmed)
    bounds, written = lists.offsets.to_numpy(), lists.flatten()
    text = np.repeat(np.arange(len(texts)), np.diff(bounds))
    has_case = ~(texts.str.isupper() | texts.str.islower()).to_numpy()[text]
    coded = written.dictionary_encode()
    described = [_describe(word, keyword_stems) for word in coded.dictionary.to_pylist()]
    facts = np.array(described, np.int64).reshape(-1, 3).T
    spelling, kind, ends = facts.take(coded.indices.to_numpy(), axis=1)
    return Words(bounds, written, text, has_case, spelling, kind, ends > 0)


def _describe(written: str, keyword_stems: Collection[str]) -> tuple[int, int, bool]:
    word = re.sub(r"\W", "", fold(written))
    if not word.isalpha():
        word, kind = "0", FILLER
    elif word in stop_words():
        kind = FILLER
    elif not written.istitle() and stem(word) in keyword_stems:
        kind = KEYWORD
    else:
        kind = PLAIN if written.islower() else NAME
    return zlib.crc32(word.encode()), kind, bool(SENTENCE_END.search(written))


def combine(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """A hash of two hashes, which is never negative."""
    return (first * 0x2545F4914F6CDD1D + second) & (2**63 - 1)


def covered_words(starts: np.ndarray) -> np.ndarray:
    """Which words lie in a shingle that starts at one of these."""
    return np.logical_or.reduce([np.roll(starts, offset) for offset in range(SHINGLE)])
