"""From a case to its result: the control, the most thorough run that fits, and a second look at any failure."""

from __future__ import annotations

import math
import time
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from largetensor.cases.inline import InlineCheck
from largetensor.cases.problem import Problem
from largetensor.cases.records import Case
from largetensor.cases.scale import Scale
from largetensor.known import KnownFailure
from largetensor.oracle.expectations import ACCUMULATED
from largetensor.results import MXNET_SMALL, Checked, Failure, Kind, Result, Status
from largetensor.running.diagnosis import NEVER_WRITTEN
from largetensor.running.outcome import Attempt, Outcome
from largetensor.running.planning import CONTROL_SECONDS, Plan, Planner, extent
from largetensor.running.worker import Worker, WorkerLost
from largetensor.sizes import GIB, LIMITS, limit_passed

NO_TIME = "no time left in the time limit"
LOST = "the cluster lost the workers that could run it"
TOO_SMALL_HERE = "a larger worker can check it more thoroughly"
_TRACE_POINTS = 12
#: Past 2^31 elements oneDNN can turn to a kernel that is far slower than the control's. That is no hang.
_SECONDS_PER_ELEMENT = 400 / 2**30


@dataclass(frozen=True)
class Job:
    case: Case | InlineCheck
    scale: Scale
    seed: int
    dense: bool = False
    timeout: float | None = None
    #: When the time limit ends, as `time.time()` counts.
    deadline: float = math.inf
    #: A failure that one of these lists needs no second look.
    known: tuple[KnownFailure, ...] = ()
    #: Whether to make do with a lesser check if the most thorough one does not fit.
    settle: bool = True
    #: A call that is expected to take more seconds than this gives way to a smaller one, if there is one.
    patience: float = math.inf

    def asked(self, budget: int) -> Attempt:
        return Attempt(self.scale, self.case.dtypes[0], self.seed, budget, self.dense)

    def result(self, status: Status, **fields: Any) -> Result:
        case = self.case
        basics = {"dtype": case.dtypes[0] or "float32", "elements": extent(case, self.scale), "layout": case.layout}
        named = {"id": case.id, "op": case.op, "family": case.family, "direction": case.direction}
        return Result.model_validate({"status": status, **named, **basics, **fields})

    def postponed(self, reason: str = NO_TIME) -> Result:
        return self.result(Status.NOT_RUN, reason=reason, pending=True)


class _OutOfTime(Exception):
    def __init__(self, seconds: float) -> None:
        super().__init__(f"{NO_TIME}: it needs {seconds:.0f} s or more")


def _gib(nbytes: float) -> float:
    return round(nbytes / GIB, 2)


def run_plan(job: Job, plan: Plan, worker: Worker, task: str = "attempt_once") -> Any:
    """Raises WorkerLost. The time limit is ten times what the control suggests, plus an allowance for the size."""
    allowance = _SECONDS_PER_ELEMENT * extent(job.case, plan.attempt.scale)
    timeout = job.timeout or CONTROL_SECONDS + 10 * plan.op_seconds + allowance
    left = job.deadline - time.time()
    if plan.op_seconds > left:
        raise _OutOfTime(plan.op_seconds)
    worker.prepare(job.case.native)
    if plan.nbytes > 2 * GIB:
        worker.keep_a_spare()
    # Warm pages that this case does not need stay for the next one, as long as they are in nobody's way.
    room = max(0, worker.budget * 7 // 8 - plan.nbytes)
    kept = worker.ask("keep_stock", plan.provided * (not job.dense) + room, timeout=CONTROL_SECONDS)
    worker.idle = max(0, kept - plan.provided * (not job.dense))
    try:
        return worker.ask(task, job.case, plan.attempt, timeout=min(timeout, left))
    except WorkerLost as lost:
        if left < timeout and lost.failure and lost.failure.kind is Kind.TIMEOUT:
            raise _OutOfTime(left) from None
        raise


def _attempt(job: Job, plan: Plan, worker: Worker) -> Outcome:
    try:
        outcome = run_plan(job, plan, worker)
    except WorkerLost as lost:
        outcome = Outcome(lost.failure, out_of_memory=not lost.failure)
    if outcome.out_of_memory:
        worker.retire()
        if worker.idle:
            return _attempt(job, plan, worker)
    wrong = outcome.failure and outcome.failure.kind is Kind.WRONG_VALUE
    if wrong and extent(job.case, plan.attempt.scale) > LIMITS[0]:
        worker.retire()  # an index that overflowed may have written anywhere, and the next case would take the blame
    outcome.samples, outcome.idle = [max(0, sample - worker.idle) for sample in worker.samples], worker.idle
    return outcome


def _second_look(job: Job, plan: Plan, failure: Failure, worker: Worker) -> Failure:
    """It is worth a minute past the time limit, as the failure is reported in any case."""
    job = replace(job, deadline=job.deadline + 60)
    try:
        worker.retire()
        again = _attempt(job, plan, worker)
        failure = failure.but(recurred=None if again.out_of_memory else bool(again.failure))
        accumulates = isinstance(job.case, Case) and job.case.record.tolerance == ACCUMULATED
        elements = extent(job.case, scale := plan.attempt.scale)
        if accumulates and failure.kind is Kind.WRONG_VALUE and failure.cause != NEVER_WRITTEN and elements > LIMITS[0]:
            under = scale.resized(LIMITS[0] * 63 // 64 * scale.size // elements)
            smaller = _attempt(job, replace(plan, attempt=replace(plan.attempt, scale=under)), worker)
            failure = failure.but(under_limit=None if smaller.out_of_memory else bool(smaller.failure))
    except _OutOfTime:
        pass
    return failure


def _recorded(job: Job, plan: Plan, outcome: Outcome, control: Outcome) -> Result:
    case, attempt, reach = job.case, plan.attempt, extent(job.case, plan.attempt.scale)
    samples = np.array_split(np.array(outcome.samples), min(_TRACE_POINTS, len(outcome.samples)))
    # A process that died told us nothing, so what it would have said comes from the plan.
    died = not outcome.call
    checked = (Checked.WINDOWS if attempt.windows else control.checked) if died else outcome.checked
    return job.result(
        Status.FAIL if outcome.failure else Status.PASS,
        dtype=outcome.dtype or control.dtype or "float32",
        elements=outcome.elements or reach,
        extent=reach if 0 < outcome.elements < reach else None,
        checked=checked,
        control="pass",
        failure=outcome.failure,
        op_seconds=round(outcome.op_seconds, 3),
        peak_gib=_gib(max(outcome.samples)),
        reduced=plan.reduced,
        call=outcome.call or (case.claim if isinstance(case, InlineCheck) else describe(case, attempt)),
        share=None if checked is Checked.ASSERTS or (died and attempt.windows) else round(outcome.share, 5),
        reference=(MXNET_SMALL if case.asks_mxnet else "NumPy") if isinstance(case, Case) else None,
        plan_gib=_gib(plan.nbytes),
        output_gib=_gib(outcome.provided or plan.provided),
        logical_gib=_gib(outcome.logical) or None,
        idle_gib=_gib(outcome.idle) or None,
        trace=[_gib(part.max()) for part in samples],
    )


def describe(case: Case, attempt: Attempt) -> str:
    return Problem(case, attempt.scale, attempt.dtype, attempt.seed).describe()


def _need(job: Job, plans: list[Plan]) -> str:
    """The least memory that would do for the full size, and for the size that is fallen back to.

    A plan that should have fitted and ran out all the same needs more than the budget.
    """
    least: dict[int, Plan] = {}
    for plan in sorted(plans, key=lambda plan: -plan.nbytes):
        least[min(plan.attempt.scale.size, job.scale.size)] = plan
    needs = [
        f"{max(plan.nbytes, plan.attempt.budget) / GIB:.1f} GiB "
        + (f"past {limit_passed(size)}" if limit_passed(size) else f"at {size:,} elements")
        for size, plan in sorted(least.items(), reverse=True)
    ]
    return f"needs at least {' or '.join(needs)}; the budget is {plans[0].attempt.budget / GIB:.1f} GiB"


def _verify(job: Job, worker: Worker) -> Result:
    planner = Planner(job.case, job.asked(worker.budget), worker, job.timeout)
    small, control = planner.control(job.case.dtypes[0])
    if control.out_of_memory:
        return job.result(Status.NOT_RUN, reason=f"even the control needs more than {worker.budget / GIB:.1f} GiB")
    if control.failure:
        seen = {"elements": control.elements or extent(job.case, small.scale), "call": control.call or None}
        seen |= {"dtype": control.dtype} if control.dtype else {}
        return job.result(Status.FAIL, control="fail", failure=control.failure, checked=control.checked, **seen)
    considered: list[Plan] = []
    hurried = False
    for plan in planner.plans():
        if considered and not job.settle:
            break
        considered.append(plan)
        if plan.nbytes > worker.budget:
            continue
        if plan.op_seconds > job.patience and plan.attempt.scale.size > LIMITS[1]:
            hurried = True
            continue
        # At the smallest size, the control was the case itself.
        outcome = control if plan.attempt == small else _attempt(job, plan, worker)
        if outcome.out_of_memory:
            continue
        result = _recorded(job, plan, outcome, control).but(hurried=hurried)
        if result.failure and not any(entry.covers(result) for entry in job.known):
            return result.but(failure=_second_look(job, plan, result.failure, worker))
        return result
    if hurried:
        return job.postponed()
    if not job.settle:
        return job.postponed(TOO_SMALL_HERE)
    least = _gib(min(plan.nbytes for plan in considered))
    return job.result(Status.NOT_RUN, reason=_need(job, considered), plan_gib=least)


def verify(job: Job, worker: Worker) -> Result:
    if time.time() >= job.deadline:
        return job.postponed()
    started = time.perf_counter()
    try:
        result = _verify(job, worker)
    except _OutOfTime as late:
        return job.postponed(str(late))
    return result.but(seconds=round(time.perf_counter() - started, 3), budget_gib=_gib(worker.budget))
