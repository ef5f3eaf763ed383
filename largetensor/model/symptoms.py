"""Symptoms: what went wrong in an attempt that could not give a verdict. One that stays open makes a suspect."""

from __future__ import annotations

import re
from collections.abc import Sequence

from largetensor.model.attempts import Attempt, Checked, Ending, Failure, Kind, Role
from largetensor.model.sizes import near_power


def signature(failure: Failure) -> str:
    """It is the same for the same symptom under another seed, or at another size."""
    if failure.kind is not Kind.ERROR:
        return failure.kind.value
    return re.sub(r'File ".*?", |-?\d+', "", failure.message)[:60]


def in_words(symptom: Attempt) -> str:
    assert symptom.failure
    how = "on slices " if symptom.checked is Checked.SLICES else ""
    return f"{how}at {near_power(symptom.reach)} in {symptom.dtype}: {symptom.failure.message}"


def explains(attempt: Attempt, symptom: Attempt) -> bool:
    """Whether it shows that slicing has caused the symptom."""
    is_wrong = bool(attempt.failure and attempt.failure.kind is Kind.WRONG_VALUE)
    return attempt.role is Role.SLICES_UNDER_LIMIT and is_wrong and symptom.may_be_spoilt_by_slicing


def _clears(attempt: Attempt, symptom: Attempt) -> bool:
    """Slices cannot speak for a whole loop, nor for an element that their windows may have missed this time."""
    assert symptom.failure
    is_a_pass = attempt.ending is Ending.PASSED and attempt.role is Role.CHECK
    is_as_large = attempt.reach >= symptom.reach and (symptom.reduced or not attempt.reduced)
    slices_will_do = symptom.checked is Checked.SLICES and symptom.failure.kind is not Kind.WRONG_VALUE
    is_thorough = attempt.checked is not Checked.SLICES or slices_will_do
    return is_a_pass and is_as_large and attempt.dtype == symptom.dtype and is_thorough


def clearing(attempts: Sequence[Attempt], place: int) -> Attempt | None:
    """The later attempt that clears the symptom at this place, or explains it."""
    symptom, later = attempts[place], attempts[place + 1 :]
    return next((attempt for attempt in later if _clears(attempt, symptom) or explains(attempt, symptom)), None)


def still_open(attempts: Sequence[Attempt]) -> Attempt | None:
    """The largest symptom that has been neither cleared nor explained."""
    left = [attempt for place, attempt in enumerate(attempts) if attempt.symptom and not clearing(attempts, place)]
    return max(reversed(left), key=lambda attempt: attempt.reach, default=None)
