"""Operators that change the shape, and move or repeat elements without computing. The layout is the larger side."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any, Literal

import numpy as np

from largetensor.cases.kinds import (
    Builder,
    args,
    filled,
    gives,
    in_np,
    moves,
    rearranges,
)
from largetensor.cases.layouts import (
    LONG_AXIS,
    MATRICES,
    SHAPES,
    SHORT_AXIS,
    VECTOR,
    SizedLayout,
)
from largetensor.cases.records import Arguments, Record
from largetensor.cases.tensors import (
    ZEROS,
    Tensor,
)
from largetensor.oracle.folded import Folded
from largetensor.oracle.formulas import (
    Array,
    depth_to_space,
    diagonal_matrix,
    same,
    space_to_depth,
    triangle,
)


def reshapes(mode: str, codes: tuple[int, ...], meaning: Callable, **options: Any) -> Record:
    record = rearranges("nd.reshape", lambda x: np.reshape(x, meaning(*x.shape)), shape=codes, **options)
    return record.named(mode).on(*MATRICES)


def rolled_flat(x: Array, shift: int) -> Array:
    """With no axis, which takes another kernel."""
    return np.reshape(np.roll(np.reshape(x, -1), shift, 0), x.shape)


def thin(s: SizedLayout) -> Tensor:
    return s.tensor(shape=s.resized(1))


def blocks(s: SizedLayout) -> Arguments:
    return args(s.tensor(shape=(1, 4, *s.blocked())))


def image(s: SizedLayout) -> Arguments:
    return args(s.tensor(shape=(1, 1, *(2 * length for length in s.blocked()))))


def images(*shape: int) -> Builder:
    return lambda s: args(s.x.reshape(-1, *shape))


def far_diagonal(s: SizedLayout, back: int = 9) -> int:
    return (s.length - back) * (1 if s.axis else -1)


def on_diagonal(s: SizedLayout) -> Arguments:
    return args(s.x, k=far_diagonal(s, 2))


def halves(op: str, mask: Callable) -> list[Record]:
    """`np.tril` and `np.triu`: of a batch of small matrices, and of a long one, cut far from its corner."""
    far = rearranges(op, lambda x, k: x * mask(*x.shape, k), lambda s: args(s.x, k=far_diagonal(s)))
    batch = rearranges(op, lambda x: x * mask(2, 2, 0), images(2, 2))
    return [batch.named("batch").on(*VECTOR), far.on(*MATRICES[1:])]


def pads(mode: Literal["constant", "edge", "reflect"]) -> list[Record]:
    widths = ((0, 0), (0, 0), (1, 0), (0, 1))
    record = rearranges("np.pad", np.pad, lambda s: args(s.x.reshape(1, 1, *s.shape)), pad_width=widths, mode=mode)
    flat = replace(record.spelt("nd.pad"), options={"pad_width": sum(widths, ()), "mode": mode})
    flat = replace(flat, reference=lambda x: np.pad(x, widths, mode))
    return [replace(record, differentiable=mode == "constant").on(*MATRICES), flat.on(*MATRICES).typed("float32")]


def padded_with(extreme: Callable, x: Array) -> Array:
    for axis in range(x.ndim):
        edge = extreme(x, axis, keepdims=True)
        x = np.concatenate([edge, x, edge], axis)
    return x


#: The square is the slowest layout to transpose, so there it comes last.
TRANSPOSED = (*SHAPES[1:], "square")
REPEAT = moves("nd.repeat", np.repeat, lambda s: args(s.half(), repeats=2, axis=s.axis))
SHARED = [
    rearranges("nd.squeeze", np.squeeze, lambda s: args(s.x.reshape(1, *s.shape), axis=0)),
    rearranges("nd.transpose", np.transpose).on(*TRANSPOSED).in_any_rank().both_paths(),
    rearranges("nd.transpose", np.transpose, lambda s: args(s.tensor(shape=(2, *s.half().shape))), axes=(1, 0, 2))
        .named("3d").on(*MATRICES).both_paths(),
    moves("nd.flip", np.flip),
    moves("nd.tile", np.tile, lambda s: args(s.half(), reps=s.along(2, 1))),
    moves("nd.tile", np.tile, lambda s: args(thin(s), reps=s.along(s.length, 1))).named("count").on(*LONG_AXIS),
    moves("nd.repeat", np.repeat, lambda s: args(thin(s), repeats=s.length, axis=s.axis)).named("count").on(*LONG_AXIS),
    moves("nd.broadcast_to", np.broadcast_to, lambda s: args(thin(s), shape=s.shape)),
    rearranges("nd.diag", np.diagonal).on("square").with_gradient(lambda head, x: diagonal_matrix(head, *x.shape)),
    gives("nd.diag", lambda x, k: np.diagonal(x, k), on_diagonal).named("offset").on(*MATRICES[1:]),
    rearranges("nd.diag", lambda x: diagonal_matrix(x, x.size, x.size), lambda s: args(s.tensor(shape=s.shape[1:])))
        .named("build").on("square").with_gradient(lambda head, x: np.diagonal(head)),
]  # fmt: skip

OPERATORS = [
    REPEAT,
    in_np(REPEAT).on(*SHORT_AXIS),
    moves("nd.repeat", np.repeat, lambda s: args(s.half(), repeats=2)).named("flat").on(*VECTOR, "square"),
    *SHARED,
    *map(in_np, SHARED),
    gives("nd.shape_array", lambda x: Folded.of(x.shape), lambda s: args(s.x)).on(*VECTOR, *SHAPES).returning("int64"),
    gives("nd.size_array", lambda x: Folded.of(x.size), lambda s: args(s.x)).on(*SHAPES, *VECTOR).returning("int64"),
    rearranges("nd.reshape", lambda x, shape: np.reshape(x, shape), lambda s: args(s.x, shape=s.shape[::-1]))
        .both_paths(),
    reshapes("merge", (-3,), lambda rows, columns: rows * columns),
    reshapes("infer", (-1,), lambda rows, columns: rows * columns),
    reshapes("keep", (0, 1, -1), lambda rows, columns: (rows, 1, columns)),
    reshapes("rest", (-2, 1), lambda rows, columns: (rows, columns, 1)),
    reshapes("divide", (-4, -1, 1, -2), lambda rows, columns: (rows, 1, columns)),
    reshapes("reverse", (-1, 1, 0), lambda rows, columns: (rows, 1, columns), reverse=True),
    rearranges("nd.reshape_like", lambda x, y: np.reshape(x, y.shape),
               lambda s: args(s.x, s.tensor(shape=s.shape[::-1]).as_constant())),
    rearranges("nd.flatten", lambda x: np.reshape(x, (1, -1)), lambda s: args(s.x.reshape(1, *s.shape))).both_paths(),
    moves("nd.expand_dims", np.expand_dims).on(*SHAPES, *VECTOR).in_any_rank().both_paths(),
    rearranges("nd.swapaxes", lambda x: np.swapaxes(x, 0, 1), dim1=0, dim2=1).on(*TRANSPOSED).in_any_rank(),
    moves("nd.broadcast_like", lambda x, y: np.broadcast_to(x, y.shape), lambda s: args(thin(s), s.x.as_constant())),
    moves("nd.broadcast_axes", lambda x, axis, size: np.repeat(x, size, axis),
          lambda s: args(thin(s), axis=s.axis, size=s.length)),
    rearranges("nd.depth_to_space", depth_to_space, blocks, block_size=2).on(*MATRICES),
    rearranges("nd.depth_to_space", depth_to_space, images(4, 1, 1), block_size=2).named("batch").on(*VECTOR),
    rearranges("nd.space_to_depth", space_to_depth, image, block_size=2).on(*MATRICES),
    rearranges("nd.space_to_depth", space_to_depth, images(1, 2, 2), block_size=2).named("batch").on(*VECTOR),
    *(rearranges(op, lambda x, shape: np.reshape(x, shape), lambda s: args(s.x, s.shape[::-1]))
      for op in ("np.reshape", "npx.reshape", "npi.reshape")),
    rearranges("nd.contrib.dynamic_reshape", lambda x, shape: np.reshape(x, shape.dense()),
               lambda s: args(s.x, s.listed(s.shape[::-1]))).on(*MATRICES),
    rearranges("np.atleast_1d", same).on(*VECTOR, *MATRICES).forward_only(),
    rearranges("np.atleast_2d", lambda x: x[None]).on(*VECTOR).forward_only(),
    rearranges("np.atleast_3d", lambda x: x[:, :, None]).on(*MATRICES).forward_only(),
    rearranges("np.moveaxis", np.moveaxis, source=0, destination=1).on(*TRANSPOSED).in_any_rank(),
    rearranges("np.rollaxis", lambda x: np.transpose(x), axis=1).on(*TRANSPOSED),
    rearranges("np.rot90", lambda x: np.transpose(np.flip(x, 1))).on(*TRANSPOSED),
    moves("np.roll", np.roll, shift=1),
    moves("np.roll", np.roll, lambda s: args(s.x, shift=s.far, axis=s.axis)).named("far").on(*LONG_AXIS),
    rearranges("np.roll", rolled_flat, shift=1).named("flat").on("square"),
    rearranges("np.roll", rolled_flat, lambda s: args(s.x, shift=s.far)).named("flat-far").on(*VECTOR),
    *(record for mode in ("constant", "edge", "reflect") for record in pads(mode)),
    *(rearranges("np.pad", partial(padded_with, extreme), pad_width=((1, 1), (1, 1)), mode=mode)
      .on("long-first", "square", "long-last").forward_only()
      for mode, extreme in {"minimum": np.min, "maximum": np.max}.items()),
    rearranges("nd.Crop", lambda x: x[:, :, 1:], lambda s: args(s.x.reshape(1, 1, *s.shape),
               h_w=(s.shape[0] - 1, s.shape[1])), offset=(1, 0)).on(*MATRICES).typed("float32"),
    rearranges("np.diagonal", np.diagonal).on("square").with_gradient(lambda head, x: diagonal_matrix(head, *x.shape)),
    rearranges("np.diagflat", lambda x: diagonal_matrix(x, x.size, x.size), lambda s: args(s.tensor(shape=s.shape[1:])))
        .on("square").with_gradient(lambda head, x: np.diagonal(head)),
    gives("np.fill_diagonal", lambda x: diagonal_matrix(filled(x.shape[:1], 3), *x.shape),
          lambda s: args(s.tensor(ZEROS).as_written()), val=3).on("square"),
    *halves("np.tril", triangle),
    *halves("np.triu", lambda rows, columns, k: 1 - triangle(rows, columns, k - 1)),
]  # fmt: skip
