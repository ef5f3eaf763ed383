"""Linear algebra on one large matrix. They are a part of the family `linalg`.

The matrix is a lower triangle L, or the product of L with its transpose, so that every answer has a closed form.
L has 1 on its diagonal and a half below that. Its last element, which lies past the limits, is 3.
"""

import math
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
from scipy.linalg import solve_banded

from largetensor.cases.kinds import Builder, args, computes
from largetensor.cases.layouts import SizedLayout
from largetensor.cases.records import Record
from largetensor.cases.tensors import Banded
from largetensor.model.sizes import round_up
from largetensor.oracle.expectations import Equals, Formula
from largetensor.oracle.folded import Folded
from largetensor.oracle.formulas import Array, diagonal_matrix

BELOW, LAST = 0.5, 3.0
VALUES_ONLY = "out = {call}[1]"


def side_of(s: SizedLayout) -> int:
    """The period is then an odd multiple of 32. A few of those fill whole pages, and none divides a limit."""
    return round_up(s.length, 64) + 31


def triangle(side: int, dtype: str) -> Banded:
    return Banded.of(side, dtype, {0: 1, -1: BELOW}, {side - 1: LAST})


def lower(s: SizedLayout) -> Banded:
    return triangle(side_of(s), s.dtype)


def definite(s: SizedLayout) -> Banded:
    corners = {0: 1, side_of(s) - 1: BELOW**2 + LAST**2}
    return Banded.of(side_of(s), s.dtype, {-1: BELOW, 0: 1 + BELOW**2, 1: BELOW}, corners)


def upper(s: SizedLayout) -> Banded:
    return Banded.of(side_of(s), s.dtype, {0: 1, 1: BELOW}, {side_of(s) - 1: LAST})


def diagonal(s: SizedLayout) -> Banded:
    """That of L alone. It holds the eigenvalues, in rising order."""
    return Banded.of(side_of(s), s.dtype, {0: 1}, {side_of(s) - 1: LAST})


def alone(matrix: Callable[[SizedLayout], Banded]) -> Builder:
    return lambda s: args(matrix(s))


def with_two_columns(matrix: Callable[[SizedLayout], Banded]) -> Builder:
    return lambda s: args(matrix(s), s.tensor(shape=(side_of(s), 2)))


def bands(x: Array) -> np.ndarray:
    """The diagonal above the main one, that, and the one below, each element in its own column, as LAPACK has them."""
    return np.stack([x[:, column].dense() for column in (1, 0, -1)])


def solved(x: Array, y: Array) -> Array:
    return Folded.of(solve_banded((1, 1), bands(x), y.dense()))


def multiplied(x: Array, y: Array) -> Array:
    return x[:, :1] * y + BELOW * np.concatenate([0 * y[:1], y[:-1]])


def square(x: Array) -> Equals:
    return Equals(x, (x.shape[0],) * 2)


def factor(x: Array) -> Equals:
    return square(triangle(x.shape[0], "float64").folded())


def orthogonal_and_triangular(x: Array) -> list[Equals]:
    """A triangle needs no reflection, so LAPACK leaves it as it is."""
    return [square(Banded.of(x.shape[0], "float64", {0: 1}, {}).folded()), square(x)]


def triangular(count: Any) -> Any:
    """How many elements so many rows of a lower triangle have."""
    return count * (count + 1) // 2


def packed(x: Array) -> Formula:
    """The rows of L, each up to the diagonal."""
    side = x.shape[0]

    def at(positions: np.ndarray) -> np.ndarray:
        rows = ((np.sqrt(8 * positions + 1) - 1) // 2).astype(np.int64)
        short_of_the_diagonal = triangular(rows + 1) - 1 - positions
        on_it = np.where(rows == side - 1, LAST, 1)
        return np.select([short_of_the_diagonal == 0, short_of_the_diagonal == 1], [on_it, BELOW])

    return Formula((triangular(side),), at, typical=1)


def unpacked(x: Array) -> Formula:
    side = math.isqrt(2 * x.size)

    def at(positions: np.ndarray) -> np.ndarray:
        rows, columns = np.divmod(positions.astype(np.int64), side)
        return np.where(columns <= rows, x.at(triangular(rows) + np.minimum(columns, rows)), 0)

    return Formula((side, side), at, typical=1)


def inverse(x: Array) -> Formula:
    """Of the product. Row k of the inverse of L is (-BELOW)^(k - column), but for its last, which LAST divides."""
    side = x.shape[0]
    powers = (-BELOW) ** np.arange(side)
    fading = powers[::-1] ** 2
    on_the_diagonal = (1 - fading) / (1 - BELOW**2) + fading / LAST**2

    def at(positions: np.ndarray) -> np.ndarray:
        rows, columns = np.divmod(positions.astype(np.int64), side)
        return powers[abs(rows - columns)] * on_the_diagonal[np.maximum(rows, columns)]

    return Formula((side, side), at, typical=1)


def of_one(op: str, reference: Callable, arguments: Builder, **options: Any) -> Record:
    record = computes(op, reference, arguments, **options)
    return record.named("one-matrix").on("square").forward_only().in_one_dtype()


def factorizes(op: str, reference: Callable, arguments: Builder) -> Record:
    """Its time grows with the cube of the side."""
    return replace(of_one(op, reference, arguments), work_power=1.5)


OPERATORS = [
    of_one("nd.linalg.extractdiag", lambda x: x[:, 0], alone(lower)),
    of_one("nd.linalg.sumlogdiag", lambda x: np.sum(np.log(x[:, 0])), alone(lower)),
    of_one("nd.linalg.makediag", lambda x: diagonal_matrix(x, x.size, x.size),
           lambda s: args(s.tensor(shape=s.shape[1:]))),
    of_one("nd.linalg.extracttrian", packed, alone(lower)),
    of_one("nd.linalg.maketrian", unpacked, lambda s: args(s.tensor(shape=(triangular(side_of(s)),)))),
    of_one("nd.linalg.trmm", multiplied, with_two_columns(lower)),
    of_one("nd.linalg.trsm", solved, with_two_columns(lower)),
    of_one("nd.linalg.syrk", lambda x: np.einsum("ik,jk->ij", x, x), lambda s: args(s.tensor(shape=(s.length, 2)))),
    of_one("nd.linalg.gemm", lambda x, y, z: np.einsum("ik,kj->ij", x, y) + z,
           lambda s: args(s.tensor(shape=(s.shape[0], 2)), s.tensor(shape=(2, s.shape[1])), s.x)),
    *(factorizes(op, factor, alone(definite)) for op in ("nd.linalg.potrf", "np.linalg.cholesky")),
    factorizes("nd.linalg.potri", inverse, alone(lower)),
    *(factorizes(op, inverse, alone(definite)) for op in ("nd.linalg.inverse", "np.linalg.inv")),
    *(factorizes(op, lambda x: Folded.of(LAST**2), alone(definite)) for op in ("nd.linalg.det", "np.linalg.det")),
    factorizes("nd.linalg.slogdet", lambda x: [Folded.of(1), Folded.of(np.log(LAST**2))], alone(definite)),
    factorizes("np.linalg.solve", solved, with_two_columns(definite)),
    factorizes("nd.linalg.gelqf", orthogonal_and_triangular, alone(lower)),
    factorizes("np.linalg.qr", orthogonal_and_triangular, alone(upper)),
    factorizes("np.linalg.eigvalsh", lambda x: x[:, 0], alone(diagonal)),
    # Where values are equal, their vectors are LAPACK's choice.
    factorizes("nd.linalg.syevd", lambda x: x[:, 0], alone(diagonal)).written_as(VALUES_ONLY),
    factorizes("np.linalg.svd", lambda x: x[::-1, 0], alone(diagonal)).written_as(VALUES_ONLY),
]  # fmt: skip
