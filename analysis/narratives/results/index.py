"""The ranking on the page: how a pair of narratives is scored."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import pandas as pd

from analysis.display import Plot, Prose, Result, Table, Unavailable, count, listing, prose
from analysis.narratives.data.corpus import Corpus
from analysis.narratives.methods.ranking import Ranking
from analysis.narratives.results.bars import bar_chart
from analysis.text.keywords import Features
from analysis.text.likeness import OPENING_WORDS, WEIGHTS, fit_likeness
from analysis.text.meaning import ESTIMATES

SAMPLED = (
    "The corpus is large, so the model read a sample, and the others' meaning was estimated from "
    "their words. To have it read them all, which takes some minutes, add `-P exact:true`."
)


@dataclass(frozen=True, eq=False)
class Index(Ranking, Result):
    """The distinct texts, ready to be searched. `similar()` lists each incident's nearest.

    Attributes
    ----------
    incidents : Incidents
    features : Features
        The keyword vectors of the texts without their stock sentences.
    """

    def summary(self) -> Prose:
        """How a pair is scored."""
        parts = (prose("{w:.0%} on {part}", w=w, part=part) for part, w in self._parts().items())
        score = prose("A pair's score is a weighted sum of cosines: {parts}.", parts=listing(parts))
        if model := self.features.model:
            score = prose("{score} The text model is {name}.", score=score, name=model.name)
        is_estimated = self.likeness.blend.meaning.method == ESTIMATES
        return Prose(f"{score} {SAMPLED}") if is_estimated else score

    def stock_summary(self) -> Prose:
        """How much was set aside as stock sentences; nothing if there were none."""
        if self.likeness.shortened.empty:
            return Prose("")
        return prose(
            "Stock sentences, which recur from report to report, make up **{share:.1%}** of the "
            "text, in {texts}. The matches and groups rest on what is left.",
            share=self.stock_share,
            texts=count(len(self.likeness.shortened), "narrative"),
        )

    def table(self) -> Table:
        """The weight of each part of the score."""
        frame = self._parts().rename_axis("Part").reset_index(name="Weight")
        return Table(frame, "The parts of a pair's score.", {"Weight": ".0%"})

    def plot(self) -> Plot | Unavailable:
        """The same weights, as bars."""
        return bar_chart(self._parts(), "The parts of a pair's score.", "Weight", "Part")

    def figures(self) -> dict[str, Any]:
        """The weights, what stands for meaning, and the stock sentences."""
        return {
            "weights": dict(self.likeness.blend.weights),
            "meaning": self.likeness.blend.meaning.method,
            "texts_with_stock": len(self.likeness.shortened),
            "stock_share": self.stock_share,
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
    incidents: Corpus,
    features: Features,
    weights: Mapping[str, float] = WEIGHTS,
    exact: bool = False,
) -> Index:
    """Make the narratives searchable.

    Parameters
    ----------
    incidents : Incidents
    features : Features
        The keyword vectors of `incidents.texts`.
    weights : mapping
        The weights of meaning, wording, keywords and opening. With no model, meaning gets none.
    exact : bool
        Whether to have the model read every text, even past 30 million characters.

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
    return Index(incidents, features, fit_likeness(incidents.texts, features, weights, exact))
