"""Activations. In a long row, a few needles hold all of a softmax's weight."""

from collections.abc import Callable

import numpy as np
from scipy import special

from largetensor.cases.kinds import args, computes, elementwise, evenly, in_place
from largetensor.cases.layouts import MATRICES
from largetensor.cases.records import Record
from largetensor.cases.tensors import LOGITS, POSITIVE, Between
from largetensor.libraries.torch.catalog.kinds import F, and_not_contiguous, reduces
from largetensor.oracle.formulas import Array, log_softmax, softmax, spread

#: None of these lies on a bend.
BENDING = Between(-8 + 2**-7, 8 + 2**-7)
SOFTMAX, LOG_SOFTMAX = reduces("torch.softmax", softmax, LOGITS), reduces("torch.log_softmax", log_softmax, LOGITS)
RELU = elementwise(F + "relu", lambda x: np.maximum(x, 0))


def activates(name: str, reference: Callable, **options: float | str) -> Record:
    return elementwise(F + name, reference, BENDING, **options)


def gelu_by_tanh(x: Array) -> Array:
    return x / 2 * (1 + np.tanh(np.sqrt(2 / np.pi) * (x + 0.044715 * x**3)))


def gated(x: Array, dim: int) -> Array:
    values, gates = np.split(x, 2, dim)
    return values * special.expit(gates)


OPERATORS = and_not_contiguous([
    RELU,
    in_place(RELU.spelt("torch.relu_")),
    SOFTMAX,
    LOG_SOFTMAX,
    activates("gelu", lambda x: x * special.ndtr(x)).both_paths(),
    activates("gelu", gelu_by_tanh, approximate="tanh"),
    activates("silu", lambda x: x * special.expit(x)),
    elementwise("torch.sigmoid", special.expit, BENDING),
    elementwise("torch.tanh", np.tanh),
    activates("leaky_relu", lambda x: np.where(x > 0, x, x / 4), negative_slope=0.25),
    activates("elu", lambda x: np.where(x > 0, x, np.expm1(x))),
    activates("selu", lambda x: 1.0507009873554805 * np.where(x > 0, x, 1.6732632423543772 * np.expm1(x))),
    activates("celu", lambda x: np.where(x > 0, x, 2 * np.expm1(x / 2)), alpha=2),
    activates("relu6", lambda x: np.clip(x, 0, 6)),
    activates("softplus", lambda x: np.logaddexp(x, 0)),
    activates("mish", lambda x: x * np.tanh(np.logaddexp(x, 0))),
    activates("logsigmoid", special.log_expit),
    activates("hardtanh", lambda x: np.clip(x, -2, 2), min_val=-2, max_val=2),
    activates("hardsigmoid", lambda x: np.clip(x / 6 + 0.5, 0, 1)),
    activates("hardswish", lambda x: x * np.clip(x / 6 + 0.5, 0, 1)),
    activates("softsign", lambda x: x / (1 + abs(x))),
    activates("tanhshrink", lambda x: x - np.tanh(x)),
    activates("softshrink", lambda x: x - np.clip(x, -0.5, 0.5)),
    activates("hardshrink", lambda x: np.where(abs(x) > 0.5, x, 0)),
    activates("threshold", lambda x: np.where(x > -2, x, 9), threshold=-2, value=9),
    activates("rrelu", lambda x: np.where(x > 0, x, x / 4), lower=0.25, upper=0.25),
    computes(F + "prelu", lambda x, y: np.where(x > 0, x, x * spread(y, 1, 2)),
             lambda s: args(s.x, s.tensor(POSITIVE, s.shape[1:]))).on(*MATRICES),
    computes(F + "glu", gated, lambda s: args(s.even(), s.axis)).on("vector", "square", "square-across"),
    reduces(F + "softmin", lambda x, dim: softmax(-x, dim), Between(39, 41, lambda length: -2)).on(*MATRICES),
    *(evenly(record) for record in (SOFTMAX, LOG_SOFTMAX)),
])  # fmt: skip
