"""Reductions, on values that sum exactly, with needles past each limit that decide the answer.

In the modes `every` and `exact` there are none, and each element counts.
"""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from largetensor.cases.kinds import (
    args,
    as_an_index,
    at_the_end,
    computes,
    evenly,
    exactly,
    finds,
    gives,
    in_np,
    over_all,
    reduces,
    whole,
)
from largetensor.cases.layouts import (
    AXES,
    VECTOR,
    SizedLayout,
)
from largetensor.cases.records import Arguments, Record
from largetensor.cases.tensors import (
    BITS,
    DIGITS,
    LOUD,
    SIGNED,
    TOWERING,
    ZEROS,
    Between,
    OneOf,
    Tensor,
    Values,
    loud,
)
from largetensor.oracle.folded import Folded
from largetensor.oracle.formulas import (
    histogram,
    variance,
)

DEEP = Between(-1, 1, lambda length: -loud(length))
SIGNS = OneOf((1, -1), lambda length: 2)

SUM, MEAN = reduces("nd.sum", np.sum).both_paths(), reduces("nd.mean", np.mean).both_paths()
SHARED = [SUM, reduces("nd.prod", np.prod, SIGNS), MEAN, reduces("nd.min", np.min, DEEP), reduces("nd.max", np.max)]
NANSUM, NANPROD = reduces("nd.nansum", np.sum), reduces("nd.nanprod", np.prod, SIGNS)
AVERAGE = reduces("np.average", np.mean)
SUMS = [SUM, MEAN, in_np(SUM), in_np(MEAN), NANSUM, AVERAGE]
L1 = reduces("nd.norm", lambda x, axis: np.sum(abs(x), axis), TOWERING, ord=1).named("l1")
SPREADS = [
    reduces("np.var", variance).forward_only(),
    reduces("np.std", lambda x, axis: np.sqrt(variance(x, axis))).forward_only(),
    computes("nd.moments", lambda x, axes: [np.mean(x, axes), variance(x, axes)],
             lambda s: args(s.tensor(LOUD), axes=(s.axis,))),
]  # fmt: skip
NORM = reduces("nd.norm", lambda x, axis=None: np.sqrt(np.sum(x * x, axis)))
REDUCTIONS = [*SHARED, NORM, *map(in_np, SHARED), NORM.spelt("np.linalg.norm")]
POSITIONS = [finds("nd.argmax", np.argmax), finds("nd.argmin", np.argmin, DEEP)]


def decided_last(op: str, reference: Callable, usual: int) -> Record:
    def arguments(s: SizedLayout) -> Arguments:
        # A single row can be decided only once.
        spots = [s.size - 1] if s.size == s.length else [s.scale.limits[0] + 8, s.size - 1]
        return args(replace(s.listed([usual], s.shape, s.dtype), needles=dict.fromkeys(spots, 1 - usual)), axis=s.axis)

    return gives(op, reference, arguments).on(*AXES).returning("bool")


def multiplied_evenly(op: str) -> Record:
    """Every factor is a little over 1, so that a row's product is near e."""
    return evenly(computes(op, np.prod, lambda s: args(s.tensor(Between(1, 1 + 2 / s.length)), axis=s.axis)))


def on_the_diagonal(s: SizedLayout) -> Arguments:
    spots = [min(anchor // s.length + 1, s.length - 1) * (s.length + 1) for anchor in s.anchors(s.length**2)]
    return args(replace(s.tensor(ZEROS, (s.length, s.length)), needles={at: 2**rank for rank, at in enumerate(spots)}))


def counted(s: SizedLayout) -> Tensor:
    """Digits, and the only 0, 8 and 9 past the limits."""
    return replace(s.tensor(DIGITS), needles=dict(zip(s.anchors(s.size)[::-1], (0, 8, 9), strict=False)))


def skipping(op: str, reference: Callable, neutral: float, values: Values) -> Record:
    """One value of each period is NaN."""

    def arguments(s: SizedLayout) -> Arguments:
        x = s.tensor(values)
        return args(replace(x, pattern=np.append(x.pattern[1:], np.nan).astype(x.dtype)), axis=s.axis)

    record = computes(op, lambda x, axis: reference(np.where(np.isnan(x), neutral, x), axis), arguments)
    return record.named("nan").on("long-last", "square-across")


OPERATORS = [
    *REDUCTIONS,
    *map(over_all, REDUCTIONS),
    L1,
    *POSITIONS,
    *(in_np(record).returning("int64") for record in POSITIONS),
    *(NANSUM, NANPROD, AVERAGE, *SPREADS),
    *(evenly(record) for record in (SUM, MEAN, in_np(SUM), NANSUM, AVERAGE)),
    # Left to itself, this one answers in float32.
    evenly(reduces("np.mean", lambda x, axis: np.mean(x, axis), dtype="float64").unnamed()).in_one_dtype(),
    *(evenly(record) for record in (NORM, NORM.spelt("np.linalg.norm"), L1, *SPREADS)),
    *(exactly(record) for record in SUMS),
    *(exactly(over_all(record)) for record in (SUM, MEAN, in_np(SUM), in_np(MEAN))),
    *(multiplied_evenly(op) for op in ("nd.prod", "np.prod", "nd.nanprod")),
    decided_last("np.any", np.max, 0),
    decided_last("np.all", np.min, 1),
    computes("np.trace", lambda x: np.sum(np.diagonal(x)), lambda s: args(s.tensor(shape=(s.length, s.length))))
        .on("square").forward_only().in_one_dtype(),
    # A narrow dtype cannot add up 2^16 terms, so for the others the diagonal has a needle past each limit.
    computes("np.trace", lambda x: np.sum(np.diagonal(x)), on_the_diagonal).named("needles").on("square")
        .forward_only(),
    reduces("np.cumsum", np.cumsum, SIGNED),
    reduces("np.diff", np.diff, SIGNED),
    computes("np.ediff1d", lambda x: np.diff(x), whole).on(*VECTOR),
    gives("np.bincount", lambda x: histogram(x, range(10)), lambda s: args(counted(s))).typed("int32")
        .otherwise_in("int64"),
    gives("nd.histogram", lambda x: [histogram(x, range(10)), Folded.of(range(11))], lambda s: args(counted(s)),
          bins=10, range=(0, 10)).returning("int64"),
    *(at_the_end(as_an_index(record), "vector") for record in POSITIONS),
    *(at_the_end(in_np(record).returning("int64"), "vector") for record in POSITIONS),
    skipping("nd.nansum", np.sum, 0, LOUD),
    skipping("nd.nanprod", np.prod, 1, SIGNS),
    # Each count passes 2^31.
    gives("np.bincount", lambda x: histogram(x, range(2)), lambda s: args(s.tensor(BITS))).named("two-bins")
        .typed("int32").in_one_dtype(),
]  # fmt: skip
