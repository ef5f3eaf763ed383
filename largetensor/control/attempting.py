"""Having a worker make one attempt at a plan, and writing down what came of it."""

from __future__ import annotations

import math
import time
from dataclasses import replace

import numpy as np

from largetensor.cases.inline import AnyCase, InlineCheck
from largetensor.cases.problem import Problem
from largetensor.control import steps
from largetensor.control.jobs import Job, extent
from largetensor.control.planning import CONTROL_SECONDS, Plan, unless_overflow
from largetensor.control.process import Worker, WorkerLost
from largetensor.model.attempts import Attempt, Checked, Ending, Failure, Kind, Role
from largetensor.model.sizes import GIB, LIMITS
from largetensor.worker.requests import (
    Answer,
    Check,
    HowToRun,
    KeepStock,
    Request,
    Start,
    WorkerReport,
)

_TRACE_POINTS = 12
#: Past 2^31 elements a library can turn to a kernel that is far slower than the control's. That is no hang.
_SECONDS_PER_ELEMENT = 400 / 2**30
#: How long a call that is too slow to run whole is given to repeat its crash or its error.
_SECONDS_FOR_AN_ERROR = 30


class OutOfTime(Exception):
    def __init__(self, waited: float = 0, was_begun: bool = False) -> None:
        #: The seconds after which the attempt was cut off.
        self.waited = waited
        #: Whether it had come as far as the call.
        self.was_begun = was_begun


def gib(nbytes: float) -> float:
    return round(nbytes / GIB, 2)


def describe(case: AnyCase, setup: HowToRun) -> str:
    return (
        case.claim if isinstance(case, InlineCheck) else Problem(case, setup.scale, setup.dtype, setup.seed).describe()
    )


def run_plan(job: Job, plan: Plan, worker: Worker, request: Request[Answer]) -> Answer:
    """Raises WorkerLost. The time limit is ten times what the control suggests, plus an allowance for the size."""
    allowance = _SECONDS_PER_ELEMENT * extent(job.case, plan.setup.scale)
    timeout = job.timeout or 10 * plan.op_seconds + (CONTROL_SECONDS + allowance) * worker.slowness
    # An estimate can be far too low, so a call is also ended once it has taken twice its share of the night.
    left = min(job.deadline - time.time(), 2 * job.patience)
    if plan.op_seconds > left:
        raise OutOfTime
    worker.prepare(Start.of(job.case))
    # Warm pages that this case does not need stay for the next one, as long as they are in nobody's way.
    needed, room = 0 if job.dense else plan.provided, max(0, worker.budget * 7 // 8 - plan.nbytes)
    worker.idle = max(0, worker.ask(KeepStock(needed + room), CONTROL_SECONDS * worker.slowness) - needed)
    try:
        return worker.ask(request, min(timeout, left))
    except WorkerLost as lost:
        if left < timeout and lost.outcome.failure and lost.outcome.failure.kind is Kind.TIMEOUT:
            raise OutOfTime(left, was_begun=not lost.outcome.failure.ours) from None
        raise


def planned(job: Job, plan: Plan, control: WorkerReport, ending: Ending) -> Attempt:
    """What is known of an attempt before it has run."""
    return Attempt(
        role=Role.CHECK,
        ending=ending,
        dtype=control.dtype or "float32",
        elements=extent(job.case, plan.setup.scale),
        reduced=plan.reduced,
        checked=Checked.WINDOWS if plan.setup.windows else control.checked,
        scratch=plan.setup.windows or plan.setup.scratch,
        plan_gib=gib(plan.nbytes),
    )


def as_the_worker_saw_it(attempt: Attempt, outcome: WorkerReport) -> Attempt:
    return attempt.but(
        dtype=outcome.dtype or attempt.dtype,
        elements=outcome.elements or attempt.elements,
        extent=attempt.elements if 0 < outcome.elements < attempt.elements else None,
        checked=outcome.checked,
        share=None if outcome.checked is Checked.ASSERTS else float(f"{outcome.share:.3g}"),
        call=outcome.call,
        terms=outcome.terms,
        off_by=outcome.off_by,
        printed=outcome.printed or None,
        op_seconds=round(outcome.op_seconds, 3),
        logical_gib=gib(outcome.logical) or None,
    )


def trace(samples: list[int], points: int) -> list[float]:
    return [gib(part.max()) for part in np.array_split(np.array(samples), min(points, len(samples)))]


def measured(job: Job, plan: Plan, control: WorkerReport, outcome: WorkerReport) -> Attempt:
    attempt = planned(job, plan, control, outcome.ending).but(
        failure=outcome.failure, peak_gib=gib(max(outcome.samples))
    )
    if outcome.out_of_memory:
        held = outcome.held if outcome.refused else 0
        return attempt.but(refused_gib=gib(outcome.refused) or None, held_gib=gib(held) or None)
    attempt = attempt.but(
        symptom=outcome.ending is Ending.INCONCLUSIVE,
        output_gib=gib(outcome.provided or plan.provided),
        idle_gib=gib(outcome.idle) or None,
        trace=trace(outcome.samples, _TRACE_POINTS),
    )
    has_died = not outcome.call
    return attempt.but(call=describe(job.case, plan.setup)) if has_died else as_the_worker_saw_it(attempt, outcome)


def _cut_off(job: Job, plan: Plan, control: WorkerReport, late: OutOfTime, slowness: float) -> Attempt:
    """A call that has run far past its own estimate may have hung, which is a symptom."""
    waited = late.waited
    attempt = planned(job, plan, control, Ending.OUT_OF_TIME).but(estimate=math.ceil(max(waited, plan.op_seconds)))
    expected = max(plan.op_seconds, job.history.op_seconds)
    our_own = 5 + 3 * plan.nbytes / GIB + 2 * attempt.elements / 2**30  # mapping, poisoning and judging
    if not late.was_begun or waited <= 10 * expected + our_own * slowness:
        return attempt
    message = f"no answer within {waited:.0f} s, where about {max(1, expected):.0f} s were expected"
    return attempt.but(
        symptom=True, failure=Failure(kind=Kind.TIMEOUT, message=message), call=describe(job.case, plan.setup)
    )


def _in_full(job: Job, plan: Plan, control: WorkerReport, worker: Worker, is_brief: bool) -> Attempt:
    """An ordinary check. The worker is replaced if it may have come to harm."""
    timed_job = replace(job, patience=_SECONDS_FOR_AN_ERROR / 2) if is_brief else job
    timed_plan = replace(plan, op_seconds=0) if is_brief else plan
    try:
        outcome = run_plan(timed_job, timed_plan, worker, Check(job.case, plan.setup))
    except WorkerLost as lost:
        outcome = lost.outcome
    except OutOfTime as late:
        return _cut_off(job, plan, control, late, worker.slowness)
    if outcome.excuse is Ending.LACKING:  # the control has just found all that the call needs
        outcome.excuse = None
    elements = extent(job.case, plan.setup.scale)
    outcome = unless_overflow(outcome, max(plan.nbytes, 4 * elements))
    outcome.samples, outcome.idle = [max(0, sample - worker.idle) for sample in worker.samples], worker.idle
    # An index that overflowed may have written anywhere, and the next case would take the blame.
    has_overflowed = outcome.failure and outcome.failure.kind is Kind.WRONG_VALUE and elements > LIMITS[0]
    if has_overflowed or outcome.out_of_memory:
        worker.retire()
    return measured(job, plan, control, outcome)


def make(step: steps.Check, job: Job, plan: Plan, control: WorkerReport, worker: Worker) -> Attempt:
    """The attempt that the step asks for, or the note that it does not fit the memory or the time."""
    setup = replace(plan.setup, on_demand=step.ends_early, one_thread=step.role is Role.ONE_THREAD)
    plan = replace(plan, setup=replace(setup, watched=step.index))
    is_slow = plan.op_seconds > min(job.patience, job.deadline - time.time())
    if step.ends_early:
        plan = replace(plan, workspace=0)
    is_put_off = plan.op_seconds > job.patience and not step.ends_early
    if is_put_off and plan.nbytes <= max(worker.budget, job.elsewhere):  # a larger worker would put it off too
        attempt = planned(job, plan, control, Ending.TOO_SLOW).but(estimate=round(plan.op_seconds))
    elif plan.nbytes > worker.budget:
        attempt = planned(job, plan, control, Ending.TOO_LARGE)
    else:
        attempt = _in_full(job, plan, control, worker, is_brief=is_slow and step.ends_early)
    if step.role is Role.CHECK or (step.role is Role.GROWING and attempt.failure):
        return attempt.but(role=step.role)
    return attempt.but(role=step.role, call=None, trace=[])
