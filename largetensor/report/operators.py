"""An operator as the report shows it: its grade, its causes, its grid, and its cases."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime

from largetensor.model import trust
from largetensor.model.evidence import Grade
from largetensor.model.trust import CaseTrust
from largetensor.report import answers, grid
from largetensor.report.causes import Cause


@dataclass(frozen=True)
class Operator:
    name: str
    family: str
    grade: Grade
    grades: Mapping[Grade, int]
    #: The percentage of its cases that have evidence, of those that the build supports.
    known: int
    #: In the order of the report's list, each with its cases of this operator.
    causes: list[tuple[Cause, list[CaseTrust]]]
    rows: list[grid.Row]
    #: The ids of the cases that are not broken, by their grade and what was seen.
    others: dict[tuple[Grade, str], list[str]]


def _others(cases: Sequence[CaseTrust], started: datetime) -> dict[tuple[Grade, str], list[str]]:
    alike = defaultdict(list)
    for case in sorted(cases, key=lambda case: (list(Grade).index(case.grade), case.is_refused)):
        if not case.fault:
            seen = case.evidence
            date = f" ({seen.date:%Y-%m-%d})" if seen and seen.has_verdict and seen.date < started else ""
            alike[case.grade, answers.evidence_in_words(case) + date].append(case.id)
    return alike


def in_order(cases: Sequence[CaseTrust], causes: Sequence[Cause], started: datetime) -> list[Operator]:
    """By the last part of their names, so that `nd.take` and `np.take` stand together."""
    causes_of = defaultdict(list)
    for cause in causes:
        for op, own in cause.by_operator.items():
            causes_of[op].append((cause, own))
    found = []
    for op, own in trust.by_operator(cases).items():
        grades, possible = trust.grades(own), sum(not case.is_refused for case in own)
        known = 100 * (len(own) - grades[Grade.UNKNOWN]) // max(1, possible)
        others = _others(own, started)
        found.append(Operator(op, own[0].family, trust.worst(own), grades, known, causes_of[op], grid.of(own), others))
    return sorted(found, key=lambda operator: (answers.short_name(operator.name), operator.name))
