"""The inputs of a model's layer: tensors that repeat along every axis, so that any axis can be cut short."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import dataclass, field, replace

import numpy as np

from largetensor.oracle.dtypes import is_float
from largetensor.oracle.fold import Fold
from largetensor.oracle.folded import Folded, Shape

#: A prime, so that an index that wraps at a power of two reads another value.
PERIOD = 7
#: Another, for a layer whose short copy would else be too large.
SHORT_PERIOD = 3
#: For an axis that is summed. A few values, added again and again, would all be rounded the same way.
_LONG_PERIOD = 251


@dataclass(frozen=True, eq=False)
class Repeating:
    """`core` again and again along each axis, but for the `needles`, which map flat positions to values."""

    shape: Shape
    core: np.ndarray
    needles: Mapping[int, float] = field(default_factory=dict)

    @classmethod
    def drawn(
        cls, shape: Shape, random: np.random.Generator, long_axis: int | None = None, period: int = PERIOD
    ) -> Repeating:
        """Values between 0 and 1. Each axis adds a part of its own, so rows and channels differ in their means."""
        lengths = [min(length, _LONG_PERIOD if axis == long_axis else period) for axis, length in enumerate(shape)]
        parts = [random.permutation(np.linspace(0, 1, length + 2)[1:-1]) for length in lengths]
        return cls(shape, np.asarray((random.random(lengths) + sum(np.ix_(*parts)) / max(1, len(parts))) / 2))

    @classmethod
    def zeros(cls, shape: Shape, dtype: str) -> Repeating:
        return cls(shape, np.zeros((1,) * len(shape), dtype))

    @property
    def size(self) -> int:
        return math.prod(self.shape)

    @property
    def dtype(self) -> np.dtype:
        return self.core.dtype

    def resized(self, shape: Shape) -> Repeating:
        return Repeating(shape, self.core)

    def between(self, low: float, high: float, dtype: str) -> Repeating:
        """Drawn values, spread over another range. Whole numbers stay under `high`."""
        values = low + (high - low) * self.core
        return Repeating(
            self.shape, np.asarray(values if is_float(np.dtype(dtype)) else np.floor(values)).astype(dtype)
        )

    def with_needles(self, needles: Mapping[int, float]) -> Repeating:
        return replace(self, needles={spot: float(self.dtype.type(value)) for spot, value in needles.items()})

    def dense(self) -> np.ndarray:
        array = self.core
        for axis in reversed(range(len(self.shape))):
            array = array.take(np.arange(self.shape[axis]) % self.core.shape[axis], axis)
        array = np.array(array, order="C")
        array.reshape(-1)[list(self.needles)] = list(self.needles.values())
        return array

    def folded(self) -> Folded:
        plain = Folded(self.core, [Fold.periodic(*pair) for pair in zip(self.shape, self.core.shape, strict=True)])
        if not self.needles:
            return plain
        spots = np.unravel_index(list(self.needles), self.shape)
        axes = zip(self.shape, self.core.shape, spots, strict=True)
        folds = [Fold.periodic(length, period, np.append(at, at + 1)) for length, period, at in axes]
        core = plain.refolded(folds)
        core[tuple(fold.slots(at) for fold, at in zip(folds, spots, strict=True))] = list(self.needles.values())
        return Folded(core, folds)
