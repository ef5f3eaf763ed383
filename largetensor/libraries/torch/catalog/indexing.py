"""Indexing: with a few positions that lie past the limits, and with more indices than the limits."""

import operator
from dataclasses import replace
from typing import Any

import numpy as np

from largetensor.cases.kinds import args, at_the_end, gives, moves
from largetensor.cases.layouts import FIRST_AXIS, LAST_AXIS, LONG_AXIS, MATRICES, VECTOR, SizedLayout
from largetensor.cases.records import Arguments
from largetensor.cases.tensors import POSITIVE, SPARSE, Tensor
from largetensor.libraries.torch.catalog.kinds import F, and_not_contiguous
from largetensor.oracle.folded import Folded
from largetensor.oracle.formulas import Array, assigned, needle_positions, rows_replaced
from largetensor.oracle.functions import moveaxis, one_hot

ROWS = FIRST_AXIS[:2]
MATRIX = ("square", "long-last", "long-first", "square-across", "long-first-across")


def key(s: SizedLayout, part: slice | int) -> Any:
    return (*[slice(None)] * s.axis, part) if s.axis else part


def far(s: SizedLayout) -> Tensor:
    return s.listed(s.to_the_very_end().positions)


def new_rows(s: SizedLayout) -> Tensor:
    return s.tensor(POSITIVE, s.resized(len(s.positions)))


def one_in_each_row(s: SizedLayout) -> Tensor:
    return s.picks().reshape(*s.resized(1))


def many(s: SizedLayout) -> Arguments:
    return args(s.tensor(shape=s.resized(min(8, s.length))), s.axis, s.indices(range(8), (s.length,)))


def gathered(x: Array, dim: int, index: Array) -> Array:
    return np.take_along_axis(x, index, dim)


def chosen(x: Array, dim: int, index: Array) -> Array:
    return moveaxis(one_hot(np.squeeze(index, dim), x.shape[dim]), -1, dim)


def scattering(s: SizedLayout) -> Arguments:
    """Of two rows the second gets the very last position, where a head gradient has a needle."""
    places = one_in_each_row(s.to_the_very_end())
    places = replace(places, pattern=places.pattern[1::-1].copy()) if places.size == 2 else places
    return args(s.x, s.axis, places, s.tensor(POSITIVE, s.resized(1)))


def added_rows(x: Array, dim: int, rows: Array, new: Array) -> Array:
    return x + rows_replaced(Folded.zeros(x.shape), rows, new)


def filled_rows(x: Array, dim: int, rows: Array, value: float) -> Array:
    is_chosen: Array = one_hot(rows, x.shape[0])
    return np.where(np.sum(is_chosen, 0)[:, None], value, x)


def mask_of_needles(s: SizedLayout) -> Tensor:
    return replace(s.listed([0], s.shape, "bool"), needles=dict.fromkeys(s.anchors(s.size), 1))


def masked(x: Array, mask: Array) -> Array:
    return x[Folded.of(needle_positions(mask)[:, 0])]


def many_rows(s: SizedLayout) -> Arguments:
    return args(s.indices(range(8), s.shape[:1]), s.tensor(shape=(8, s.shape[1])))


GET = "torch.Tensor.__getitem__"
SET = "torch.Tensor.__setitem__"
GATHER = moves("torch.gather", gathered, lambda s: args(s.x, s.axis, one_in_each_row(s))).on(*MATRIX)

OPERATORS = and_not_contiguous([
    moves(GET, operator.getitem, lambda s: args(s.x, far(s))).named("tensor").on(*FIRST_AXIS, *VECTOR),
    moves(GET, operator.getitem, lambda s: args(s.x, key(s, slice(1, None)))).named("slice").on(*LONG_AXIS),
    moves(GET, operator.getitem, lambda s: args(s.x, key(s, slice(1, None, 2)))).named("step").on(*LONG_AXIS),
    moves(GET, operator.getitem, lambda s: args(s.x, key(s, s.length - 1))).named("integer").on(*LONG_AXIS),
    moves(GET, masked, lambda s: args(s.x, mask_of_needles(s))).named("mask").on(*VECTOR),
    moves(GET, operator.getitem, lambda s: args(*many_rows(s).positional[::-1])).named("many").on("square", "column"),
    moves(SET, assigned, lambda s: args(s.x.as_written(), key(s, slice(1, None)), 126)).named("slice")
        .on(*LONG_AXIS).forward_only(),
    moves(SET, rows_replaced, lambda s: args(s.x.as_written(), far(s), new_rows(s))).named("tensor")
        .on(*ROWS).forward_only(),
    moves(F + "embedding", lambda x, y: y[x], lambda s: args(far(s), s.x)).on(*FIRST_AXIS),
    moves(F + "embedding", lambda x, y: y[x], many_rows).named("many").on("square", "long-first", "column"),
    moves("torch.index_select", lambda x, dim, i: np.take(x, i, dim), lambda s: args(s.x, s.axis, far(s))),
    moves("torch.index_select", lambda x, dim, i: np.take(x, i, dim), many).named("many").on(*LONG_AXIS),
    GATHER,
    at_the_end(GATHER, "row"),
    moves("torch.gather", gathered, lambda s: args(s.tensor(shape=(8,)), 0, s.indices(range(8))))
        .named("many").on(*VECTOR),
    moves("torch.masked_fill", lambda x, mask, value: np.where(mask, value, x),
          lambda s: args(s.x, s.indices((0, 1), dtype="bool"), 126)).on(*VECTOR, *MATRICES),
    moves("torch.scatter", lambda x, dim, i, new: x + chosen(x, dim, i) * (new - x), scattering).on(*MATRIX),
    moves("torch.scatter_add", lambda x, dim, i, new: x + chosen(x, dim, i) * new, scattering).on(*MATRIX)
        .typed("float32"),
    moves("torch.scatter_reduce", lambda x, dim, i, new: x + chosen(x, dim, i) * new, scattering, reduce="sum")
        .on("square", "long-last").typed("float32"),
    moves("torch.index_add", added_rows, lambda s: args(s.x, 0, far(s), new_rows(s))).on(*ROWS).typed("float32"),
    moves("torch.index_copy", lambda x, dim, rows, new: rows_replaced(x, rows, new),
          lambda s: args(s.x, 0, far(s), new_rows(s))).on(*ROWS),
    moves("torch.index_put", lambda x, rows, new: rows_replaced(x, rows[0], new),
          lambda s: args(s.x, [far(s)], new_rows(s))).on(*ROWS),
    moves("torch.index_fill", filled_rows, lambda s: args(s.x, 0, far(s), 126)).on(*ROWS),
    gives("torch.nonzero", lambda x: Folded.of(needle_positions(x)), lambda s: args(s.tensor(SPARSE)))
        .on(*VECTOR, *MATRICES).returning("int64"),
    gives("torch.argwhere", lambda x: Folded.of(needle_positions(x)), lambda s: args(s.tensor(SPARSE)))
        .returning("int64"),
    moves("torch.masked_select", masked, lambda s: args(s.x, mask_of_needles(s))).on(*VECTOR),
    moves("torch.take", operator.getitem, lambda s: args(s.x, far(s))).on(*VECTOR),
    moves("torch.take_along_dim", np.take_along_axis, lambda s: args(s.x, one_in_each_row(s), s.axis)).on(*MATRIX[:3]),
    gives(F + "one_hot", one_hot, lambda s: args(s.picks(), s.length)).on(*LAST_AXIS).returning("int64"),
    moves(F + "embedding_bag", lambda x, y: np.sum(y[x], 1), lambda s: args(far(s).reshape(1, -1), s.x), mode="sum")
        .on(*ROWS).typed("float32").otherwise_in("float64"),
])  # fmt: skip
