"""Views, copies in another order, splitting and joining. A view is read in place, through its own strides."""

from collections.abc import Callable
from typing import Any

import numpy as np

from largetensor.cases.kinds import args, moves, rearranges
from largetensor.cases.layouts import FIRST_AXIS, LAST_AXIS, LONG_AXIS, MATRICES, VECTOR, SizedLayout
from largetensor.cases.records import Arguments, Record
from largetensor.cases.tensors import Tensor
from largetensor.libraries.torch.catalog.kinds import F, and_not_contiguous, shifts
from largetensor.oracle.formulas import Array, cut, depth_to_space, diagonal_matrix, space_to_depth, triangle

#: A view runs no kernel, so these will do for one.
OF_A_VIEW = ("square", "long-last", "long-first")
SOME = ("vector", "square", "square-across", "long-first")


def views(op: str, reference: Callable, arguments: Callable[[SizedLayout], Arguments], **options: Any) -> Record:
    return moves(op, reference, arguments, **options).on(*OF_A_VIEW).otherwise_in("bfloat16")


def whole(s: SizedLayout) -> Arguments:
    return args(s.x)


def halves(s: SizedLayout) -> Arguments:
    return args([s.half(), s.half()])


def thin(s: SizedLayout) -> Tensor:
    return s.tensor(shape=s.resized(1))


def far_diagonal(s: SizedLayout) -> int:
    return (s.length - 9) * (1 if s.axis else -1)


def triangles(op: str, mask: Callable) -> list[Record]:
    """Of a long matrix, cut far from its corner, and of a batch of small ones."""
    far = rearranges(op, lambda x, k: x * mask(*x.shape, k), lambda s: args(s.x, far_diagonal(s)))
    batch = rearranges(op, lambda x: x * mask(2, 2, 0), lambda s: args(s.x.reshape(-1, 2, 2)))
    return [far.on(*MATRICES[1:]), batch.named("batch").on(*VECTOR)]


def pads(mode: str, numpys: Any) -> list[Record]:
    """An image, and a signal."""

    def reference(x: Array, pad: tuple[int, ...]) -> Array:
        return np.pad(x, [(0, 0), (0, 0), *[(1, 1)] * (len(pad) // 2)], numpys)

    record = moves(F + "pad", reference, lambda s: args(s.x.reshape(1, 1, *s.shape), (1, 1) * len(s.shape)), mode=mode)
    return [record.on("square", "vector", "long-first").typed("float32")]


def picked_diagonal(op: str) -> Record:
    record = rearranges(op, np.diagonal).on("square")
    return record.with_gradient(lambda head, x: diagonal_matrix(head, *x.shape))


def made_diagonal(op: str) -> Record:
    record = rearranges(op, lambda x: diagonal_matrix(x, x.size, x.size), lambda s: args(s.tensor(shape=s.shape[1:])))
    return record.on("square").with_gradient(lambda head, x: np.diagonal(head))


OPERATORS = and_not_contiguous([
    moves("torch.cat", np.concatenate, lambda s: args([s.half(), s.half()], s.axis)),
    moves("torch.stack", np.stack, lambda s: args([s.half(), s.half()], s.axis)).on(*SOME),
    views("torch.reshape", lambda x, shape: np.reshape(x, shape), lambda s: args(s.x, s.shape[::-1])),
    views("torch.Tensor.view", lambda x, shape: np.reshape(x, shape), lambda s: args(s.x, s.shape[::-1])),
    views("torch.transpose", np.swapaxes, lambda s: args(s.x, 0, 1)),
    views("torch.permute", np.transpose, lambda s: args(s.x, (1, 0))),
    rearranges("torch.Tensor.contiguous", np.transpose).written_as("x = x.permute(1, 0)\nout = {call}")
        .named("transposing").on(*OF_A_VIEW, "tall"),
    views("torch.unsqueeze", np.expand_dims, lambda s: args(s.x, s.axis)),
    views("torch.squeeze", np.squeeze, lambda s: args(s.x.reshape(1, *s.shape), 0)),
    views("torch.flatten", lambda x: np.reshape(x, -1), whole),
    views("torch.Tensor.expand", np.broadcast_to, lambda s: args(thin(s), s.shape)),
    views("torch.split", lambda x, size, dim: np.split(x, [size], dim), lambda s: args(s.x, s.far, s.axis)),
    views("torch.chunk", np.split, lambda s: args(s.even(), 2, s.axis)),
    views("torch.narrow", lambda x, dim, start, length: cut(x, dim, slice(start, None)),
          lambda s: args(s.x, s.axis, 1, s.length - 1)),
    views("torch.select", cut, lambda s: args(s.x, s.axis, s.length - 1)),
    views("torch.unbind", lambda x, dim: [cut(x, dim, 0), cut(x, dim, 1)], lambda s: args(s.x, 1 - s.axis))
        .on("long-last", "long-first"),
    shifts("torch.Tensor.repeat", np.tile, lambda s: args(s.half(), s.along(2, 1))).on(*SOME),
    shifts("torch.tile", np.tile, lambda s: args(thin(s), s.along(s.length, 1))).on(*LONG_AXIS),
    shifts("torch.repeat_interleave", np.repeat, lambda s: args(s.half(), 2, s.axis)).on(*SOME),
    shifts("torch.flip", np.flip, lambda s: args(s.x, (s.axis,))),
    shifts("torch.roll", np.roll, lambda s: args(s.x, 1, s.axis)).on(*SOME),
    shifts("torch.roll", np.roll, lambda s: args(s.x, s.far, s.axis)).named("far").on("vector", "long-last"),
    *pads("constant", "constant"),
    *pads("reflect", "reflect"),
    *pads("replicate", "edge"),
    *triangles("torch.tril", triangle),
    *triangles("torch.triu", lambda rows, columns, k: 1 - triangle(rows, columns, k - 1)),
    views("torch.t", np.transpose, whole),
    views("torch.movedim", np.moveaxis, lambda s: args(s.x, 0, 1)),
    views("torch.ravel", lambda x: np.reshape(x, -1), whole),
    views("torch.unflatten", lambda x, dim, shape: np.reshape(x, shape), lambda s: args(s.x.reshape(-1), 0, s.shape)),
    views("torch.broadcast_to", np.broadcast_to, lambda s: args(thin(s), s.shape)),
    views("torch.Tensor.expand_as", lambda x, y: np.broadcast_to(x, y.shape),
          lambda s: args(thin(s), s.x.as_constant())),
    *(views(f"torch.Tensor.{name}_as", lambda x, y: np.reshape(x, y.shape),
            lambda s: args(s.x, s.tensor(shape=s.shape[::-1]).as_constant())) for name in ("view", "reshape")),
    views("torch.tensor_split", np.split, lambda s: args(s.x, [s.far], s.axis)),
    views("torch.hsplit", lambda x, parts: np.split(x, parts, 1), lambda s: args(s.even(), 2))
        .on("square", "long-last"),
    views("torch.vsplit", lambda x, parts: np.split(x, parts, 0), lambda s: args(s.even(), 2)).on("long-first"),
    views("torch.atleast_2d", lambda x: x[None], whole).on(*VECTOR),
    views("torch.atleast_3d", lambda x: x[:, :, None], whole),
    moves("torch.narrow_copy", lambda x, dim, start, length: cut(x, dim, slice(start, None)),
          lambda s: args(s.x, s.axis, 1, s.length - 1)).on(*OF_A_VIEW).forward_only(),
    moves("torch.vstack", lambda parts: np.concatenate(parts), halves).on(*FIRST_AXIS[:2]),
    *(moves(op, lambda parts: np.concatenate(parts, 1), halves).on(*LAST_AXIS[:2])
      for op in ("torch.hstack", "torch.column_stack")),
    moves("torch.dstack", lambda parts: np.stack(parts, 2), halves).on(*MATRICES[:2]),
    rearranges("torch.fliplr", lambda x: np.flip(x, 1)).on(*OF_A_VIEW),
    rearranges("torch.flipud", lambda x: np.flip(x, 0)).on(*OF_A_VIEW),
    rearranges("torch.rot90", lambda x: np.transpose(np.flip(x, 1))).on(*OF_A_VIEW),
    picked_diagonal("torch.diagonal"),
    picked_diagonal("torch.diag"),
    made_diagonal("torch.diag_embed"),
    made_diagonal("torch.diagflat"),
    rearranges(F + "pixel_shuffle", depth_to_space, lambda s: args(s.tensor(shape=(1, 4, *s.blocked()))),
               upscale_factor=2).on(*OF_A_VIEW),
    rearranges(F + "pixel_unshuffle", space_to_depth,
               lambda s: args(s.tensor(shape=(1, 1, *(2 * length for length in s.blocked())))), downscale_factor=2)
        .on(*OF_A_VIEW),
])  # fmt: skip
