"""Indexing: with a few positions that lie past the limits, and with more indices than the limits."""

import operator
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from largetensor.cases.kinds import (
    Builder,
    args,
    at_the_end,
    gives,
    moves,
)
from largetensor.cases.layouts import (
    FIRST_AXIS,
    LAST_AXIS,
    LONG_AXIS,
    MATRICES,
    PLANAR,
    VECTOR,
    SizedLayout,
)
from largetensor.cases.records import Arguments, Record
from largetensor.cases.tensors import (
    DIGITS,
    POSITIVE,
    SPARSE,
    Tensor,
)
from largetensor.model.sizes import round_up
from largetensor.oracle.expectations import Formula
from largetensor.oracle.folded import Folded
from largetensor.oracle.formulas import (
    Array,
    assigned,
    cut,
    needle_positions,
    picked,
    rows_replaced,
)
from largetensor.oracle.functions import one_hot

GLUON_EMBEDDING = """layer = gluon.nn.Embedding({input_dim}, {output_dim}, dtype={dtype})
layer.weight.data = lambda device: weight
out = layer(x)"""
#: The parts of an axis of a given length that are sliced out: all but one position, a few far ones, and every other.
PARTS = {
    "": lambda n: slice(1, n),
    "far": lambda n: slice(max(0, n - 9), n - 1),
    "step": lambda n: slice(n - 1, None, -2),
}


def key(s: SizedLayout, part: slice | int) -> Any:
    return (*[slice(None)] * s.axis, part) if s.axis else part


def slices(mode: str, part: Callable) -> list[Record]:
    def bounds(s: SizedLayout) -> Arguments:
        wanted = part(s.length)
        steps = {"step": s.along(wanted.step)} if wanted.step else {}
        return args(s.x, begin=s.along(wanted.start), end=s.along(wanted.stop), **steps)

    def overwritten(s: SizedLayout, value: Any) -> Arguments:
        return args(s.x.as_written(), key(s, part(s.length)), value)

    def values(s: SizedLayout) -> Tensor:
        return s.tensor(POSITIVE, s.resized(len(range(s.length)[part(s.length)])))

    records = [
        moves("nd.slice", lambda x, begin, end, step=(None,) * 5: x[tuple(map(slice, begin, end, step))], bounds)
            .both_paths(),
        moves("NDArray.__getitem__", operator.getitem, lambda s: args(s.x, key(s, part(s.length)))),
        moves("NDArray.__setitem__", assigned, lambda s: overwritten(s, values(s))).forward_only(),
    ]  # fmt: skip
    number = moves("NDArray.__setitem__", assigned, lambda s: overwritten(s, 126)).forward_only()
    records = [*(record.named(mode) for record in records), number.named(f"{mode}-scalar".strip("-"))]
    return [record.on(*LONG_AXIS) if mode == "far" else record for record in records]


def embeds(op: str) -> list[Record]:
    def few_rows(s: SizedLayout) -> Arguments:
        return args(s.listed(s.positions), weight=s.x, input_dim=s.shape[0], output_dim=s.shape[1], dtype=s.dtype)

    def many_rows(s: SizedLayout) -> Arguments:
        table = s.tensor(shape=(8, s.shape[1]))
        return args(s.indices(range(8), s.shape[:1]), weight=table, input_dim=8, output_dim=s.shape[1], dtype=s.dtype)

    few, many = (moves(op, lambda x, weight: weight[x], rows) for rows in (few_rows, many_rows))
    return [few.on(*FIRST_AXIS), many.named("many").on("square", "long-first", "tall", "column")]


def few(offset: int = 0) -> Builder:
    return lambda s: args(s.x, s.listed([position + offset * s.length for position in s.positions]), axis=s.axis)


def many(s: SizedLayout) -> Arguments:
    return args(s.tensor(shape=s.resized(min(8, s.length))), s.indices(range(8), (s.length,)), axis=s.axis)


def coordinates(s: SizedLayout) -> Array:
    return np.array(np.unravel_index(s.anchors(s.size), s.shape))


def at_coordinates(s: SizedLayout) -> Arguments:
    return args(s.x, s.listed(coordinates(s).ravel(), coordinates(s).shape))


def flattened(spots: Array, shape: tuple[int, ...]) -> Array:
    return np.ravel_multi_index(spots.dense().astype(int), shape)


def scattered(values: Array, spots: Array, shape: tuple[int, ...]) -> Array:
    return Folded.repeating(np.zeros(1), shape, dict(zip(flattened(spots, shape), values.dense(), strict=True)))


def retyped(indices: Tensor, dtype: str) -> Tensor:
    return replace(indices, pattern=indices.pattern.astype(dtype))


def far_rows(s: SizedLayout) -> Tensor:
    return s.listed(s.positions, (1, len(s.positions)))


def new_rows(s: SizedLayout) -> Tensor:
    return s.tensor(POSITIVE, s.resized(len(s.positions)))


def row_mask(s: SizedLayout) -> Tensor:
    return replace(s.listed([0], s.shape[:1], "bool"), needles=dict.fromkeys(s.positions, 1))


#: Two of every three are kept. With a period of 2, a position that wraps would land on the same value.
MOST = (0, 1, 1)


def with_most_rows(s: SizedLayout) -> Arguments:
    rows = round_up(s.shape[0], len(MOST))
    return args(s.tensor(shape=(rows, s.shape[1])), s.listed(MOST, (rows,), "bool"))


def most_rows(x: Array, mask: Array) -> Array:
    return np.reshape(np.stack([x[1::3], x[2::3]], 1), (-1, x.shape[1]))


def most_positions(x: Array) -> Formula:
    return Formula((x.size // 3 * 2, 1), lambda i: i // 2 * 3 + 1 + i % 2)


ONE_HOT = gives("nd.one_hot", lambda x, depth: 3 + 4 * one_hot(x, depth),
                lambda s: args(s.picks(), depth=s.length, dtype=s.dtype), on_value=7, off_value=3
                ).on(*LAST_AXIS).typed("float32", "int8")  # fmt: skip
PICK = moves("nd.pick", picked, lambda s: args(s.x, s.picks(), axis=s.axis)).on(*PLANAR).in_any_rank()
BOOLEAN_MASK = moves(
    "nd.contrib.boolean_mask",
    lambda x, mask: x[Folded.of(needle_positions(mask)[:, 0])],
    lambda s: args(s.x, row_mask(s)),
)
GET_ONE = (
    moves("NDArray.__getitem__", operator.getitem, lambda s: args(s.x, key(s, s.far))).named("integer").on(*LONG_AXIS)
)
SET_ONE = (
    moves("NDArray.__setitem__", assigned, lambda s: args(s.x.as_written(), key(s, s.far), 126))
    .named("integer")
    .on(*LONG_AXIS)
    .forward_only()
)


OPERATORS = [
    ONE_HOT,
    *embeds("nd.Embedding"),
    *(record.written_as(GLUON_EMBEDDING) for record in embeds("gluon.nn.Embedding")),
    moves("nd.take", lambda x, i, axis: np.take(x, i, axis), few()),
    moves("nd.take", lambda x, i, axis: np.take(x, i, axis), many).named("many").on(*LONG_AXIS),
    moves("nd.take", lambda x, i, axis: np.take(x, i % x.shape[axis], axis), few(-1), mode="wrap").on(*LONG_AXIS),
    moves("nd.take", lambda x, i, axis: np.take(x, i, axis), few(), mode="raise").on(*LONG_AXIS),
    PICK,
    moves("nd.pick", lambda x, i, axis: picked(x, i % x.shape[axis], axis),
          lambda s: args(s.x, s.picks(-s.length), axis=s.axis), mode="wrap").on(*MATRICES),
    *(record for mode, part in PARTS.items() for record in slices(mode, part)),
    GET_ONE,
    moves("NDArray.__getitem__", operator.getitem, lambda s: args(s.x, s.listed(s.positions)))
        .named("array").on(*FIRST_AXIS, *VECTOR),
    SET_ONE,
    moves("nd.slice_axis", lambda x, axis, begin, end: cut(x, axis, slice(begin, end)),
          lambda s: args(s.x, axis=s.axis, begin=1, end=s.length)),
    moves("nd.slice_axis", lambda x, axis, begin, end: cut(x, axis, slice(begin, end)),
          lambda s: args(s.x, axis=s.axis, begin=s.far, end=None)).named("far").on(*LONG_AXIS),
    moves("nd.slice_like", lambda x, y: x[tuple(map(slice, y.shape))],
          lambda s: args(s.x, s.tensor(shape=s.resized(s.length - 1)).as_constant())),
    gives("nd.ravel_multi_index", lambda x: 8 * x[0] + x[1], lambda s: args(s.tensor(DIGITS)), shape=(8, 8))
        .on("long-last"),
    gives("nd.ravel_multi_index", lambda x, shape: x[0] * shape[1] + x[1],
          lambda s: args(s.listed(coordinates(s).ravel(), coordinates(s).shape), shape=s.shape))
        .named("far").on(*MATRICES).typed("int64"),
    gives("nd.unravel_index", lambda x: np.stack([x // 3, x % 3]), lambda s: args(s.tensor(DIGITS, s.shape[1:])),
          shape=(3, 3)).on("long-last"),
    gives("nd.unravel_index", lambda x, shape: Folded.of(np.unravel_index(x.dense().astype(int), shape)),
          lambda s: args(s.listed(s.anchors(s.size)), shape=s.shape)).named("far").on(*MATRICES).typed("int64"),
    moves("nd.contrib.index_copy", rows_replaced,
          lambda s: args(s.x, s.listed(s.positions[1:]), s.tensor(shape=s.resized(len(s.positions) - 1))))
        .on(*FIRST_AXIS),
    moves("np.take", lambda x, i, axis: np.take(x, i, axis), few()),
    gives("nd.batch_take", lambda x, i: picked(x, i, 1), lambda s: args(s.x, retyped(s.picks(), "int32")))
        .on("square", "long-first-across", "tall-across"),
    gives("nd.fill_element_0index", lambda x, new, i: x + one_hot(i, x.shape[1]) * (new[:, None] - x),
          lambda s: args(s.x, s.tensor(POSITIVE, s.others), retyped(s.picks(), s.dtype))).on(*LAST_AXIS),
    gives("nd.onehot_encode", lambda i, out: one_hot(i, out.shape[1]),
          lambda s: args(retyped(s.picks(), s.dtype), s.x.as_written())).on(*LAST_AXIS),
    moves("nd.gather_nd", lambda x, rows: x[rows[0]], lambda s: args(s.x, far_rows(s))).on(*FIRST_AXIS, *VECTOR),
    moves("nd.gather_nd", lambda x, spots: Folded.of(x.at(flattened(spots, x.shape))), at_coordinates)
        .named("coordinates").on(*MATRICES).in_any_rank()
        .with_gradient(lambda head, x, spots: scattered(head, spots, x.shape)),
    moves("nd.scatter_nd", scattered,
          lambda s: args(s.tensor(POSITIVE, coordinates(s).shape[1:]), at_coordinates(s).positional[1], shape=s.shape))
        .named("coordinates").on(*MATRICES).in_any_rank().forward_only(),
    moves("nd.scatter_nd", lambda new, rows, shape: rows_replaced(Folded.zeros(shape), rows[0], new),
          lambda s: args(new_rows(s), far_rows(s), shape=s.shape)).on(*FIRST_AXIS),
    moves("npx.index_update", lambda x, rows, new: rows_replaced(x, rows[0], new),
          lambda s: args(s.x, far_rows(s), new_rows(s))).on(*FIRST_AXIS).typed("float32"),
    moves("npx.index_add", lambda x, rows, new: x + rows_replaced(Folded.zeros(x.shape), rows[0], new),
          lambda s: args(s.x, far_rows(s), new_rows(s))).on(*FIRST_AXIS).typed("float32"),
    moves("NDArray.__setitem__", rows_replaced, lambda s: args(s.x.as_written(), s.listed(s.positions), new_rows(s)))
        .named("array").on(*FIRST_AXIS).forward_only(),
    moves("np.ndarray.__getitem__", operator.getitem, lambda s: args(s.x, key(s, PARTS["far"](s.length))))
        .named("far").on(*LONG_AXIS),
    moves("npi.advanced_indexing", operator.getitem, lambda s: args(s.x, s.listed(s.positions))).on(*FIRST_AXIS),
    moves("npi.advanced_indexing_multiple", lambda x, rows: x[rows[0]], lambda s: args(s.x, far_rows(s)))
        .on(*FIRST_AXIS),
    BOOLEAN_MASK.on(*FIRST_AXIS),
    moves("np.ndarray.__setitem__", lambda x, mask, value: np.where(mask[:, None], value, x),
          lambda s: args(s.x.as_written(), row_mask(s), 126)).named("mask-scalar").on(*FIRST_AXIS).forward_only(),
    moves("np.ndarray.__setitem__", lambda x, mask, new: rows_replaced(x, Folded.of(needle_positions(mask)[:, 0]), new),
          lambda s: args(s.x.as_written(), row_mask(s), new_rows(s))).named("mask").on(*FIRST_AXIS).forward_only(),
    gives("npx.nonzero", lambda x: Folded.of(needle_positions(x)), lambda s: args(s.tensor(SPARSE)))
        .on(*VECTOR, *MATRICES).returning("int64"),
    *(at_the_end(record, "row") for record in (ONE_HOT, PICK)),
    *(at_the_end(record, "vector") for record in (GET_ONE, SET_ONE)),
    at_the_end(GET_ONE.spelt("np.ndarray.__getitem__"), "vector"),
    # Positions in a plain list are for MXNet to convert.
    *(moves(op, lambda x, rows: x[Folded.of(rows)], lambda s: args(s.x, s.to_the_very_end().positions))
      .named("list").on("vector", "long-first").forward_only()
      for op in ("NDArray.__getitem__", "np.ndarray.__getitem__")),
    BOOLEAN_MASK.spelt("np.ndarray.__getitem__").named("mask").on("vector", "square-across").forward_only(),
    moves("nd.contrib.boolean_mask", most_rows, with_most_rows).named("most").on("square-across", "long-first"),
    gives("npx.nonzero", most_positions, lambda s: args(s.listed(MOST, (round_up(s.size, 3),), s.dtype)))
        .named("most").returning("int64"),
]  # fmt: skip
