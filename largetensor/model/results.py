"""A case's result: its attempts, and all that follows from them. Nothing else decides a status or a grade."""

from __future__ import annotations

from collections.abc import Callable
from datetime import datetime
from typing import Any, Literal

from pydantic import AwareDatetime, field_serializer, model_serializer, model_validator

from largetensor.model import libraries, symptoms
from largetensor.model.attempts import Attempt, ByLibrary, Checked, Ending, Failure, Kind, Role, Stored, Word
from largetensor.model.evidence import Evidence, Grade, Listing
from largetensor.model.reasons import Reason
from largetensor.model.scale import CONTROL
from largetensor.model.sizes import LIMITS

#: The families of a user's own checks, and of the layers of a user's model.
OWN_FAMILY, MODEL_FAMILY = "own", "model"
#: What results.json shows of the attempt that decides a case, and of the case as a whole.
_OF_THE_EVIDENCE = ("dtype", "elements", "extent", "reduced", "checked", "share", "call", "op_seconds", "peak_gib")
_OF_ITS_MEMORY = ("output_gib", "logical_gib", "idle_gib", "trace")
_OF_ITS_VERDICT = ("status", "grade", "suspect", "reason", "pending", "hurried", "control", "known", "fixed")
_DERIVED = (*_OF_ITS_VERDICT, "plan_gib", "rank")
_GROWN = (Role.GROWING, Ending.PASSED)
_SOUND_SLICES = (Role.SLICES_UNDER_LIMIT, Ending.PASSED)


Direction = Literal["forward", "backward"]


def own_answer() -> str:
    """The `reference` of a case whose expected values are the library's own for a short batch."""
    return f"{libraries.current().title} at small size"


class Status(Word):
    PASS = "pass"
    FAIL = "fail"
    NOT_RUN = "not_run"


class Asked(Stored):
    dtype: str
    elements: int
    rank: int | None = None


class Fingerprint(Stored):
    """Evidence counts only where both match."""

    library: str
    check: str


class Precedent(ByLibrary):
    """An entry of the shipped known-failure file that would cover a failure, were it for this build."""

    stored_by_library = "version"

    version: str
    source: str | None = None
    why: str | None = None


class Result(Stored):
    id: str
    op: str
    family: str
    direction: Direction
    layout: str | None = None
    asked: Asked
    attempts: list[Attempt] = []
    #: Why no attempt gave a verdict.
    obstacle: Reason | None = None
    listing: Listing | None = None
    #: The names of the rules that the case meets as it was asked for.
    predicted: list[str] = []
    #: The rule, or the cause in a known-failure file, that `listing` speaks of.
    cause: str | None = None
    #: It is a suspect, and the maps did not have it as one, nor as broken.
    newly_suspect: bool = False
    precedent: Precedent | None = None
    #: Where the expected values come from.
    reference: str | None = None
    seconds: float = 0.0
    budget_gib: float | None = None
    #: The cluster worker that ran it.
    host: str | None = None
    #: The run's, unless the case failed under another in the archive's last verdict on it.
    seed: int | None = None
    #: The widest instruction set that oneDNN could use, such as AVX2. Earlier releases did not store it.
    instructions: str | None = None
    #: The first release stored neither of these.
    fingerprint: Fingerprint | None = None
    date: AwareDatetime | None = None
    #: The archive's last evidence for the case when it ran.
    before: Evidence | None = None

    @model_validator(mode="before")
    @classmethod
    def _without_derived_fields(cls, stored: Any) -> Any:
        if not isinstance(stored, dict) or "status" not in stored:
            return stored
        derived = {*_OF_THE_EVIDENCE, *_OF_ITS_MEMORY, *_DERIVED, "failure"}
        return {name: value for name, value in stored.items() if name not in derived}

    @field_serializer("attempts")
    def _briefly(self, attempts: list[Attempt]) -> list[dict[str, Any]]:
        return [attempt.model_dump(mode="json", exclude_defaults=True) for attempt in attempts]

    @field_serializer("before")
    def _as_the_map_has_it(self, before: Evidence | None) -> dict[str, Any] | None:
        return before.brief() if before else None

    @model_serializer(mode="wrap")
    def _with_derived_fields(self, dump: Callable[[Result], dict[str, Any]]) -> dict[str, Any]:
        """Scripts that read results.json should not have to work these out."""
        evidence, own = self.evidence, dump(self)
        fields = {name: own.pop(name) for name in ("id", "op", "family", "direction")}
        fields |= {name: getattr(self, name) for name in _DERIVED}
        fields |= {name: getattr(evidence, name) for name in (*_OF_THE_EVIDENCE, *_OF_ITS_MEMORY)}
        return fields | {"failure": self.failure and self.failure.model_dump(mode="json")} | own

    @property
    def _decisive(self) -> Attempt | None:
        """The first failure, whatever came after it. Without one, the last check that passed, if no symptom is open."""
        passed = None
        for attempt in self.attempts:
            if attempt.ending is Ending.FAILED:
                return attempt
            if attempt.ending is Ending.PASSED and attempt.role is Role.CHECK:
                passed = attempt
        return None if passed and symptoms.still_open(self.attempts) else passed

    @property
    def symptom(self) -> Attempt | None:
        """What went wrong, and has been neither confirmed by a failure nor cleared by a pass."""
        return None if self.has_verdict else symptoms.still_open(self.attempts)

    @property
    def suspect(self) -> bool:
        return self.symptom is not None

    @property
    def is_new_suspect(self) -> bool:
        """It turns its run red, unless it is listed as broken."""
        return self.newly_suspect and self.listing is not Listing.UNTESTED and self.suspect

    @property
    def evidence(self) -> Attempt:
        """The attempt that decides the case. If there is none, the one that was asked for, with nothing measured."""
        asked = self.asked
        return self._decisive or Attempt(
            role=Role.CHECK, ending=Ending.TOO_LARGE, dtype=asked.dtype, elements=asked.elements
        )

    @property
    def status(self) -> Status:
        if not (decisive := self._decisive):
            return Status.NOT_RUN
        return Status.FAIL if decisive.ending is Ending.FAILED else Status.PASS

    @property
    def grade(self) -> Grade:
        return Grade.BROKEN if self.listing is Listing.UNTESTED else self._grade_of_what_ran

    @property
    def _grade_of_what_ran(self) -> Grade:
        if not (seen := self._decisive):
            return Grade.UNKNOWN
        if seen.ending is Ending.FAILED:
            return Grade.BROKEN
        every_element = seen.checked in (Checked.COMPLETE, Checked.STATISTICAL)
        at_size = not seen.reduced and (not seen.extent or seen.elements > LIMITS[1])
        return Grade.FULL if every_element and at_size else Grade.SPOT

    def _fails(self, role: Role) -> bool | None:
        judged = (attempt for attempt in self.attempts if attempt.role is role and attempt.is_judged)
        return next((attempt.ending is Ending.FAILED for attempt in judged), None)

    @property
    def failure(self) -> Failure | None:
        decisive = self._decisive
        if not (decisive and decisive.failure):
            return None
        failure = decisive.failure
        at_full_size = next((each.failure for each in self.attempts if each.role is Role.FULL_SIZE), None)
        if at_full_size and at_full_size.kind is Kind.IMPRECISE:
            failure = failure.but(message=f"{failure.message}. At the full size, {at_full_size.message}")
        return failure.but(recurred=self._fails(Role.REPEAT), under_limit=self._fails(Role.UNDER_LIMIT))

    @property
    def control(self) -> Literal["pass", "fail"] | None:
        if not (decisive := self._decisive):
            return None
        return "fail" if decisive.role is Role.CONTROL else "pass"

    @property
    def rank(self) -> int | None:
        """That of its largest tensor."""
        return next((attempt.rank for attempt in reversed(self.attempts) if attempt.rank), self.asked.rank)

    @property
    def is_refused(self) -> bool:
        return bool(self.obstacle and self.obstacle.kind.is_refusal)

    @property
    def reason(self) -> str | None:
        text = self.obstacle.text if self.obstacle else None
        if symptom := self.symptom:
            return f"suspect, {symptoms.in_words(symptom)}" + (f"; not settled: {text}" if text else "")
        return text

    @property
    def pending(self) -> bool:
        """It was not run for a passing reason, such as time, so `--resume` takes it up."""
        return bool(self.obstacle and self.obstacle.will_pass)

    @property
    def was_late(self) -> bool:
        """An ordinary check was put off, or cut off, for the time that it takes."""
        return any(attempt.ending in (Ending.TOO_SLOW, Ending.OUT_OF_TIME) for attempt in self._checks)

    @property
    def hurried(self) -> bool:
        """Time, not memory, kept it from a larger size, so `--resume` takes it up."""
        return self.was_late and self.has_verdict and self.evidence.checked is not Checked.SLICES

    @property
    def _checks(self) -> list[Attempt]:
        return [attempt for attempt in self.attempts if attempt.role is Role.CHECK]

    @property
    def sliced(self) -> Attempt | None:
        """As a sweep slices it."""
        return next((attempt for attempt in self.attempts if attempt.is_on_slices and not attempt.patient), None)

    @property
    def lasting(self) -> tuple[Attempt, ...]:
        """What a later sitting starts from: how slices and growing went, and each symptom with what has cleared it."""
        places = (place for place, attempt in enumerate(self.attempts) if attempt.symptom)
        cleared_by = [symptoms.clearing(self.attempts, place) for place in places]
        return tuple(
            each
            for each in self.attempts
            if each.is_on_slices
            or each.symptom
            or each in cleared_by
            or (each.role, each.ending) in (_GROWN, _SOUND_SLICES)
        )

    @property
    def has_sound_slices(self) -> bool:
        """They have passed just under 2^31 elements."""
        return any((each.role, each.ending) == _SOUND_SLICES for each in self.attempts)

    @property
    def is_exhausted(self) -> bool:
        """An ordinary check has gone as far as the memory allowed."""
        if self.pending or self.was_late:
            return False
        return self.status is not Status.PASS or any(each.checked is not Checked.SLICES for each in self._checks)

    @property
    def estimate(self) -> float | None:
        """The seconds that an ordinary check at the size asked for is expected to take."""
        if self.has_verdict and self.is_exhausted:
            return self.seconds
        estimates = [attempt.estimate for attempt in self._checks if attempt.estimate]
        grown = [each for each in self.attempts if (each.role, each.ending) == _GROWN and each.elements]
        if grown and not estimates:  # a sum of ordinary values has had no slices to give one
            return round(grown[-1].op_seconds * self.asked.elements / grown[-1].elements, 2)
        return max(estimates, default=None)

    @property
    def plan_gib(self) -> float | None:
        """The memory that was planned for it, or without a verdict, the least that any plan needed."""
        if decisive := self._decisive:
            return decisive.plan_gib
        return min((attempt.plan_gib for attempt in self._checks if attempt.plan_gib), default=None)

    @property
    def known(self) -> bool:
        return self.listing is Listing.KNOWN

    @property
    def fixed(self) -> bool:
        return self.listing is Listing.FIXED

    @property
    def is_new_failure(self) -> bool:
        return self.status is Status.FAIL and not self.known

    @property
    def has_verdict(self) -> bool:
        return self._decisive is not None

    @property
    def judges_size(self) -> bool:
        """It has a verdict past 2^31 elements, and its control passed."""
        return self.control == "pass" and self.evidence.elements > LIMITS[0]

    @property
    def _signature_on_slices(self) -> str | None:
        """Of its symptom there, unless the slices under the limit have explained it."""
        sliced = self.sliced
        if not (sliced and sliced.symptom and sliced.failure):
            return None
        is_explained = any(symptoms.explains(each, sliced) for each in self.attempts)
        return None if is_explained else symptoms.signature(sliced.failure)

    def as_evidence(self, run: str, started: datetime) -> Evidence:
        symptom, date = self.symptom, self.date or started
        seen, failure = symptom or self.evidence, symptom.failure if symptom else self.failure
        sliced = self.sliced
        return Evidence(
            run=run,
            date=date,
            check=self.fingerprint.check if self.fingerprint else "",
            instructions=self.instructions,
            grade=self._grade_of_what_ran,
            reference=self.reference if self.reference not in (None, "NumPy") else None,
            listing=self.listing,
            cause=self.cause,
            suspect=bool(symptom),
            passed_on_slices=bool(sliced and sliced.ending is Ending.PASSED and seen is not sliced),
            symptom=self._signature_on_slices,
            dtype=seen.dtype,
            elements=seen.elements,
            extent=seen.extent,
            reduced=seen.reduced,
            checked=seen.checked,
            patient=seen.patient,
            share=seen.share if seen.checked in (Checked.WINDOWS, Checked.SLICES) else None,
            kind=failure.kind if failure else None,
            at_any_size=self.control == "fail" and seen.elements < CONTROL // 8,  # the smaller of the two controls
            text=failure.message if failure else (self.reason or "")[:160],
            index=failure.index if symptom and failure else None,
            call=seen.call if failure else None,
            seed=self.seed if failure else None,
            obstacle=self.obstacle.kind if self.obstacle else None,
            peak_gib=seen.peak_gib,
            op_seconds=seen.op_seconds,
            estimate=self.estimate,
            tried=date if self.is_exhausted else None,
            since=(run, date) if self.failure else None,
        )
