"""Rounding, on values that include exact halves, where the six rules part ways."""

import numpy as np

from largetensor.cases.kinds import stepwise
from largetensor.cases.tensors import WIDE

OPERATORS = [
    stepwise("nd.ceil", np.ceil, WIDE),
    stepwise("nd.fix", np.fix, WIDE),
    stepwise("nd.floor", np.floor, WIDE),
    stepwise("nd.rint", lambda x: np.ceil(x - 0.5), WIDE),  # as documented: n.5 goes to n
    stepwise("nd.round", lambda x: np.trunc(x + np.copysign(0.5, x)), WIDE),  # halves go away from zero
    stepwise("nd.trunc", np.trunc, WIDE),
]
