"""The incidents nearest to one incident or to a query, on the page."""

from dataclasses import dataclass
from typing import Any

import pandas as pd

from analysis.display import Plot, Prose, Result, Table, Unavailable, bullets, prose, shorten
from analysis.narratives.methods.matches import near_incident, near_query
from analysis.narratives.methods.privacy import mask
from analysis.narratives.results.bars import bar_chart
from analysis.narratives.results.index import Index

MOST_CHARACTERS = 300
HEADERS = {
    "match": "Incident",
    "score": "Score",
    "copies": "Copies",
    "date": "Date",
    "label": "Offence type",
    "evidence": "Shared evidence",
}


@dataclass(frozen=True, eq=False)
class Matches(Result):
    """The nearest incidents, best first.

    Attributes
    ----------
    subject : Prose
        What they are near to.
    rows : DataFrame
        match, score, copies, label, date and evidence; and text, only with quotes.
    """

    subject: Prose
    rows: pd.DataFrame

    def summary(self) -> Prose:
        """The best match."""
        if self.rows.empty:
            return prose("No other incident resembles {subject}.", subject=self.subject)
        template = "The nearest to {subject} is incident **{match}**, with a score of {score:.2f}."
        return prose(template, subject=self.subject, **self.rows.iloc[0])

    def table(self) -> Table | Unavailable:
        """The matches, with the terms that each shares."""
        if self.rows.empty:
            return Unavailable("no incident matches", what="The table")
        frame = self.rows[list(HEADERS)].dropna(axis=1, how="all").rename(columns=HEADERS)
        caption = (
            "The nearest incidents, best first. Copies counts those with the very same text; "
            "≈ joins two terms that match one keyword."
        )
        return Table(frame, caption, {"Score": ".2f", "Date": "%Y-%m-%d"})

    def plot(self) -> Plot | Unavailable:
        """The matches' scores."""
        scores = self.rows.set_index("match")["score"]
        return bar_chart(scores, "The nearest incidents, best first.", "Score", "Incident")

    def texts(self) -> Prose:
        """The start of each match's own account; nothing without quotes."""
        quoted = self.rows.to_dict("records") if "text" in self.rows else []
        return bullets(prose("**{match}**: {text}", **row) for row in quoted)

    def figures(self) -> dict[str, Any]:
        """Each match's id, score and copies, under `nearest`."""
        return {"nearest": self.rows[["match", "score", "copies"]].to_dict("records")}


def match_incident(index: Index, incident: str, quotes: bool = False) -> Matches:
    """Find the ten incidents nearest to one.

    Parameters
    ----------
    index : Index
    incident : str
        Its id.
    quotes : bool
        Whether to show texts, and terms that match no keyword. Both may hold names.

    Returns
    -------
    Matches
    """
    rows = near_incident(index, incident, quotes)
    return _for_the_page(index, prose("incident {id}", id=incident), rows, quotes)


def match_query(index: Index, query: str, quotes: bool = False) -> Matches:
    """Find the ten incidents nearest to a description.

    Parameters
    ----------
    index : Index
    query : str
        Up to 20,000 characters. It is shown without phone numbers and e-mail addresses.
    quotes : bool
        As for `match_incident`.

    Returns
    -------
    Matches

    Examples
    --------
    >>> from analysis import narratives
    >>> incidents = narratives.load(narratives.simulate(incidents=60))
    >>> features = narratives.keyword_vectors(incidents.texts, narratives.read_dictionary(), None)
    >>> match_query(narratives.build_index(incidents, features), "pried door").rows["label"][0]
    'burglary'
    """
    subject = prose("the query “{query}”", query=shorten(mask(query), MOST_CHARACTERS))
    return _for_the_page(index, subject, near_query(index, query, quotes), quotes)


def _for_the_page(index: Index, subject: Prose, rows: pd.DataFrame, quotes: bool) -> Matches:
    texts = [index.likeness.shortened.get(at, index.incidents.texts[at]) for at in rows.pop("text")]
    rows["evidence"] = [", ".join(terms) or "no term to show" for terms in rows["evidence"]]
    if quotes:
        rows["text"] = [shorten(mask(text), MOST_CHARACTERS) for text in texts]
    return Matches(subject, rows.rename(columns={"id": "match"}))
