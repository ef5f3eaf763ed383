"""From a case to its result: the control, the most thorough run that fits, and a second look at any failure."""

from __future__ import annotations

import math
import time
from dataclasses import replace

from largetensor.cases.records import Case
from largetensor.control import attempting, machine
from largetensor.control.jobs import Effort, Job, extent
from largetensor.control.planning import Plan, Planner
from largetensor.control.process import Worker
from largetensor.model import reasons
from largetensor.model.attempts import Attempt, Ending, Failure, Kind, Role
from largetensor.model.reasons import Obstacle, Reason
from largetensor.model.results import Result
from largetensor.model.sizes import GIB, LIMITS, limit_passed
from largetensor.oracle.expectations import ACCUMULATED, DOUBLE


def _need(job: Job, plans: list[Plan], budget: int) -> Reason:
    """The least memory that would do for the full size, and for the size that is fallen back to.

    A plan that should have fitted and ran out all the same needs more than the budget.
    """
    least: dict[int, Plan] = {}
    for plan in sorted(plans, key=lambda plan: -plan.nbytes):
        least[min(plan.setup.scale.size, job.scale.size)] = plan
    needs = [
        f"{max(plan.nbytes, budget) / GIB:.1f} GiB "
        + (f"past {limit_passed(size)}" if limit_passed(size) else f"at {size:,} elements")
        for size, plan in sorted(least.items(), reverse=True)
    ]
    text = f"needs at least {' or '.join(needs)}; the budget is {budget / GIB:.1f} GiB"
    return Reason(kind=Obstacle.MEMORY, text=text)


class _Verification:
    def __init__(self, job: Job, worker: Worker) -> None:
        self._job, self._worker, self._budget = job, worker, max(worker.budget, job.elsewhere)
        self._attempts: list[Attempt] = []
        self._planner = Planner(job, worker, self._attempts)

    def _result(self, obstacle: Reason | None = None) -> Result:
        return self._job.result(self._attempts, obstacle)

    def _attempt(self, plan: Plan, role: Role = Role.CHECK) -> Attempt:
        attempt = attempting.in_full(self._job, plan, self._planner.control(plan.setup.dtype)[1], self._worker)
        self._attempts.append(attempt if role is Role.CHECK else attempt.but(role=role, call=None, trace=[]))
        if attempt.ending is Ending.OUT_OF_MEMORY and self._worker.idle:  # warm pages were in the way, and are gone
            return self._attempt(plan, role)
        return attempt

    def _is_scratch_to_blame(self, plan: Plan, failure: Failure) -> bool:
        """A running sum reads back what it has just written, and another thread may have written there meanwhile.

        That happens too seldom for a control to show it.
        """
        if not (plan.setup.windows or plan.setup.scratch) or failure.kind is not Kind.WRONG_VALUE or failure.unwritten:
            return False
        job, self._job = self._job, replace(self._job, patience=math.inf)
        attempt = self._attempt(replace(plan, setup=replace(plan.setup, one_thread=True)), Role.ONE_THREAD)
        self._job = job
        return attempt.ending is Ending.PASSED

    def _look_again(self, plan: Plan, failed: Attempt) -> Attempt:
        """Returns the attempt as it then stands. It is worth a minute past the time limit."""
        self._job = replace(self._job, deadline=self._job.deadline + 60)
        case, scale, failure, place = self._job.case, plan.setup.scale, failed.failure, len(self._attempts) - 1
        assert failure
        if self._is_scratch_to_blame(plan, failure):
            self._planner.trusts_scratch = False
            self._attempts[place] = failed.but(ending=Ending.INCONCLUSIVE)
            return self._attempts[place]
        self._worker.retire()
        self._attempt(plan, Role.REPEAT)
        may_round = isinstance(case, Case) and case.record.tolerance in (ACCUMULATED, DOUBLE)
        elements = extent(case, scale)
        if may_round and failure.kind is Kind.WRONG_VALUE and not failure.unwritten and elements > LIMITS[0]:
            under = scale.resized(LIMITS[0] * 63 // 64 * scale.size // elements)
            self._attempt(replace(plan, setup=replace(plan.setup, scale=under)), Role.UNDER_LIMIT)
        return failed

    def _check(self, plan: Plan) -> Attempt:
        job, (small, control) = self._job, self._planner.control(plan.setup.dtype)
        if plan.nbytes > self._worker.budget:
            attempt = attempting.planned(job, plan, control, Ending.TOO_LARGE)
        elif plan.op_seconds > job.patience:
            attempt = attempting.planned(job, plan, control, Ending.TOO_SLOW).but(estimate=round(plan.op_seconds))
        elif plan.setup == small:  # at the smallest size, the control was the case itself
            attempt = attempting.measured(job, plan, control, control)
        else:
            attempt = self._attempt(plan)
            if attempt.ending is Ending.FAILED and not any(entry.covers(self._result()) for entry in job.known):
                return self._look_again(plan, attempt)
            return attempt
        self._attempts.append(attempt)
        return attempt

    def _fits_elsewhere(self, plan: Plan, attempt: Attempt) -> bool:
        if attempt.ending is Ending.OUT_OF_MEMORY:
            return self._budget > 1.25 * self._worker.budget
        return attempt.ending is Ending.TOO_LARGE and plan.nbytes <= self._budget

    def _handed_over(self) -> Result:
        """What only this worker had no room for says nothing of the case."""
        kept = [attempt for attempt in self._attempts if attempt.ending is not Ending.TOO_LARGE]
        return self._job.result(kept).but(obstacle=reasons.SMALL_WORKER)

    def _is_judged_as_a_suspect(self) -> bool:
        """What went wrong on slices is likely to go wrong at once in an ordinary check, which then needs little."""
        earlier = self._job.result()
        if not (suspicion := earlier.suspicion) or any(
            each.ending is Ending.OUT_OF_MEMORY for each in earlier.attempts
        ):
            return False
        plan = self._planner.quickest_confirmation(is_loud=not suspicion.kind.is_silent)
        if plan and not suspicion.kind.is_silent:  # an error comes before the work, whatever that would take
            plan = replace(plan, workspace=0, op_seconds=min(plan.op_seconds, self._job.patience))
        fits = plan and plan.nbytes <= self._worker.budget and plan.op_seconds <= self._job.patience
        return bool(plan and fits and self._check(plan).is_judged)

    def _ordinarily(self) -> Result:
        job, considered, fits_elsewhere = self._job, list[Plan](), False
        is_hasty, has_passed = job.effort is Effort.FIRST_VERDICT, self._result().has_verdict
        if is_hasty and self._is_judged_as_a_suspect():
            return self._result()
        # A first verdict is wanted at the size that was asked for, not at twice that.
        for plan in self._planner.plans(-1 if is_hasty else job.patience):
            if self._result().failure:  # a fallback's control has failed
                return self._result()
            if fits_elsewhere and not (is_hasty and plan.setup.windows):
                return self._handed_over()
            if has_passed and (plan.reduced or plan.setup.windows):  # that would be a spot check once more
                return self._result()
            considered.append(plan)
            attempt = self._check(plan)
            if attempt.is_judged:
                return self._result()
            if attempt.ending is Ending.INCONCLUSIVE:  # scratch was to blame, so the plans are made anew
                return self._ordinarily()
            if attempt.failure and (obstacle := reasons.of_ending(attempt.ending, attempt.failure.message)):
                return self._result(obstacle)
            fits_elsewhere |= self._fits_elsewhere(plan, attempt)
            if attempt.ending is Ending.OUT_OF_TIME and plan.op_seconds + time.time() > job.deadline:
                break
        if fits_elsewhere and not self._result().failure:
            return self._handed_over()
        if late := [attempt.estimate for attempt in self._attempts if attempt.estimate]:
            return self._result(reasons.no_time_for(min(late)))
        return self._result(_need(job, considered, self._budget))

    def run(self) -> Result:
        job = self._job
        if job.effort is Effort.SLICES and not isinstance(job.case, Case):
            return self._result(reasons.NOT_SLICED)
        small, control = self._planner.control(job.case.dtypes[0])
        if control.out_of_memory:
            text = f"even the control needs more than {self._worker.budget / GIB:.1f} GiB"
            return self._result(Reason(kind=Obstacle.MEMORY, text=text))
        if control.failure:
            return self._result(reasons.of_ending(control.ending, control.failure.message[:160]))
        if job.effort is not Effort.SLICES or small.scale == job.scale:
            return self._ordinarily()
        self._attempts.append(attempting.on_slices(job, small, self._planner.estimate(), self._worker))
        return self._result(reasons.NOT_SLICED)


def verify(job: Job, worker: Worker) -> Result:
    if time.time() >= job.deadline:
        return job.result(obstacle=reasons.NO_TIME)
    started = time.perf_counter()
    result = _Verification(job, worker).run()
    budget = attempting.gib(max(worker.budget, job.elsewhere))
    seconds = round(time.perf_counter() - started, 3)
    return result.but(seconds=seconds, budget_gib=budget, instructions=machine.instructions())
