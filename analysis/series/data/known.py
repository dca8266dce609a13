"""The offenders file: the known series, and the groups of co-offenders."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from analysis.series.data.crimes import Crimes
from analysis.series.data.roles import ROLES
from analysis.tables.columns import ColumnFinder, column_key, match_column
from analysis.tables.filters import value_key
from analysis.tables.reader import Source, read_table


@dataclass(frozen=True, eq=False)
class KnownSeries:
    """Series `s` is the crimes `members[starts[s]:starts[s + 1]]`; the longest comes first.

    Co-offenders with just the same crimes share one series. `groups` gives each crime its group
    of co-offenders, or -1 if it is unsolved.
    """

    starts: np.ndarray
    members: np.ndarray
    offenders: list[tuple[str, ...]]
    groups: np.ndarray
    file: str = ""
    left_out: Mapping[str, int] = field(default_factory=dict)

    def __len__(self) -> int:
        return len(self.offenders)

    @property
    def sizes(self) -> np.ndarray:
        return np.diff(self.starts)

    @property
    def solved(self) -> np.ndarray:
        return np.flatnonzero(self.groups >= 0)

    @property
    def unsolved(self) -> np.ndarray:
        return np.flatnonzero(self.groups < 0)

    def crimes_of(self, series: int) -> np.ndarray:
        return self.members[self.starts[series] : self.starts[series + 1]]


def read_offenders(
    source: Source | None,
    crimes: Crimes,
    *,
    columns: Mapping[str, str] | None = None,
    read: Mapping[str, Any] | None = None,
) -> KnownSeries:
    """Read one row for each offender and crime. With no source, every crime is unsolved."""
    groups = np.full(len(crimes), -1)
    if source is None:
        return KnownSeries(np.zeros(1, np.int64), np.empty(0, np.int64), [], groups)
    sheet = read_table(source, read, name="the offenders table")
    finder = sheet.finder(ROLES, columns)
    names = [finder.required("offender"), _crime_column(finder)]
    rows = pd.concat([sheet.text(name) for name in names], axis=1, keys=["offender", "crime"])
    sheet = sheet.keep(rows.notna().all(axis=1), "no offender or no crime")
    rows = rows.dropna()
    rows["number"] = _locate(rows["crime"], crimes.ids)
    here = rows["number"] >= 0
    sheet = sheet.keep(here, "a crime that isn't among these")
    sheet = sheet.keep(~rows[here].duplicated(["offender", "number"]), "a repeat")

    # Offenders who worked together on a crime outside this file are still one group.
    people = pd.factorize(rows["offender"])[0]
    events = np.where(here, rows["number"], len(crimes) + pd.factorize(rows["crime"])[0])
    size = len(crimes) + 2 * len(rows)
    graph = coo_array((np.ones(len(rows)), (events, size - 1 - people)), (size, size))
    solved = np.unique(events[here])
    groups[solved] = pd.factorize(connected_components(graph, directed=False)[1][solved])[0]

    records: dict[str, list[int]] = {}
    used = rows.loc[sheet.cells.index].sort_values(["number", "offender"])
    for offender, number in zip(used["offender"].tolist(), used["number"].tolist(), strict=True):
        records.setdefault(offender, []).append(number)
    series: dict[tuple[int, ...], list[str]] = {}
    for offender, record in sorted(records.items(), key=lambda item: -len(item[1])):
        series.setdefault(tuple(record), []).append(offender)
    starts = np.cumsum([0, *map(len, series)], dtype=np.int64)
    members = np.array([number for record in series for number in record], np.int64)
    offenders = [tuple(names) for names in series.values()]
    return KnownSeries(starts, members, offenders, groups, sheet.name, sheet.left_out)


def _crime_column(finder: ColumnFinder) -> str:
    """A name that the user gave for the crimes' id serves in this file too."""
    mapped = finder.chosen.get("id")
    if mapped and column_key("offender_crime") not in finder.chosen:
        found = match_column(finder.file, finder.names, [mapped])
        return found or finder.required("offender_crime")
    return finder.required("offender_crime")


def _locate(named: pd.Series, ids: np.ndarray) -> np.ndarray:
    """Each named crime's number, or -1. A spreadsheet may have turned 007 into 7 in one file."""
    numbers = pd.Index(ids).get_indexer(named)
    if (lost := numbers < 0).any():
        loose = pd.Series(range(len(ids)), [value_key(each) for each in ids])
        loose = loose[~loose.index.duplicated(keep=False)]
        numbers[lost] = loose.reindex(map(value_key, named[lost].tolist()), fill_value=-1)
    return numbers
