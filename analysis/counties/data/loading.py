"""Read a table of areas, audit it, and settle which columns are predictors."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from analysis.counties.data.areas import AreaTable, Finding
from analysis.counties.data.joins import join_boundaries, join_extra
from analysis.counties.data.leaks import predictor_copies, target_forms
from analysis.counties.data.roles import Roles, find_roles, named_as_id
from analysis.counties.data.rows import area_names, row_labels, usable_rows
from analysis.counties.data.value_audit import audit_values
from analysis.counties.data.variables import (
    find_groups,
    level_columns,
    read_variables,
    without_marks,
)
from analysis.models.folds import Rows
from analysis.models.threads import serial_blas
from analysis.runtime.cache import cached
from analysis.runtime.errors import InputError
from analysis.runtime.wording import count, in_words
from analysis.tables.boundaries import Boundaries
from analysis.tables.columns import column_key, list_columns, named_column
from analysis.tables.filters import value_key
from analysis.tables.sheet import Sheet

MAX_ROWS, MAX_COLUMNS, MAX_CELLS, MAX_YEARS, FEWEST_AREAS = 200_000, 500, 5_000_000, 200, 10
AN_ID, LEAK = "An id", "The target in another form, or a part of it"


@dataclass(frozen=True)
class Choices:
    """The user's options, as `counties.load` describes them."""

    target: str
    columns: Mapping[str, str] | None
    groups: Sequence[str]
    exclude: Sequence[object]
    ignore: Sequence[str]
    where: Mapping[str, str] | None
    clean: bool


@cached
def audit_sheet(
    sheet: Sheet, choices: Choices, extra: Sheet | None, boundaries: Boundaries | None
) -> AreaTable:
    """Find the roles, then the rows to study, then their variables, and last the predictors."""
    _check_size(sheet)
    sheet = without_marks(sheet)
    roles = find_roles(sheet, choices.target, choices.columns)
    sheet, findings = usable_rows(sheet, roles, choices.where, choices.exclude, choices.clean)
    area, labels = area_names(sheet, roles), row_labels(sheet, roles)
    year = sheet.cells[roles.year].map(value_key) if roles.year else None
    y = sheet.numbers(roles.target)
    _check_rows(sheet, roles, area, year, y)

    chosen = {column_key(role): name for role, name in (choices.columns or {}).items()}
    sheets, other_ids, shapes, touching = [sheet], roles.other_ids, None, None
    if extra is not None:
        _check_size(extra)
        joined, finding = join_extra(sheet, roles, without_marks(extra), chosen)
        sheets, findings = [sheet, joined], [*findings, finding]
        other_ids = [*other_ids, *filter(named_as_id, joined.names)]
    if boundaries is not None:
        shapes, touching, finding = join_boundaries(sheet, roles, boundaries, chosen)
        findings.append(finding)

    names = [name for each in sheets for name in each.names]
    groups = [named_column(sheet.name, names, name) for name in choices.groups]
    ignored = [named_column(sheet.name, names, name) for name in choices.ignore]
    ids = [name for name in (roles.id, *other_ids) if name and name not in groups]
    variables = read_variables(sheets, [roles.target, *ids], groups, labels)
    dummies = {name: level_columns(name, cells) for name, cells in variables.categories.items()}
    levels = {name: list(frame) for name, frame in dummies.items()}
    numbers = pd.DataFrame({roles.target: y, **variables.numbers})
    values = pd.concat([numbers, *dummies.values()], axis=1)
    _check_size(replace(sheet, cells=values))

    # Each column that is no predictor gets its reason.
    reasons = dict.fromkeys(ids, AN_ID) | variables.unusable
    for name in ignored:
        reasons |= dict.fromkeys(levels.get(name, [name]), "Ignored on request")
    reasons.pop(roles.target, None)
    reasons |= _derived(values, roles, area, year, levels, reasons)
    predictors = [name for name in values if name not in (roles.target, *reasons)]
    if not predictors:
        why = in_words((f"{name} ({reason.lower()})" for name, reason in reasons.items()), most=12)
        raise InputError(f"{sheet.name} has no predictor of {roles.target}. Other columns: {why}.")

    group_columns, members = find_groups(sheet.name, variables, groups, predictors)
    areas = AreaTable(
        file=sheet.name,
        target=roles.target,
        id_name=roles.id or sheet.unit,
        year_name=roles.year,
        area=area,
        year=year,
        values=values,
        predictors=predictors,
        levels=levels,
        barred={name: why for name, why in reasons.items() if why == LEAK or name not in values},
        groups=members.reindex(values.index),
        group_columns=group_columns,
        clean=choices.clean,
        touching=touching,
        shapes=shapes,
    )
    findings += [*variables.findings, *audit_values(areas, labels), *_not_predictors(reasons)]
    return replace(areas, findings=tuple(findings))


def _check_size(sheet: Sheet) -> None:
    rows, width = sheet.cells.shape
    if rows > MAX_ROWS or width > MAX_COLUMNS or rows * width > MAX_CELLS:
        raise InputError(
            f"{sheet.name} has {rows:,} rows and {width:,} columns. The most modelled is "
            f"{MAX_ROWS:,} rows, {MAX_COLUMNS} columns and {MAX_CELLS:,} cells. Delete some."
        )
    for name, times in Counter(sheet.names).items():
        if times > 1:
            raise InputError(
                f"{sheet.name} has {times} columns named {name}. Rename or delete one."
            )


def _check_rows(
    sheet: Sheet, roles: Roles, area: pd.Series, year: pd.Series | None, y: pd.Series
) -> None:
    file = sheet.name
    if area.nunique() < FEWEST_AREAS:
        raise InputError(
            f"{file} has {count(area.nunique(), 'usable area')}, and a model needs at least "
            f"{FEWEST_AREAS}. Add areas, loosen a filter, or name the id with -P columns.id:NAME."
        )
    if y.nunique() < 3:
        raise InputError(
            f"{file}, column {y.name} has {count(y.nunique(), 'distinct value')}, too few for a "
            "linear model. Name a rate or a count with -P target:NAME."
        )
    if year is not None and year.nunique() > MAX_YEARS:
        raise InputError(
            f"{file}, column {year.name} has more than {MAX_YEARS} periods. Filter it."
        )
    if roles.id is None and year is not None and year.nunique() > 1:
        raise InputError(
            f"{file} has several years and no column that names the areas, so an area's rows "
            f"can't be kept in one fold. Its columns are: {list_columns(sheet.names)}. "
            "Add -P columns.id:NAME, or keep one year with -P where."
        )


@serial_blas()
def _derived(
    values: pd.DataFrame,
    roles: Roles,
    area: pd.Series,
    year: pd.Series | None,
    levels: Mapping[str, list[str]],
    settled: Mapping[str, str],
) -> dict[str, str]:
    """The reason against each column that only repeats the target, the year or another column."""
    previous, of_year = None, []
    if year is not None and year.nunique() > 1:
        previous = _previous_rows(area, year)
        alike = values.groupby(year).nunique().max() <= 1
        of_year = [
            *values.columns[alike].drop(roles.target, errors="ignore"),
            *levels.get(str(roles.year), []),
        ]
    reasons = dict.fromkeys(of_year, "The year, or alike for all areas in a year")
    reasons |= dict.fromkeys(target_forms(values, roles.target, previous), LEAK)
    rest = values[[name for name in values if name not in (roles.target, *reasons, *settled)]]
    if rest.shape[1] > 1:
        reasons |= dict.fromkeys(predictor_copies(rest, previous), "A copy of another predictor")
    return reasons


def _previous_rows(area: pd.Series, year: pd.Series) -> Rows:
    """The position of each row's area one period earlier, or -1."""
    order = np.lexsort([pd.factorize(year.str.zfill(12), sort=True)[0], pd.factorize(area)[0]])
    same_area = area.to_numpy()[order[1:]] == area.to_numpy()[order[:-1]]
    previous = np.full(len(area), -1)
    previous[order[1:][same_area]] = order[:-1][same_area]
    return previous


def _not_predictors(reasons: Mapping[str, str]) -> list[Finding]:
    findings = []
    for reason in dict.fromkeys(reasons.values()):
        names = [name for name, why in reasons.items() if why == reason]
        found = f"{reason}: {in_words(names, most=30)}"
        findings.append(Finding("no predictor", count(len(names), "column"), found, "Set aside"))
    return findings
