"""The crimes file: reading and checking it."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from analysis.runtime.errors import InputError, UsageError
from analysis.series.data.packed import Packed
from analysis.series.data.places import in_space, read_places, usable_places
from analysis.series.data.roles import ROLES
from analysis.series.data.windows import on_clock, read_clock, to_windows
from analysis.tables.columns import column_key
from analysis.tables.reader import Source, read_table
from analysis.tables.sheet import Sheet

MAX_CRIMES, MAX_MO = 250_000, 30
DISTANCES = ("spatial", "temporal", "tod", "dow")
HOMEWORK_MO = ("LOC", "POA", "MOA")
RESERVED = {*DISTANCES, "TIMERANGE", "narrative", "crime_1", "crime_2", "y", "weight"}


@dataclass(frozen=True, eq=False)
class Crimes:
    """Crimes are known by their place in `ids`. `audit` counts those with each kind of gap."""

    file: str
    ids: np.ndarray
    places: pd.DataFrame
    unit: str
    mo: tuple[str, ...]
    packed: Packed
    audit: Mapping[str, int]
    left_out: Mapping[str, int]

    def __len__(self) -> int:
        return len(self.ids)

    @property
    def variables(self) -> list[str]:
        """The names of a pair's evidence, in order."""
        narrative = ["narrative"] if len(self.packed.word_starts) else []
        return [*DISTANCES, *self.mo, "TIMERANGE", *narrative]


def read_crimes(
    source: Source,
    *,
    mo: Sequence[str] = (),
    units: str = "",
    columns: Mapping[str, str] | None = None,
    where: Mapping[str, str] | None = None,
    since: object = "",
    until: object = "",
    read: Mapping[str, Any] | None = None,
) -> Crimes:
    """Read one row for each crime. The options are the report's parameters."""
    sheet = read_table(source, read, name="the crimes table").where(where)
    finder = sheet.finder(ROLES, columns)
    id_column, mo = finder.required("id"), _mo_columns(sheet, mo)
    clock = read_clock(sheet, finder)
    sheet = sheet.between(clock["first_day"], since, until)
    if len(sheet) > MAX_CRIMES:
        raise InputError(
            f"{sheet.name} has {len(sheet):,} crimes, and the most compared is {MAX_CRIMES:,}. "
            "Choose a kind of crime with -P where.COLUMN:VALUE, or a period with since and until."
        )
    ids, clock = sheet.text(id_column, empty="error"), clock.loc[sheet.cells.index]
    places, unit = read_places(sheet, finder, units)
    codes = pd.DataFrame({name: _categories(sheet.text(name)) for name in mo}, ids.index)
    narrative = finder.optional("narrative")
    texts = sheet.text(narrative) if narrative else pd.Series("", ids.index)
    kept = _distinct(sheet, id_column, [ids, clock, places, codes, texts])
    sheet = sheet.keep(kept, "a repeat of the same crime")
    if len(sheet) < 2:
        raise InputError(f"{sheet.name} has one crime, and linking takes two or more.")

    audit: Counter[str] = Counter()
    located = usable_places(places[kept].to_numpy(), audit)
    points, radius = in_space(located, unit)
    geometry = np.ascontiguousarray(np.c_[points, on_clock(*to_windows(clock[kept], audit))])
    audit.update({f"no {name}": int((codes[name][kept] < 0).sum()) for name in mo})
    words = _tf_idf(texts[kept].fillna(""))
    if narrative:
        audit["no narrative"] = len(sheet) - int(np.count_nonzero(np.diff(words[0])))
    packed = Packed(geometry, radius, np.array(codes[kept], np.int32, order="C"), *words)
    places = pd.DataFrame(located, columns=places.columns)
    ids = ids[kept].to_numpy(object)
    return Crimes(sheet.name, ids, places, unit, mo, packed, dict(+audit), sheet.left_out)


def _mo_columns(sheet: Sheet, listed: Sequence[str]) -> tuple[str, ...]:
    """Never all the remaining columns: one of them could name the offender."""
    usual = [n for n in sheet.names if re.fullmatch(r"mo\d+|loc|poa|moa", column_key(n))]
    if not listed:
        standard = {name: column_key(name).upper() for name in usual}
        order = {name: place for place, name in enumerate(HOMEWORK_MO)}
        listed = sorted(usual, key=lambda n: (order.get(standard[n], 3), standard[n].zfill(9)))
    names = tuple(dict.fromkeys(map(sheet.column, [listed] if isinstance(listed, str) else listed)))
    if len(names) > MAX_MO:
        raise UsageError(f"There are {len(names)} MO columns. List up to {MAX_MO} with -P mo:A,B.")
    if taken := RESERVED.intersection(names):
        raise InputError(f"{sheet.name}: an MO column can't be called {min(taken)}. Rename it.")
    return names


def _categories(cells: pd.Series) -> np.ndarray:
    """Two crimes whose method is "unknown" have nothing in common."""
    folded = cells.str.lower().str.replace(r"^(\d+)\.0$", r"\1", regex=True)
    return pd.factorize(folded.mask(folded == "unknown"))[0]


def _distinct(sheet: Sheet, id_column: str, facts: list[Any]) -> pd.Series:
    """The first row of each crime. Rows with one id must agree on all that we use."""
    ids, kept = facts[0], ~pd.concat(facts, axis=1, ignore_index=True).duplicated()
    if (clash := ids.duplicated() & kept).any():
        earlier = ids.eq(ids[clash].iloc[0]).idxmax()
        fault = f"is also the id of a different crime, on {sheet.unit} {earlier}."
        sheet.refuse(id_column, clash, f"{fault} Give each crime its own id.")
    return kept


def _tf_idf(texts: pd.Series) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Unit-length rows in CSR form; no rows if no text has a word worth counting."""
    if (texts != "").any():
        from sklearn.feature_extraction.text import TfidfVectorizer

        vectorizer = TfidfVectorizer(stop_words="english", sublinear_tf=True)
        if any(map(vectorizer.build_analyzer(), texts)):
            rows = vectorizer.fit_transform(texts).sorted_indices()
            return rows.indptr.astype(np.int64), rows.indices.astype(np.int32), rows.data
    return np.empty(0, np.int64), np.empty(0, np.int32), np.empty(0)
