"""Sorting and selecting. PyTorch keeps a 64-bit position for every element, which is what takes the memory."""

import numpy as np

from largetensor.cases.kinds import args, computes, gives
from largetensor.cases.layouts import SizedLayout
from largetensor.cases.records import Arguments
from largetensor.cases.tensors import LOUD, SPARSE
from largetensor.libraries.torch.catalog.kinds import along_dim, and_not_contiguous, with_keyword
from largetensor.oracle.algebra import sort
from largetensor.oracle.folded import Folded
from largetensor.oracle.formulas import Array, cut
from largetensor.oracle.orders import Selects

#: Rows that are short, middling and long.
ROWS = ("square", "long-first-across", "tall-across", "long-last", "vector")


def largest(x: Array, k: int, dim: int) -> list:
    values = cut(np.flip(np.sort(x, dim), dim), dim, slice(k))
    return [values, Selects(x, values, dim)]


def top(s: SizedLayout) -> Arguments:
    return args(s.tensor(LOUD), min(3, s.length), s.axis)


def ranked(x: Array, rank: int, dim: int) -> list:
    values = cut(np.sort(x, dim), dim, slice(rank, rank + 1))
    return [values, Selects(x, values, dim)]


def quantile(x: Array, q: float, dim: int) -> Array:
    """Between the two values that are nearest in rank."""
    rank, weight = divmod(q * (x.shape[dim] - 1), 1)
    below, above = (cut(np.sort(x, dim), dim, int(rank) + step) for step in (0, 1))
    return below + weight * (above - below)


OPERATORS = and_not_contiguous([
    gives("torch.topk", largest, top).on(*ROWS).returning(None, "int64"),
    gives("torch.sort", lambda x, dim: [sort(x, dim), Selects(x, sort(x, dim), dim)], along_dim)
        .on(*ROWS).returning(None, "int64"),
    with_keyword(gives("torch.argsort", lambda x, dim: Selects(x, sort(x, dim), dim), along_dim))
        .on(*ROWS).returning("int64"),
    gives("torch.unique", lambda x: Folded.of(np.unique(x.core)), lambda s: args(s.tensor(SPARSE))).in_one_dtype(),
    *(gives(op, lambda x, dim: ranked(x, (x.shape[dim] - 1) // 2, dim), along_dim, keepdim=True).unnamed()
      .on(*ROWS).returning(None, "int64") for op in ("torch.median", "torch.nanmedian")),
    gives("torch.kthvalue", lambda x, k, dim: ranked(x, k - 1, dim), lambda s: args(s.tensor(LOUD), s.length, s.axis),
          keepdim=True).unnamed().on(*ROWS).returning(None, "int64"),
    *(computes(op, quantile, lambda s: args(s.x, 0.3, s.axis)).on(*ROWS).forward_only().otherwise_in("float64")
      .with_float_positions() for op in ("torch.quantile", "torch.nanquantile")),
    gives("torch.msort", lambda x: np.sort(x, 0), lambda s: args(s.x)).on("long-last-across"),
])  # fmt: skip
