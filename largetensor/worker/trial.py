"""One run of one case in this process: build the inputs, poison the outputs, call, and check every element."""

from __future__ import annotations

import math
from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import replace

import numpy as np

from largetensor.cases.problem import Problem
from largetensor.cases.records import Case
from largetensor.cases.tensors import Tensor
from largetensor.model.attempts import Checked, Ending, Failure, Kind
from largetensor.oracle import precision
from largetensor.oracle.expectations import Equals, Expectation, WhatToCheck
from largetensor.oracle.scan import Spans
from largetensor.worker import diagnosis, disk, inputs, memory, shim
from largetensor.worker.guard import Guard
from largetensor.worker.library import CASE_FILE, Array, adapter, pool
from largetensor.worker.outputs import STOCK, Backing, window_spans, without_margins
from largetensor.worker.requests import HowToRun, WorkerReport
from largetensor.worker.strided import bytes_spanned, in_memory_order


def problem_of(case: Case, setup: HowToRun) -> Problem:
    return Problem(case, setup.scale, setup.dtype, setup.seed, adapter().small_answers)


class Trial:
    """Use it as a context manager: leaving it takes the pages back, after which `outputs` hold nothing."""

    #: Set once a buffer with scratch in it is lost to the library. The process is then unfit for another case.
    lost_scratch = False

    def __init__(self, case: Case, setup: HowToRun) -> None:
        self.problem, self.setup = problem_of(case, setup), setup
        with nullcontext() if case.asks_the_library else shim.in_the_reference():
            poison = self.problem.poison  # choosing it works the right answer out
        self._guard = Guard(setup.budget, poison)
        self._given: list[inputs.Input] = []
        self.inputs: dict[str, np.ndarray] = {}
        self.outputs: list[np.ndarray] = []
        self._forward: list[np.ndarray] = []
        self._own: list[tuple[Backing, np.ndarray]] = []
        self._pooled: list[Backing] = []
        self._dense = 0
        #: How far an ordinary case is off, once it has been judged.
        self.off_by: float | None = None

    def __enter__(self) -> Trial:
        return self

    def __exit__(self, *_: object) -> None:
        self.release(lambda backing: True)
        self.inputs, self.outputs, self._forward, self._own, self._given = {}, [], [], [], []
        pool().empty()

    def _spans(self, size: int, itemsize: int, checked: bool) -> Spans:
        """The bytes of a buffer that get real memory."""
        if size < self.problem.scale.size // 8 or not (self.setup.windows if checked else self.setup.scratch):
            return [(0, size * itemsize)]
        # An element that is under suspicion gets a window, as a limit does.
        places = (*self.problem.scale.limits, *([] if self.setup.watched is None else [self.setup.watched]))
        windows = window_spans(size, itemsize, places, self.setup.seed) if checked else []
        return [(start * itemsize, stop * itemsize) for start, stop in windows]

    def _real(self, tensor: Tensor, poisoned: bool = False) -> np.ndarray:
        """A buffer of our own, for a gradient or an input that is written to."""
        region = memory.Region(memory.round_up(tensor.nbytes, memory.PAGE))
        memory.map_private(region.address, region.nbytes)
        flat = memory.array_at(region.address, (tensor.size,), tensor.dtype, owner=region)
        spans = self._spans(tensor.size, flat.itemsize, checked=True)
        backing = Backing(region.address, flat.nbytes, spans, self.problem.scale.period)
        backing.prepare(STOCK, self.setup.on_demand)
        self._own.append((backing, flat))
        if poisoned:
            backing.poison(self.problem.poison)
        else:
            backing.set_scratch(tensor.pattern.view(np.uint8))
            inputs.fill(flat, tensor, [(start // flat.itemsize, end // flat.itemsize) for start, end in backing.spans])
        return flat.reshape(tensor.shape)

    def _input(self, tensor: Tensor) -> np.ndarray:
        if tensor.written:
            return self._real(tensor)
        self._dense += tensor.nbytes * self.setup.dense
        make = inputs.dense if self.setup.dense else inputs.on_demand if self.setup.on_demand else inputs.aliased
        self._given.append(make(tensor))
        return self._given[-1].array

    def _plant(self, wanted: list[tuple[int, int]], checked: bool) -> None:
        """A buffer for each of the next results, by its number of elements and their size."""
        spans = [(size * step, self._spans(size, step, checked)) for size, step in wanted if size and step]
        self._pooled.extend(pool().plant(spans, self.problem.scale.period, self.problem.poison, self.setup.on_demand))

    def _plant_outputs(self) -> None:
        sizes = (math.prod(expected.shape) for expected in self.problem.forward)
        self._plant(list(zip(sizes, self.setup.itemsizes, strict=False)), checked=not self.problem.case.wrt)

    def _operand(self, array: np.ndarray) -> Array:
        return adapter().operand(array, self.problem.case.op)

    def call(self) -> None:
        """Raises whatever the library raises."""
        problem = self.problem
        adapter().begin(self.setup.seed)
        self.inputs = {name: self._input(tensor) for name, tensor in problem.inputs.items()}
        variables = {
            name: array if problem.inputs[name].host else self._operand(array) for name, array in self.inputs.items()
        }
        if problem.case.wrt:
            return self._both_passes(problem.case.wrt, variables)
        self._plant_outputs()
        with self._guard():
            self._forward = [adapter().view(part) for part in adapter().execute(problem.code, variables)]
            adapter().settle(variables.values())
        returned = {memory.address_of(output) for output in self._forward}
        written = [self.inputs[name] for name, tensor in problem.inputs.items() if tensor.written]
        self.outputs = self._forward + [array for array in written if memory.address_of(array) not in returned]

    def _both_passes(self, wrt: str, variables: dict[str, Array]) -> None:
        problem, library = self.problem, adapter()
        heads = [self._input(head) for head in problem.heads]
        self.inputs |= {f"head{number or ''}": head for number, head in enumerate(heads)}
        names = [wrt, *(name for name in problem.case.record.together if name != wrt)]
        wanted, given = [variables[name] for name in names], []
        if library.FILLS_GIVEN_GRADIENTS:
            given = [self._real(problem.inputs[name], poisoned=True) for name in names]
        self.outputs, buffers = given[:1], [self._operand(each) for each in given]
        self._plant_outputs()
        with self._guard(), library.recording(wanted, buffers):
            results = library.execute(problem.code, variables)
            self._forward = [library.view(part) for part in results]
        if self._wrong_shape(self._forward, problem.forward) or self._wrong_dtype(self._forward):
            return
        self._settle_scratch()
        library.between_the_passes()
        if not given and self.setup.gradient_is_new:
            self._plant([(problem.inputs[wrt].size, problem.inputs[wrt].dtype.itemsize)], checked=True)
        with self._guard():
            shaped = (head.reshape(result.shape) for head, result in zip(heads, self._forward, strict=True))
            gradients = library.gradients(results, [self._operand(head) for head in shaped], wanted)
            library.settle([*buffers[:1], *variables.values()])
        self.outputs = given[:1] or [library.view(gradients[0])]

    def _settle_scratch(self) -> None:
        """A gradient may read the forward output. Scratch can stand in for one that repeats with a single period.

        Any other is poisoned, so that such a gradient fails the control every time and gets real memory.
        """
        for output, expected in zip(self._forward, self.problem.forward, strict=True):
            if backing := self._backing_of(output):
                period = np.full(1, self.problem.poison, np.uint8)
                if isinstance(expected, Equals) and [len(fold.starts) for fold in expected.values.folds] == [1]:
                    period = expected.values.core.astype(output.dtype).view(np.uint8)
                backing.set_scratch(period)

    @property
    def _backings(self) -> list[Backing]:
        return [*self._pooled, *(backing for backing, _ in self._own)]

    def _backing_of(self, array: np.ndarray) -> Backing | None:
        place = memory.address_of(array), array.nbytes
        return next((backing for backing in self._backings if (backing.address, backing.nbytes) == place), None)

    @staticmethod
    def _wrong_shape(outputs: list[np.ndarray], expected: list[Expectation]) -> Failure | None:
        scalar = () if adapter().HAS_SCALARS else (1,)
        got, wanted = ([each.shape or scalar for each in side] for side in (outputs, expected))
        if got == wanted:
            return None
        shapes = [", ".join(map(str, side)) or "nothing" for side in (got, wanted)]
        return Failure(kind=Kind.WRONG_SHAPE, message=f"wrong shape: got {shapes[0]}, expected {shapes[1]}")

    def _wrong_dtype(self, outputs: list[np.ndarray]) -> Failure | None:
        got, wanted = [output.dtype for output in outputs], self.problem.dtypes
        if got == wanted:
            return None
        names = [", ".join(map(str, side)) for side in (got, wanted)]
        return Failure(kind=Kind.WRONG_DTYPE, message=f"wrong dtype: got {names[0]}, expected {names[1]}")

    def _wrong_gradient(self, variable: Tensor) -> Failure | None:
        got, wanted = ((each.shape, each.dtype.name) for each in (self.outputs[0], variable))
        kind = Kind.WRONG_DTYPE if got[0] == wanted[0] else Kind.WRONG_SHAPE
        return None if got == wanted else Failure(kind=kind, message=f"wrong gradient: got {got}, expected {wanted}")

    def scope(self, output: np.ndarray) -> WhatToCheck:
        backing, step, limits = self._backing_of(output), output.itemsize, self.problem.scale.limits
        spans = backing.spans if backing and backing.spans else [(0, output.nbytes)]
        elements = without_margins([(start // step, stop // step) for start, stop in spans], output.size, limits)
        return WhatToCheck(elements, limits, self.problem.case.tolerance, self.problem.poison)

    def judge(self) -> Failure | None:
        problem = self.problem
        returned = self._forward if problem.case.wrt else self.outputs
        if failure := self._wrong_shape(returned, problem.forward) or self._wrong_dtype(returned):
            return failure
        if problem.case.wrt and (failure := self._wrong_gradient(problem.inputs[problem.case.wrt])):
            return failure
        if failure := self._imprecision() if problem.case.is_ordinary else self._wrong_value():
            return failure
        return None if all(given.is_intact() for given in self._given) else diagnosis.WROTE_TO_INPUT

    def _which(self, number: int) -> str:
        return f" in output {number + 1}" if len(self.outputs) > 1 else ""

    def _wrong_value(self) -> Failure | None:
        for number, (output, expected) in enumerate(zip(self.outputs, self.problem.expected, strict=True)):
            if self.problem.case.wrt:
                expected = expected.after(self._forward)
            (flat, expected), scope = in_memory_order(output, expected), self.scope(output)
            if wrong := expected.check(flat, scope):
                return diagnosis.from_wrong(wrong, flat, expected, scope, self._which(number))
        return None

    def _imprecision(self) -> Failure | None:
        problem, pairs = self.problem, zip(self.outputs, self.problem.expected, strict=True)
        deviations = [precision.largest(*in_memory_order(out, right), self.scope(out)) for out, right in pairs]
        worst = max(deviations)
        self.off_by = worst.share
        if worst.share <= problem.case.tolerance:
            return None
        if worst.is_unwritten or not precision.may_be_rounding(problem.terms, np.dtype(problem.dtype)):
            return diagnosis.from_deviation(worst, self._which(deviations.index(worst)))
        return diagnosis.imprecise(worst, problem.terms, self._which(deviations.index(worst)))

    def run(self) -> WorkerReport:
        problem = self.problem
        outcome = WorkerReport(call=problem.describe(), dtype=self.setup.dtype)
        expected = problem.expected  # outside the `try`: a mistake in a reference is not the library's
        outcome.elements, outcome.rank = math.prod(problem.largest), len(problem.largest)
        outcome.terms = problem.terms if problem.case.is_ordinary else None
        if problem.case.record.uses_disk and (lack := disk.lack(sum(each.nbytes for each in problem.inputs.values()))):
            return replace(outcome, failure=Failure(kind=Kind.ERROR, message=lack), excuse=Ending.OUT_OF_DISK)
        if any(each.statistical for each in expected):
            outcome.checked = Checked.STATISTICAL
        if self.setup.windows and not all(each.local for each in expected):
            return WorkerReport(out_of_memory=True)
        try:
            self.call()
        except Exception as error:
            diagnosis.note_error(outcome, error, self._guard, CASE_FILE)
            # Until the call has begun, the memory that was asked for was for our own buffers.
            outcome.out_of_memory |= not self._guard.seconds and adapter().claims_lack_of_memory(error)
            # A kernel that works in its output, as a factorization does, may have refused what it read back there.
            if not outcome.excuse and any(backing.scratch_was_written for backing in self._backings):
                outcome.excuse = Ending.INCONCLUSIVE
        else:
            outcome.failure, outcome.off_by = self.judge(), self.off_by
            if outcome.failure and self._guard.refused:  # a library that is refused memory may go on without it
                outcome.out_of_memory, outcome.refused, outcome.held = True, self._guard.refused, self._guard.held
            checked = sum(stop - start for output in self.outputs for start, stop in self.scope(output).spans)
            outcome.share = checked / max(1, sum(output.size for output in self.outputs))
        if self.setup.windows and not (outcome.passed and outcome.share == 1):
            outcome.checked = Checked.WINDOWS
        tensors = {memory.address_of(each): each.nbytes for each in (*self._forward, *self.outputs)}
        outcome.logical = sum((tensors | {memory.address_of(a): a.nbytes for a in self.inputs.values()}).values())
        outcome.itemsizes = tuple(output.itemsize * self._fills_a_buffer(output) for output in self._forward)
        outcome.gradient_is_new = bool(problem.case.wrt) and any(map(self._fills_a_buffer, self.outputs))
        outcome.provided = self._dense + sum(stop - start for each in self._backings for start, stop in each.spans)
        outcome.op_seconds, outcome.workspace = self._guard.seconds, max(0, self._guard.allocated)
        return outcome

    def _is_from_pool(self, output: np.ndarray) -> bool:
        is_view = any(np.may_share_memory(output, given) for given in self.inputs.values())
        return not is_view and not output.flags.owndata

    def _fills_a_buffer(self, output: np.ndarray) -> bool:
        """Not so a few values that are broadcast to its shape."""
        return self._is_from_pool(output) and bytes_spanned(output) >= output.nbytes

    def release(self, wanted: Callable[[Backing], bool]) -> None:
        """Take back the pages of the buffers that are `wanted`."""
        for backing, _ in self._own:
            if wanted(backing):
                backing.release(STOCK)
        lost = pool().reclaim(filter(wanted, self._pooled), self._forward)
        Trial.lost_scratch |= not all(backing.is_whole for backing in lost)
