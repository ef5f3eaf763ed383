"""Trigonometric functions: one float32 vector through a generic elementwise kernel."""

import numpy as np

from largetensor.cases.kinds import elementwise
from largetensor.cases.tensors import WIDE

OPERATORS = [
    elementwise("nd.sin", np.sin),
    elementwise("nd.cos", np.cos),
    elementwise("nd.tan", np.tan),
    elementwise("nd.arcsin", np.arcsin),
    elementwise("nd.arccos", np.arccos),
    elementwise("nd.arctan", np.arctan, WIDE),
    elementwise("nd.degrees", np.degrees),
    elementwise("nd.radians", np.radians, WIDE),
]
