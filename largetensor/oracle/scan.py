"""Walking a huge buffer in blocks, on threads, and adding up what is wrong in it."""

from __future__ import annotations

import ctypes
import os
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from typing import TypeVar

import numpy as np

T = TypeVar("T")
R = TypeVar("R")

#: Every byte of an output holds this before the call, unless that is a right value: 3.4e38 as float32, NaN as float16.
POISON = 0x7F
#: Elements compared at once. Two blocks of float32 stay in a core's cache.
BLOCK = 2**17
#: Wrong elements are counted in this many equal stretches of the tensor.
STRETCHES = 64

Spans = Sequence[tuple[int, int]]


_memcmp = ctypes.CDLL(None).memcmp
_memcmp.argtypes = [ctypes.c_void_p, ctypes.c_void_p, ctypes.c_size_t]


def same_bytes(a: np.ndarray, b: np.ndarray) -> bool:
    """For contiguous arrays. It is several times faster than NumPy's comparison."""
    return a.nbytes == b.nbytes and _memcmp(a.ctypes.data, b.ctypes.data, a.nbytes) == 0


def on_threads(work: Callable[[T], R], items: Iterable[T]) -> list[R]:
    items = list(items)
    if len(items) < 4:
        return [work(item) for item in items]
    # Each thread has its own blocks in flight; more than eight would cost memory and gain no bandwidth.
    with ThreadPoolExecutor(min(8, len(os.sched_getaffinity(0)))) as pool:
        return list(pool.map(work, items))


def blocks(spans: Spans, length: int, cuts: Iterable[int] = ()) -> list[tuple[int, int]]:
    """Cut `spans` into pieces of at most `length`, none of which crosses one of `cuts`."""
    pieces = []
    for start, stop in spans:
        edges = sorted({start, stop, *(cut for cut in cuts if start < cut < stop)})
        for low, high in zip(edges, edges[1:], strict=False):  # noqa: RUF007
            pieces += [(begin, min(begin + length, high)) for begin in range(low, high, length)]
    return pieces


def poison_of(dtype: np.dtype, byte: int = POISON) -> np.ndarray:
    return np.full(dtype.itemsize, byte, np.uint8).view(dtype)


def is_poison(values: np.ndarray, byte: int) -> np.ndarray:
    unsigned = np.dtype(f"u{values.itemsize}")
    return values.view(unsigned) == poison_of(unsigned, byte)[0]


@dataclass
class WrongElements:
    """The wrong elements of one tensor of `size` elements: the first, how many, and where."""

    size: int
    index: int = -1
    expected: float | str = ""
    last: int = -1
    count: int = 0
    stretches: np.ndarray = field(default_factory=lambda: np.zeros(STRETCHES, np.int64))

    def note(self, first: int, last: int, count: int, expected: float | str) -> None:
        if not self.count or first < self.index:
            self.index, self.expected = first, expected
        self.last = max(self.last, last)
        self.count += count

    def add(self, start: int, offsets: np.ndarray, expected: float | str) -> None:
        """Record wrong elements at the ascending `offsets` from `start`; `expected` belongs to the first."""
        if len(offsets):
            self.note(start + int(offsets[0]), start + int(offsets[-1]), len(offsets), expected)
            edges = -(-np.arange(STRETCHES + 1) * self.size // STRETCHES) - start
            self.stretches += np.diff(np.searchsorted(offsets, edges))

    @classmethod
    def find(cls, size: int, search: Callable[[T, WrongElements], None], items: Iterable[T]) -> WrongElements | None:
        """Run `search` on every item, on threads, and add up what it records."""

        def in_one(item: T) -> WrongElements | None:
            search(item, part := cls(size))
            return part if part.count else None

        whole = cls(size)
        for part in filter(None, on_threads(in_one, items)):
            whole.note(part.index, part.last, part.count, part.expected)
            whole.stretches += part.stretches
        return whole if whole.count else None
