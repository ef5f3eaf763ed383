"""The shapes in which an operator is tried, and the inputs that a record can ask for in one of them."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property

import numpy as np
from numpy.typing import DTypeLike

from largetensor.cases.tensors import SIGNED, OneOf, Tensor, Values
from largetensor.model.scale import Scale
from largetensor.model.sizes import round_up
from largetensor.oracle.folded import Shape


def _one_long(rank: int, long: int) -> tuple[Callable[[Scale], Shape], int]:
    """At rank 3 the long axis is past a limit by itself, and is worked along. Above that, the next axis is."""
    short = [2, 1] if rank == 3 else [2] * (rank - 1)

    def shape(scale: Scale) -> Shape:
        return (*short[:long], -(-scale.size // math.prod(short)), *short[long:])

    return shape, long if rank == 3 else (long + 1) % rank


def _none_long(pattern: str, axis: int) -> tuple[Callable[[Scale], Shape], int]:
    """The sides a and b, and axes of 2. The product of the axes on one side of `axis` is past a limit."""

    def shape(scale: Scale) -> Shape:
        side = round_up(math.isqrt(scale.size >> pattern.count("2")), 4)
        return tuple({"a": side, "b": side + 4, "2": 2}[letter] for letter in pattern)

    return shape, axis


_ONE_LONG = {f"rank{rank}-axis{long}": _one_long(rank, long) for rank in (3, 4, 5) for long in range(rank)}
#: For a record that brings its own shapes.
AS_GIVEN = "as-given"
#: Each layout's shape and the axis that the operator works along. With `-across`, it works along the other one.
_LAYOUTS: dict[str, tuple[Callable[[Scale], Shape], int]] = {
    "vector": (lambda scale: (scale.size,), 0),
    AS_GIVEN: (lambda scale: (scale.size,), 0),
    "square": (lambda scale: scale.sides, 1),
    "long-first": (lambda scale: (scale.size // 2, 2), 0),
    "long-last": (lambda scale: (2, scale.size // 2), 1),
    "tall": (lambda scale: (scale.large_x, scale.small_y), 0),
    "column": (lambda scale: (scale.size, 1), 0),
    "row": (lambda scale: (1, scale.size), 1),
    **_ONE_LONG,
    "rank3-leading": _none_long("ab2", 2),
    "rank3-trailing": _none_long("2ab", 0),
    "rank4-trailing": _none_long("2ab2", 0),
    "rank5-leading": _none_long("2a2b2", 4),
}

VECTOR = ("vector",)
MATRICES = ("square", "long-last", "long-first", "tall")
ACROSS = tuple(f"{name}-across" for name in MATRICES)
#: An axis of 1 lets many kernels take a short cut.
THIN = ("row", "column")
SHAPES = (*MATRICES, *THIN)
PLANAR = (*MATRICES, *THIN, *ACROSS)
AXES = (*PLANAR, *VECTOR)
#: For an operator that always works along the first axis, or the last.
FIRST_AXIS = ("square-across", "long-first", "long-last-across", "tall", "column")
LAST_AXIS = ("square", "long-last", "long-first-across", "tall-across", "row")
#: For an argument that only matters when the axis is long.
LONG_AXIS = ("long-last", "long-first", "vector", "square", "tall")
#: For an operator whose work grows with the square of its axis: a long one would take 10^18 steps.
SHORT_AXIS = ("square", *ACROSS)
PRODUCTS = ("rank3-leading", "rank4-trailing")
RANKS = (*_ONE_LONG, "rank3-trailing", "rank5-leading")
#: Among a record's layouts, it stands for PRODUCTS and RANKS.
ANY_RANK = "any-rank"


class SizedLayout:
    """One layout at one scale. Each tensor that it hands out has values of its own, drawn from the seed."""

    def __init__(self, layout: str, scale: Scale, dtype: str, seed: int) -> None:
        shape_at, axis = _LAYOUTS[layout.removesuffix("-across")]
        self.scale, self.dtype = scale, dtype
        self.shaped(shape_at(scale), 1 - axis if layout.endswith("-across") else axis)
        self._random = np.random.default_rng(seed)
        self._changes: list[Callable[[Values], Values]] = []

    def with_values(self, change: Callable[[Values], Values]) -> SizedLayout:
        """From now on, a tensor has what `change` makes of the values that are asked for."""
        self._changes.insert(0, change)
        return self

    def without_needles(self, values: Values) -> SizedLayout:
        """From now on, a tensor that would have had needles has these values."""
        return self.with_values(lambda asked: values if asked.needle else asked)

    def to_the_very_end(self) -> SizedLayout:
        """From now on, `far` is the last position. Past 2^24 that is odd, so a float32 does not hold it."""
        self.far = self.length - 1
        return self

    def shaped(self, shape: Shape, axis: int = 0) -> SizedLayout:
        """From now on, this shape takes the layout's place."""
        self.shape, self.axis, self.length, self.size = shape, axis, shape[axis], math.prod(shape)
        return self

    @property
    def others(self) -> Shape:
        """The shape without the axis."""
        return self.shape[: self.axis] + self.shape[self.axis + 1 :]

    def resized(self, length: int) -> Shape:
        """The shape with another length along the axis."""
        return (*self.shape[: self.axis], length, *self.shape[self.axis + 1 :])

    def along(self, value: object, elsewhere: object = None) -> tuple:
        """One item for each axis: `value` for the operator's own."""
        return tuple(value if axis == self.axis else elsewhere for axis in range(len(self.shape)))

    def tensor(self, values: Values = SIGNED, shape: Shape | None = None, dtype: DTypeLike = None) -> Tensor:
        kind = np.dtype(dtype or self.dtype)
        for change in self._changes:
            values = change(values)
        pattern = self._random.permutation(values.pattern(self.scale.period, kind)).astype(kind)
        needles = self._needles(values.needle(self.length)) if values.needle else {}
        return Tensor(self.shape if shape is None else shape, pattern, needles)

    @cached_property
    def x(self) -> Tensor:
        return self.tensor()

    def half(self) -> Tensor:
        """Two of these along the axis fill the layout."""
        return self.tensor(shape=self.resized(-(-self.length // 2)))

    def even(self) -> Tensor:
        """The layout, with an axis that can be halved."""
        return self.tensor(shape=self.resized(self.length + self.length % 2))

    def blocked(self) -> Shape:
        """The number of 2 by 2 blocks along each axis that covers the layout."""
        return tuple(-(-length // 2) for length in self.shape)

    def listed(self, values: Sequence[float], shape: Shape | None = None, dtype: DTypeLike = "int64") -> Tensor:
        """Just these values, repeated to fill `shape`."""
        return Tensor(shape or (len(values),), np.array(values, dtype), constant=True)

    def indices(self, choices: Sequence[int], shape: Shape | None = None, dtype: DTypeLike = "int64") -> Tensor:
        return self.tensor(OneOf(choices), shape, dtype).as_constant()

    def picks(self, offset: int = 0) -> Tensor:
        """One position on the axis for each row. Where rows are few, they get the farthest."""
        choices = [position + offset for position in reversed(self.positions)]
        return (self.listed if math.prod(self.others) <= len(choices) else self.indices)(choices, self.others)

    def anchors(self, size: int) -> list[int]:
        """Flat positions near the start, just past each limit, and at the end."""
        return sorted({position for position in (3, *(n + 9 for n in self.scale.limits), size - 1) if position < size})

    @cached_property
    def far(self) -> int:
        """The last position on the axis that a float32 holds exactly."""
        spacing = 2 ** max(0, (self.length - 1).bit_length() - 24)
        return (self.length - 1) // spacing * spacing

    @cached_property
    def positions(self) -> list[int]:
        """Positions on the axis that lie past each limit, both as a position there and as an offset in memory."""
        flat = np.unravel_index(self.anchors(self.size), self.shape)[self.axis].tolist()
        return sorted({min(position, self.far) for position in (0, *flat, *self.anchors(self.length))})

    def farthest(self, needles: Mapping[int, float]) -> dict[int, float]:
        """The last needle of each long row. A short row's sum does not need one."""
        spots = needles if self._rows_are_long else ()
        return {spot: needles[spot] for spot in spots if np.unravel_index(spot, self.shape)[self.axis] == self.far}

    @property
    def _rows_are_long(self) -> bool:
        return self.size // self.length <= min(self.length // 2, 64)

    def _needles(self, height: float) -> dict[int, float]:
        """Rising along the axis: in every row if rows are long and few, else in the rows at the anchors."""
        if not self._rows_are_long:
            return {position: height * (1 + rank / 8) for rank, position in enumerate(self.anchors(self.size))}
        rows = self.size // self.length
        stride = math.prod(self.shape[self.axis + 1 :])
        firsts = [row // stride * stride * self.length + row % stride for row in range(rows)]
        return {
            first + position * stride: height * (1 + rank / 8 + row % 7 / 64)
            for rank, position in enumerate(self.positions)
            for row, first in enumerate(firsts)
        }
