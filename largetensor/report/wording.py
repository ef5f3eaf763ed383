"""How results are put into words. Everything here is plain text, which each format escapes in its own way."""

from __future__ import annotations

import shlex
from dataclasses import dataclass

from largetensor.model.attempts import Checked, Kind
from largetensor.model.evidence import Grade
from largetensor.model.parameters import Parameters
from largetensor.model.results import MXNET_SMALL, Result, Status
from largetensor.model.runs import Header
from largetensor.model.sizes import LIMITS, near_power

SMALL_RUN = "This run is small. It tests the checks themselves, and verifies nothing about large tensors."


@dataclass(frozen=True)
class Mark:
    """A status as a sign and in words, so that it never rests on colour."""

    style: str
    sign: str
    label: str


PASS = Mark("pass", "✓", "passed, every element checked")
STATISTICAL = Mark("pass", "≈", "passed, every element checked statistically")
PARTIAL = Mark("part", "◐", "passed, but checked in part, smaller, or in another dtype")
NEW = Mark("new", "✗", "new failure")
KNOWN = Mark("known", "!", "known failure")
FIXED = Mark("fixed", "↑", "known failure that now passes")
TOO_LARGE = Mark("none", "∅", "not run: needs more memory")
PENDING = Mark("none", "·", "not run yet")
MARKS = (PASS, STATISTICAL, PARTIAL, NEW, KNOWN, FIXED, TOO_LARGE, PENDING)


def mark(case: Result) -> Mark:
    if case.status is Status.NOT_RUN:
        return PENDING if case.pending else TOO_LARGE
    if case.status is Status.FAIL:
        return KNOWN if case.known else NEW
    if case.fixed:
        return FIXED
    if case.grade is not Grade.FULL:
        return PARTIAL
    return STATISTICAL if case.evidence.checked is Checked.STATISTICAL else PASS


def status(case: Result) -> str:
    if case.status is Status.PASS and not case.fixed:
        reduced = "passed, reduced for lack of time" if case.hurried else "passed, reduced to fit"
        return reduced if case.evidence.reduced else "passed"
    return "not run" if case.status is Status.NOT_RUN else mark(case).label


def elements(count: int) -> str:
    """Near a limit, relative to it; else in billions."""
    if count < LIMITS[0] // 2 or any(abs(count - 2**power) < 10**6 for power in (31, 32, 33)):
        return near_power(count)
    return f"{count / 1e9:.2f} billion"


def checked(case: Result) -> str:
    against = f", against {MXNET_SMALL}" if case.reference == MXNET_SMALL else ""
    if (seen := case.evidence).checked in (Checked.WINDOWS, Checked.SLICES):
        return (f"{seen.checked}, {100 * seen.share:.2g}%" if seen.share else f"{seen.checked}") + against
    words = {Checked.COMPLETE: "every element", Checked.STATISTICAL: "statistically", Checked.ASSERTS: "by asserts"}
    return words[case.evidence.checked] + against if case.evidence.checked else ""


def duration(seconds: float) -> str:
    if seconds >= 5400:
        return f"{seconds / 3600:.1f} h"
    return f"{seconds / 60:.0f} min" if seconds >= 120 else f"{seconds:.1f} s"


def symptom(kind: Kind | None) -> str:
    words = {Kind.WRONG_VALUE: "wrong values", Kind.TIMEOUT: "hang"}
    assert kind
    return words.get(kind, kind.replace("_", " ")) + (", silently" if kind.is_silent else "")


def _extent(case: Result) -> str | None:
    failure = case.failure
    if not failure or failure.index is None or not failure.count or not failure.elements:
        return None
    passed = [limit for limit in LIMITS if failure.index >= limit]
    where = f", all past 2^{passed[-1].bit_length() - 1}" if passed else ""
    among = " that were checked" if case.evidence.checked is Checked.WINDOWS else ""
    total = round(failure.elements * (case.evidence.share or 1)) if among else failure.elements
    if failure.count == total:
        return f"All {total:,} elements{among} are wrong." if total > 1 else None
    return f"{failure.count:,} of {total:,} elements{among} {'is' if failure.count == 1 else 'are'} wrong{where}."


def explanation(case: Result) -> list[str]:
    """The sentences that follow a failure's message."""
    failure = case.failure
    assert failure
    sentences = [
        _extent(case),
        failure.cause,
        None
        if failure.ours
        else "The same call passes at small size."
        if case.control == "pass"
        else f"It fails at {case.evidence.elements:,} elements too, so this is no fault of size.",
        {True: "It failed again in a fresh process.", False: "It did not recur in a fresh process.", None: None}[
            failure.recurred
        ],
        {
            True: "It also fails just under 2^31 elements: the fault starts earlier, or is rounding.",
            False: "It passes just under 2^31 elements, so this is not rounding.",
            None: None,
        }[failure.under_limit],
    ]
    return [sentence for sentence in sentences if sentence]


def rerun_command(case: Result, run: Header) -> str:
    words = ["largetensor-report", "--only", case.id, "--seed", str(run.parameters["seed"])]
    for key in ("size", "large_x", "small_y"):
        if run.parameters.get(key) != Parameters.model_fields[key].default:
            words += [f"--{key.replace('_', '-')}", str(run.parameters[key])]
    return shlex.join(words)


def progress_line(case: Result) -> str:
    detail = (
        case.failure.message if case.failure else case.reason or f"{checked(case)}, {case.evidence.peak_gib:.1f} GiB"
    )
    return f"{mark(case).sign} {case.id}: {status(case)} ({duration(case.seconds)}): {detail[:200]}"
