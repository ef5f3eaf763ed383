"""One sitting of a run: it makes jobs of the selected cases, has them run, and hands their results to the ledger."""

from __future__ import annotations

import math
import time
from collections.abc import Iterator, Sequence
from typing import Any

from largetensor.archive.folders import Archive
from largetensor.archive.known import KnownFailures
from largetensor.archive.ledger import Ledger
from largetensor.cases.inline import AnyCase
from largetensor.catalog import FAMILIES, selection
from largetensor.control import census, machine, resuming
from largetensor.control.executors import Executor, Local
from largetensor.control.jobs import Job
from largetensor.control.process import Worker, WorkerLost
from largetensor.model import reasons
from largetensor.model.errors import BadParameters
from largetensor.model.parameters import Parameters
from largetensor.model.reasons import Obstacle, Reason
from largetensor.model.results import Result
from largetensor.model.runs import Results
from largetensor.model.sizes import GIB, LIMITS


class Sitting:
    def __init__(self, parameters: Parameters) -> None:
        self.parameters, self.known = parameters, KnownFailures.of(parameters)
        self.plan = {case.id: case for case in selection.select(parameters.only)}
        self.deadline = time.time() + (parameters.time_limit or math.inf)
        self.archive = Archive(parameters.folder)
        self.worker = Worker(machine.budget(parameters.memory))
        self._executor: Executor = Local(self.worker)
        build, self.halted = self._inspect_build()
        if parameters.scheduler and not self.halted:
            from largetensor.control.cluster import Cluster  # Dask is an optional extra

            self.worker.stop()
            self._executor = Cluster(parameters.scheduler, build, parameters.memory)
        self.ledger = self._open_ledger(build)
        #: Cases that an earlier sitting of this run, or its breadth-first pass, has settled.
        self.settled = {c.id for c in self.ledger.results.values() if resuming.is_settled(c, self.worker.budget)}

    def _inspect_build(self) -> tuple[dict[str, Any], str | None]:
        """The build's description, and why nothing can run on it, if that is so."""
        try:
            build = self.worker.build()
        except WorkerLost as lost:
            return {}, f"the worker cannot start MXNet: {lost}"
        scale = self.parameters.scale
        is_large = max(scale.size, scale.large_x * scale.small_y) >= LIMITS[0]
        return build.description, build.shortcoming if is_large else None

    def _open_ledger(self, build: dict[str, Any]) -> Ledger:
        if self.parameters.resume:
            folder = self.archive.find(self.parameters.resume)
        else:
            folder = self.archive.create(self.parameters.stored(), list(self.plan))
        stored = folder.read()
        resuming.check_resumable(stored, self.parameters)
        if any(case.has_verdict for case in stored.cases) and build != stored.run.mxnet:
            raise BadParameters(f"cannot resume {stored.run.id}: it was made with another build of MXNet")
        # A case that has left the catalogue keeps the result that it has, and is not waited for if it has none.
        current = selection.everything()
        kept = [case for case in stored.cases if case.id in current or not case.pending]
        still_planned = [case_id for case_id in stored.run.planned if case_id in current]
        header = stored.run.but(
            planned=list(dict.fromkeys([*still_planned, *self.plan])),
            mxnet=build,
            machine=machine.describe() | {"budget_gib": round(self.worker.budget / GIB, 1)},
            finished=None,
            halted=self.halted,
        )
        return Ledger(folder, Results(run=header, cases=kept), self.known, current)

    def job(self, case: AnyCase, reserve: float = 0, patience: float = math.inf) -> Job:
        given, earlier = self.parameters, self.ledger.results.get(case.id)
        return Job(
            case,
            given.scale,
            given.seed,
            dense=given.inputs == "dense",
            timeout=given.timeout,
            deadline=self.deadline - reserve,
            known=self.known.entries(case.id, self.ledger.header.version),
            patience=math.inf if earlier and earlier.hurried else patience,
        )

    def run(self, cases: Sequence[AnyCase], reserve: float = 0, patience: float = math.inf) -> Iterator[Result]:
        """Run and record the cases, stopping `reserve` seconds before the time limit."""
        jobs = [self.job(case, reserve, patience) for case in cases]
        if self.halted:
            halt = Reason(kind=Obstacle.HALTED, text=self.halted)
            return (self.ledger.record(job.result(obstacle=halt)) for job in jobs)
        return map(self.ledger.record, self._executor.run(jobs))

    def take_census(self) -> None:
        """It takes some seconds, so a run of a few families goes without."""
        results = self.ledger.results.values()
        families = {case.family for case in self.plan.values()} | {case.family for case in results}
        if families >= set(FAMILIES) and not self.halted:
            self.ledger.note(census=census.take(results, self.worker))

    def finish(self) -> Results:
        self._executor.close()
        self.worker.stop()
        # A cluster that fell apart has judged nothing about the cases that it dropped.
        lost = any(case.obstacle == reasons.WORKERS_LOST for case in self.ledger.results.values())
        return self.ledger.close(self.halted or ("the cluster's workers were lost" if lost else None))
