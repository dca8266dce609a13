"""Tell a table with a header from baskets, by its first rows."""

import re
from itertools import chain

from analysis.runtime.errors import InputError
from analysis.tables.columns import MISSING
from analysis.tables.sources import File, suffix_of

TITLE_ROWS = 10
TITLE_SIGN = re.compile(
    r"^#|: |\b((19|20)\d\d|report|export\w*|data|baskets|transactions)\b", re.IGNORECASE
)
# Nobody's basket holds one of these, so even a file of one row is an export.
EXPORTS_NAME = re.compile(
    r"offen[cs]e|ofns.desc|cmplnt.fr.dt|(primary|crime).?type|neighbou?rhood|latitude",
    re.IGNORECASE,
)
COLUMN_NAME = re.compile(
    r"(items?|products?|baskets?|transactions?|col(umn)?s?)[ _.]?(\d*|id|name)|v\d+|id|sep=|"
    r".*[ _](id|date|time)|offen[cs]e|category|description|date.?time|.*[ _]?(number|latitude)",
    re.IGNORECASE,
)
DATE = re.compile(r"\d{1,4}([-/])\d\d?\1\d{1,4}\b")
OTHERWISE = "If its lines are baskets as they stand, add -P baskets:true."


def is_dat(path: File) -> bool:
    return suffix_of(path) == ".dat"


def has_header(rows: list[list[str]]) -> bool:
    if any(map(EXPORTS_NAME.fullmatch, chain.from_iterable(rows[: 2 * TITLE_ROWS]))):
        return True
    for at, row in enumerate(rows[:TITLE_ROWS]):
        if _is_header(row, rows[at + 1 :]):
            return True
        if 2 * sum(map(bool, row)) > max(map(len, rows)):  # too full for a title
            break
    return False


def check_baskets(path: File, rows: list[list[str]]) -> None:
    """Refuse a file whose first rows suggest anything but baskets."""
    if is_dat(path):
        if rows and all(any("," in cell for cell in row) for row in rows):
            raise InputError(f"{path.name} has commas, but a .dat file has spaces. Name it .csv.")
    elif len(rows) > 1 and all(len(row) == 1 and " " in row[0] for row in rows):
        raise InputError(
            f"{path.name} has one item on each line. If spaces separate its items, name it .dat. "
            + OTHERWISE
        )
    is_table = len(rows) > 1 and len(set(map(len, rows))) == 1
    if is_table and any(all(map(DATE.match, column)) for column in zip(*rows, strict=True)):
        raise InputError(
            f"{path.name} has a column of dates and no header. Add a line that names its columns. "
            + OTHERWISE
        )
    if rows and _is_title(rows[0], rows[1:], is_dat(path)):
        raise InputError(
            f"{path.name} starts with {' '.join(rows[0]).strip()[:60]!r}, which looks like a "
            f"title. Delete that line. {OTHERWISE}"
        )


def _is_title(row: list[str], rest: list[list[str]], spaced: bool) -> bool:
    """Words that no later row holds, and that read like a title or stand above numbers."""
    words, cells = set(row) - {""}, set(chain.from_iterable(rest)) - {""}
    if not rest or not words.isdisjoint(cells):
        return False
    if all(map(str.isdigit, cells)):
        return not all(map(str.isdigit, words))
    line = " ".join(filter(None, row))
    return (spaced or len(words) == 1) and " " in line and bool(TITLE_SIGN.search(line))


def _is_header(row: list[str], rest: list[list[str]]) -> bool:
    """Items come up again in later rows, and columns' names don't."""
    names, below = set(row).difference(MISSING), [other for other in rest if other != row]
    cells = set(chain.from_iterable(below))
    fresh = len(names - cells) / len(names) if names and below else 0
    if fresh > 0.5 and any(map(COLUMN_NAME.fullmatch, names - cells)):
        return True
    if all(text.isdigit() for text in names | cells - {""}) or len(names) < 2:
        return False
    # R may leave the row names out of a header.
    as_wide = sum(len(other) - len(row) in (0, 1) for other in below)
    is_table = as_wide >= 0.9 * len(below) and 2 * len(names) > len(row)
    repeated = 2 * len(below) < len(rest)
    return is_table and not repeated and fresh >= (1 if len(below) < 20 else 0.7)
