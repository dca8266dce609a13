"""Two columns of one name, which do no harm if they say the same."""

from collections.abc import Iterable

from analysis.tables.columns import MISSING
from analysis.tables.dates import ORDERS, parse_date, parse_time, split_stamp
from analysis.tables.filters import value_key


def agree(pairs: Iterable[tuple[str, str]]) -> bool:
    """Whether each cell of the second column adds nothing to the first's."""
    return all(first == second or _is_restated(first, second) for first, second in pairs)


def _is_restated(first: str, second: str) -> bool:
    if second.strip() in MISSING or value_key(first) == value_key(second):
        return True
    (first_day, first_time), (second_day, second_time) = split_stamp(first), split_stamp(second)
    first_days = {parse_date(first_day, order) for order in ORDERS}
    second_days = {parse_date(second_day, order) for order in ORDERS}
    same_time = not parse_time(second_time) or parse_time(first_time) == parse_time(second_time)
    return same_time and bool((first_days & second_days) - {None})
