"""Having a worker make one attempt on slices, and writing down what came of it."""

from __future__ import annotations

import time
from dataclasses import replace

from largetensor.cases.records import Case
from largetensor.control.attempting import as_the_worker_saw_it, describe, gib, trace
from largetensor.control.history import History
from largetensor.control.jobs import Job, extent, just_under
from largetensor.control.planning import BASE, CONTROL_SECONDS, unless_overflow
from largetensor.control.process import Worker, WorkerLost
from largetensor.model import symptoms
from largetensor.model.attempts import Attempt, Checked, Ending, Failure, Kind, Role
from largetensor.model.sizes import GIB
from largetensor.worker import launch
from largetensor.worker.requests import IDLE, TOO_MUCH_MEMORY, HowToRun, KeepStock, Slice, Start, WorkerReport

#: Left free for a sliced call's fork.
_FOR_SLICES = 2 * GIB
#: Slices get so many times more time and memory, within the budget, where giving them up would make a symptom.
#: The host may just be busy, or the worker may have grown.
_MORE_PATIENCE = 5
#: Patient slices are first run on so many times fewer elements, and must take at most this share of the whole call.
_REHEARSAL, _WORTH_IT = 64, 1 / 3


def _sliced(job: Job, request: Slice, worker: Worker, room: int = _FOR_SLICES) -> WorkerReport:
    wait = CONTROL_SECONDS * worker.slowness
    try:
        worker.prepare(Start.of(job.case))
        worker.ask(KeepStock(max(0, worker.budget - room * request.patience)), wait)
        return worker.ask(request, 2 * wait * request.patience + 4 * (request.allowed_seconds or 0))
    except WorkerLost as lost:
        return lost.outcome


def _seen_on_slices(outcome: WorkerReport) -> Failure:
    seen = outcome.failure or Failure(kind=Kind.TIMEOUT, message=TOO_MUCH_MEMORY)
    return Failure(kind=seen.kind, message=seen.message[:160], index=seen.index)


def _is_a_symptom(failure: Failure, history: History) -> bool:
    """A serial loop is given up, which says nothing against it."""
    if symptoms.signature(failure) == history.harmless:
        return False
    return history.passed_on_slices or failure.kind is not Kind.TIMEOUT or failure.message == IDLE


def _inconclusive(job: Job, setup: HowToRun, role: Role) -> Attempt:
    elements = extent(job.case, setup.scale)
    return Attempt(role=role, ending=Ending.INCONCLUSIVE, dtype=setup.dtype, elements=elements, checked=Checked.SLICES)


def _at_full_size(job: Job, request: Slice, outcome: WorkerReport) -> Attempt:
    """It passes, or is inconclusive. It never fails."""
    attempt = _inconclusive(job, request.setup, Role.CHECK).but(estimate=round(request.op_seconds, 1))
    if outcome.passed:
        memory = {"peak_gib": gib(max(outcome.samples)), "trace": trace(outcome.samples, 2)}
        return as_the_worker_saw_it(attempt.but(ending=Ending.PASSED, **memory), outcome)
    if launch.address_limit() and unless_overflow(outcome, 4 * attempt.elements).out_of_memory:
        return attempt.but(
            failure=Failure(kind=Kind.TIMEOUT, message="it needs more addresses than `ulimit -v` allows")
        )
    seen = _seen_on_slices(outcome)
    attempt = attempt.but(failure=seen, ran_whole=outcome.ran_whole)
    if _is_a_symptom(seen, job.history):
        return attempt.but(symptom=True, call=describe(job.case, request.setup))
    return attempt


def on_slices(job: Job, small: HowToRun, estimate: float, worker: Worker) -> Attempt:
    assert isinstance(job.case, Case)
    request = Slice(job.case, replace(small, scale=job.scale), estimate)
    outcome = _sliced(job, request, worker)
    if job.history.passed_on_slices and outcome.failure and outcome.failure.kind is Kind.TIMEOUT:
        outcome = _sliced(job, replace(request, patience=_MORE_PATIENCE), worker)
    return _at_full_size(job, request, outcome)


def under_limit(job: Job, small: HowToRun, estimate: float, worker: Worker) -> Attempt:
    assert isinstance(job.case, Case)
    setup = replace(small, scale=just_under(job.scale.limits[0], job.case, job.scale))
    outcome = _sliced(job, Slice(job.case, setup, estimate, _MORE_PATIENCE), worker)
    attempt = _inconclusive(job, setup, Role.SLICES_UNDER_LIMIT)
    if outcome.passed:
        return attempt.but(ending=Ending.PASSED)
    seen = _seen_on_slices(outcome)
    ending = Ending.OUT_OF_MEMORY if seen.message == TOO_MUCH_MEMORY else Ending.INCONCLUSIVE
    return attempt.but(ending=ending, failure=seen)


def patiently(job: Job, small: HowToRun, estimate: float, worker: Worker) -> Attempt:
    """Slices that sit through the serial parts of a call.

    A smaller run first shows that slices can judge this kernel, and what time and memory they will take.
    If that speaks against them, it is the attempt.
    """
    assert isinstance(job.case, Case)
    left = job.deadline - time.time()
    allowed = min(_WORTH_IT * estimate, job.patience, left)
    setup = replace(small, scale=job.scale.resized(job.scale.size // _REHEARSAL))
    rehearsal = Slice(job.case, setup, estimate / _REHEARSAL, allowed_seconds=allowed / _REHEARSAL)
    rehearsed = _sliced(job, rehearsal, worker)
    refusal = _inconclusive(job, setup, Role.CONTROL).but(patient=True)
    if not rehearsed.passed:
        return refusal.but(failure=_seen_on_slices(rehearsed))
    needed = BASE + _REHEARSAL * (max(rehearsed.samples) - rehearsed.samples[0])
    if needed > max(worker.budget, job.elsewhere):
        return refusal.but(failure=Failure(kind=Kind.TIMEOUT, message=TOO_MUCH_MEMORY))
    if needed > worker.budget:
        return refusal.but(ending=Ending.TOO_LARGE, plan_gib=gib(needed))
    request = Slice(job.case, replace(small, scale=job.scale), estimate, allowed_seconds=min(2 * allowed, left))
    return _at_full_size(job, request, _sliced(job, request, worker, room=needed + _FOR_SLICES)).but(patient=True)
