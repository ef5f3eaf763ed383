"""Getting the script that reproduces a case."""

from __future__ import annotations

from largetensor.archive.known import KnownFailures
from largetensor.catalog import selection
from largetensor.control import machine
from largetensor.control.planning import CONTROL_SECONDS
from largetensor.control.process import Worker
from largetensor.model.parameters import Parameters
from largetensor.worker.requests import Setup, WriteScript


def script_for(case_id: str, parameters: Parameters, size_given: bool) -> str:
    """Unless a size is given, a known failure's script has the smallest size at which it is known to fail."""
    case, scale = selection.find(case_id), parameters.scale
    entry = next(iter(KnownFailures.of(parameters).by_case.get(case_id, [])), None)
    if entry and not size_given:
        scale = scale.resized(entry.from_size if isinstance(entry.from_size, int) else 1)
    worker = Worker(machine.budget(parameters.memory))
    try:
        worker.prepare(case.native)
        setup = Setup(scale, entry.dtype if entry else case.dtypes[0], parameters.seed, worker.budget)
        return worker.ask(WriteScript(case, setup), CONTROL_SECONDS)
    finally:
        worker.stop()
