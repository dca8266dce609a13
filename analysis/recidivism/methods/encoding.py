"""Turn features into numbers for one fit. Every step learns from the training rows alone."""

from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from analysis.models.arrays import Array

DATE_KNOTS, FEWEST_IN_LEVEL, LARGEST_SIZE_LEVEL = 12, 10, 8
# Larger columns feel less of the penalty, which would otherwise flatten the trend.
TREND_SCALE = 3.0


def age_deciles(ages: Array, train: Array) -> Array:
    """1 to 10, by the training rows' deciles; 0 where the age is missing."""
    known = ages[train][~np.isnan(ages[train])]
    cuts = np.quantile(known, np.arange(1, 10) / 10) if len(known) else np.empty(0)
    return np.where(np.isnan(ages), 0, 1 + np.searchsorted(cuts, ages))


def for_linear(column: pd.Series, train: Array) -> sparse.csr_array:
    """One feature's columns, for all rows.

    The date, the group's size and own history may bend freely. Otherwise a network measure that
    merely follows one of them would seem to add something.
    """
    if column.dtype == "category":
        return _indicators(column.cat.codes.to_numpy(), train)
    values = column.to_numpy(float)
    if column.name == "age":
        return _indicators(age_deciles(values, train), train)
    if column.name in ("day", "days_since_first"):
        knots = np.unique(np.quantile(values[train], np.linspace(0, 1, DATE_KNOTS)))
        hats = [np.interp(values, knots, peak) for peak in TREND_SCALE * np.eye(len(knots))]
        return sparse.csr_array(np.column_stack(hats))
    # In units of a typical value, so that a normalised measure is logged just as a count is.
    positive = values[train][values[train] > 0]
    logs = np.log1p(values / (np.median(positive) if len(positive) else 1))[:, None]
    spread = logs[train].std() if np.ptp(logs[train]) else 1
    scaled = sparse.csr_array((logs - logs[train].mean()) / spread)
    if column.name in ("group_size", "own_events"):
        return side_by_side([scaled, _indicators(values.clip(max=LARGEST_SIZE_LEVEL), train)])
    return scaled


def for_trees(column: pd.Series, train: Array, y: Array, seed: int) -> Array:
    """One feature's column, for all rows. A level of many becomes its cross-fitted rate."""
    from sklearn.model_selection import KFold
    from sklearn.preprocessing import TargetEncoder

    if column.dtype != "category":
        values = column.to_numpy(float)
        return (age_deciles(values, train) if column.name == "age" else values)[:, None]
    codes = column.cat.codes.to_numpy()[:, None]
    if len(np.unique(codes[train])) <= 3:
        return codes
    inner = KFold(5, shuffle=True, random_state=seed)
    encoder = TargetEncoder(target_type="continuous", smooth=20, cv=inner)
    fitted = encoder.fit_transform(codes[train], y[train])
    rates = encoder.transform(codes)
    rates[train] = fitted
    return rates


def side_by_side(blocks: list[Any]) -> Any:
    return sparse.hstack(blocks, "csr") if sparse.issparse(blocks[0]) else np.hstack(blocks)


def _indicators(levels: Array, train: Array) -> sparse.csr_array:
    """A column for each level that is common in the training rows, and one for all others."""
    codes = np.unique(levels, return_inverse=True)[1]
    common = np.bincount(codes[train], minlength=codes.max() + 1) >= FEWEST_IN_LEVEL
    columns = np.where(common, common.cumsum() - 1, common.sum())[codes]
    return sparse.csr_array((np.ones(len(codes)), columns, np.arange(len(codes) + 1)))
