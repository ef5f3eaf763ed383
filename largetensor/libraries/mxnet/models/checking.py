"""From one node of a model to its results: one for each forward and backward pass of its exercises."""

from __future__ import annotations

import hashlib
import time
from datetime import datetime, timezone
from itertools import count

import numpy as np

from largetensor.control import machine
from largetensor.control.process import WorkerLost
from largetensor.control.sitting import Sitting
from largetensor.libraries.mxnet import registry
from largetensor.libraries.mxnet.models.exercises import Exercise
from largetensor.libraries.mxnet.models.nodes import Node
from largetensor.libraries.mxnet.models.requests import LayerBackward, LayerForward, PlanLayer
from largetensor.model import reasons
from largetensor.model.attempts import Attempt, Checked, Ending, Kind, Role
from largetensor.model.reasons import Obstacle, Reason
from largetensor.model.results import MODEL_FAMILY, Asked, Fingerprint, Result, own_answer
from largetensor.model.sizes import GIB, LIMITS
from largetensor.worker.requests import Answer, Request, Start, WorkerReport

_PLANNING_SECONDS = 300
#: A pass is given up after so long, for each 2^30 elements and to begin with.
_SECONDS = 300
#: Past so many elements a whole call takes minutes, so slices go first.
_SLOW = 2**33
_TRACE_POINTS = 12


def _gib(nbytes: float) -> float:
    return round(nbytes / GIB, 2)


class LayerCheck:
    def __init__(self, node: Node, start: Start, sitting: Sitting) -> None:
        self._node, self._start, self._sitting, self._worker = node, start, sitting, sitting.alone()
        self._largest, self._given = node.real.largest, sitting.parameters
        # Another model of the same run may have a node of this name and size.
        name = f"{registry.generated_function(node.op)}/{node.name.partition(' ')[0]}"
        stems = (f"{name}{f'-{n}' * (n > 1)}/{'x'.join(map(str, self._largest.shape))}" for n in count(1))
        taken = {"/".join(case_id.split("/")[:3]) for case_id in sitting.ledger.results}
        self._stem = next(stem for stem in stems if stem not in taken)
        self._since = time.perf_counter()

    def _result(self, exercise: Exercise | None, step: int, found: Attempt | Reason) -> Result:
        backward = f"backward-{exercise.backward[step - 1].name}".rstrip("-") if exercise and step else ""
        seconds, self._since = time.perf_counter() - self._since, time.perf_counter()
        check = hashlib.sha256(self._node.call.encode()).hexdigest()[:12]
        return Result(
            id="/".join(filter(None, [self._stem, exercise.mode if exercise else "", backward])),
            op=registry.generated_function(self._node.op),
            family=MODEL_FAMILY,
            direction="backward" if step else "forward",
            asked=Asked(dtype=self._largest.dtype, elements=self._largest.size, rank=len(self._largest.shape)),
            attempts=[found] if isinstance(found, Attempt) else [],
            obstacle=found if isinstance(found, Reason) else None,
            reference=(own_answer() if exercise.asks_the_library else "NumPy") if exercise else None,
            seconds=round(seconds, 3),
            budget_gib=_gib(self._worker.budget),
            instructions=machine.instructions(),
            fingerprint=Fingerprint(library=self._sitting.ledger.header.library, check=check),
            date=datetime.now(timezone.utc),
        )

    def _ask(self, request: Request[Answer], seconds: float) -> Answer:
        return self._worker.ask(request, min(seconds * self._worker.slowness, self._sitting.deadline - time.time()))

    def _obstacle(self, outcome: WorkerReport) -> Reason | None:
        """Paged memory can be slow or too small, and that says nothing of the kernel."""
        if outcome.out_of_memory:
            text = f"it needs more than the budget of {self._worker.budget / GIB:.1f} GiB: --memory gives it more"
            return Reason(kind=Obstacle.MEMORY, text=text)
        if outcome.failure and outcome.failure.ours:
            return Reason(kind=Obstacle.NO_REFERENCE, text=outcome.failure.message)
        if outcome.failure and outcome.failure.kind is Kind.TIMEOUT:
            too_slow = Reason(kind=Obstacle.TIME, text=f"{outcome.failure.message}: --timeout gives it longer")
            return reasons.NO_TIME if time.time() >= self._sitting.deadline else too_slow
        return None

    def _attempt(self, exercise: Exercise, step: int, outcome: WorkerReport) -> Attempt:
        samples = np.array_split(np.array(self._worker.samples), min(_TRACE_POINTS, len(self._worker.samples)))
        return Attempt(
            role=Role.CHECK,
            ending=Ending.FAILED if outcome.failure else Ending.PASSED,
            dtype=self._largest.dtype,
            elements=self._largest.size,
            rank=len(self._largest.shape),
            checked=outcome.checked,
            share=float(f"{outcome.share:.3g}"),
            failure=outcome.failure,
            call=exercise.describe(step),
            terms=exercise.terms(step),
            op_seconds=round(outcome.op_seconds, 3),
            peak_gib=_gib(max(self._worker.samples)),
            logical_gib=_gib(sum(each.nbytes for each in exercise.sized.tensors)),
            trace=[_gib(part.max()) for part in samples],
        )

    def _passes(self, exercise: Exercise, checked: Checked, is_patient: bool = False) -> list[Result]:
        """They end with the first that does not pass."""
        results, seconds = [], self._given.timeout or _SECONDS * (1 + self._largest.size / 2**30)
        forward = LayerForward(exercise, self._given.seed, self._worker.budget, checked, is_patient)
        for step in range(1 + len(exercise.backward)):
            try:
                if not step:
                    self._worker.prepare(self._start)
                outcome = self._ask(LayerBackward(step) if step else forward, seconds)
            except WorkerLost as lost:
                outcome = lost.outcome
            found = self._obstacle(outcome) or self._attempt(exercise, step, outcome)
            results.append(self._result(exercise, step, found))
            if not outcome.passed:
                break
        self._worker.retire()
        return results

    def _whole(self, exercise: Exercise) -> list[Result]:
        """Scratch stands in for memory that is lacking. A symptom may then be its doing, and has to be confirmed."""
        if exercise.is_random:  # its answers do not repeat, and it reads none of them back
            return self._passes(exercise, Checked.WINDOWS)
        *passed, last = self._passes(exercise, Checked.COMPLETE)
        if not (last.obstacle and last.obstacle.kind is Obstacle.MEMORY):
            return [*passed, last]
        in_windows = self._passes(exercise, Checked.WINDOWS)
        if not (symptom := in_windows[-1].failure):
            return [*passed, *in_windows[len(passed) :]] if in_windows[len(passed) :] else [*passed, last]
        *passed, last = self._passes(exercise, Checked.COMPLETE, is_patient=True)
        if last.obstacle:
            text = (
                f"it looks broken in windows ({symptom.message}), and a full check could not tell: {last.obstacle.text}"
            )
            last = last.but(obstacle=last.obstacle.but(text=text))
        return [*passed, last]

    def _of(self, exercise: Exercise) -> list[Result]:
        """What goes wrong on slices may be their doing, so only the whole call can fail."""
        is_slow = self._largest.size > _SLOW or (exercise.is_random and self._largest.nbytes >= LIMITS[0])
        slices = self._given.slices
        if exercise.is_local and (slices == "only" or (slices == "auto" and is_slow)):
            results = self._passes(exercise, Checked.SLICES)
            if results[-1].has_verdict and not results[-1].failure:
                return results
        return [self._result(exercise, 0, reasons.NOT_SLICED)] if slices == "only" else self._whole(exercise)

    def _exercises(self) -> list[Exercise] | Reason:
        if halted := self._sitting.halted:
            return Reason(kind=Obstacle.HALTED, text=halted)
        if time.time() >= self._sitting.deadline:
            return reasons.NO_TIME
        try:
            self._worker.prepare(self._start)
            planned = self._ask(PlanLayer(self._node, self._given.seed), _PLANNING_SECONDS)
        except WorkerLost as lost:
            return self._obstacle(lost.outcome) or Reason(kind=Obstacle.NO_REFERENCE, text=f"at a small size, {lost}")
        finally:
            self._worker.retire()
        return Reason(kind=Obstacle.NO_REFERENCE, text=planned) if isinstance(planned, str) else planned

    def results(self) -> list[Result]:
        if isinstance(exercises := self._exercises(), Reason):
            return [self._result(None, 0, exercises)]
        results: list[Result] = []
        for exercise in exercises:
            results += self._of(exercise)
            if results[-1].failure:  # it is broken, whatever the others would show
                break
        return results
