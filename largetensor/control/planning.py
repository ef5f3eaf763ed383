"""Choosing how a case can run within the budget, from what its small controls took."""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace

from largetensor.cases.records import Case
from largetensor.control.jobs import Job, extent
from largetensor.control.process import Worker, WorkerLost
from largetensor.model.attempts import Attempt, Checked, Ending, Role
from largetensor.model.scale import TINY, Scale
from largetensor.model.sizes import LIMITS, MAX_SIZE
from largetensor.worker.requests import Check, Control, Outcome, Setup, Start

#: What a worker holds before any tensor: Python, MXNet, and the checker's blocks.
BASE = 384 * 2**20
CONTROL_SECONDS = 60
_FAR_BEYOND = 64


@dataclass(frozen=True)
class Plan:
    setup: Setup
    provided: int
    workspace: int
    op_seconds: float
    #: Whether it is smaller, in size or dtype, than what was asked for.
    reduced: bool

    @property
    def nbytes(self) -> int:
        return BASE + self.provided + self.workspace


def unless_overflow(outcome: Outcome, planned: int) -> Outcome:
    """A request far beyond the plan and the tensors is no lack of memory. A size that overflowed looks so."""
    if not (outcome.failure and outcome.refused > _FAR_BEYOND * max(planned, outcome.logical)):
        return outcome
    cause = f"It asked for {outcome.refused:,} bytes at once, over {_FAR_BEYOND} times what the case should need."
    return replace(outcome, out_of_memory=False, failure=outcome.failure.but(cause=cause))


class Planner:
    """Each control that it runs is added to `attempts`."""

    def __init__(self, job: Job, worker: Worker, attempts: list[Attempt]) -> None:
        self._case, self._asked, self._worker, self._attempts = job.case, job.asked(worker.budget), worker, attempts
        self._seconds = max(job.timeout or CONTROL_SECONDS, 10)  # a process's first control also imports the catalogue
        self._earlier = job.earlier
        self._controls: dict[str, tuple[Setup, Outcome]] = {}
        #: Once it is false, every plan has real memory behind all its outputs.
        self.trusts_scratch = True

    def _record(self, setup: Setup, outcome: Outcome, ending: Ending) -> None:
        dtype, elements = outcome.dtype or setup.dtype or "float32", outcome.elements or extent(self._case, setup.scale)
        attempt = Attempt(role=Role.CONTROL, ending=ending, dtype=dtype, elements=elements, rank=outcome.rank)
        if not outcome.passed and not (outcome.excuse and setup.dtype == self._asked.dtype):  # the reason has its words
            checked = Checked.WINDOWS if setup.windows else outcome.checked
            said = {"call": outcome.call or None, "printed": outcome.printed or None}
            attempt = attempt.but(failure=outcome.failure, checked=checked, **said)
        if attempt not in self._earlier:
            self._attempts.append(attempt)

    def control(self, dtype: str) -> tuple[Setup, Outcome]:
        if dtype in self._controls:
            return self._controls[dtype]
        setup = replace(self._asked, dtype=dtype)
        try:
            self._worker.prepare(Start.of(self._case))
            setup, outcome = self._worker.ask(Control(self._case, setup), self._seconds * self._worker.slowness)
            outcome.samples = self._worker.samples
        except WorkerLost as lost:
            setup, outcome = replace(setup, scale=setup.scale.resized(TINY)), lost.outcome
        outcome = unless_overflow(outcome, BASE)
        self._record(setup, outcome, outcome.ending)
        self._controls[dtype] = setup, outcome
        return setup, outcome

    def _prove(self, setup: Setup) -> Outcome | None:
        """Scratch is wrong for a kernel that reads its output back, so it is used only where the control passes.

        The same control has just passed in real memory, so a failure here is the scratch's doing.
        """
        try:
            self._worker.prepare(Start.of(self._case))
            outcome = self._worker.ask(Check(self._case, setup), self._seconds * self._worker.slowness)
        except WorkerLost as lost:
            outcome = lost.outcome
        if not outcome.passed:
            self._record(setup, outcome, Ending.INCONCLUSIVE)
        return outcome if outcome.passed else None

    def _plan(self, scale: Scale, dtype: str, windows: bool = False) -> Plan | None:
        small, measured = self.control(dtype)
        if not measured.passed:
            return None
        provided = measured.provided
        can_spare_output = isinstance(self._case, Case) and self._case.wrt and not self._case.record.needs_real_output
        may_alias = self.trusts_scratch and not small.dense and small.scale.size > TINY
        if can_spare_output and may_alias and (proof := self._prove(replace(small, scratch=True))):
            small, provided = replace(small, scratch=True), proof.provided
        if windows:
            small = replace(small, windows=True)
            if not may_alias or not (proof := self._prove(small)):
                return None
            provided = proof.provided
        elements = extent(self._case, small.scale)
        growth = extent(self._case, scale) / elements
        # In steps of half a byte for each element: what is less is bookkeeping, which does not grow.
        workspace = round(2 * measured.workspace / elements) * elements / 2
        reduced = scale.size < self._asked.scale.size or dtype != self._asked.dtype
        setup = replace(small, scale=scale)
        return Plan(setup, int(provided * growth), int(workspace * growth), measured.op_seconds * growth, reduced)

    def estimate(self) -> float:
        """The seconds that the call would take at the size asked for."""
        small, measured = self.control(self._asked.dtype)
        return measured.op_seconds * extent(self._case, self._asked.scale) / extent(self._case, small.scale)

    def quickest_confirmation(self, is_loud: bool) -> Plan | None:
        """For a case that went wrong on slices: on windows, unless the output is small."""
        scale, dtype = self._asked.scale, self._asked.dtype
        plan = self._plan(scale, dtype)
        if plan and plan.provided > BASE:
            plan = self._plan(scale, dtype, windows=True)
        return plan and replace(plan, setup=replace(plan.setup, on_demand=is_loud))

    def plans(self, most_seconds_to_double: float = math.inf) -> Iterator[Plan]:
        """From the most thorough to the least, whether or not they fit."""
        scale, (dtype, *smaller) = self._asked.scale, self._case.dtypes
        is_real = scale.size > LIMITS[0]
        may_double = is_real and 2 * scale.size <= MAX_SIZE and 2 * self.estimate() <= most_seconds_to_double
        if may_double and (self._case.layout or "").startswith("long-"):
            # The long axis alone has the full size.
            yield from filter(None, [self._plan(scale.resized(2 * scale.size), dtype)])
        if full := self._plan(scale, dtype):
            yield full
            if isinstance(self._case, Case) and BASE + full.provided > self._asked.budget:
                yield from filter(None, [self._plan(scale, dtype, windows=True)])
        yield from filter(None, (self._plan(scale, other) for other in smaller))
        half = scale.resized(scale.limits[0] + (scale.limits[0] >> 15))
        if half.size < scale.size and (half.size > LIMITS[0] or not is_real) and not self._case.scale:
            yield from filter(None, (self._plan(half, other) for other in self._case.dtypes))
