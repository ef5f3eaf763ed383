"""Splitting and joining. The layout is the whole; the parts are its halves, or are cut at a far position."""

from collections.abc import Callable

import numpy as np

from largetensor.cases.kinds import (
    args,
    moves,
)
from largetensor.cases.layouts import (
    FIRST_AXIS,
    LAST_AXIS,
    LONG_AXIS,
    MATRICES,
    SHORT_AXIS,
    VECTOR,
    SizedLayout,
)
from largetensor.cases.records import Record
from largetensor.cases.tensors import Tensor
from largetensor.oracle.formulas import (
    Array,
    cut,
)

HALVES = moves("np.split", np.split, lambda s: args(s.even(), 2, axis=s.axis)).both_paths()


def halved(axis: int) -> Callable:
    return lambda x, sections: np.split(x, sections, axis)


#: One position near the end of the axis, in each of the forms that take a kernel of their own.
PLACES: dict[str, Callable] = {
    "integer": lambda s: s.length - 2,
    "slice": lambda s: slice(s.length - 2, s.length - 1),
    "array": lambda s: s.listed([s.length - 2]),
}


def edits(op: str, reference: Callable, mode: str, *more: Callable) -> Record:
    record = moves(op, reference, lambda s: args(s.x, PLACES[mode](s), *(each(s) for each in more), axis=s.axis))
    return record.named(mode).on(*LONG_AXIS).forward_only()


def deleted(x: Array, place: object, axis: int) -> Array:
    return np.concatenate([cut(x, axis, slice(-2)), cut(x, axis, slice(-1, None))], axis)


def inserted(x: Array, place: object, value: Array, axis: int) -> Array:
    before, after = np.split(x, [x.shape[axis] - 2], axis)
    return np.concatenate([before, 0 * cut(x, axis, slice(1)) + value, after], axis)


def unequal_parts(s: SizedLayout) -> list[Tensor]:
    """The short one lands past the limits."""
    return [s.x, s.tensor(shape=s.resized(3))]


OPERATORS = [
    HALVES,
    HALVES.typed("int8").named("int8").forward_only(),
    moves("np.split", np.split, lambda s: args(s.x, [s.far], axis=s.axis)).named("at").on(*LONG_AXIS).both_paths(),
    moves("np.hsplit", halved(1), lambda s: args(s.even(), 2)).on(*LAST_AXIS).both_paths(),
    moves("np.vsplit", halved(0), lambda s: args(s.even(), 2)).on(*FIRST_AXIS).both_paths(),
    moves("np.dsplit", halved(2), lambda s: args(s.even().reshape(s.shape[0], 1, -1), 2)).on(*LAST_AXIS).both_paths(),
    moves("np.vstack", lambda parts: np.concatenate(parts), lambda s: args([s.half(), s.half()])).on(*FIRST_AXIS),
    moves("nd.split", lambda x, axis: np.split(x, 2, axis), lambda s: args(s.even(), axis=s.axis), num_outputs=2),
    moves("nd.concat", lambda *parts, dim: np.concatenate(parts, dim),
          lambda s: args(s.half(), s.half(), dim=s.axis)).both_paths(),
    moves("nd.stack", lambda *parts, axis: np.stack(parts, axis),
          lambda s: args(s.half(), s.half(), axis=s.axis)).both_paths(),
    moves("npi.dsplit", lambda x: np.split(x, 2, 2), lambda s: args(s.even().reshape(s.shape[0], 1, -1)),
          indices=(), axis=2, sections=2).on(*LAST_AXIS),
    moves("np.concatenate", lambda parts, axis: np.concatenate(parts, axis),
          lambda s: args([s.half(), s.half()], axis=s.axis)).both_paths(),
    moves("np.stack", np.stack, lambda s: args([s.half(), s.half()], axis=s.axis)).both_paths(),
    *(moves(op, lambda parts: np.concatenate(parts, 1), lambda s: args([s.half(), s.half()])).on(*LAST_AXIS)
      for op in ("np.hstack", "np.column_stack")),
    moves("np.dstack", lambda parts: np.stack(parts, 2), lambda s: args([s.half(), s.half()])).on(*MATRICES),
    moves("nd._internal._rnn_param_concat", lambda *parts: np.concatenate(parts),
          lambda s: args(s.half(), s.half()), dim=0).on(*VECTOR),
    *(edits("np.delete", deleted, mode).on(*SHORT_AXIS) for mode in PLACES),
    *(edits("np.insert", inserted, mode, lambda s: s.listed([126], (1,) * len(s.shape), s.dtype)) for mode in PLACES),
    *(moves(op, reference, arguments).named("unequal").on("long-first").both_paths()
      for op, reference, arguments in (
        ("nd.concat", lambda *parts, dim: np.concatenate(parts, dim), lambda s: args(*unequal_parts(s), dim=s.axis)),
        ("np.concatenate", lambda parts, axis: np.concatenate(parts, axis),
         lambda s: args(unequal_parts(s), axis=s.axis)))),
]  # fmt: skip
