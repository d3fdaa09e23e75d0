"""Arrays for observations."""

import math
import weakref
from typing import Any

import numpy as np
from numpy.typing import NDArray

SMALL_BYTES = 1 << 17
KEPT = 3
LINE = 64


class Buffers:
    """Each array is the caller's for as long as it, or any view of it, is referred to.

    The system clears each page of a large new array as it is first touched, which takes longer
    than the step. So the memory of the last few is used again once the caller has let go of it.
    """

    def __init__(self, shape: tuple[int, ...], dtype: Any) -> None:
        self._shape, self._dtype = shape, np.dtype(dtype)
        self._bytes = math.prod(shape) * self._dtype.itemsize
        self._loans: list[tuple[memoryview, weakref.ref[NDArray[Any]]]] = []

    def take(self) -> NDArray[Any]:
        if self._bytes < SMALL_BYTES:
            return np.empty(self._shape, self._dtype)
        for index, (_, loan) in enumerate(self._loans):
            if loan() is None:
                memory, _ = self._loans.pop(index)
                break
        else:
            del self._loans[: 1 - KEPT]
            block = np.empty(self._bytes + LINE, np.uint8)
            memory = block[-block.ctypes.data % LINE :][: self._bytes].data
        # Its base is not an array, so NumPy makes it the base of every view that comes of it.
        lent = np.frombuffer(memory, self._dtype)
        self._loans.append((memory, weakref.ref(lent)))
        return lent.reshape(self._shape)
