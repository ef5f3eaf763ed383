"""Which of the build's registered operators the catalogue reaches. The profiler says so, and no name is matched."""

from __future__ import annotations

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass

from largetensor.cases.problem import Problem
from largetensor.cases.records import Case
from largetensor.catalog import catalogue
from largetensor.control import machine, schedule
from largetensor.control.planning import CONTROL_SECONDS
from largetensor.control.process import Worker, WorkerLost
from largetensor.libraries.mxnet import LIBRARY, kernels, registry
from largetensor.model.results import Result
from largetensor.model.runs import Registered
from largetensor.model.scale import TINY, Scale
from largetensor.worker.inputs import dense
from largetensor.worker.requests import Request, Start


@dataclass(frozen=True)
class ListKernels(Request[list[str]]):
    """The registered operators that a case reaches."""

    case: Case

    def answer(self) -> list[str]:
        mxnet, case = LIBRARY.part("adapter"), self.case
        problem = Problem(case, Scale.of(TINY), case.dtypes[0], 0)
        mxnet.begin(0)
        variables = {
            name: dense(tensor).array if tensor.host else mxnet.copied(dense(tensor).array, mxnet.takes_np(case.op))
            for name, tensor in problem.inputs.items()
        }
        return mxnet.kernels_reached(problem.code, variables)


class ListRegistry(Request[dict[str, list[str]]]):
    """The build's forward operators, each with the names by which users can call it."""

    def answer(self) -> dict[str, list[str]]:
        mxnet = LIBRARY.part("adapter")
        return {
            kernel: sorted({name for alias in aliases for name in registry.spellings(alias) if mxnet.has(name)})
            for kernel, aliases in mxnet.registered().items()
        }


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
