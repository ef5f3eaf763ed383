"""Looking into one case: in this process, in the worker, or at one size after another."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace

import numpy as np

from largetensor.cases.records import Case
from largetensor.control.attempting import describe, run_plan
from largetensor.control.jobs import Job
from largetensor.control.planning import Plan, Planner
from largetensor.control.process import Worker, WorkerLost
from largetensor.model.attempts import Failure
from largetensor.model.errors import BadParameters
from largetensor.model.peek import Peek
from largetensor.model.scale import TINY
from largetensor.model.sizes import GIB, near_power, parse_count
from largetensor.oracle.expectations import Expectation
from largetensor.oracle.scan import POISON
from largetensor.worker.requests import Inspect

_ALWAYS_FITS = 2**25


class Expected:
    """The right values of one output, worked out on demand. Index it by flat position: `expected[2**32:2**32+4]`."""

    def __init__(self, expectation: Expectation) -> None:
        self._expectation, self.shape = expectation, expectation.shape

    def __getitem__(self, key: int | slice | np.ndarray | list[int]) -> np.ndarray:
        positions = range(math.prod(self.shape))[key] if isinstance(key, int | slice) else key
        values = self._expectation.at(np.asarray(positions, np.int64))
        if values is None:
            raise LookupError("this operator has more than one right answer")
        return values

    def __array__(self, dtype: np.dtype | None = None) -> np.ndarray:
        return self[:].reshape(self.shape).astype(dtype)


@dataclass(frozen=True)
class Debugged:
    """NumPy views of a case's inputs and outputs, with what was expected. A backward case's output is the gradient."""

    call: str
    inputs: dict[str, np.ndarray]
    outputs: list[np.ndarray]
    expectations: list[Expected]
    failure: Failure | None

    @property
    def output(self) -> np.ndarray:
        return self.outputs[0]

    @property
    def expected(self) -> Expected:
        return self.expectations[0]

    def __repr__(self) -> str:
        passed = "Every element is right." if self.outputs else "Its asserts hold."
        return f"{self.call}\n{self.failure.message if self.failure else passed}"


@dataclass(frozen=True)
class Inspection:
    case_id: str
    size: int
    seen: Peek
    #: Only parts of the output had real memory, and were checked.
    is_partial: bool

    @property
    def conclusion(self) -> str:
        if self.seen.failure:
            return self.seen.failure.message
        if self.is_partial:
            return "The parts that were checked are right. The whole output does not fit in the memory."
        return "Every element is right." if self.seen.elements else "Its asserts hold."


@dataclass(frozen=True)
class Bisection:
    case_id: str
    size: int
    #: What happened at each size that was tried.
    steps: dict[int, Failure | None]

    @property
    def smallest(self) -> int | None:
        return min((size for size, failure in self.steps.items() if failure), default=None)

    @property
    def conclusion(self) -> str:
        if not self.smallest:
            return f"It passes at {near_power(self.size)} elements, so there is no failure to narrow down."
        if self.smallest == TINY:
            return "It fails at the smallest size too, so size is not the cause."
        return f"The smallest size that fails is {near_power(self.smallest)}."


Look = Inspection | Bisection


def resized(job: Job, size: int | str | None) -> Job:
    if not job.case.is_complete:
        raise BadParameters(f"{job.case.id} is an inline check: run its cell first")
    return replace(
        job,
        deadline=math.inf,
        patience=math.inf,
        scale=job.scale if size is None else job.scale.resized(parse_count(size)),
    )


def _plan(job: Job, worker: Worker, windows: bool = True, exact: bool = False) -> Plan:
    """The plan that a run would choose. With `exact`, only one at the very size and dtype that were asked for."""
    asked = job.asked(worker.budget)
    planner = Planner(job, worker)
    small, control = planner.control(asked.dtype)
    if not control.passed:  # so nothing is known of the memory that it needs
        if job.scale.size <= _ALWAYS_FITS:
            return Plan(asked, 0, 0, 0, reduced=False)
        print(f"It fails at {small.scale.size:,} elements already, so it runs at that size, not at {job.scale.size:,}.")
        return Plan(small, 0, 0, 0, reduced=True)
    for plan in planner.plans():
        as_asked = plan.setup.scale == job.scale and not plan.reduced
        if plan.nbytes <= worker.budget and (windows or not plan.setup.windows) and (as_asked or not exact):
            return plan
    raise BadParameters(f"{job.case.id} does not fit in {worker.budget / GIB:.1f} GiB at this size: give a smaller one")


def debug(job: Job, worker: Worker) -> Debugged:
    from largetensor.worker.asserting import call_inline  # only this call loads the library into this process
    from largetensor.worker.guard import Guard
    from largetensor.worker.library import adapter
    from largetensor.worker.trial import Trial

    if obstacle := adapter().why_not_here(job.case.native):
        raise BadParameters(f"{job.case.id} {obstacle}")
    setup = _plan(job, worker, windows=False).setup
    worker.stop()
    if not isinstance(job.case, Case):  # a failed assert is raised, for `%debug` to look into
        call_inline(job.case, setup, Guard(setup.budget, POISON))
        return Debugged(job.case.claim, {}, [], [], None)
    trial = Trial(job.case, setup)
    problem = trial.problem
    try:
        trial.call()
        failure = trial.judge()
    finally:
        trial.release(lambda backing: not backing.is_whole)
    return Debugged(problem.describe(), trial.inputs, trial.outputs, [*map(Expected, problem.expected)], failure)


def inspect(job: Job, worker: Worker, exact: bool = False) -> Inspection:
    plan = _plan(job, worker, exact=exact)
    try:
        seen = run_plan(job, plan, worker, Inspect(job.case, plan.setup))
    except WorkerLost as lost:
        seen = Peek(describe(job.case, plan.setup), lost.outcome.failure, out_of_memory=lost.outcome.out_of_memory)
    if seen.failure or seen.out_of_memory:
        worker.retire()  # an index that overflowed may have written anywhere
    if seen.out_of_memory:
        raise BadParameters(f"{job.case.id} ran out of memory at this size: give a smaller one")
    return Inspection(job.case.id, plan.setup.scale.size, seen, plan.setup.windows)


def bisect(job: Job, worker: Worker) -> Bisection:
    steps: dict[int, Failure | None] = {}

    def fails(size: int) -> bool:
        steps[size] = failure = inspect(resized(job, size), worker, exact=True).seen.failure
        print(f"{near_power(size):>24}  {failure.message if failure else 'passes'}", flush=True)
        return failure is not None

    low, high = TINY, job.scale.size
    if not fails(low) and low < high and fails(high):
        while high - low > max(256, low >> 10):
            # Faults begin at powers of two, so look on both sides of the highest one that is left.
            power = 1 << (high - 1).bit_length() - 1
            guesses = [job.scale.resized(size).size for size in (power, power - (power >> 11) - 8, (low + high) // 2)]
            if not (middle := next((size for size in guesses if low < size < high), 0)):
                break
            low, high = (low, middle) if fails(middle) else (middle, high)
    return Bisection(job.case.id, job.scale.size, steps)
