"""Turning wrong elements and exceptions into failures that tell the reader something."""

from __future__ import annotations

import dis
import math

import numpy as np

from largetensor.model import libraries
from largetensor.model.attempts import Ending, Failure, Kind
from largetensor.model.sizes import LIMITS, near_power
from largetensor.oracle.expectations import Expectation, WhatToCheck, mismatches
from largetensor.oracle.precision import Deviation
from largetensor.oracle.scan import WrongElements, is_poison
from largetensor.worker import disk
from largetensor.worker.guard import Guard
from largetensor.worker.launch import tidy
from largetensor.worker.library import CASE_FILE, adapter
from largetensor.worker.requests import WorkerReport

_SAMPLE = 64


def from_error(error: BaseException, ours: bool = False) -> Failure:
    name, text = type(error).__name__, tidy(str(error))
    message = text if name in text else f"{name}: {text}"
    preface = f"the check is at fault, not {libraries.current().title}: " if ours else ""
    return Failure(kind=Kind.ERROR, message=preface + message, ours=ours)


def _is_ours(error: BaseException, own_file: str) -> bool:
    last = error.__traceback__
    while last and last.tb_next:
        last = last.tb_next
    assert last
    frame = last.tb_frame
    file, module = frame.f_code.co_filename, frame.f_globals.get("__name__", "")
    if file != own_file:
        return module.startswith("largetensor.")
    was_raised_there = dis.opname[frame.f_code.co_code[last.tb_lasti]] in ("RAISE_VARARGS", "RERAISE")
    return was_raised_there or not adapter().raises_from_no_frame(error, file == CASE_FILE)


def note_error(outcome: WorkerReport, error: BaseException, guard: Guard, own_file: str) -> None:
    """It is a lack of memory if malloc has refused some, whatever the error says, and never by its words alone."""
    if guard.refused or (guard.was_refused and adapter().claims_lack_of_memory(error)):
        outcome.out_of_memory, outcome.refused, outcome.held = True, guard.refused, guard.held
    is_ours = _is_ours(error, own_file)
    if guard.had_no_disk or (isinstance(error, OSError) and error.errno in disk.FULL):
        outcome.excuse = Ending.OUT_OF_DISK
    elif adapter().says_it_lacks(error):
        outcome.excuse = Ending.LACKING
    outcome.failure = from_error(error, is_ours and not (outcome.out_of_memory or outcome.excuse))


WROTE_TO_INPUT = Failure(kind=Kind.ERROR, message="the operator wrote to one of its inputs")


def _storable(value: float | str) -> float | str:
    return value if isinstance(value, str) or math.isfinite(value) else str(value)


def _shown(value: float | str) -> str:
    return value if isinstance(value, str) else f"{value:.0f}" if 1e6 < abs(value) < 1e15 else f"{value:.7g}"


def _cause(flat: np.ndarray, index: int, expected: Expectation, scope: WhatToCheck) -> str | None:
    end = next(stop for start, stop in scope.spans if start <= index < stop)
    sample = flat[index : min(index + _SAMPLE, end)]
    if is_poison(sample[:1], scope.poison).all():
        return "The first wrong element was never written: it still holds the poison."
    if len(sample) == _SAMPLE and not sample.any():
        return "The wrong elements begin with a run of zeros, as if the output had been cleared and never filled."
    right = expected.at(np.array([index]))
    if right is not None and right[0] >= LIMITS[0] and (right[0] - sample[0]) % LIMITS[1] == 0:
        return "That is the right value cut to 32 bits."
    byte_offsets = [limit // flat.itemsize for limit in scope.limits]
    for shift in sorted({*scope.limits, *byte_offsets}, reverse=True):
        if shift <= index and len(np.unique(sample)) > 1:
            earlier = expected.at(np.arange(index - shift, index - shift + len(sample)))
            if earlier is not None and not len(mismatches(sample, earlier, scope.tolerance)):
                wraps = "the index" if shift in scope.limits else "a byte offset"
                return (
                    f"The first wrong elements equal the right values from element {index - shift:,} on: {wraps} wraps."
                )
    return None


def from_wrong(
    wrong: WrongElements, flat: np.ndarray, expected: Expectation, scope: WhatToCheck, which: str
) -> Failure:
    actual, relative = float(flat[wrong.index]), near_power(wrong.index)
    where = f"{wrong.index:,} ({relative})" if "^" in relative else relative
    return Failure(
        kind=Kind.WRONG_VALUE,
        message=f"wrong value{which} at {where}: got {_shown(actual)}, expected {_shown(wrong.expected)}",
        index=wrong.index,
        actual=_storable(actual),
        expected=_storable(wrong.expected),
        count=wrong.count,
        elements=wrong.size,
        last=wrong.last,
        stretches=wrong.stretches.tolist(),
        unwritten=bool(is_poison(flat[wrong.index : wrong.index + 1], scope.poison)[0]),
        cause=_cause(flat, wrong.index, expected, scope),
    )


def from_deviation(worst: Deviation, which: str) -> Failure:
    """An answer to ordinary values that rounding does not explain."""
    return Failure(
        kind=Kind.WRONG_VALUE,
        message=f"wrong value{which} at {worst.index:,}: got {_shown(worst.actual)}, expected {_shown(worst.expected)}",
        index=worst.index,
        actual=_storable(worst.actual),
        expected=_storable(worst.expected),
        unwritten=worst.is_unwritten,
        cause="It was never written: it still holds the poison." if worst.is_unwritten else None,
    )


def _rounded(value: float) -> str:
    return f"{value:,.0f}" if 1e3 <= abs(value) < 1e15 else f"{value:.4g}"


def imprecise(worst: Deviation, terms: int, which: str) -> Failure:
    percent = f"{worst.share:.1%}" if worst.share < 0.1 else f"{worst.share:,.0%}"
    how_far = f": {percent} off" if math.isfinite(worst.actual) else ""
    message = (
        f"imprecise{which}: {_rounded(worst.actual)}, not {_rounded(worst.expected)}{how_far}, over {terms:,} terms"
    )
    changes = {"kind": Kind.IMPRECISE, "message": message, "off_by": worst.share, "from_length": terms}
    return from_deviation(worst, which).but(**changes)
