"""How far an output is from the float64 answer, as a share of that answer."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field

import ml_dtypes
import numpy as np

from largetensor.oracle.dtypes import is_float
from largetensor.oracle.expectations import ORDINARY, Equals, Expectation, Formula, Piece, WhatToCheck
from largetensor.oracle.scan import is_poison, on_threads


@dataclass(frozen=True, order=True)
class Deviation:
    """Of one element. One that was never written is worse than any other."""

    is_unwritten: bool = False
    #: An answer that is no number, or infinite, counts as wholly off.
    share: float = 0.0
    index: int = field(default=0, compare=False)
    actual: float = field(default=0.0, compare=False)
    expected: float = field(default=0.0, compare=False)


def least_magnitude(expected: Expectation, dtype: np.dtype) -> float:
    """An element near 0 is held to a share of its tensor's median magnitude, not of its own.

    Nor can a dtype be asked for a share of less than the smallest number that it holds with all its digits.
    """
    assert isinstance(expected, Equals | Formula), "an ordinary case has one right answer"
    return max(expected.typical, 2.0 ** ml_dtypes.finfo(dtype if is_float(dtype) else np.float64).minexp)


def largest(flat: np.ndarray, expected: Expectation, scope: WhatToCheck) -> Deviation:
    assert isinstance(expected, Equals | Formula), "an ordinary case has one right answer"
    least = least_magnitude(expected, flat.dtype)

    def of_one(piece: Piece) -> Deviation:
        with np.errstate(all="ignore"):
            shares = np.abs(piece.block - piece.right) / np.maximum(np.abs(piece.right), least)
        shares[~np.isfinite(shares)] = 1
        shares[piece.block == piece.right] = 0  # a masked logarithm is rightly -inf
        unwritten = is_poison(piece.block, scope.poison) & (shares > scope.tolerance)
        at = int(unwritten.argmax() if unwritten.any() else shares.argmax())
        values = float(piece.block[at]), float(piece.right[at])
        return Deviation(bool(unwritten[at]), float(shares[at]), piece.start + at, *values)

    def of_a_run(pieces: Iterator[Piece]) -> Deviation:
        return max((of_one(piece) for piece in pieces if piece.is_new), default=Deviation())

    return max(on_threads(of_a_run, expected.pieces(flat, scope.spans)), default=Deviation())


def may_be_rounding(terms: int, dtype: np.dtype) -> bool:
    """A sum of one sign loses at most half a step with each term. The margin is for a variance, which cancels."""
    return 8 * terms * float(ml_dtypes.finfo(dtype).eps) / 2 > ORDINARY
