"""Linear algebra. A product has one long axis; a factorization gets a long batch of small matrices."""

from typing import Any

import numpy as np

from largetensor.cases.batches import N, batched, part, weights
from largetensor.cases.kinds import args, computes, evenly, evenly_in_rows
from largetensor.cases.layouts import LAST_AXIS, MATRICES, SizedLayout
from largetensor.cases.records import Arguments, Record
from largetensor.cases.tensors import POSITIVE, TOWERING
from largetensor.libraries.torch.catalog.kinds import Table, and_not_contiguous
from largetensor.oracle.formulas import Array

SIDE = 8


def flipped(a: np.ndarray) -> np.ndarray:
    return a.swapaxes(-1, -2)


def dominant(a: np.ndarray) -> np.ndarray:
    """Well conditioned, with eigenvalues that are real and far apart."""
    return a / 16 + np.diag(np.arange(1.0, SIDE + 1))


ANY = part(N, SIDE, SIDE)
REGULAR = part(N, SIDE, SIDE, shaping=dominant)
DEFINITE = part(N, SIDE, SIDE, shaping=lambda a: dominant(a + flipped(a)))
TRIANGULAR = part(N, SIDE, SIDE, shaping=lambda a: np.tril(dominant(a)))


def multiplies(op: str, *leading: Any, **options: Any) -> Table:
    def reference(*given: Any) -> Array:
        return np.einsum("ij,jk->ik", *given[len(leading) :])

    def contracted(s: SizedLayout) -> Arguments:
        return args(*leading, s.tensor(TOWERING), s.tensor(POSITIVE, (s.length, min(2, *s.others))))

    def expanded(s: SizedLayout) -> Arguments:
        return args(*leading, s.tensor(shape=(s.shape[0], 2)), s.tensor(shape=(2, s.shape[1])))

    long = computes(op, reference, contracted, **options).on(*LAST_AXIS)
    return [
        long,
        computes(op, reference, expanded, **options).named("large-output").on(*MATRICES),
        evenly_in_rows(long),
    ]


def of_two_vectors(op: str) -> Record:
    record = computes(op, lambda x, y: np.sum(x * y), lambda s: args(s.tensor(TOWERING), s.tensor(POSITIVE)))
    return record.on("vector").otherwise_in("float64")


def times_a_vector(s: SizedLayout) -> Arguments:
    return args(s.tensor(TOWERING), s.tensor(POSITIVE, (s.length,)))


def factors(name: str, reference: Any, *operands: Any, **options: Any) -> Record:
    """LAPACK has float32 and float64 alone."""
    return batched(f"torch.{name}", reference, *operands, **options).unnamed().otherwise_in("float64")


def by_pivots(name: str, reference: Any, *operands: Any) -> Record:
    """PyTorch checks the pivots of the whole batch, and raises an error for what a short cut has left there."""
    return factors(name, reference, *operands).with_no_short_cut()


def kron(x: Array, y: Array) -> Array:
    return np.reshape(np.einsum("ij,kl->ikjl", x, y), (x.shape[0] * y.shape[0], -1))


MATMUL, MM = multiplies("torch.matmul"), multiplies("torch.mm")
DOTS = [of_two_vectors(f"torch.{name}") for name in ("dot", "vdot", "inner", "linalg.vecdot")]
DOTS += [of_two_vectors("torch.matmul").named("vectors")]
MV = computes("torch.mv", lambda x, y: np.einsum("ij,j->i", x, y), times_a_vector).on(*LAST_AXIS)

OPERATORS = and_not_contiguous([
    *MATMUL,
    *MM,
    batched("torch.bmm", np.matmul, ANY, ANY),
    batched("torch.matmul", np.matmul, ANY, weights(SIDE, SIDE)).named("batch"),
    *multiplies("torch.einsum", "ij,jk->ik"),
    *DOTS,
    *map(evenly, DOTS),
    MV,
    evenly_in_rows(MV),
    batched("torch.addmm", lambda a, b, c: a + b @ c, part(N, SIDE), part(N, SIDE), weights(SIDE, SIDE)),
    batched("torch.baddbmm", lambda a, b, c: a + b @ c, ANY, ANY, ANY),
    batched("torch.addmv", lambda a, b, c: a + b @ c, part(N), part(N, SIDE), weights(SIDE)),
    computes("torch.outer", lambda x, y: x[:, None] * y, lambda s: args(*(s.tensor(shape=(n,)) for n in s.shape)))
        .on("square", "long-first").otherwise_in("float64"),
    *multiplies("torch.tensordot", dims=1),
    computes("torch.kron", kron, lambda s: args(s.tensor(shape=s.blocked()), s.tensor(shape=(2, 2)).as_constant()))
        .on("square").otherwise_in("float64"),
    batched("torch.linalg.cross", np.cross, part(N, 3), part(N, 3)),
    factors("cdist", None, ANY, ANY),
    factors("linalg.matrix_norm", lambda a: np.sqrt((a * a).sum((1, 2))), ANY),
    by_pivots("linalg.inv", np.linalg.inv, REGULAR),
    by_pivots("linalg.solve", np.linalg.solve, REGULAR, ANY),
    by_pivots("linalg.cholesky", np.linalg.cholesky, DEFINITE),
    by_pivots("linalg.det", np.linalg.det, REGULAR),
    by_pivots("linalg.slogdet", np.linalg.slogdet, REGULAR),
    by_pivots("logdet", lambda a: np.log(np.linalg.det(a)), REGULAR),
    factors("linalg.solve_triangular", np.linalg.solve, TRIANGULAR, ANY, upper=False),
    factors("cholesky_solve", lambda b, a: np.linalg.solve(a @ flipped(a), b), ANY, TRIANGULAR),
    by_pivots("cholesky_inverse", lambda a: np.linalg.inv(a @ flipped(a)), TRIANGULAR),
    factors("linalg.matrix_power", lambda a, n: a @ a @ a, ANY, 3),
    factors("linalg.eigvalsh", np.linalg.eigvalsh, DEFINITE),
    factors("linalg.svdvals", lambda a: np.linalg.svd(a, compute_uv=False), REGULAR),
    factors("linalg.pinv", np.linalg.inv, REGULAR).forward_only(),
    # The signs of these factors are LAPACK's choice.
    factors("linalg.qr", None, REGULAR),
    factors("linalg.eigh", None, DEFINITE).forward_only(),
    factors("linalg.svd", None, REGULAR).forward_only(),
    by_pivots("linalg.lu", None, REGULAR).forward_only(),
    factors("linalg.matrix_exp", None, ANY).forward_only(),
])  # fmt: skip
