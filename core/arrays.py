"""Names for the kinds of array that the maths uses, and their product."""

import sys
from collections.abc import Callable
from functools import partial

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.floating]
Integers = NDArray[np.integer]
Flags = NDArray[np.bool_]
Shape = tuple[int, ...]

FLOAT32 = np.finfo(np.float32)
# NumPy would convert a plain 0 at every use, which shows when attacking a single digit.
ZERO = np.zeros((), np.float32)

# In the browser NumPy has no BLAS, and einsum multiplies matrices faster than matmul does.
product: Callable[[Floats, Floats], Floats] = (
    partial(np.einsum, "...ij,...jk->...ik") if sys.platform == "emscripten" else np.matmul
)


def frozen(values: ArrayLike) -> Floats:
    """A read-only float32 copy, so that one network can serve every visitor."""
    array = np.array(values, dtype=np.float32, order="C")
    array.flags.writeable = False
    return array
