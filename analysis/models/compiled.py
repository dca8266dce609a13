"""What the compiled kernels share. Their machine code is cached, and they release the GIL."""

from typing import Any

import numba
import numpy as np
from numba.extending import intrinsic

kernel: Any = numba.njit(cache=True, nogil=True, error_model="numpy")
# For a kernel that only kernels call, and that allocates nothing. It counts no references, which
# small inputs would wait on, and its compiling skips the wrappers for Python.
_INNER: Any = {
    "_nrt": False,
    "no_cpython_wrapper": True,
    "no_cfunc_wrapper": True,
    "forceinline": True,
}
inner_kernel: Any = numba.njit(error_model="numpy", **_INNER)
# For sums over rows, which the processor may then take several terms at a time.
summing_kernel: Any = numba.njit(
    cache=True, nogil=True, error_model="numpy", fastmath={"reassoc", "contract"}
)
int64: Any = numba.int64
uint32: Any = numba.uint32
uint64: Any = numba.uint64

# Numba would make a float of an unsigned integer plus a plain 1.
ZERO, ONE = np.uint64(0), np.uint64(1)


def _count_ones(_typing_context: Any, word: Any) -> Any:
    return word(word), lambda _context, builder, _signature, values: builder.ctpop(values[0])


count_ones: Any = intrinsic(_count_ones)
