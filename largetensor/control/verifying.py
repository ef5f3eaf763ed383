"""From a case to its result: the control, the most thorough run that fits, and a second look at any failure."""

from __future__ import annotations

import time
from contextlib import suppress
from dataclasses import replace

import numpy as np

from largetensor.cases.inline import InlineCheck
from largetensor.cases.problem import Problem
from largetensor.cases.records import Case
from largetensor.control.jobs import Job, extent
from largetensor.control.planning import CONTROL_SECONDS, Plan, Planner
from largetensor.control.process import Worker, WorkerLost
from largetensor.model import reasons
from largetensor.model.attempts import Attempt, Checked, Ending, Failure, Kind, Role
from largetensor.model.reasons import Obstacle, Reason
from largetensor.model.results import Result
from largetensor.model.sizes import GIB, LIMITS, limit_passed
from largetensor.oracle.expectations import ACCUMULATED
from largetensor.worker.requests import Answer, Check, KeepStock, Outcome, Request, Setup

_TRACE_POINTS = 12
#: Past 2^31 elements a library can turn to a kernel that is far slower than the control's. That is no hang.
_SECONDS_PER_ELEMENT = 400 / 2**30


class _OutOfTime(Exception):
    def __init__(self, seconds: float) -> None:
        self.seconds = seconds


def _gib(nbytes: float) -> float:
    return round(nbytes / GIB, 2)


def describe(case: Case | InlineCheck, setup: Setup) -> str:
    return (
        case.claim if isinstance(case, InlineCheck) else Problem(case, setup.scale, setup.dtype, setup.seed).describe()
    )


def run_plan(job: Job, plan: Plan, worker: Worker, request: Request[Answer]) -> Answer:
    """Raises WorkerLost. The time limit is ten times what the control suggests, plus an allowance for the size."""
    allowance = _SECONDS_PER_ELEMENT * extent(job.case, plan.setup.scale)
    timeout = job.timeout or CONTROL_SECONDS + 10 * plan.op_seconds + allowance
    left = job.deadline - time.time()
    if plan.op_seconds > left:
        raise _OutOfTime(plan.op_seconds)
    worker.prepare(job.case.native)
    if plan.nbytes > 2 * GIB:
        worker.keep_a_spare()
    # Warm pages that this case does not need stay for the next one, as long as they are in nobody's way.
    needed, room = 0 if job.dense else plan.provided, max(0, worker.budget * 7 // 8 - plan.nbytes)
    worker.idle = max(0, worker.ask(KeepStock(needed + room), CONTROL_SECONDS) - needed)
    try:
        return worker.ask(request, min(timeout, left))
    except WorkerLost as lost:
        if left < timeout and lost.outcome.failure and lost.outcome.failure.kind is Kind.TIMEOUT:
            raise _OutOfTime(left) from None
        raise


def _need(job: Job, plans: list[Plan]) -> Reason:
    """The least memory that would do for the full size, and for the size that is fallen back to.

    A plan that should have fitted and ran out all the same needs more than the budget.
    """
    least: dict[int, Plan] = {}
    for plan in sorted(plans, key=lambda plan: -plan.nbytes):
        least[min(plan.setup.scale.size, job.scale.size)] = plan
    needs = [
        f"{max(plan.nbytes, plan.setup.budget) / GIB:.1f} GiB "
        + (f"past {limit_passed(size)}" if limit_passed(size) else f"at {size:,} elements")
        for size, plan in sorted(least.items(), reverse=True)
    ]
    text = f"needs at least {' or '.join(needs)}; the budget is {plans[0].setup.budget / GIB:.1f} GiB"
    return Reason(kind=Obstacle.MEMORY, text=text)


class _Verification:
    def __init__(self, job: Job, worker: Worker) -> None:
        self._job, self._worker = job, worker
        self._attempts: list[Attempt] = []
        self._planner = Planner(job, worker, self._attempts)

    def _result(self, obstacle: Reason | None = None) -> Result:
        return self._job.result(self._attempts, obstacle)

    def _planned(self, role: Role, plan: Plan, ending: Ending) -> Attempt:
        """What is known of an attempt before it has run."""
        control = self._planner.control(plan.setup.dtype)[1]
        return Attempt(
            role=role,
            ending=ending,
            dtype=control.dtype or "float32",
            elements=extent(self._job.case, plan.setup.scale),
            reduced=plan.reduced,
            checked=Checked.WINDOWS if plan.setup.windows else control.checked,
            plan_gib=_gib(plan.nbytes),
        )

    def _record(self, role: Role, plan: Plan, outcome: Outcome) -> None:
        attempt = self._planned(role, plan, outcome.ending)
        samples = np.array_split(np.array(outcome.samples), min(_TRACE_POINTS, len(outcome.samples)))
        attempt = attempt.but(failure=outcome.failure, peak_gib=_gib(max(outcome.samples)))
        if role is Role.CHECK and not outcome.out_of_memory:
            attempt = attempt.but(
                call=outcome.call or describe(self._job.case, plan.setup),
                output_gib=_gib(outcome.provided or plan.provided),
                idle_gib=_gib(outcome.idle) or None,
                trace=[_gib(part.max()) for part in samples],
            )
        if outcome.call and not outcome.out_of_memory:  # a process that died has told us nothing
            attempt = attempt.but(
                dtype=outcome.dtype or attempt.dtype,
                elements=outcome.elements or attempt.elements,
                extent=attempt.elements if 0 < outcome.elements < attempt.elements else None,
                checked=outcome.checked,
                share=None if outcome.checked is Checked.ASSERTS else round(outcome.share, 5),
                op_seconds=round(outcome.op_seconds, 3),
                logical_gib=_gib(outcome.logical) or None,
            )
        self._attempts.append(attempt)

    def _attempt(self, role: Role, plan: Plan) -> Outcome:
        job, worker = self._job, self._worker
        try:
            outcome = run_plan(job, plan, worker, Check(job.case, plan.setup))
        except WorkerLost as lost:
            outcome = lost.outcome
        except _OutOfTime as late:
            self._attempts.append(self._planned(role, plan, Ending.OUT_OF_TIME).but(op_seconds=round(late.seconds)))
            raise
        outcome.samples, outcome.idle = [max(0, sample - worker.idle) for sample in worker.samples], worker.idle
        self._record(role, plan, outcome)
        wrong = outcome.failure and outcome.failure.kind is Kind.WRONG_VALUE
        if wrong and extent(job.case, plan.setup.scale) > LIMITS[0]:
            worker.retire()  # an index that overflowed may have written anywhere, and the next case would be blamed
        if outcome.out_of_memory:
            worker.retire()
            if worker.idle:
                return self._attempt(role, plan)
        return outcome

    def _look_again(self, plan: Plan, failure: Failure) -> None:
        """It is worth a minute past the time limit, as the failure is reported in any case."""
        self._job = replace(self._job, deadline=self._job.deadline + 60)
        case, scale = self._job.case, plan.setup.scale
        elements = extent(case, scale)
        accumulates = isinstance(case, Case) and case.record.tolerance == ACCUMULATED
        self._worker.retire()
        with suppress(_OutOfTime):
            self._attempt(Role.REPEAT, plan)
            if accumulates and failure.kind is Kind.WRONG_VALUE and not failure.unwritten and elements > LIMITS[0]:
                under = scale.resized(LIMITS[0] * 63 // 64 * scale.size // elements)
                self._attempt(Role.UNDER_LIMIT, replace(plan, setup=replace(plan.setup, scale=under)))

    def _check(self, plan: Plan) -> None:
        job = self._job
        small, control = self._planner.control(job.case.dtypes[0])
        if plan.nbytes > self._worker.budget:
            self._attempts.append(self._planned(Role.CHECK, plan, Ending.TOO_LARGE))
        elif plan.op_seconds > job.patience and plan.setup.scale.size > LIMITS[1]:
            self._attempts.append(
                self._planned(Role.CHECK, plan, Ending.TOO_SLOW).but(op_seconds=round(plan.op_seconds))
            )
        elif plan.setup == small:  # at the smallest size, the control was the case itself
            self._record(Role.CHECK, plan, control)
        else:
            failure = self._attempt(Role.CHECK, plan).failure
            if failure and not any(entry.covers(self._result()) for entry in job.known):
                self._look_again(plan, failure)

    def run(self) -> Result:
        job = self._job
        control = self._planner.control(job.case.dtypes[0])[1]
        if control.out_of_memory:
            text = f"even the control needs more than {self._worker.budget / GIB:.1f} GiB"
            return self._result(Reason(kind=Obstacle.MEMORY, text=text))
        if control.failure:
            return self._result()
        considered: list[Plan] = []
        for plan in self._planner.plans():
            if self._result().has_verdict:  # a fallback's control has failed
                break
            if considered and not job.settle:
                return self._result(reasons.SMALL_WORKER)
            considered.append(plan)
            try:
                self._check(plan)
            except _OutOfTime as late:
                return self._result(reasons.no_time_for(late.seconds))
            if self._result().has_verdict:
                break
        if self._result().has_verdict:
            return self._result()
        if too_slow := [attempt.op_seconds for attempt in self._attempts if attempt.ending is Ending.TOO_SLOW]:
            return self._result(reasons.no_time_for(min(too_slow)))
        return self._result(_need(job, considered) if job.settle else reasons.SMALL_WORKER)


def verify(job: Job, worker: Worker) -> Result:
    if time.time() >= job.deadline:
        return job.result(obstacle=reasons.NO_TIME)
    started = time.perf_counter()
    result = _Verification(job, worker).run()
    return result.but(seconds=round(time.perf_counter() - started, 3), budget_gib=_gib(worker.budget))
