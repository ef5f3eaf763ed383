"""Operators that change the shape, and move or repeat elements without computing. The layout is the larger side."""

from collections.abc import Callable
from typing import Any

import numpy as np

from largetensor.cases.kinds import Builder, args, gives, moves, rearranges
from largetensor.cases.layouts import LONG_AXIS, MATRICES, SHAPES, VECTOR, Setting
from largetensor.cases.records import Arguments, Record
from largetensor.cases.tensors import Tensor
from largetensor.oracle.folded import Folded
from largetensor.oracle.formulas import depth_to_space, diagonal_matrix, space_to_depth


def reshapes(mode: str, codes: tuple[int, ...], meaning: Callable, **options: Any) -> Record:
    record = rearranges("nd.reshape", lambda x: np.reshape(x, meaning(*x.shape)), shape=codes, **options)
    return record.named(mode).on(*MATRICES)


def thin(s: Setting) -> Tensor:
    return s.tensor(shape=s.resized(1))


def blocks(s: Setting) -> Arguments:
    return args(s.tensor(shape=(1, 4, *s.blocked())))


def image(s: Setting) -> Arguments:
    return args(s.tensor(shape=(1, 1, *(2 * length for length in s.blocked()))))


def images(*shape: int) -> Builder:
    return lambda s: args(s.x.reshape(-1, *shape))


def far_diagonal(s: Setting) -> Arguments:
    return args(s.x, k=(s.length - 2) * (1 if s.axis else -1))


# The square is the slowest layout to transpose, so there it comes last.
OPERATORS = [
    gives("nd.shape_array", lambda x: Folded.of(x.shape), lambda s: args(s.x)).on(*VECTOR, *SHAPES),
    gives("nd.size_array", lambda x: Folded.of(x.size), lambda s: args(s.x)).on(*SHAPES, *VECTOR),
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
    moves("nd.expand_dims", np.expand_dims).on(*SHAPES, *VECTOR).both_paths(),
    rearranges("nd.squeeze", np.squeeze, lambda s: args(s.x.reshape(1, *s.shape), axis=0)),
    rearranges("nd.transpose", np.transpose).on(*SHAPES[1:], "square").both_paths(),
    rearranges("nd.transpose", np.transpose, lambda s: args(s.tensor(shape=(2, *s.half().shape))), axes=(1, 0, 2))
        .named("3d").on(*MATRICES).both_paths(),
    rearranges("nd.swapaxes", lambda x: np.swapaxes(x, 0, 1), dim1=0, dim2=1).on(*SHAPES[1:], "square"),
    moves("nd.flip", np.flip),
    moves("nd.tile", np.tile, lambda s: args(s.half(), reps=s.along(2, 1))),
    moves("nd.tile", np.tile, lambda s: args(thin(s), reps=s.along(s.length, 1))).named("count").on(*LONG_AXIS),
    moves("nd.repeat", np.repeat, lambda s: args(s.half(), repeats=2, axis=s.axis)),
    moves("nd.repeat", np.repeat, lambda s: args(thin(s), repeats=s.length, axis=s.axis)).named("count").on(*LONG_AXIS),
    moves("nd.repeat", np.repeat, lambda s: args(s.half(), repeats=2)).named("flat").on(*VECTOR, "square"),
    moves("nd.broadcast_to", np.broadcast_to, lambda s: args(thin(s), shape=s.shape)),
    moves("nd.broadcast_like", lambda x, y: np.broadcast_to(x, y.shape), lambda s: args(thin(s), s.x.as_constant())),
    moves("nd.broadcast_axes", lambda x, axis, size: np.repeat(x, size, axis),
          lambda s: args(thin(s), axis=s.axis, size=s.length)),
    rearranges("nd.depth_to_space", depth_to_space, blocks, block_size=2).on(*MATRICES),
    rearranges("nd.depth_to_space", depth_to_space, images(4, 1, 1), block_size=2).named("batch").on(*VECTOR),
    rearranges("nd.space_to_depth", space_to_depth, image, block_size=2).on(*MATRICES),
    rearranges("nd.space_to_depth", space_to_depth, images(1, 2, 2), block_size=2).named("batch").on(*VECTOR),
    rearranges("nd.diag", np.diagonal).on("square").with_gradient(lambda head, x: diagonal_matrix(head, *x.shape)),
    gives("nd.diag", lambda x, k: np.diagonal(x, k), far_diagonal).named("offset").on(*MATRICES[1:]),
    rearranges("nd.diag", lambda x: diagonal_matrix(x, x.size, x.size), lambda s: args(s.tensor(shape=s.shape[1:])))
        .named("build").on("square").with_gradient(lambda head, x: np.diagonal(head)),
]  # fmt: skip
