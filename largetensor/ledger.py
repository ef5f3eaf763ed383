"""A run in progress: its plan, its worker, and its results, each written to the journal as it arrives."""

from __future__ import annotations

import math
import time
from collections.abc import Iterator, Sequence
from datetime import datetime, timezone

from largetensor import census, selection
from largetensor.archive import Archive
from largetensor.catalog import FAMILIES
from largetensor.parameters import Parameters
from largetensor.results import Result, Results, Status
from largetensor.running import machine
from largetensor.running.executors import Executor, Local
from largetensor.running.verifying import LOST, Job
from largetensor.running.worker import Worker, WorkerLost
from largetensor.selection import AnyCase
from largetensor.sizes import GIB, LIMITS
from largetensor.yaml_files import BadParameters

#: Results made under different values of these cannot stand in one run.
IDENTITY = ("size", "large_x", "small_y", "seed", "inputs")
_NEEDED_FLAG = "INT64_TENSOR_SIZE"


def check_resumable(stored: Results, parameters: Parameters) -> None:
    for key in IDENTITY:
        was, now = stored.run.parameters.get(key), getattr(parameters, key)
        if was != now:
            raise BadParameters(f"cannot resume {stored.run.id}: its {key} is {was}, not {now}")


class Ledger:
    def __init__(self, parameters: Parameters) -> None:
        self.parameters, self.known = parameters, parameters.read_known_failures()
        self.plan = {case.id: case for case in selection.select(parameters.only)}
        self.deadline = time.time() + (parameters.time_limit or math.inf)
        self.archive = Archive(parameters.folder)
        self.worker = Worker(machine.budget(parameters.memory))
        self._executor: Executor = Local(self.worker)
        build, self.halted = self._inspect_build()
        if parameters.scheduler and not self.halted:
            from largetensor.running.cluster import Cluster  # Dask is an optional extra

            self.worker.stop()
            self._executor = Cluster(parameters.scheduler, build, parameters.memory)
        if parameters.resume:
            self.folder = self.archive.find(parameters.resume)
        else:
            self.folder = self.archive.create(parameters.stored(), list(self.plan))
        stored = self.folder.read()
        check_resumable(stored, parameters)
        if any(case.has_verdict for case in stored.cases) and build != stored.run.mxnet:
            raise BadParameters(f"cannot resume {stored.run.id}: it was made with another build of MXNet")
        self._version = build.get("version", "")
        # A case that has left the catalogue keeps the result that it has, and is not waited for if it has none.
        current = selection.everything()
        kept = [case for case in stored.cases if case.id in current or not case.pending]
        self.results = {case.id: self.known.marked(case, self._version) for case in kept}
        #: Cases that an earlier sitting of this run, or its breadth-first pass, has settled.
        self.settled = {case.id for case in stored.cases if not self._may_do_better(case)}
        self._header = stored.run.but(
            planned=list(dict.fromkeys([*filter(current.__contains__, stored.run.planned), *self.plan])),
            mxnet=build,
            machine=machine.describe() | {"budget_gib": round(self.worker.budget / GIB, 1)},
            finished=None,
            halted=self.halted,
        )
        self.folder.write(self.snapshot())

    def _may_do_better(self, case: Result) -> bool:
        now_fits = not case.has_verdict and (case.budget_gib or 0) < (case.plan_gib or 0) <= self.worker.budget / GIB
        return case.pending or case.hurried or now_fits

    def _says_less(self, result: Result) -> bool:
        """Running out of time must cost neither a hurried verdict, nor an estimate of the time that is needed."""
        earlier = self.results.get(result.id)
        if not (earlier and result.pending):
            return False
        return earlier.has_verdict or (earlier.reason or "").startswith(f"{result.reason}:")

    def _inspect_build(self) -> tuple[dict, str | None]:
        try:
            self.worker.prepare()
        except WorkerLost as lost:
            return {}, f"the worker cannot start MXNet: {lost}"
        build, scale = self.worker.build, self.parameters.scale
        if _NEEDED_FLAG not in build["features"] and max(scale.size, scale.large_x * scale.small_y) >= LIMITS[0]:
            advice = f"build it with -DUSE_{_NEEDED_FLAG}=ON"
            return build, f"MXNet {build['version']} lacks {_NEEDED_FLAG}, which this size needs: {advice}"
        return build, None

    def job(self, case: AnyCase, reserve: float = 0, patience: float = math.inf) -> Job:
        given, known = self.parameters, self.known.entries(case.id, self._version)
        dense, deadline = given.inputs == "dense", self.deadline - reserve
        patience = math.inf if case.id in self.results and self.results[case.id].hurried else patience
        return Job(case, given.scale, given.seed, dense, given.timeout, deadline, known, patience=patience)

    def run(self, cases: Sequence[AnyCase], reserve: float = 0, patience: float = math.inf) -> Iterator[Result]:
        """Run and record the cases, stopping `reserve` seconds before the time limit."""
        jobs = [self.job(case, reserve, patience) for case in cases]
        if self.halted:
            arriving = (job.result(Status.NOT_RUN, reason=self.halted, pending=True) for job in jobs)
        for result in arriving if self.halted else self._executor.run(jobs):
            if not self._says_less(result):
                self.results[result.id] = result = self.known.marked(result, self._version)
                self.folder.append(result)
            yield result

    def take_census(self) -> None:
        """It takes some seconds, so a run of a few families goes without."""
        families = {case.family for case in (*self.plan.values(), *self.results.values())}
        if families >= set(FAMILIES) and not self.halted:
            self._header = self._header.but(census=census.take(self.results.values(), self.worker))

    def snapshot(self) -> Results:
        places = {case_id: place for place, case_id in enumerate(selection.everything())}
        cases = sorted(self.results.values(), key=lambda case: places.get(case.id, len(places)))
        return Results(run=self._header, cases=cases)

    def finish(self) -> Results:
        self._executor.close()
        self.worker.stop()
        # A cluster that fell apart has judged nothing about the cases that it dropped.
        lost = any(case.reason == LOST for case in self.results.values())
        halted = self.halted or ("the cluster's workers were lost" if lost else None)
        self._header = self._header.but(finished=datetime.now(timezone.utc), halted=halted)
        self.folder.write(results := self.snapshot())
        return results
