"""How this package's inner loops run: compiled, and with the same result on any number of cores."""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from typing import Any

import numba
from threadpoolctl import threadpool_limits

kernel: Any = numba.njit(cache=True, nogil=True, error_model="numpy")


def in_parallel(task: Callable[[Any], None], parts: Sequence[Any]) -> None:
    from joblib import Parallel, delayed

    Parallel(-1 if len(parts) > 1 else 1, require="sharedmem")(map(delayed(task), parts))


def serial_blas() -> AbstractContextManager[Any]:
    return threadpool_limits(1, user_api="blas")
