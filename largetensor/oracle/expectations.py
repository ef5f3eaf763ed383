"""What an output must hold, element by element."""

from __future__ import annotations

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar, NamedTuple

import numpy as np

from largetensor.oracle.dtypes import is_float, tolerance_in
from largetensor.oracle.folded import Folded, Shape
from largetensor.oracle.scan import BLOCK, POISON, Spans, WrongElements, blocks, same_bytes

EXACT = 0.0
ELEMENTWISE = 2e-5
ACCUMULATED = 1e-3
#: For 2^33 terms in float64, each of which may be rounded by 2^-53 in the same direction.
DOUBLE = 1e-6
#: For a sum of values as users have them. It is no bound on rounding, but where an answer stops being of use.
ORDINARY = 1e-2


@dataclass(frozen=True)
class WhatToCheck:
    """What a check needs to know beside the output itself."""

    spans: Spans
    limits: tuple[int, ...]
    tolerance: float
    poison: int = POISON


class Expectation(ABC):
    shape: Shape
    statistical: ClassVar[bool] = False
    #: Whether a part of the output can be judged without the rest.
    local: ClassVar[bool] = True

    @abstractmethod
    def check(self, flat: np.ndarray, scope: WhatToCheck) -> WrongElements | None:
        """Judge every element of the flattened output that lies in `scope.spans`."""

    def at(self, positions: np.ndarray) -> np.ndarray | None:
        """The right values at flat positions, or None where more than one answer is right."""
        return None

    def after(self, forward: list[np.ndarray]) -> Expectation:
        """The expectation of a gradient, now that the forward pass has given these outputs."""
        return self


def mismatches(actual: np.ndarray, expected: np.ndarray, tolerance: float, typical: float = 0.0) -> np.ndarray:
    """The offsets at which `actual` is wrong. NaN is wrong whatever was expected."""
    with np.errstate(all="ignore"):
        if actual.dtype.kind == "b":
            right = actual.view(np.uint8) == expected  # NumPy would read poison as True
        elif not is_float(actual.dtype):
            right = actual == expected
        elif tolerance == EXACT:
            right = actual == expected.astype(actual.dtype)
        else:
            right = np.abs(actual - expected) <= tolerance_in(actual.dtype, tolerance) * (np.abs(expected) + typical)
            if (is_endless := np.isinf(rounded := expected.astype(actual.dtype))).any():
                right = np.where(is_endless, actual == rounded, right)
    return np.flatnonzero(~right)


class Piece(NamedTuple):
    start: int
    block: np.ndarray
    right: np.ndarray
    #: Otherwise it has the bytes of the piece before it, and so the same verdict, at memcmp's speed.
    is_new: bool = True


@dataclass(frozen=True)
class _Strip:
    """Blocks of the output that must all hold the same values: the `grid` of the expected array."""

    grid: tuple[range, ...]
    starts: np.ndarray
    #: The last block of a segment may be cut short.
    stops: np.ndarray


class Equals(Expectation):
    """The output is `values`, or under another `shape` the first elements of `values`."""

    #: Blocks that one thread takes at a time.
    _SHARE = 1024

    def __init__(self, values: Folded, shape: Shape | None = None) -> None:
        self.values = values if values.ndim else values[None]
        self.shape = values.shape if shape is None else shape

    def at(self, positions: np.ndarray) -> np.ndarray:
        return self.values.at(positions)

    @cached_property
    def typical(self) -> float:
        """An element that is the small difference of two ordinary ones carries their rounding, not its own."""
        return float(np.median(np.abs(np.nan_to_num(self.values.core, neginf=0))))

    def check(self, flat: np.ndarray, scope: WhatToCheck) -> WrongElements | None:
        typical = self.typical if scope.tolerance else 0.0

        def search(pieces: Iterator[Piece], wrong: WrongElements) -> None:
            for start, block, right, is_new in pieces:
                if is_new:
                    offsets = mismatches(block, right, scope.tolerance, typical)
                if len(offsets):
                    wrong.add(start, offsets, float(right[offsets[0]]))

        return WrongElements.find(flat.size, search, self.pieces(flat, scope.spans))

    def pieces(self, flat: np.ndarray, spans: Spans) -> list[Iterator[Piece]]:
        """The output beside what it should hold, in runs that threads can take."""
        return [self._along(strip, flat, spans) for strip in self._strips((), np.zeros(1, np.int64))]

    def _along(self, strip: _Strip, flat: np.ndarray, spans: Spans) -> Iterator[Piece]:
        expected, last_part, last_block = None, (0, 0), flat[:0]
        for low, high in spans:
            inside = (strip.starts < high) & (strip.stops > low)
            for origin, end in zip(strip.starts[inside].tolist(), strip.stops[inside].tolist(), strict=True):
                if expected is None:
                    expected = self.values.grid([np.arange(r.start, r.stop) for r in strip.grid]).ravel()
                start, stop = max(origin, low), min(end, high)
                block, part = flat[start:stop], (start - origin, stop - origin)
                if is_new := part != last_part or not same_bytes(block, last_block):
                    last_part, last_block = part, block
                yield Piece(start, block, expected[slice(*part)], is_new)

    def _strips(self, outer: tuple[range, ...], origins: np.ndarray) -> Iterator[_Strip]:
        """Cover the sub-arrays that start at `origins`, all of which equal the one at the index `outer`."""
        fold, rest = self.values.folds[len(outer)], self.values.shape[len(outer) + 1 :]
        stride = math.prod(rest)
        rows = BLOCK // stride
        segments = [(0, fold.length, fold.length)] if fold.length <= rows else fold.segments()
        for start, length, period in segments:
            cycle = period * max(1, rows // period)
            step = max(1, min(rows, cycle))
            for first in range(start, start + min(cycle, length), step):
                repeats = np.arange(first, start + length, cycle)
                starts = (origins[:, None] + repeats * stride).ravel()
                if not rows:
                    yield from self._strips((*outer, range(first, first + 1)), starts)
                    continue
                count = min(step, start + min(cycle, length) - first)
                stops = (origins[:, None] + np.minimum(repeats + count, start + length) * stride).ravel()
                grid = (*outer, range(first, first + count), *map(range, rest))
                share = max(self._SHARE, len(starts) // 16)
                for at in range(0, len(starts), share):
                    yield _Strip(grid, starts[at : at + share], stops[at : at + share])


@dataclass(frozen=True)
class Formula(Expectation):
    """The output is a function of the flat position that never repeats, as `arange`'s is."""

    shape: Shape
    function: Callable[[np.ndarray], np.ndarray]
    #: The magnitude whose rounding an element near 0 may carry.
    typical: float = 0.0

    def at(self, positions: np.ndarray) -> np.ndarray:
        return self.function(np.asarray(positions, np.float64))

    def check(self, flat: np.ndarray, scope: WhatToCheck) -> WrongElements | None:
        def search(pieces: Iterator[Piece], wrong: WrongElements) -> None:
            for start, block, right, _ in pieces:
                if is_float(block.dtype) and same_bytes(block, right.astype(block.dtype)):
                    continue
                if len(offsets := mismatches(block, right, scope.tolerance, self.typical)):
                    wrong.add(start, offsets, float(right[offsets[0]]))

        return WrongElements.find(flat.size, search, self.pieces(flat, scope.spans))

    def pieces(self, flat: np.ndarray, spans: Spans) -> list[Iterator[Piece]]:
        def along(span: tuple[int, int]) -> Iterator[Piece]:
            for start, stop in blocks([span], BLOCK // 4):
                yield Piece(start, flat[start:stop], self.function(np.arange(start, stop, dtype=np.float64)))

        return [along(span) for span in blocks(spans, 64 * BLOCK)]
