"""The start of a sitting: which build this is, and which of the run's earlier results still hold for it."""

from __future__ import annotations

from dataclasses import dataclass

from largetensor.archive.known import KnownFailures, ProcessorFault
from largetensor.archive.ledger import Ledger
from largetensor.archive.run_folder import RunFolder
from largetensor.control import machine, resuming
from largetensor.control.identities import Identities
from largetensor.control.process import Worker, WorkerLost
from largetensor.model import libraries, reasons
from largetensor.model.errors import BadParameters
from largetensor.model.parameters import Parameters, shown_path
from largetensor.model.results import OWN_FAMILY, Result
from largetensor.model.runs import Header, Results
from largetensor.model.scale import Scale
from largetensor.model.sizes import GIB, LIMITS
from largetensor.worker.requests import Build


@dataclass(frozen=True)
class Present:
    """What this sitting has, where an earlier one may have had something else."""

    parameters: Parameters
    known: KnownFailures
    identities: Identities
    build: Build
    halted: str | None
    budget: int


def inspect_build(worker: Worker, scale: Scale) -> tuple[Build, str | None]:
    """The build, and why nothing can run on it, if that is so."""
    try:
        build = worker.build()
    except WorkerLost as lost:
        return Build({}, "", {}, None), f"the worker cannot start {libraries.current().title}: {lost}"
    return build, build.shortcoming if max(scale.size, scale.large_x * scale.small_y) >= LIMITS[0] else None


def _header(then: Header, now: Present, planned: list[str]) -> Header:
    cases, machines = now.identities.cases, [*then.earlier_machines, then.machine]
    here = machine.describe() | {"budget_gib": round(now.budget / GIB, 1)}
    return then.but(
        planned=list(dict.fromkeys([*(each for each in then.planned if each in cases), *planned])),
        build=now.build.description,
        library=now.build.fingerprint,
        switches=now.build.switches,
        machine=here,
        earlier_machines=[each for at, each in enumerate(machines) if each and each not in (here, *machines[:at])],
        files=now.parameters.files(),
        code=then.code | {shown_path(script.path): script.text for case in cases.values() for script in case.scripts},
        finished=None,
        halted=now.halted,
    )


def _was_another_processors_fault(case: Result, known: KnownFailures, then: Header, now: Header) -> bool:
    """Such a crash says nothing of this processor, where it would count as a new failure."""
    return isinstance(known.covering(case, then), ProcessorFault) and not known.covering(case, now)


def open_ledger(folder: RunFolder, now: Present, planned: list[str]) -> Ledger:
    stored, parameters, known, current = folder.read(), now.parameters, now.known, now.identities.cases
    resuming.check_resumable(stored, parameters)
    if any(case.has_verdict for case in stored.cases) and now.build.description != stored.run.build:
        why = now.halted or f"it was made with another build of {libraries.current().title}"
        raise BadParameters(f"cannot resume {stored.run.id}: {why}")
    header, cases = _header(stored.run, now, planned), []
    # The first release did not store which known-failure file a run had, so what that file excused stays excused.
    keeps_marks = folder.local() is None and not parameters.known_failures
    for case in stored.cases:
        # A case that has left the catalogue keeps the result that it has, and is not waited for if it has none.
        # One that has left the user's files goes.
        if case.id not in current and (case.pending or (case.family == OWN_FAMILY and parameters.checks)):
            continue
        has_changed = case.fingerprint and now.identities.is_outdated(case.id, case.fingerprint)
        if has_changed or _was_another_processors_fault(case, known, stored.run, header):
            case = case.but(attempts=[], obstacle=reasons.OUTDATED, seconds=0, fingerprint=None, date=None)
        if case.id in current:
            case = case.but(predicted=list(now.identities.predicted(current[case.id])))
        cases.append(case if keeps_marks and case.known and not case.fingerprint else known.marked(case, header))
    if not (keeps_marks and any(case.known and not case.fingerprint for case in cases)):
        folder.keep_local(resuming.local(parameters))
    return Ledger(folder, Results(run=header, cases=cases), known, current)
