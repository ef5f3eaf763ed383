"""PyTorch has no pool, and asks the system for each result. So the shim answers with a buffer that we have prepared."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

import numpy as np

from largetensor.oracle.scan import Spans
from largetensor.worker import shim
from largetensor.worker.outputs import STOCK, Backing

empty = shim.withdraw_offers


def plant(wanted: Iterable[tuple[int, Spans]], period: int, poison: int, on_demand: bool = False) -> Iterator[Backing]:
    empty()
    if not shim.is_preloaded():  # as in the notebook's own process, where malloc's poison has to do
        return
    buffers = []
    for nbytes, spans in wanted:
        buffers.append(buffer := shim.Buffer(nbytes))
        backing = Backing(buffer.address, nbytes, spans, period, owner=buffer)
        backing.prepare(STOCK, on_demand)
        backing.poison(poison)
        yield backing
    for buffer in buffers:
        buffer.offer()


def reclaim(backings: Iterable[Backing], results: Iterable[np.ndarray] = ()) -> list[Backing]:
    """None is ever lost, as each is handed out only once."""
    for backing in backings:
        backing.release(STOCK)
    return []
