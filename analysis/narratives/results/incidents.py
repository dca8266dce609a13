"""The corpus on the page."""

from collections.abc import Mapping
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
    new_plot,
    prose,
)
from analysis.incidents.page import account
from analysis.narratives.data.corpus import Corpus, read_corpus
from analysis.narratives.methods.timeline import count_over_time
from analysis.tables.reader import Source

MEASURES = {
    "incidents": "Incidents",
    "empty_texts": "With no text",
    "shared_texts": "With a text that another shares",
    "median_words": "Words in the median narrative",
    "most_words": "Words in the longest",
    "offence_types": "Offence types",
    "undated": "With no readable date",
}


@dataclass(frozen=True, eq=False)
class Incidents(Corpus, Result):
    """One record an incident, and the distinct texts.

    Attributes
    ----------
    rows : DataFrame
        Each incident's id, label, date and `text`: a position in `texts`, or -1.
    texts : Series
        The distinct texts.
    """

    def summary(self) -> Prose:
        """The corpus's size, and the rows that were left out or are odd."""
        size = prose(
            "The corpus has **{incidents}** and {texts}.",
            incidents=count(len(self.rows), "incident"),
            texts=count(len(self.texts), "distinct narrative"),
        )
        dropped = [account(audit) for audit in self.audits]
        odd = [prose("{n} {note}.", n=count(n, "row"), note=note) for note, n in self.notes.items()]
        return Prose(" ".join([size, *dropped, *odd]))

    def table(self) -> Table:
        """Counts of incidents, words and types."""
        rows = [(measure, self.sizes[name]) for name, measure in MEASURES.items()]
        return Table(pd.DataFrame(rows, columns=["Measure", "Value"]), "The corpus.")

    def plot(self) -> Plot | Unavailable:
        """The incidents over time."""
        counts = count_over_time(self.rows["date"], pd.Series(0, self.rows.index))
        if counts.empty:
            return Unavailable("it takes at least two dates", what="The timeline")
        title = f"Incidents a {counts.index.name}"
        with new_plot(f"{title}.", "A line over time.", height=2) as plot:
            plot.ax.plot(counts)
            plot.ax.set(xlabel="Date", ylabel=title, ylim=0)
        return plot

    def figures(self) -> dict[str, Any]:
        """The table's counts, and the rows that were left out or are odd."""
        dropped = {audit.file: dict(audit.left_out) for audit in self.audits if audit.left_out}
        overview = self.overview.figures()
        reading = {name: overview[name] for name in ("columns", "first", "last")}
        return self.sizes | reading | {"left_out": dropped, "kept_with_a_note": self.notes}


def load(
    data: Source | None = None,
    *,
    remarks: Source | None = None,
    calls: Source | None = None,
    offences: Source | None = None,
    columns: Mapping[str, str] | None = None,
    where: Mapping[str, str] | None = None,
    since: str = "",
    until: str = "",
    read: Mapping[str, Any] | None = None,
) -> Incidents:
    """Read narratives from one table, or join remarks with calls and offences.

    Parameters
    ----------
    data : path or DataFrame, optional
        A table with an incident a row.
    remarks : path or DataFrame, optional
        In place of `data`: a table with several remarks to an incident.
    calls, offences : path or DataFrame, optional
        Joined to the remarks by incident number, for their labels, dates and filters.
    columns : mapping, optional
        The files' own names for id, text, label, date, order, calls_id and offences_id.
    where : mapping, optional
        Keeps the incidents that have these values.
    since, until : str, optional
        The first and the last year, month or day.
    read : mapping, optional
        Settles an ambiguous file, such as its encoding.

    Returns
    -------
    Incidents

    Examples
    --------
    >>> table = pd.DataFrame({"id": ["A1", "A2"], "text": ["Bike taken", "Bike  taken"]})
    >>> load(table).texts.tolist()
    ['Bike taken']
    """
    tables = {"offences": offences, "calls": calls, "remarks": remarks, "data": data}
    given = {name: table for name, table in tables.items() if table is not None}
    return Incidents(**vars(read_corpus(given, columns or {}, where or {}, since, until, read)))
