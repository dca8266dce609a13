"""The incidents nearest to one incident or to a query, and the terms that each shares with it."""

import numpy as np
import pandas as pd

from analysis.narratives.methods.privacy import showable
from analysis.narratives.methods.ranking import Ranking
from analysis.runtime.errors import InputError
from analysis.text.keywords import MATCH, Features

MOST_TERMS, MOST_PAIRS, MAX_QUERY = 6, 2, 20_000


def check_query(query: str) -> None:
    if len(query) > MAX_QUERY or not any(map(str.isalnum, query)):
        raise InputError(f"A query takes some words, in at most {MAX_QUERY:,} characters.")


def near_incident(ranking: Ranking, incident: str, quotes: bool) -> pd.DataFrame:
    """The nearest incidents' records, with score, copies and evidence."""
    corpus, features = ranking.incidents, ranking.features
    chosen = corpus.find(incident)
    similar = ranking.similar(chosen["id"])
    rows = (
        similar[["match"]].merge(corpus.rows, left_on="match", right_on="id").drop(columns="match")
    )
    copies = corpus.copies[rows["text"]] - (rows["text"] == chosen["text"])
    visible = showable(features, quotes)
    evidence = _evidence(features, visible, rows["text"], features, visible, chosen["text"])
    return rows.assign(score=similar["score"], copies=copies, evidence=evidence)


def near_query(ranking: Ranking, query: str, quotes: bool) -> pd.DataFrame:
    """The same for a text that isn't in the corpus."""
    check_query(query)
    corpus, features = ranking.incidents, ranking.features
    asked, found, scores = ranking.search(query)
    rows = corpus.firsts.loc[found].reset_index(drop=True)
    visible, asked_visible = showable(features, quotes), showable(asked, quotes=True)
    evidence = _evidence(features, visible, rows["text"], asked, asked_visible, 0)
    scores = scores.astype(float).round(4)
    return rows.assign(score=scores, copies=corpus.copies[found], evidence=evidence)


def _evidence(
    features: Features,
    visible: np.ndarray,
    texts: pd.Series,
    asked: Features,
    asked_visible: np.ndarray,
    asked_text: int,
) -> list[list[str]]:
    """For each text, the terms that it shares with the asked one, and then pairs such as
    "bike ≈ bicycle", whose two terms match one keyword.
    """
    terms, spread = features.terms, features.terms.spread()
    asked_stems = {asked.terms.stems[term] for term in asked.terms.of(asked_text)}
    asked_by_slot = {
        slot: asked.terms.names[term]
        for term, slot, score in asked.filled(asked_text)
        if score >= MATCH and asked_visible[term]
    }

    def evidence(text: int) -> list[str]:
        shared = [at for at in terms.of(text) if visible[at] and terms.stems[at] in asked_stems]
        # Keywords come first, and then the rarest words.
        shared.sort(key=lambda at: (features.score[at].max() < MATCH, spread[at]))
        names = {terms.stems[at]: terms.names[at] for at in shared}.values()
        in_phrases = {word for name in names if " " in name for word in name.split()}
        same = [name for name in names if name not in in_phrases]
        alike = dict.fromkeys(
            f"{asked_by_slot[slot]} ≈ {terms.names[term]}"
            for term, slot, score in features.filled(text)
            if score >= MATCH and visible[term] and slot in asked_by_slot
            if terms.stems[term] not in asked_stems
        )
        pairs = list(alike)[:MOST_PAIRS]
        return same[: MOST_TERMS - len(pairs)] + pairs

    return [evidence(text) for text in texts]
