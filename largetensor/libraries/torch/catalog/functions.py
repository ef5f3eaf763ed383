"""Exponential, trigonometric and special functions: one vector through an elementwise kernel."""

from collections.abc import Callable

import numpy as np
from scipy import special

from largetensor.cases.kinds import elementwise
from largetensor.cases.records import Record
from largetensor.cases.tensors import POSITIVE, SIGNED, WIDE, Between, Values
from largetensor.libraries.torch.catalog.kinds import and_not_contiguous

SHARES, ABOVE_TWO = Between(0.125, 0.875), Between(2, 6)


def of_one(name: str, reference: Callable, values: Values = SIGNED) -> Record:
    return elementwise(f"torch.{name}", reference, values)


def without_a_gradient(name: str, reference: Callable, values: Values = POSITIVE) -> Record:
    return of_one(f"special.{name}", reference, values).forward_only()


def polynomial(name: str, reference: Callable) -> Record:
    return elementwise(f"torch.special.{name}", lambda x, n: reference(3, x), SIGNED, 3).forward_only()


OPERATORS = and_not_contiguous([
    of_one("exp", np.exp),
    of_one("log", np.log, POSITIVE),
    of_one("sqrt", np.sqrt, POSITIVE),
    of_one("rsqrt", lambda x: 1 / np.sqrt(x), POSITIVE),
    *(of_one(f.__name__, f) for f in (np.sin, np.cos, np.tan, np.sinh, np.cosh, np.exp2, np.expm1, np.sinc)),
    *(of_one(f.__name__, f, POSITIVE) for f in (np.log2, np.log10, np.log1p)),
    of_one("asin", np.arcsin),
    of_one("acos", np.arccos),
    of_one("atan", np.arctan, WIDE),
    of_one("asinh", np.arcsinh),
    of_one("acosh", np.arccosh, ABOVE_TWO),
    of_one("atanh", np.arctanh),
    elementwise("torch.atan2", np.arctan2, SIGNED, POSITIVE),
    of_one("deg2rad", np.radians, WIDE),
    of_one("rad2deg", np.degrees),
    of_one("erf", special.erf),
    of_one("erfc", special.erfc),
    of_one("erfinv", special.erfinv),
    of_one("logit", special.logit, SHARES),
    of_one("lgamma", special.gammaln, ABOVE_TWO),
    of_one("digamma", special.psi, ABOVE_TWO),
    of_one("i0", special.i0, POSITIVE),
    elementwise("torch.logaddexp", np.logaddexp, SIGNED, SIGNED),
    elementwise("torch.logaddexp2", np.logaddexp2, SIGNED, SIGNED),
    elementwise("torch.xlogy", special.xlogy, SIGNED, POSITIVE),
    elementwise("torch.special.xlog1py", special.xlog1py, SIGNED, POSITIVE),
    elementwise("torch.special.gammainc", special.gammainc, POSITIVE, POSITIVE).forward_only(),
    elementwise("torch.special.gammaincc", special.gammaincc, POSITIVE, POSITIVE).forward_only(),
    elementwise("torch.special.zeta", lambda x, y: special.zeta(x, y), ABOVE_TWO, POSITIVE).forward_only(),
    elementwise("torch.mvlgamma", lambda x: special.multigammaln(x, 2), ABOVE_TWO, p=2),
    elementwise("torch.Tensor.polygamma", lambda x, n: special.polygamma(1, x), ABOVE_TWO, 1),
    of_one("special.entr", special.entr, SHARES),
    of_one("special.erfcx", special.erfcx),
    of_one("special.ndtr", special.ndtr),
    of_one("special.ndtri", special.ndtri, SHARES),
    of_one("special.log_ndtr", special.log_ndtr),
    of_one("special.i0e", special.i0e, POSITIVE),
    of_one("special.i1", special.i1, POSITIVE),
    of_one("special.i1e", special.i1e, POSITIVE),
    *(without_a_gradient(f"bessel_{name}", getattr(special, name)) for name in ("j0", "j1", "y0", "y1")),
    *(without_a_gradient(f"modified_bessel_{name}", getattr(special, name)) for name in ("i0", "i1", "k0", "k1")),
    *(without_a_gradient(f"scaled_modified_bessel_{name}", getattr(special, f"{name}e")) for name in ("k0", "k1")),
    without_a_gradient("spherical_bessel_j0", lambda x: np.sin(x) / x),
    without_a_gradient("airy_ai", lambda x: special.airy(x)[0], SIGNED),
    polynomial("chebyshev_polynomial_t", special.eval_chebyt),
    polynomial("chebyshev_polynomial_u", special.eval_chebyu),
    polynomial("shifted_chebyshev_polynomial_t", special.eval_sh_chebyt),
    polynomial("shifted_chebyshev_polynomial_u", special.eval_sh_chebyu),
    polynomial("hermite_polynomial_h", special.eval_hermite),
    polynomial("hermite_polynomial_he", special.eval_hermitenorm),
    polynomial("laguerre_polynomial_l", special.eval_laguerre),
    polynomial("legendre_polynomial_p", special.eval_legendre),
])  # fmt: skip
