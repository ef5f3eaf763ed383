"""Comparisons, on few enough values that ties are common, and the choice between two tensors."""

from collections.abc import Callable

import numpy as np

from largetensor.cases.kinds import args, broadcast, rearranges, stepwise
from largetensor.cases.layouts import MATRICES, VECTOR, Setting
from largetensor.cases.records import Arguments, Record
from largetensor.cases.tensors import BITS, OneOf

FEW = OneOf(range(3))


def compares(op: str, reference: Callable) -> list[Record]:
    tensors = stepwise(op, reference, FEW, FEW)
    return [tensors, stepwise(op, reference, FEW, 1).named("scalar"), broadcast(tensors)]


def by_element(s: Setting) -> Arguments:
    return args(s.tensor(BITS).as_constant(), s.tensor(), s.tensor())


def by_row(s: Setting) -> Arguments:
    return args(s.listed([1, 0, 0], s.shape[:1], s.dtype), s.tensor(), s.tensor())


OPERATORS = [
    *compares("NDArray.__eq__", np.equal),
    *compares("NDArray.__ne__", np.not_equal),
    *compares("NDArray.__lt__", np.less),
    *compares("NDArray.__le__", np.less_equal),
    *compares("NDArray.__gt__", np.greater),
    *compares("NDArray.__ge__", np.greater_equal),
    rearranges("nd.where", lambda c, x, y: np.where(c, x, y), by_element).on(*VECTOR),
    rearranges("nd.where", lambda c, x, y: np.where(c[:, None], x, y), by_row).on(*MATRICES).named("by-row"),
]
