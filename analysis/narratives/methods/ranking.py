"""Each incident's nearest others. The ranking never sees a label."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from analysis.narratives.data.corpus import Corpus
from analysis.runtime.cache import cached
from analysis.text.keywords import Features
from analysis.text.likeness import Likeness
from analysis.text.neighbours import nearest

MATCHES = 10


@dataclass(frozen=True, eq=False)
class Ranking:
    """A corpus, with the likeness that was fitted to its distinct texts.

    `whole_features` are those of the texts as written, stock sentences and all.
    """

    incidents: Corpus
    whole_features: Features
    likeness: Likeness

    @property
    def features(self) -> Features:
        """The keyword vectors of the texts without their stock sentences."""
        return self.likeness.features

    @property
    def stock_share(self) -> float:
        """The share of the distinct texts' characters that were set aside."""
        lengths, shortened = self.incidents.texts.str.len(), self.likeness.shortened
        return float((lengths[shortened.index] - shortened.str.len()).sum() / lengths.sum())

    @cached_property
    def neighbours(self) -> tuple[np.ndarray, np.ndarray]:
        """For each distinct text, the positions and scores of its nearest others."""
        return cached(nearest)(self.likeness.vectors, MATCHES)

    def search(self, query: str) -> tuple[Features, np.ndarray, np.ndarray]:
        """A new text's own features, and the positions and scores of the texts nearest to it."""
        features, vector = self.likeness.place(query)
        (rows,), (scores,) = nearest(self.likeness.vectors, MATCHES, vector)
        return features, rows[scores > 0], scores[scores > 0]

    def similar(self, incident: str | None = None) -> pd.DataFrame:
        """Ten matches for each incident with a text, or for one. Identical texts are one match."""
        rows, scores = self.neighbours
        written, names = self.incidents.written, self.incidents.rows["id"].array
        asking = written if incident is None else written[written["id"] == incident]
        own, text = asking.index.to_numpy(), asking["text"].to_numpy()

        # A text stands for its first incident. That one's twin, the best match, is the second.
        turn = written.groupby("text").cumcount()
        first = written.index[turn == 0].to_numpy()
        second = np.full(len(first), -1)
        second[written["text"][turn == 1]] = written.index[turn == 1]
        twin = np.where(first[text] == own, second[text], first[text])

        matches = np.column_stack([twin, first[rows[text]]])
        scores = np.column_stack([np.ones(len(text)), scores[text]]).clip(max=1).round(4)
        rank = (matches >= 0).cumsum(axis=1)
        kept = np.nonzero((matches >= 0) & (rank <= MATCHES))
        return pd.DataFrame(
            {
                "incident": names.take(own[kept[0]]),
                "rank": rank[kept],
                "match": names.take(matches[kept]),
                "score": scores[kept],
            }
        )
