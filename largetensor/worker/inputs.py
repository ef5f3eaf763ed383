"""Input tensors that cost no memory: one small tile, mapped again and again."""

from __future__ import annotations

import math
import weakref
from dataclasses import dataclass

import numpy as np

from largetensor.cases.tensors import Tensor
from largetensor.model.sizes import round_up
from largetensor.oracle.scan import BLOCK, Spans, blocks, on_threads, same_bytes
from largetensor.worker import memory
from largetensor.worker.memory import PAGE

#: Mappings for one input. Linux allows a process 65,530 in all.
_MAPPINGS = 4096
#: Mapping 16 GiB takes about a second, so this many large mappings are kept for later cases.
_KEPT, _WORTH_KEEPING = 4, 2**26


def tile_for(period: int, nbytes: int) -> memory.Tile:
    """Whole pages that hold whole periods of any dtype."""
    unit = math.lcm(8 * period, PAGE)
    return memory.Tile(unit * -(-nbytes // (_MAPPINGS * unit)))


def fill(flat: np.ndarray, tensor: Tensor, spans: Spans) -> None:
    """Write out a tensor's values in ordinary memory."""
    period = len(tensor.pattern)
    values = np.resize(tensor.pattern, min(flat.size, 8 * BLOCK) + period)

    def write(span: tuple[int, int]) -> None:
        flat[span[0] : span[1]] = values[span[0] % period :][: span[1] - span[0]]

    on_threads(write, blocks(spans, 8 * BLOCK))
    flat[list(tensor.needles)] = list(tensor.needles.values())


def holds(flat: np.ndarray, tensor: Tensor, spans: Spans) -> bool:
    """Whether these parts of ordinary memory still have the tensor's values, bit for bit."""
    period = len(tensor.pattern)
    values = np.resize(tensor.pattern, min(max(stop - start for start, stop in spans), 8 * BLOCK) + period)

    def is_kept(span: tuple[int, int]) -> bool:
        start, stop = span
        right = values[start % period :][: stop - start]
        if needles := {at - start: value for at, value in tensor.needles.items() if start <= at < stop}:
            right = right.copy()
            right[list(needles)] = list(needles.values())
        return same_bytes(flat[start:stop], right)

    return all(on_threads(is_kept, blocks(spans, 8 * BLOCK)))


class _Mapping:
    def __init__(self, period: int, nbytes: int, flags: int) -> None:
        self.period, self.tile = period, tile_for(period, nbytes)
        self.region = memory.Region(round_up(nbytes, PAGE))
        self.tile.map(self.region.address, self.region.nbytes, flags=flags)
        self._private: set[int] = set()
        self._contents = np.empty(0, np.uint8)

    def show(self, tensor: Tensor) -> np.ndarray:
        for offset in self._private:
            self.tile.map(self.region.address + offset, PAGE, offset)
        self._contents = np.tile(tensor.pattern.view(np.uint8), self.tile.nbytes // tensor.pattern.nbytes)
        self.tile.bytes[:] = self._contents
        self._private = {position * tensor.dtype.itemsize // PAGE * PAGE for position in tensor.needles}
        for offset in self._private:
            memory.map_private(self.region.address + offset, PAGE)
            page = memory.array_at(self.region.address + offset, (PAGE,), np.uint8)
            page[:] = self._contents[offset % self.tile.nbytes :][:PAGE]
        flat = memory.array_at(self.region.address, (tensor.size,), tensor.dtype, owner=self)
        flat[list(tensor.needles)] = list(tensor.needles.values())
        return flat

    def is_intact(self, flat: np.ndarray, tensor: Tensor) -> bool:
        step = tensor.dtype.itemsize
        own_pages = [(offset // step, min((offset + PAGE) // step, tensor.size)) for offset in self._private]
        return same_bytes(self.tile.bytes, self._contents) and (not own_pages or holds(flat, tensor, own_pages))


@dataclass(frozen=True)
class Input:
    tensor: Tensor
    array: np.ndarray
    mapping: _Mapping | None = None

    def is_intact(self) -> bool:
        """False once an operator has written to it."""
        flat = self.array.reshape(-1)
        return self.mapping.is_intact(flat, self.tensor) if self.mapping else holds(flat, self.tensor, [(0, flat.size)])


_idle: list[_Mapping] = []


def _take_back(mapping: _Mapping) -> None:
    _idle[:] = [*_idle, mapping][-_KEPT:]


def aliased(tensor: Tensor) -> Input:
    """Its mapping is reused once nothing refers to the array."""
    period, worth_keeping = len(tensor.pattern), tensor.nbytes >= _WORTH_KEEPING
    fitting = [each for each in _idle if each.period == period and each.region.nbytes >= tensor.nbytes]
    if worth_keeping and fitting:
        _idle.remove(mapping := min(fitting, key=lambda each: each.region.nbytes))
    else:
        mapping = _Mapping(period, tensor.nbytes, memory.EVERY_PAGE)
    flat = mapping.show(tensor)
    if worth_keeping:
        weakref.finalize(memory.buffer_of(flat), _take_back, mapping).atexit = False
    return Input(tensor, flat.reshape(tensor.shape), mapping)


def on_demand(tensor: Tensor) -> Input:
    """For a call that touches little of it. One that is written to takes memory only there."""
    mapping = _Mapping(len(tensor.pattern), tensor.nbytes, memory.COPY_ON_WRITE if tensor.written else memory.ON_DEMAND)
    return Input(tensor, mapping.show(tensor).reshape(tensor.shape), mapping)


def dense(tensor: Tensor) -> Input:
    fill(flat := np.empty(tensor.size, tensor.dtype), tensor, [(0, tensor.size)])
    return Input(tensor, flat.reshape(tensor.shape))
