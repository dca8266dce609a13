"""What a column holds, judged from a sample of its filled cells."""

import re
from collections.abc import Callable, Sequence

from analysis.tables.dates import (
    MONTHS,
    ORDERS,
    parse_date,
    parse_month,
    parse_time,
    split_stamps,
)

Cells = Sequence[str]

FLAGS = {"0", "1", "0.0", "1.0", "true", "false", "yes", "no", "y", "n", "t", "f"}
# What people write for a value that they don't have.
UNKNOWN = frozenset(
    {"unknown", "unk", "not known", "unidentified", "none", "null", "n/a", "na", "nil", "tbd"}
    | {"redacted", "withheld", "not available", "not recorded", "missing", "-", "--", "."}
)
NUMBER = re.compile(r"[-+\u2212]?[\d.,\s]*\d[\d.,]*(?:e[-+]?\d+)?", re.IGNORECASE)
PHONE_OR_MAIL = re.compile(r"\d{3}[-. )]+\d{3}[-. ]\d{4}|\w@\w+\.\w")
POINT = re.compile(r"(-?\d{1,3}\.\d+)[^\d.-]+(-?\d{1,3}\.\d+)")
ENOUGH, LOOKED_AT = 10, 40


def _mostly(test: Callable[[str], object], cells: Cells) -> bool:
    some = cells[:: max(len(cells) // LOOKED_AT, 1)]
    return 2 * sum(bool(test(cell)) for cell in some) > len(some)


def _variety(cells: Cells) -> float:
    return len(set(cells)) / len(cells)


def is_flag(cells: Cells) -> bool:
    return len(cells) >= ENOUGH and {cell.lower() for cell in cells} <= FLAGS


def is_free_text(cells: Cells) -> bool:
    """Whether the cells are somebody's own words, which may name people."""
    words = sum(len(cell.split()) for cell in cells) / len(cells)
    if words < 3:
        return False
    if 10 * sum(bool(PHONE_OR_MAIL.search(cell)) for cell in cells) > len(cells):
        return True
    # A long list of offences repeats itself within a few hundred rows, and accounts don't.
    most_variety = 0.8 if len(cells) < 300 else 0.6
    return words > 12 or (len(cells) >= ENOUGH and _variety(cells) > most_variety)


def are_ids(cells: Cells) -> bool:
    """Codes with digits, or single words that seldom repeat."""
    if is_flag(cells) or is_free_text(cells):
        return False
    if _mostly(
        lambda cell: re.search(r"\d", cell) and not re.search(r"[a-zA-Z]{4} \w+ ", cell), cells
    ):
        return True
    return len(cells) < ENOUGH or _variety(cells) > 0.5


def are_people(cells: Cells) -> bool:
    return not is_flag(cells) and (len(cells) < 50 or len(set(cells)) > 3)


def are_categories(cells: Cells) -> bool:
    return not (is_free_text(cells) or (len(cells) >= 100 and _variety(cells) > 0.9))


def are_named_categories(cells: Cells) -> bool:
    is_other = is_flag(cells) or are_numbers(cells) or are_dates(cells)
    return are_categories(cells) and not is_other


def are_words(cells: Cells) -> bool:
    return not are_numbers(cells)


def are_numbers(cells: Cells) -> bool:
    return _mostly(NUMBER.fullmatch, cells)


def are_points(cells: Cells) -> bool:
    return _mostly(POINT.search, cells)


def are_dates(cells: Cells) -> bool:
    days = [day for day, _ in split_stamps(cells[:: max(len(cells) // LOOKED_AT, 1)])]
    return _mostly(lambda day: any(parse_date(day, order) for order in ORDERS), days)


def are_dates_or_months(cells: Cells) -> bool:
    return are_dates(cells) or _mostly(parse_month, cells)


def have_times(cells: Cells) -> bool:
    """Whether stamps tell the time. A date alone may carry midnight, in summer or winter time."""
    return len({time for _, time in split_stamps(cells)}) > 2


def are_hours(cells: Cells) -> bool:
    return all(re.fullmatch(r"([01]?\d|2[0-4])(\.0)?", cell) for cell in cells)


def are_times(cells: Cells) -> bool:
    halves = zip(cells, split_stamps(cells), strict=True)
    return _mostly(
        lambda time: parse_time(time) is not None, [t or cell for cell, (_, t) in halves]
    )


def are_months(cells: Cells) -> bool:
    return within(1, 12)(cells) or _mostly(lambda cell: cell[:3].lower() in MONTHS, cells)


def within(low: int, high: int) -> Callable[[Cells], bool]:
    """The test for whole numbers in a range."""

    def fits(cell: str) -> bool:
        digits = cell.removesuffix(".0")
        return digits.isascii() and digits.isdigit() and low <= int(digits[:9]) <= high

    return lambda cells: _mostly(fits, cells)
