"""Getting the script that reproduces a case."""

from __future__ import annotations

from dataclasses import replace

from largetensor.archive.known import KnownFailures
from largetensor.cases import calls
from largetensor.cases.inline import AnyCase
from largetensor.catalog import selection
from largetensor.control import machine
from largetensor.control.planning import CONTROL_SECONDS
from largetensor.control.process import Worker, WorkerLost
from largetensor.model import libraries
from largetensor.model.parameters import Parameters
from largetensor.model.scale import CONTROL, TINY, Scale
from largetensor.model.sizes import LIMITS
from largetensor.rules import seen
from largetensor.worker.requests import HowToRun, Start, WriteScript


def written(request: WriteScript, worker: Worker) -> str:
    """If the library cannot even be asked what to expect of a short batch, the call alone shows the fault."""
    try:
        worker.prepare(Start.of(request.case))
        return worker.ask(request, CONTROL_SECONDS)
    except WorkerLost:
        worker.prepare(Start.of(request.case))
        return worker.ask(replace(request, asks=False), CONTROL_SECONDS)


def _as_known(case: AnyCase, scale: Scale, known: KnownFailures) -> tuple[int, str, tuple[int, ...]]:
    """The smallest size at which the case is known to fail, in which dtype, and where its wrong elements start."""
    found = [
        (1 if isinstance(entry.from_size, str) else entry.from_size, entry.dtype, tuple(entry.wrong_from.values()))
        for entry in known.by_case.get(case.id, [])
    ]
    sightings = seen.read().get(case.id, []) if known.rules else []
    starts = tuple(each.index for each in sightings if each.index is not None)
    found += [(each.elements, each.dtype, starts) for each in sightings]
    for size in (TINY, CONTROL, LIMITS[0] + 2**16):
        met = [rule.name for rule in calls.may_meet(case, scale.resized(size))]
        expected = known.expected(case.id, case.direction, met, libraries.current().version, machine.instructions())
        if any(rule.at_any_size or not rule.safe_side for rule in expected):
            found.append((size, case.dtypes[0], starts))
    return min(found, key=lambda each: each[0], default=(scale.size, case.dtypes[0], ()))


def script_for(case_id: str, parameters: Parameters, size_given: bool) -> str:
    """Unless a size is given, a known failure's script has the smallest size at which it is known to fail."""
    machine.require(libraries.current())
    case, scale = selection.find(case_id, selection.available(parameters.checks)), parameters.scale
    size, dtype, suspects = _as_known(case, scale, KnownFailures.of(parameters))
    worker = Worker(machine.budget(parameters.memory))
    setup = HowToRun(
        scale if size_given or size == scale.size else scale.resized(size), dtype, parameters.seed, worker.budget
    )
    try:
        return written(WriteScript(case, setup, suspects), worker)
    finally:
        worker.stop()
