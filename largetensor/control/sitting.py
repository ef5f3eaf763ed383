"""One sitting of a run: it makes jobs of the selected cases, has them run, and hands their results to the ledger."""

from __future__ import annotations

import math
import time
from collections.abc import Generator, Iterator, Sequence
from contextlib import ExitStack, closing

from largetensor.archive.folders import Archive
from largetensor.archive.known import KnownFailures
from largetensor.archive.map import Map
from largetensor.cases.inline import AnyCase
from largetensor.cases.records import Case
from largetensor.catalog import selection
from largetensor.control import machine, opening, resuming, schedule
from largetensor.control.executors import Executor
from largetensor.control.history import Histories, History
from largetensor.control.identities import Identities
from largetensor.control.jobs import Effort, Job
from largetensor.control.local import Local
from largetensor.control.planning import CONTROL_SECONDS
from largetensor.control.process import Worker
from largetensor.control.schedule import Stage, Standing
from largetensor.model import libraries, reasons
from largetensor.model.attempts import Ending, Kind
from largetensor.model.parameters import Parameters
from largetensor.model.reasons import Obstacle, Reason
from largetensor.model.results import MODEL_FAMILY, Result
from largetensor.model.runs import Results
from largetensor.worker.requests import Has, Start

#: Below this size an ordinary check is as quick as slices.
_WORTH_SLICING = 2**28
#: A call may be expected to take this share of the time limit, or a minute.
_SHARE, _LEAST_PATIENCE = 1 / 40, 60


class Sitting:
    def __init__(self, parameters: Parameters, has_the_notebooks_checks: bool = False) -> None:
        machine.require(libraries.use(parameters.library))
        self.deadline = time.time() + (parameters.time_limit or math.inf)
        resumed = Archive(parameters.folder).find(parameters.resume) if parameters.resume else None
        parameters = resuming.with_its_files(parameters, resumed) if resumed else parameters
        self.parameters, self.known = parameters, KnownFailures.of(parameters)
        #: Those that ship, and those from files of checks.
        self.cases = selection.available(parameters.checks)
        self.plan = {
            case.id: case
            for case in selection.select(parameters.only, self.cases)
            if has_the_notebooks_checks or case.is_complete
        }
        self.archive = Archive(resumed.path.parent if resumed else parameters.folder)
        self.worker = Worker(machine.budget(parameters.memory))
        self._budget = self.worker.budget
        with ExitStack() as on_failure:
            on_failure.callback(self.worker.stop)
            self._build, self.halted = opening.inspect_build(self.worker, parameters.scale)
            identities = Identities(self.cases, parameters.scale, self._build.fingerprint)
            self.fingerprint, self._predicted = identities.fingerprint, identities.predicted
            self._executor = self._choose_executor()
            on_failure.callback(self._executor.close)
            self._history = self.archive.survey()[0]
            folder = resumed or resuming.begin(self.archive, parameters, list(self.plan))
            present = opening.Present(parameters, self.known, identities, self._build, self.halted, self._budget)
            self.ledger = opening.open_ledger(folder, present, list(self.plan))
            on_failure.pop_all()
        #: What the schedule goes by. A run that is taken up again wants evidence of its own for every case.
        self._map = Map() if any(case.attempts for case in self.ledger.results.values()) else self._history
        self._histories = Histories(self._history, self.ledger.header, parameters.slices == "only" or self._may_slice)
        for case in list(self.ledger.results.values()):
            if case.newly_suspect and self._histories.ships_as_a_suspect(case.id):
                self.ledger.results[case.id] = case.but(newly_suspect=False)
            self._note(case)
        #: The cases that this sitting has finished with, whatever came of them.
        self._done: set[str] = set()

    def _choose_executor(self) -> Executor:
        if not self.parameters.scheduler or self.halted:
            return Local(self.worker, machine.cores(), self.parameters.scale.size)
        from largetensor.control.cluster import Cluster  # Dask is an optional extra

        self.worker.stop()
        return Cluster(self.parameters.scheduler, self._build, self.parameters.memory)

    def _is_of_this_check(self, result: Result, case: AnyCase) -> bool:
        """A result without a fingerprint is taken to be one of the case that ships under its id."""
        shipped = self.cases.get(case.id)
        return (result.fingerprint or (shipped and self.fingerprint(shipped))) == self.fingerprint(case)

    def is_settled(self, case: AnyCase) -> bool:
        """Whether this run has all that it can get of the case as it is now."""
        result = self.ledger.results.get(case.id)
        if not result or (self.cases.get(case.id) is not case and not self._is_of_this_check(result, case)):
            return False
        return case.id in self._done or resuming.is_settled(result, self._budget, self.parameters.slices == "only")

    def standing(self, case: Case) -> Standing:
        header, result = self.ledger.header, self.ledger.results.get(case.id)
        evidence = self._map.sheet(header).cases.get(case.id)
        evidence = evidence if evidence and evidence.check == self.fingerprint(case).check else None
        is_listed = any(entry.reaches(self.parameters.scale.size) for entry in self.known.entries(case.id, header))
        is_listed |= bool(self.known.expected(case.id, case.direction, self._predicted(case), header.version))
        was_begun = result and any(
            each.ending in (Ending.OUT_OF_TIME, Ending.OUT_OF_MEMORY) for each in result.attempts
        )
        awaits_a_look = bool(result and result.suspect and not was_begun)
        return Standing(
            evidence, self._map.last_verdict(case.id, header.sizes), bool(evidence) or is_listed, awaits_a_look
        )

    @property
    def _may_slice(self) -> bool:
        given = self.parameters
        is_worth_it = given.inputs == "aliased" and given.scale.size >= _WORTH_SLICING
        return given.slices == "auto" and bool(given.time_limit) and is_worth_it

    def stages(self) -> Iterator[Stage]:
        every = [case for case in self.plan.values() if isinstance(case, Case)]

        def to_do() -> list[Case]:
            return [case for case in every if not self.is_settled(case)]

        given = self.parameters
        if given.slices == "only":
            return iter([Stage("on slices", schedule.breadth_first(to_do()), Effort.SLICES)])
        if not given.time_limit:
            return iter([Stage("every case", schedule.breadth_first(to_do()), Effort.THOROUGH)])
        return schedule.stages(every, to_do, self.standing, self._may_slice)

    def _patience(self, effort: Effort, earlier: Result | None, history: History) -> float:
        """A case that has been put off, or has stayed a suspect, is given all the time that there is."""
        limit, symptom = self.parameters.time_limit, history.open_symptom
        may_hang = symptom and symptom.failure and symptom.failure.kind is Kind.TIMEOUT
        if effort is Effort.SLICES:
            return math.inf if may_hang and self.parameters.slices == "only" else _LEAST_PATIENCE
        was_late = earlier and earlier.was_late
        return max(_LEAST_PATIENCE, limit * _SHARE) if limit and not (was_late or symptom) else math.inf

    def job(self, case: AnyCase, effort: Effort = Effort.THOROUGH, reserve: float = 0) -> Job:
        given, earlier, fingerprint = self.parameters, self.ledger.results.get(case.id), self.fingerprint(case)
        effort, history = (
            Effort.SLICES if given.slices == "only" else effort,
            self._histories.of(case.id, fingerprint.check),
        )
        lasting = earlier.lasting if earlier and earlier.fingerprint == fingerprint else ()
        if history.open_symptom and not any(attempt.symptom for attempt in lasting):
            lasting = (history.open_symptom, *lasting)
        return Job(
            case,
            case.scale or given.scale,
            given.seed if history.failing_seed is None else history.failing_seed,
            dense=given.inputs == "dense",
            timeout=given.timeout,
            deadline=self.deadline - reserve,
            known=self.known.excuses(case.id, self.ledger.header),
            predicted=self._predicted(case),
            effort=effort,
            patience=self._patience(effort, earlier, history),
            earlier=lasting,
            history=history,
            fingerprint=fingerprint,
        )

    def _note(self, result: Result) -> None:
        if result.attempts and result.family != MODEL_FAMILY:
            header = self.ledger.header
            self._map.note(result.id, result.as_evidence(self.ledger.folder.path.name, header.started), header)

    def _is_newly_suspect(self, result: Result, earlier: Result | None) -> bool:
        """The archive's map has this very run in it, so what was news in one sitting stays so in the next."""
        if not (result.suspect and result.fingerprint):
            return False
        if earlier and earlier.suspect:
            return earlier.newly_suspect
        return not self._histories.of(result.id, result.fingerprint.check).is_in_doubt

    def _record(self, result: Result, effort: Effort) -> Result:
        earlier = self.ledger.results.get(result.id)
        before = self._history.last_verdict(result.id, self.ledger.header.sizes)
        if before and before.run == self.ledger.folder.path.name:
            before = earlier.before if earlier else None
        is_news = result.has_verdict or result.suspect or not result.pending
        result = result.but(before=before if is_news else None, newly_suspect=self._is_newly_suspect(result, earlier))
        result = self.ledger.record(result)
        self._note(result)
        if effort is not Effort.SLICES or self.parameters.slices == "only":
            self._done.add(result.id)
        return result

    def run(
        self, cases: Sequence[AnyCase], effort: Effort = Effort.THOROUGH, reserve: float = 0
    ) -> Generator[Result, None, None]:
        """Run and record the cases, stopping `reserve` seconds before the time limit."""
        recorded = (case for case in cases if case.id in self.ledger.results and case is not self.plan.get(case.id))
        if changed := [case.id for case in recorded if not self._is_of_this_check(self.ledger.results[case.id], case)]:
            self.ledger.forget(changed)
        # From here on the run waits for them, so that an interrupt cannot leave it green.
        self.ledger.note(planned=list(dict.fromkeys([*self.ledger.header.planned, *(case.id for case in cases)])))
        jobs = [self.job(case, effort, reserve) for case in cases]
        if self.halted:
            halt = Reason(kind=Obstacle.HALTED, text=self.halted)
            yield from (self._record(job.result(obstacle=halt), effort) for job in jobs)
            return
        with closing(self._executor.run(jobs)) as arriving:
            yield from (self._record(result, effort) for result in arriving)

    def has(self, case: AnyCase) -> bool:
        """Whether the build, with the user's libraries loaded, has its operator."""
        self.worker.prepare(Start.of(case))
        return self.worker.ask(Has(case.op), CONTROL_SECONDS * self.worker.slowness)

    def take_census(self) -> None:
        """It takes some seconds, so a run of a few families goes without."""
        results = self.ledger.results.values()
        families = {case.family for case in self.plan.values()} | {case.family for case in results}
        if families >= set(libraries.current().families) and not self.halted:
            self.ledger.note(census=libraries.current().part("census").take(results, self.worker))

    def alone(self) -> Worker:
        """The first worker with the whole budget, for debugging."""
        if isinstance(self._executor, Local):
            self._executor.stop_the_others()
        return self.worker

    def stop(self) -> None:
        self._executor.close()
        self.worker.stop()

    def finish(self) -> Results:
        self.stop()
        # A cluster that fell apart has judged nothing about the cases that it dropped.
        lost = any(case.obstacle == reasons.WORKERS_LOST for case in self.ledger.results.values())
        results = self.ledger.close(self.halted or ("the cluster's workers were lost" if lost else None))
        self.archive.point_latest_at(self.ledger.folder, self.archive.survey()[0])
        return results
