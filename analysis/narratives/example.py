"""One incident, from its words to its keyword vector."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from analysis.display import Prose, Result, Table, count, escape, listing, paragraphs, prose
from analysis.narratives.incidents import Incidents
from analysis.narratives.privacy import mask, showable
from analysis.text.keywords import MATCH, Features
from analysis.text.terms import Scanner
from analysis.text.words import tokenise

MOST_ROWS, MOST_CHARACTERS = 15, 4000


@dataclass(frozen=True, eq=False)
class Example(Result):
    """`scores` lists the showable terms that filled a slot. `marked` is None without quotes."""

    incident: str
    scores: pd.DataFrame
    categories: list[str]
    marked: Prose | None

    def summary(self) -> Prose:
        if not self.categories:
            return prose("No term of incident **{}** matches a keyword.", self.incident)
        many = count(len(self.categories), "category", "categories")
        template = "Incident **{}** matches keywords in {}: {}."
        return prose(template, self.incident, many, listing(self.categories))

    def text(self) -> Prose:
        if self.marked is not None:
            return paragraphs("Its text, with the matched words in bold:", self.marked)
        matched = self.scores["Term"][self.scores["Score"] >= MATCH].unique()
        template = "Its matched terms: {}. Add `-P quotes:true` to see the whole text."
        return prose(template, listing(prose("**{}**", term) for term in matched))

    def table(self) -> Table:
        caption = f"The incident's highest word-to-keyword scores. From {MATCH} up is a match."
        return Table(self.scores.head(MOST_ROWS), caption, {"Score": ".2f"})


def explain(
    incidents: Incidents, features: Features, incident: str = "", quotes: bool = False
) -> Example:
    """Left out, the incident is the first that has matches in the most categories."""
    matched = features.by_category() >= MATCH
    incident = incident.strip() or incidents.firsts["id"][matched.sum(axis=1).argmax()]
    row = incidents.find(incident)["text"]
    visible, slots = showable(features, quotes), features.dictionary.slots
    found = [
        (features.terms.names[term], slots[slot][1], slots[slot][0], float(score))
        for term, slot, score in features.filled(row)
        if visible[term]
    ]
    scores = pd.DataFrame(found, columns=["Term", "Keyword", "Category", "Score"])
    names = [
        name for name, hit in zip(features.dictionary.categories, matched[row], strict=True) if hit
    ]
    marked = _marked(incidents.texts[row], features) if quotes else None
    return Example(incident, scores, names, marked)


def _marked(text: str, features: Features) -> Prose:
    """The text as a quotation, with each matched term that isn't negated in bold."""
    whole = " ".join(mask(text).split())
    text = whole[:MOST_CHARACTERS]
    matches = {features.terms.names[at] for at in np.flatnonzero(features.score.max(1) >= MATCH)}
    scanner = Scanner(features.dictionary.phrases)
    starts, terms = scanner.affirmed(scanner.facts(scanner.number(text)))
    names, bold = list(scanner.terms), set[int]()
    for start, term in zip(starts, terms, strict=True):
        if names[term] in matches:
            bold.update(range(start, start + names[term].count(" ") + 1))

    pieces, done, end = [], 0, 0
    for at, token in enumerate(tokenise(text)):
        start = text.find(token, end)
        end = start + len(token)
        if at in bold:
            pieces += [_with_spaces(text[done:start]), prose("**{}**", token)]
            done = end
    rest = len(whole) - len(text)
    more = prose(" … ({} more, all used in the scores)", count(rest, "character")) if rest else ""
    return Prose(f"> {''.join(pieces)}{_with_spaces(text[done:])}{more}")


def _with_spaces(text: str) -> str:
    return " ".join(map(escape, text.split(" ")))
