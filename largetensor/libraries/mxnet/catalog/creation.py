"""Making tensors: the shape is the only thing that is large."""

from collections.abc import Callable

import numpy as np

from largetensor.cases.kinds import (
    args,
    computes,
    creates,
    filled,
    gives,
    rearranges,
    whole,
)
from largetensor.cases.layouts import (
    MATRICES,
    VECTOR,
)
from largetensor.cases.records import Arguments, Record
from largetensor.libraries.mxnet.catalog.shape import far_diagonal
from largetensor.oracle.expectations import ELEMENTWISE, Formula
from largetensor.oracle.folded import Folded
from largetensor.oracle.formulas import (
    diagonal_matrix,
    triangle,
)

ARANGE = gives("np.arange", lambda stop: Formula((stop,), lambda i: i), lambda s: args(s.size, dtype=s.dtype))


def counts(op: str, formula: Callable, arguments: Callable[[int], Arguments]) -> Record:
    """Element i of n is `formula(i, n)`."""

    def reference(*given: int) -> Formula:
        return Formula((given[-1],), lambda i: formula(i, given[-1]), typical=1)

    return computes(op, reference, lambda s: arguments(s.size)).on(*VECTOR).within(ELEMENTWISE)


def tapers(op: str, constant: float, *weights: float) -> Record:
    """A window is a sum of cosines. It runs well past the limit: its two ends are alike, so a short tail could wrap."""

    def formula(i: np.ndarray, n: int) -> np.ndarray | float:
        return constant + sum(w * (-1) ** k * np.cos(2 * np.pi * k * i / (n - 1)) for k, w in enumerate(weights, 1))

    return counts(op, formula, lambda n: args(n + n // 16))


def last_corner(n: int, k: int, m: int) -> list[Folded]:
    """The positions on and under a diagonal that starts in one of the last rows."""
    rows, columns = np.tril_indices(n + k, 0, m)
    return [Folded.of(rows - k), Folded.of(columns)]


OPERATORS = [
    creates("nd.zeros", 0),
    creates("nd.ones", 1),
    creates("nd.empty", 3).written_as("out = {call}\nout[:] = 3"),
    creates("nd.full", 3, val=3),
    rearranges("nd.zeros_like", lambda x: filled(x.shape, 0)).forward_only(),
    rearranges("nd.ones_like", lambda x: filled(x.shape, 1)).forward_only(),
    creates("np.ones", 1),
    ARANGE,
    ARANGE.typed("int64").named("int64"),
    creates("np.zeros", 0),
    creates("np.full", 3, fill_value=3),
    rearranges("np.full_like", lambda x: filled(x.shape, 3), fill_value=3).forward_only(),
    gives("nd._internal._zeros_without_dtype", lambda shape: filled(shape, 0),
          lambda s: args(shape=s.shape, out=s.x.as_written())).on(*VECTOR, *MATRICES),
    gives("nd._internal._set_value", lambda src, out: filled(out.shape, src), lambda s: args(3, out=s.x.as_written())),
    counts("nd.arange", lambda i, n: i, lambda n: args(n)),
    *(counts(op, lambda i, n: 1 + i / (n - 1), lambda n: args(1, 2, n)) for op in ("nd.linspace", "np.linspace")),
    counts("np.logspace", lambda i, n: np.exp2(i / (n - 1)), lambda n: args(0, 1, n, base=2)),
    tapers("np.hanning", 0.5, 0.5),
    tapers("np.hamming", 0.54, 0.46),
    tapers("np.blackman", 0.42, 0.5, 0.08),
    gives("nd.contrib.arange_like", lambda x: Formula(x.shape, lambda i: i), whole),
    gives("nd.contrib.index_array", lambda x: Formula((*x.shape, 1), lambda i: i), whole).returning("int64"),
    gives("np.indices", lambda shape: Formula((1, *shape), lambda i: i), lambda s: args(s.shape), dtype="int64")
        .unnamed(),
    *(gives(op, lambda n, m: diagonal_matrix(filled((n,), 1), n, m), lambda s: args(*s.shape)).on("square")
      for op in ("nd.eye", "np.eye")),
    gives("np.identity", lambda n: diagonal_matrix(filled((n,), 1), n, n), lambda s: args(s.length)).on("square"),
    gives("np.tri", triangle, lambda s: args(*s.shape, far_diagonal(s))).on(*MATRICES[1:]),
    gives("np.tril_indices", lambda n, k, m: [filled((m,), 0), Formula((m,), lambda i: i)],
          lambda s: args(1, s.size, s.size)).returning("int64", "int64"),
    gives("np.tril_indices", last_corner, lambda s: args(s.size, 3 - s.size, 3)).named("far")
        .returning("int64", "int64"),
    gives("np.diag_indices_from", lambda x: [Folded.of(range(x.shape[0]))] * 2,
          lambda s: args(s.tensor(shape=(s.length, s.length)))).on("square").returning("int64", "int64"),
]  # fmt: skip
