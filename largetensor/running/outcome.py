"""What passes between the planner and the worker."""

from __future__ import annotations

from dataclasses import dataclass, field

from largetensor.cases.scale import Scale
from largetensor.results import Checked, Failure


@dataclass(frozen=True)
class Attempt:
    """How to run a case once."""

    scale: Scale
    dtype: str
    seed: int
    budget: int
    dense: bool = False
    #: The item size of each forward output, or 0 where it needs no buffer. The first control finds them out.
    itemsizes: tuple[int, ...] = ()
    windows: bool = False
    #: Whether a backward case's forward output goes to scratch.
    scratch: bool = False


@dataclass
class Outcome:
    failure: Failure | None = None
    out_of_memory: bool = False
    checked: Checked = Checked.COMPLETE
    share: float = 1.0
    call: str = ""
    dtype: str = ""
    elements: int = 0
    itemsizes: tuple[int, ...] = ()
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
