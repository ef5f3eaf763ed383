"""Splitting and joining. The layout is the whole; the parts are its halves, or are cut at a far position."""

from collections.abc import Callable

import numpy as np

from largetensor.cases.kinds import args, moves
from largetensor.cases.layouts import FIRST_AXIS, LAST_AXIS, LONG_AXIS

HALVES = moves("np.split", np.split, lambda s: args(s.even(), 2, axis=s.axis)).both_paths()


def halved(axis: int) -> Callable:
    return lambda x, sections: np.split(x, sections, axis)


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
]  # fmt: skip
