"""Reductions, on values that sum exactly, with needles past each limit that decide the answer."""

import numpy as np

from largetensor.cases.kinds import finds, over_all, reduces
from largetensor.cases.tensors import TOWERING, Between, OneOf, loud

DEEP = Between(-1, 1, lambda length: -loud(length))
SIGNS = OneOf((1, -1), lambda length: 2)

REDUCTIONS = [
    reduces("nd.sum", np.sum).both_paths(),
    reduces("nd.prod", np.prod, SIGNS),
    reduces("nd.mean", np.mean).both_paths(),
    reduces("nd.min", np.min, DEEP),
    reduces("nd.max", np.max),
    reduces("nd.norm", lambda x, axis=None: np.sqrt(np.sum(x * x, axis))),
]

OPERATORS = [
    *REDUCTIONS,
    *map(over_all, REDUCTIONS),
    reduces("nd.norm", lambda x, axis: np.sum(abs(x), axis), TOWERING, ord=1).named("l1"),
    finds("nd.argmax", np.argmax),
    finds("nd.argmin", np.argmin, DEEP),
]
