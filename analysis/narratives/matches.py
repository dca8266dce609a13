"""The incidents nearest to one incident or to a query, and what each shares with it."""

from dataclasses import dataclass

import pandas as pd

from analysis.display import Prose, Result, Table, bullets, count, paragraphs, prose, shorten
from analysis.narratives.privacy import mask, showable
from analysis.narratives.ranking import Index
from analysis.runtime.errors import InputError
from analysis.text.keywords import MATCH, Features

MOST_EVIDENCE, MOST_CHARACTERS, MAX_QUERY = 6, 300, 20_000


@dataclass(frozen=True, eq=False)
class Matches(Result):
    """`rows` has match, score, copies, label and evidence; and text, only with quotes."""

    subject: Prose
    rows: pd.DataFrame

    def summary(self) -> Prose:
        if self.rows.empty:
            return prose("No other incident resembles {}.", self.subject)
        best = self.rows.iloc[0]
        template = "The nearest to {} is incident **{}**, with a score of {:.2f}."
        return prose(template, self.subject, best["match"], best["score"])

    def table(self) -> Table:
        names = {"match": "Incident", "score": "Score", "copies": "Copies"}
        names |= {"label": "Offence type", "evidence": "Shared evidence"}
        frame = self.rows[list(names)].dropna(axis=1, how="all").rename(columns=names)
        caption = (
            "The nearest incidents, best first. Copies counts those with the very same text; "
            "≈ joins two terms that match one keyword."
        )
        return Table(frame, caption, {"Score": ".2f"})

    def texts(self) -> Prose:
        if "text" not in self.rows:
            return Prose("")
        pairs = zip(self.rows["match"], self.rows["text"], strict=True)
        return paragraphs(bullets(prose("**{}**: {}", *pair) for pair in pairs))

    def figures(self) -> list[dict[str, object]]:
        return self.rows[["match", "score", "copies"]].to_dict("records")


def match_incident(index: Index, incident: str, quotes: bool = False) -> Matches:
    incidents = index.incidents
    chosen = incidents.find(incident)
    similar = index.similar(chosen["id"])
    rows = incidents.rows.set_index("id").loc[similar["match"]].reset_index()
    rows["score"] = similar["score"]
    rows["copies"] = incidents.copies[rows["text"]] - (rows["text"] == chosen["text"])
    subject = prose("incident {}", chosen["id"])
    return _with_evidence(index, subject, rows, index.features, chosen["text"], quotes)


def match_query(index: Index, query: str, quotes: bool = False) -> Matches:
    check_query(query)
    features, found, scores = index.search(query)
    rows = index.incidents.firsts.loc[found].reset_index(drop=True)
    rows = rows.assign(score=scores.astype(float).round(4), copies=index.incidents.copies[found])
    subject = prose("the query “{}”", shorten(mask(query), MOST_CHARACTERS))
    return _with_evidence(index, subject, rows, features, 0, quotes)


def check_query(query: str) -> None:
    if len(query) > MAX_QUERY or not any(map(str.isalnum, query)):
        raise InputError(f"A query takes some words, in at most {count(MAX_QUERY, 'character')}.")


def _with_evidence(
    index: Index, subject: Prose, rows: pd.DataFrame, asked: Features, own: int, quotes: bool
) -> Matches:
    features, terms = index.features, index.features.terms
    visible, spread = showable(features, quotes), terms.spread()
    own_visible = visible if asked is features else showable(asked, quotes=True)
    own_stems = {asked.terms.stems[term] for term in asked.terms.of(own)}
    own_slots = {
        slot: term
        for term, slot, score in asked.filled(own)
        if score >= MATCH and own_visible[term]
    }

    def evidence(row: int) -> str:
        shared = [at for at in terms.of(row) if visible[at] and terms.stems[at] in own_stems]
        # Keywords come first, and then the rarest words.
        shared.sort(key=lambda at: (features.score[at].max() < MATCH, spread[at]))
        same = list({terms.stems[at]: terms.names[at] for at in shared}.values())
        in_phrases = {word for name in same if " " in name for word in name.split()}
        alike = {
            f"{asked.terms.names[own_slots[slot]]} ≈ {terms.names[term]}": None
            for term, slot, score in features.filled(row)
            if score >= MATCH and visible[term] and slot in own_slots
            if terms.stems[term] not in own_stems
        }
        words = [name for name in same if name not in in_phrases]
        pairs = list(alike)[:2]
        return ", ".join(words[: MOST_EVIDENCE - len(pairs)] + pairs) or "no term to show"

    positions = rows.pop("text").tolist()
    rows = rows.rename(columns={"id": "match"}).assign(evidence=list(map(evidence, positions)))
    if quotes:
        texts = index.incidents.texts
        rows["text"] = [shorten(mask(texts[at]), MOST_CHARACTERS) for at in positions]
    return Matches(subject, rows)
