"""How one long axis repeats itself."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike


class Fold:
    """An axis cut into segments, each of which repeats with a period of its own.

    The first period of each segment represents the whole segment, so an axis of any length needs only a few
    hundred stored values: its *core*.
    """

    def __init__(self, length: int, starts: ArrayLike, periods: ArrayLike) -> None:
        self.length = int(length)
        self.starts = np.atleast_1d(np.asarray(starts, np.int64))
        self.lengths = np.diff(self.starts, append=self.length)
        self.periods = np.minimum(np.asarray(periods, np.int64), self.lengths)
        self.bases = np.cumsum(self.periods) - self.periods
        self.count = int(self.periods.sum())

    @classmethod
    def periodic(cls, length: int, period: int, cuts: ArrayLike = ()) -> Fold:
        starts = np.unique(np.append(np.asarray(cuts, np.int64), 0))
        return cls(length, starts[(starts >= 0) & (starts < length)], period)

    @classmethod
    def common(cls, folds: Iterable[Fold]) -> Fold:
        """The fold that can represent whatever any of `folds` can."""
        first, *others = folds = list(folds)
        if all(other is first for other in others):
            return first
        starts = np.unique(np.concatenate([fold.starts for fold in folds]))
        lengths = np.diff(starts, append=first.length)
        periods = np.ones_like(starts)
        for fold in folds:
            periods = np.minimum(np.lcm(periods, fold.periods[fold._segment(starts)]), lengths)
        return cls(first.length, starts, periods)

    @classmethod
    def joined(cls, folds: list[Fold]) -> Fold:
        offsets = np.cumsum([0] + [fold.length for fold in folds])
        starts = [fold.starts + offset for fold, offset in zip(folds, offsets, strict=False)]
        return cls(offsets[-1], np.concatenate(starts), np.concatenate([fold.periods for fold in folds]))

    def sliced(self, wanted: range) -> Fold:
        if wanted.step > 0:
            firsts = -((wanted.start - self.starts) // wanted.step)
        else:
            firsts = -((wanted.start - (self.starts + self.lengths - 1)) // wanted.step)
        starts = np.unique(np.clip(np.append(firsts, 0), 0, None))
        starts = starts[starts < len(wanted)]
        return Fold(len(wanted), starts, self.periods[self._segment(wanted.start + starts * wanted.step)])

    def stretched(self, factor: int) -> Fold:
        """The fold after each position has become `factor` positions."""
        return Fold(self.length * factor, self.starts * factor, self.periods * factor)

    def _segment(self, positions: ArrayLike) -> np.ndarray:
        return np.searchsorted(self.starts, positions, side="right") - 1

    def slots(self, positions: ArrayLike) -> np.ndarray:
        """Where in the core the values at `positions` are kept."""
        segment = self._segment(positions)
        return self.bases[segment] + (positions - self.starts[segment]) % self.periods[segment]

    def segments(self) -> Iterator[tuple[int, int, int]]:
        """Start, length and period of each segment."""
        return zip(self.starts.tolist(), self.lengths.tolist(), self.periods.tolist(), strict=True)

    @cached_property
    def positions(self) -> np.ndarray:
        """The first position that each slot of the core stands for."""
        return np.arange(self.count) + np.repeat(self.starts - self.bases, self.periods)

    @cached_property
    def weights(self) -> np.ndarray:
        """How many positions each slot of the core stands for."""
        segment = self._segment(self.positions)
        return -((self.positions - self.starts[segment] - self.lengths[segment]) // self.periods[segment])
