"""Reductions, on values that sum exactly, with needles past each limit that decide the answer.

In the mode `every` there are none, and each element counts.
"""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from largetensor.cases.kinds import args, at_the_end, computes, evenly, gives
from largetensor.cases.layouts import AXES, LONG_AXIS, SizedLayout
from largetensor.cases.records import Arguments, Record
from largetensor.cases.tensors import BITS, DIGITS, LOGITS, LOUD, SIGNED, TOWERING, Between, OneOf, Tensor, loud
from largetensor.libraries.torch.catalog.kinds import and_not_contiguous, finds, over_all, reduces, with_keyword
from largetensor.oracle.folded import Folded
from largetensor.oracle.formulas import Array, cut, histogram, variance
from largetensor.oracle.functions import moveaxis, one_hot

DEEP = Between(-1, 1, lambda length: -loud(length))
SIGNS = OneOf((1, -1), lambda length: 2)
#: One long row, two, two long columns, and many short rows and columns. The rarer operators take these.
FEW = ("vector", "long-last", "long-first", "square", "square-across", "long-first-across")


def length_of(x: Array, dim: int | None = None) -> Array:
    return np.sqrt(np.sum(x * x, dim))


def spread_of(x: Array, dim: int | None = None) -> Array:
    """With Bessel's correction, as PyTorch has it."""
    count = x.size if dim is None else x.shape[dim]
    return variance(x, dim) * (count / (count - 1))


def deviation_of(x: Array, dim: int | None = None) -> Array:
    return np.sqrt(spread_of(x, dim))


def log_of_sum(x: Array, dim: int) -> Array:
    top = np.max(x, dim, keepdims=True).untracked()
    return np.log(np.sum(np.exp(x - top), dim)) + np.squeeze(top, dim)


def extreme(op: str, reference: Callable, values: Between) -> Record:
    """Elements that tie for it share the gradient."""

    def gradient(head: Array, x: Array, dim: int | None = None) -> Array:
        ties = x == reference(x, dim, keepdims=True)
        return (head if dim is None else np.expand_dims(head, dim)) * ties / np.sum(ties, dim, keepdims=True)

    return reduces(op, reference, values).with_gradient(gradient)


def extreme_and_where(op: str, reference: Callable, position: Callable, values: Between) -> Record:
    """The first of those that tie gets all of the gradient."""

    def gradient(head: Array, of_the_positions: Array, x: Array, dim: int) -> Array:
        return np.expand_dims(head, dim) * moveaxis(one_hot(position(x, dim), x.shape[dim]), -1, dim)

    record = reduces(op, lambda x, dim: [reference(x, dim), position(x, dim)], values)
    return record.returning(None, "int64").with_gradient(gradient)


def decided_last(op: str, reference: Callable, usual: int) -> Record:
    def arguments(s: SizedLayout) -> Arguments:
        spots = [s.size - 1] if s.size == s.length else [s.scale.limits[0] + 8, s.size - 1]
        return args(replace(s.listed([usual], s.shape, s.dtype), needles=dict.fromkeys(spots, 1 - usual)), s.axis)

    return gives(op, reference, arguments).on(*AXES).returning("bool").typed("bool").otherwise_in("float32")


def counted(s: SizedLayout) -> Tensor:
    """Digits, and the only 0, 8 and 9 past the limits."""
    return replace(s.tensor(DIGITS), needles=dict(zip(s.anchors(s.size)[::-1], (0, 8, 9), strict=False)))


def trapezoid(x: Array, dim: int) -> Array:
    return np.sum(x, dim) - (cut(x, dim, 0) + cut(x, dim, -1)) / 2


SUM, MEAN = reduces("torch.sum", np.sum), reduces("torch.mean", np.mean)
NANSUM, NANMEAN = reduces("torch.nansum", np.sum).on(*FEW), reduces("torch.nanmean", np.mean).on(*FEW)
NORM = with_keyword(reduces("torch.linalg.vector_norm", length_of))
L1 = with_keyword(reduces("torch.linalg.vector_norm", lambda x, dim: np.sum(abs(x), dim), TOWERING, ord=1)).named("l1")
VAR, STD = reduces("torch.var", spread_of).on(*FEW), reduces("torch.std", deviation_of).on(*FEW)
BOTH = [
    reduces("torch.var_mean", lambda x, dim: [spread_of(x, dim), np.mean(x, dim)]).on(*FEW),
    reduces("torch.std_mean", lambda x, dim: [deviation_of(x, dim), np.mean(x, dim)]).on(*FEW),
]
LOGSUMEXP = reduces("torch.logsumexp", log_of_sum, LOGITS).on(*FEW).otherwise_in("float16", "float64")
TRAPEZOID = with_keyword(reduces("torch.trapezoid", trapezoid)).on(*FEW)
LARGEST, SMALLEST = extreme("torch.amax", np.max, Between(-1, 1, loud)), extreme("torch.amin", np.min, DEEP).on(*FEW)
ARGMAX, ARGMIN = finds("torch.argmax", np.argmax), finds("torch.argmin", np.argmin, DEEP).on(*FEW)
# A narrow float holds no needle that would outweigh all the rest.
WHOLE_NORMS = [
    over_all(reduces(f"torch.{name}", length_of)).otherwise_in("float64")
    for name in ("linalg.vector_norm", "norm", "linalg.norm")
]

OPERATORS = and_not_contiguous([
    SUM, MEAN, LARGEST, ARGMAX, NORM, VAR, STD, SMALLEST, ARGMIN,
    extreme_and_where("torch.max", np.max, np.argmax, Between(-1, 1, loud)).on(*AXES),
    extreme_and_where("torch.min", np.min, np.argmin, DEEP).on(*FEW),
    reduces("torch.cumsum", np.cumsum, SIGNED).on(*AXES),
    decided_last("torch.any", np.max, 0),
    decided_last("torch.all", np.min, 1),
    *map(over_all, (SUM, MEAN, VAR, STD, LARGEST.spelt("torch.max"), SMALLEST.spelt("torch.min"))),
    over_all(finds("torch.argmax", lambda x: np.argmax(np.reshape(x, -1), 0))),
    *WHOLE_NORMS,
    L1.on(*LONG_AXIS),
    LOGSUMEXP, NANSUM, NANMEAN, *BOTH, TRAPEZOID,
    reduces("torch.prod", np.prod, SIGNS).on(*FEW),
    with_keyword(reduces("torch.aminmax", lambda x, dim: [np.min(x, dim), np.max(x, dim)])).on(*FEW).forward_only(),
    with_keyword(reduces("torch.diff", np.diff, SIGNED)).on(*FEW),
    gives("torch.count_nonzero", np.sum, lambda s: args(s.tensor(BITS), s.axis)).on(*FEW).returning("int64")
        .in_one_dtype(),
    gives("torch.count_nonzero", np.sum, lambda s: args(s.tensor(BITS))).named("all").returning("int64").in_one_dtype(),
    gives("torch.bincount", lambda x: histogram(x, range(10)), lambda s: args(counted(s))).typed("uint8")
        .returning("int64").otherwise_in("int64"),
    gives("torch.histc", lambda x: histogram(x, range(10)), lambda s: args(counted(s)), bins=10, min=0, max=10)
        .typed("float64").in_one_dtype().with_no_short_cut(),
    gives("torch.histogram", lambda x: [histogram(x, range(10)), Folded.of(range(11))], lambda s: args(counted(s)),
          bins=10, range=(0, 10)).typed("float64").in_one_dtype().with_no_short_cut(),
    computes("torch.trace", lambda x: np.sum(np.diagonal(x)), lambda s: args(s.tensor(shape=(s.length, s.length))))
        .on("square").forward_only().in_one_dtype(),
    computes("torch.dist", lambda x, y: length_of(x - y), lambda s: args(s.tensor(LOUD), s.tensor(DEEP)))
        .on("vector").in_one_dtype(),
    *map(evenly, (SUM, MEAN, NANSUM, NANMEAN, NORM, L1, VAR, STD, *BOTH, LOGSUMEXP, TRAPEZOID, *WHOLE_NORMS[1:])),
    *(at_the_end(record, "vector") for record in (ARGMAX, ARGMIN)),
])  # fmt: skip
