"""Exponentials, logarithms and roots. Several of their gradients read the forward output."""

import numpy as np

from largetensor.cases.kinds import elementwise
from largetensor.cases.tensors import POSITIVE

OPERATORS = [
    elementwise("nd.exp", np.exp),
    elementwise("nd.expm1", np.expm1),
    elementwise("nd.log", np.log, POSITIVE),
    elementwise("nd.log2", np.log2, POSITIVE),
    elementwise("nd.log10", np.log10, POSITIVE),
    elementwise("nd.log1p", np.log1p, POSITIVE),
    elementwise("nd.sqrt", np.sqrt, POSITIVE),
    elementwise("nd.rsqrt", lambda x: x**-0.5, POSITIVE),
    elementwise("nd.cbrt", np.cbrt),
    elementwise("nd.rcbrt", lambda x: 1 / np.cbrt(x)),
    elementwise("nd.square", np.square),
    elementwise("nd.reciprocal", np.reciprocal),
]
