"""One run of one case in this process: build the inputs, poison the outputs, call, and check every element."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from largetensor.cases.problem import Problem
from largetensor.cases.records import Case
from largetensor.cases.tensors import Tensor
from largetensor.model.attempts import Checked, Ending, Failure, Kind
from largetensor.oracle import precision
from largetensor.oracle.expectations import Equals, Expectation, Scope
from largetensor.oracle.scan import Spans
from largetensor.worker import diagnosis, disk, inputs, memory, pool
from largetensor.worker import mxnet_adapter as mxnet
from largetensor.worker.guard import Guard
from largetensor.worker.outputs import Backing, window_spans
from largetensor.worker.requests import Outcome, Setup


def problem_of(case: Case, setup: Setup) -> Problem:
    return Problem(case, setup.scale, setup.dtype, setup.seed, mxnet.small_answers)


def wrapped(tensor: Tensor, array: np.ndarray, problem: Problem) -> mxnet.Array:
    """An input as the operator takes it."""
    return array if tensor.host else mxnet.wrap(array, mxnet.takes_np(problem.case.op))


class Trial:
    """Use it as a context manager: leaving it takes the pages back, after which `outputs` hold nothing."""

    #: Set once a buffer with scratch in it is lost to MXNet. The process is then unfit for another case.
    lost_scratch = False

    def __init__(self, case: Case, setup: Setup) -> None:
        self.problem, self.setup = problem_of(case, setup), setup
        self._guard = Guard(setup.budget, self.problem.poison)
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
        mxnet.empty_pool()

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
        backing.prepare(pool.STOCK, self.setup.on_demand)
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

    def _stock_pool(self) -> None:
        wanted = [
            (size * itemsize, self._spans(size, itemsize, checked=not self.problem.case.wrt))
            for expected, itemsize in zip(self.problem.forward, self.setup.itemsizes, strict=False)
            if (size := math.prod(expected.shape)) and itemsize
        ]
        self._pooled.extend(pool.plant(wanted, self.problem.scale.period, self.problem.poison, self.setup.on_demand))

    def call(self) -> None:
        """Raises whatever MXNet raises."""
        problem, wrt = self.problem, self.problem.case.wrt
        mxnet.begin(self.setup.seed)
        self.inputs = {name: self._input(tensor) for name, tensor in problem.inputs.items()}
        variables = {name: wrapped(problem.inputs[name], array, problem) for name, array in self.inputs.items()}
        if not wrt:
            self._stock_pool()
            with self._guard():
                self._forward = [mxnet.view(part) for part in mxnet.execute(problem.code, variables)]
                mxnet.restore_order(variables.values())
            returned = {memory.address_of(output) for output in self._forward}
            written = [self.inputs[name] for name, tensor in problem.inputs.items() if tensor.written]
            self.outputs = self._forward + [array for array in written if memory.address_of(array) not in returned]
            return
        heads = [self._input(head) for head in problem.heads]
        self.inputs |= {f"head{number or ''}": head for number, head in enumerate(heads)}
        self.outputs = [self._real(problem.inputs[wrt], poisoned=True)]
        for name in set(problem.case.record.together) - {wrt}:
            other = self._real(problem.inputs[name], poisoned=True)
            mxnet.recording(variables[name], mxnet.wrap(other, mxnet.takes_np(problem.case.op)))
        self._stock_pool()
        gradient = mxnet.wrap(self.outputs[0], mxnet.takes_np(problem.case.op))
        with self._guard(), mxnet.recording(variables[wrt], gradient):
            results = mxnet.execute(problem.code, variables)
            self._forward = [mxnet.view(part) for part in results]
        if not (self._wrong_shape(self._forward, problem.forward) or self._wrong_dtype(self._forward)):
            self._settle_scratch()
            mxnet.overwrite_workspace()
            with self._guard():
                shaped = (head.reshape(result.shape) for head, result in zip(heads, results, strict=True))
                mxnet.backward(results, [mxnet.wrap(head, mxnet.takes_np(problem.case.op)) for head in shaped])
                mxnet.restore_order([gradient, *variables.values()])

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
        return next((backing for backing in self._backings if backing.address == memory.address_of(array)), None)

    @staticmethod
    def _wrong_shape(outputs: list[np.ndarray], expected: list[Expectation]) -> Failure | None:
        # mx.nd has no scalars: it gives the shape (1,) for ().
        got, wanted = ([each.shape or (1,) for each in side] for side in (outputs, expected))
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

    def scope(self, output: np.ndarray) -> Scope:
        backing, step = self._backing_of(output), output.itemsize
        spans = backing.spans if backing and not backing.is_whole else [(0, output.nbytes)]
        elements = [(start // step, stop // step) for start, stop in spans]
        return Scope(elements, self.problem.scale.limits, self.problem.case.tolerance, self.problem.poison)

    def judge(self) -> Failure | None:
        problem = self.problem
        returned = self._forward if problem.case.wrt else self.outputs
        if failure := self._wrong_shape(returned, problem.forward) or self._wrong_dtype(returned):
            return failure
        if failure := self._imprecision() if problem.case.is_ordinary else self._wrong_value():
            return failure
        return None if all(given.is_intact() for given in self._given) else diagnosis.WROTE_TO_INPUT

    def _which(self, number: int) -> str:
        return f" in output {number + 1}" if len(self.outputs) > 1 else ""

    def _wrong_value(self) -> Failure | None:
        for number, (output, expected) in enumerate(zip(self.outputs, self.problem.expected, strict=True)):
            flat, scope = output.reshape(-1), self.scope(output)
            if self.problem.case.wrt:
                expected = expected.after(self._forward)
            if wrong := expected.check(flat, scope):
                return diagnosis.from_wrong(wrong, flat, expected, scope, self._which(number))
        return None

    def _imprecision(self) -> Failure | None:
        problem, pairs = self.problem, zip(self.outputs, self.problem.expected, strict=True)
        deviations = [precision.largest(out.reshape(-1), right, self.scope(out)) for out, right in pairs]
        worst = max(deviations)
        self.off_by = worst.share
        if worst.share <= problem.case.tolerance:
            return None
        if worst.is_unwritten or not precision.may_be_rounding(problem.terms, np.dtype(problem.dtype)):
            return diagnosis.from_deviation(worst, self._which(deviations.index(worst)))
        return diagnosis.imprecise(worst, problem.terms, self._which(deviations.index(worst)))

    def run(self) -> Outcome:
        problem = self.problem
        outcome = Outcome(call=problem.describe(), dtype=self.setup.dtype)
        expected = problem.expected  # outside the `try`: a mistake in a reference is not MXNet's
        outcome.elements, outcome.rank = math.prod(problem.largest), len(problem.largest)
        outcome.terms = problem.terms if problem.case.is_ordinary else None
        if problem.case.record.uses_disk and (lack := disk.lack(sum(each.nbytes for each in problem.inputs.values()))):
            return replace(outcome, failure=Failure(kind=Kind.ERROR, message=lack), excuse=Ending.OUT_OF_DISK)
        if any(each.statistical for each in expected):
            outcome.checked = Checked.STATISTICAL
        if self.setup.windows and not all(each.local for each in expected):
            return Outcome(out_of_memory=True)
        try:
            self.call()
        except Exception as error:
            diagnosis.note_error(outcome, error, self._guard, mxnet.CASE_FILE)
            # Until the call has begun, the memory that was asked for was for our own buffers.
            outcome.out_of_memory |= not self._guard.seconds and mxnet.claims_lack_of_memory(error)
        else:
            outcome.failure, outcome.off_by = self.judge(), self.off_by
            if outcome.failure and self._guard.refused:  # a library that is refused memory may go on without it
                outcome.out_of_memory, outcome.refused = True, self._guard.refused
            checked = sum(stop - start for output in self.outputs for start, stop in self.scope(output).spans)
            outcome.share = checked / max(1, sum(output.size for output in self.outputs))
        if self.setup.windows and not (outcome.passed and outcome.share == 1):
            outcome.checked = Checked.WINDOWS
        tensors = {memory.address_of(each): each.nbytes for each in (*self._forward, *self.outputs)}
        outcome.logical = sum((tensors | {memory.address_of(a): a.nbytes for a in self.inputs.values()}).values())
        outcome.itemsizes = tuple(output.itemsize * self._is_from_pool(output) for output in self._forward)
        outcome.provided = self._dense + sum(stop - start for each in self._backings for start, stop in each.spans)
        outcome.op_seconds, outcome.workspace = self._guard.seconds, max(0, self._guard.allocated)
        return outcome

    def _is_from_pool(self, output: np.ndarray) -> bool:
        is_view = any(np.may_share_memory(output, given) for given in self.inputs.values())
        return not is_view and not output.flags.owndata

    def release(self, wanted: Callable[[Backing], bool]) -> None:
        """Take back the pages of the buffers that are `wanted`."""
        for backing, _ in self._own:
            if wanted(backing):
                backing.release(pool.STOCK)
        lost = pool.reclaim(filter(wanted, self._pooled), self._forward)
        Trial.lost_scratch |= not all(backing.is_whole for backing in lost)
