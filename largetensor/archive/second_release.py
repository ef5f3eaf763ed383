"""Reading a case that the second release stored. It has attempts, but does not say which of them are symptoms."""

from __future__ import annotations

from typing import Any

from largetensor.model import reasons, symptoms
from largetensor.model.attempts import Attempt, Checked, Ending, Kind, Role


def _marked(attempt: Attempt) -> Attempt:
    """That release never showed that slicing had caused a wrong value, so each one is a symptom."""
    if attempt.role is not Role.CHECK or attempt.ending is not Ending.INCONCLUSIVE or not attempt.failure:
        return attempt
    return attempt.but(symptom=attempt.checked is not Checked.SLICES or attempt.failure.kind is not Kind.TIMEOUT)


def with_symptoms(case: dict[str, Any]) -> dict[str, Any]:
    """That release let a smaller pass stand after a symptom. Such a case is now a suspect, to be taken up again."""
    if not isinstance(case["attempts"], list):
        return case
    attempts = [_marked(Attempt.model_validate(attempt)) for attempt in case["attempts"]]
    has_lost_its_pass = case["status"] == "pass" and symptoms.still_open(attempts)
    return case | {"attempts": attempts} | ({"obstacle": reasons.SMALLER_PASS} if has_lost_its_pass else {})
