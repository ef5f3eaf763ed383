"""Losses, element by element or row by row. Their means over a long batch are in `ordinary.py`."""

from collections.abc import Callable
from typing import Any

import numpy as np
from scipy import special

from largetensor.cases.batches import N, batched, part
from largetensor.cases.kinds import args, computes, elementwise
from largetensor.cases.layouts import LAST_AXIS
from largetensor.cases.records import Record
from largetensor.cases.tensors import BITS, LOGITS, POSITIVE, SIGNED, UNTIED, Between, OneOf, Values
from largetensor.libraries.torch.catalog.activation import BENDING
from largetensor.libraries.torch.catalog.kinds import F, and_not_contiguous
from largetensor.oracle.formulas import Array, log_softmax, picked

SHARES, SIGNS = Between(0.125, 0.875), OneOf((-1, 1))
#: Their distance from one of SIGNED is never 0 or 1, where a loss has a bend.
FAR = Between(-2 + 2**-9, 2 + 2**-9)
ROWS, CLASSES = part(N, 8), part(N, values=OneOf(range(8)), dtype="int64")


def of_each(name: str, reference: Callable, *operands: Values) -> Record:
    return elementwise(F + name, reference, *operands, reduction="none").unnamed()


def with_fixed_labels(name: str, reference: Callable, values: Values, labels: Values) -> Record:
    record = computes(F + name, reference, lambda s: args(s.tensor(values), s.tensor(labels).as_constant()),
                      reduction="none")  # fmt: skip
    return record.unnamed().on("vector").otherwise_in("float64")


def of_rows(name: str, *operands: object, **options: Any) -> Record:
    return batched(F + name, None, *operands, reduction="none", **options).unnamed()


def huber(x: Array, y: Array) -> Array:
    return np.where(abs(x - y) < 1, (x - y) * (x - y) / 2, abs(x - y) - 0.5)


def classifies(name: str, reference: Callable, values: Values) -> Record:
    record = computes(F + name, reference, lambda s: args(s.tensor(values), s.picks()), reduction="none")
    return record.unnamed().on(*LAST_AXIS)


#: These take the mean or the sum of the same values.
OF_EACH = [
    of_each("mse_loss", lambda x, y: (x - y) * (x - y), SIGNED, SIGNED),
    of_each("l1_loss", lambda x, y: abs(x - y), SIGNED, UNTIED),
    of_each("binary_cross_entropy_with_logits", lambda x, y: np.logaddexp(x, 0) - x * y, SIGNED, SHARES),
    of_each("binary_cross_entropy", lambda x, y: -y * np.log(x) - (1 - y) * np.log(1 - x), SHARES, SHARES),
    of_each("smooth_l1_loss", huber, SIGNED, FAR),
    of_each("huber_loss", huber, SIGNED, FAR),
    of_each("kl_div", lambda x, y: special.xlogy(y, y) - x * y, Between(-8, -4), SHARES),
    of_each("poisson_nll_loss", lambda x, y: np.exp(x) - x * y, SIGNED, SHARES),
]
CROSS_ENTROPY = classifies("cross_entropy", lambda x, y: -picked(log_softmax(x), y, 1), LOGITS)
NLL = classifies("nll_loss", lambda x, y: -picked(x, y, 1), SIGNED)

OPERATORS = and_not_contiguous([
    CROSS_ENTROPY,
    NLL,
    *OF_EACH,
    of_rows("cross_entropy", part(N, 8, 2, 2), part(N, 2, 2, values=OneOf(range(8)), dtype="int64")).named("images"),
    with_fixed_labels("soft_margin_loss", lambda x, y: np.logaddexp(-x * y, 0), SIGNED, SIGNS),
    with_fixed_labels("hinge_embedding_loss", lambda x, y: np.where(y > 0, x, np.maximum(1 - x, 0)), BENDING, SIGNS),
    of_rows("margin_ranking_loss", part(N), part(N, values=UNTIED), part(N, values=SIGNS, constant=True)),
    of_rows("gaussian_nll_loss", ROWS, ROWS, part(N, 8, values=POSITIVE)),
    of_rows("multi_margin_loss", ROWS, CLASSES),
    of_rows("multilabel_soft_margin_loss", part(N, 8, values=BENDING), part(N, 8, values=BITS, constant=True)),
    of_rows("cosine_embedding_loss", ROWS, ROWS, part(N, values=SIGNS, constant=True)),
    of_rows("triplet_margin_loss", ROWS, ROWS, ROWS, margin=1 / 64),
    batched(F + "pairwise_distance", None, ROWS, ROWS),
])  # fmt: skip
