"""Comparisons, on few enough values that ties are common, and choices between two values."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from largetensor.cases.kinds import (
    Builder,
    args,
    binary,
    elementwise,
    gives,
    rearranges,
    stepwise,
)
from largetensor.cases.layouts import (
    MATRICES,
    VECTOR,
    SizedLayout,
)
from largetensor.cases.records import Arguments, Record
from largetensor.cases.tensors import (
    BITS,
    FLOATS,
    SIGNED,
    UNTIED,
    Between,
    OneOf,
)
from largetensor.oracle.formulas import (
    Array,
)

FEW = OneOf(range(3))
#: Each test of finiteness finds some of these, and not others.
ODD = OneOf((1, np.nan, np.inf, -2, -np.inf))


def compares(dunder: str, reference: np.ufunc) -> list[Record]:
    record = stepwise(f"NDArray.__{dunder}__", reference, FEW, FEW)
    internal = record.spelt(f"nd._internal._{reference.__name__.replace('less', 'lesser')}")
    return [*binary(record, 1), *binary(record.spelt(f"np.{reference.__name__}").returning("bool"), 1), internal]


def chooses(op: str, reference: Callable) -> Record:
    """The second operand keeps to the middle of the first one's range, so that each of its values is chosen often."""
    return elementwise(op, reference, SIGNED, Between(UNTIED.low / 4, UNTIED.high / 4))


def where(mode: str, *choices: float | None) -> Record:
    def arguments(s: SizedLayout) -> Arguments:
        return args(s.tensor(BITS, dtype="bool").as_constant(), *(each or s.tensor() for each in choices))

    return rearranges("np.where", lambda c, x, y: np.where(c, x, y), arguments).named(mode).on(*VECTOR)


def spoilt(value: float) -> Builder:
    """Ones, but for the last element."""
    return lambda s: args(replace(s.listed([1], s.shape, s.dtype), needles={s.size - 1: value}))


def all_finite(x: Array) -> Array:
    return np.min(np.isfinite(x))


def by_element(s: SizedLayout) -> Arguments:
    return args(s.tensor(BITS).as_constant(), s.tensor(), s.tensor())


def by_row(s: SizedLayout) -> Arguments:
    return args(s.listed([1, 0, 0], s.shape[:1], s.dtype), s.tensor(), s.tensor())


OPERATORS = [
    *compares("eq", np.equal),
    *compares("ne", np.not_equal),
    *compares("lt", np.less),
    *compares("le", np.less_equal),
    *compares("gt", np.greater),
    *compares("ge", np.greater_equal),
    rearranges("nd.where", lambda c, x, y: np.where(c, x, y), by_element).on(*VECTOR),
    rearranges("nd.where", lambda c, x, y: np.where(c[:, None], x, y), by_row).on(*MATRICES).named("by-row"),
    *(where("", None, None), where("scalar", None, 5), where("reflected", 5, None)),
    where("scalars", 3, 5).returning("float32"),
    *binary(chooses("nd.maximum", np.maximum), 0.3),
    *binary(chooses("nd.minimum", np.minimum), 0.3),
    *(chooses("np.maximum", np.maximum), chooses("nd._internal._maximum", np.maximum)),
    *(chooses("np.minimum", np.minimum), chooses("nd._internal._minimum", np.minimum)),
    *binary(chooses("np.fmax", np.fmax), 0.3),
    *binary(chooses("np.fmin", np.fmin), 0.3),
    *(stepwise(f"np.{f.__name__}", f, ODD) for f in (np.isnan, np.isinf, np.isfinite, np.isposinf, np.isneginf)),
    stepwise("np.nan_to_num", lambda x: np.nan_to_num(x, nan=3, posinf=4, neginf=5), ODD, nan=3, posinf=4, neginf=5),
    gives("nd.all_finite", all_finite, spoilt(np.inf)).returning("float32").otherwise_in(*FLOATS),
    gives("nd.multi_all_finite", all_finite, spoilt(np.inf), num_arrays=1).returning("float32").otherwise_in(*FLOATS),
    gives("nd.contrib.allclose", lambda x, y: np.min(x == y),
          lambda s: args(*spoilt(2)(s).positional, s.listed([1], s.shape, s.dtype))).returning("uint8"),
]  # fmt: skip
