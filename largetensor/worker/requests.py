"""What the parent can ask of a worker, and the answers. Importing this loads no library."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, Generic, TypeVar

from largetensor.cases.inline import AnyCase
from largetensor.cases.records import Case
from largetensor.cases.scripts import Script
from largetensor.model.attempts import Checked, Ending, Failure
from largetensor.model.peek import Peek
from largetensor.model.scale import Scale

Answer = TypeVar("Answer")
#: Why a sliced call is given up that uses no processor time.
IDLE = "it neither works nor ends"
TOO_MUCH_MEMORY = "its shares touch too much memory"


@dataclass(frozen=True)
class HowToRun:
    """How to run a case once."""

    scale: Scale
    dtype: str
    seed: int
    budget: int
    dense: bool = False
    #: The item size of each forward output, or 0 where it needs no buffer. The first control finds them out.
    itemsizes: tuple[int, ...] = ()
    #: Whether the gradient needs one too. It may be a view of the head gradient.
    gradient_is_new: bool = False
    windows: bool = False
    #: Whether a backward case's forward output goes to scratch.
    scratch: bool = False
    #: Tiles are mapped as they are touched, which saves seconds where the call is likely to end at once.
    on_demand: bool = False
    #: Parallel loops run on one thread, so that none can overwrite another's scratch.
    one_thread: bool = False
    #: An element of the output that gets a window, beside the usual ones.
    watched: int | None = None


@dataclass
class WorkerReport:
    """With `out_of_memory`, a `failure` only tells how the lack showed."""

    failure: Failure | None = None
    out_of_memory: bool = False
    #: How it ended, if its `failure` is no verdict: for a call that is lacking, a full disk, or a doubt on scratch.
    excuse: Ending | None = None
    #: The bytes of an allocation that the system refused, and of the budget that was taken at that moment.
    refused: int = 0
    held: int = 0
    checked: Checked = Checked.COMPLETE
    share: float = 1.0
    #: On slices: no loop and no copy was cut short, so they cannot be why it failed.
    ran_whole: bool = False
    #: On ordinary values: the terms of its longest sum, and its largest error as a share of the right answer.
    terms: int | None = None
    off_by: float | None = None
    call: str = ""
    #: The end of what an inline check has printed.
    printed: str = ""
    dtype: str = ""
    elements: int = 0
    rank: int | None = None
    itemsizes: tuple[int, ...] = ()
    gradient_is_new: bool = False
    op_seconds: float = 0.0
    #: Real memory that we provide, memory that the call allocates beyond that, and what all tensors would take.
    provided: int = 0
    workspace: int = 0
    logical: int = 0
    #: The worker's real memory through the attempt, less the `idle` warm pages that it keeps for later cases.
    idle: int = 0
    samples: list[int] = field(default_factory=list)

    @property
    def passed(self) -> bool:
        return not self.failure and not self.out_of_memory

    @property
    def ending(self) -> Ending:
        if self.out_of_memory:
            return Ending.OUT_OF_MEMORY
        return self.excuse or (Ending.FAILED if self.failure else Ending.PASSED)


@dataclass(frozen=True)
class Build:
    #: The version, the commit and the features, as results.json has them.
    description: dict[str, Any]
    fingerprint: str
    #: The user's environment variables that can change which kernel runs.
    switches: dict[str, str]
    #: Why it cannot hold 2^31 elements, if it cannot.
    shortcoming: str | None


class Request(Generic[Answer]):
    """A subclass names the type of its answer."""

    def answer(self) -> Answer:
        """In the worker, for a request that only one library knows. `tasks.py` answers those of this file."""
        raise TypeError(f"a worker has no answer to {self}")


@dataclass(frozen=True)
class Start(Request[None]):
    """A process's first request, which sets its path and loads the user's code for life."""

    native: bool = False
    scripts: tuple[Script, ...] = ()

    @classmethod
    def of(cls, case: AnyCase) -> Start:
        return cls(case.native, case.scripts)


class Describe(Request[Build]):
    """Which build is this?"""


@dataclass(frozen=True)
class Control(Request[tuple[HowToRun, WorkerReport]]):
    """Run a case small. The answer is the last control that was run, from which the large run is planned."""

    case: AnyCase
    setup: HowToRun


@dataclass(frozen=True)
class Check(Request[WorkerReport]):
    case: AnyCase
    setup: HowToRun


@dataclass(frozen=True)
class Slice(Request[WorkerReport]):
    """Run only the shares of the call that cover its windows. An outcome that has not passed means nothing."""

    case: Case
    setup: HowToRun
    #: What the whole call is expected to take.
    op_seconds: float
    #: It is given up after so many times the usual wait, or the usual memory.
    patience: int = 1
    #: In place of those, each call has this much processor time, however it spends it, and the whole budget.
    allowed_seconds: float | None = None


@dataclass(frozen=True)
class Inspect(Request[Peek]):
    case: AnyCase
    setup: HowToRun


@dataclass(frozen=True)
class WriteScript(Request[str]):
    """A reproduction for a bug report."""

    case: AnyCase
    setup: HowToRun
    #: Flat positions to look at, beside the ends and the limits.
    suspects: tuple[int, ...] = ()
    #: Its large inputs are copy-on-write mappings of one tile, so that it fits where they would not.
    mapped: bool = False
    #: Without this it only makes the call, as working out what to expect may crash the worker.
    asks: bool = True


@dataclass(frozen=True)
class Call(Request[Any]):
    """What a function gives, or the text of its error."""

    function: Callable[[], Any]


@dataclass(frozen=True)
class Has(Request[bool]):
    """Whether the build has an operator of this name."""

    op: str


@dataclass(frozen=True)
class KeepStock(Request[int]):
    """Give up warm pages until at most so many bytes are left. The answer is how many are."""

    nbytes: int
