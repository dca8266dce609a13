"""The crimes file: one crime for each event, packed for comparing."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from analysis.incidents.audit import Audit
from analysis.incidents.casting import Needs
from analysis.incidents.records import Records, load_records
from analysis.runtime.errors import InputError
from analysis.series.data.geometry import DAY, in_space, on_clock
from analysis.series.data.mo import check_mo_count, encode_mo, usual_mo
from analysis.series.data.packed import Packed
from analysis.tables.reader import Source

MAX_CRIMES = 250_000
DISTANCES = ("spatial", "temporal", "tod", "dow")
RESERVED = {*DISTANCES, "TIMERANGE", "narrative", "crime_1", "crime_2", "y", "weight"}
NEEDS = Needs(
    required=["date", "place"],
    optional=["id", "end_date", "offence", "text"],
    called={
        "date": "date_from",
        "time": "time_from",
        "end_date": "date_to",
        "end_time": "time_to",
        "text": "narrative",
    },
    elsewhere=["offender", "offender_crime"],
)
SAME_ID, SAME_MOMENT = "the same id and date", "the same point and minute"


@dataclass(frozen=True, eq=False)
class Crimes:
    """A file's crimes, each known by its position.

    Attributes
    ----------
    ids : ndarray
        Distinct names: the file's id or, where it has none, the row's line.
    file_ids : Series
        The crime that each of the file's ids belongs to, those of merged rows included.
    places : DataFrame
        East and north, in `unit`: degrees, metres or feet.
    times : DataFrame
        Each window's `start` and `end` in seconds since 1970, and whether it is `timed`.
    offences : ndarray
        Each crime's offence, or "".
    kinds : ndarray
        Unsolved crimes are linked to each other only where this number is the same.
    mo : tuple of str
        The MO columns. `mo_labels` has the text of each of `packed.codes`.
    reading : Audit
        How the file was read.
    text_note : str
        Why narratives are compared without the text model, if they are.
    """

    ids: np.ndarray
    file_ids: pd.Series
    places: pd.DataFrame
    unit: str
    times: pd.DataFrame
    offences: np.ndarray
    kinds: np.ndarray
    mo: tuple[str, ...]
    mo_labels: np.ndarray
    packed: Packed
    reading: Audit
    text_note: str = ""

    def __len__(self) -> int:
        return len(self.ids)

    @property
    def file(self) -> str:
        """The file's name."""
        return self.reading.file

    @property
    def days(self) -> np.ndarray:
        """The day on which each window starts, counted from 1970; NaN with no date."""
        return np.floor(self.times["start"].to_numpy() / DAY)

    @property
    def audit(self) -> dict[str, int]:
        """How many crimes have each kind of gap."""
        gaps = {
            f"no {name}": cells < 0
            for name, cells in zip(self.mo, self.packed.cells.T, strict=True)
        }
        if "narrative" in self.variables:
            gaps["no narrative"] = np.diff(self.packed.word_starts) == 0
        counts = {gap: int(lacking.sum()) for gap, lacking in gaps.items() if lacking.any()}
        return {**self.reading.faults, **counts}

    @property
    def subjects(self) -> list[str]:
        """The variables as a reader counts them: an MO column's match and rarity are one."""
        narrative = ["narrative"] if len(self.packed.word_starts) else []
        return [*DISTANCES, *self.mo, "TIMERANGE", *narrative]

    @property
    def variables(self) -> list[str]:
        """The names of a pair's evidence, in order."""
        names = self.subjects
        after = len(DISTANCES) + len(self.mo) + 1
        return [*names[:after], *(f"{name}_rarity" for name in self.mo), *names[after:]]

    def by_subject(self, parts: np.ndarray) -> np.ndarray:
        """Parts of scores by variable, added up by subject."""
        matches = len(DISTANCES) + np.arange(len(self.mo))
        rarities = matches + len(self.mo) + 1
        summed = np.delete(parts, rarities, axis=-1)
        summed[..., matches] += parts[..., rarities]
        return summed

    def codes_of(self, cell: int) -> np.ndarray:
        """The codes in one of `packed.cells`; none in cell -1."""
        starts = self.packed.code_starts
        return self.packed.codes[starts[cell] : starts[cell + 1] if cell >= 0 else 0]


def read_crimes(
    source: Source,
    *,
    mo: Sequence[str] = (),
    units: str = "",
    across_offences: bool = False,
    model: str = "",
    columns: Mapping[str, str] | None = None,
    where: Mapping[str, str] | None = None,
    since: object = "",
    until: object = "",
    read: Mapping[str, Any] | None = None,
) -> Crimes:
    """Read a list of crimes, and merge the rows of each event.

    An event is one id and date, or one exact point and one minute that is no placeholder. It takes
    its first row's id, time, place and offence, and the MO codes and narratives of all its rows.

    Parameters
    ----------
    source : path, list of paths or DataFrame
    mo : sequence of str
        The MO columns. Left out: those named MO1, MO2..., LOC, POA, MOA or Mocodes.
    units : {"", "metres", "feet"}
    across_offences : bool
        Whether unsolved crimes of different offences may be linked.
    model : str
        The text model for narratives: a folder, a word2vec file, or "none".
    columns, where, since, until, read
        As in every report.

    Returns
    -------
    Crimes

    Examples
    --------
    >>> table = pd.DataFrame({"id": ["a", "a", "b"], "date": "2020-03-02", "x": 500, "y": 900})
    >>> read_crimes(table).ids.tolist()
    ['a', 'b']
    """
    rows = load_records(
        source,
        NEEDS,
        columns=columns,
        where=where,
        since=since,
        until=until,
        read=read,
        units=units,
        uses_clock=True,
        name="the crimes table",
        input="crimes",
    )
    mo = _mo_columns(rows, mo)
    events = rows.events()
    is_first, crime_of = events == np.arange(len(rows)), np.unique(events, return_inverse=True)[1]
    incidents = rows.incidents()
    records = rows.merge(incidents, SAME_ID)
    kept = np.flatnonzero(incidents == np.arange(len(rows)))
    records = records.merge(kept.searchsorted(events[kept]), SAME_MOMENT)
    _check_size(records)

    places = records.places
    assert places is not None
    times = records.times[["start", "end", "timed"]].reset_index(drop=True)
    points, radius = in_space(places.frame.to_numpy(), places.unit)
    clock = on_clock(times["start"].to_numpy(), times["end"].to_numpy())
    cells = {name: _joined(rows.sheet.text(name), crime_of, is_first, ";") for name in mo}
    codes = encode_mo(pd.DataFrame(cells, range(len(records))))
    texts, text_note = _vectors(_joined(rows.values("text"), crime_of, is_first, " "), model)
    packed = Packed(
        np.ascontiguousarray(np.c_[points, clock]),
        radius,
        codes.cells,
        codes.listing,
        codes.starts,
        codes.codes,
        codes.rarities,
        *texts,
    )

    offences = rows.values("offence").groupby(crime_of).first().fillna("")
    kinds = pd.factorize(offences.str.lower(), sort=True)[0] * (not across_offences)
    named = pd.DataFrame({"id": rows.values("id"), "crime": crime_of}).dropna().drop_duplicates()
    return Crimes(
        ids=_distinct_ids(records),
        file_ids=named.set_index("id")["crime"],
        places=places.frame.reset_index(drop=True),
        unit=places.unit,
        times=times,
        offences=offences.to_numpy(object),
        kinds=kinds,
        mo=mo,
        mo_labels=codes.labels,
        packed=packed,
        reading=records.audit,
        text_note=text_note,
    )


def _mo_columns(rows: Records, listed: Sequence[str]) -> tuple[str, ...]:
    listed = [listed] if listed and isinstance(listed, str) else listed
    names = tuple(dict.fromkeys(map(rows.sheet.column, listed or usual_mo(rows.sheet.names))))
    check_mo_count(names)
    if taken := (RESERVED | {f"{name}_rarity" for name in names}).intersection(names):
        raise InputError(
            f"{rows.sheet.name}: an MO column can't be called {min(taken)}. Rename it."
        )
    return names


def _check_size(records: Records) -> None:
    name = records.sheet.name
    if len(records) > MAX_CRIMES:
        raise InputError(
            f"{name} has {len(records):,} crimes, and the most compared is {MAX_CRIMES:,}. "
            "Choose a kind of crime with -P where.COLUMN:VALUE, or a period with since and until."
        )
    if len(records) < 2:
        raise InputError(f"{name} has one crime, and linking takes two or more.")


def _joined(
    cells: pd.Series, crime_of: np.ndarray, is_first: np.ndarray, between: str
) -> pd.Series:
    """Each crime's distinct cells as one."""
    joined = cells[is_first].reset_index(drop=True)
    rows = pd.DataFrame({"cell": cells, "crime": crime_of})[np.bincount(crime_of)[crime_of] > 1]
    merged = rows.dropna().drop_duplicates().groupby("crime")["cell"].agg(between.join)
    joined[merged.index] = merged
    return joined


def _distinct_ids(records: Records) -> np.ndarray:
    """A crime with no id is named by its line, and one whose id recurs by both."""
    ids, sheet = records.values("id"), records.sheet
    names = ids.to_numpy(object, copy=True)
    for at in np.flatnonzero(ids.isna() | ids.duplicated(keep=False)):
        line = sheet.locate(ids.index[at]).removeprefix(f"{sheet.name}, ")
        names[at] = f"{names[at]} ({line})" if isinstance(names[at], str) else line
    return names


def _vectors(texts: pd.Series, model: str) -> tuple[tuple[np.ndarray, ...], str]:
    """The last four fields of `Packed`, with no rows if no text has a word worth counting."""
    if texts.notna().any():
        from analysis import text

        found, why_not = text.find_model(model)
        vectors = text.vectorize(texts, found)
        words = vectors.sparse
        if words.nnz:
            starts, numbers = words.indptr.astype(np.int64), words.indices.astype(np.int32)
            return (vectors.dense, starts, numbers, words.data), why_not
    no_rows = np.empty((0, 0), np.float32)
    return (no_rows, np.empty(0, np.int64), np.empty(0, np.int32), np.empty(0, np.float32)), ""
