"""Descriptions of input tensors. No memory stands behind them until a case runs."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from largetensor.oracle.dtypes import is_float
from largetensor.oracle.folded import Folded, Shape


@dataclass(frozen=True, eq=False)
class Tensor:
    """`np.resize(pattern, shape)`, but for the `needles`, which map flat positions to values."""

    shape: Shape
    pattern: np.ndarray
    needles: Mapping[int, float] = field(default_factory=dict)
    #: The operator writes to it, so it needs memory of its own and counts as an output.
    written: bool = False
    #: It gets no gradient: an index, a label or a statistic.
    constant: bool = False
    #: It is passed as a NumPy array.
    host: bool = False

    @property
    def size(self) -> int:
        return math.prod(self.shape)

    @property
    def dtype(self) -> np.dtype:
        return self.pattern.dtype

    @property
    def nbytes(self) -> int:
        return self.size * self.dtype.itemsize

    def reshape(self, *shape: int) -> Tensor:
        return replace(self, shape=tuple(self.size // -math.prod(shape) if n == -1 else n for n in shape))

    def as_written(self) -> Tensor:
        return replace(self, written=True)

    def as_constant(self) -> Tensor:
        return replace(self, constant=True)

    def as_host(self) -> Tensor:
        return replace(self, host=True)

    def times(self, factor: float) -> Tensor:
        return replace(self, pattern=(self.pattern.astype(np.float64) * factor).astype(self.dtype))

    def folded(self) -> Folded:
        needles = {position: float(self.dtype.type(value)) for position, value in self.needles.items()}
        return Folded.repeating(self.pattern.astype(np.float64), self.shape, needles)


class Banded(Tensor):
    """A square matrix with one value along each diagonal, but for its needles. Its period is its side and one."""

    @classmethod
    def of(cls, side: int, dtype: str, diagonals: Mapping[int, float], needles: Mapping[int, float]) -> Banded:
        """`diagonals` are by their offset, which is positive above the main one, and `needles` by their row on that."""
        pattern = np.zeros(side + 1, dtype)
        pattern[list(diagonals)] = list(diagonals.values())
        return cls((side, side), pattern, {row * (side + 1): value for row, value in needles.items()})

    def folded(self) -> Folded:
        """Its rows do not repeat, so this is the same memory cut one element wider. Column 0 is the diagonal."""
        return Tensor((self.shape[0], len(self.pattern)), self.pattern, self.needles).folded()


@dataclass(frozen=True)
class Between:
    """Distinct values inside a range, evenly spread, never at its middle, and with their mean exactly there.

    They are binary fractions of the range, so long sums of them are exact and rounding is not taken for a fault.
    An integer dtype gets the numerators instead. `needle` gives the needles' height from the length of the axis.
    """

    low: float
    high: float
    needle: Callable[[int], float] | None = None

    def pattern(self, period: int, dtype: np.dtype) -> np.ndarray:
        half = period // 2
        steps = np.array([*range(2, half + 1), *range(-half, -1), 1, half + 1, -half - 2])
        if not is_float(dtype):
            return steps
        return (self.low + self.high + (self.high - self.low) * steps / 2 ** (half + 2).bit_length()) / 2


@dataclass(frozen=True)
class Ordinary(Between):
    """Evenly spread over a range, as measurements are. They are no binary fractions, so every sum of them rounds."""

    def pattern(self, period: int, dtype: np.dtype) -> np.ndarray:
        return self.low + (self.high - self.low) * (np.arange(period) + 0.5) / period


@dataclass(frozen=True)
class OneOf:
    """The `choices`, about equally often."""

    choices: Sequence[float]
    needle: Callable[[int], float] | None = None

    def pattern(self, period: int, dtype: np.dtype) -> np.ndarray:
        return np.resize(np.asarray(self.choices), period)


Values = Between | OneOf


def loud(length: int) -> float:
    """So high that all else in a row is below 2e-5 of its sum of squares, however a float32 sum of that rounds."""
    return 2.0 ** (8 + math.ceil(math.log2(length) / 2))


def fitting_float16(answer: float) -> float:
    """The power of two by which values must shrink, for float16 to hold an answer that would be this large."""
    return 2.0 ** min(0, 14 - math.ceil(math.log2(answer)))


def towering(length: int) -> float:
    """The same for a sum of magnitudes."""
    return 2.0 ** (16 + math.ceil(math.log2(length)))


FLOATS = ("float16", "float64", "bfloat16")
SIGNED = Between(-1, 1)
WIDE = Between(-8, 8)
POSITIVE = Between(0.25, 4.25)
ONE_SIGN = Ordinary(0, 1)
#: Never equal to one of SIGNED: a tie has no one gradient.
UNTIED = Between(-1 + 2**-9, 1 + 2**-9)
BITS = OneOf((0, 1))
DIGITS = OneOf(range(1, 8))
ZEROS = OneOf((0,))
LOUD = Between(-1, 1, loud)
TOWERING = Between(-1, 1, towering)
#: After exp, all else in a row is below 1e-7 of its needles.
LOGITS = Between(-41, -39, lambda length: 2)
#: Needles in a field of zeros.
SPARSE = OneOf((0,), lambda length: 8)
