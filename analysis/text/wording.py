"""Texts as sparse rows of stems, for comparing their wording."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from analysis.text.terms import Terms, regrouping
from analysis.text.vectors import unit_rows

# Long texts all share the common words, which says nothing and takes most of a search's time.
MOST_SHARED_STEMS = 64


@dataclass(frozen=True, eq=False)
class Wording:
    """A corpus's stems, and the number of its texts that hold each."""

    stems: pd.Index
    spread: np.ndarray
    texts: int

    @classmethod
    def of(cls, terms: Terms) -> Self:
        stems = pd.Index(terms.stems, dtype="str").unique()
        by_stem = terms.counts @ regrouping(terms.stems, stems)
        spread = np.bincount(by_stem.indices, minlength=len(stems))
        return cls(stems, spread, terms.counts.shape[0])

    def tfidf(self, terms: Terms) -> csr_array:
        """Rows of length 1. A long text keeps its weightiest stems, and those that it alone has."""
        rows = terms.counts @ regrouping(terms.stems, self.stems)
        idf = (1 + np.log((1 + self.texts) / (1 + self.spread))).astype(np.float32)
        rows.data = (1 + np.log(rows.data)) * idf[rows.indices]
        for row in np.flatnonzero(np.diff(rows.indptr) > MOST_SHARED_STEMS):
            part = slice(rows.indptr[row], rows.indptr[row + 1])
            weights, shared = rows.data[part], np.flatnonzero(self.spread[rows.indices[part]] > 1)
            weights[shared[np.argsort(-weights[shared], kind="stable")[MOST_SHARED_STEMS:]]] = 0
        rows.eliminate_zeros()
        return unit_rows(rows.copy())


def presence(tfidf: csr_array) -> csr_array:
    """The same stems, all with equal weight."""
    return unit_rows(tfidf.sign())
