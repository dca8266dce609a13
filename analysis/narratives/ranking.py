"""The default ranking: a weighted sum of four cosines. It never sees a label."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from analysis.display import Prose, Result, listing, prose
from analysis.narratives.incidents import Incidents
from analysis.runtime.cache import cached
from analysis.text.keywords import Features
from analysis.text.likeness import OPENING_WORDS, WEIGHTS, Likeness, fit_likeness
from analysis.text.meaning import MAX_READ_CHARACTERS
from analysis.text.neighbours import nearest
from analysis.text.sentences import SentenceModel
from analysis.text.vectors import Vectors

MATCHES = 10

cached_nearest = cached(nearest)


@dataclass(frozen=True, eq=False)
class Index(Likeness, Result):
    incidents: Incidents

    @property
    def points(self) -> Vectors:
        return self.vectors

    @property
    def meaning_name(self) -> str:
        return "sentence vectors" if self.sentences else "mean word vectors"

    def search(self, query: str) -> tuple[Features, np.ndarray, np.ndarray]:
        """A new text's own features, and the rows and scores of the texts nearest to it."""
        features, asked = self.place(query)
        rows, scores = nearest(self.points, MATCHES, asked)
        found = scores[0] > 0
        return features, rows[0][found], scores[0][found]

    @cached_property
    def _nearest(self) -> tuple[np.ndarray, np.ndarray]:
        return cached_nearest(self.points, MATCHES)

    def similar(self, incident: str | None = None) -> pd.DataFrame:
        """Ten matches for each incident with a text, or for one. Identical texts are one match."""
        rows, scores = self._nearest
        written, firsts = self.incidents.written, self.incidents.firsts["id"].to_numpy(object)
        asking = written if incident is None else written[written["id"] == incident]
        ids, text = asking["id"].to_numpy(object), asking["text"].to_numpy()
        # Another incident with the very same text is the best match of all.
        seconds = written[written["text"].duplicated()].drop_duplicates("text")
        second = seconds.set_index("text")["id"].reindex(text).to_numpy(object, na_value=None)
        twin = np.where(firsts[text] == ids, second, firsts[text])
        matches = np.column_stack([twin, firsts[rows[text]]])
        scores = np.column_stack([np.ones(len(text)), scores[text]]).clip(max=1).round(4)
        real = pd.notna(matches)
        rank = real.cumsum(axis=1)
        at = np.nonzero(real & (rank <= MATCHES))
        columns = {"incident": ids[at[0]], "rank": rank[at], "match": matches[at]}
        return pd.DataFrame(columns | {"score": scores[at]})

    def summary(self) -> Prose:
        names = {
            "meaning": f"meaning (by {self.meaning_name})",
            "wording": "shared stems",
            "keywords": "the keyword vector",
            "opening": f"the first {OPENING_WORDS} words",
        }
        parts = (prose("{:.0%} on {}", w, names[part]) for part, w in self.weights.items() if w)
        summary = prose("A pair's score is a weighted sum of cosines: {}.", listing(parts))
        if isinstance(self.features.model, SentenceModel) and not self.sentences:
            limit = "{} Sentence vectors are made only for up to {} characters of distinct text."
            return prose(limit, summary, MAX_READ_CHARACTERS)
        return summary


def build_index(
    incidents: Incidents, features: Features, weights: Mapping[str, float] = WEIGHTS
) -> Index:
    """`features` must be those of `incidents.texts`. With no model, meaning gets no weight."""
    return Index(**vars(fit_likeness(incidents.texts, features, weights)), incidents=incidents)
