"""Input tensors that cost no memory: one small tile, mapped again and again."""

from __future__ import annotations

import math
import weakref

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


class _Mapping:
    def __init__(self, period: int, nbytes: int) -> None:
        self.period, self.tile = period, tile_for(period, nbytes)
        self.region = memory.Region(round_up(nbytes, PAGE))
        self.tile.map(self.region.address, self.region.nbytes)
        self._private: set[int] = set()
        self._contents = np.empty(0, np.uint8)

    def show(self, tensor: Tensor) -> np.ndarray:
        for offset in self._private:
            self.tile.map(self.region.address + offset, PAGE, offset)
        self._contents = np.resize(tensor.pattern.view(np.uint8), self.tile.nbytes)
        self.tile.bytes[:] = self._contents
        self._private = {position * tensor.dtype.itemsize // PAGE * PAGE for position in tensor.needles}
        for offset in self._private:
            memory.map_private(self.region.address + offset, PAGE)
            page = memory.array_at(self.region.address + offset, (PAGE,), np.uint8)
            page[:] = self._contents[offset % self.tile.nbytes :][:PAGE]
        flat = memory.array_at(self.region.address, (tensor.size,), tensor.dtype, owner=self)
        flat[list(tensor.needles)] = list(tensor.needles.values())
        return flat

    def is_intact(self) -> bool:
        return same_bytes(self.tile.bytes, self._contents)


class Inputs:
    def __init__(self) -> None:
        self._idle: list[_Mapping] = []
        self._shown: weakref.WeakSet[_Mapping] = weakref.WeakSet()

    def aliased(self, tensor: Tensor) -> np.ndarray:
        """The tensor's values. Its mapping is reused once nothing refers to the array."""
        period = len(tensor.pattern)
        worth_keeping = tensor.nbytes >= _WORTH_KEEPING
        fitting = [each for each in self._idle if each.period == period and each.region.nbytes >= tensor.nbytes]
        if worth_keeping and fitting:
            self._idle.remove(mapping := min(fitting, key=lambda each: each.region.nbytes))
        else:
            mapping = _Mapping(period, tensor.nbytes)
        flat = mapping.show(tensor)
        self._shown.add(mapping)
        if worth_keeping:
            weakref.finalize(memory.buffer_of(flat), self._take_back, mapping).atexit = False
        return flat.reshape(tensor.shape)

    def _take_back(self, mapping: _Mapping) -> None:
        self._shown.discard(mapping)
        self._idle = [*self._idle, mapping][-_KEPT:]

    def are_intact(self) -> bool:
        """False once an operator has written to an input that is still in use."""
        return all(mapping.is_intact() for mapping in list(self._shown))


def dense(tensor: Tensor) -> np.ndarray:
    fill(flat := np.empty(tensor.size, tensor.dtype), tensor, [(0, tensor.size)])
    return flat.reshape(tensor.shape)
