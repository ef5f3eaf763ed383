"""The nodes of a user's model, as shapes and dtypes alone."""

from __future__ import annotations

import math
import re
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from largetensor import rules
from largetensor.model.errors import BadParameters
from largetensor.model.sizes import LIMITS, MAX_SIZE, parse_count
from largetensor.oracle import dtypes
from largetensor.oracle.folded import Shape
from largetensor.rules.operators import parsed

_DTYPES = ("float32", "float16", "bfloat16", "float64", "int64", "int32", "int8", "uint8", "bool")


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

    @property
    def is_float(self) -> bool:
        return dtypes.is_float(np.dtype(self.dtype))

    def __str__(self) -> str:
        """As `parse` reads it."""
        return f"{','.join(map(str, self.shape))}:{self.dtype}"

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

    def attribute(self, *names: str, default: Any = None) -> Any:
        """The first of these that it has and that is not None, as a Python value."""
        values = (parsed(self.attributes[name]) for name in names if name in self.attributes)
        return next((value for value in values if value is not None), default)


@dataclass(frozen=True)
class Node:
    name: str
    #: The registered name of its operator.
    op: str
    real: Sized
    #: For each input: the name of the parameter that it is, and whether training takes its gradient.
    parameters: tuple[str | None, ...]
    is_learned: tuple[bool, ...]
    #: What MXNet makes of its shapes, if that is not what they grow to from small inputs.
    misinferred: str | None = None

    @property
    def call(self) -> str:
        """The same for nodes that make the same call."""
        return repr((self.op, self.real, self.is_learned))

    def rules_met(self, onednn: bool) -> list[rules.Rule]:
        pairs = zip(self.real.inputs, self.is_learned, strict=True)
        inputs = [rules.Input(each.shape, each.dtype, wants_gradient=is_learned) for each, is_learned in pairs]
        return rules.met_by(rules.call_of_node(self.op, inputs, self.real.attributes, onednn=onednn))


@dataclass(frozen=True)
class Inferred:
    """A graph at given inputs."""

    nodes: list[Node]
    #: The batch that was given. None if the graph takes no other.
    batch: int | None = None
    #: The largest batch at which no tensor reaches 2^31 bytes, and 2^31 elements. 0 if there is none.
    batch_under_bytes: int = 0
    batch_under_elements: int = 0
    #: The largest at which no node needs a run or meets a rule, and if there is none, shapes at which that is so.
    safe_batch: int = 0
    safe_shapes: dict[str, Given] = field(default_factory=dict)
