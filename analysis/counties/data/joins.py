"""Join a second table, or a map, to the areas, and count what didn't match."""

from collections.abc import Mapping
from dataclasses import replace

import pandas as pd

from analysis.counties.data.areas import Finding, a_few
from analysis.counties.data.matching import is_row_number, match_areas
from analysis.counties.data.roles import ROLES, Roles, named_as_id
from analysis.counties.data.rows import area_names, row_labels
from analysis.runtime.errors import InputError
from analysis.runtime.wording import count, in_words
from analysis.tables.boundaries import Boundaries
from analysis.tables.columns import column_key, match_column, named_column
from analysis.tables.filters import value_key
from analysis.tables.sheet import Sheet


def _own_labels(sheet: Sheet, roles: Roles, other: str) -> pd.DataFrame:
    if roles.id is None:
        raise InputError(
            f"{sheet.name} has no column that names the areas, so {other} can't be matched to "
            "it. Add -P columns.id:NAME."
        )
    names = dict.fromkeys([roles.id, *roles.other_ids, *roles.places])
    return pd.DataFrame({name: sheet.text(name) for name in names})


def join_extra(
    sheet: Sheet, roles: Roles, extra: Sheet, chosen: Mapping[str, str]
) -> tuple[Sheet, Finding]:
    """The second table's new columns, with a row for each of the first's."""
    if chosen_year := chosen.get("extrayear"):
        year: str | None = named_column(extra.name, extra.names, chosen_year)
    else:
        year = match_column(extra.name, extra.names, [roles.year or "year", *ROLES["year"]])
    own, area = _own_labels(sheet, roles, extra.name), area_names(sheet, roles)
    theirs = extra.cells.drop(columns=year or [])
    mine, other, keys = match_areas(
        own, area, theirs, extra.name, "extra_id", chosen.get("extraid", "")
    )
    if year and roles.year:
        years = [cells.map(value_key) for cells in (sheet.cells[roles.year], extra.cells[year])]
        # 87 is 1987, if one table writes its years so.
        short = any(each.str.fullmatch(r"\d\d?").all() for each in years)
        years = [each.str[-2:].str.zfill(2) if short else each for each in years]
        mine, other, keys = mine + "@" + years[0], other + "@" + years[1], [*keys, year]

    used = other.notna() & other.isin(mine)
    rows = extra.cells[used].drop(columns=keys).set_axis(other[used])
    rows = rows[~rows.reset_index(drop=True).assign(**{"": rows.index}).duplicated().to_numpy()]
    if rows.index.has_duplicates:
        twice = extra.cells.loc[other == rows.index[rows.index.duplicated()][0], keys]
        raise InputError(
            f"{extra.locate(twice.index[-1])}: an earlier row for {' '.join(twice.iloc[0])} has "
            "other values. Keep one or, if they are years, give both tables a column of years and "
            "name it with -P columns.extra_year:NAME."
        )
    if not used.any():
        raise InputError(
            f"No row of {extra.name} has the {in_words(keys)} of a row of {sheet.name}."
        )

    matched = mine.isin(rows.index)
    joined = rows.reindex(mine).set_axis(sheet.cells.index).fillna("")
    taken = set(map(column_key, sheet.names))
    joined = joined.rename(columns=lambda n: f"{n} (extra)" if column_key(n) in taken else n)
    absent = f" ({a_few(row_labels(sheet, roles)[~matched])})" if not matched.all() else ""
    found = (
        f"Joined on {in_words(keys)}: {count(int(matched.sum()), 'row')} matched, and "
        f"{(~matched).sum():,} did not{absent}. {count(int((~used).sum()), 'row')} of its own "
        "matched none"
    )
    done = f"Added {in_words(joined, most=8)}"
    return replace(extra, cells=joined), Finding("join", extra.name, found, done, not matched.all())


def join_boundaries(
    sheet: Sheet, roles: Roles, boundaries: Boundaries, chosen: Mapping[str, str]
) -> tuple[pd.Series, pd.DataFrame, Finding]:
    """Each shape's area, if it has one, and the pairs of areas that touch."""
    file, labels = boundaries.name, boundaries.properties
    own, area = _own_labels(sheet, roles, file), area_names(sheet, roles)
    mine, other, keys = match_areas(
        own, area, labels, file, "boundary_id", chosen.get("boundaryid", "")
    )
    # A key that two areas share tells neither's shape.
    owners = pd.Series(area.to_numpy(), mine)[mine.notna().to_numpy()].groupby(level=0)
    shapes = other.map(owners.first()[owners.nunique() == 1])

    # Shapes of one key are an area's islands, unless their other ids differ.
    ids = [name for name, cells in labels.items() if named_as_id(name) and not is_row_number(cells)]
    distinct = shapes[~labels[ids].assign(**{"": shapes}).duplicated()].dropna()
    if len(twice := distinct[distinct.duplicated()].unique()):
        raise InputError(
            f"{file} has several different shapes for {a_few(twice)}. Keep only the table's "
            "areas in it, or give the table a column that tells them apart."
        )
    absent = area[~area.isin(shapes)].unique()
    if 2 * len(absent) > area.nunique():
        raise InputError(
            f"{file} has no shape for {len(absent):,} of the {area.nunique():,} areas, such as "
            f"{a_few(absent)}. Check the file, or name its id with -P columns.boundary_id:NAME."
        )

    touching = boundaries.touching()
    pairs = pd.DataFrame(shapes.to_numpy(object)[touching], columns=["first", "second"]).dropna()
    found = (
        f"Joined on {in_words(keys)}: {count(len(boundaries), 'shape')}, of which "
        f"{count(len(touching), 'pair touches', 'pairs touch')}; "
        f"{shapes.isna().sum():,} matched no area"
    )
    if boundaries.left_out:
        found += f". {count(boundaries.left_out, 'feature')} had no polygon"
    done = "Mapped; the intervals allow for neighbours"
    if len(absent):
        found += f". No shape for {count(len(absent), 'area')}: {a_few(absent)}"
        done += ". An area with no shape is modelled without any"
    return (
        shapes,
        pairs.query("first != second"),
        Finding("map", file, found, done, len(absent) > 0),
    )
