"""One sitting of a run: it makes jobs of the selected cases, has them run, and hands their results to the ledger."""

from __future__ import annotations

import math
import time
from collections.abc import Generator, Iterator, Sequence
from contextlib import ExitStack, closing

from largetensor.archive.folders import Archive
from largetensor.archive.known import KnownFailures, ProcessorFault
from largetensor.archive.ledger import Ledger
from largetensor.archive.map import Map
from largetensor.archive.run_folder import RunFolder
from largetensor.cases import calls
from largetensor.cases.fingerprints import Fingerprints
from largetensor.cases.inline import AnyCase
from largetensor.cases.records import Case
from largetensor.catalog import FAMILIES, selection
from largetensor.control import census, machine, resuming, schedule
from largetensor.control.executors import Executor
from largetensor.control.history import Histories, History
from largetensor.control.jobs import Effort, Job
from largetensor.control.local import Local
from largetensor.control.planning import CONTROL_SECONDS
from largetensor.control.process import Worker, WorkerLost
from largetensor.control.schedule import Stage, Standing
from largetensor.model import reasons
from largetensor.model.attempts import Ending, Kind
from largetensor.model.errors import BadParameters
from largetensor.model.parameters import Parameters, shown_path
from largetensor.model.reasons import Obstacle, Reason
from largetensor.model.results import MODEL_FAMILY, OWN_FAMILY, Fingerprint, Result
from largetensor.model.runs import Header, Results
from largetensor.model.sizes import GIB, LIMITS
from largetensor.worker.requests import Build, Has, Start

#: Below this size an ordinary check is as quick as slices.
_WORTH_SLICING = 2**28
#: A call may be expected to take this share of the time limit, or a minute.
_SHARE, _LEAST_PATIENCE = 1 / 40, 60


class Sitting:
    def __init__(self, parameters: Parameters, has_the_notebooks_checks: bool = False) -> None:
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
        self._shipped, self._predictions = Fingerprints(), dict[str, tuple[str, ...]]()
        self.worker = Worker(machine.budget(parameters.memory))
        self._budget = self.worker.budget
        with ExitStack() as on_failure:
            on_failure.callback(self.worker.stop)
            self._build, self.halted = self._inspect_build()
            self._executor = self._choose_executor()
            on_failure.callback(self._executor.close)
            self._history = self.archive.survey()[0]
            self.ledger = self._open_ledger(resumed or resuming.begin(self.archive, parameters, list(self.plan)))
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

    def _inspect_build(self) -> tuple[Build, str | None]:
        """The build, and why nothing can run on it, if that is so."""
        try:
            build = self.worker.build()
        except WorkerLost as lost:
            return Build({}, "", {}, None), f"the worker cannot start MXNet: {lost}"
        scale = self.parameters.scale
        return build, build.shortcoming if max(scale.size, scale.large_x * scale.small_y) >= LIMITS[0] else None

    def _choose_executor(self) -> Executor:
        if not self.parameters.scheduler or self.halted:
            return Local(self.worker, machine.cores(), self.parameters.scale.size)
        from largetensor.control.cluster import Cluster  # Dask is an optional extra

        self.worker.stop()
        return Cluster(self.parameters.scheduler, self._build, self.parameters.memory)

    def _open_ledger(self, folder: RunFolder) -> Ledger:
        stored, current = folder.read(), self.cases
        resuming.check_resumable(stored, self.parameters)
        if any(case.has_verdict for case in stored.cases) and self._build.description != stored.run.mxnet:
            raise BadParameters(
                f"cannot resume {stored.run.id}: {self.halted or 'it was made with another build of MXNet'}"
            )
        here = machine.describe() | {"budget_gib": round(self._budget / GIB, 1)}
        machines = [*stored.run.earlier_machines, stored.run.machine]
        header = stored.run.but(
            planned=list(dict.fromkeys([*(each for each in stored.run.planned if each in current), *self.plan])),
            mxnet=self._build.description,
            library=self._build.fingerprint,
            switches=self._build.switches,
            machine=here,
            earlier_machines=[each for at, each in enumerate(machines) if each and each not in (here, *machines[:at])],
            files=self.parameters.files(),
            code=stored.run.code | {shown_path(s.path): s.text for case in current.values() for s in case.scripts},
            finished=None,
            halted=self.halted,
        )
        # The first release did not store which known-failure file a run had, so what that file excused stays excused.
        keeps_marks = folder.local() is None and not self.parameters.known_failures
        cases = []
        for case in stored.cases:
            # A case that has left the catalogue keeps the result that it has, and is not waited for if it has none.
            # One that has left the user's files goes.
            if case.id not in current and (case.pending or (case.family == OWN_FAMILY and self.parameters.checks)):
                continue
            has_changed = case.fingerprint and self._is_outdated(case.fingerprint, current.get(case.id))
            if has_changed or self._was_another_processors_fault(case, stored.run, header):
                case = case.but(attempts=[], obstacle=reasons.OUTDATED, seconds=0, fingerprint=None, date=None)
            if case.id in current:
                case = case.but(predicted=list(self._predicted(current[case.id])))
            cases.append(
                case if keeps_marks and case.known and not case.fingerprint else self.known.marked(case, header)
            )
        if not (keeps_marks and any(case.known and not case.fingerprint for case in cases)):
            folder.keep_local(resuming.local(self.parameters))
        return Ledger(folder, Results(run=header, cases=cases), self.known, current)

    def _is_outdated(self, stored: Fingerprint, case: AnyCase | None) -> bool:
        """A check in the notebook may have been edited before it ran. That is seen when its cell runs."""
        is_edited = case is not None and case.is_complete and stored != self.fingerprint(case)
        return is_edited or stored.library != self._build.fingerprint

    def _was_another_processors_fault(self, case: Result, then: Header, now: Header) -> bool:
        """Such a crash says nothing of this processor, where it would count as a new failure."""
        return isinstance(self.known.covering(case, then), ProcessorFault) and not self.known.covering(case, now)

    def _predicted(self, case: AnyCase) -> tuple[str, ...]:
        """The rules that the case meets. Those of a case that ships are worked out once."""
        is_shipped = self.cases.get(case.id) is case
        if not is_shipped or case.id not in self._predictions:
            names = tuple(rule.name for rule in calls.predicted(case, case.scale or self.parameters.scale))
            return self._predictions.setdefault(case.id, names) if is_shipped else names
        return self._predictions[case.id]

    def fingerprint(self, case: AnyCase) -> Fingerprint:
        is_shipped = self.cases.get(case.id) is case
        return Fingerprint(
            library=self._build.fingerprint, check=(self._shipped if is_shipped else Fingerprints()).of(case)
        )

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
        was_too_slow = earlier and (
            earlier.hurried or (earlier.estimate and earlier.obstacle and earlier.obstacle.kind is Obstacle.TIME)
        )
        return max(_LEAST_PATIENCE, limit * _SHARE) if limit and not (was_too_slow or symptom) else math.inf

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
        if families >= set(FAMILIES) and not self.halted:
            self.ledger.note(census=census.take(results, self.worker))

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
