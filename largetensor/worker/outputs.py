"""The memory behind outputs: real pages that stay warm between cases, and scratch where nothing is checked."""

from __future__ import annotations

from dataclasses import dataclass, field

import numpy as np

from largetensor.model.sizes import MAX_SIZE, round_up
from largetensor.oracle.scan import Spans, blocks, on_threads
from largetensor.worker import memory
from largetensor.worker.inputs import tile_for
from largetensor.worker.launch import address_limit
from largetensor.worker.memory import HUGE_PAGE, PAGE

_CHUNK = 2**24


class Stock:
    """Touched pages, lent to one buffer after another. Moving them costs nothing; touching 16 GiB takes seconds."""

    def __init__(self) -> None:
        # Under `ulimit -v`, most of the addresses are left to the tensors.
        self.shelf = memory.Region(round_up((address_limit() or 64 * MAX_SIZE) // 8, _CHUNK))
        self._count = 0

    @property
    def nbytes(self) -> int:
        return self._count * _CHUNK

    def keep_at_most(self, nbytes: int) -> None:
        kept = min(self._count, nbytes // _CHUNK)
        if kept < self._count:
            memory.reserve(self.shelf.address + kept * _CHUNK, (self._count - kept) * _CHUNK)
            self._count = kept

    def lend(self, address: int) -> None:
        if self._count:
            self._count -= 1
            memory.move(self.shelf.address + self.nbytes, address, _CHUNK, leave_reserved=True)

    def take(self, address: int) -> None:
        if self.nbytes < self.shelf.nbytes:
            memory.move(address, self.shelf.address + self.nbytes, _CHUNK, leave_reserved=False)
            self._count += 1


STOCK = Stock()


def _margin(limits: tuple[int, ...]) -> int:
    """Elements at a window's edge that are real, but not checked. A row there may run on into scratch."""
    return limits[1] >> 13


def window_spans(size: int, itemsize: int, limits: tuple[int, ...], seed: int) -> Spans:
    """The start, the end, four places drawn from the seed, and each limit, as an index and as a byte offset."""
    reach = max(64, limits[1] >> 10) + _margin(limits)
    drawn = np.random.default_rng(seed).integers(size, size=4).tolist()
    spans: list[tuple[int, int]] = []
    for middle in sorted({0, size, *limits, *(limit // itemsize for limit in limits), *drawn}):
        start, stop = max(0, middle - reach), min(size, middle + reach)
        if spans and start <= spans[-1][1]:
            start = spans.pop()[0]
        if start < stop:
            spans.append((start, stop))
    return spans


def without_margins(windows: Spans, size: int, limits: tuple[int, ...]) -> Spans:
    margin = _margin(limits)
    return [(start + margin * (start > 0), stop - margin * (stop < size)) for start, stop in windows]


@dataclass
class Backing:
    """Pages for the bytes at `address`: real and poisoned in `spans`, and one scratch tile everywhere else."""

    address: int
    nbytes: int
    spans: Spans
    period: int
    #: What keeps the addresses mapped, if it is not the library.
    owner: object = None
    _chunks: list[int] = field(default_factory=list)
    _scratch: memory.Tile | None = None
    _scratch_repeats: np.ndarray = field(default_factory=lambda: np.zeros(1, np.uint8))

    @property
    def is_whole(self) -> bool:
        return list(self.spans) == [(0, self.nbytes)]

    def prepare(self, stock: Stock, on_demand: bool) -> None:
        edges = [0, *(edge for span in self.spans for edge in span), self.nbytes]
        for start, stop in zip(edges[::2], edges[1::2], strict=True):
            first, last = round_up(self.address + start, PAGE), (self.address + stop) // PAGE * PAGE
            if first < last:
                self._scratch = self._scratch or tile_for(self.period, self.nbytes)
                flags = memory.ON_DEMAND if on_demand else memory.EVERY_PAGE
                self._scratch.map(first, last - first, first - self.address // PAGE * PAGE, flags)
        if self.is_whole:
            first = round_up(self.address, HUGE_PAGE)
            self._chunks = list(range(first, self.address + self.nbytes - _CHUNK + 1, _CHUNK))
            for chunk in self._chunks:
                stock.lend(chunk)

    def poison(self, byte: int) -> None:
        pieces = blocks(self.spans, 2 * _CHUNK)
        on_threads(lambda piece: memory.fill(self.address + piece[0], piece[1] - piece[0], byte), pieces)

    def set_scratch(self, period: np.ndarray) -> None:
        """Have the scratch part repeat these bytes, in step with the start of the buffer."""
        self._scratch_repeats = period
        if self._scratch:
            self._scratch.bytes[:] = self._as_it_was_set(self._scratch)

    def _as_it_was_set(self, scratch: memory.Tile) -> np.ndarray:
        return np.roll(np.resize(self._scratch_repeats, scratch.nbytes), self.address % PAGE)

    @property
    def scratch_was_written(self) -> bool:
        return bool(self._scratch and not np.array_equal(self._scratch.bytes, self._as_it_was_set(self._scratch)))

    def release(self, stock: Stock) -> None:
        """Give the buffer ordinary memory again. The caller must still own it."""
        for chunk in self._chunks:
            stock.take(chunk)
        if self._scratch:
            first, last = round_up(self.address, PAGE), (self.address + self.nbytes) // PAGE * PAGE
            memory.map_private(first, last - first)
