"""A layer of a model at its real shapes: one exercise, in a process of its own."""

from __future__ import annotations

import math
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager

import numpy as np

from largetensor.cases.records import Arguments
from largetensor.cases.repeating import Repeating
from largetensor.libraries.mxnet import adapter as mxnet
from largetensor.libraries.mxnet.models.exercises import Answer, Backward, Exercise, anchors
from largetensor.libraries.mxnet.models.nodes import Given
from largetensor.libraries.mxnet.models.requests import LayerForward
from largetensor.model.attempts import Checked, Failure, Kind
from largetensor.model.scale import Scale
from largetensor.model.sizes import GIB, LIMITS
from largetensor.oracle.expectations import WhatToCheck
from largetensor.oracle.precision import Deviation
from largetensor.oracle.scan import POISON, Spans
from largetensor.worker import diagnosis, memory, pager, shim
from largetensor.worker.requests import WorkerReport
from largetensor.worker.tasks import unless_our_own_code_fails

#: A buffer of so many bytes is paged, and all such buffers share at most so much real memory.
_LARGE, _RESIDENT = 2**26, 5 * GIB
#: What a worker holds before it has any tensor, and the most that one period of an input may take.
_OWN_BYTES, _TILE = 2**28, 2**28
#: On slices, a loop is cut into so many shares. Dropout has no more generators than this.
_TEAM = 1024
_CHEAP_SECONDS = 0.04


def _windows(exercise: Exercise, seed: int) -> np.ndarray:
    """As fractions of any buffer: both ends, each limit, and four places drawn from the seed."""
    sizes = {each.size for each in exercise.sized.tensors if each.nbytes >= LIMITS[0]} | {exercise.sized.largest.size}
    limits = (spot / size for size in sizes for spot in anchors(size))
    places = np.unique([0, *limits, *np.random.default_rng(seed).random(4)])
    return np.stack([places - 0.5 / _TEAM, places + 0.5 / _TEAM], 1).clip(0, 1)


def _shares(windows: np.ndarray) -> np.ndarray:
    """A share starts and ends with a whole row, so its neighbours run too."""
    middles = (np.arange(_TEAM)[:, None] + 0.5) / _TEAM
    return ((windows[:, 0] - 1 / _TEAM <= middles) & (middles <= windows[:, 1] + 1 / _TEAM)).any(1)


class _Raised(Exception):
    """By the call under test, and not by the check."""

    def __init__(self, error: Exception) -> None:
        self.error = error


class _Pass:
    """One exercise in this process."""

    def __init__(
        self, exercise: Exercise, seed: int, checked: Checked = Checked.COMPLETE, large: float = math.inf, tile: int = 0
    ) -> None:
        """A buffer of `large` bytes or more is paged. An input may instead repeat a tile of up to `tile` bytes."""
        self._exercise, self._seed, self._checked, self._large, self._tile = exercise, seed, checked, large, tile
        self.windows = np.empty((0, 2)) if checked is Checked.COMPLETE else _windows(exercise, seed)
        self._as_np, self._seconds = mxnet.takes_np(exercise.function), 0.0
        self._inputs: list[mxnet.Array] = []
        self._gradients: dict[int, mxnet.Array] = {}
        self._results: list[mxnet.Array] = []
        self._outputs: list[np.ndarray] = []

    def _array(self, values: Repeating, tensor: Given) -> mxnet.Array:
        if tensor.nbytes < self._large:
            return mxnet.copied(values.dense().reshape(tensor.shape), self._as_np)
        return mxnet.wrap(pager.array_of(values, self._tile).reshape(tensor.shape), self._as_np)

    @contextmanager
    def _calling(self) -> Iterator[None]:
        mxnet.empty_pool()  # what lies there has no poison in it
        with ExitStack() as conditions:
            conditions.enter_context(memory.fresh_memory_holds(POISON))
            if self._checked is Checked.SLICES:
                is_chosen = _shares(self.windows)
                conditions.enter_context(
                    shim.slicing(is_chosen, self.windows, POISON, int(self._large), _CHEAP_SECONDS)
                )
            started = time.perf_counter()
            try:
                yield
            except Exception as error:  # paged memory is never refused, so this is MXNet's own doing
                raise _Raised(error) from None
            finally:
                self._seconds = time.perf_counter() - started

    def _spans(self, size: int) -> Spans:
        spans: list[tuple[int, int]] = []
        for low, high in self.windows.tolist():
            start, stop = math.floor(low * size), math.ceil(high * size)
            spans.append((spans.pop()[0] if spans and start <= spans[-1][1] else start, stop))
        return spans or [(0, size)]

    def _flat(self, array: np.ndarray) -> np.ndarray:
        return array.reshape(-1) if array.nbytes < self._large else pager.Reader(array)  # type: ignore[return-value]

    def _judged(self, array: np.ndarray, answer: Answer, which: str, is_gradient: bool) -> Failure | None:
        if array.size != (size := math.prod(answer.expectation.shape)):
            return Failure(
                kind=Kind.WRONG_SHAPE, message=f"wrong shape{which}: got {array.shape}, expected {size:,} elements"
            )
        expected = (
            answer.expectation.after([self._flat(each) for each in self._outputs])
            if is_gradient
            else answer.expectation
        )
        is_whole = self._checked is not Checked.SLICES and array.nbytes < self._large
        flat, scope = (
            self._flat(array),
            WhatToCheck([(0, size)] if is_whole else self._spans(size), Scale.of(size).limits, answer.tolerance),
        )
        if not (wrong := expected.check(flat, scope)):
            return None
        failure = diagnosis.from_wrong(wrong, flat, expected, scope, which)
        # A sum that stops growing is off from the first rows on. What goes wrong further on is a fault of indices.
        if answer.terms and wrong.index <= size // 16 and not failure.unwritten and (right := float(wrong.expected)):
            actual = float(flat[wrong.index])
            worst = Deviation(False, abs(actual / right - 1), wrong.index, actual, right)
            return diagnosis.imprecise(worst, answer.terms, which) if math.isfinite(actual) else failure
        return failure

    def _misshapen(self) -> Failure | None:
        got = [Given(each.shape or (1,), each.dtype.name) for each in self._outputs]
        wanted = [Given(each.shape or (1,), each.dtype) for each in self._exercise.sized.outputs]
        if got == wanted:
            return None
        kind = Kind.WRONG_DTYPE if [each.shape for each in got] == [each.shape for each in wanted] else Kind.WRONG_SHAPE
        said = [", ".join(f"{each.shape} {each.dtype}" for each in side) for side in (got, wanted)]
        return Failure(kind=kind, message=f"{kind.replace('_', ' ')}: got {said[0]}, expected {said[1]}")

    def _forward(self) -> Callable[[], Failure | None]:
        exercise = self._exercise
        mxnet.begin(0 if exercise.asks_the_library else self._seed)  # a short copy has drawn any random mask with 0
        self._inputs = [self._array(*pair) for pair in zip(exercise.inputs, exercise.sized.inputs, strict=True)]
        with self._calling():
            for number, parts in (exercise.backward[0].gradients if exercise.backward else {}).items():
                self._gradients[number] = mxnet.marked(self._inputs[number], is_sparse=len(parts) > 1)
            with mxnet.mode(exercise.is_training, is_recorded=bool(exercise.backward)):
                self._results = mxnet.execute(
                    exercise.code, dict(zip(Arguments.names(len(self._inputs)), self._inputs, strict=True))
                )
            self._outputs = [mxnet.view(each) for each in self._results]
        names = [f" in output {at + 1}" if len(self._outputs) > 1 else "" for at in range(len(self._outputs))]
        judged = (self._judged(*three, False) for three in zip(self._outputs, exercise.outputs, names, strict=True))
        return lambda: self._misshapen() or next(filter(None, judged), None)

    def _backward(self, backward: Backward) -> Callable[[], Failure | None]:
        exercise = self._exercise
        heads = [self._array(*pair) for pair in zip(backward.heads, exercise.sized.outputs, strict=True)]
        mxnet.between_the_passes()
        with self._calling():
            # Each pass takes every gradient, as training does. Some kernels fail if one is wanted without another.
            mxnet.backward(self._results, heads, keeps_graph=backward is not exercise.backward[-1])
            found = {
                number: [mxnet.view(part) for part in mxnet.parts(each)] for number, each in self._gradients.items()
            }
        judged = (
            self._judged(array, answer, f" in the gradient of {exercise.name_of(number)}", True)
            for number, answers in backward.gradients.items()
            for array, answer in zip(found[number], answers, strict=True)
        )
        return lambda: next(filter(None, judged), None)

    def step(self, number: int) -> WorkerReport:
        """Step 0 is the forward pass, and the others are the backward passes. They are taken in order."""
        exercise, size = self._exercise, self._exercise.sized.largest.size
        try:
            judge = self._backward(exercise.backward[number - 1]) if number else self._forward()
        except _Raised as raised:
            return WorkerReport(diagnosis.from_error(raised.error), checked=self._checked, op_seconds=self._seconds)
        share = sum(stop - start for start, stop in self._spans(size)) / max(1, size)
        return WorkerReport(judge(), checked=self._checked, share=share, op_seconds=self._seconds)


def first_failure(exercise: Exercise, seed: int) -> Failure | None:
    """Of an exercise that is small enough for ordinary memory."""
    small = _Pass(exercise, seed)
    return next(filter(None, (small.step(number).failure for number in range(1 + len(exercise.backward)))), None)


_under_way: list[_Pass] = []


def _begin(order: LayerForward) -> WorkerReport:
    """The forward pass. Its memory is paged from now on, so the process is good for nothing but this exercise."""
    nbytes = max(each.nbytes for each in order.exercise.sized.tensors)
    large, is_patient = min(_LARGE, max(2**21, nbytes // 16)), order.is_patient or order.checked is not Checked.COMPLETE
    pager.start(large, min(_RESIDENT, order.budget * 5 // 8 - _OWN_BYTES), POISON, is_patient)
    current = _Pass(order.exercise, order.seed, order.checked, large, min(_TILE, order.budget // 16))
    _under_way.append(current)
    pager.keep_only(current.windows)
    return current.step(0)


def begin(order: LayerForward) -> WorkerReport:
    return unless_our_own_code_fails(lambda: _begin(order))


def go_on(step: int) -> WorkerReport:
    return unless_our_own_code_fails(lambda: _under_way[-1].step(step))
