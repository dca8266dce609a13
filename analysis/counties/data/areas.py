"""A checked table of areas, and the record of what its audit found."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

from analysis.counties.data.strays import StrayRule
from analysis.runtime.wording import in_words


@dataclass(frozen=True)
class Finding:
    """One line of the audit.

    Attributes
    ----------
    rule, subject, found, done : str
        The kind of finding, the column or rows that it concerns, the evidence and the treatment.
    fault : bool
        True if it is probably a mistake in the file; the rest are things to know.
    """

    rule: str
    subject: str
    found: str
    done: str
    fault: bool = False


@dataclass(frozen=True, eq=False)
class AreaTable:
    """One row an area, or an area and year.

    `values` holds the target and every column that a formula may use, as the file has them;
    `barred` says why it may not use the others. `levels` lists each text column's 0/1 columns.
    Where `groups` overlap, the later one names the region. `clean` turns the stray rule on.
    `touching` has the pairs of neighbours, and `shapes` the area of each of a map's shapes.
    """

    file: str
    target: str
    id_name: str
    year_name: str | None
    area: pd.Series
    year: pd.Series | None
    values: pd.DataFrame
    predictors: list[str]
    levels: Mapping[str, list[str]]
    barred: Mapping[str, str]
    groups: pd.DataFrame
    group_columns: list[str]
    clean: bool
    touching: pd.DataFrame | None = None
    shapes: pd.Series | None = None
    findings: tuple[Finding, ...] = ()

    def __len__(self) -> int:
        return len(self.values)

    @property
    def y(self) -> np.ndarray:
        """The target."""
        return self.values[self.target].to_numpy()

    @property
    def codes(self) -> np.ndarray:
        """Each row's area as a number from 0, whatever the order of the rows."""
        return pd.factorize(self.area, sort=True)[0]

    @property
    def n_areas(self) -> int:
        """The number of different areas."""
        return self.area.nunique()

    @property
    def n_years(self) -> int:
        """The number of different periods."""
        return 1 if self.year is None else self.year.nunique()

    @property
    def neighbours(self) -> np.ndarray | None:
        """The `codes` of each pair of areas that touch, the lower first; None without a map."""
        if self.touching is None:
            return None
        names = pd.Index(sorted(self.area.unique()))
        pairs = np.column_stack([names.get_indexer(side) for _, side in self.touching.items()])
        return np.unique(np.sort(pairs[pairs.min(axis=1) >= 0], axis=1), axis=0)

    def keep(self, rows: pd.Series) -> Self:
        """Only the marked rows, such as `areas.keep(areas.values["prbconv"] <= 1)`."""
        year = None if self.year is None else self.year[rows]
        parts = {name: getattr(self, name)[rows] for name in ("area", "values", "groups")}
        return replace(self, year=year, **parts)

    def without_strays(self, names: list[str]) -> pd.DataFrame:
        """These columns with their strays pulled in. Missing values stay missing."""
        table = self.values[names].to_numpy()
        pulled = StrayRule.learn(table, self.clean).pull_in(table)
        return pd.DataFrame(pulled, self.values.index, names)

    def variables(self) -> pd.DataFrame:
        """The target, which is never altered, and then the predictors without their strays."""
        return pd.concat([self.values[self.target], self.without_strays(self.predictors)], axis=1)


def a_few(items: Iterable[object]) -> str:
    """The first few items of a finding or a message."""
    return in_words(items, most=4)
