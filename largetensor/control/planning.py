"""Choosing how a case can run within the budget, from what its small controls took."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace

from largetensor.cases.records import Case
from largetensor.control import ways
from largetensor.control.jobs import Job, extent
from largetensor.control.process import Worker, WorkerLost
from largetensor.control.ways import Way
from largetensor.model.attempts import Attempt, Checked, Ending, Role
from largetensor.model.scale import TINY
from largetensor.model.sizes import GIB
from largetensor.worker.requests import Check, Control, HowToRun, Start, WorkerReport

#: What a worker holds before any tensor: Python, the library, and the checker's blocks.
BASE = 384 * 2**20
CONTROL_SECONDS = 60
_FAR_BEYOND = 64


@dataclass(frozen=True)
class Plan:
    setup: HowToRun
    provided: int
    workspace: int
    op_seconds: float
    #: Whether it is smaller, in size or dtype, than what was asked for.
    reduced: bool

    @property
    def nbytes(self) -> int:
        return BASE + self.provided + self.workspace


def unless_overflow(outcome: WorkerReport, planned: int) -> WorkerReport:
    """A request far beyond the plan and the tensors is no lack of memory. A size that overflowed looks so."""
    if not (outcome.failure and outcome.refused > _FAR_BEYOND * max(planned, outcome.logical)):
        return outcome
    cause = f"It asked for {outcome.refused:,} bytes at once, over {_FAR_BEYOND} times what the case should need."
    return replace(outcome, out_of_memory=False, failure=outcome.failure.but(cause=cause))


class Planner:
    """It runs each control once, when it is first needed."""

    def __init__(self, job: Job, worker: Worker) -> None:
        self._job, self._case, self._asked, self._worker = job, job.case, job.asked(worker.budget), worker
        self._seconds = max(job.timeout or CONTROL_SECONDS, 10)  # a process's first control also imports the catalogue
        self._controls: dict[str, tuple[HowToRun, WorkerReport]] = {}
        self._proofs: dict[HowToRun, WorkerReport] = {}

    def control(self, dtype: str) -> tuple[HowToRun, WorkerReport]:
        if dtype in self._controls:
            return self._controls[dtype]
        setup = replace(self._asked, dtype=dtype)
        try:
            self._worker.prepare(Start.of(self._case))
            setup, outcome = self._worker.ask(Control(self._case, setup), self._seconds * self._worker.slowness)
            outcome.samples = self._worker.samples
        except WorkerLost as lost:
            setup, outcome = replace(setup, scale=setup.scale.resized(TINY)), lost.outcome
        self._controls[dtype] = setup, unless_overflow(outcome, BASE)
        return self._controls[dtype]

    def _as_an_attempt(self, setup: HowToRun, outcome: WorkerReport, ending: Ending) -> Attempt:
        attempt = Attempt(
            role=Role.CONTROL,
            ending=ending,
            dtype=outcome.dtype or setup.dtype or "float32",
            elements=outcome.elements or extent(self._case, setup.scale),
            rank=outcome.rank,
            terms=outcome.terms,
            off_by=outcome.off_by,
        )
        if outcome.passed:
            return attempt
        checked = Checked.WINDOWS if setup.windows else outcome.checked
        said = {"call": outcome.call or None, "printed": outcome.printed or None}
        return attempt.but(failure=outcome.failure, checked=checked, **said)

    def _seconds_at(self, growth: float, control: WorkerReport) -> float:
        """For so many times the control's elements."""
        return control.op_seconds * growth ** (self._case.record.work_power if isinstance(self._case, Case) else 1)

    def control_attempt(self, dtype: str) -> Attempt:
        """If it has passed, with the time and the output that it suggests for the size that was asked for."""
        small, outcome = self.control(dtype)
        attempt = self._as_an_attempt(small, outcome, outcome.ending)
        if not outcome.passed:
            return attempt
        growth = extent(self._case, self._asked.scale) / extent(self._case, small.scale)
        return attempt.but(
            estimate=round(self._seconds_at(growth, outcome), 2), output_gib=round(outcome.provided * growth / GIB, 3)
        )

    def _prove(self, setup: HowToRun) -> WorkerReport:
        """Scratch is wrong for a kernel that reads its output back, so it is used only where the control passes.

        The same control has just passed in real memory, so a failure here is the scratch's doing.
        """
        if setup not in self._proofs:
            try:
                self._worker.prepare(Start.of(self._case))
                self._proofs[setup] = self._worker.ask(Check(self._case, setup), self._seconds * self._worker.slowness)
            except WorkerLost as lost:
                self._proofs[setup] = lost.outcome
        return self._proofs[setup]

    def plan(self, way: Way, scratch: bool = True) -> tuple[Plan | None, tuple[Attempt, ...]]:
        """The plan, unless the kernel cannot run that way, and the controls that have shown what it cannot do."""
        small, measured = self.control(way.dtype)
        if not measured.passed:
            return None, (self.control_attempt(way.dtype),)
        provided, refusals, was_proved = measured.provided, list[Attempt](), set(self._proofs)
        may_alias = scratch and not small.dense and small.scale.size > TINY
        can_spare_output = isinstance(self._case, Case) and self._case.wrt and not self._case.record.needs_real_output
        if can_spare_output and may_alias:
            if (proof := self._prove(spared := replace(small, scratch=True))).passed:
                small, provided = spared, proof.provided
            elif spared not in was_proved:
                refusals.append(self._as_an_attempt(spared, proof, Ending.INCONCLUSIVE))
        if way.windows:
            small = replace(small, windows=True)
            proof = self._prove(small) if may_alias else WorkerReport(out_of_memory=True)
            if not proof.passed:
                return None, (*refusals, self._as_an_attempt(small, proof, Ending.INCONCLUSIVE))
            provided = proof.provided
        elements = extent(self._case, small.scale)
        growth = extent(self._case, way.scale) / elements
        # In steps of half a byte for each element: what is less is bookkeeping, which does not grow.
        workspace = round(2 * measured.workspace / elements) * elements / 2
        setup, reduced = replace(small, scale=way.scale), ways.is_reduced(self._job, way)
        plan = Plan(setup, int(provided * growth), int(workspace * growth), self._seconds_at(growth, measured), reduced)
        return plan, tuple(refusals)

    def estimate(self) -> float:
        """The seconds that the call would take at the size asked for."""
        return self.control_attempt(self._asked.dtype).estimate or 0

    def plans(self) -> Iterator[Plan]:
        """From the most thorough to the least, whether or not they fit."""
        return filter(None, (self.plan(way)[0] for way in ways.in_order(self._job)))
