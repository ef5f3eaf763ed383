"""The known-failure file: faults of MXNet that have been confirmed, and so do not turn a run red."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated, Literal

from pydantic import BaseModel, BeforeValidator, ConfigDict, field_validator

from largetensor.model import shipped_files
from largetensor.model.attempts import Checked, Kind
from largetensor.model.errors import validated
from largetensor.model.parameters import Parameters
from largetensor.model.results import Listing, Result, Status
from largetensor.model.sizes import parse_count
from largetensor.model.yaml_files import read_mapping

ANY_SIZE = "any_size"
#: A fault that needs a rare draw spoils no more than one element in this many.
_RARE = 2**24


class KnownFailure(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", coerce_numbers_to_str=True)

    case: str
    dtype: str
    mxnet: str
    kinds: tuple[Kind, ...]
    #: The fewest elements at which it was seen to fail.
    from_size: Annotated[int | Literal["any_size"], BeforeValidator(lambda v: v if v == ANY_SIZE else parse_count(v))]
    #: It needs a rare random draw, so another seed or size may pass with the fault still there.
    by_chance: bool = False
    call: str = ""
    happens: str = ""
    #: How plain MXNet confirmed it, or why it could not.
    reproduced: str = ""
    #: A key of the file's `causes`.
    cause: str | None = None

    @field_validator("case")
    @classmethod
    def _names_one_case(cls, case: str) -> str:
        if "*" in case:
            raise ValueError(f"{case} has a wildcard, but an entry names one case")
        return case

    def reaches(self, elements: int) -> bool:
        return isinstance(self.from_size, str) or elements >= self.from_size

    def applies_to(self, result: Result) -> bool:
        seen = result.evidence
        return (self.case, self.dtype) == (result.id, seen.dtype) and self.reaches(seen.extent or seen.elements)

    def covers(self, result: Result) -> bool:
        if not (result.failure and self.applies_to(result) and result.failure.kind in self.kinds):
            return False
        return not self.by_chance or 0 < (result.failure.count or 0) <= result.evidence.elements / _RARE

    def is_disproved_by(self, result: Result) -> bool:
        """A pass on windows alone is no fix."""
        passed = result.status is Status.PASS and result.evidence.checked is not Checked.WINDOWS
        return passed and self.applies_to(result) and not self.by_chance

    def is_untested_by(self, result: Result) -> bool:
        """Whether the case as it was asked for would fail, for all that this result shows."""
        in_this_dtype = self.dtype == result.asked.dtype or not result.has_verdict
        return in_this_dtype and result.status is not Status.FAIL and self.reaches(result.asked.elements)


class Cause(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    source: str
    why: str


class KnownFailures(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    format: Literal[1] = 1
    causes: dict[str, Cause] = {}
    failures: Annotated[list[KnownFailure], BeforeValidator(lambda entries: entries or [])] = []

    @classmethod
    def read(cls, path: Path) -> KnownFailures:
        return validated(cls, read_mapping(path), f"{path}: ")

    @classmethod
    def of(cls, parameters: Parameters) -> KnownFailures:
        return cls.read(Path(parameters.known_failures or shipped_files.KNOWN_FAILURES).expanduser())

    def entries(self, case_id: str, version: str) -> tuple[KnownFailure, ...]:
        return tuple(entry for entry in self.failures if entry.case == case_id and entry.mxnet == version)

    def marked(self, result: Result, version: str) -> Result:
        """The result with what this file says of it."""
        entries, listing = self.entries(result.id, version), None
        if any(entry.covers(result) for entry in entries):
            listing = Listing.KNOWN
        elif any(entry.is_disproved_by(result) for entry in entries):
            listing = Listing.FIXED
        elif any(entry.is_untested_by(result) for entry in entries):
            listing = Listing.UNTESTED
        return result.but(listing=listing)
