"""Find the columns that add up to another, as rates or as counts."""

import re

import numpy as np
import pandas as pd

from analysis.models.arrays import Array
from analysis.tables.columns import column_key

POPULATION = re.compile(r"(?<!per)pop(?!.*dens)|resident|inhabitant|people|persons|households")
SHARE = re.compile(r"pct|percent|%|rate|share|per(?!sons)|dens|size")
FEWEST_ROWS, MOST_ROWS, MOST_BASES, MOST_WHOLES = 6, 300, 3, 8
# A sum may miss by this share; by more if it goes through a population, which may be of another
# year than the one that the rate used, or if a small part isn't in the table.
EXACT, ROUGH = 0.01, 0.15


def is_population(name: str) -> bool:
    return bool(POPULATION.search(key := column_key(name))) and not SHARE.search(key)


def populations(values: pd.DataFrame) -> list[str]:
    """The columns that a rate may be over: those named so, or else the largest."""
    sizes = values.median()[values.min() > 0].sort_values(ascending=False, kind="stable")
    return (list(filter(is_population, sizes.index)) or list(sizes.index))[:MOST_BASES]


def spread(values: Array) -> Array:
    """Each column's robust standard deviation, over its finite values."""
    table = pd.DataFrame(np.where(np.isfinite(values), values, np.nan))
    deviation = (table - table.median()).abs().median() / 0.6745
    return deviation.where(table.count() >= FEWEST_ROWS).to_numpy()


def parts_and_wholes(values: pd.DataFrame, forms: list[str]) -> list[str]:
    """The parts of the target, the sums that hold it, and the counts and rates of all of those.

    `forms` are the target and then its known copies.
    """
    target = forms[0]
    amounts = values.loc[:, (values.min() >= 0) & (values.nunique() > 2)]
    if target not in amounts:
        return []
    # Some rows tell as much as all. Sorting makes them the same whatever the file's order.
    amounts = amounts.sort_values([target, *amounts.columns.drop(target)[:2]])
    amounts = amounts[:: -(-len(amounts) // MOST_ROWS)]
    y, known = amounts[target], [name for name in forms if name in amounts]
    bases = populations(amounts.drop(columns=known))

    parts: list[str] = []
    for base in bases:
        rest = amounts.drop(columns=[*known, *parts, base], errors="ignore")
        rough = min(ROUGH, 0.2 * spread(np.log(y[y > 0]))[0])
        parts += _addends(y, rest.loc[:, _is_whole(rest)].div(amounts[base], axis=0), rough)
        if _is_whole(y.to_frame()).all():
            parts += _addends(y / amounts[base], rest.drop(columns=parts, errors="ignore"), EXACT)
    # The list grows as it is walked, since a part may have parts.
    for whole in (queue := [*known, *parts]):
        while found := _addends(amounts[whole], amounts.drop(columns=queue), EXACT):
            queue += found
    parts = queue[len(known) :]

    rest = amounts.drop(columns=queue)
    smaller = rest.columns[rest.le(y, axis=0).mean() > 0.5] if len(parts) > 2 else []
    subtotals = [name for name in smaller if _addends(rest[name], amounts[parts], EXACT)]
    family = [*parts, *subtotals, *_wholes(amounts, target, rest.drop(columns=subtotals))]
    return family + _counts_and_rates(amounts, [target, *family], bases)


def _is_whole(table: pd.DataFrame) -> pd.Series:
    return (table.fillna(0) % 1 == 0).all()


def _wholes(amounts: pd.DataFrame, target: str, rest: pd.DataFrame) -> list[str]:
    """The sums that have the target as a part, and the sums that have those."""
    larger = rest.loc[:, rest.ge(amounts[target], axis=0).mean() > 0.5]
    likeliest = (
        pd.concat([amounts[target], larger], axis=1).corr()[target][1:].nlargest(MOST_WHOLES)
    )
    family = [target]
    for name in larger[likeliest.index].median().sort_values().index:
        if set(family) & set(
            _addends(rest[name], amounts[[target, *rest.columns.drop(name)]], EXACT)
        ):
            family.append(name)
    return family[1:]


def _addends(whole: pd.Series, table: pd.DataFrame, tolerance: float) -> list[str]:
    """The columns whose sum, times a power of ten, is the whole in most rows.

    Non-negative least squares proposes them, refitted on its best rows so that the others can't
    sway it. The proposal is then tried with equal weights, and each column must earn its place.
    """
    from scipy.optimize import nnls

    total, columns = whole.to_numpy(), np.nan_to_num(table.to_numpy(float))
    total, columns = total[total > 0], columns[total > 0]
    if len(total) < FEWEST_ROWS or not columns.any():
        return []
    shares = columns / total[:, None]
    sizes, rows = np.maximum(shares.mean(axis=0), 1e-300), np.ones(len(total), bool)
    for _ in range(4):
        scaled = shares[rows] / sizes
        weights = nnls(scaled, np.ones(len(scaled)), maxiter=50 * len(sizes))[0] / sizes
        miss = np.abs(1 - shares @ weights)
        rows = miss <= np.quantile(miss, 0.55)
    if np.median(miss) > max(tolerance, 0.04) or not weights.any():
        return []

    unit = 10 ** np.ceil(np.log10(weights[(weights * sizes).argmax()] / 2))
    shares, weights = shares * unit, weights / unit
    # A subtotal and its own parts share their weight, so only what still fits is taken.
    taken, left = np.zeros(len(weights), bool), np.ones(len(total))
    for at in np.argsort(-weights, kind="stable"):
        if 0.2 < weights[at] < 2 and np.median(left - shares[:, at]) > -max(tolerance, 0.03):
            taken[at], left = True, left - shares[:, at]
    taken = _settle(shares, taken)

    left = 1 - shares[:, taken].sum(axis=1)
    rounding = 0 if (total % 1 == 0).all() else 1.5 * last_digit(total) / total
    allowed = np.maximum(min(tolerance, np.log(total).std() / 5), np.minimum(rounding, ROUGH))
    adds_up = (np.abs(left) <= allowed).mean() > 0.5
    lacks_a_part = taken.sum() > 1 and np.median(left) < ROUGH and (left >= -allowed).mean() > 0.95
    return list(table.columns[taken]) if adds_up or lacks_a_part else []


def _settle(shares: Array, taken: np.ndarray) -> np.ndarray:
    """Make a part of each column, and no other, that cuts the miss to a third where it counts."""
    for at in np.argsort(shares.mean(axis=0))[::-1]:
        rows = shares[:, at] > 0
        others = taken & (np.arange(len(taken)) != at)
        without = 1 - shares[np.ix_(rows, others)].sum(axis=1)
        helps = np.abs(without - shares[rows, at]) < np.abs(without) / 3
        taken[at] = helps.sum() > max(rows.sum() / 2, 2)
    return taken


def last_digit(values: Array) -> float:
    """The unit that the values were rounded to, such as 0.1."""
    units = (10.0**-digits for digits in range(7))
    known = values[np.isfinite(values)]
    return next((u for u in units if np.allclose(known, np.round(known / u) * u, 1e-12, 0)), 0.0)


def _counts_and_rates(amounts: pd.DataFrame, family: list[str], bases: list[str]) -> list[str]:
    """The columns that are one of the family times a population, or over one."""
    logs = np.log10(amounts.where(amounts > 0))
    rest, is_whole = logs.drop(columns=family), _is_whole(amounts)
    sizes = [logs[name] for name in bases if name not in family] + _implied_base(
        logs[[name for name in family if not is_whole[name]]], logs.loc[:, is_whole]
    )
    found = pd.Series(False, rest.columns)
    for size in sizes:
        for name in family:
            as_count = rest.sub(logs[name] + size, axis=0)
            found |= is_whole[rest.columns] & _is_unit(as_count, logs[name], size)
            if is_whole[name]:
                rate = logs[name] - size
                found |= _is_unit(rest.sub(rate, axis=0), rate, size)
    return list(found.index[found])


def _is_unit(log_ratios: pd.DataFrame, rate: pd.Series, size: pd.Series) -> pd.Series:
    """Whether each ratio is a power of ten, and far steadier than the rate and the population."""
    steady = spread(log_ratios.to_numpy()) < spread(np.column_stack([rate, size])).min() / 4
    return steady & ((log_ratios.median() + 0.1) % 1 < 0.2)


def _implied_base(rates: pd.DataFrame, counts: pd.DataFrame) -> list[pd.Series]:
    """The log of a population that is no column: two rates and their counts then agree on it."""
    if min(rates.shape[1], counts.shape[1]) < 2:
        return []
    first, second = rates.iloc[:, ::-1].count().nlargest(2).index
    if not spread((rates[first] - rates[second]).to_numpy())[0] > 0.02:
        return []
    for name in counts:
        size = counts[name] - rates[first]
        if counts.sub(rates[second] + size, axis=0).abs().median().min() < 0.002:
            return [size]
    return []
