"""One call of an operator, as plain data. A case, a node of a graph and a user's own call each make one."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

_ITEMSIZES = {"bool": 1, "int8": 1, "uint8": 1, "float16": 2, "bfloat16": 2, "int16": 2, "uint16": 2}
_ITEMSIZES |= {"float32": 4, "int32": 4, "uint32": 4, "float64": 8, "int64": 8, "uint64": 8}


@dataclass(frozen=True)
class Input:
    """An array that is passed to an operator, without its values."""

    shape: tuple[int, ...]
    #: By name, as in "float32" or "bfloat16".
    dtype: str = "float32"
    storage: str = "default"
    #: Whether a backward pass is to give its gradient.
    wants_gradient: bool = False

    @property
    def size(self) -> int:
        return math.prod(self.shape)

    @property
    def ndim(self) -> int:
        return len(self.shape)

    @property
    def itemsize(self) -> int:
        return _ITEMSIZES[self.dtype]

    @property
    def longest(self) -> int:
        return max(self.shape, default=1)

    def before(self, axis: int) -> int:
        """The product of the axes before this one."""
        return math.prod(self.shape[: axis % self.ndim])

    def after(self, axis: int) -> int:
        """The product of the axes after this one, which is its stride in elements."""
        return math.prod(self.shape[axis % self.ndim + 1 :])


@dataclass(frozen=True)
class Call:
    """`call_of` and `call_of_node` make one. An argument can be read as an attribute: `call.axis`."""

    #: The one name under which the rules know the operator, whatever its spelling.
    op: str
    #: By the names in that operator's signature, with its defaults filled in. An array is an `Input`.
    arguments: Mapping[str, Any]
    onednn: bool = True
    #: How the caller spelt the operator.
    spelling: str = ""

    def __getattr__(self, name: str) -> Any:
        try:
            return vars(self)["arguments"][name]
        except KeyError:
            raise AttributeError(f"the call has no argument {name!r}") from None

    @property
    def inputs(self) -> list[Input]:
        """In the order of the signature, with those in lists."""
        lists = (value if isinstance(value, list | tuple) else [value] for value in self.arguments.values())
        return [item for items in lists for item in items if isinstance(item, Input)]

    @property
    def x(self) -> Input:
        """The first input."""
        return self.inputs[0]

    @property
    def wants_gradient(self) -> bool:
        return any(each.wants_gradient for each in self.inputs)
