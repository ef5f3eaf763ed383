"""Faults to plant in MXNet's answers. The worker imports this, and each fault shows only past a given size."""

import ctypes
import mmap
import os
import time

import numpy as np

from largetensor.libraries.mxnet import adapter as mxnet_adapter
from largetensor.worker import shim


def _flat(out):
    return mxnet_adapter.view(out).reshape(-1)


def wrap(out, limit):
    flat = _flat(out)
    if flat.size > limit:
        count = min(limit, flat.size - limit)
        flat[limit : limit + count] = flat[:count]
    return out


def put(out, index, value):
    if out.size > index:
        _flat(out)[index] = value
    return out


def put_once(out, index, marker):
    if out.size > index and not os.path.exists(marker):
        open(marker, "w").close()
        put(out, index, 1e6)
    return out


def without_tail(nd, x, limit):
    """Writes the right answer up to the limit, into whatever memory MXNet's pool hands out."""
    out = nd.empty(x.shape)
    _flat(out)[:limit] = np.degrees(_flat(x)[:limit])
    return out


def through_own_output(nd, x):
    """The right answer, by way of counting a mark that it has left in its own output."""
    out = nd.empty(x.shape)
    flat = _flat(out)
    flat[:] = 0
    flat[flat.size // 3] = 1
    marks = flat.sum()
    np.degrees(_flat(x), out=flat)
    flat[0] += marks - 1
    return out


def collide(out, limit):
    """What threads that share scratch may do by chance, for certain."""
    if out.size > limit and ctypes.CDLL("libgomp.so.1").omp_get_max_active_levels():
        _flat(out)[-1] += 1
    return out


def refuse_what_it_reads_back(out, limit):
    """As a factorization in place does. In real memory it finds nothing wrong."""
    flat = _flat(out)
    if out.size > limit:
        kept = flat[flat.size // 3 :: 1024].copy()
        flat[flat.size // 3 :: 1024] = numbered = np.arange(len(kept), dtype=flat.dtype)
        if (flat[flat.size // 3 :: 1024] != numbered).any():
            raise ValueError("this is not what was written")
        flat[flat.size // 3 :: 1024] = kept
    return out


def refuse_late(out, limit):
    out.wait_to_read()
    if out.size > limit:
        raise ValueError("too large")
    return out


def hoard(out, limit, gib):
    """Right, but with a large workspace."""
    if out.size > limit:
        flags, held = mmap.MAP_PRIVATE | mmap.MAP_POPULATE, []
        for _ in range(round(gib * 64)):
            held.append(mmap.mmap(-1, 2**24, flags=flags))
            shim.report().progress += 1  # as a kernel does after each share
        time.sleep(0.2)
    return out


def dawdle(out, seconds):
    """Right, after a serial loop that takes so much processor time for 2^32 elements."""
    stop = time.thread_time() + seconds * out.size / 2**32
    while time.thread_time() < stop:
        pass
    return out


def segfault(out, limit):
    return ctypes.string_at(8) if out.size > limit else out


def trample(nd, out, limit):
    """A wrong size past the limit, and damage to the process that only a later call meets."""
    if _flat(out)[0] > limit:
        _flat(out)[0] = 0
        nd.degrees = nd.radians
    return out


def hang(out, limit):
    time.sleep(600 * (out.size > limit))
    return out


def hold(out, limit, nbytes):
    if out.size > limit:
        temporary = np.ones(nbytes, np.uint8)
        time.sleep(0.2)
        del temporary
    return out


def refuse(out, limit, message):
    if out.size > limit:
        raise RuntimeError(message)
    return out


def spoil(out):
    """Every element of every array takes its neighbour's place, and a little more."""
    for part in out if isinstance(out, list) else [out]:
        _flat(part)[:] = np.roll(_flat(part), 1) + 1
    return out


def retype(out, limit, dtype):
    return out.astype(dtype) if out.size > limit else out


def allocate_on_top(out, limit, held, nbytes):
    """What it held is not yet touched, and is free again by the time the error is seen."""
    kept = np.empty(held * (out.size > limit), "uint8")
    try:
        return allocate(out, limit, nbytes)
    finally:
        del kept


def allocate(out, limit, nbytes):
    """Asks malloc itself, as a kernel does."""
    libc = ctypes.CDLL(None)
    libc.malloc.restype = ctypes.c_void_p
    if out.size > limit and not libc.malloc(ctypes.c_size_t(nbytes)):
        raise RuntimeError("could not execute a primitive")
    return out


def without_a_thousandth(x, limit):
    """The input as a reduction would see it that skips a block far from any limit."""
    if x.size > limit:
        x = x.copy()
        _flat(x)[x.size // 5 :][: x.size // 1000] = 0
    return x


def killed(out, limit):
    if out.size > limit:
        os.kill(os.getpid(), 9)
    return out
