"""Which column is the target, which the year, and which ones name the areas."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

import pandas as pd

from analysis.runtime.errors import InputError
from analysis.tables.columns import column_key, list_columns
from analysis.tables.sheet import Sheet

ROLES = {"target": ["crmrte", "crime rate"], "id": [], "year": ["year", "yr", "period"]}
JOIN_ROLES: dict[str, list[str]] = {"extra_id": [], "extra_year": [], "boundary_id": []}
WIDER_PLACE = re.compile("(state|province|county|country)(id|fips|code|name|abbr)?|st")
TOTAL_LABEL = "(grand )?totals?:?|all|sum"
FRACTION = re.compile(r"-?\d*[.,]\d*[1-9]\d*(e-?\d+)?")
ID_WORDS = {"id", "fips", "geoid", "zip", "zipcode", "postcode", "ori"}
PLACES = (
    "county",
    "tract",
    "precinct",
    "district",
    "ward",
    "beat",
    "community",
    "city",
    "state",
    "town",
    "municipality",
    "borough",
    "parish",
    "neighbou?rhood",
)
PLACE_ID = re.compile(f"({'|'.join(PLACES)})(id|fips|code|no|num|number|name)?|area(id|code|no)")


@dataclass(frozen=True)
class Roles:
    """`other_ids` label the areas too, and are no more predictors than `id` is.

    `places` are columns such as the state. `within` is the one that tells areas of one id apart.
    """

    target: str
    year: str | None
    id: str | None
    other_ids: list[str]
    places: list[str]
    within: str | None


def find_roles(sheet: Sheet, target: str, columns: Mapping[str, str] | None) -> Roles:
    finder = sheet.finder(ROLES | JOIN_ROLES, columns)
    response = sheet.column(target) if target else finder.optional("target")
    if response is None:
        raise InputError(
            f"{sheet.name} has no column crmrte or crime rate. Its columns are: "
            f"{list_columns(sheet.names)}. Name the one to model with -P target:NAME."
        )
    year = finder.optional("year")
    rows = sheet.keep(sheet.text(response).notna(), "no target")
    years = rows.cells[year] if year else pd.Series("", rows.cells.index)
    others = [name for name in sheet.names if name not in (response, year)]
    ids = [name for name in others if _is_id(rows.text(name), years, name == sheet.names[0])]
    # The finest label is the area; between equals, a name that says so wins over a guess.
    ids.sort(key=lambda name: (-rows.text(name).nunique(), not named_as_id(name), name))
    if "id" in finder.chosen:
        chosen = finder.optional("id")
    else:
        chosen = ids[0] if ids and _tells_rows_apart(rows.text(ids[0]), years, 0.5) else None
    named = [name for name in (response, year, chosen) if name]
    if len(set(named)) < len(named):
        raise InputError("The target, the id and the year must be three different columns.")
    places = [name for name in others if name != chosen and WIDER_PLACE.fullmatch(column_key(name))]
    within = (
        _telling_place(rows, [name for name in (chosen, year) if name], places) if chosen else None
    )
    return Roles(response, year, chosen, [name for name in ids if name != chosen], places, within)


def _telling_place(sheet: Sheet, key: list[str], places: list[str]) -> str | None:
    """The column that best parts rows of one id and year, such as two towns called Salem."""
    repeats = {name: sheet.cells.duplicated([*key, name]).sum() for name in places}
    best = min(repeats, key=repeats.__getitem__, default=None)
    return best if best and repeats[best] < sheet.cells.duplicated(key).sum() else None


def named_as_id(name: str) -> bool:
    words = re.findall(r"[a-z]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower())
    says_so = ID_WORDS & {*words[:1], *words[-1:]} or words[-1:] in (["code"], ["key"])
    return bool(says_so or PLACE_ID.fullmatch(column_key(name)) or "fips" in name.lower())


def _tells_rows_apart(cells: pd.Series, years: pd.Series, share: float = 0.9) -> bool:
    return 1 - pd.concat([cells, years], axis=1).dropna().duplicated().mean() >= share


def _is_id(column: pd.Series, years: pd.Series, first: bool) -> bool:
    opening = column.iloc[:10].tolist()
    if all(FRACTION.fullmatch(str(cell)) for cell in opening) and not named_as_id(str(column.name)):
        return False
    # A totals row must not hide a column of numbered areas.
    cells = column[~column.str.fullmatch(TOTAL_LABEL, case=False)].dropna()
    distinct = cells.nunique()
    if distinct < 3:
        return False
    if cells.str.contains(r"\pL\pL|\pL\d\d\d|^\pL\d").mean() > 0.5:
        # Many counties share a name, so a column that says what it is needs fewer different ones.
        share = 0.5 if named_as_id(str(column.name)) else 0.9
        mostly_distinct = distinct > 0.5 * len(column) / years.nunique()
        return mostly_distinct and _tells_rows_apart(cells, years, share)
    if named_as_id(str(column.name)):
        return True
    cells = cells.str.replace(r"[.,]00?$", "", regex=True)
    if not cells.str.fullmatch("[0-9]{1,18}").all():
        return False
    numbers = cells.drop_duplicates().astype("int64")
    counts_up = numbers.max() - numbers.min() + 1 == distinct
    in_order = first and numbers.is_monotonic_increasing
    one_an_area = distinct < 1.5 * years.value_counts().max()
    return (counts_up or in_order) and one_an_area and _tells_rows_apart(cells, years)
