"""The known-failure file: faults of MXNet that have been confirmed, and so do not turn a run red."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated, Literal

from pydantic import BaseModel, BeforeValidator, ConfigDict, field_validator

from largetensor.results import Checked, Kind, Result, Status
from largetensor.sizes import parse_count
from largetensor.yaml_files import read_mapping, validated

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

    def applies_to(self, result: Result) -> bool:
        large_enough = isinstance(self.from_size, str) or (result.extent or result.elements) >= self.from_size
        return (self.case, self.dtype) == (result.id, result.dtype) and large_enough

    def covers(self, result: Result) -> bool:
        if not (result.failure and self.applies_to(result) and result.failure.kind in self.kinds):
            return False
        return not self.by_chance or 0 < (result.failure.count or 0) <= result.elements / _RARE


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

    def entries(self, case_id: str, version: str) -> tuple[KnownFailure, ...]:
        return tuple(entry for entry in self.failures if entry.case == case_id and entry.mxnet == version)

    def marked(self, result: Result, version: str) -> Result:
        """The result with `known` and `fixed` as this file has them. A pass on windows alone is no fix."""
        entries = self.entries(result.id, version)
        passed = result.status is Status.PASS and result.checked is not Checked.WINDOWS
        return result.but(
            known=any(entry.covers(result) for entry in entries),
            fixed=passed and any(entry.applies_to(result) and not entry.by_chance for entry in entries),
        )
