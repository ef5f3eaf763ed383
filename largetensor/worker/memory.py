"""Raw memory: the only module that handles pointers and mappings."""

from __future__ import annotations

import ctypes
import mmap
import os
import signal
import weakref
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
from numpy.typing import DTypeLike

from largetensor.model.sizes import round_up

PAGE = mmap.PAGESIZE
HUGE_PAGE = 2**21

_MAP_FIXED, _MAP_NORESERVE, _MREMAP_MAYMOVE_FIXED = 0x10, 0x4000, 3
_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD, _M_MMAP_MAX, _M_PERTURB = -1, -3, -4, -6
_PR_SET_PDEATHSIG, _MFD_CLOEXEC = 1, 1
_PRIVATE = mmap.MAP_PRIVATE | mmap.MAP_ANONYMOUS | _MAP_NORESERVE
_READ_WRITE = mmap.PROT_READ | mmap.PROT_WRITE


class _MallocInfo(ctypes.Structure):
    _fields_ = [("counters", ctypes.c_uint * 10)]


_pointer, _size, _int = ctypes.c_void_p, ctypes.c_size_t, ctypes.c_int
_libc = ctypes.CDLL(None, use_errno=True)
_libc.mmap.argtypes = [_pointer, _size, _int, _int, _int, ctypes.c_long]
_libc.mremap.argtypes = [_pointer, _size, _size, _int, _pointer]
_libc.mmap.restype = _libc.mremap.restype = ctypes.c_ssize_t
_libc.munmap.argtypes = [_pointer, _size]
_libc.madvise.argtypes = [_pointer, _size, _int]
_libc.malloc.argtypes, _libc.malloc.restype, _libc.free.argtypes = [_size], _pointer, [_pointer]
_libc.mallinfo.restype = _MallocInfo
_libc.__errno_location.restype = ctypes.POINTER(_int)


def _checked(result: int) -> int:
    if result == -1:
        raise MemoryError(f"could not map memory: {os.strerror(ctypes.get_errno())}")
    return result


def address_of(array: np.ndarray) -> int:
    return array.__array_interface__["data"][0]


def array_at(address: int, shape: tuple[int, ...], dtype: DTypeLike, owner: object = None) -> np.ndarray:
    """A NumPy view of the memory at `address`, which keeps `owner` alive."""
    buffer = (ctypes.c_char * (int(np.prod(shape)) * np.dtype(dtype).itemsize)).from_address(address)
    buffer.owner = owner  # type: ignore[attr-defined]
    return np.frombuffer(buffer, dtype).reshape(shape)  # type: ignore[call-overload]


def buffer_of(array: np.ndarray) -> object:
    """The object that lives as long as any view of an array from `array_at` does."""
    return buffer_of(array.base) if isinstance(array.base, np.ndarray) else array.base


def fill(address: int, nbytes: int, byte: int) -> None:
    ctypes.memset(address, byte, nbytes)


class Region:
    """A reserved stretch of addresses, aligned to a huge page, and unmapped with this object."""

    def __init__(self, nbytes: int) -> None:
        base = _checked(_libc.mmap(None, nbytes + HUGE_PAGE, 0, _PRIVATE, -1, 0))
        self.address, self.nbytes = round_up(base, HUGE_PAGE), nbytes
        weakref.finalize(self, _libc.munmap, base, nbytes + HUGE_PAGE).atexit = False


class Tile:
    """A few pages that can be mapped any number of times and are in memory once."""

    def __init__(self, nbytes: int) -> None:
        # conda's Python is built without os.memfd_create.
        self.nbytes, self._file = nbytes, _checked(_libc.memfd_create(b"largetensor-tile", _MFD_CLOEXEC))
        weakref.finalize(self, os.close, self._file)
        os.ftruncate(self._file, nbytes)
        self.bytes = np.frombuffer(mmap.mmap(self._file, nbytes), np.uint8)

    def map(self, address: int, nbytes: int, offset: int = 0) -> None:
        """Repeat the tile over whole pages from `address`, beginning `offset` bytes into it."""
        end, offset = address + nbytes, offset % self.nbytes
        while address < end:
            length = min(self.nbytes - offset, end - address)
            flags = mmap.MAP_SHARED | _MAP_FIXED | mmap.MAP_POPULATE
            _checked(_libc.mmap(address, length, _READ_WRITE, flags, self._file, offset))
            address, offset = address + length, 0


def map_private(address: int, nbytes: int) -> None:
    """Put fresh, untouched pages of ordinary memory at `address`."""
    _checked(_libc.mmap(address, nbytes, _READ_WRITE, _PRIVATE | _MAP_FIXED, -1, 0))
    _libc.madvise(address, nbytes, mmap.MADV_HUGEPAGE)


def reserve(address: int, nbytes: int) -> None:
    """Free the pages at `address` and keep the addresses."""
    _checked(_libc.mmap(address, nbytes, 0, _PRIVATE | _MAP_FIXED, -1, 0))


def move(source: int, target: int, nbytes: int, leave_reserved: bool) -> None:
    """Move pages without copying them. The source becomes reserved addresses, or fresh memory."""
    _checked(_libc.mremap(source, nbytes, nbytes, _MREMAP_MAYMOVE_FIXED, target))
    (reserve if leave_reserved else map_private)(source, nbytes)


@contextmanager
def fresh_memory_holds(byte: int) -> Iterator[None]:
    """Have `malloc` fill everything that it hands out with `byte`."""
    _libc.mallopt(_M_PERTURB, byte ^ 0xFF)
    try:
        yield
    finally:
        _libc.mallopt(_M_PERTURB, 0)


@contextmanager
def heap_with_room_for(nbytes: int) -> Iterator[None]:
    """Let `malloc` hand out more addresses than the machine has memory.

    Linux refuses that as one request, but not as many, so the heap is grown in steps and kept until it is used.
    """
    _libc.mallopt(_M_MMAP_MAX, 0)
    _libc.mallopt(_M_TRIM_THRESHOLD, -1)
    for piece in [_libc.malloc(2**28) for _ in range(nbytes // 2**28 + 2)]:
        _libc.free(piece)
    try:
        yield
    finally:
        for option, value in {_M_MMAP_MAX: 2**16, _M_MMAP_THRESHOLD: 2**25, _M_TRIM_THRESHOLD: 2**26}.items():
            _libc.mallopt(option, value)


def allocated() -> int:
    """Bytes that `malloc` has handed out, modulo 2^32: good for differences."""
    counters = _libc.mallinfo().counters
    return counters[4] + counters[7]  # hblkhd and uordblks


def errno() -> ctypes.c_int:
    """This thread's own `errno`, as any library has left it. `ctypes.get_errno` sees only the calls made from here."""
    return _libc.__errno_location().contents


def trim_heap() -> None:
    _libc.malloc_trim(0)


def die_with_parent() -> None:
    _libc.prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
