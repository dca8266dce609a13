"""What the narratives mention: one incident's keywords, each type's, and terms that are none."""

import numpy as np
import pandas as pd

from analysis.narratives.data.corpus import Corpus
from analysis.narratives.methods.privacy import showable
from analysis.text.keywords import MATCH, Features

MOST_TYPES = 14
EVERY = "All incidents"


def matched_categories(features: Features) -> pd.DataFrame:
    """For each text and category, whether a term matches a keyword."""
    # A keyword speaks for its own categories only: "theft" is near "identity theft", but no fraud.
    is_keyword = (features.score == 1).any(axis=1, keepdims=True)
    matches = features.score >= np.where(is_keyword, 1, MATCH)
    found = features.terms.counts @ matches.astype(np.float32) > 0
    return pd.DataFrame(found, columns=list(features.dictionary.categories))


def term_scores(features: Features, text: int, quotes: bool) -> pd.DataFrame:
    """The showable terms that filled a slot of one text's vector, best first."""
    visible, slots = showable(features, quotes), features.dictionary.slots
    found = [
        (features.terms.names[term], slots[slot][1], slots[slot][0], score)
        for term, slot, score in features.filled(text)
        if visible[term]
    ]
    return pd.DataFrame(found, columns=["Term", "Keyword", "Category", "Score"])


def shares_by_type(corpus: Corpus, features: Features) -> tuple[pd.DataFrame, pd.Series]:
    """The share of incidents that match each category, and their number: overall, then by label."""
    written = corpus.written
    matched = matched_categories(features).iloc[written["text"]].set_axis(written.index)
    sizes = written["label"].value_counts().head(MOST_TYPES)
    by_type = matched.groupby(written["label"]).mean().loc[sizes.index]
    shares = pd.concat([matched.mean().to_frame(EVERY).T, by_type])
    return shares, pd.Series([len(written), *sizes], shares.index)


def widest_gap(shares: pd.DataFrame) -> tuple[str, str] | None:
    """The label and category whose share is furthest above the overall one."""
    excess = (shares.iloc[1:] - shares.iloc[0]).stack()
    return excess.idxmax() if (excess > 0).any() else None


def lacking_terms(features: Features, quotes: bool) -> pd.DataFrame:
    """Showable terms that are no keyword, commonest first, with the keyword nearest to each."""
    terms, slots = features.terms, features.dictionary.slots
    best, spread = features.score.max(axis=1), terms.spread()
    lacking = np.flatnonzero(showable(features, quotes) & (best < 1) & (spread > 0))
    seen = {word for keyword in features.keyword_stems for word in keyword.split()}
    found = []
    for term in lacking[np.argsort(-spread[lacking], kind="stable")]:
        if terms.stems[term] not in seen:
            seen.add(terms.stems[term])
            category, keyword = slots[features.slot[term, features.score[term].argmax()]]
            closest = (keyword, category, float(best[term])) if best[term] else (None, None, np.nan)
            found.append((terms.names[term], int(spread[term]), *closest))
    columns = ["Term", "Narratives", "Nearest keyword", "Category", "Score"]
    return pd.DataFrame(found, columns=columns)
