"""Slices, and indexing with brackets."""

import math
from numbers import Integral
from typing import Any

from largetensor.libraries.mxnet.rules.operators import Operator
from largetensor.libraries.mxnet.rules.usual import BY_KERNEL
from largetensor.rules.calls import Call
from largetensor.rules.rule import ERROR, INT, SHAPE, UINT, VALUE, Rule, WayRound

SLICE = Operator(
    "nd.slice(data, begin, end, step)", "NDArray.slice", "nd.crop", "nd.sparse.slice", "npx.slice", "npi.slice"
)
SLICE_LIKE = Operator("nd.slice_like(data, shape_like, axes)", "NDArray.slice_like", "npx.slice_like")
BRACKETS = Operator("NDArray.__getitem__(data, key)", "np.ndarray.__getitem__")


def _listed(value: Any) -> list:
    return list(value) if isinstance(value, list | tuple) else [] if value is None else [value]


def _as_slices(key: Any, rank: int) -> list[slice] | None:
    """An integer takes a stretch of one, and `None` only adds an axis afterwards. Arrays and lists are no slices."""
    entries = [each for each in (key if isinstance(key, tuple) else (key,)) if each is not None]
    slices: list[slice] = []
    for each in entries:
        if each is Ellipsis:
            slices += [slice(None)] * (rank - len(entries) + 1)
        elif isinstance(each, Integral):
            slices.append(slice(int(each), int(each) + 1 or None))
        elif isinstance(each, slice):
            slices.append(each)
        else:
            return None
    return slices


def ranges(c: Call) -> list[range]:
    """What is taken of each axis. Empty for a key that holds an array or a list."""
    key: list[slice] | None
    if c.op == SLICE.name:
        steps = _listed(c.step) or [None] * c.x.ndim
        key = list(map(slice, _listed(c.begin), _listed(c.end), steps))
    else:
        key = _as_slices(c.key, c.x.ndim)
    if key is None:
        return []
    key += [slice(None)] * (c.x.ndim - len(key))
    return [range(length)[each] for length, each in zip(c.x.shape, key, strict=True)]


def rows(c: Call) -> int:
    return math.prod(len(each) for each in ranges(c)[:-1])


def is_a_far_view(c: Call) -> bool:
    """Only a lone slice with a step of 1 takes the 32-bit way, and `x[:]` is the array itself."""
    is_plain = isinstance(c.key, slice) and c.key.step in (None, 1) and (c.key.start, c.key.stop) != (None, None)
    return is_plain and ranges(c)[0].stop >= UINT


def slices_by_onednn(c: Call) -> bool:
    is_taken = c.onednn and c.x.dtype in ("float32", "bfloat16") and c.x.ndim in (1, 2, 4)
    return is_taken and all(each.step == 1 for each in ranges(c))


def copies_long_columns(c: Call) -> bool:
    """Brackets give a view of whole rows, which needs no copy."""
    taken = ranges(c)
    is_a_copy = c.op == SLICE.name or tuple(map(len, taken[1:])) != c.x.shape[1:]
    return bool(taken) and len(taken[0]) >= INT and is_a_copy


def rows_like(c: Call) -> int:
    axes = [axis % c.x.ndim for axis in _listed(c.axes)] or range(c.x.ndim)
    return math.prod((c.shape_like if axis in axes else c.x).shape[axis] for axis in range(c.x.ndim - 1))


RULES = [
    Rule("slice-position", [BRACKETS], "the key is one slice, `x[a:b]`, that ends at row 2^32 or later",
         is_a_far_view,
         kinds=VALUE + SHAPE + ERROR, says=("Invalid slicing range", "Slice end index out of range"),
         in_gradient=True, source="python/mxnet/ndarray/ndarray.py:1397",
         why="The ends of a slice are passed as 32-bit unsigned integers.",
         instead=WayRound("Make the key a tuple: `x[a:b, ...]`.", "out = x[len(x) - 9 : len(x) - 1, ...].copy()",
                          "np.ndarray.__getitem__/far/vector")),
    Rule("slice-gradient", [SLICE, BRACKETS], "the axes of the slice, but for its last, multiply to 2^31 or more",
         lambda c: rows(c) >= INT,
         kinds=VALUE, backward=True, source="src/operator/tensor/matrix_op-inl.h:1234",
         why="The number of rows that the backward pass copies is an `int`.",
         instead=WayRound("Use `nd.slice_axis`.", "out = nd.slice_axis(x, 0, 1, None)", "nd.slice/column/backward")),
    Rule("slice-reorder", [SLICE, BRACKETS],
         "the first axis of a float32 or bfloat16 slice has 2^31 elements or more, with oneDNN on (with brackets, "
         "only if another axis is cut, as in `x[:, 1]`)",
         lambda c: slices_by_onednn(c) and copies_long_columns(c),
         kinds=VALUE, source="src/operator/nn/dnnl/dnnl_slice.cc:59",
         why="The slice is copied by oneDNN's reorder whatever its size. Past 2^31 elements, most of it is left "
             "unwritten.",
         safe_side=BY_KERNEL,
         instead=WayRound("Use `nd.slice_axis`.", "out = nd.slice_axis(x, 0, 1, None)", "nd.slice/column")),
    Rule("slice-like-rows", [SLICE_LIKE], "the axes of the slice, but for its last, multiply to 2^31 or more",
         lambda c: rows_like(c) >= INT,
         kinds=VALUE, in_gradient=True, source="src/operator/tensor/matrix_op-inl.h:1709",
         why="The number of rows that it copies is an `int`, in the gradient too (line 1762).",
         instead=WayRound("Use `nd.slice_axis`.", "out = nd.slice_axis(x, 0, 0, len(y))", "nd.slice_like/long-first")),
]  # fmt: skip
