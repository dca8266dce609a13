"""Match the areas with the rows of a second table, or with the shapes of a map."""

import re
import unicodedata
from itertools import product

import pandas as pd

from analysis.counties.data.roles import named_as_id
from analysis.runtime.errors import InputError
from analysis.tables.columns import column_key, list_columns, named_column
from analysis.tables.filters import value_key

ROW_NUMBERS = ("objectid", "fid", "ogcfid", "gid", "cartodbid")


def spelling_key(name: str) -> str:
    """What Doña Ana County and DONA ANA have in common, and 007 and 7."""
    plain = unicodedata.normalize("NFKD", value_key(name))
    return re.sub(r" (county|parish)$|\.(?!\d)|[^\w.]", "", plain)


def match_areas(
    own: pd.DataFrame, area: pd.Series, theirs: pd.DataFrame, file: str, role: str, chosen: str
) -> tuple[pd.Series, pd.Series, list[str]]:
    """A key for each of our rows and each of theirs, and their columns that gave it.

    `own` has the columns that label our areas. `chosen` is the user's name for their id, if any.
    The pair of columns with the most values in common is taken. Where that leaves two areas
    alike, such as counties of one name, a second pair, such as the state, joins it.
    """
    own_keys, their_keys = _keys(own), _keys(theirs)
    own_sets, their_sets = (
        {n: set(c.dropna()) for n, c in t.items()} for t in (own_keys, their_keys)
    )
    shared = {(a, b): len(own_sets[a] & their_sets[b]) for a, b in product(own_sets, their_sets)}
    allowed = [named_column(file, list(theirs), chosen)] if chosen else list(theirs)
    scores = {
        (a, b): shared[a, b] * _trust(a, their_keys[b])
        for a, b in product(own_sets, allowed)
        if 2 * shared[a, b] >= min(len(own_sets[a]), len(their_sets[b])) and shared[a, b] > 1
    }
    remedy = (
        f"Its columns are: {list_columns(list(theirs))}. Name its id with -P columns.{role}:NAME."
    )
    if not scores:
        examples = ", ".join(own.iloc[:, 0].unique()[:3])
        raise InputError(f"No column of {file} matches the areas, such as {examples}. {remedy}")
    ours, best = max(scores, key=scores.__getitem__)
    for (a, b), score in scores.items():
        if a == ours and score == scores[ours, best] and not their_keys[b].equals(their_keys[best]):
            raise InputError(f"In {file}, both {best} and {b} match the areas' {ours}. {remedy}")

    mine, other = own_keys[ours], their_keys[best]
    seconds = [
        (a, b)
        for (a, b), size in shared.items()
        if a != ours and b != best and size >= 0.8 * len(own_sets[a]) > 0
        and len(own_sets[a]) < area.nunique() / 2
        and (column_key(a) == column_key(b) or named_as_id(b))
    ]  # fmt: skip
    if seconds:
        a, b = max(seconds, key=lambda pair: shared[pair] / len(their_sets[pair[1]]))
        return mine + "|" + own_keys[a], other + "|" + their_keys[b], [best, b]
    return mine, other, [best]


def _keys(labels: pd.DataFrame) -> pd.DataFrame:
    keys = {
        name: cells.map({cell: spelling_key(cell) or None for cell in cells.unique()}).astype("str")
        for name, cells in labels.fillna("").items()
    }
    return pd.DataFrame(keys, labels.index)


def _trust(own_name: str, cells: pd.Series) -> float:
    """Row numbers match any small ids, so they count for little; a name that says so counts."""
    name = str(cells.name)
    if column_key(name) == column_key(own_name):
        return 1.5
    if is_row_number(cells):
        return 0.1
    return 1.2 if named_as_id(name) else 1.0


def is_row_number(cells: pd.Series) -> bool:
    counts_up = (list(map(str, range(start, start + len(cells)))) for start in (0, 1))
    return column_key(str(cells.name)) in ROW_NUMBERS or cells.tolist() in counts_up
