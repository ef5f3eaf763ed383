"""A yes to "is this right?" needs evidence for each thing that was asked about."""

from __future__ import annotations

from collections.abc import Sequence

from largetensor.catalog import selection
from largetensor.control.sitting import Sitting
from largetensor.model.reasons import Obstacle
from largetensor.model.results import Result


def _counts(result: Result) -> bool:
    """A new suspect is an answer too, and a red one."""
    return result.has_verdict or result.is_new_suspect


def unjudged(results: Sequence[Result]) -> str | None:
    """Why these results are no answer, if they are not. A dtype that is refused needs none, and an operator does."""
    asked = {result.op for result in results if not (result.obstacle and result.obstacle.kind is Obstacle.UNSUPPORTED)}
    judged = {result.op for result in results if _counts(result)}
    if missing := sorted(asked - judged):
        return f"no case of {', '.join(missing)} could run"
    return None if judged else "no case could run"


def unanswered(sitting: Sitting, patterns: Sequence[str]) -> str | None:
    """The same for each of the names that the user gave, since evidence for one says nothing of another."""
    judged = {result.id for result in sitting.ledger.results.values() if _counts(result)}
    missing = [pattern for pattern in patterns if not judged & selection.matching(pattern, sitting.cases)]
    return f"no case of {', '.join(missing)} could run" if missing else None
