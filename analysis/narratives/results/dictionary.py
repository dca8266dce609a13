"""The dictionary on the page."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd

from analysis.display import Plot, Prose, Result, Table, Unavailable, count, prose
from analysis.narratives.results.bars import bar_chart
from analysis.tables.reader import Source
from analysis.text.dictionary import Keywords, read_keywords


@dataclass(frozen=True)
class Dictionary(Keywords, Result):
    """The keywords as typed. Their order, category after category, is that of the vector.

    Attributes
    ----------
    categories : dict
        Each category's words and phrases.
    """

    def summary(self) -> Prose:
        """The dictionary's size."""
        return prose(
            "The dictionary has {keywords} in {categories}.",
            keywords=count(len(self.slots), "keyword"),
            categories=count(len(self.categories), "category", "categories"),
        )

    def table(self) -> Table:
        """Each category, with its first keywords."""
        rows = [(name, len(words), ", ".join(words[:6])) for name, words in self.categories.items()]
        frame = pd.DataFrame(rows, columns=["Category", "Keywords", "The first of them"])
        return Table(frame, "The dictionary. KeyWords.json lists it in full.")

    def plot(self) -> Plot | Unavailable:
        """The number of keywords in each category."""
        sizes = pd.Series(self.categories).map(len)
        return bar_chart(sizes, "The size of each category.", "Keywords", "Category")

    def figures(self) -> dict[str, Any]:
        """The numbers of keywords and categories."""
        return {"keywords": len(self.slots), "categories": len(self.categories)}


def read_dictionary(
    source: Source | Mapping[str, Sequence[str]] | None = None,
    read: Mapping[str, Any] | None = None,
) -> Dictionary:
    """Read a keyword dictionary.

    Parameters
    ----------
    source : path, DataFrame or mapping, optional
        A table with a category a column, or JSON of {category: [terms]}. Left out: ours.
    read : mapping, optional
        Settles an ambiguous file, such as its encoding.

    Returns
    -------
    Dictionary

    Examples
    --------
    >>> read_dictionary({"weapons": ["gun", "stun gun", "GUN"]}).categories
    {'weapons': ['gun', 'stun gun']}
    """
    return Dictionary(read_keywords(source, read).categories)
