"""The known-failure file: faults of MXNet that have been confirmed, and so do not turn a run red."""

from __future__ import annotations

import re
from collections import defaultdict
from functools import cache, cached_property
from pathlib import Path
from typing import Annotated, Any, Literal

from packaging.version import InvalidVersion, Version
from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, field_validator

from largetensor.model import shipped_files
from largetensor.model.attempts import Checked, Failure, Kind
from largetensor.model.errors import validated
from largetensor.model.evidence import Listing
from largetensor.model.parameters import Count, Parameters
from largetensor.model.results import MODEL_FAMILY, Precedent, Result, Status
from largetensor.model.runs import Header
from largetensor.model.sizes import parse_count
from largetensor.model.yaml_files import read_mapping

ANY_SIZE, ANY_VERSION = "any_size", "*"
#: A fault that needs a rare draw spoils no more than one element in this many.
RARE = 2**24
_IN_PART = (Checked.WINDOWS, Checked.SLICES)


def _version(text: str) -> str:
    try:
        return text if text == ANY_VERSION else str(Version(text))
    except InvalidVersion:
        raise ValueError(f'{text!r} is neither a version nor "{ANY_VERSION}"') from None


@cache
def _release(version: str) -> Version | None:
    """2.0 is 2.0.0. A build that could not start has no version."""
    return None if version == "unknown" else Version(version)


def _position(value: Any) -> int:
    return 0 if str(value) == "0" else parse_count(value)


def without_numbers(text: str) -> str:
    """The sizes and values in a message change from run to run."""
    return re.sub(r"-?\d[\d,.]*(e[+-]?\d+)?", "#", " ".join(text.split()))


class _Entry(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", coerce_numbers_to_str=True)

    mxnet: Annotated[str, AfterValidator(_version)]
    kinds: tuple[Kind, ...]
    #: A key of the file's `causes`.
    cause: str | None = None
    happens: str = ""
    #: How plain MXNet confirmed it, or why it could not.
    reproduced: str = ""

    def is_for(self, version: str) -> bool:
        return self.mxnet == ANY_VERSION or _release(self.mxnet) == _release(version)


class KnownFailure(_Entry):
    case: str
    dtype: str
    #: The fewest elements at which it was seen to fail.
    from_size: Annotated[int | Literal["any_size"], BeforeValidator(lambda v: v if v == ANY_SIZE else parse_count(v))]
    #: Words of the error, or of the failed assert.
    says: Annotated[tuple[str, ...], BeforeValidator(lambda v: [v] if isinstance(v, str) else v)] = ()
    #: The first wrong index, by the size of the case.
    wrong_from: dict[Count, Annotated[int, BeforeValidator(_position)]] = {}
    #: It needs a rare random draw, so another seed or size may pass with the fault still there.
    by_chance: bool = False
    #: What it does depends on stray memory, so a pass is no fix.
    undefined: bool = False
    call: str = ""

    @field_validator("case")
    @classmethod
    def _names_one_case(cls, case: str) -> str:
        if "*" in case:
            raise ValueError(f"{case} has a wildcard, but an entry names its cases one by one")
        return case

    def reaches(self, elements: int) -> bool:
        return isinstance(self.from_size, str) or elements >= self.from_size

    def applies_to(self, result: Result) -> bool:
        seen = result.evidence
        return (self.case, self.dtype) == (result.id, seen.dtype) and self.reaches(seen.extent or seen.elements)

    def _fails_this_way(self, failure: Failure, result: Result) -> bool:
        if failure.kind in (Kind.CRASH, Kind.TIMEOUT):
            return True
        if failure.index is None or failure.elements is None:
            return not self.says or any(
                without_numbers(words) in without_numbers(failure.message) for words in self.says
            )
        seen = result.evidence
        # Where a fault starts moves with the size, and a little with the seed.
        starts = [start for size, start in self.wrong_from.items() if abs(seen.elements - size) <= size / 256]
        slack = max(failure.elements / 32, 2 if failure.elements > 64 else 64)
        is_hidden = seen.checked in _IN_PART  # its true start may lie between two windows
        return not starts or any(
            -slack <= failure.index - start and (is_hidden or failure.index - start <= slack) for start in starts
        )

    def covers(self, result: Result) -> bool:
        failure = result.failure
        if not failure or failure.ours or failure.kind not in self.kinds or not self.applies_to(result):
            return False
        if self.by_chance:
            return 0 < (failure.count or 0) <= result.evidence.elements / RARE
        return self._fails_this_way(failure, result)

    def is_disproved_by(self, result: Result) -> bool:
        """A pass on windows or slices is no fix."""
        passed = result.status is Status.PASS and result.evidence.checked not in _IN_PART
        return passed and self.applies_to(result) and not (self.by_chance or self.undefined)

    def is_untested_by(self, result: Result) -> bool:
        """Whether the case as it was asked for would fail, for all that this result shows."""
        seen = result.evidence
        asked = seen.dtype if seen.checked is Checked.ASSERTS else result.asked.dtype  # an inline check picks its own
        in_this_dtype = self.dtype == asked or not result.has_verdict
        return in_this_dtype and result.status is not Status.FAIL and self.reaches(result.asked.elements)


class ProcessorFault(_Entry):
    """A fault that comes on one kind of processor, in any case of some operators."""

    processor: str
    #: The environment variable that takes the faulty code out of the way.
    unless_set: str
    operators: tuple[str, ...]
    #: Whether it has been seen to come every time in a large tensor, and not in its control.
    recurs: bool = False

    def covers(self, result: Result, run: Header) -> bool:
        is_here = run.machine.get("processor") == self.processor and not result.host
        if not (is_here and result.failure and self.unless_set not in run.switches):
            return False
        # Otherwise, a crash that needs a large tensor and comes every time is taken for a fault of size.
        is_fitful = result.control == "fail" or result.failure.recurred is False
        return result.op in self.operators and result.failure.kind in self.kinds and (is_fitful or self.recurs)


class Cause(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    source: str
    why: str


def _one_for_each_case(entries: Any) -> Any:
    """An entry with `cases` stands for one entry for each, with any keys that the case has of its own."""
    if not isinstance(entries, list):
        return entries or []
    single = []
    for entry in entries:
        cases = entry.get("cases") if isinstance(entry, dict) and "case" not in entry else None
        if isinstance(cases, list) and all(isinstance(case, str) for case in cases):
            cases = dict.fromkeys(cases)
        if not (isinstance(cases, dict) and all(isinstance(own, dict | None) for own in cases.values())):
            single.append(entry)
            continue
        shared = {key: value for key, value in entry.items() if key != "cases"}
        single += [shared | (own or {}) | {"case": case} for case, own in cases.items()]
    return single


class KnownFailures(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", coerce_numbers_to_str=True)

    format: Annotated[Literal["1"], BeforeValidator(str)] = "1"
    causes: Annotated[dict[str, Cause], BeforeValidator(lambda causes: causes or {})] = {}
    processors: Annotated[list[ProcessorFault], BeforeValidator(lambda faults: faults or [])] = []
    failures: Annotated[list[KnownFailure], BeforeValidator(_one_for_each_case)] = []

    @classmethod
    def read(cls, path: Path) -> KnownFailures:
        return validated(cls, read_mapping(path), f"{path}: ")

    @classmethod
    def of(cls, parameters: Parameters) -> KnownFailures:
        return cls.read(Path(parameters.known_failures).expanduser()) if parameters.known_failures else cls.shipped()

    @classmethod
    @cache
    def shipped(cls) -> KnownFailures:
        return cls.read(shipped_files.KNOWN_FAILURES)

    @cached_property
    def by_case(self) -> dict[str, list[KnownFailure]]:
        grouped = defaultdict(list)
        for entry in self.failures:
            grouped[entry.case].append(entry)
        return dict(grouped)

    def entries(self, case_id: str, run: Header) -> tuple[KnownFailure, ...]:
        return tuple(entry for entry in self.by_case.get(case_id, []) if entry.is_for(run.version))

    def covering(self, result: Result, run: Header) -> KnownFailure | ProcessorFault | None:
        own = next((entry for entry in self.entries(result.id, run) if entry.covers(result)), None)
        faults = (fault for fault in self.processors if fault.is_for(run.version))
        return own or next((fault for fault in faults if fault.covers(result, run)), None)

    def like(self, result: Result) -> KnownFailure | None:
        """An entry for any version that fails as this result does."""
        return next((entry for entry in self.by_case.get(result.id, []) if entry.covers(result)), None)

    def precedent(self, result: Result) -> Precedent | None:
        if not (entry := self.like(result)):
            return None
        cause = self.causes.get(entry.cause or "")
        return Precedent(mxnet=entry.mxnet, **cause.model_dump() if cause else {})

    def marked(self, result: Result, run: Header) -> Result:
        """The result with what this file says of it. Nothing excuses a layer of a model."""
        if result.family == MODEL_FAMILY:
            return result
        entries, listing = self.entries(result.id, run), None
        if self.covering(result, run):
            listing = Listing.KNOWN
        elif any(entry.is_disproved_by(result) for entry in entries):
            listing = Listing.FIXED
        elif any(entry.is_untested_by(result) for entry in entries):
            listing = Listing.UNTESTED
        is_new = result.failure and listing is not Listing.KNOWN
        return result.but(listing=listing, precedent=self.shipped().precedent(result) if is_new else None)
