"""Find the shingles that belong to stock passages.

Texts that share a long passage are kin: they come from one author or one form. Each text draws a
few kin, which vote for the shingles that they share with it. A shingle that wins in enough of the
texts that hold it is stock. Short texts have no kin, however alike they are.
"""

import numpy as np
import pandas as pd

from analysis.text.compiled import kernel
from analysis.text.shingles import NAME, NO_SHINGLE, PLAIN, SHINGLE, Words, covered_words

# In words: the least that kin share, and the least by which they usually differ.
PASSAGE, DIFFERENCE = 30, 4
DRAWS, WINNING_SHARE = 16, 1 / 3


def stock_shingles(words: Words, least_texts: int) -> np.ndarray:
    """The hashes of the stock shingles. A passage must be in `least_texts` texts."""
    shingle, hashes = pd.factorize(words.shingles)
    holders = np.bincount(shingle, minlength=len(hashes))
    recurs = (holders >= least_texts)[shingle] & (words.shingles != NO_SHINGLE)
    asking = np.flatnonzero(words.count(covered_words(recurs)) >= PASSAGE)
    if not len(asking):
        return hashes[:0]

    candidates = _draw_candidates(words, shingle, holders, recurs, asking)
    spelling = pd.factorize(words.spelling)[0]
    tells = words.kind >= np.where(words.has_case, PLAIN, NAME)
    votes = _vote(asking, candidates, words.bounds, shingle, recurs, spelling, tells)

    # A shingle wins with half the votes of the passage that most of the text's kin share.
    needed = np.full(len(words.bounds) - 1, np.inf)
    for level in range(2, DRAWS + 1):
        needed[words.count(covered_words(votes >= level)) >= PASSAGE] = max(2, level // 2)
    wins = np.bincount(shingle[votes >= needed[words.text]], minlength=len(hashes))
    return hashes[(wins >= 2) & (wins >= WINNING_SHARE * holders)]


def _draw_candidates(
    words: Words, shingle: np.ndarray, holders: np.ndarray, recurs: np.ndarray, asking: np.ndarray
) -> np.ndarray:
    """For each asking text, some that hold one of its shingles; a common one is likelier."""
    running = np.r_[0, np.cumsum(np.sqrt(holders)[shingle] * recurs)]
    low, high = running[words.bounds[asking, None]], running[words.bounds[asking + 1, None]]
    draws = np.arange(DRAWS)
    drawn = shingle[np.searchsorted(running, low + (high - low) * (draws + 0.5) / DRAWS) - 1]
    # Stepping by a prime visits every holder of a rare shingle.
    turn = (asking[:, None] + draws) * 1_000_003 % holders[drawn]
    texts_by_shingle = words.text[np.argsort(shingle, kind="stable")]
    first_holder = np.cumsum(holders) - holders
    return np.sort(texts_by_shingle[first_holder[drawn] + turn], axis=1)


@kernel
def _vote(
    asking: np.ndarray,
    candidates: np.ndarray,
    bounds: np.ndarray,
    shingle: np.ndarray,
    recurs: np.ndarray,
    spelling: np.ndarray,
    tells: np.ndarray,
) -> np.ndarray:
    """For the shingle at each word, the number of its text's kin that have it too."""
    votes = np.zeros(len(shingle), np.int8)
    # The last text that was seen to hold each shingle, and each word.
    shingle_holder, word_holder = np.full(len(shingle), -1), np.full(len(shingle), -1)
    for row, text in enumerate(asking):
        start, end = bounds[text], bounds[text + 1]
        for at in range(start, end):
            word_holder[spelling[at]] = text
        has_shingle = np.zeros((DRAWS, end - start), np.bool_)
        shared, difference = np.zeros(DRAWS, np.int64), np.zeros(DRAWS, np.int64)
        for draw, other in enumerate(candidates[row]):
            if other == text or (draw and other == candidates[row, draw - 1]):
                continue
            for at in range(bounds[other], bounds[other + 1]):
                shingle_holder[shingle[at]] = other
                difference[draw] += tells[at] and word_holder[spelling[at]] != text
            covered_until = 0
            for at in range(start, end):
                if recurs[at] and shingle_holder[shingle[at]] == other:
                    has_shingle[draw, at - start] = True
                    shared[draw] += at + SHINGLE - max(at, covered_until)
                    covered_until = at + SHINGLE

        # A text that shares far less than the others may share the account, and not the author.
        is_kin = shared >= max(PASSAGE, shared.max() / 2)
        # Kin that differ only in names and numbers tell one story, and aren't a form.
        if 2 * (difference[is_kin] < DIFFERENCE).sum() <= is_kin.sum():
            for draw in range(DRAWS):
                for at in range(start, end if is_kin[draw] else start):
                    votes[at] += has_shingle[draw, at - start]
    return votes
