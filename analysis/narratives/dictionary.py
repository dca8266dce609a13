"""The dictionary on the page."""

from dataclasses import dataclass
from typing import Any

import pandas as pd

from analysis.display import Prose, Result, Table, count, prose
from analysis.text.dictionary import Keywords, read_keywords


@dataclass(frozen=True)
class Dictionary(Keywords, Result):
    def summary(self) -> Prose:
        categories = count(len(self.categories), "category", "categories")
        return prose("The dictionary has {} in {}.", count(len(self.slots), "keyword"), categories)

    def table(self) -> Table:
        rows = [(name, len(words), ", ".join(words[:6])) for name, words in self.categories.items()]
        frame = pd.DataFrame(rows, columns=["Category", "Keywords", "The first of them"])
        return Table(frame, "The dictionary. KeyWords.json lists it in full.")


def read_dictionary(source: Any = None, read: Any = None) -> Dictionary:
    return Dictionary(read_keywords(source, read).categories)
