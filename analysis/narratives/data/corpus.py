"""The corpus: one record an incident, and its distinct texts."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from analysis.narratives.data.records import from_remarks, from_table
from analysis.runtime.errors import InputError, UsageError
from analysis.tables.filters import period
from analysis.tables.reader import Source, read_table
from analysis.text.distinct import distinct_texts

MAX_INCIDENTS, MAX_CHARACTERS = 300_000, 1_000_000


@dataclass(frozen=True, eq=False)
class Corpus:
    """`rows` has each incident's id, label, date and `text`: a position in `texts`, or -1."""

    rows: pd.DataFrame
    texts: pd.Series
    left_out: list[tuple[str, Mapping[str, int]]]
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
    data, remarks = tables.get("data"), tables.get("remarks")
    sides = {name: table for name, table in tables.items() if name in ("offences", "calls")}
    main = remarks if data is None else data
    if main is None or (data is not None and (sides or remarks is not None)):
        raise UsageError("Give either data alone, or remarks with any calls and offences.")
    first, last = map(np.datetime64, period(since, until))
    sheet = read_table(main, read, name="the remarks" if data is None else "the narratives")
    if data is None:
        others = {name: read_table(each, read, name=f"the {name}") for name, each in sides.items()}
        records = from_remarks(sheet, others, columns, where)
    else:
        records = from_table(sheet, columns, where)

    rows, dropped = records.rows, [(each.name, each.left_out) for each in records.sheets]
    if since or until:
        if rows["date"].isna().all():
            raise InputError(f"{sheet.name} has no dates to filter. Add -P columns.date:NAME.")
        inside = rows["date"].between(first, last)
        reason = {"an incident not dated inside the chosen period": int((~inside).sum())}
        rows, dropped[-1] = rows[inside], (sheet.name, {**dropped[-1][1], **reason})
    _check_size(sheet.name, rows)
    codes, texts = distinct_texts(rows["text"])
    notes = {note: rows for note, rows in records.notes.items() if rows}
    rows = rows.assign(text=codes).reset_index(drop=True)
    return Corpus(rows, texts, dropped, notes)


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
