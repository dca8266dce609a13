"""One incident, from its words to its keyword vector, on the page."""

import re
from dataclasses import dataclass
from typing import Any

import pandas as pd

from analysis.display import (
    Plot,
    Prose,
    Result,
    Table,
    Unavailable,
    count,
    escape,
    listing,
    paragraphs,
    prose,
)
from analysis.narratives.data.corpus import Corpus
from analysis.narratives.methods.mentions import matched_categories, term_scores
from analysis.narratives.methods.privacy import mask
from analysis.narratives.results.bars import bar_chart
from analysis.text.keywords import MATCH, Features

MOST_ROWS, MOST_CHARACTERS = 15, 4000
CAPTION = f"The incident's highest word-to-keyword scores. From {MATCH} up is a match."


@dataclass(frozen=True, eq=False)
class Example(Result):
    """How one incident's words became its keyword vector.

    Attributes
    ----------
    incident : str
    scores : DataFrame
        The showable terms that filled a slot, best first.
    categories : list of str
        Those in which it has a match.
    marked : Prose or None
        Its text with the matches in bold; None without quotes.
    """

    incident: str
    scores: pd.DataFrame
    categories: list[str]
    marked: Prose | None

    def summary(self) -> Prose:
        """The categories that the incident matches."""
        if not self.categories:
            return prose("No term of incident **{id}** matches a keyword.", id=self.incident)
        return prose(
            "Incident **{id}** matches keywords in {many}: {names}.",
            id=self.incident,
            many=count(len(self.categories), "category", "categories"),
            names=listing(self.categories),
        )

    def text(self) -> Prose:
        """Its matched terms or, with quotes, its whole text."""
        if self.marked is not None:
            return paragraphs("Its text, with the matched words in bold:", self.marked)
        matched = self.scores["Term"][self.scores["Score"] >= MATCH].unique()
        template = "Its matched terms: {terms}. Add `-P quotes:true` to see the whole text."
        return prose(template, terms=listing(prose("**{term}**", term=term) for term in matched))

    def table(self) -> Table | Unavailable:
        """Each term's keyword and score."""
        if self.scores.empty:
            return Unavailable("no term that may be shown has a score", what="The table")
        return Table(self.scores.head(MOST_ROWS), CAPTION, {"Score": ".2f"})

    def plot(self) -> Plot | Unavailable:
        """Each term's best score."""
        best = self.scores.drop_duplicates("Term").set_index("Term")["Score"]
        return bar_chart(best.head(MOST_ROWS), CAPTION, "Score", "Term")

    def figures(self) -> dict[str, Any]:
        """The incident, and the categories that it matches."""
        return {"incident": self.incident, "incident_categories": self.categories}


def explain(
    incidents: Corpus, features: Features, incident: str = "", quotes: bool = False
) -> Example:
    """Show how one incident's words became its keyword vector.

    Parameters
    ----------
    incidents : Incidents
    features : Features
        The keyword vectors of `incidents.texts`.
    incident : str
        Its id. Left out: the first that has matches in the most categories.
    quotes : bool
        Whether to show its text, which may hold names and addresses.

    Returns
    -------
    Example
    """
    matched = matched_categories(features)
    incident = incident.strip() or incidents.firsts["id"][matched.sum(axis=1).idxmax()]
    text = incidents.find(incident)["text"]
    categories = matched.columns[matched.loc[text]].tolist()
    marked = _marked(incidents.texts[text], features) if quotes else None
    return Example(incident, term_scores(features, text, quotes), categories, marked)


def _marked(text: str, features: Features) -> Prose:
    """The text as a quotation, with each matched term that isn't negated in bold."""
    whole = mask(text).strip()
    shown, pieces, done = whole[:MOST_CHARACTERS], ["> "], 0
    for start, end in features.matched_spans(shown):
        pieces += [_with_spaces(shown[done:start]), prose("**{word}**", word=shown[start:end])]
        done = end
    pieces.append(_with_spaces(shown[done:]))
    if rest := len(whole) - len(shown):
        pieces.append(prose(" … ({n} more, all used in the scores)", n=count(rest, "character")))
    return Prose("".join(pieces))


def _with_spaces(text: str) -> str:
    return " ".join(map(escape, re.split(r"\s+", text)))
