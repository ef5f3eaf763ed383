"""What is remembered of a result once its run is gone: enough to answer for a case, and to see what has changed."""

from __future__ import annotations

from typing import Any

from pydantic import AwareDatetime

from largetensor.model.attempts import Attempt, Checked, Ending, Failure, Kind, Role, Stored, Word
from largetensor.model.reasons import Obstacle


class Grade(Word):
    FULL = "checked in full"
    SPOT = "spot-checked"
    BROKEN = "broken"
    UNKNOWN = "unknown"


class Listing(Word):
    """What the known-failure file says of a result."""

    #: It failed as the file says.
    KNOWN = "known"
    #: It passed where the file says that it fails.
    FIXED = "fixed"
    #: The file says that it fails, and nothing that ran here can tell.
    UNTESTED = "untested"


class Evidence(Stored):
    run: str
    date: AwareDatetime
    #: The fingerprint of the check. The first release stored none.
    check: str = ""
    instructions: str | None = None
    #: Set where the expected values were the library's own for a short batch.
    reference: str | None = None
    #: From what ran alone, whatever the known-failure file says.
    grade: Grade
    listing: Listing | None = None
    cause: str | None = None
    #: A symptom is open. The fields from `dtype` to `seed` are then the symptom's.
    suspect: bool = False
    #: Slices have passed, before the check that this tells of.
    passed_on_slices: bool = False
    #: The signature of its last symptom on slices, open or not.
    symptom: str | None = None
    dtype: str = "float32"
    elements: int
    extent: int | None = None
    reduced: bool = False
    checked: Checked | None = None
    #: Its slices had far more time and memory than a sweep gives them.
    patient: bool = False
    #: The share of the output's elements that a spot check saw.
    share: float | None = None
    kind: Kind | None = None
    #: Its smallest control failed.
    at_any_size: bool = False
    #: The failure's message, or why nothing ran.
    text: str = ""
    #: Of a symptom's wrong value.
    index: int | None = None
    #: Of a failure or a symptom.
    call: str | None = None
    seed: int | None = None
    obstacle: Obstacle | None = None
    peak_gib: float = 0
    op_seconds: float = 0
    #: The seconds that an ordinary check is expected to take.
    estimate: float | None = None
    #: When an ordinary check last came to an end, with a verdict or for lack of memory.
    tried: AwareDatetime | None = None
    #: The run and the date with which an unbroken streak of failures began.
    since: tuple[str, AwareDatetime] | None = None

    def brief(self) -> dict[str, Any]:
        return self.model_dump(mode="json", exclude_defaults=True)

    @property
    def has_verdict(self) -> bool:
        return self.grade is not Grade.UNKNOWN

    @property
    def has_failed(self) -> bool:
        return self.grade is Grade.BROKEN

    @property
    def has_passed(self) -> bool:
        return self.has_verdict and not self.has_failed

    @property
    def has_passed_on_slices(self) -> bool:
        """On those of a sweep."""
        return self.passed_on_slices or (self.has_passed and self.checked is Checked.SLICES and not self.patient)

    @property
    def is_telling(self) -> bool:
        """It says something of the operator, and not only why nothing ran."""
        return self.has_verdict or self.suspect

    def speaks_for(self, instructions: str | None) -> bool:
        """Whether a processor with this instruction set runs the same kernels, and takes the same dtypes.

        Where a release did not store the set, that is in doubt for bfloat16, which oneDNN takes only with AVX-512.
        """
        return self.instructions == instructions if self.instructions and instructions else self.dtype != "bfloat16"

    def as_symptom(self) -> Attempt:
        assert self.suspect and self.kind
        return Attempt(
            role=Role.EARLIER,
            ending=Ending.INCONCLUSIVE,
            symptom=True,
            failure=Failure(kind=self.kind, message=self.text, index=self.index),
            **self.model_dump(include={"dtype", "elements", "extent", "reduced", "checked", "call"}),
        )

    @property
    def is_news(self) -> bool:
        """It turned its run red."""
        return self.listing is Listing.FIXED or (self.has_failed and self.listing is not Listing.KNOWN)

    def is_weaker_than(self, other: Evidence) -> bool:
        """Whether this pass has looked at less than the other result did."""
        if other.has_failed and not other.speaks_for(self.instructions):
            return True
        if self.grade is Grade.FULL and other.grade is not Grade.BROKEN:
            return False
        if self.elements < other.elements or (other.has_failed and self.dtype != other.dtype):
            return True
        ranks = {Checked.SLICES: 0, Checked.WINDOWS: 1, None: 2}
        rank, others = (ranks.get(each.checked, 2) for each in (self, other))
        return rank < others or other.grade is Grade.FULL
