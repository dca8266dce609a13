"""The audit of values: strays, gaps, ratios above 1, zeros and flags that shouldn't overlap."""

from collections.abc import Iterator
from itertools import combinations

import pandas as pd

from analysis.counties.data.areas import AreaTable, Finding, a_few
from analysis.counties.data.strays import StrayRule
from analysis.runtime.wording import count, in_words, number

MOSTLY, RARE_OVERLAP, BY_CHANCE = 0.8, 0.05, 0.01
MOST_WITH_GAPS, SMALLEST_PART, CLOSE = 5, 0.05, 0.8


def audit_values(areas: AreaTable, labels: pd.Series) -> Iterator[Finding]:
    """`labels` is what to call each row."""
    values = areas.values[[areas.target, *areas.predictors]]
    yield from _strays(areas, values, labels)
    yield from _overlaps(areas)
    yield from _possible_parts(areas)
    yield from _gaps(values.isna(), labels)
    for name, column in values[areas.predictors].items():
        if column.min() >= 0 and column.max() > 1 and (column[column > 0] < 1).mean() >= MOSTLY:
            above = column[column > 1].sort_values(ascending=False)
            found = f"Mostly 0 to 1, but {_cells(above, labels, 2)}"
            yield Finding("above 1", name, found, "Kept, since a ratio may exceed 1")
    least = values.min()[values.nunique() > 2]
    for kind, names, done in (
        ("Zeros", least.index[least == 0], "A small constant is added under the log"),
        ("Negative values", least.index[least < 0], "Never logged"),
    ):
        if len(names):
            yield Finding(
                "no log", count(len(names), "column"), f"{kind} in {in_words(names, most=12)}", done
            )


def _cells(values: pd.Series, labels: pd.Series, most: int = 4) -> str:
    return in_words(
        (f"{number(value)} for {labels[row]}" for row, value in values.items()), most=most
    )


def _possible_parts(areas: AreaTable) -> Iterator[Finding]:
    """With the other parts absent, no sum can prove one. It only looks like one."""
    y, columns = areas.values[areas.target], areas.values[areas.predictors]
    shares = columns[y > 0].div(y[y > 0], axis=0)
    fits = (columns.min() >= 0) & (shares.max() <= 1) & (shares.median() > SMALLEST_PART)
    close = pd.concat([y, columns.loc[:, fits]], axis=1).corr()[areas.target][1:] > CLOSE
    if close.any():
        found = f"Never above {areas.target}, and close to it: {a_few(close.index[close])}"
        done = "Kept. If it is part of the target, leave it out with -P ignore"
        yield Finding("possible part", count(int(close.sum()), "column"), found, done)


def _gaps(missing: pd.DataFrame, labels: pd.Series) -> Iterator[Finding]:
    sizes, done = missing.sum(), "Filled with the training rows' median"
    sizes = sizes[sizes > 0].sort_values(ascending=False, kind="stable")
    for name in sizes.index[:MOST_WITH_GAPS]:
        yield Finding("missing value", name, f"No value for {a_few(labels[missing[name]])}", done)
    if len(rest := sizes[MOST_WITH_GAPS:]):
        found = f"{count(int(rest.sum()), 'more empty cell')}, in {a_few(rest.index)}"
        yield Finding("missing value", count(len(rest), "column"), found, done)


def _strays(areas: AreaTable, values: pd.DataFrame, labels: pd.Series) -> Iterator[Finding]:
    rule = StrayRule.learn(values.to_numpy())
    for at, (name, column) in enumerate(values.items()):
        strays = column[(column < rule.floor[at]) | (column > rule.ceiling[at])]
        if len(strays):
            rest = column.drop(strays.index)
            usual = f"{number(rest.min())} to {number(rest.max())}"
            found = f"{_cells(strays, labels)}; the rest run from {usual}"
            done = "Pulled in to the nearest other value" if areas.clean else "Kept"
            if name == areas.target:
                done = "Kept: the target is never altered. Check it, or use -P exclude"
            yield Finding("stray value", name, found, done, fault=True)


def _overlaps(areas: AreaTable) -> Iterator[Finding]:
    """Two flags that share far fewer areas than chance gives were meant to share none."""
    from scipy.stats import hypergeom

    flags = areas.groups.groupby(areas.area).any()
    for first, second in combinations(flags, 2):
        both, sizes = flags[first] & flags[second], flags[[first, second]].sum()
        rare = 0 < both.sum() <= max(1, RARE_OVERLAP * sizes.min())
        if rare and hypergeom.cdf(both.sum(), len(flags), *sizes) < BY_CHANCE:
            found = f"{areas.id_name} {a_few(flags.index[both])} has both; no other area does"
            done = f"Kept, as the file can't tell which is right; its region is {second}"
            yield Finding("two groups", f"{first}, {second}", found, done, fault=True)
