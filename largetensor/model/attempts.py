"""One try at a case: how large it was, how much of it was checked, and what happened."""

from __future__ import annotations

from collections.abc import Callable
from enum import Enum
from typing import Any, ClassVar, TypeVar

from pydantic import BaseModel, ConfigDict, model_serializer, model_validator

from largetensor.model import libraries

AnyStored = TypeVar("AnyStored", bound="Stored")


class Word(str, Enum):
    __str__ = str.__str__


class Stored(BaseModel):
    """An object in results.json. It keeps the fields that a later version has added."""

    model_config = ConfigDict(frozen=True, extra="allow")

    def but(self: AnyStored, **changes: Any) -> AnyStored:
        return self.model_copy(update=changes)


def with_plain_key(stored: Any, key: str) -> Any:
    """A file has the library's own name where a class has `key`: `mxnet: 2.0.0b1` is its version."""
    if not isinstance(stored, dict):
        return stored
    return {key if name in libraries.NAMES else name: value for name, value in stored.items()}


class ByLibrary(Stored):
    """One of its fields is stored under the name of the library."""

    stored_by_library: ClassVar[str]

    @property
    def library_name(self) -> str:
        return libraries.current().name

    @model_validator(mode="before")
    @classmethod
    def _as_it_is_read(cls, stored: Any) -> Any:
        return with_plain_key(stored, cls.stored_by_library)

    @model_serializer(mode="wrap")
    def _as_it_is_stored(self, dump: Callable[[Any], dict[str, Any]]) -> dict[str, Any]:
        return {self.library_name if key == self.stored_by_library else key: each for key, each in dump(self).items()}


class Kind(Word):
    WRONG_VALUE = "wrong_value"
    WRONG_SHAPE = "wrong_shape"
    WRONG_DTYPE = "wrong_dtype"
    #: On ordinary values, it is more than 1% from the float64 answer.
    IMPRECISE = "imprecise"
    ERROR = "error"
    CRASH = "crash"
    TIMEOUT = "timeout"

    @property
    def is_silent(self) -> bool:
        return self in (Kind.WRONG_VALUE, Kind.WRONG_SHAPE, Kind.WRONG_DTYPE, Kind.IMPRECISE)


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
    #: How far an imprecise answer is off, as a share of the right one, and the shortest sum that was seen to be so.
    off_by: float | None = None
    from_length: int | None = None
    #: The first wrong element still holds the poison.
    unwritten: bool = False
    #: The check itself went wrong, not the operator. No known-failure file can excuse that.
    ours: bool = False
    #: Whether it failed again in a fresh worker, and just under 2^31. A result fills these in from its later attempts.
    recurred: bool | None = None
    under_limit: bool | None = None


class Checked(Word):
    COMPLETE = "complete"
    STATISTICAL = "statistical"
    WINDOWS = "windows"
    SLICES = "slices"
    ASSERTS = "asserts"


class Role(Word):
    #: A small run, which shows that the case and the way of checking it are sound.
    CONTROL = "control"
    CHECK = "check"
    #: The two second looks at a failure: in a fresh process, and just under 2^31 elements.
    REPEAT = "repeat"
    UNDER_LIMIT = "under_limit"
    #: A wrong value that threads may have caused by sharing scratch is first tried on one.
    ONE_THREAD = "one_thread"
    #: Slices just under 2^31 elements, where no index wraps. A wrong value there is their own doing.
    SLICES_UNDER_LIMIT = "slices_under_limit"
    #: A sum of ordinary values at a length on the way up. Once it is imprecise, it is shown at the full size too.
    GROWING = "growing"
    FULL_SIZE = "full_size"
    #: Not made in this run: a symptom that an earlier one has left open.
    EARLIER = "earlier"

    @property
    def is_a_second_look(self) -> bool:
        return self in (Role.REPEAT, Role.UNDER_LIMIT, Role.ONE_THREAD, Role.FULL_SIZE)


class Ending(Word):
    PASSED = "passed"
    FAILED = "failed"
    #: It went wrong in a way that the means of checking may have caused, so it says nothing of the operator.
    INCONCLUSIVE = "inconclusive"
    #: The library refuses this dtype at the smallest size, or lacks the operator or one of its options.
    UNSUPPORTED = "unsupported"
    LACKING = "lacking"
    OUT_OF_MEMORY = "out_of_memory"
    OUT_OF_DISK = "out_of_disk"
    OUT_OF_TIME = "out_of_time"
    #: These two were planned and never started.
    TOO_LARGE = "too_large"
    TOO_SLOW = "too_slow"


class Attempt(Stored):
    role: Role
    ending: Ending
    dtype: str
    #: The size of the largest tensor, or 0 where the first release did not store it.
    elements: int = 0
    #: The number of that tensor's axes.
    rank: int | None = None
    #: The size of the layout, where only arguments reach that far and every tensor is smaller.
    extent: int | None = None
    #: It is smaller, in size or dtype, than what was asked for.
    reduced: bool = False
    checked: Checked | None = None
    #: The share of the output's elements that were checked.
    share: float | None = None
    #: Part of an output went to scratch.
    scratch: bool = False
    failure: Failure | None = None
    #: Its failure is no verdict, and yet may be the operator's. The case is a suspect until that is settled.
    symptom: bool = False
    #: It gave a wrong value on slices, although no loop was cut.
    ran_whole: bool = False
    #: On slices, with far more time and memory than a sweep gives them.
    patient: bool = False
    call: str | None = None
    #: On ordinary values: the terms of its longest sum, and its largest error as a share of the right answer.
    terms: int | None = None
    off_by: float | None = None
    #: The end of what an inline check has printed.
    printed: str | None = None
    op_seconds: float = 0.0
    #: The seconds that the whole call is expected to take, where it did not run whole.
    estimate: float | None = None
    peak_gib: float = 0.0
    plan_gib: float | None = None
    output_gib: float | None = None
    logical_gib: float | None = None
    #: Warm pages kept for later cases. They count against the budget, but not in `peak_gib` or `trace`.
    idle_gib: float | None = None
    #: The allocation that the system refused, and how much of the budget was taken at that moment.
    refused_gib: float | None = None
    held_gib: float | None = None
    #: The worker's real memory in GiB, at even steps through the attempt.
    trace: list[float] = []

    @property
    def reach(self) -> int:
        """The size of the layout, or of the largest tensor if that is larger."""
        return self.extent or self.elements

    @property
    def is_on_slices(self) -> bool:
        return self.role is Role.CHECK and self.checked is Checked.SLICES

    @property
    def may_be_spoilt_by_slicing(self) -> bool:
        """A kernel that needs all its shares, such as a product, is wrong on slices from its first element on."""
        is_wrong_at_once = bool(self.failure and self.failure.kind is Kind.WRONG_VALUE and self.failure.index == 0)
        return self.is_on_slices and is_wrong_at_once and not self.ran_whole

    @property
    def is_judged(self) -> bool:
        return self.ending in (Ending.PASSED, Ending.FAILED)
