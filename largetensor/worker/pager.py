"""The Python side of pager.c, which gives a call all the memory that it asks for, as long as that repeats itself."""

from __future__ import annotations

import ctypes
import math
import weakref
from functools import cache

import numpy as np

from largetensor.cases.repeating import Repeating
from largetensor.model.sizes import round_up
from largetensor.worker import memory
from largetensor.worker.launch import SHIM

#: Copies of fewer bytes than this cost more in calls than in bytes.
_WORTH_A_COPY = 2**14
#: Linux allows a process some 65,000 mappings.
_MOST_TILES = 1024
#: What the C side points to.
_kept: list[np.ndarray] = []


@cache
def _library() -> ctypes.CDLL:
    library, pointer, size = ctypes.CDLL(str(SHIM)), ctypes.c_void_p, ctypes.c_size_t
    library.pager_start.argtypes = [size, size, ctypes.c_int, ctypes.c_int]
    library.pager_keep_only.argtypes = [pointer, ctypes.c_int]
    library.pager_repeating.argtypes, library.pager_repeating.restype = [size, pointer, size, pointer, size], pointer
    library.pager_read.argtypes = [pointer, pointer, size]
    library.free.argtypes = [pointer]
    return library


def start(large: int, resident: int, poison: int, is_patient: bool) -> None:
    """For the rest of this process's life, allocations of `large` bytes or more share `resident` bytes of memory.

    If a kernel keeps far more than that in use, the process ends as for a lack of memory, unless it `is_patient`.
    """
    if not _library().pager_start(large, resident, poison, is_patient):
        raise MemoryError("the addresses for paged memory could not be reserved")


def keep_only(windows: np.ndarray) -> None:
    """What is written outside these stretches, as fractions of each buffer, is lost. With none, all is kept."""
    _kept.append(windows)
    _library().pager_keep_only(windows.ctypes.data, len(windows))


def _line_lengths(tensor: Repeating, axis: int) -> tuple[int, ...]:
    """The shape of the patterns, if a line is all of this axis and of those after it."""
    inner, period = tensor.shape[axis + 1 :], tensor.core.shape[axis]
    repeats = -(-_WORTH_A_COPY // (period * math.prod(inner) * tensor.dtype.itemsize))
    return (*tensor.core.shape[:axis], min(tensor.shape[axis], period * repeats), *inner)


def _aliased(tensor: Repeating, most_bytes: int) -> np.ndarray | None:
    """One tile of whole periods, mapped again and again. Unlike paged memory, it is as quick to read in any order."""
    axis = next((axis for axis, length in enumerate(tensor.shape) if length > 1), 0)
    period = (*tensor.core.shape[: axis + 1], *tensor.shape[axis + 1 :])
    nbytes = tensor.size * tensor.dtype.itemsize
    unit = math.lcm(math.prod(period) * tensor.dtype.itemsize, memory.PAGE)
    if (tile_bytes := round_up(max(memory.HUGE_PAGE, nbytes // _MOST_TILES), unit)) > min(most_bytes, nbytes // 2):
        return None
    tile, region = memory.Tile(tile_bytes), memory.Region(round_up(nbytes, memory.PAGE))
    tile.bytes.view(tensor.dtype).reshape(-1, math.prod(period))[:] = tensor.resized(period).dense().reshape(-1)
    tile.map(region.address, region.nbytes, flags=memory.COPY_ON_WRITE)
    return memory.array_at(region.address, tensor.shape, tensor.dtype, owner=region)


def _paged(tensor: Repeating) -> np.ndarray:
    def cost(axis: int) -> int:
        return 16 * math.prod(tensor.shape[:axis]) + math.prod(_line_lengths(tensor, axis))

    axis, itemsize = min(range(len(tensor.shape)), key=cost), tensor.dtype.itemsize
    patterns, distinct = tensor.resized(_line_lengths(tensor, axis)).dense(), tensor.core.shape[:axis]
    numbers = np.arange(math.prod(distinct), dtype=np.uint32).reshape(distinct)
    of_each_line = Repeating(tensor.shape[:axis], numbers).dense()
    address = _library().pager_repeating(
        tensor.size * itemsize,
        patterns.ctypes.data,
        patterns.nbytes // numbers.size,
        of_each_line.ctypes.data,
        math.prod(tensor.shape[axis:]) * itemsize,
    )
    array = memory.array_at(address, tensor.shape, tensor.dtype, owner=(patterns, of_each_line))
    weakref.finalize(memory.buffer_of(array), _library().free, address).atexit = False
    return array


def array_of(tensor: Repeating, spare_bytes: int) -> np.ndarray:
    """It takes memory only where it is being read or has been written to, or else no more than `spare_bytes`."""
    if (array := _aliased(tensor, spare_bytes)) is None:
        array = _paged(tensor)
    array.reshape(-1)[list(tensor.needles)] = list(tensor.needles.values())
    return array


class Reader:
    """Stands for a flat array of which slices are read. They are copies, which is far quicker than paging them in."""

    def __init__(self, array: np.ndarray) -> None:
        self._flat = array.reshape(-1)
        self.size, self.dtype, self.itemsize = array.size, array.dtype, array.itemsize

    def reshape(self, _: int) -> Reader:
        return self

    def __getitem__(self, key: int | slice) -> np.ndarray:
        if not isinstance(key, slice):
            return self[key : key + 1][0]
        part = self._flat[key]
        copy = np.empty(part.size, part.dtype)
        _library().pager_read(copy.ctypes.data, part.ctypes.data, part.nbytes)
        return copy
