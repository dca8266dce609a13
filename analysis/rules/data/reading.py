"""From files or a DataFrame to baskets, whichever of the two forms they have."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from analysis.rules.data.basket_files import BasketFile, read_baskets
from analysis.rules.data.baskets import Baskets
from analysis.rules.data.choices import USUAL_ITEMS, Choices
from analysis.rules.data.headers import check_baskets, has_header
from analysis.runtime.errors import UsageError
from analysis.tables.formats import kind_of, refuse_if_larger
from analysis.tables.layout import find_layouts
from analysis.tables.options import ReadOptions
from analysis.tables.sources import Files, find_files

if TYPE_CHECKING:
    from analysis.tables.counting import Tally
    from analysis.tables.reader import Source

MAX_BYTES, OPENING_ROWS = 50 * 2**30, 200


def load(
    source: "Source",
    *,
    items: Sequence[str] = USUAL_ITEMS,
    add: Sequence[str] = (),
    weekend: bool = False,
    groups: str | Path | Mapping[str, str] = "",
    since: object = "",
    until: object = "",
    by: str = "",
    columns: Mapping[str, str] | None = None,
    where: Mapping[str, str] | None = None,
    read: Mapping[str, Any] | None = None,
    baskets: bool = False,
    as_written: bool = False,
) -> Baskets:
    """Read an agency's export, or a file with one basket a line.

    Parameters
    ----------
    source : path, list of paths or DataFrame
    items, add : sequence of str
        The kinds of item, and more of them: weekday, weekend, period, month, offence, level,
        borough, district, area, precinct or any column.
    weekend : bool
        Weekend or not, in place of the weekday.
    groups : "level", mapping or path
        Each offence's group.
    by : str
        "year", a kind of item or a column, whose parts `compare_parts` mines one by one.
    since, until, columns, where, read
        The report's parameters of those names.
    baskets : bool
        Take every line as a basket, whatever it looks like.
    as_written : bool
        Keep every row and every time, as the command does. Otherwise the rows of one event are
        merged, and a placeholder or a long window gives no weekday or period.

    Returns
    -------
    Baskets

    Examples
    --------
    >>> import pandas as pd
    >>> export = pd.DataFrame({"Date": ["2020-01-03 23:10"], "Crime Type": ["THEFT"], "Ward": [4]})
    >>> load(export).labels
    ('FRIDAY', 'NIGHT', 'THEFT', 'WARD=4')
    """
    options = ReadOptions.of(read, "data")
    choices = Choices(
        tuple(items), tuple(add), weekend, groups, since, until, by, columns or {}, where or {}
    )
    offence_groups = choices.offence_groups(ReadOptions.of(read, "groups"))
    if not isinstance(source, str | Path | list | tuple):
        table = _frame(source, options)
    else:
        files = find_files(source, options)
        if found := _as_baskets(files, options, choices, baskets):
            return found
        table = _files(files, options)
    return _count(*table, choices, options, offence_groups, as_written)


# A table's name, its columns' names, its first rows, and what loads it into a tally.
Table = tuple[str, Sequence[str], Sequence[Sequence[str]], Callable[["Tally"], None]]


def _as_baskets(
    files: Files, options: ReadOptions, choices: Choices, forced: bool
) -> Baskets | None:
    """The files' baskets, or None if they are an export."""
    has_choices = choices != Choices()
    if forced and has_choices:
        raise UsageError("Baskets have no columns, so no option on items, dates or rows applies.")
    if kind_of(files.members[0]) not in ("csv", "workbook"):
        if forced:
            raise UsageError(f"{files.name} has named columns. Save baskets as CSV, one to a line.")
        return None
    if choices.columns or choices.items != USUAL_ITEMS:
        return None
    first = BasketFile(files.members[0], options)
    if not forced and has_header(first.opening):
        return None
    members = [first, *(BasketFile(file, options) for file in files.members[1:])]
    for member in members if not forced else ():
        check_baskets(member.path, member.opening)
    if has_choices:
        raise UsageError(f"{files.name} holds baskets, which have no columns or dates.")
    return read_baskets(files, members)


def _files(files: Files, options: ReadOptions) -> Table:
    refuse_if_larger(files.name, files.size, MAX_BYTES)
    layouts = find_layouts(files, options)

    def fill(tally: "Tally") -> None:
        for layout in layouts:
            tally.load_file(layout)

    fullest = max(layouts, key=lambda layout: len(layout.opening))
    return files.name, fullest.names, fullest.opening, fill


def _frame(source: Any, options: ReadOptions) -> Table:
    from analysis.tables.reader import read_table

    sheet = read_table(source, options)
    rows = sheet.cells.to_numpy(object)

    def fill(tally: "Tally") -> None:
        tally.left_out += Counter(sheet.left_out)
        tally.load_rows(sheet.names, rows)

    return sheet.name, sheet.names, rows[:OPENING_ROWS].tolist(), fill


def _count(
    name: str,
    names: Sequence[str],
    opening: Sequence[Sequence[str]],
    fill: Callable[["Tally"], None],
    choices: Choices,
    options: ReadOptions,
    groups: Mapping[str, str],
    as_written: bool,
) -> Baskets:
    # Baskets need none of these, and the command's start would show their import.
    from analysis.rules.data.export import Export
    from analysis.tables.counting import open_tally

    export = Export(name, names, opening, choices, for_events=not as_written)
    if as_written:
        with open_tally(name, export.parts) as tally:
            fill(tally)
            export.learn(tally, options, groups)
            return export.count(tally)

    from analysis.rules.data.events import Events

    events = Events(export)
    with open_tally(name, events.parts, [*events.ids, *events.points]) as tally:
        fill(tally)
        export.learn(tally, options, groups)
        return events.count(tally, options)
