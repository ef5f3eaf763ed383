"""Reading an output in place, whatever its strides. NumPy's `reshape(-1)` would copy all of it."""

from __future__ import annotations

import numpy as np

from largetensor.oracle.algebra import transpose
from largetensor.oracle.expectations import Equals, Expectation


def _stretch(array: np.ndarray, start: int, stop: int) -> np.ndarray:
    if array.ndim == 1 or start >= stop:
        return np.ascontiguousarray(array.flat[:0] if start >= stop else array[start:stop])
    width = array[0].size
    first, last = -(-start // width), stop // width
    if first > last:
        return _stretch(array[last], start % width, stop % width)
    before = [_stretch(array[first - 1], start % width, width)] if start % width else []
    after = [_stretch(array[last], 0, stop % width)] if stop % width else []
    return np.concatenate([*before, array[first:last].reshape(-1), *after])


class _Flat:
    """Stands for a flat array of which elements and slices are read. The slices are copies."""

    def __init__(self, array: np.ndarray) -> None:
        self._array, self.size, self.dtype, self.itemsize = array, array.size, array.dtype, array.itemsize

    def __getitem__(self, key: int | slice) -> np.ndarray:
        if not isinstance(key, slice):
            return self._array.flat[key]
        return _stretch(self._array, *key.indices(self.size)[:2])


def flattened(array: np.ndarray) -> np.ndarray:
    return array.reshape(-1) if array.flags.c_contiguous else _Flat(array)  # type: ignore[return-value]


def in_memory_order(output: np.ndarray, expected: Expectation) -> tuple[np.ndarray, Expectation]:
    """An output whose axes are only permuted, as with channels last, is read as it lies. So are its windows."""
    order = np.argsort([-stride for stride in output.strides], kind="stable").tolist()
    is_plain = type(expected) is Equals and expected.values.shape == output.shape
    if output.flags.c_contiguous or not (is_plain and output.transpose(order).flags.c_contiguous):
        return flattened(output), expected
    return output.transpose(order).reshape(-1), Equals(transpose(expected.values, order))  # type: ignore[attr-defined]


def bytes_spanned(array: np.ndarray) -> int:
    """From its first element to its last, in memory."""
    return array.itemsize + sum((n - 1) * abs(stride) for n, stride in zip(array.shape, array.strides, strict=True))
