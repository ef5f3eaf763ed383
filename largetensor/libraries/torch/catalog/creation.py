"""Making and copying tensors."""

from collections.abc import Callable
from typing import Any

import numpy as np

from largetensor.cases.kinds import args, computes, creates, filled, gives, in_place, rearranges
from largetensor.cases.layouts import MATRICES, VECTOR
from largetensor.cases.records import Arguments, Record
from largetensor.cases.tensors import DIGITS
from largetensor.libraries.torch.catalog.kinds import and_not_contiguous
from largetensor.oracle.expectations import ELEMENTWISE, Formula
from largetensor.oracle.formulas import diagonal_matrix, same

ARANGE = gives("torch.arange", lambda stop: Formula((stop,), lambda i: i), lambda s: args(s.size, dtype=s.dtype))
SOME = ("vector", "square")


def counts(op: str, formula: Callable, arguments: Callable[[int], Arguments]) -> Record:
    """Element i of n is `formula(i, n)`."""

    def reference(*given: int) -> Formula:
        return Formula((given[-1],), lambda i: formula(i, given[-1]), typical=1)

    return computes(op, reference, lambda s: arguments(s.size)).on(*VECTOR).within(ELEMENTWISE)


def tapers(name: str, constant: float, *weights: float) -> Record:
    """A window runs well past the limit: its two ends are alike, so a short tail could wrap."""

    def formula(i: np.ndarray, n: int) -> np.ndarray | float:
        return constant + sum(w * (-1) ** k * np.cos(2 * np.pi * k * i / n) for k, w in enumerate(weights, 1))

    return counts(f"torch.{name}_window", formula, lambda n: args(n + n // 16))


def fills(op: str, held: float, **options: Any) -> Record:
    return rearranges(op, lambda x: filled(x.shape, held), **options).on(*SOME).forward_only()


def converts(dtype: str) -> Record:
    record = rearranges("torch.Tensor.to", same, lambda s: args(s.tensor(DIGITS)), dtype=dtype)
    return record.on(*VECTOR).forward_only().typed("float32")


OPERATORS = and_not_contiguous([
    creates("torch.zeros", 0),
    creates("torch.ones", 1),
    creates("torch.full", 3, fill_value=3),
    ARANGE.typed("int64").otherwise_in("float64"),
    # Past 2^24 a float32 does not hold every position, and either of its neighbours will do.
    ARANGE.named("rounded").within(2**-23),
    fills("torch.zeros_like", 0),
    fills("torch.ones_like", 1),
    fills("torch.full_like", 3, fill_value=3),
    rearranges("torch.clone", same),
    rearranges("torch.Tensor.contiguous", same).on(*SOME),
    *map(converts, ("float16", "bfloat16", "float64", "int64", "uint8")),
    in_place(gives("torch.Tensor.copy_", lambda x, y: y, lambda s: args(s.x, s.tensor()))).on(*VECTOR, *MATRICES),
    in_place(fills("torch.Tensor.fill_", 3, value=3)),
    in_place(fills("torch.Tensor.zero_", 0)),
    *(gives(f"torch.Tensor.new_{name}", lambda x, shape, value=value: filled(shape, value),
            lambda s: args(s.tensor(shape=(2,)).as_constant(), s.shape))
      for name, value in (("zeros", 0), ("ones", 1))),
    counts("torch.linspace", lambda i, n: 1 + i / (n - 1), lambda n: args(1, 2, n)),
    counts("torch.logspace", lambda i, n: np.exp2(i / (n - 1)), lambda n: args(0, 1, n, base=2)),
    gives("torch.eye", lambda n, m: diagonal_matrix(filled((n,), 1), n, m), lambda s: args(*s.shape)).on("square"),
    tapers("hann", 0.5, 0.5),
    tapers("hamming", 0.54, 0.46),
    tapers("blackman", 0.42, 0.5, 0.08),
])  # fmt: skip
