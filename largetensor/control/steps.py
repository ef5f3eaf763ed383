"""The steps in which a case is verified, and the attempts that they have left behind."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass

from largetensor.control.jobs import Job
from largetensor.control.ways import Way
from largetensor.model.attempts import Attempt, Ending, Kind, Role
from largetensor.model.reasons import Reason


@dataclass(frozen=True)
class Controls:
    """Run the case small, to see that it is sound and what it takes."""

    dtype: str


@dataclass(frozen=True)
class OnSlices:
    """Run the call at its real size, but only the shares of its loops that fill the windows."""


@dataclass(frozen=True)
class SlicesUnderLimit:
    """Run the slices just under 2^31 elements, to see whether they can judge this kernel at all."""


@dataclass(frozen=True)
class PatientSlices:
    """Run slices with the time and the memory to get through the serial parts of a slow call."""


@dataclass(frozen=True)
class Check:
    """Run the whole call, as a user would."""

    way: Way
    role: Role = Role.CHECK
    #: Whether a backward case's forward output may go to scratch.
    scratch: bool = True
    #: A crash, an error or a count that wraps cuts the work short, so the call is begun whatever its plan says.
    ends_early: bool = False
    #: The element that was wrong on slices, which gets a window.
    index: int | None = None


@dataclass(frozen=True)
class Stop:
    #: Why there is no verdict, should there be none.
    obstacle: Reason | None = None


Step = Controls | OnSlices | SlicesUnderLimit | PatientSlices | Check
#: The steps so far, in order, each with the attempts that it made. The last of those says how the step ended.
Done = Mapping[Step, tuple[Attempt, ...]]


def _is_wrong_with_scratch(attempt: Attempt) -> bool:
    failure = attempt.failure
    is_a_wrong_value = bool(failure and failure.kind is Kind.WRONG_VALUE and not failure.unwritten)
    return attempt.ending is Ending.FAILED and attempt.scratch and is_a_wrong_value


def _may_blame_scratch(done: Done) -> bool:
    """For a wrong value, by what the second looks at it have shown.

    It is right on one thread: threads that share scratch can spoil each other's sums. But so can a race in the kernel.
    It is wrong under the limit too: for large tensors the library may pick another kernel than for the control, one
    that reads its output back. But the fault may also start early.
    """
    endings = [own[-1] for own in done.values()]
    is_right_alone = any(each.role is Role.ONE_THREAD and each.ending is Ending.PASSED for each in endings)
    is_wrong_early = any(each.role is Role.UNDER_LIMIT and _is_wrong_with_scratch(each) for each in endings)
    return is_right_alone or is_wrong_early


def _of_controls(job: Job, control: Attempt, instructions: str | None) -> Attempt:
    if control.ending not in (Ending.UNSUPPORTED, Ending.LACKING) or not control.failure:
        return control
    verdict = job.history.verdict
    could_run_then = verdict and verdict.dtype == control.dtype
    if verdict and could_run_then and (control.ending is Ending.LACKING or verdict.speaks_for(instructions)):
        cause = "It has had a verdict before, so this refusal is a failure."
        return control.but(ending=Ending.FAILED, failure=control.failure.but(cause=cause))
    is_the_obstacle = control.dtype == job.case.dtypes[0]  # which then has its words
    return control.but(failure=None, call=None, checked=None) if is_the_obstacle else control


def attempts(job: Job, done: Done, instructions: str | None) -> list[Attempt]:
    """As the result holds them. What a step's attempt means can depend on a later step, or on earlier nights."""
    made: list[Attempt] = []
    for step, own in done.items():
        if isinstance(step, Controls):
            own = (_of_controls(job, own[-1], instructions),)
        elif _is_wrong_with_scratch(own[-1]) and _may_blame_scratch(done):
            own = (*own[:-1], own[-1].but(ending=Ending.INCONCLUSIVE, symptom=not own[-1].role.is_a_second_look))
        made += own
    return made
