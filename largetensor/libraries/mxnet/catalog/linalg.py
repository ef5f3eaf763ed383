"""Linear algebra. A product has one long axis; a factorization gets a long batch of small matrices."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from largetensor.cases.batches import N, batched, part, weights
from largetensor.cases.kinds import args, computes, evenly, evenly_in_rows
from largetensor.cases.layouts import LAST_AXIS, MATRICES, SizedLayout
from largetensor.cases.records import Arguments, Record
from largetensor.cases.tensors import FLOATS, POSITIVE, SPARSE, TOWERING
from largetensor.libraries.mxnet.catalog import one_matrix
from largetensor.oracle.folded import Folded
from largetensor.oracle.formulas import Array

SIDE = 8
LOWER = np.tril_indices(SIDE)


def flipped(a: np.ndarray) -> np.ndarray:
    return a.swapaxes(-1, -2)


def dominant(a: np.ndarray) -> np.ndarray:
    """Well conditioned, with eigenvalues that are real and far apart."""
    return a / 16 + np.diag(np.arange(1.0, SIDE + 1))


ANY = part(N, SIDE, SIDE)
REGULAR = part(N, SIDE, SIDE, shaping=dominant)
DEFINITE = part(N, SIDE, SIDE, shaping=lambda a: dominant(a + flipped(a)))
TRIANGULAR = part(N, SIDE, SIDE, shaping=lambda a: np.tril(dominant(a)))
#: The diagonal outweighs the rest of its row in whole numbers too, where REGULAR is cut off to a singular matrix.
SOLVABLE = part(N, SIDE, SIDE, shaping=lambda a: a + (SIDE + 1) * np.eye(SIDE))
#: Each row is 0 or that of a regular matrix, so the rank depends on the sample.
DEFICIENT = part(N, SIDE, SIDE, shaping=lambda a: dominant(a) * (a[..., :1] > 0))


def product(x: Array, y: Array) -> Array:
    return np.einsum("ij,jk->ik", x, y)


def contracted(*leading: Any, **keywords: Any) -> Callable[[SizedLayout], Arguments]:
    return lambda s: args(*leading, s.tensor(TOWERING), s.tensor(POSITIVE, (s.length, min(2, *s.others))), **keywords)


def expanded(*leading: Any, **keywords: Any) -> Callable[[SizedLayout], Arguments]:
    return lambda s: args(*leading, s.tensor(shape=(s.shape[0], 2)), s.tensor(shape=(2, s.shape[1])), **keywords)


def multiplies(op: str, *leading: Any, **keywords: Any) -> list[Record]:
    def reference(*given: Any) -> Array:
        return product(*given[len(leading) :])

    return [
        long := computes(op, reference, contracted(*leading, **keywords)).on(*LAST_AXIS),
        computes(op, reference, expanded(*leading, **keywords)).named("large-output").on(*MATRICES),
        evenly_in_rows(long),
    ]


def of_two_vectors(op: str) -> list[Record]:
    record = computes(op, lambda x, y: np.sum(x * y), lambda s: args(s.tensor(TOWERING), s.tensor(POSITIVE)))
    record = record.on("vector").forward_only().in_one_dtype()
    return [record, evenly(record)]


def kron(x: Array, y: Array) -> Array:
    return np.reshape(np.einsum("ij,kl->ikjl", x, y), (x.shape[0] * y.shape[0], -1))


def small_solution(s: SizedLayout) -> Arguments:
    """Two unknowns for each of a great many right-hand sides."""
    return args(s.listed([2, 1, 1, 3], (2, 2), s.dtype), s.x)


def many_equations(s: SizedLayout) -> Arguments:
    """A regression. The first rows give each unknown a value, and the needles outweigh them."""
    (rows, unknowns), a = s.shape, s.tensor(SPARSE)
    identity = {row * (unknowns + 1): 1 for row in range(unknowns)}
    return args(replace(a, needles={**identity, **a.needles}), s.tensor(POSITIVE, (rows,)))


def fitted(a: Array, b: Array) -> Array:
    """By the normal equations. Of several solutions, the shortest."""
    return Folded.of(np.linalg.pinv(np.einsum("ij,ik->jk", a, a).dense()) @ np.einsum("ij,i->j", a, b).dense())


OPERATORS = [
    *multiplies("np.dot"),
    *multiplies("np.matmul"),
    *multiplies("np.tensordot", axes=1),
    *(record.named(f"{record.mode}-axes".strip("-")) for record in multiplies("np.tensordot", axes=(1, 0))),
    *multiplies("np.einsum", "ij,jk->ik"),
    *multiplies("nd.linalg.gemm2"),
    *(batched(op, np.matmul, ANY, ANY).named("batch") for op in ("np.matmul", "nd.linalg.gemm2")),
    batched("nd.batch_dot", np.matmul, ANY, ANY).both_paths(),
    batched("nd.linalg.gemm", lambda a, b, c: a @ b + c, ANY, ANY, ANY),
    batched("nd.linalg.syrk", lambda a: a @ flipped(a), ANY),
    batched("nd.linalg.trmm", np.matmul, TRIANGULAR, ANY),
    batched("nd.linalg.trsm", np.linalg.solve, TRIANGULAR, ANY),
    batched("np.cross", np.cross, part(N, 3), part(N, 3)),
    computes("np.kron", kron, lambda s: args(s.tensor(shape=s.blocked()), s.tensor(shape=(2, 2)).as_constant()))
        .on(*MATRICES),
    computes("nd.khatri_rao", lambda x, y: np.reshape(np.einsum("ik,jk->ijk", x, y), (-1, x.shape[1])),
             lambda s: args(s.half(), s.tensor(shape=(2, s.shape[1])))).on("square-across", "long-first", "tall")
        .forward_only(),
    batched("nd.linalg.extractdiag", lambda a: np.einsum("nii->ni", a), ANY),
    batched("nd.linalg.makediag", lambda v: v[..., None] * np.eye(SIDE), part(N, SIDE), output=SIDE**2),
    batched("nd.linalg.extracttrian", lambda a: a[(..., *LOWER)], ANY),
    batched("nd.linalg.maketrian", lambda v: np.tril(v[:, np.cumsum(np.tri(SIDE), dtype=int).reshape(SIDE, -1) - 1]),
            part(N, len(LOWER[0])), output=SIDE**2),
    batched("nd.linalg.sumlogdiag", lambda a: np.log(np.einsum("nii->ni", a)).sum(1),
            part(N, SIDE, SIDE, values=POSITIVE)),
    *(batched(op, np.linalg.det, REGULAR) for op in ("nd.linalg.det", "np.linalg.det")),
    batched("nd.linalg.slogdet", np.linalg.slogdet, part(N, SIDE, SIDE, shaping=lambda a: dominant(a) * a[..., :1])),
    *(batched(op, np.linalg.inv, REGULAR) for op in ("nd.linalg.inverse", "np.linalg.inv")),
    *(batched(op, np.linalg.cholesky, DEFINITE) for op in ("nd.linalg.potrf", "np.linalg.cholesky")),
    batched("nd.linalg.potri", lambda a: np.linalg.inv(a @ flipped(a)), TRIANGULAR),
    batched("np.linalg.solve", np.linalg.solve, SOLVABLE, ANY),
    batched("np.linalg.pinv", np.linalg.pinv, REGULAR).forward_only().in_one_dtype(),
    batched("np.linalg.pinv", np.linalg.pinv, REGULAR, rtol=1e-6).named("cutoff").forward_only(),
    batched("np.linalg.pinv", np.linalg.pinv, REGULAR, part(1, values=[1e-6])).named("tensor-cutoff").forward_only(),
    batched("np.linalg.matrix_rank", np.linalg.matrix_rank, DEFICIENT).forward_only().returning("int64"),
    batched("np.linalg.matrix_rank", np.linalg.matrix_rank, DEFICIENT, part(1, values=[1e-3]))
        .named("tensor-cutoff").forward_only().returning("int64"),
    batched("np.linalg.eigvalsh", np.linalg.eigvalsh, DEFINITE).forward_only(),
    batched("np.linalg.qr", np.linalg.qr, REGULAR),
    batched("nd.linalg.gelqf", lambda a: [flipped(factor) for factor in np.linalg.qr(flipped(a))], REGULAR),
    # The order and the signs of these factors are LAPACK's choice.
    batched("nd.linalg.syevd", None, DEFINITE),
    batched("np.linalg.svd", None, REGULAR),
    *(batched(f"np.linalg.{name}", None, DEFINITE).forward_only() for name in ("eig", "eigh", "eigvals")),
    computes("np.linalg.lstsq", lambda a, b: product(Folded.of(np.linalg.inv(a.dense())), b), small_solution)
        .on("long-last").forward_only().written_as("out = {call}[0]").otherwise_in(*FLOATS),
    computes("np.linalg.lstsq", fitted, many_equations).named("equations").on("tall-across").forward_only()
        .written_as("out = {call}[0]"),
    *one_matrix.OPERATORS,
    computes("np.outer", lambda x, y: x[:, None] * y, lambda s: args(*(s.tensor(shape=(n,)) for n in s.shape)))
        .on("square", "long-first").in_one_dtype(),
    *(each for op in ("np.inner", "np.vdot") for each in of_two_vectors(op)),
    computes("np.kron", kron, lambda s: args(s.tensor(shape=s.blocked()), s.tensor(shape=(2, 2))))
        .named("small-factor").on("square").gradients_of("y"),
    batched("np.matmul", np.matmul, ANY, weights(SIDE, SIDE)).named("broadcast-batch"),
    batched("np.cross", np.cross, part(N, 3), weights(1, 3)).named("broadcast"),
]  # fmt: skip
