"""A batch of small problems: the kind of record for an operator whose work grows too fast with any other axis."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from largetensor.cases.kinds import computes
from largetensor.cases.layouts import VECTOR, SizedLayout
from largetensor.cases.records import Arguments, Record
from largetensor.cases.tensors import SIGNED, Tensor, Values
from largetensor.oracle.dtypes import is_float
from largetensor.oracle.folded import Shape
from largetensor.oracle.samples import Fading, PerSample

#: Stands in a shape for the length of the batch.
N = -1
#: Stands for it as an option.
COUNT = object()


@dataclass(frozen=True)
class Part:
    """One input of a batch. Without `N` in its shape, all samples share it."""

    shape: Shape
    values: Values | list[float]
    dtype: str | None
    constant: bool
    #: Gives structure to an array of samples, such as making each matrix symmetric.
    shaping: Callable[[np.ndarray], np.ndarray] | None
    #: All samples share it, and it gets a gradient all the same.
    learned: bool = False

    def tensor(self, s: SizedLayout, count: int) -> Tensor:
        shape, dtype = tuple(count if length == N else length for length in self.shape), self.dtype or s.dtype
        if isinstance(self.values, list):
            return replace(s.listed(self.values, shape, dtype), constant=True)
        tensor = s.tensor(self.values, shape, dtype)
        if self.shaping:
            samples = np.resize(tensor.pattern, (s.scale.period, *shape[1:]))
            shaped = self.shaping(samples)
            # Cut off, the small fractions by which samples differ would all be 0.
            tensor = replace(tensor, pattern=(np.ceil(shaped) if dtype == "uint8" else shaped).astype(dtype).ravel())
        is_shared = N not in self.shape and not self.learned
        return replace(tensor, constant=self.constant or is_shared or not is_float(tensor.dtype))


def part(
    *shape: int,
    values: Values | Iterable[float] = SIGNED,
    dtype: str | None = None,
    constant: bool = False,
    shaping: Callable[[np.ndarray], np.ndarray] | None = None,
) -> Part:
    """`values` is a range to draw from, or the very numbers, repeated to fill the shape."""
    return Part(shape, values if isinstance(values, Values) else list(values), dtype, constant, shaping)


def weights(*shape: int, values: Values = SIGNED) -> Part:
    """An input that all samples share, and whose gradient is checked."""
    return replace(part(*shape, values=values), learned=True)


def batched(op: str, reference: Callable | None, *operands: Any, output: int = 0, **options: Any) -> Record:
    """The batch is long enough for its largest part to have the full size, or for an `output` of so many a sample.

    `reference` gets one period of the batch as NumPy arrays. Where it is None, and for every gradient, the library's
    own answer for that period is expected: that shows that size changes nothing, not that the formula is right.
    """
    parts = {name: value for name, value in options.items() if isinstance(value, Part)}
    counted = [name for name, value in options.items() if value is COUNT]
    shapes = [each.shape for each in (*operands, *parts.values()) if isinstance(each, Part)]
    largest = max(output, *(-math.prod(shape) for shape in shapes))

    def arguments(s: SizedLayout) -> Arguments:
        count = max(-(-s.size // largest), 3 * s.scale.period + 2, *(max(shape) + 1 for shape in shapes))
        positional = (each.tensor(s, count) if isinstance(each, Part) else each for each in operands)
        tensors = {name: each.tensor(s, count) for name, each in parts.items()}
        return Arguments(*positional, **tensors, **dict.fromkeys(counted, count))

    plain = {name: value for name, value in options.items() if name not in (*parts, *counted)}
    return computes(op, PerSample(reference), arguments, **plain).on(*VECTOR)


def inside(record: Record, axis: str) -> Record:
    """A batch whose `N` is an axis inside the sample, along which an element may depend on its neighbours."""
    assert isinstance(record.reference, PerSample)
    return replace(record, reference=Fading(record.reference.function)).named(f"{record.mode}-{axis}".strip("-"))


def in_turn(make: Callable[[Shape], Record], shape: Shape, **axes: int) -> list[Record]:
    """Each of these axes of a small `shape` takes its turn as the long one."""
    return [inside(make((*shape[:axis], N, *shape[axis + 1 :])), name) for name, axis in axes.items()]
