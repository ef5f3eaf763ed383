"""Faults of a library that have been confirmed, and so do not turn a run red: the rules, and known-failure files."""

from __future__ import annotations

import re
import textwrap
from collections import defaultdict
from collections.abc import Iterable
from functools import cache, cached_property
from pathlib import Path
from typing import Annotated, Any, Final, Literal

from packaging.version import InvalidVersion, Version
from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, field_validator, model_validator

from largetensor import rules
from largetensor.archive import matching
from largetensor.archive.predictions import Predictions
from largetensor.model import libraries
from largetensor.model.attempts import Checked, Failure, Kind, with_plain_key
from largetensor.model.errors import suggestion, validated
from largetensor.model.evidence import Listing
from largetensor.model.parameters import Count, Parameters
from largetensor.model.results import MODEL_FAMILY, Precedent, Result, Status
from largetensor.model.runs import Header
from largetensor.model.scale import CONTROL
from largetensor.model.sizes import as_typed, parse_count
from largetensor.model.yaml_files import read_mapping
from largetensor.rules import Rule

ANY_SIZE: Final = "any_size"
ANY_VERSION = "*"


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


def first_words(message: str) -> str:
    return textwrap.shorten(re.sub(r'^File ".*?", line \d+ ', "", message), 80, placeholder="")


def keys_for(result: Result) -> dict[str, Any]:
    """The keys of an entry that covers this failure, and the same one under another seed, but not a worse one."""
    failure, seen = result.failure, result.evidence
    assert failure
    size = seen.reach
    keys: dict[str, Any] = {"dtype": seen.dtype, "kinds": [failure.kind.value]}
    keys["from_size"] = ANY_SIZE if result.control == "fail" and size < CONTROL // 8 else as_typed(size)
    if seen.checked is Checked.STATISTICAL and matching.is_rare(result):
        keys["by_chance"] = True
    elif failure.kind is Kind.IMPRECISE:
        keys["off_by"] = failure.off_by
    elif failure.index is not None and failure.elements is not None:
        if seen.checked is not Checked.WINDOWS:  # its true start may lie between two of them
            keys["wrong_from"] = {as_typed(seen.elements): failure.index}
        keys["wrong_share"] = matching.wrong_share(result)
    elif failure.kind not in (Kind.CRASH, Kind.TIMEOUT):
        keys["says"] = first_words(failure.message)
    keys["instructions"] = result.instructions
    return {key: value for key, value in keys.items() if value is not None}


class _Entry(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", coerce_numbers_to_str=True)

    #: A file has it under the name of the library.
    version: Annotated[str, AfterValidator(_version)]
    kinds: tuple[Kind, ...]
    #: A key of the file's `causes`.
    cause: str | None = None
    happens: str = ""
    #: How the plain library confirmed it, or why it could not.
    reproduced: str = ""

    @model_validator(mode="before")
    @classmethod
    def _as_it_is_read(cls, stored: Any) -> Any:
        own = libraries.current().name
        if isinstance(stored, dict) and not {own, "version"} & stored.keys():
            raise ValueError(f'an entry needs `{own}`, with a version or "{ANY_VERSION}"')
        return with_plain_key(stored, "version")

    def is_for(self, version: str) -> bool:
        return self.version == ANY_VERSION or _release(self.version) == _release(version)


class KnownFailure(_Entry):
    case: str
    dtype: str
    #: The fewest elements at which it was seen to fail.
    from_size: Annotated[int | Literal["any_size"], BeforeValidator(lambda v: v if v == ANY_SIZE else parse_count(v))]
    #: Words of the error, or of the failed assert.
    says: Annotated[tuple[str, ...], BeforeValidator(lambda v: [v] if isinstance(v, str) else v)] = ()
    #: The first wrong index, by the size of the case.
    wrong_from: dict[Count, Annotated[int, BeforeValidator(_position)]] = {}
    #: The share of the output's elements that are wrong, and how far off an imprecise answer is.
    wrong_share: float | None = None
    off_by: float | None = None
    #: The instruction set with which it was seen. A pass with another one is no fix.
    instructions: str | None = None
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

    def _starts_as_listed(self, failure: Failure, result: Result) -> bool:
        seen, index, slack = result.evidence, failure.index or 0, matching.slack(failure)
        if starts := [start for size, start in self.wrong_from.items() if matching.is_about(seen.elements, size)]:
            is_hidden = seen.checked in matching.IN_PART  # its true start may lie between two windows
            return any(-slack <= index - start and (is_hidden or index - start <= slack) for start in starts)
        if not self.wrong_from:
            return True
        # In a larger tensor it may start later, but no sooner. In a smaller one, no sooner in proportion.
        smaller = [size for size in self.wrong_from if size < seen.elements]
        size = max(smaller) if smaller else min(self.wrong_from)
        return index >= self.wrong_from[size] * min(1, seen.elements / size) * 31 / 32 - 64

    def _fails_this_way(self, failure: Failure, result: Result) -> bool:
        if failure.kind in (Kind.CRASH, Kind.TIMEOUT):
            return True
        if failure.kind is Kind.IMPRECISE:
            return self.off_by is None or (failure.off_by or 0) <= matching.LEEWAY * self.off_by
        if failure.index is None or failure.elements is None:
            return matching.says_one_of(failure, self.says)
        return self._starts_as_listed(failure, result) and not matching.spoils_more(result, self.wrong_share)

    def covers(self, result: Result) -> bool:
        failure = result.failure
        if not failure or failure.ours or failure.kind not in self.kinds or not self.applies_to(result):
            return False
        return matching.is_rare(result) if self.by_chance else self._fails_this_way(failure, result)

    def is_disproved_by(self, result: Result) -> bool:
        """A pass on windows or slices is no fix."""
        is_alike = None in (self.instructions, result.instructions) or self.instructions == result.instructions
        return (
            matching.passed_in_full(result)
            and is_alike
            and self.applies_to(result)
            and not (self.by_chance or self.undefined)
        )

    def is_untested_by(self, result: Result) -> bool:
        """Whether the case as it was asked for would fail, for all that this result shows."""
        seen = result.evidence
        asked = seen.dtype if seen.checked is Checked.ASSERTS else result.asked.dtype  # an inline check picks its own
        in_this_dtype = self.dtype == asked or not result.has_verdict
        if matching.passed_in_full(result) and self.applies_to(result) and not (self.by_chance or self.undefined):
            return False  # with another instruction set
        return in_this_dtype and result.status is not Status.FAIL and self.reaches(result.asked.elements)


class ProcessorFault(_Entry):
    """A fault that comes on one kind of processor, in any case of some operators."""

    processor: str
    #: The environment variable that takes the faulty code out of the way.
    unless_set: str
    #: The values of that variable which bring the faulty code in, on any processor.
    brought_in_by: tuple[str, ...] = ()
    operators: tuple[str, ...]
    #: Whether it has been seen to come every time in a large tensor, and not in its control.
    recurs: bool = False

    def _is_met_in(self, run: Header) -> bool:
        if self.unless_set in run.switches:
            return run.switches[self.unless_set].lower() in (value.lower() for value in self.brought_in_by)
        return run.machine.get("processor") == self.processor

    def covers(self, result: Result, run: Header) -> bool:
        if result.host or not (result.failure and self._is_met_in(run)):
            return False
        # Otherwise, a crash that needs a large tensor and comes every time is taken for a fault of size.
        is_fitful = result.control == "fail" or result.failure.recurred is False
        return result.op in self.operators and result.failure.kind in self.kinds and (is_fitful or self.recurs)


def _as_an_entry(result: Result, rule: Rule) -> KnownFailure:
    return KnownFailure(
        case=result.id,
        dtype=result.evidence.dtype,
        version=libraries.current().version,
        kinds=tuple(map(Kind, rule.kinds_in(result.direction))),
        cause=rule.name,
        from_size=ANY_SIZE if rule.at_any_size else result.evidence.reach,
        says=rule.says,
        by_chance=rule.by_chance,
        undefined=rule.undefined,
    )


def _rule_name(name: str) -> str:
    if not rules.named(name):
        raise ValueError(f"no rule is named {name!r}{suggestion(name, [rule.name for rule in rules.every_rule()])}")
    return name


Excuse = KnownFailure | Predictions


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
    #: Whatever a rule predicts is known too. The shipped file says so.
    rules: bool = False
    #: The file adds to the shipped list, and does not take its place.
    extends: Literal["shipped"] | None = None
    #: The rules whose faults this build has had mended. They, and the shipped entries with these causes, are left out.
    fixed: Annotated[list[Annotated[str, AfterValidator(_rule_name)]], BeforeValidator(lambda names: names or [])] = []
    causes: Annotated[dict[str, Cause], BeforeValidator(lambda causes: causes or {})] = {}
    processors: Annotated[list[ProcessorFault], BeforeValidator(lambda faults: faults or [])] = []
    failures: Annotated[list[KnownFailure], BeforeValidator(_one_for_each_case)] = []

    @model_validator(mode="after")
    def _with_the_causes_of_the_rules(self) -> KnownFailures:
        for rule in rules.every_rule() if self.rules else ():
            self.causes.setdefault(rule.name, Cause(source=rule.source, why=rule.why))
        return self

    @classmethod
    def read(cls, path: Path) -> KnownFailures:
        return validated(cls, read_mapping(path), f"{path}: ")

    @classmethod
    def of(cls, parameters: Parameters) -> KnownFailures:
        path = parameters.known_failures
        return cls.read(Path(path).expanduser()).whole() if path else cls.shipped()

    def whole(self) -> KnownFailures:
        """With the list that it extends."""
        if not self.extends:
            return self
        shipped = self.shipped()
        return KnownFailures.model_construct(
            rules=shipped.rules,
            fixed=self.fixed,
            causes=shipped.causes | self.causes,
            processors=[*self.processors, *shipped.processors],
            failures=[*self.failures, *(entry for entry in shipped.failures if entry.cause not in self.fixed)],
        )

    @classmethod
    def shipped(cls) -> KnownFailures:
        return cls._read_once(libraries.current().known_failures)

    @classmethod
    @cache
    def _read_once(cls, path: Path) -> KnownFailures:
        return cls.read(path)

    @cached_property
    def by_case(self) -> dict[str, list[KnownFailure]]:
        grouped = defaultdict(list)
        for entry in self.failures:
            grouped[entry.case].append(entry)
        return dict(grouped)

    def entries(self, case_id: str, run: Header) -> tuple[KnownFailure, ...]:
        return tuple(entry for entry in self.by_case.get(case_id, []) if entry.is_for(run.version))

    def predicts_for(self, version: str) -> bool:
        return self.rules and _release(version) == _release(libraries.current().version)

    @cached_property
    def _predictions(self) -> Predictions:
        return Predictions(tuple(self.fixed))

    def expected(
        self, case_id: str, direction: str, met: Iterable[str], version: str, instructions: str | None = None
    ) -> list[Rule]:
        """Of the rules that a case meets, by name, those by which it counts as broken until a run shows otherwise."""
        return self._predictions.expected(case_id, direction, met, instructions) if self.predicts_for(version) else []

    def excuses(self, case_id: str, run: Header) -> tuple[Excuse, ...]:
        """All that may cover a failure of the case, in a form that is small enough to send to a worker."""
        return (*self.entries(case_id, run), *([self._predictions] if self.predicts_for(run.version) else []))

    def covering(self, result: Result, run: Header) -> KnownFailure | ProcessorFault | None:
        if self.predicts_for(run.version) and (rule := self._predictions.covering(result)):
            return _as_an_entry(result, rule)
        own = next((entry for entry in self.entries(result.id, run) if entry.covers(result)), None)
        faults = (fault for fault in self.processors if fault.is_for(run.version))
        return own or next((fault for fault in faults if fault.covers(result, run)), None)

    def like(self, result: Result) -> KnownFailure | None:
        """An entry for any version that fails as this result does."""
        if self.rules and (rule := self._predictions.covering(result)):
            return _as_an_entry(result, rule)
        return next((entry for entry in self.by_case.get(result.id, []) if entry.covers(result)), None)

    def cause_of(self, result: Result) -> str | None:
        """Also for a result of an earlier release, which did not store it."""
        entry = None if result.cause else self.like(result)
        return entry.cause if entry else result.cause

    def precedent(self, result: Result) -> Precedent | None:
        if not (entry := self.like(result)):
            return None
        cause = self.causes.get(entry.cause or "")
        return Precedent(version=entry.version, **cause.model_dump() if cause else {})

    def _listing(self, result: Result, run: Header) -> tuple[Listing | None, str | None]:
        """And the cause."""
        if covering := self.covering(result, run):
            return Listing.KNOWN, covering.cause
        entries, predicts = self.entries(result.id, run), self.predicts_for(run.version)
        if predicts and (rule := self._predictions.disproved_by(result)):
            return Listing.FIXED, rule.name
        if entry := next((entry for entry in entries if entry.is_disproved_by(result)), None):
            return Listing.FIXED, entry.cause
        if predicts and (rule := self._predictions.untested_by(result)):
            return Listing.UNTESTED, rule.name
        if entry := next((entry for entry in entries if entry.is_untested_by(result)), None):
            return Listing.UNTESTED, entry.cause
        return None, None

    def marked(self, result: Result, run: Header) -> Result:
        """The result with what this list says of it. Nothing excuses a layer of a model."""
        if result.family == MODEL_FAMILY:
            return result
        listing, cause = self._listing(result, run)
        is_new = result.failure and listing is not Listing.KNOWN
        return result.but(listing=listing, cause=cause, precedent=self.shipped().precedent(result) if is_new else None)
