"""Which of the build's registered operators the catalogue reaches. The profiler says so, and no name is matched."""

from __future__ import annotations

from collections.abc import Iterable
from contextlib import suppress

from largetensor.cases.records import Case
from largetensor.catalog import catalogue, registry
from largetensor.control import schedule
from largetensor.control.planning import CONTROL_SECONDS
from largetensor.control.process import Worker, WorkerLost
from largetensor.model.results import Result
from largetensor.model.runs import Registered
from largetensor.worker.requests import ListKernels, ListRegistry


def _reached_by(cases: Iterable[Case], worker: Worker) -> dict[str, str]:
    """For each kernel that the cases reach, the first one that does."""
    reached: dict[str, str] = {}
    for case in schedule.in_sharing_order(cases):
        with suppress(WorkerLost):  # the profile is lost with the process
            worker.prepare(case.native)
            reached = dict.fromkeys(worker.ask(ListKernels(case), CONTROL_SECONDS), case.id) | reached
    return reached


def take(results: Iterable[Result], worker: Worker) -> list[Registered]:
    """Profile, at the smallest size, one forward case of each record and each that has a verdict on a large tensor."""
    forward = [case for case in catalogue() if not case.wrt]
    large = {result.id for result in results if result.judges_size}
    judged = _reached_by((case for case in forward if case.id in large), worker)
    firsts = (case for case in forward if case.layout == case.record.layouts[0] and not case.native)
    reached = _reached_by((case for case in firsts if case.id not in large), worker) | judged
    worker.prepare()
    names, why = worker.ask(ListRegistry(), CONTROL_SECONDS), registry.reasons()
    worker.retire()  # its profiler would slow the cases that follow
    return [
        Registered(
            name=name,
            namespace=registry.namespace_of(name),
            case=reached.get(name),
            judged=name in judged,
            reason=None if name in reached else why.get(name),
        )
        for name in names
    ]
