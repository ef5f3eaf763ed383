"""The Python side of shim.c."""

from __future__ import annotations

import ctypes
import mmap
import os
import weakref
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np

from largetensor.worker.launch import SHIM, Report


class _Orders(ctypes.Structure):
    _fields_ = [
        ("large", ctypes.c_size_t),
        ("team", ctypes.c_int),
        ("poison", ctypes.c_int),
        ("is_chosen", ctypes.c_void_p),
        ("windows", ctypes.c_void_p),
        ("window_count", ctypes.c_int),
        ("cheap_seconds", ctypes.c_double),
        ("hides_forks", ctypes.c_int),
        ("notes_peak", ctypes.c_int),
        ("held_before", ctypes.c_uint),
        ("peak", ctypes.c_int),
    ]


# In a worker this is the preloaded copy. In the notebook's own process it stands between nothing.
_library = ctypes.CDLL(str(SHIM))
_library.shim_size_of_mapping.argtypes, _library.shim_size_of_mapping.restype = [ctypes.c_void_p], ctypes.c_size_t
_library.shim_buffer.argtypes, _library.shim_buffer.restype = [ctypes.c_size_t], ctypes.c_void_p
_library.shim_offer.argtypes = _library.free.argtypes = [ctypes.c_void_p]
_orders = _Orders.in_dll(_library, "shim_orders")
_report = ctypes.POINTER(Report).in_dll(_library, "shim_report")
_shared: list[Report] = []


def report() -> Report:
    return _report.contents


def report_to(descriptor: int) -> None:
    """Keep the report in a file, where the parent can read it after a crash."""
    _shared.append(Report.from_buffer(mmap.mmap(descriptor, ctypes.sizeof(Report))))
    _report.contents = _shared[-1]


@contextmanager
def in_the_reference() -> Iterator[None]:
    """If the parent gives up waiting meanwhile, it does not blame the library."""
    report().in_reference = True
    try:
        yield
    finally:
        report().in_reference = False


def size_of_mapping(address: int) -> int:
    """The bytes of the allocation that starts here, if it was given addresses only. Else 0."""
    return _library.shim_size_of_mapping(address)


def is_preloaded() -> bool:
    return hasattr(ctypes.CDLL(None), "shim_orders")


class Buffer:
    """Addresses for a result. They stay until this object is gone, and the library has freed them too."""

    def __init__(self, nbytes: int) -> None:
        if not (address := _library.shim_buffer(nbytes)):
            raise MemoryError("could not map memory for a result")
        self.address: int = address
        weakref.finalize(self, _library.free, address).atexit = False

    def offer(self) -> None:
        """To the next aligned allocation of just this size."""
        _library.shim_offer(self.address)


def withdraw_offers() -> None:
    _library.shim_withdraw_offers()


def note_peaks() -> None:
    """From now on. Only a library that frees its workspace needs this."""
    _orders.notes_peak = 1


def start_a_peak(allocated: int) -> None:
    _orders.held_before, _orders.peak = allocated, 0


def peak() -> int:
    return _orders.peak


def stay_on_this_thread() -> None:
    """For a forked process, in which OpenMP's threads are gone."""
    _orders.team = 1


@contextmanager
def _ordered(**fields: float) -> Iterator[None]:
    before = {name: getattr(_orders, name) for name in fields}
    for name, value in fields.items():
        setattr(_orders, name, value)
    try:
        yield
    finally:
        for name, value in reversed(before.items()):
            setattr(_orders, name, value)


def fork_unseen() -> int:
    """As `os.fork`, for a process in which the library has not yet started a thread."""
    with _ordered(hides_forks=1):
        return os.fork()


@contextmanager
def addresses_only(large: int) -> Iterator[None]:
    """An allocation of `large` bytes or more takes no memory until it is touched, however large it is."""
    with _ordered(large=large):
        yield


@contextmanager
def slicing(is_chosen: np.ndarray, windows: np.ndarray, poison: int, large: int, cheap: float) -> Iterator[None]:
    """Run only the chosen shares of each loop and large copy, and poison the `windows` of each large allocation."""
    pointers = {"is_chosen": is_chosen.ctypes.data, "windows": windows.ctypes.data}
    with _ordered(
        **pointers, window_count=len(windows), poison=poison, cheap_seconds=cheap, team=len(is_chosen), large=large
    ):
        yield
