"""The offenders file: the known series, and the groups of co-offenders."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
from scipy.sparse import coo_array, csr_array
from scipy.sparse.csgraph import connected_components

from analysis.incidents.casting import Needs
from analysis.incidents.records import load_records
from analysis.runtime.errors import InputError
from analysis.series.data.crimes import NEEDS, Crimes
from analysis.tables.filters import value_key
from analysis.tables.reader import Source

NOT_HERE, AMBIGUOUS = -1, -2


@dataclass(frozen=True, eq=False)
class KnownSeries:
    """The known offenders' crimes. Co-offenders with just the same crimes share one series.

    Attributes
    ----------
    starts, members : ndarray
        Series `s` is the crimes `members[starts[s]:starts[s + 1]]`. The longest comes first.
    offenders : list of tuple of str
    groups : ndarray
        Each crime's group of co-offenders, or -1 if it is unsolved.
    file, left_out
        The offenders file, and its rows that weren't used, by reason.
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
        """Each series' number of crimes."""
        return np.diff(self.starts)

    @property
    def solved(self) -> np.ndarray:
        """The solved crimes, by position."""
        return np.flatnonzero(self.groups >= 0)

    @property
    def unsolved(self) -> np.ndarray:
        """The unsolved crimes, by position."""
        return np.flatnonzero(self.groups < 0)

    @property
    def membership(self) -> csr_array:
        """A row for each crime, with a 1 for each series that holds it."""
        shape = len(self), len(self.groups)
        return csr_array((np.ones(len(self.members)), self.members, self.starts), shape).T.tocsr()

    def holds(self, series: np.ndarray, crimes: np.ndarray) -> np.ndarray:
        """Whether each series holds the crime beside it. Series -1 holds none."""
        held = np.repeat(np.arange(len(self)), self.sizes) * len(self.groups) + self.members
        return np.isin(series * len(self.groups) + crimes, held)

    def share_an_offender(self, first: np.ndarray, second: np.ndarray) -> np.ndarray:
        """Whether each pair of crimes lies in one series."""
        membership = self.membership
        return membership[first].multiply(membership[second]).sum(axis=1) > 0

    def crimes_of(self, series: int) -> np.ndarray:
        """One series' crimes, by position."""
        return self.members[self.starts[series] : self.starts[series + 1]]


def read_offenders(
    source: Source | None,
    crimes: Crimes,
    *,
    columns: Mapping[str, str] | None = None,
    read: Mapping[str, Any] | None = None,
) -> KnownSeries:
    """Read one row for each offender and crime.

    Parameters
    ----------
    source : path, DataFrame or None
        With None, every crime is unsolved.
    crimes : Crimes
    columns, read
        As in every report. The roles are `offender` and `offender_crime`.

    Returns
    -------
    KnownSeries
    """
    groups = np.full(len(crimes), -1)
    if source is None:
        return KnownSeries(np.zeros(1, np.int64), np.empty(0, np.int64), [], groups)
    table = load_records(
        source,
        _needs(crimes),
        columns=columns,
        read=read,
        name="the offenders table",
        input="offenders",
    )
    rows = pd.DataFrame({"offender": table.values("person"), "crime": table.values("event")})
    sheet = table.sheet.keep(rows.notna().all(axis=1), "no offender or no crime")
    rows = rows.dropna()
    rows["number"] = _locate(rows["crime"], crimes.file_ids)
    ambiguous = rows["number"] == AMBIGUOUS
    if ambiguous.sum() > len(rows[rows["number"] != NOT_HERE]) / 5:
        raise InputError(
            f"{sheet.name} names the crime {rows['crime'][ambiguous].iloc[0]}, but {crimes.file} "
            "gives that id to crimes of different dates, as if the numbering starts again. Give "
            "each crime its own id, or choose one period with since and until."
        )
    sheet, rows = sheet.keep(~ambiguous, "an id that several crimes have"), rows[~ambiguous]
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


def _needs(crimes: Crimes) -> Needs:
    """The name of the crimes' own id column is the first to try in this file too."""
    own_id = crimes.reading.columns.get("id")
    if own_id is None:
        raise InputError(
            f"{crimes.file} has no column of ids for the offenders file to refer to. If it has "
            "one, add -P columns.id:NAME."
        )
    return Needs(
        required=["person", "event"],
        called={"person": "offender", "event": "offender_crime"},
        prefer={"event": [own_id, "crime_id", "crime"]},
        elsewhere=[*NEEDS.roles, *NEEDS.called.values()],
    )


def _locate(named: pd.Series, file_ids: pd.Series) -> np.ndarray:
    """Each named crime's number. A spreadsheet may have turned 007 into 7 in one file."""

    def look_up(names: Any, numbers: pd.Series) -> np.ndarray:
        numbers = numbers.mask(numbers.index.duplicated(keep=False), AMBIGUOUS)
        numbers = numbers[~numbers.index.duplicated()]
        return numbers.reindex(names, fill_value=NOT_HERE).to_numpy(copy=True)

    found = look_up(named, file_ids)
    if (lost := found == NOT_HERE).any():
        loose = file_ids.set_axis([value_key(each) for each in file_ids.index.tolist()])
        found[lost] = look_up([value_key(each) for each in named[lost].tolist()], loose)
    return found
