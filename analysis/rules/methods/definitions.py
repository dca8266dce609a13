"""Columns that settle each other by definition, as a precinct settles its borough."""

from itertools import permutations

import pandas as pd

from analysis.rules.data.baskets import Baskets
from analysis.rules.data.choices import OF_COLUMN, OF_DATE, OF_TIME

KNOWN = {
    ("precinct", "borough"),
    ("precinct", "district"),
    ("district", "borough"),
    ("offence", "level"),
    ("weekday", "weekend"),
}
SETTLED = 0.9  # Short of 1, since real records misfile some rows.


def nested_kinds(baskets: Baskets) -> list[tuple[str, str]]:
    """The pairs of kinds whose first settles the second. Extra columns are judged by their rows."""
    kinds = list(dict.fromkeys(baskets.kinds.values()))
    understood, nested = {*OF_COLUMN, *OF_DATE, OF_TIME} - {"area"}, list[tuple[str, str]]()
    for pair in permutations(kinds, 2):
        if set(pair) <= understood:
            nested += [pair] if pair in KNOWN else []
        elif pair[::-1] not in nested and _settles(baskets, *pair):
            nested.append(pair)
    return nested


def _settles(baskets: Baskets, fine: str, coarse: str) -> bool:
    """Whether knowing `fine` removes nearly all errors in guessing `coarse` (Goodman and Kruskal).

    Each value's first row is left out, since it can only agree with itself.
    """
    codes = {"fine": baskets.codes(fine), "coarse": baskets.codes(coarse)}
    table = pd.DataFrame(codes | {"rows": baskets.weights})
    table = table[(table["fine"] >= 0) & (table["coarse"] >= 0)]
    cells = table.groupby(["fine", "coarse"])["rows"].sum()
    if cells.empty:
        return False
    total, best = cells.sum(), cells.groupby("fine").max()
    blind_errors = (1 - cells.groupby("coarse").sum().max() / total) * (total - len(best))
    return bool(blind_errors >= 10 and total - best.sum() <= (1 - SETTLED) * blind_errors)
