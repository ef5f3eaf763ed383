"""Noticing any operator that is given an array past 2^31 elements, or makes one, whether or not it has a rule.

Until there is such an array, only each new array's size is looked at.
"""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterable, Sequence
from math import prod
from types import FrameType
from typing import Any

from largetensor.libraries.mxnet.guard import functions, graphs, library
from largetensor.libraries.mxnet.guard.library import get_recording, get_shape
from largetensor.libraries.mxnet.guard.watching import Watcher
from largetensor.model.sizes import LIMITS
from largetensor.rules import Input

#: Gets an operator's registered name, and its largest tensor in the dtype of its data.
Listener = Callable[[str, Input], None]
#: An output is made within so many calls of what invoked its operator.
_DEPTH = 4


class LargeCalls:
    def __init__(self, watcher: Watcher, listener: Listener) -> None:
        self._watcher, self._listener, self._looks_at_inputs = watcher, listener, False
        self._by_handle, self._packed = library.invokers()
        self._codes = [each and each.__code__ for each in (self._by_handle, self._packed)]
        watcher.on_graph = self._note_graph
        threads, limit = watcher.threads, LIMITS[0]

        def note_array(array: Any, handle: Any, is_writable: bool) -> None:
            slots = threads.slots
            if handle is None:  # it is being unpickled, and may be of any size
                return self._look_at_inputs()
            get_shape(handle, slots.to_rank, slots.to_lengths)
            if (rank := slots.rank.value) > 0 and prod(slots.lengths[:rank]) > limit:
                self._look_at_inputs()
                self._note_output(handle, sys._getframe(2))

        watcher.before(library.array_constructor(), note_array)

    def _look_at_inputs(self) -> None:
        if not self._looks_at_inputs:
            self._looks_at_inputs = True
            if self._by_handle:
                self._watcher.before(self._by_handle, lambda op, inputs, *rest: self._note(op, (inputs, rest)))
            if self._packed:
                self._watcher.before(self._packed, lambda op, *args: self._note(op, args))

    def _note_output(self, handle: Any, frame: FrameType | None) -> None:
        """A view, or an array that is loaded, has no operator."""
        by_handle, packed = self._codes
        for _ in range(_DEPTH):
            if frame and frame.f_code is by_handle:
                return self._note(frame.f_locals["handle"], frame.f_locals["ndargs"], handle)
            if frame and frame.f_code is packed:
                return self._note(frame.f_locals["self"], frame.f_locals["args"], handle)
            frame = frame and frame.f_back

    def _note(self, operator: Any, arguments: Any, output: Any = None) -> None:
        slots, arrays = self._watcher.threads.slots, functions.arrays_in(arguments)
        handles = [array.handle for array in arrays] + ([output] if output else [])
        shapes = [library.shape_of(handle, slots) for handle in handles]
        if slots.is_tracing or max(map(prod, shapes), default=0) <= LIMITS[0]:
            return
        is_by_handle = isinstance(operator, int)
        if name := library.registered_name(operator) if is_by_handle else library.packed_names().get(id(operator)):
            get_recording(slots.to_recording)
            tensors = [Input(shape, library.dtype_of(each, slots)) for shape, each in zip(shapes, handles, strict=True)]
            self._tell(name, tensors, slots.recording.value and self._wants_a_gradient(arrays))

    def _note_graph(self, nodes: list[graphs.Node], arguments: list[Any], is_recording: bool) -> None:
        for node in nodes:
            tensors = [each for each in (*node.inputs, *node.outputs) if each]
            if any(each.size > LIMITS[0] for each in tensors):
                sources = (arguments[place] for places in node.sources for place in places)
                self._tell(node.op, tensors, is_recording and self._wants_a_gradient(sources))

    def _wants_a_gradient(self, arrays: Iterable[Any]) -> bool:
        slots = self._watcher.threads.slots
        return any(library.has_gradient_attached(each, slots) or library.is_a_recorded_result(each) for each in arrays)

    def _tell(self, name: str, tensors: Sequence[Input], wants_gradient: bool) -> None:
        """The inputs come first. A case goes by its data's dtype, whatever that of its output."""
        data = next(each for each in tensors if each.size > LIMITS[0])
        data = tensors[0] if data is tensors[-1] and tensors[0].dtype.startswith(("float", "bfloat")) else data
        largest = max(tensors, key=lambda each: (each.size, each.longest))
        self._listener(name, Input(largest.shape, data.dtype, wants_gradient=wants_gradient))
