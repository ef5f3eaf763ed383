"""Whether a failure is one that has been seen before, and no worse. Entries and rules both go by this."""

from __future__ import annotations

import re
from collections.abc import Sequence

from largetensor.model.attempts import Checked, Failure
from largetensor.model.results import Result, Status

#: A fault that needs a rare draw spoils no more than one element in this many.
RARE = 2**24
#: Another seed may give this many times the wrong elements, or the error, of the failure that was seen.
LEEWAY = 2
IN_PART = (Checked.WINDOWS, Checked.SLICES)


def without_numbers(text: str) -> str:
    """The sizes and values in a message change from run to run."""
    return re.sub(r"-?\d[\d,.]*(e[+-]?\d+)?", "#", " ".join(text.split()))


def says_one_of(failure: Failure, phrases: Sequence[str]) -> bool:
    return not phrases or any(without_numbers(words) in without_numbers(failure.message) for words in phrases)


def passed_in_full(result: Result) -> bool:
    return result.status is Status.PASS and result.evidence.checked not in IN_PART


def is_rare(result: Result) -> bool:
    return bool(result.failure and 0 < (result.failure.count or 0) <= result.evidence.elements / RARE)


def is_about(elements: int, size: int) -> bool:
    return abs(elements - size) <= size / 256


def slack(failure: Failure) -> float:
    """How far the first wrong index may move with the seed."""
    elements = failure.elements or 0
    return max(elements / 32, 2 if elements > 64 else 64)


def wrong_share(result: Result) -> float | None:
    """Of the elements that were checked."""
    failure = result.failure
    if not (failure and failure.count and failure.elements):
        return None
    return float(f"{min(1, failure.count / failure.elements / (result.evidence.share or 1)):.3g}")


def spoils_more(result: Result, share: float | None) -> bool:
    """With a few elements to spare: a fault that spoils one under one seed may spoil three under another."""
    failure = result.failure
    if not (share and failure and failure.count and failure.elements):
        return False
    return failure.count > LEEWAY * share * failure.elements + 4
