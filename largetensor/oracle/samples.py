"""The answer to a long batch, from one period of its samples."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from largetensor.oracle.fold import Fold
from largetensor.oracle.folded import Folded


@dataclass(frozen=True)
class PerSample:
    """A reference that takes ordinary arrays and treats each sample by itself. None asks MXNet."""

    function: Callable | None


class Period:
    """The samples that stand for all others. The batch axis is the longest one."""

    def __init__(self, arrays: Iterable[Folded]) -> None:
        folds = [fold for array in arrays for fold in array.folds]
        length = max(fold.length for fold in folds)
        self._fold = Fold.common(fold for fold in folds if fold.length == length)

    def cut(self, array: Folded) -> np.ndarray:
        return array.grid([self._fold.positions if n == self._fold.length else np.arange(n) for n in array.shape])

    def extended(self, answer: ArrayLike) -> Folded:
        folds = [self._fold if n == self._fold.count else Fold.periodic(n, n) for n in np.shape(answer)]
        return Folded(answer, folds)
