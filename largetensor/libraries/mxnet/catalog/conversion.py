"""Copies: between NumPy and MXNet, between dtypes, and between storage types."""

import numpy as np

from largetensor.cases.kinds import (
    args,
    elementwise,
    rearranges,
    stepwise,
)
from largetensor.cases.layouts import (
    SHAPES,
    VECTOR,
    SizedLayout,
)
from largetensor.cases.records import Arguments, Record
from largetensor.cases.tensors import (
    SPARSE,
    WIDE,
    OneOf,
)
from largetensor.oracle.formulas import (
    csr_parts,
    row_sparse_parts,
    same,
)

#: No input holds it, so an element that was not overwritten shows.
STALE = OneOf((127,))


def casts(op: str) -> list[Record]:
    return [
        stepwise(op, np.trunc, WIDE, dtype="int32"),
        stepwise(op, np.trunc, WIDE, dtype="int8"),
        stepwise(op, same, dtype="float32").typed("int8").named("from-int8"),
        elementwise(op, same, dtype="float64"),
    ]


def sparse(s: SizedLayout) -> Arguments:
    return args(s.tensor(SPARSE))


OPERATORS = [
    rearranges("nd.array", same, lambda s: args(s.x.as_host(), dtype=s.dtype)).forward_only(),
    rearranges("NDArray.asnumpy", same).forward_only(),
    *casts("NDArray.astype"),
    *casts("nd.cast"),
    rearranges("NDArray.tostype", csr_parts, sparse, stype="csr").on(*SHAPES).forward_only()
        .returning(None, "int64", "int64"),
    rearranges("NDArray.tostype", row_sparse_parts, sparse, stype="row_sparse").on(*SHAPES).forward_only()
        .returning(None, "int64"),
    rearranges("NDArray.tostype", same, stype="default").on(*VECTOR),
    rearranges("NDArray.copy", same).both_paths(),
    rearranges("NDArray.copyto", same, lambda s: args(s.x, s.tensor(STALE).as_written())).forward_only().both_paths(),
    elementwise("nd.amp_cast", same, dtype="float32").both_paths(),
    stepwise("np.ndarray.astype", np.trunc, WIDE, dtype="int8"),
    rearranges("nd.amp_multicast", same, num_outputs=1).on(*VECTOR).typed("float32"),
    rearranges("nd._internal._copyto", same).on(*VECTOR),
]  # fmt: skip
