"""Trigonometric and hyperbolic functions: one float32 vector through a generic elementwise kernel."""

import numpy as np

from largetensor.cases.kinds import binary, elementwise, in_np
from largetensor.cases.tensors import POSITIVE, SIGNED, WIDE, Between

UNARY = [
    elementwise("nd.sin", np.sin),
    elementwise("nd.cos", np.cos),
    elementwise("nd.tan", np.tan),
    elementwise("nd.arcsin", np.arcsin),
    elementwise("nd.arccos", np.arccos),
    elementwise("nd.arctan", np.arctan, WIDE),
    elementwise("nd.degrees", np.degrees),
    elementwise("nd.radians", np.radians, WIDE),
    elementwise("nd.sinh", np.sinh),
    elementwise("nd.cosh", np.cosh),
    elementwise("nd.tanh", np.tanh),
    elementwise("nd.arcsinh", np.arcsinh),
    elementwise("nd.arccosh", np.arccosh, Between(2, 6)),
    elementwise("nd.arctanh", np.arctanh),
]
HYPOT = elementwise("nd.broadcast_hypot", np.hypot, WIDE, POSITIVE)

OPERATORS = [
    *UNARY,
    *map(in_np, UNARY),
    *binary(HYPOT),
    *binary(HYPOT.spelt("np.hypot")),
    elementwise("nd._internal._hypot_scalar", np.hypot, WIDE, 1.5),
    HYPOT.spelt("nd._internal._hypot"),
    *binary(elementwise("np.arctan2", np.arctan2, SIGNED, POSITIVE), 1.5, 1.5),
]
