"""Which of the build's registered operators the catalogue reaches. The profiler says so, and no name is matched."""

from __future__ import annotations

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress

from largetensor.cases.records import Case
from largetensor.catalog import catalogue, kernels, registry
from largetensor.control import machine, schedule
from largetensor.control.planning import CONTROL_SECONDS
from largetensor.control.process import Worker, WorkerLost
from largetensor.model.results import Result
from largetensor.model.runs import Registered
from largetensor.worker.requests import ListKernels, ListRegistry, Start


def _kernels(cases: Iterable[Case], worker: Worker) -> Iterator[tuple[Case, list[str]]]:
    for case in schedule.in_sharing_order(cases):
        with suppress(WorkerLost):  # the profile is lost with the process
            worker.prepare(Start.of(case))
            yield case, worker.ask(ListKernels(case), CONTROL_SECONDS)


def _reached_by(cases: Iterable[Case], worker: Worker) -> dict[str, str]:
    """For each kernel that the cases reach, the first one that does."""
    reached: dict[str, str] = {}
    for case, names in _kernels(cases, worker):
        reached = dict.fromkeys(names, case.id) | reached
    return reached


def _one_of_each_record() -> list[Case]:
    forward = (case for case in catalogue() if not (case.wrt or case.native or case.record.origin))
    return [case for case in forward if case.layout == case.record.layouts[0]]


def table(worker: Worker) -> str:
    """The text of catalog/kernels.json."""
    records = defaultdict(set)
    for case, names in _kernels(_one_of_each_record(), worker):
        for name in names:
            records[name].add(kernels.record_name(case))
    worker.prepare()
    lines = [
        f"{json.dumps(name)}: {json.dumps({'names': spellings, 'records': sorted(records[name])})}"
        for name, spellings in worker.ask(ListRegistry(), CONTROL_SECONDS).items()
        if records[name]
    ]
    worker.retire()
    return "{\n" + ",\n".join(lines) + "\n}\n"


def take(results: Iterable[Result], worker: Worker) -> list[Registered]:
    """Profile, at the smallest size, one forward case of each record: if it can be, one that was judged large."""
    large = {result.id for result in results if result.judges_size}
    judged_cases = (case for case in catalogue() if case.id in large and not case.wrt)
    by_record = {(kernels.record_name(case), case.native): case for case in reversed(list(judged_cases))}
    judged = _reached_by(reversed(by_record.values()), worker)
    reached = _reached_by((case for case in _one_of_each_record() if case.id not in large), worker) | judged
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


if __name__ == "__main__":
    kernels.FILE.write_text(table(Worker(machine.budget(None))))
