"""The nodes of a user's model, as shapes and dtypes alone."""

from __future__ import annotations

import math
import re
from dataclasses import dataclass
from typing import Any

import numpy as np

from largetensor.model.errors import BadParameters
from largetensor.model.sizes import LIMITS, MAX_SIZE, parse_count
from largetensor.oracle.folded import Shape

_DTYPES = ("float32", "float16", "float64", "int64", "int32", "int8", "uint8", "bool")


@dataclass(frozen=True)
class Given:
    """A tensor whose shape and dtype are known."""

    shape: Shape
    dtype: str = "float32"

    @property
    def size(self) -> int:
        return math.prod(self.shape)

    @property
    def nbytes(self) -> int:
        return self.size * np.dtype(self.dtype).itemsize

    @classmethod
    def parse(cls, name: str, value: Any) -> Given:
        """From `33554432,128`, `(2**25, 128):int32` or a tuple."""
        lengths, _, dtype = (",".join(map(str, value)) if isinstance(value, tuple | list) else str(value)).partition(
            ":"
        )
        if (dtype := dtype.strip() or "float32") not in _DTYPES:
            raise BadParameters(f"the dtype of {name} is {dtype!r}, and not one of {', '.join(_DTYPES)}")
        try:
            given = cls(tuple(map(parse_count, re.sub(r"[()\[\]]", "", lengths).strip(", ").split(","))), dtype)
        except ValueError as error:
            raise BadParameters(f"the shape of {name}: {error}") from None
        if given.size > MAX_SIZE:
            raise BadParameters(f"{name} has {given.size:,} elements, which is past the limit of 2^36")
        return given


@dataclass(frozen=True)
class Spec:
    """What is known of a tensor before inference."""

    shape: Shape | None = None
    dtype: str | None = None


@dataclass(frozen=True)
class Sized:
    """A node's attributes and tensors at one size."""

    attributes: dict[str, str]
    inputs: tuple[Given, ...]
    outputs: tuple[Given, ...]

    @property
    def tensors(self) -> tuple[Given, ...]:
        return (*self.inputs, *self.outputs)

    @property
    def largest(self) -> Given:
        return max(self.tensors, key=lambda tensor: tensor.size)

    @property
    def is_near_a_limit(self) -> bool:
        return any(tensor.nbytes >= LIMITS[0] for tensor in self.tensors)


@dataclass(frozen=True)
class Node:
    name: str
    #: The registered name of its operator.
    op: str
    real: Sized
    #: The same at a small batch, and at a size that is small enough for a control. Either may not exist.
    at_small_batch: Sized | None
    small: Sized | None
    #: For each input: the name of the parameter that it is, and whether training takes its gradient.
    parameters: tuple[str | None, ...]
    is_learned: tuple[bool, ...]
    #: The model's batch as it was given, and the small one.
    batches: tuple[int, int]
