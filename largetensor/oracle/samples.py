"""The answer to a long batch, from one period of its samples."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import ArrayLike

from largetensor.oracle.fold import Fold
from largetensor.oracle.folded import Folded, Shape

#: The batch axis of each input by its name, and of each output by its number.
BatchAxes = Mapping[str | int, int]


class Period:
    """The samples that stand for all others. Without `axes`, every axis of the batch's length is the batch."""

    def __init__(self, fold: Fold, axes: BatchAxes | None = None) -> None:
        self.fold, self._axes = fold, axes

    def _is_batch(self, shape: Shape, name: str | int, length: int) -> list[tuple[bool, int]]:
        return [(axis == self._axes.get(name) if self._axes else n == length, n) for axis, n in enumerate(shape)]

    def is_shared(self, shape: Shape, name: str) -> bool:
        return not any(is_batch for is_batch, _ in self._is_batch(shape, name, self.fold.length))

    def cut(self, array: Folded, name: str | int) -> np.ndarray:
        axes = self._is_batch(array.shape, name, self.fold.length)
        return array.grid([self.fold.positions if is_batch else np.arange(n) for is_batch, n in axes])

    def extended(self, answer: ArrayLike, name: str | int) -> Folded:
        axes = self._is_batch(np.shape(answer), name, self.fold.count)
        return Folded(answer, [self.fold if is_batch else Fold.periodic(n, n) for is_batch, n in axes])


@dataclass(frozen=True)
class PerSample:
    """A reference that takes ordinary arrays and treats each sample by itself. None asks the library."""

    function: Callable | None
    #: Left out, the batch axis is the longest one.
    axes: BatchAxes | None = field(default=None, compare=False)

    def _fold(self, arrays: Mapping[str | int, Folded]) -> Fold:
        if self.axes:
            return Fold.common(array.folds[self.axes[name]] for name, array in arrays.items() if name in self.axes)
        folds = [fold for array in arrays.values() for fold in array.folds]
        length = max(fold.length for fold in folds)
        return Fold.common(fold for fold in folds if fold.length == length)

    def period(self, arrays: Mapping[str | int, Folded]) -> Period:
        return Period(self._fold(arrays), self.axes)


def with_neighbours(fold: Fold) -> Fold:
    """Cut at whole periods around both ends and every break, so that its core reads as one unbroken sequence."""
    period = int(fold.periods.max())
    breaks = np.append(fold.starts, fold.length) // period * period
    around = (breaks[:, None] + period * np.arange(-1, 3)).ravel()
    return Fold.periodic(fold.length, period, np.append(fold.starts, around))


class Fading(PerSample):
    """For a sequence in which each step depends on the others only within a period: a window, or a fading state."""

    def _fold(self, arrays: Mapping[str | int, Folded]) -> Fold:
        return with_neighbours(super()._fold(arrays))
