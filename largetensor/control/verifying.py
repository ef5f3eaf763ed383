"""From a case to its result: taking the steps that `deciding.py` asks for, until it says to stop."""

from __future__ import annotations

import math
import time
from dataclasses import replace

from largetensor.control import attempting, machine, slicing, steps
from largetensor.control.deciding import Circumstances, next_step
from largetensor.control.jobs import Job
from largetensor.control.planning import Planner
from largetensor.control.process import Worker
from largetensor.control.steps import Check, Controls, OnSlices, PatientSlices, SlicesUnderLimit, Step, Stop
from largetensor.model import reasons
from largetensor.model.attempts import Attempt, Ending, Role
from largetensor.model.results import Result

#: A second look at a failure is worth this many seconds past the time limit.
_GRACE = 60
_ON_SLICES = {OnSlices: slicing.on_slices, SlicesUnderLimit: slicing.under_limit, PatientSlices: slicing.patiently}


def _check(step: Check, job: Job, planner: Planner, worker: Worker) -> tuple[Attempt, ...]:
    plan, refusals = planner.plan(step.way, step.scratch)
    if not plan:
        return refusals
    if step.role.is_a_second_look:
        job = replace(job, deadline=job.deadline + _GRACE, patience=math.inf)
    if step.role is Role.REPEAT:
        worker.retire()
    small, control = planner.control(step.way.dtype)
    if plan.setup == small and step.role is Role.CHECK:  # at the smallest size, the control was the case itself
        return (attempting.measured(job, plan, control, control),)
    made = [attempting.make(step, job, plan, control, worker)]
    if made[0].ending is Ending.OUT_OF_MEMORY and worker.idle:  # warm pages were in the way, and are gone
        made.append(attempting.make(step, job, plan, control, worker))
    return (*refusals, *made)


def _take(step: Step, job: Job, planner: Planner, worker: Worker) -> tuple[Attempt, ...]:
    if isinstance(step, Controls):
        return (planner.control_attempt(step.dtype),)
    if isinstance(step, Check):
        return _check(step, job, planner, worker)
    small = planner.control(job.case.dtypes[0])[0]
    return (_ON_SLICES[type(step)](job, small, planner.estimate(), worker),)


def verify(job: Job, worker: Worker) -> Result:
    if time.time() >= job.deadline:
        return job.result(obstacle=reasons.NO_TIME)
    started, instructions = time.perf_counter(), machine.instructions()
    planner, done = Planner(job, worker), dict[Step, tuple[Attempt, ...]]()
    while not isinstance(step := next_step(job, done, Circumstances(worker.budget, instructions, time.time())), Stop):
        done[step] = _take(step, job, planner, worker)
    attempts = steps.attempts(job, done, instructions)
    if step.obstacle == reasons.SMALL_WORKER:  # what only this worker had no room for says nothing of the case
        return job.result([each for each in attempts if each.ending is not Ending.TOO_LARGE]).but(
            obstacle=step.obstacle
        )
    return job.result(attempts, step.obstacle).but(
        seconds=round(time.perf_counter() - started, 3),
        budget_gib=attempting.gib(max(worker.budget, job.elsewhere)),
        instructions=instructions,
    )
