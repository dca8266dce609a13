"""Common terms that the dictionary lacks, on the page."""

from dataclasses import dataclass
from typing import Any

import pandas as pd

from analysis.display import Plot, Prose, Result, Table, Unavailable, count, prose
from analysis.narratives.methods.mentions import lacking_terms
from analysis.narratives.results.bars import bar_chart
from analysis.text.keywords import MATCH, Features

MOST_ROWS = 10
CAPTION = "Candidates for the dictionary. Those that nearly match a keyword come first."


@dataclass(frozen=True, eq=False)
class Gaps(Result):
    """Terms that are no keyword.

    Attributes
    ----------
    rows : DataFrame
        The terms, commonest first, with the keyword nearest to each.
    quotes : bool
        Whether terms that match no keyword are among them.
    """

    rows: pd.DataFrame
    quotes: bool

    def summary(self) -> Prose:
        """The first candidate."""
        found = Prose("Among the terms that may be shown, the dictionary lacks none.")
        for term, texts in self._shown_counts().head(1).items():
            template = "The dictionary lacks **{term}**, which is in {texts}."
            found = prose(template, term=term, texts=count(texts, "distinct narrative"))
        hidden = " Terms that match no keyword may be names, and need `-P quotes:true`."
        return Prose(found if self.quotes else found + hidden)

    def table(self) -> Table | Unavailable:
        """The commonest candidates."""
        if self.rows.empty:
            return Unavailable("the dictionary lacks no term that may be shown", what="The table")
        return Table(self._shown().dropna(axis=1, how="all"), CAPTION, {"Score": ".2f"})

    def plot(self) -> Plot | Unavailable:
        """The number of narratives that hold each of them."""
        return bar_chart(self._shown_counts(), CAPTION, "Narratives", "Term")

    def figures(self) -> dict[str, Any]:
        """The same numbers, under `lacking`."""
        return {"lacking": self._shown_counts().to_dict()}

    def _shown(self) -> pd.DataFrame:
        near = self.rows["Score"] >= MATCH
        return pd.concat([self.rows[near].head(MOST_ROWS), self.rows[~near].head(MOST_ROWS)])

    def _shown_counts(self) -> pd.Series:
        return self._shown().set_index("Term")["Narratives"]


def find_gaps(features: Features, quotes: bool = False) -> Gaps:
    """List the common terms that the dictionary lacks.

    Parameters
    ----------
    features : Features
    quotes : bool
        Whether to list terms that match no keyword, which may be names.

    Returns
    -------
    Gaps
    """
    return Gaps(lacking_terms(features, quotes), quotes)
