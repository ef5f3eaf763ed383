"""What `inspect` shows of a case: its call, and single elements of its outputs."""

from __future__ import annotations

from dataclasses import dataclass

from largetensor.model.attempts import Failure


@dataclass(frozen=True)
class Element:
    output: int
    place: str
    index: int
    actual: float | str
    expected: float | None
    wrong: bool


@dataclass(frozen=True)
class Peek:
    call: str
    failure: Failure | None
    elements: tuple[Element, ...] = ()
    #: If so, it has shown nothing of the operator, whatever error it ended with.
    out_of_memory: bool = False
