"""Find columns that are other columns in another form, above all the target."""

import re

import numpy as np
import pandas as pd

from analysis.counties.data.parts import is_population, parts_and_wholes
from analysis.models.arrays import Array
from analysis.models.folds import Rows
from analysis.tables.columns import column_key

SAME, SAME_AS_TARGET, FEWEST_ROWS = 0.9999, 0.998, 6
CHANGE, LOG = "(?:c|d|diff|delta|chg|change)", "(?:l|ln|log|log10)"
LOG_CHANGE = CHANGE + LOG
FORM = rf"(?:{CHANGE}{LOG}?|{LOG}|sqrt|rank|z|lag|lead|prev|growth)\d?"
# Stata once cut names to this length.
CUT_NAME, SHORTEST_CUT = 8, 5


def target_forms(values: pd.DataFrame, target: str, previous: Rows | None) -> list[str]:
    """Rescaled, logged, differenced and lagged copies, its count, its parts and their counts.

    `previous` is the position of each row's area in the year before, or -1.
    """
    forms = {target} | _reshaped(values, [target], previous)
    rest, y = values.drop(columns=list(forms)), values[target]
    pieces = _factors(rest, y)
    pieces += parts_and_wholes(values, [target, *sorted(forms - {target}), *pieces])
    if pieces := [name for name in dict.fromkeys(pieces) if name in rest]:
        forms |= {*pieces, *_reshaped(rest, pieces, previous)}
    return [name for name in values if name in forms - {target}]


def _reshaped(values: pd.DataFrame, bases: list[str], previous: Rows | None) -> set[str]:
    """The columns that their values, or else their names, show to be forms of the bases."""
    found = _rank_agreement(values, values[bases]).max(axis=1) > SAME_AS_TARGET
    keys = [column_key(name) for name in values.columns[found]]
    # A short name such as rate is inside too many words.
    found |= [any(_named_after(name, key, FORM) for key in keys if len(key) > 4) for name in values]
    if previous is not None:
        levels = _with_logs(values[bases])
        before = _lagged(levels, previous)
        growth = np.exp((levels - before)[:, len(bases) :])
        shapes = np.hstack([before, levels - before, growth])
        found |= _alike(values.to_numpy(), shapes).max(axis=1) > SAME
    return set(values.columns[found])


def _named_after(name: str, base: str, form: str) -> bool:
    """Such as dlog_wages or wages_lag1, for the key wages."""
    stems = [base[:cut] for cut in range(SHORTEST_CUT, len(base))] if len(name) == CUT_NAME else []
    stem = "|".join(map(re.escape, [base, *stems]))
    return bool(re.fullmatch(rf"{form}(?:{stem})\d?|(?:{stem}){form}", column_key(name)))


def predictor_copies(values: pd.DataFrame, previous: Rows | None) -> list[str]:
    """Columns that order the rows as another does, or are its change from year to year."""
    names, table = list(values), values.to_numpy()
    keys = [column_key(name) for name in names]
    is_log = _alike(table, _with_logs(values)[:, len(names) :]) > SAME
    # A narrow column and its log are each nearly the log of the other, but a log has less skew.
    skew = values.skew().to_numpy()
    is_log &= skew[:, None] < skew - 1e-6
    twins = _rank_agreement(values, values) > SAME
    order = sorted(range(len(names)), key=lambda at: (is_log[at].any(), len(keys[at]), keys[at]))
    copies = {at for place, at in enumerate(order) if twins[at, order[:place]].any()}
    for at, name in enumerate(names):
        if re.match(LOG_CHANGE, keys[at]) and any(
            _named_after(name, key, LOG_CHANGE) for key in keys
        ):
            copies.add(at)
    if previous is not None:
        levels = _with_logs(values)
        alike = _alike(table, levels - _lagged(levels, previous)) > SAME
        alike &= ~np.tile(np.eye(len(names), dtype=bool), 2)
        copies |= set(np.flatnonzero(alike.any(axis=1)).tolist())
    return [names[at] for at in sorted(copies)]


def _with_logs(values: pd.DataFrame) -> Array:
    return np.hstack([values, np.log(values.where(values > 0))])


def _lagged(table: Array, previous: Rows) -> Array:
    return np.where(previous[:, None] >= 0, table[previous], np.nan)


def _alike(left: Array, right: Array) -> Array:
    """The absolute correlation of each pair of columns, over the rows that have both."""
    has_left, has_right = (np.isfinite(table).astype(float) for table in (left, right))
    a, b = (np.nan_to_num(table - pd.DataFrame(table).mean().to_numpy()) for table in (left, right))
    shared = has_left.T @ has_right
    rows, sum_a, sum_b = np.maximum(shared, 1), a.T @ has_right, has_left.T @ b
    spread = ((a * a).T @ has_right - sum_a**2 / rows) * (has_left.T @ (b * b) - sum_b**2 / rows)
    whole = np.outer((a * a).sum(axis=0), (b * b).sum(axis=0))
    judged = (shared >= FEWEST_ROWS) & (spread > 1e-12 * whole)
    return np.abs(a.T @ b - sum_a * sum_b / rows) / np.sqrt(np.where(judged, spread, np.inf))


def _rank_agreement(left: pd.DataFrame, right: pd.DataFrame) -> Array:
    """The correlation of dense ranks, on which columns of mostly zeros still differ.

    It is 1 for columns that are proportional, raw or logged, though gaps have shifted their ranks.
    """
    ranks = _alike(left.rank(method="dense").to_numpy(), right.rank(method="dense").to_numpy())
    levels = _alike(_with_logs(left), _with_logs(right))
    exact = levels.reshape(2, left.shape[1], 2, right.shape[1]).max(axis=(0, 2)) > 1 - 1e-9
    return np.maximum(ranks, exact)


def _factors(values: pd.DataFrame, y: pd.Series) -> list[str]:
    """The count, where the target is a count over a population; the rate, where it is a count."""
    logs, log_y = np.log(values.where(values > 0)), np.log(y.where(y > 0))
    found = set()
    for sign in (1, -1):
        rest = logs.mul(-sign).add(log_y, axis=0)
        for count, other in np.argwhere(_alike(logs.to_numpy(), rest.to_numpy()) > SAME_AS_TARGET):
            if (
                count != other
                and (rest.iloc[:, other] - logs.iloc[:, count]).std() < log_y.std() / 25
            ):
                found.add(values.columns[count])
    return sorted(name for name in found if not is_population(name))
