"""Choosing how a case can run within the budget, from what its small controls took."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace

from largetensor.cases.inline import InlineCheck
from largetensor.cases.layouts import Setting
from largetensor.cases.records import Case
from largetensor.cases.scale import TINY, Scale
from largetensor.running.outcome import Attempt, Outcome
from largetensor.running.worker import Worker, WorkerLost
from largetensor.sizes import LIMITS, MAX_SIZE

#: What a worker holds before any tensor: Python, MXNet, and the checker's blocks.
BASE = 384 * 2**20
CONTROL_SECONDS = 60


@dataclass(frozen=True)
class Plan:
    attempt: Attempt
    provided: int
    workspace: int
    op_seconds: float
    #: Whether it is smaller, in size or dtype, than what was asked for.
    reduced: bool

    @property
    def nbytes(self) -> int:
        return BASE + self.provided + self.workspace


def extent(case: Case | InlineCheck, scale: Scale) -> int:
    """The number of elements in the case's layout."""
    return Setting(case.layout, scale, "", 0).size if case.layout else scale.size


class Planner:
    def __init__(self, case: Case | InlineCheck, asked: Attempt, worker: Worker, timeout: float | None) -> None:
        self._case, self._asked, self._worker = case, asked, worker
        self._timeout = max(timeout or CONTROL_SECONDS, 10)  # a process's first control also imports the catalogue
        self._controls: dict[str, tuple[Attempt, Outcome]] = {}

    def control(self, dtype: str) -> tuple[Attempt, Outcome]:
        if dtype not in self._controls:
            attempt = replace(self._asked, dtype=dtype)
            try:
                self._worker.prepare(self._case.native)
                self._controls[dtype] = self._worker.ask("control", self._case, attempt, timeout=self._timeout)
                self._controls[dtype][1].samples = self._worker.samples
            except WorkerLost as lost:
                self._controls[dtype] = attempt, Outcome(lost.failure, out_of_memory=not lost.failure)
        return self._controls[dtype]

    def _prove(self, attempt: Attempt) -> Outcome | None:
        """Scratch is wrong for a kernel that reads its output back, so it is used only where the control passes."""
        try:
            self._worker.prepare(self._case.native)
            outcome = self._worker.ask("attempt_once", self._case, attempt, timeout=self._timeout)
        except WorkerLost:
            return None
        return outcome if outcome.passed else None

    def _plan(self, scale: Scale, dtype: str, windows: bool = False) -> Plan | None:
        small, measured = self.control(dtype)
        if not measured.passed:
            return None
        provided = measured.provided
        can_spare_output = isinstance(self._case, Case) and self._case.wrt and not self._case.record.needs_real_output
        may_alias = not small.dense and small.scale.size > TINY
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
        attempt = replace(small, scale=scale)
        return Plan(attempt, int(provided * growth), int(workspace * growth), measured.op_seconds * growth, reduced)

    def plans(self) -> Iterator[Plan]:
        """From the most thorough to the least, whether or not they fit."""
        scale, (dtype, *smaller) = self._asked.scale, self._case.dtypes
        is_real = scale.size > LIMITS[0]
        if is_real and 2 * scale.size <= MAX_SIZE and (self._case.layout or "").startswith("long-"):
            # The long axis alone has the full size.
            yield from filter(None, [self._plan(scale.resized(2 * scale.size), dtype)])
        if full := self._plan(scale, dtype):
            yield full
            if isinstance(self._case, Case) and BASE + full.provided > self._asked.budget:
                yield from filter(None, [self._plan(scale, dtype, windows=True)])
        yield from filter(None, (self._plan(scale, other) for other in smaller))
        half = scale.resized(scale.limits[0] + (scale.limits[0] >> 15))
        if half.size < scale.size and (half.size > LIMITS[0] or not is_real):
            yield from filter(None, (self._plan(half, other) for other in self._case.dtypes))
