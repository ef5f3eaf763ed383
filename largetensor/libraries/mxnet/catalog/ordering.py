"""Sorting and selecting. MXNet sorts through a 64-bit index for every element, which is what takes the memory."""

from functools import partial

import numpy as np

from largetensor.cases.kinds import (
    Builder,
    along,
    args,
    as_an_index,
    at_the_end,
    finds,
    gives,
    moves,
    reduces,
)
from largetensor.cases.layouts import (
    AXES,
    LAST_AXIS,
    LONG_AXIS,
)
from largetensor.cases.tensors import (
    LOUD,
    SIGNED,
    SPARSE,
)
from largetensor.oracle.algebra import sort
from largetensor.oracle.folded import Folded
from largetensor.oracle.formulas import (
    Array,
    cut,
)
from largetensor.oracle.orders import Selects

#: Along an axis of 2 there are no ties, and so there is one right gradient.
UNTIED_ROWS = ("long-first-across", "long-last-across")


def largest(x: Array, axis: int, k: int) -> Array:
    return cut(np.flip(np.sort(x, axis), axis), axis, slice(k))


def top(count: int | None) -> Builder:
    return lambda s: args(s.tensor(LOUD), axis=s.axis, k=min(s.length, count or s.length), dtype="int64")


def where_sorted(x: Array, axis: int) -> Selects:
    return Selects(x, sort(x, axis), axis)


def where_largest(x: Array, axis: int, k: int) -> Selects:
    return Selects(x, largest(x, axis, k), axis)


def quantile(x: Array, axis: int, share: float) -> Array:
    """Between the two values that are nearest in rank."""
    rank, weight = divmod(share * (x.shape[axis] - 1), 1)
    below, above = (cut(np.sort(x, axis), axis, int(rank) + step) for step in (0, 1))
    return below + weight * (above - below)


SORTED = ("square", "long-first-across", "tall")
CHANNEL = gives("nd.argmax_channel", lambda x: np.argmax(x, 1), lambda s: args(s.tensor(LOUD))).on(*LAST_AXIS)


OPERATORS = [
    moves("nd.sort", np.sort).forward_only(),
    moves("nd.sort", lambda x, axis: np.take_along_axis(x, np.argsort(-x, axis), axis), is_ascend=False)
        .named("descending").on(*UNTIED_ROWS),
    gives("nd.argsort", where_sorted, along, dtype="int64").unnamed().on(*AXES).in_any_rank(),
    gives("nd.topk", where_largest, top(3)).on(*AXES).in_any_rank(),
    gives("nd.topk", where_largest, top(None)).named("count").on(*LONG_AXIS),
    reduces("nd.topk", lambda x, axis: np.max(x, axis, keepdims=True), k=1, ret_typ="value")
        .on("long-last", "long-first", *UNTIED_ROWS),
    gives("nd.topk", lambda x, axis, k: [largest(x, axis, k), where_largest(x, axis, k)], top(3), ret_typ="both")
        .on(*LONG_AXIS, "long-first-across").returning(None, "int64"),
    finds("nd.topk", lambda x, axis: x == np.max(x, axis, keepdims=True), k=1, ret_typ="mask")
        .on("long-last", "long-first", *UNTIED_ROWS),
    CHANNEL,
    moves("np.sort", np.sort).forward_only(),
    gives("np.argsort", where_sorted, along).on(*AXES).returning("int64"),
    gives("np.unique", lambda x: Folded.of(np.unique(x.core)), lambda s: args(s.tensor(SPARSE))),
    reduces("np.percentile", lambda x, axis: np.max(x, axis), q=100).forward_only(),
    *(reduces(op, partial(quantile, share=0.3), SIGNED, q=q).named("inner").on(*SORTED).forward_only().in_one_dtype()
      for op, q in {"np.percentile": 30, "np.quantile": 0.3}.items()),
    reduces("np.median", partial(quantile, share=0.5), SIGNED).on(*SORTED).forward_only().in_one_dtype(),
    at_the_end(as_an_index(CHANNEL), "row"),
    # Left to themselves, these two give their positions as float32.
    at_the_end(as_an_index(finds("nd.topk", lambda x, axis: np.expand_dims(np.argmax(x, axis), axis))), "tall"),
    gives("nd.argsort", where_sorted, along).named("float-positions").on("tall").in_one_dtype(),
]  # fmt: skip
