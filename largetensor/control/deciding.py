"""What to do next with a case. It follows from the attempts so far alone, and nothing here runs anything."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace

from largetensor.cases.records import Case
from largetensor.control import steps, ways
from largetensor.control.jobs import Effort, Job, extent, just_under
from largetensor.control.planning import BASE
from largetensor.control.steps import Check, Controls, Done, OnSlices, PatientSlices, SlicesUnderLimit, Step, Stop
from largetensor.control.ways import Way
from largetensor.model import reasons
from largetensor.model.attempts import Attempt, Checked, Ending, Kind, Role
from largetensor.model.reasons import Obstacle, Reason
from largetensor.model.scale import TINY
from largetensor.model.sizes import GIB, LIMITS, limit_passed
from largetensor.oracle.expectations import ACCUMULATED, DOUBLE

#: A sweep grows a sum up to this size, or until a call takes these seconds and is off by less than this share.
_QUICK_SIZE, _QUICK_SECONDS, _STEADY = 2**29, 0.1, 1e-6
#: An imprecise sum is also shown at the full size, if that takes no more seconds than this.
_WORTH_SHOWING = 10
#: A call that takes more seconds than this may get its first verdict on patient slices.
_SLOW = 60
_LATE = (Ending.TOO_SLOW, Ending.OUT_OF_TIME)
_NO_ROOM = (Ending.TOO_LARGE, Ending.OUT_OF_MEMORY)


@dataclass(frozen=True)
class Circumstances:
    #: The worker's memory, and its processor's instruction set.
    budget: int
    instructions: str | None
    #: As `time.time()` counts.
    now: float


def _wanted_gib(attempt: Attempt) -> float:
    """The least budget in which the allocation that was refused would have gone through, or 0 if that is not known."""
    return (attempt.held_gib or 0) + (attempt.refused_gib or 0)


class _Progress:
    """Questions about what has been done."""

    def __init__(self, job: Job, done: Done, here: Circumstances) -> None:
        self.job, self.done, self.here = job, done, here
        self.result = job.result(steps.attempts(job, done, here.instructions))
        self.ended = {step: attempts[-1] for step, attempts in done.items()}
        self.checks = {
            step: attempt for step, attempt in self.ended.items() if isinstance(step, Check) and step.role is Role.CHECK
        }

    @property
    def control(self) -> Attempt:
        """Once it has passed, its `estimate` and `output_gib` are those of the size that was asked for."""
        return self.ended[Controls(self.job.case.dtypes[0])]

    def check(self, way: Way) -> Check:
        """Scratch is not used again once it has come under suspicion."""
        symptoms = [(each.checked, each.failure) for each in self.result.attempts if each.symptom and each.failure]
        scratch = all(checked is Checked.SLICES or failure.kind is Kind.TIMEOUT for checked, failure in symptoms)
        wrong = [failure.index for _, failure in symptoms if failure.kind is Kind.WRONG_VALUE]
        return Check(way, scratch=scratch, index=wrong[-1] if wrong and way.windows else None)

    def has_passed(self, way: Way) -> bool:
        return any(step.way == way and attempt.ending is Ending.PASSED for step, attempt in self.checks.items())

    def like(self, way: Way) -> dict[Check, Attempt]:
        """The checks at this size and in this dtype, with windows or without."""
        return {step: each for step, each in self.checks.items() if replace(step.way, windows=way.windows) == way}

    def was_too_slow(self, way: Way) -> bool:
        """Windows save memory, and no time."""
        return any(attempt.ending in _LATE and not step.ends_early for step, attempt in self.like(way).items())

    def had_no_room(self, way: Way) -> bool:
        tried = self.like(way).values()
        return bool(tried) and all(attempt.ending in _NO_ROOM for attempt in tried)

    def asked_at_once(self, way: Way) -> float:
        """The GiB of the largest allocation that the call was refused. No plan for it can need less."""
        return max((attempt.refused_gib or 0 for attempt in self.like(way).values()), default=0)

    @property
    def most_gib(self) -> float:
        """The budget of the largest worker."""
        return max(self.here.budget, self.job.elsewhere) / GIB

    @property
    def has_a_large_output(self) -> bool:
        return (self.control.output_gib or 0) > BASE / GIB

    @property
    def fits_elsewhere(self) -> bool:
        elsewhere, budget = self.job.elsewhere, self.here.budget
        tried = [*self.checks.values(), *self.done.get(SlicesUnderLimit(), ()), *self.done.get(PatientSlices(), ())]
        ran_out = any(attempt.ending is Ending.OUT_OF_MEMORY for attempt in tried)
        needs = [GIB * (each.plan_gib or 0) for each in tried if each.ending is Ending.TOO_LARGE]
        needs += [GIB * _wanted_gib(each) for each in self.checks.values() if each.ending is Ending.OUT_OF_MEMORY]
        would_fit = elsewhere > budget and any(need <= elsewhere for need in needs)
        return would_fit or (ran_out and elsewhere > 1.25 * budget)


def _second_looks(progress: _Progress) -> Iterator[Step]:
    """At a failure that is not known. The cheapest goes first, as it may make the others needless."""
    job, result = progress.job, progress.result
    step, failed = next(((s, a) for s, a in progress.ended.items() if a == result.evidence), (None, None))
    if not (isinstance(step, Check) and failed and (failure := failed.failure)) or failed.role is Role.CONTROL:
        return
    if failure.kind is Kind.IMPRECISE:
        is_quick = (progress.control.estimate or 0) <= _WORTH_SHOWING and job.effort is not Effort.SLICES
        if step.role is Role.GROWING and is_quick and not progress.has_a_large_output:
            yield Check(Way(job.scale, step.way.dtype), Role.FULL_SIZE)
        return
    has_hung_before = any(each.symptom and each.checked is not Checked.SLICES for each in result.attempts)
    if job.is_known(result) or (failure.kind is Kind.TIMEOUT and has_hung_before):
        return
    is_a_wrong_value = failure.kind is Kind.WRONG_VALUE and not failure.unwritten
    scale, elements = step.way.scale, extent(job.case, step.way.scale)
    may_round = isinstance(job.case, Case) and job.case.tolerance in (ACCUMULATED, DOUBLE)
    if is_a_wrong_value and (may_round or failed.scratch) and elements > LIMITS[0]:
        under = just_under(LIMITS[0], job.case, scale)
        yield replace(step, role=Role.UNDER_LIMIT, way=replace(step.way, scale=under), index=None)
    if is_a_wrong_value and failed.scratch:
        yield replace(step, role=Role.ONE_THREAD)
    yield replace(step, role=Role.REPEAT)


def _is_slow_and_steady(grown: Attempt) -> bool:
    """A plain float32 sum is further off by this length, so this kernel compensates. Only the full size tells more.

    A count is exact until it stops, at 2^24.
    """
    is_long = (grown.terms or 0) >= (2**18 if grown.off_by else 2**25)
    return is_long and (grown.off_by or 0) < _STEADY and grown.op_seconds > _QUICK_SECONDS


def _growing(progress: _Progress) -> Iterator[Step]:
    job = progress.job
    earlier = [each for each in job.earlier if each.role is Role.GROWING and each.is_judged]
    last = max(earlier, key=lambda each: each.reach, default=None)
    for way in ways.growing(job):
        if job.effort is Effort.SLICES and (way.scale.size >= _QUICK_SIZE or (last and _is_slow_and_steady(last))):
            return
        if not last or extent(job.case, way.scale) > last.reach:
            yield (step := Check(way, Role.GROWING))
            if (last := progress.ended[step]).ending is not Ending.PASSED:
                return


def _to_look_into(progress: _Progress) -> Attempt | None:
    """An open symptom. Or a crash, an error or a wrong shape on slices, even one that has proved harmless before."""
    result = progress.result
    sliced = result.sliced
    is_loud = sliced and sliced.failure and sliced.failure.kind not in (Kind.WRONG_VALUE, Kind.TIMEOUT)
    return result.symptom or (sliced if is_loud and not result.has_verdict else None)


def _may_blame_slicing(progress: _Progress) -> bool:
    """Not where slices have been seen to pass. A case of one fixed size cannot be tried under the limit."""
    job, result = progress.job, progress.result
    if job.case.scale or job.history.passed_on_slices or result.has_sound_slices:
        return False
    return bool(result.symptom and result.symptom.may_be_spoilt_by_slicing)


def _settling(job: Job, symptom: Attempt) -> Way | None:
    """The smallest way in which a pass would clear it."""
    whole = (way for way in ways.in_order(job) if way.dtype == symptom.dtype and not way.windows)
    as_large = (way for way in whole if extent(job.case, way.scale) >= symptom.reach)
    return min(as_large, key=lambda way: way.scale.size, default=None)


def _quickest(progress: _Progress, way: Way, ends_early: bool) -> Iterator[Step]:
    """On windows, unless the output is small."""
    on_windows = replace(way, windows=True)
    if progress.check(way).scratch and on_windows in ways.in_order(progress.job) and progress.has_a_large_output:
        yield (step := replace(progress.check(on_windows), ends_early=ends_early))
        if progress.ended[step].role is not Role.CONTROL:  # else this kernel cannot run on windows
            return
    yield replace(progress.check(way), ends_early=ends_early)


def _confirming(progress: _Progress) -> Iterator[Step]:
    """An ordinary check at the symptom's size. Where that has no room, a smaller one may repeat a crash or an error."""
    job, symptom = progress.job, _to_look_into(progress)
    if not (symptom and symptom.failure) or any(symptom == attempt for attempt in progress.checks.values()):
        return
    if not (way := _settling(job, symptom)):
        return
    # Slices that ran whole took little time and memory, whatever the plan says: a count that wraps shrinks both.
    ends_early = symptom.failure.kind not in (Kind.WRONG_VALUE, Kind.TIMEOUT) or symptom.ran_whole
    yield Controls(way.dtype)
    if progress.ended[Controls(way.dtype)].ending is not Ending.PASSED or progress.was_too_slow(way):
        return
    yield from _quickest(progress, way, ends_early)
    smaller = [each for each in ways.in_order(job) if each.dtype == way.dtype and each.scale.size < way.scale.size]
    if ends_early and smaller and progress.had_no_room(way) and not progress.fits_elsewhere:
        yield from _quickest(progress, smaller[0], ends_early)


def _waits_for_time(progress: _Progress) -> bool:
    """A suspect whose own size was put off. No smaller pass would clear it, and its next turn has all the time."""
    symptom = progress.result.symptom
    way = symptom and _settling(progress.job, symptom)
    return bool(way and any(attempt.ending is Ending.TOO_SLOW for attempt in progress.like(way).values()))


def _is_worth_trying(progress: _Progress, way: Way) -> bool:
    job, result, estimate = progress.job, progress.result, progress.control.estimate or 0
    if progress.was_too_slow(way) or progress.asked_at_once(way) > progress.most_gib:
        return False
    if way.scale.size > job.scale.size:  # a first verdict is wanted at the size that was asked for
        return job.effort is Effort.THOROUGH and 2 * estimate <= job.patience
    has_a_whole_pass = result.has_verdict and not result.evidence.reduced
    if (has_a_whole_pass or _waits_for_time(progress)) and ways.is_reduced(job, way):
        return False
    if way.windows:
        would_add_nothing = has_a_whole_pass and result.evidence.checked is not Checked.SLICES
        return progress.has_a_large_output and progress.check(way).scratch and not would_add_nothing
    return True


def _checking(progress: _Progress) -> Iterator[Step]:
    """The most thorough way that fits. A suspect with no room falls back too, as a smaller check can confirm it."""
    job, result = progress.job, progress.result
    is_thorough = job.effort is Effort.THOROUGH
    has_an_ordinary_pass = result.has_verdict and result.evidence.checked is not Checked.SLICES
    if not is_thorough and has_an_ordinary_pass and not result.evidence.reduced:
        return
    for way in filter(lambda way: _is_worth_trying(progress, way), ways.in_order(job)):
        if (step := progress.check(way)) not in progress.done and not progress.has_passed(way):
            if progress.fits_elsewhere and (is_thorough or not way.windows):
                return
            yield Controls(way.dtype)
            if progress.ended[Controls(way.dtype)].ending is not Ending.PASSED:
                continue
            yield step
        if progress.has_passed(way):
            return


def _is_at_an_end(progress: _Progress) -> bool:
    """The disk is full, or the time limit leaves too little for the call."""
    job, now = progress.job, progress.here.now
    return any(
        attempt.ending is Ending.OUT_OF_DISK
        or (attempt.ending is Ending.OUT_OF_TIME and now + (attempt.estimate or 0) > job.deadline)
        for attempt in progress.checks.values()
    )


def _wants_slices(job: Job) -> bool:
    """At the smallest size the control is the case itself."""
    return job.effort is Effort.SLICES and job.scale.size > TINY


def _wants_patient_slices(progress: _Progress) -> bool:
    """For a slow call of which nothing is known. A symptom, or a pass on slices, calls for an ordinary check."""
    job = progress.job
    is_unknown = not (job.history.verdict or job.history.passed_on_slices or job.result().has_verdict)
    is_untried = not any(each.patient or each.symptom for each in job.earlier)
    is_slow = (progress.control.estimate or 0) > _SLOW
    can_rehearse = ways.may_slice(job) and not job.case.scale
    return job.effort is Effort.FIRST_VERDICT and is_unknown and is_untried and is_slow and can_rehearse


def _course(progress: _Progress) -> Iterator[Step]:
    """Every step that is due, in order. It is only read past a step that has been done."""
    job = progress.job
    if job.effort is Effort.SLICES and not isinstance(job.case, Case):
        return
    yield Controls(job.case.dtypes[0])
    if progress.result.failure:
        yield from _second_looks(progress)
        return
    if progress.control.ending is not Ending.PASSED or _is_at_an_end(progress):
        return
    yield from _growing(progress)
    if _wants_slices(job) and ways.may_slice(job) and not any(each.is_on_slices for each in job.earlier):
        yield OnSlices()
    if _wants_patient_slices(progress):
        yield PatientSlices()
        ending = progress.ended[PatientSlices()].ending
        if ending is Ending.PASSED or (ending is Ending.TOO_LARGE and progress.fits_elsewhere):
            return
    if _may_blame_slicing(progress):
        yield SlicesUnderLimit()
        if progress.ended[SlicesUnderLimit()].ending is Ending.OUT_OF_MEMORY and progress.fits_elsewhere:
            return
    if _wants_slices(job) and not _to_look_into(progress):
        return
    yield from _confirming(progress)
    yield from _checking(progress)


def _lack_of_memory(progress: _Progress) -> Reason:
    """The least memory that would do for the full size, and for the size that is fallen back to.

    A plan that should have fitted and ran out all the same needs more than the budget.
    """
    job, budget = progress.job, progress.most_gib
    least: dict[int, float] = {}
    for step, attempt in progress.checks.items():
        if attempt.ending in _NO_ROOM:
            size = min(step.way.scale.size, job.scale.size)
            needed = max(attempt.plan_gib or 0, progress.asked_at_once(step.way), _wanted_gib(attempt), budget)
            least[size] = min(needed, least.get(size, needed))
    needs = [
        f"{needed:.1f} GiB " + (f"past {limit_passed(size)}" if limit_passed(size) else f"at {size:,} elements")
        for size, needed in sorted(least.items(), reverse=True)
    ]
    opening = f"needs at least {' or '.join(needs)}" if needs else "needs more memory"
    return Reason(kind=Obstacle.MEMORY, text=f"{opening}; the budget is {budget:.1f} GiB")


def _obstacle(progress: _Progress) -> Reason | None:
    job, result = progress.job, progress.result
    if not progress.done:
        return reasons.NOT_SLICED
    if result.failure:
        return None
    if progress.control.ending is Ending.OUT_OF_MEMORY:
        return Reason(
            kind=Obstacle.MEMORY, text=f"even the control needs more than {progress.here.budget / GIB:.1f} GiB"
        )
    full_disk = [attempt for attempt in progress.checks.values() if attempt.ending is Ending.OUT_OF_DISK]
    for attempt in (progress.control, *full_disk):
        if attempt.failure:
            return reasons.of_ending(attempt.ending, attempt.failure.message)
    has_just_passed = result.has_verdict and result.evidence in progress.checks.values()
    is_content = has_just_passed and (
        job.effort is not Effort.THOROUGH or result.evidence.checked is not Checked.WINDOWS
    )
    if progress.fits_elsewhere and not is_content:
        return reasons.SMALL_WORKER
    if result.symptom and (way := _settling(job, result.symptom)) and progress.had_no_room(way):
        return _lack_of_memory(progress)
    if late := [attempt.estimate or 0 for attempt in progress.checks.values() if attempt.ending in _LATE]:
        return reasons.no_time_for(max(late) if result.suspect else min(late))
    return reasons.NOT_SLICED if _wants_slices(job) and not result.suspect else _lack_of_memory(progress)


def next_step(job: Job, done: Done, here: Circumstances) -> Step | Stop:
    progress = _Progress(job, done, here)
    return next((step for step in _course(progress) if step not in done), None) or Stop(_obstacle(progress))
