"""Picking elements by their positions."""

from typing import Any

from largetensor.rules.calls import Input
from largetensor.rules.operators import Arguments, Operator
from largetensor.rules.rule import INT, STRAY, Rule

TAKE = Operator("nd.take(a, indices, axis=0)", "NDArray.take", "npi.take")


@TAKE.spelt("np.take", "np.ndarray.take")
def _take(a: Input, indices: Any, axis: int | None = None, mode: str = "raise", out: Any = None) -> Arguments:
    """With no axis, it takes from the flattened array."""
    return {"a": a, "indices": indices, "axis": axis or 0}


RULES = [
    Rule("take-axis", [TAKE], "`axis` is not the first, and that axis or the indices have 2^31 elements or more",
         lambda c: c.axis % c.a.ndim and max(c.a.shape[c.axis], c.indices.size) >= INT,
         kinds=STRAY, source="src/operator/tensor/indexing_op.cc:85",
         why="Along any axis but the first, the axis's length and the number of indices are `int`.",
         instead=None),
    Rule("take-outer", [TAKE], "the axes before `axis` multiply to 2^31 or more",
         lambda c: c.a.before(c.axis) >= INT,
         kinds=STRAY, source="src/operator/tensor/indexing_op.cc:424",
         why="Along any axis but the first, the product of the axes before it is an `int`.",
         instead=None),
]  # fmt: skip
