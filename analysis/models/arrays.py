"""The NumPy arrays that models pass around."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]

# Some hundreds of units in the last place, which a long sum can gather.
ROUNDING = 1e-13


def varies(values: Array) -> Any:
    """Whether the values along the last axis differ by more than rounding. NaN is passed over."""
    low, high = np.fmin.reduce(values, axis=-1), np.fmax.reduce(values, axis=-1)
    return high - low > ROUNDING * np.maximum(np.abs(low), np.abs(high))
