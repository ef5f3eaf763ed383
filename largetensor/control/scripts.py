"""Getting the script that reproduces a case."""

from __future__ import annotations

from dataclasses import replace

from largetensor.archive.known import KnownFailures
from largetensor.catalog import selection
from largetensor.control import machine
from largetensor.control.planning import CONTROL_SECONDS
from largetensor.control.process import Worker, WorkerLost
from largetensor.model.parameters import Parameters
from largetensor.worker.requests import Setup, Start, WriteScript


def written(request: WriteScript, worker: Worker) -> str:
    """If MXNet cannot even be asked what to expect of a short batch, the call alone shows the fault."""
    try:
        worker.prepare(Start.of(request.case))
        return worker.ask(request, CONTROL_SECONDS)
    except WorkerLost:
        worker.prepare(Start.of(request.case))
        return worker.ask(replace(request, asks=False), CONTROL_SECONDS)


def script_for(case_id: str, parameters: Parameters, size_given: bool) -> str:
    """Unless a size is given, a known failure's script has the smallest size at which it is known to fail."""
    case, scale = selection.find(case_id, selection.available(parameters.checks)), parameters.scale
    entries = KnownFailures.of(parameters).by_case.get(case_id, [])
    entry = min(entries, key=lambda each: 0 if isinstance(each.from_size, str) else each.from_size, default=None)
    if entry and not size_given:
        scale = scale.resized(entry.from_size if isinstance(entry.from_size, int) else 1)
    worker = Worker(machine.budget(parameters.memory))
    setup = Setup(scale, entry.dtype if entry else case.dtypes[0], parameters.seed, worker.budget)
    try:
        return written(WriteScript(case, setup, tuple(entry.wrong_from.values()) if entry else ()), worker)
    finally:
        worker.stop()
