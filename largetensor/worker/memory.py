"""Raw memory: pointers, mappings and the system calls that Python lacks."""

from __future__ import annotations

import ctypes
import mmap
import os
import signal
import weakref
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from largetensor.model.sizes import round_up

PAGE = mmap.PAGESIZE
HUGE_PAGE = 2**21

_MAP_FIXED, _MAP_NORESERVE, _MREMAP_MAYMOVE_FIXED = 0x10, 0x4000, 3
_M_PERTURB, _PR_SET_PDEATHSIG, _MFD_CLOEXEC = -6, 1, 1
_SYS_FORK, _SYS_MEMFD_CREATE = 57, 319
_PRIVATE = mmap.MAP_PRIVATE | mmap.MAP_ANONYMOUS | _MAP_NORESERVE
_READ_WRITE = mmap.PROT_READ | mmap.PROT_WRITE
#: How a tile is mapped: at once, which is fastest if all of it is read; as it is touched; or as a copy on writing.
EVERY_PAGE, ON_DEMAND, COPY_ON_WRITE = (
    mmap.MAP_SHARED | mmap.MAP_POPULATE,
    mmap.MAP_SHARED,
    mmap.MAP_PRIVATE | _MAP_NORESERVE,
)


class _MallocInfo(ctypes.Structure):
    _fields_ = [("counters", ctypes.c_uint * 10)]


_pointer, _size, _int = ctypes.c_void_p, ctypes.c_size_t, ctypes.c_int
_libc = ctypes.CDLL(None, use_errno=True)
_libc.mmap.argtypes = [_pointer, _size, _int, _int, _int, ctypes.c_long]
_libc.mremap.argtypes = [_pointer, _size, _size, _int, _pointer]
_libc.mmap.restype = _libc.mremap.restype = ctypes.c_ssize_t
_libc.munmap.argtypes = [_pointer, _size]
_libc.madvise.argtypes = [_pointer, _size, _int]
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
        # conda's Python has no os.memfd_create, and glibc has none before 2.27.
        self.nbytes, self._file = nbytes, _checked(_libc.syscall(_SYS_MEMFD_CREATE, b"largetensor-tile", _MFD_CLOEXEC))
        weakref.finalize(self, os.close, self._file)
        os.ftruncate(self._file, nbytes)
        self.bytes = np.frombuffer(mmap.mmap(self._file, nbytes), np.uint8)

    def map(self, address: int, nbytes: int, offset: int = 0, flags: int = EVERY_PAGE) -> None:
        """Repeat the tile over whole pages from `address`, beginning `offset` bytes into it."""
        end, offset = address + nbytes, offset % self.nbytes
        while address < end:
            length = min(self.nbytes - offset, end - address)
            _checked(_libc.mmap(address, length, _READ_WRITE, flags | _MAP_FIXED, self._file, offset))
            address, offset = address + length, 0


def map_private(address: int, nbytes: int, huge: bool = True) -> None:
    """Put fresh, untouched pages of ordinary memory at `address`."""
    _checked(_libc.mmap(address, nbytes, _READ_WRITE, _PRIVATE | _MAP_FIXED, -1, 0))
    _libc.madvise(address, nbytes, mmap.MADV_HUGEPAGE if huge else mmap.MADV_NOHUGEPAGE)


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


def _library_with(function: Any) -> str:
    place = (ctypes.c_char_p * 4)()  # a Dl_info, which starts with the file's name
    _libc.dladdr(function, place)
    return os.path.basename(os.fsdecode(place[0] or b"an unknown library"))


def foreign_allocator() -> str | None:
    """The library that hands out memory without the poison, if one does. Each way of asking for memory is tried."""
    size, byte = 2**16, 0x5A
    # memalign and C++'s `new` do not go through the shim. `new` is in reach only if it was loaded with the program.
    ways = {"malloc": ([size], "mallopt"), "memalign": ([64, size], "memalign"), "_Znwm": ([size], "_Znwm")}
    for name, (arguments, culprit) in ways.items():
        if hasattr(_libc, name):
            allocate = ctypes.CFUNCTYPE(_pointer, *[_size] * len(arguments))((name, _libc))
            with fresh_memory_holds(byte):
                address = allocate(*arguments)  # never freed, as the wrong `free` would abort
            if ctypes.string_at(address, size) != bytes([byte]) * size:
                return _library_with(_libc[culprit])
    return None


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


def fork_quietly(without: Region) -> int:
    """As `os.fork`, but C libraries are not told: one may turn its parallel loops off for good.

    No other thread may be at work. The child does not get the region.
    """
    _libc.madvise(without.address, without.nbytes, mmap.MADV_DONTFORK)
    ctypes.pythonapi.PyOS_BeforeFork()
    child = ctypes.pythonapi.syscall(_SYS_FORK)
    if child == 0:
        ctypes.pythonapi.PyOS_AfterFork_Child()
        return 0
    ctypes.pythonapi.PyOS_AfterFork_Parent()
    _libc.madvise(without.address, without.nbytes, mmap.MADV_DOFORK)
    return _checked(child)
