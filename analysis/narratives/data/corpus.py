"""The corpus: one record an incident, and its distinct texts."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from analysis.incidents.audit import Audit
from analysis.narratives.data.records import from_remarks, from_table
from analysis.runtime.errors import InputError, UsageError
from analysis.tables.reader import Source, read_table
from analysis.text.distinct import distinct_texts

MAX_INCIDENTS, MAX_CHARACTERS = 300_000, 1_000_000


@dataclass(frozen=True, eq=False)
class Corpus:
    """`rows` has each incident's id, label, date and `text`: a position in `texts`, or -1."""

    rows: pd.DataFrame
    texts: pd.Series
    audits: list[Audit]
    notes: Mapping[str, int]

    @cached_property
    def written(self) -> pd.DataFrame:
        """The incidents that have a text."""
        return self.rows[self.rows["text"] >= 0]

    @cached_property
    def firsts(self) -> pd.DataFrame:
        """For each distinct text, its first incident."""
        return self.written.drop_duplicates("text").reset_index(drop=True)

    @cached_property
    def copies(self) -> np.ndarray:
        """For each distinct text, the number of incidents that have it."""
        return np.bincount(self.written["text"])

    @property
    def overview(self) -> Audit:
        """The incidents' number and dates, and the columns that all the tables gave."""
        columns = {role: own for audit in self.audits[::-1] for role, own in audit.columns.items()}
        for role in ("label", "date"):
            givers = (audit.columns.get(role) for audit in [*self.audits[1:], self.audits[0]])
            if role in columns:
                columns[role] = next(filter(None, givers))
        days = self.rows["date"].dropna()
        first, last = (days.min().date(), days.max().date()) if len(days) else (None, None)
        columns = {role: own for role, own in columns.items() if not role.endswith("_id")}
        return replace(self.audits[0], rows=len(self.rows), columns=columns, first=first, last=last)

    def find(self, incident: str) -> pd.Series:
        """One incident's record. It must have a text."""
        found = self.rows[self.rows["id"] == incident.strip()]
        if found.empty or found["text"].iloc[0] < 0:
            fault = "is not among those chosen" if found.empty else "has no text"
            raise InputError(
                f"The incident {incident} {fault}. Give an id as the file spells it, with any "
                f"leading zeros, such as {self.written['id'].iloc[0]}."
            )
        return found.iloc[0]

    @cached_property
    def sizes(self) -> dict[str, int]:
        """Counts of incidents, texts, words and types."""
        words = [len(text.split()) for text in self.texts]
        return {
            "incidents": len(self.rows),
            "distinct_texts": len(self.texts),
            "empty_texts": len(self.rows) - len(self.written),
            "shared_texts": int(self.copies[self.copies > 1].sum()),
            "median_words": round(np.median(words)),
            "most_words": max(words),
            "offence_types": self.rows["label"].nunique(),
            "undated": int(self.rows["date"].isna().sum()),
        }


def read_corpus(
    tables: Mapping[str, Source],
    columns: Mapping[str, str],
    where: Mapping[str, str],
    since: str,
    until: str,
    read: Mapping[str, Any] | None,
) -> Corpus:
    """`tables` holds "data" alone, or "remarks" with any "offences" and "calls"."""
    if list(tables) != ["data"] and ("data" in tables or "remarks" not in tables):
        raise UsageError("Give either data alone, or remarks with any calls and offences.")
    sheets = {
        name: read_table(table, read, name=f"the {name}", input=name)
        for name, table in tables.items()
    }
    if "data" in sheets:
        joined = from_table(sheets["data"], columns, where=where, since=since, until=until)
    else:
        joined = from_remarks(sheets, columns, where, since, until)
    _check_size(joined.audits[0].file, joined.rows)
    positions, texts = distinct_texts(joined.rows["text"])
    rows = joined.rows.assign(text=positions).reset_index(drop=True)
    notes = {note: number for note, number in joined.notes.items() if number}
    audits = [replace(audit, faults=_faults_of_days(audit)) for audit in joined.audits]
    return Corpus(rows, texts, audits, notes)


def _faults_of_days(audit: Audit) -> dict[str, int]:
    return {fault: rows for fault, rows in audit.faults.items() if "time" not in fault}


def _check_size(file: str, rows: pd.DataFrame) -> None:
    if rows.empty:
        raise InputError(f"No incident of {file} has an id and passes the filters. Loosen one.")
    if len(rows) > MAX_INCIDENTS:
        raise InputError(
            f"{file} has {len(rows):,} incidents, and the limit is {MAX_INCIDENTS:,}. "
            "Choose fewer with -P since:YEAR or -P where.COLUMN:VALUE."
        )
    lengths = rows["text"].str.len()
    if lengths.max() == 0:
        raise InputError(f"Every text in {file} is empty. Name another: -P columns.text:NAME.")
    if lengths.max() > MAX_CHARACTERS:
        raise InputError(
            f"{file}: the text of incident {rows['id'][lengths.idxmax()]} has more than "
            f"{MAX_CHARACTERS:,} characters, the limit. Shorten or split it."
        )
