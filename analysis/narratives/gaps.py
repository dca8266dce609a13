"""Common terms that the dictionary lacks."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from analysis.display import Prose, Result, Table, count, prose
from analysis.narratives.privacy import showable
from analysis.text.keywords import MATCH, Features
from analysis.text.words import stem

MOST_ROWS = 10


@dataclass(frozen=True, eq=False)
class Gaps(Result):
    """Terms that are no keyword, commonest first, with the keyword nearest to each."""

    rows: pd.DataFrame
    quotes: bool

    def summary(self) -> Prose:
        hidden = prose(" Terms that match no keyword may be names, and need `-P quotes:true`.")
        rest = Prose("") if self.quotes else hidden
        if self.rows.empty:
            return prose("Among the terms that may be shown, the dictionary lacks none.{}", rest)
        first = self.rows.loc[(self.rows["Score"] >= MATCH).idxmax()]
        term, texts = first["Term"], int(first["Narratives"])
        template = "The dictionary lacks **{}**, which is in {}.{}"
        return prose(template, term, count(texts, "distinct narrative"), rest)

    def table(self) -> Table:
        near = self.rows["Score"] >= MATCH
        frame = pd.concat([self.rows[near].head(MOST_ROWS), self.rows[~near].head(MOST_ROWS)])
        caption = "Candidates for the dictionary. Those that nearly match a keyword come first."
        return Table(frame.dropna(axis=1, how="all"), caption, {"Score": ".2f"})


def find_gaps(features: Features, quotes: bool = False) -> Gaps:
    terms, slots = features.terms, features.dictionary.slots
    known = {part for each in features.dictionary.spellings for part in stem(each).split()}
    best, spread = features.score.max(axis=1), terms.spread()
    lacking = np.flatnonzero(showable(features, quotes) & (best < 1) & (spread > 0))
    found: dict[str, tuple[object, ...]] = {}
    for term in lacking[np.argsort(-spread[lacking], kind="stable")]:
        if terms.stems[term] not in known and terms.stems[term] not in found:
            category, keyword = slots[features.slot[term, features.score[term].argmax()]]
            nearest = (keyword, category, float(best[term])) if best[term] else (None, None, np.nan)
            found[terms.stems[term]] = terms.names[term], int(spread[term]), *nearest
    columns = ["Term", "Narratives", "Nearest keyword", "Category", "Score"]
    return Gaps(pd.DataFrame(list(found.values()), columns=columns), quotes)
