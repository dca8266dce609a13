"""The audit of rows: those that are empty, filtered out, incomplete or there twice."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from unicodedata import normalize

import pandas as pd

from analysis.counties.data.areas import Finding, a_few
from analysis.counties.data.parts import is_population
from analysis.counties.data.roles import Roles
from analysis.counties.data.totals import find_totals
from analysis.runtime.wording import count, in_words, one_line, shorten
from analysis.tables.filters import matching_values, value_key
from analysis.tables.sheet import Sheet

# With no id, rows of fewer columns may well be alike by chance.
FEWEST_TO_REPEAT = 5
MOST_SUMMED = 24


def area_names(sheet: Sheet, roles: Roles) -> pd.Series:
    """Each row's area in one spelling. A row with no id is an area of its own."""
    lines = sheet.cells.index.to_series().astype("str")
    if roles.id is None:
        return lines
    cells = sheet.text(roles.id).fillna(f"on {sheet.unit} " + lines)
    names = _in_one_spelling(cells)
    if roles.within is None:
        return names
    place = _in_one_spelling(sheet.cells[roles.within])
    shared = place.groupby(names).transform("nunique") > 1
    return names.mask(shared, names + " (" + place + ")")


def _in_one_spelling(cells: pd.Series) -> pd.Series:
    keys = cells.map(
        {cell: value_key(one_line(normalize("NFKC", cell))) for cell in cells.unique()}
    )
    return cells.groupby(keys).transform("first")


def row_labels(sheet: Sheet, roles: Roles) -> pd.Series:
    """How a finding points to a row: county 185, or county 185 in 87."""
    labels = f"{roles.id or sheet.unit} " + area_names(sheet, roles)
    if roles.year and sheet.text(roles.year).nunique() > 1:
        return labels + " in " + sheet.cells[roles.year]
    return labels


def usable_rows(
    sheet: Sheet,
    roles: Roles,
    where: Mapping[str, str] | None,
    exclude: Sequence[object],
    clean: bool,
) -> tuple[Sheet, list[Finding]]:
    """The rows to study. A finding accounts for each of the others."""
    findings = _counted(sheet, fault=True)
    sheet, strays = _without_stray_text(sheet, roles)
    # A filter would break the sums, so totals are found before it, and dropped after it.
    is_total = _totals(sheet, roles)
    sheet = replace(sheet, left_out={}).where(where)
    if exclude:
        names, id_name = area_names(sheet, roles), roles.id or sheet.unit
        bare = sheet.cells[roles.id] if roles.within else names
        present = pd.concat([names, bare]).unique()
        found = [matching_values(sheet.name, id_name, present, str(one)) for one in exclude]
        gone = [name for spellings in found for name in spellings]
        reason = f"{id_name} {in_words(gone, most=20)} excluded on request"
        sheet = sheet.keep(~names.isin(gone) & ~bare.isin(gone), reason)
    findings += strays + _counted(sheet, fault=False)
    if (is_total := is_total[sheet.cells.index]).any():
        totals = a_few(area_names(sheet, roles)[is_total].unique())
        found_in = f"The sum or the mean of other rows: {roles.id or sheet.unit} {totals}"
        done = f"Left out {count(int(is_total.sum()), 'row')}"
        findings.append(Finding("totals row", "rows", found_in, done, fault=True))
        sheet = sheet.keep(~is_total, "a total")

    needed = {roles.target: sheet.numbers(roles.target, "missing").notna()}
    if roles.year and sheet.text(roles.year).nunique() > 1:
        needed[roles.year] = sheet.text(roles.year).notna()
    for column, known in needed.items():
        absent = ~known[sheet.cells.index]
        if absent.any():
            found_in = f"No value for {a_few(row_labels(sheet, roles)[absent])}"
            done = f"Left out {count(int(absent.sum()), 'row')}"
            findings.append(Finding("missing value", column, found_in, done, fault=True))
            sheet = sheet.keep(~absent, f"no {column}")
    sheet, repeats = _without_repeats(sheet, roles, clean)
    return sheet, findings + repeats


def _totals(sheet: Sheet, roles: Roles) -> pd.Series:
    others = [
        n for n in sheet.names if n not in (roles.target, roles.id, roles.year, *roles.other_ids)
    ]
    names = [roles.target, *sorted(others, key=lambda name: not is_population(name))[:MOST_SUMMED]]
    numbers = pd.DataFrame({name: sheet.numbers(name, "missing", "missing") for name in names})
    area, year = area_names(sheet, roles), pd.Series("", sheet.cells.index)
    if roles.year and sheet.text(roles.year).nunique() > 1:
        year = _in_one_spelling(sheet.cells[roles.year])
    once = ~pd.concat([numbers, area, year], axis=1, ignore_index=True).duplicated()
    is_total = find_totals(numbers.loc[once, numbers.nunique() > 2], area[once], year[once])
    return is_total.reindex(area.index).groupby([area, year]).transform("max").astype(bool)


def _counted(sheet: Sheet, fault: bool) -> list[Finding]:
    rule = "no data" if fault else "filter"
    return [
        Finding(rule, "rows", f"{count(rows, 'row')}: {reason}", "Left out", fault)
        for reason, rows in sheet.left_out.items()
        if rows
    ]


def _without_stray_text(sheet: Sheet, roles: Roles) -> tuple[Sheet, list[Finding]]:
    """A row with one filled cell is a slip of the hand or a footnote, and no area."""
    lone = (sheet.cells != "").sum(axis=1) == 1
    if roles.id:
        lone &= ~sheet.cells[roles.id].str.isdigit()
    lone &= sheet.numbers(roles.target, "missing", "missing").isna()
    if not lone.any():
        return sheet, []
    texts = (
        f"{sheet.unit} {line} holds only {shorten(''.join(cells), 40)}"
        for line, *cells in sheet.cells[lone].itertuples()
    )
    finding = Finding("stray text", "rows", a_few(texts), "Left out", fault=True)
    return sheet.keep(~lone, "stray text"), [finding]


def _without_repeats(sheet: Sheet, roles: Roles, clean: bool) -> tuple[Sheet, list[Finding]]:
    if roles.id is None and len(sheet.names) < FEWEST_TO_REPEAT:
        return sheet, []
    labels, findings = row_labels(sheet, roles), []
    repeated = sheet.cells.duplicated()
    if repeated.any():
        found = f"The same row again: {a_few(labels[repeated].unique())}"
        done = f"Left out {count(int(repeated.sum()), 'repeat')}" if clean else "Kept"
        findings.append(Finding("repeated row", "rows", found, done, fault=True))
    distinct = labels[~repeated]
    if distinct.duplicated().any():
        found = f"Several rows that differ: {a_few(distinct[distinct.duplicated()].unique())}"
        done = "Kept, in one fold. If they are years, name that column with -P columns.year:NAME"
        findings.append(Finding("repeated area", str(roles.id), found, done, fault=True))
    return sheet.keep(~repeated, "a repeat") if clean else sheet, findings
