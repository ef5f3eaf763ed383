"""Exponentials, logarithms, roots and special functions. Several of their gradients read the forward output."""

import numpy as np
from scipy import special

from largetensor.cases.kinds import binary, elementwise, in_np
from largetensor.cases.tensors import POSITIVE, SIGNED

SHARED = [
    elementwise("nd.exp", np.exp),
    elementwise("nd.expm1", np.expm1),
    elementwise("nd.log", np.log, POSITIVE),
    elementwise("nd.log2", np.log2, POSITIVE),
    elementwise("nd.log10", np.log10, POSITIVE),
    elementwise("nd.log1p", np.log1p, POSITIVE),
    elementwise("nd.sqrt", np.sqrt, POSITIVE),
    elementwise("nd.cbrt", np.cbrt),
    elementwise("nd.square", np.square),
    elementwise("nd.reciprocal", np.reciprocal),
]

OPERATORS = [
    *SHARED,
    *map(in_np, SHARED),
    elementwise("nd.rsqrt", lambda x: x**-0.5, POSITIVE),
    elementwise("nd.rcbrt", lambda x: 1 / np.cbrt(x)),
    elementwise("nd.erf", special.erf),
    elementwise("nd.erfinv", special.erfinv),
    elementwise("nd.gamma", special.gamma, POSITIVE),
    elementwise("nd.gammaln", special.gammaln, POSITIVE),
    elementwise("nd.digamma", special.digamma, POSITIVE),
    *binary(elementwise("np.logaddexp", np.logaddexp, SIGNED, POSITIVE), 1.5),
    *binary(elementwise("np.ldexp", lambda x, y: x * 2.0**y, POSITIVE, SIGNED), 1.5, 1.5),
]
