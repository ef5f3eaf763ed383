"""Comparisons and logic."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from largetensor.cases.kinds import args, elementwise, gives, moves, stepwise
from largetensor.cases.layouts import MATRICES, VECTOR, SizedLayout
from largetensor.cases.records import Arguments, Record
from largetensor.cases.tensors import BITS, FLOATS, SIGNED, OneOf, Values
from largetensor.libraries.torch.catalog.arithmetic import broadcasts
from largetensor.libraries.torch.catalog.kinds import and_not_contiguous
from largetensor.oracle.folded import Folded

THREE = OneOf((0, 1, 2))
SPECIAL = OneOf((0, 1, np.inf, -np.inf, np.nan))
KINDS_OF_NUMBER: dict[str, Callable] = {
    "isnan": np.isnan,
    "isinf": np.isinf,
    "isfinite": np.isfinite,
    "isposinf": lambda x: x == np.inf,
    "isneginf": lambda x: x == -np.inf,
}


def tests(name: str, reference: Callable, *operands: Values) -> Record:
    return stepwise(f"torch.{name}", reference, *operands).returning("bool")


def differing_at_the_end(s: SizedLayout) -> Arguments:
    return args(s.x, replace(s.x, needles={s.size - 1: 2}))


OPERATORS = and_not_contiguous([
    moves("torch.where", np.where, lambda s: args(s.indices((0, 1), dtype="bool"), s.x, s.tensor()))
        .on(*VECTOR, *MATRICES),
    *broadcasts(tests("eq", np.equal, THREE, THREE)),
    tests("ne", np.not_equal, THREE, THREE),
    tests("gt", np.greater, SIGNED, SIGNED),
    tests("lt", np.less, SIGNED, SIGNED),
    tests("ge", np.greater_equal, THREE, THREE),
    tests("le", np.less_equal, THREE, THREE),
    *(tests(f.__name__, f, BITS, BITS) for f in (np.logical_and, np.logical_or, np.logical_xor)),
    tests("logical_not", np.logical_not, BITS),
    *(tests(name, f, SPECIAL).otherwise_in(*FLOATS) for name, f in KINDS_OF_NUMBER.items()),
    tests("isclose", np.equal, THREE, THREE),
    tests("signbit", np.signbit),
    elementwise("torch.heaviside", np.heaviside, OneOf((-1, 0, 1)), SIGNED).forward_only(),
    *(gives(op, lambda x, y: Folded.of(False), differing_at_the_end).returning("bool").in_one_dtype()
      .written_as("out = torch.tensor({call})") for op in ("torch.equal", "torch.allclose")),
    gives("torch.isin", lambda x, y: (x == 0) + (x == 2),
          lambda s: args(s.tensor(THREE), s.listed([0, 2], dtype=s.dtype))).returning("bool"),
    gives("torch.bucketize", lambda x, y: (x > 0) + (x > 0.5), lambda s: args(s.x, s.listed([0, 0.5], dtype=s.dtype)))
        .returning("int64").in_one_dtype(),
    gives("torch.searchsorted", lambda x, y: (y > 0) + (y > 0.5),
          lambda s: args(s.listed([0, 0.5], dtype=s.dtype), s.x)).returning("int64").in_one_dtype(),
])  # fmt: skip
