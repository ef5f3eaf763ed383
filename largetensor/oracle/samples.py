"""The answer to a long batch, from one period of its samples."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from largetensor.oracle.fold import Fold
from largetensor.oracle.folded import Folded


class Period:
    """The samples that stand for all others."""

    def __init__(self, fold: Fold) -> None:
        self.fold = fold

    def cut(self, array: Folded) -> np.ndarray:
        return array.grid([self.fold.positions if n == self.fold.length else np.arange(n) for n in array.shape])

    def extended(self, answer: ArrayLike) -> Folded:
        folds = [self.fold if n == self.fold.count else Fold.periodic(n, n) for n in np.shape(answer)]
        return Folded(answer, folds)


@dataclass(frozen=True)
class PerSample:
    """A reference that takes ordinary arrays and treats each sample by itself. None asks MXNet."""

    function: Callable | None

    def period(self, arrays: Iterable[Folded]) -> Period:
        """The batch axis is the longest one."""
        folds = [fold for array in arrays for fold in array.folds]
        length = max(fold.length for fold in folds)
        return Period(Fold.common(fold for fold in folds if fold.length == length))


def with_neighbours(fold: Fold) -> Fold:
    """Cut at whole periods around both ends and every break, so that its core reads as one unbroken sequence."""
    period = int(fold.periods.max())
    breaks = np.append(fold.starts, fold.length) // period * period
    around = (breaks[:, None] + period * np.arange(-1, 3)).ravel()
    return Fold.periodic(fold.length, period, np.append(fold.starts, around))


class Fading(PerSample):
    """For a sequence in which each step depends on the others only within a period: a window, or a fading state."""

    def period(self, arrays: Iterable[Folded]) -> Period:
        return Period(with_neighbours(super().period(arrays).fold))
