"""How this package's inner loops run: compiled, and with the same result on any number of cores."""

from contextlib import AbstractContextManager
from typing import Any

import numba
from threadpoolctl import threadpool_limits

kernel: Any = numba.njit(cache=True, nogil=True, error_model="numpy")


def serial_blas() -> AbstractContextManager[Any]:
    return threadpool_limits(1, user_api="blas")
