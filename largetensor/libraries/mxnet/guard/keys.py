"""An argument reduced to all that a rule can know of it but for its gradient, cheaply enough for every call."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from typing import Any

import numpy as np

from largetensor.libraries.mxnet.guard.library import NOT_GIVEN, Array, PerThread, get_dtype, get_shape

#: A value of such a type is its own key.
PLAIN: frozenset[type] = frozenset({int, float, bool, str, type(None), type(...), type, type(NOT_GIVEN)})
_SEQUENCES = (list, tuple)
_POSITIONS = frozenset({int, slice, type(None), type(...), np.int32, np.int64})


def bounds(span: slice) -> tuple[Any, ...]:
    """One that is an array is read, as MXNet is about to read it."""
    ends = (span.start, span.stop, span.step)
    return tuple(int(each.asnumpy()) if isinstance(each, Array) and each.size == 1 else each for each in ends)


def describer(threads: PerThread) -> Callable[[Any], Hashable]:
    """What it gives holds no reference to an array."""

    def describe(value: Any) -> Hashable:
        if isinstance(value, Array):
            slots, handle = threads.slots, value.handle
            if slots.is_tracing:
                return Array
            get_shape(handle, slots.to_rank, slots.to_lengths)
            get_dtype(handle, slots.to_dtype)
            rank = slots.rank.value
            return value.__class__, slots.dtype.value, *(slots.lengths[:rank] if rank > 0 else [None] * -rank)
        if (kind := value.__class__) in PLAIN:
            return value
        if isinstance(value, _SEQUENCES):
            return kind, *(value if PLAIN.issuperset(map(type, value)) else map(describe, value))
        if kind is dict:
            return *value, describe([*value.values()])
        if kind is slice:
            return kind, describe(bounds(value))
        if isinstance(value, np.ndarray):
            return kind, value.shape, value.dtype
        if isinstance(value, set | dict):
            return kind, describe(list(value.items() if isinstance(value, dict) else value))
        return value if isinstance(value, np.generic | np.dtype | range | int | float | str) else kind

    return describe


def is_only_positions(index: Any) -> bool:
    """Whether what stands in brackets holds no array."""
    return type(index) in _POSITIONS or (type(index) is tuple and _POSITIONS.issuperset(map(type, index)))
