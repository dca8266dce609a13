"""The evidence for pairs of crimes."""

from collections.abc import Callable

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from numpy.typing import ArrayLike

from analysis.runtime.errors import InputError
from analysis.series.data.crimes import Crimes
from analysis.series.methods.kernels import fill_evidence


def in_slices(work: Callable[[slice], None], rows: int, step: int) -> None:
    """Share rows among threads. Each slice stands alone, so their number changes nothing."""
    slices = [slice(start, start + step) for start in range(0, rows, step)]
    Parallel(n_jobs=-1 if len(slices) > 1 else 1, require="sharedmem")(map(delayed(work), slices))


def measure(crimes: Crimes, first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """A row for each pair of crime numbers, and a column for each of `crimes.variables`."""
    first, second = (np.ascontiguousarray(side, np.int64) for side in (first, second))
    out = np.empty((len(first), len(crimes.variables)))
    in_slices(
        lambda at: fill_evidence(crimes.packed, first[at], second[at], out[at]), len(out), 2**18
    )
    return out


def evidence(crimes: Crimes, first: ArrayLike, second: ArrayLike) -> pd.DataFrame:
    """Measure the evidence for pairs of crimes.

    Parameters
    ----------
    crimes : Crimes
    first, second : array-like
        Each pair's crimes, by id or, as integers, by position.

    Returns
    -------
    DataFrame
        A row for each pair, and a column for each of `crimes.variables`.

    Examples
    --------
    >>> from analysis.series import read_crimes
    >>> table = pd.DataFrame({"x": [1000, 4000], "y": [1000, 5000], "date": "2020-03-02"})
    >>> evidence(read_crimes(table), [0], [1])["spatial"].tolist()
    [5.0]
    """
    one, other = _numbers(crimes, first), _numbers(crimes, second)
    if len(one) != len(other):
        raise InputError(f"There are {len(one):,} first crimes and {len(other):,} second ones.")
    return pd.DataFrame(measure(crimes, one, other), columns=crimes.variables, copy=False)


def _numbers(crimes: Crimes, given: ArrayLike) -> np.ndarray:
    named = np.ravel(given)
    numbers = named if named.dtype.kind in "iu" else pd.Index(crimes.ids).get_indexer(named)
    if (absent := (numbers < 0) | (numbers >= len(crimes))).any():
        raise InputError(f"{crimes.file} has no crime {named[absent][0]}.")
    return numbers
