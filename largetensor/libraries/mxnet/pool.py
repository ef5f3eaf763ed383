"""Poisoned buffers left in MXNet's pool, which hands each to the next result of its size, with no `out=`."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

import numpy as np

from largetensor.libraries.mxnet import adapter as mxnet
from largetensor.oracle.scan import Spans
from largetensor.worker import memory
from largetensor.worker.outputs import STOCK, Backing

#: A buffer that is back in the pool may lie under this many temporaries of its size.
_DEPTH = 8


def plant(wanted: Iterable[tuple[int, Spans]], period: int, poison: int, on_demand: bool = False) -> Iterator[Backing]:
    mxnet.empty_pool()
    held = []
    for nbytes, spans in wanted:
        held.append(buffer := mxnet.pooled_buffer(nbytes))
        backing = Backing(memory.address_of(buffer), nbytes, spans, period)
        backing.prepare(STOCK, on_demand)
        backing.poison(poison)
        yield backing


def _draw(backing: Backing, owned: dict[int, np.ndarray]) -> None:
    """Add buffers from the pool to `owned` until this one is among them, or there is no room for another."""
    for _ in range(_DEPTH):
        if backing.address in owned:
            return
        try:
            buffer = mxnet.pooled_buffer(backing.nbytes)
        except Exception as error:
            if mxnet.claims_lack_of_memory(error):
                return
            raise
        owned[memory.address_of(buffer)] = buffer


def reclaim(backings: Iterable[Backing], results: Iterable[np.ndarray] = ()) -> list[Backing]:
    owned, lost = {memory.address_of(result): result for result in results}, []
    for backing in backings:
        _draw(backing, owned)
        if backing.address in owned:
            backing.release(STOCK)
        else:
            lost.append(backing)
    return lost


def empty() -> None:
    mxnet.empty_pool()
