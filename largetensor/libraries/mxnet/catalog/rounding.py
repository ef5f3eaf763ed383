"""Rounding, on values that include exact halves, where the rules part ways."""

import numpy as np

from largetensor.cases.kinds import in_np, stepwise
from largetensor.cases.tensors import WIDE

SHARED = [
    stepwise("nd.ceil", np.ceil, WIDE),
    stepwise("nd.fix", np.fix, WIDE),
    stepwise("nd.floor", np.floor, WIDE),
    stepwise("nd.rint", lambda x: np.ceil(x - 0.5), WIDE),  # as documented: n.5 goes to n
    stepwise("nd.trunc", np.trunc, WIDE),
    stepwise("nd.sign", np.sign),
]
ROUND = stepwise("nd.round", lambda x: np.trunc(x + np.copysign(0.5, x)), WIDE)  # halves go away from zero

OPERATORS = [
    *SHARED,
    *map(in_np, SHARED),
    ROUND,
    stepwise("np.around", np.around, WIDE),
    # The gradient of a straight-through estimator is the head gradient.
    ROUND.spelt("nd.contrib.round_ste").with_gradient(lambda head, x: head),
    stepwise("nd.contrib.sign_ste", np.sign).with_gradient(lambda head, x: head),
]
