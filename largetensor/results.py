"""What is recorded about a case and a run, as results.json stores it, and the verdict that follows from it."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime
from enum import Enum
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict

from largetensor.sizes import LIMITS

FORMAT = 1
#: The `reference` of a case whose expected values are MXNet's own for a short batch.
MXNET_SMALL = "MXNet at small size"


class Word(str, Enum):
    __str__ = str.__str__


class Status(Word):
    PASS = "pass"
    FAIL = "fail"
    NOT_RUN = "not_run"


class Checked(Word):
    COMPLETE = "complete"
    STATISTICAL = "statistical"
    WINDOWS = "windows"
    ASSERTS = "asserts"


class Kind(Word):
    WRONG_VALUE = "wrong_value"
    WRONG_SHAPE = "wrong_shape"
    ERROR = "error"
    CRASH = "crash"
    TIMEOUT = "timeout"


class Stored(BaseModel):
    model_config = ConfigDict(frozen=True, extra="allow")

    def but(self, **changes: Any) -> Any:
        return self.model_copy(update=changes)


class Failure(Stored):
    kind: Kind
    message: str
    index: int | None = None
    #: Text where JSON has no such number, or where more than one value is right.
    actual: float | str | None = None
    expected: float | str | None = None
    #: How many of the output's `elements` are wrong, the last of them, and how many in each of 64 stretches.
    count: int | None = None
    elements: int | None = None
    last: int | None = None
    stretches: list[int] | None = None
    cause: str | None = None
    #: Whether it failed again in a fresh worker, and whether it also fails under 2^31. Null if not tried.
    recurred: bool | None = None
    under_limit: bool | None = None


class Result(Stored):
    id: str
    op: str
    family: str
    dtype: str
    direction: Literal["forward", "backward"]
    elements: int
    status: Status
    reason: str | None = None
    checked: Checked | None = None
    known: bool = False
    control: Literal["pass", "fail"] | None = None
    failure: Failure | None = None
    seconds: float = 0.0
    op_seconds: float = 0.0
    peak_gib: float = 0.0
    #: It passes although the known-failure file lists it.
    fixed: bool = False
    #: It was not run for a passing reason, such as time, so `--resume` takes it up.
    pending: bool = False
    #: It ran at a smaller size or in a smaller dtype than was asked for.
    reduced: bool = False
    #: Time, not memory, kept it from a larger size, so `--resume` takes it up.
    hurried: bool = False
    layout: str | None = None
    #: The size of the layout, where only arguments reach that far and every tensor is smaller.
    extent: int | None = None
    call: str | None = None
    #: The share of the output's elements that were checked.
    share: float | None = None
    #: Where the expected values come from.
    reference: str | None = None
    plan_gib: float | None = None
    output_gib: float | None = None
    logical_gib: float | None = None
    budget_gib: float | None = None
    #: Warm pages kept for later cases. They count against the budget, but not in `peak_gib` or `trace`.
    idle_gib: float | None = None
    #: The worker's real memory in GiB, at even steps through the case.
    trace: list[float] = []
    #: The cluster worker that ran it.
    host: str | None = None

    @property
    def is_new_failure(self) -> bool:
        return self.status is Status.FAIL and not self.known

    @property
    def has_verdict(self) -> bool:
        return self.status is not Status.NOT_RUN

    @property
    def judges_size(self) -> bool:
        """It has a verdict past 2^31 elements, and its control passed."""
        return self.has_verdict and self.control == "pass" and self.elements > LIMITS[0]


class Registered(Stored):
    """One forward operator of the build's registry."""

    name: str
    #: A case that reaches its kernel, and whether that case has a verdict past 2^31 elements.
    case: str | None = None
    judged: bool = False
    #: Why no case can reach it.
    reason: str | None = None


class Header(Stored):
    id: str
    started: datetime
    parameters: dict[str, Any]
    planned: list[str] = []
    mxnet: dict[str, Any] = {}
    machine: dict[str, Any] = {}
    finished: datetime | None = None
    #: Why there is no verdict, if there is none.
    halted: str | None = None
    #: Empty unless the run has every family in it.
    census: list[Registered] = []

    @property
    def is_small(self) -> bool:
        return self.parameters["size"] <= LIMITS[0]


@dataclass(frozen=True)
class Verdict:
    """True when green, so that `assert verdict, verdict` reads and fails well."""

    verified: int
    known: int
    not_run: int
    new_failures: tuple[str, ...]
    fixed: tuple[str, ...]
    #: Why there is no verdict, if there is none.
    halted: str | None = None

    @classmethod
    def of(cls, results: Iterable[Result], halted: str | None = None) -> Verdict:
        cases = list(results)
        return cls(
            verified=sum(case.status is Status.PASS for case in cases),
            known=sum(case.known for case in cases),
            not_run=sum(case.status is Status.NOT_RUN for case in cases),
            new_failures=tuple(case.id for case in cases if case.is_new_failure),
            fixed=tuple(case.id for case in cases if case.fixed),
            halted=halted,
        )

    @property
    def exit_code(self) -> int:
        return 3 if self.halted else 1 if self.new_failures or self.fixed else 0

    @property
    def word(self) -> str:
        return {0: "Green", 1: "Red", 3: "No verdict"}[self.exit_code]

    @property
    def counts(self) -> str:
        return f"{self.verified:,} verified, {self.known:,} known broken, {self.not_run:,} not run"

    @property
    def why(self) -> str:
        new, fixed = len(self.new_failures), len(self.fixed)
        reasons = [
            self.halted,
            new and f"{new} new failure{'s' * (new > 1)}",
            fixed and f"{fixed} known failure{'s now pass' if fixed > 1 else ' now passes'}",
        ]
        return "; ".join(reason for reason in reasons if reason)

    def __bool__(self) -> bool:
        return self.exit_code == 0

    def __str__(self) -> str:
        return f"{self.word}{f' ({self.why})' if self.why else ''}: {self.counts}"


class Results(Stored):
    """The contents of results.json."""

    format: Literal[1] = 1
    run: Header
    cases: list[Result]

    @property
    def verdict(self) -> Verdict:
        missing = set(self.run.planned) - {case.id for case in self.cases}
        halted = self.run.halted
        if not halted and (missing or not self.run.finished):
            halted = f"the run was cut short, with {len(missing):,} of its cases to go"
        if not halted and not any(case.has_verdict for case in self.cases):
            halted = "no case ran"
        return Verdict.of(self.cases, halted)
