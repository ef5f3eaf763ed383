"""A case with all that its verification depends on, so that it can be sent to any worker."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime, timezone
from enum import Enum, auto

from largetensor.archive.known import Excuse
from largetensor.cases.inline import AnyCase
from largetensor.cases.layouts import SizedLayout
from largetensor.cases.records import Case
from largetensor.control.history import History
from largetensor.model.attempts import Attempt, Ending, Role
from largetensor.model.reasons import Reason
from largetensor.model.results import Asked, Fingerprint, Result, own_answer
from largetensor.model.scale import Scale
from largetensor.worker.requests import HowToRun


def extent(case: AnyCase, scale: Scale) -> int:
    """The number of elements in the case's layout."""
    if isinstance(case, Case) and case.scale:
        small, real = case.record.extents
        return real if scale.size >= case.scale.size else small
    return SizedLayout(case.layout, scale, "", 0).size if case.layout else scale.size


def just_under(limit: int, case: AnyCase, scale: Scale) -> Scale:
    """The scale at which the case's layout has a little fewer elements than that."""
    return scale.resized(limit * 63 // 64 * scale.size // extent(case, scale))


class Effort(Enum):
    SLICES = auto()
    #: An ordinary check, but windows will do where they save waiting for a larger worker.
    FIRST_VERDICT = auto()
    THOROUGH = auto()


@dataclass(frozen=True)
class Job:
    case: AnyCase
    scale: Scale
    seed: int
    dense: bool = False
    timeout: float | None = None
    #: When the time limit ends, as `time.time()` counts.
    deadline: float = math.inf
    #: A failure that one of these lists needs no second look.
    known: tuple[Excuse, ...] = ()
    #: The names of the rules that it meets.
    predicted: tuple[str, ...] = ()
    effort: Effort = Effort.THOROUGH
    #: A call that is expected to take more seconds than this gives way to a smaller one, or is put off.
    patience: float = math.inf
    #: The most memory that another worker could give it. If that allows a better check, the case goes there.
    elsewhere: int = 0
    #: What it has been through in this run already.
    earlier: tuple[Attempt, ...] = ()
    history: History = field(default_factory=History)
    fingerprint: Fingerprint | None = None

    def is_known(self, result: Result) -> bool:
        return any(entry.covers(result) for entry in self.known)

    def asked(self, budget: int) -> HowToRun:
        return HowToRun(self.scale, self.case.dtypes[0], self.seed, budget, self.dense)

    def result(self, attempts: Sequence[Attempt] = (), obstacle: Reason | None = None) -> Result:
        """With the attempts that came earlier. An obstacle counts only if none of them has given a verdict."""
        case = self.case
        sound = {each.dtype for each in self.earlier if (each.role, each.ending) == (Role.CONTROL, Ending.PASSED)}
        attempts = [
            each
            for each in attempts
            if not ((each.role, each.ending) == (Role.CONTROL, Ending.PASSED) and each.dtype in sound)
        ]
        result = Result(
            id=case.id,
            op=case.op,
            family=case.family,
            direction=case.direction,
            layout=case.layout,
            asked=Asked(dtype=case.dtypes[0] or "float32", elements=extent(case, self.scale), rank=case.rank),
            attempts=[*self.earlier, *attempts],
            predicted=list(self.predicted),
            seed=self.seed,
            fingerprint=self.fingerprint,
            date=datetime.now(timezone.utc) if attempts or self.earlier else None,
            reference=(own_answer() if case.asks_the_library else "NumPy") if isinstance(case, Case) else None,
        )
        return result if result.has_verdict else result.but(obstacle=obstacle)
