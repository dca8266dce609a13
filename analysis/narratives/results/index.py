"""The ranking on the page: how a pair of narratives is scored."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import pandas as pd

from analysis.display import Plot, Prose, Result, Table, Unavailable, listing, prose
from analysis.narratives.data.corpus import Corpus
from analysis.narratives.methods.ranking import Ranking
from analysis.narratives.results.bars import bar_chart
from analysis.text.keywords import Features
from analysis.text.likeness import OPENING_WORDS, WEIGHTS, fit_likeness


@dataclass(frozen=True, eq=False)
class Index(Ranking, Result):
    """The distinct texts, ready to be searched. `similar()` lists each incident's nearest.

    Attributes
    ----------
    incidents : Incidents
    features : Features
        The keyword vectors that the ranking uses.
    """

    def summary(self) -> Prose:
        """How a pair is scored."""
        parts = (prose("{w:.0%} on {part}", w=w, part=part) for part, w in self._parts().items())
        return prose("A pair's score is a weighted sum of cosines: {parts}.", parts=listing(parts))

    def table(self) -> Table:
        """The weight of each part of the score."""
        frame = self._parts().rename_axis("Part").reset_index(name="Weight")
        return Table(frame, "The parts of a pair's score.", {"Weight": ".0%"})

    def plot(self) -> Plot | Unavailable:
        """The same weights, as bars."""
        return bar_chart(self._parts(), "The parts of a pair's score.", "Weight", "Part")

    def figures(self) -> dict[str, Any]:
        """The weights, and what stands for meaning."""
        return {
            "weights": dict(self.likeness.blend.weights),
            "meaning": self.likeness.blend.meaning.method,
        }

    def _parts(self) -> pd.Series:
        names = {
            "meaning": f"meaning (by {self.likeness.blend.meaning.method})",
            "wording": "shared stems",
            "keywords": "the keyword vector",
            "opening": f"the first {OPENING_WORDS} words",
        }
        return pd.Series({names[part]: w for part, w in self.likeness.blend.weights.items() if w})


def build_index(
    incidents: Corpus, features: Features, weights: Mapping[str, float] = WEIGHTS
) -> Index:
    """Make the narratives searchable.

    Parameters
    ----------
    incidents : Incidents
    features : Features
        The keyword vectors of `incidents.texts`.
    weights : mapping
        The weights of meaning, wording, keywords and opening. With no model, meaning gets none.

    Returns
    -------
    Index

    Examples
    --------
    >>> from analysis import narratives
    >>> incidents = narratives.load(narratives.simulate(incidents=30))
    >>> features = narratives.keyword_vectors(incidents.texts, narratives.read_dictionary(), None)
    >>> build_index(incidents, features).similar().shape
    (300, 4)
    """
    return Index(incidents, fit_likeness(incidents.texts, features, weights))
