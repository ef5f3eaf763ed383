"""How far one build can be trusted: for each case, the best evidence of any night, and what is listed against it."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from largetensor.model.attempts import Kind
from largetensor.model.evidence import Evidence, Grade
from largetensor.model.results import Direction


@dataclass(frozen=True)
class WhyBroken:
    kind: Kind
    #: The fewest elements at which it was seen, or None if it shows at any size.
    size: int | None
    text: str
    #: Where it lies in the library's source, and why it happens, if that has been traced.
    source: str | None = None
    why: str | None = None
    #: The name of its cause.
    cause: str | None = None
    #: The dtype in which it fails, which may be one that the case fell back to.
    dtype: str = "float32"


@dataclass(frozen=True)
class CaseTrust:
    id: str
    op: str
    family: str
    direction: Direction
    #: None where the case has shapes of its own.
    layout: str | None
    evidence: Evidence | None
    fault: WhyBroken | None
    #: The dtype that it asks for.
    dtype: str = "float32"
    mode: str = ""
    #: Whether oneDNN is off.
    native: bool = False
    #: The call with its shapes, if it is broken and that is on record.
    call: str = ""

    @property
    def grade(self) -> Grade:
        return Grade.BROKEN if self.fault else self.evidence.grade if self.evidence else Grade.UNKNOWN

    @property
    def is_refused(self) -> bool:
        """The build has no such call at any size."""
        obstacle = self.evidence.obstacle if self.evidence and not self.fault else None
        return bool(obstacle and obstacle.is_refusal)


def grades(cases: Iterable[CaseTrust]) -> dict[Grade, int]:
    counts = Counter(case.grade for case in cases)
    return {grade: counts[grade] for grade in Grade}


def worst(cases: Sequence[CaseTrust]) -> Grade:
    """Of the cases that have evidence. An answer also says how many have none."""
    counts = grades(cases)
    return next((grade for grade in (Grade.BROKEN, Grade.SPOT, Grade.FULL) if counts[grade]), Grade.UNKNOWN)


def by_operator(cases: Iterable[CaseTrust]) -> dict[str, list[CaseTrust]]:
    grouped = defaultdict(list)
    for case in cases:
        grouped[case.op].append(case)
    return dict(grouped)
