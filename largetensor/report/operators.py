"""An operator as the report shows it: its grade, its causes, its grid, and its cases."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime

from largetensor import rules
from largetensor.model import trust
from largetensor.model.evidence import Grade
from largetensor.model.trust import CaseTrust
from largetensor.report import answers, grid, wording
from largetensor.report.causes import Cause


@dataclass(frozen=True)
class Operator:
    name: str
    family: str
    #: That of its worst case. With a suspect among its cases and none broken, it is unknown.
    grade: Grade
    suspects: list[str]
    #: So many of its unknown cases are calls that the build does not have.
    refused: int
    grades: Mapping[Grade, int]
    #: The percentage of its cases that have evidence, of those that the build supports.
    known: int
    #: In the order of the report's list, each with its cases of this operator.
    causes: list[tuple[Cause, list[CaseTrust]]]
    rows: list[grid.Row]
    #: The ids of the cases that are neither broken nor suspect, by their grade and what was seen.
    others: dict[tuple[Grade, str], list[str]]

    @property
    def other_rules(self) -> list[rules.Rule]:
        """No case here has shown them. A user's call may meet them all the same."""
        shown = {cause.rule for cause, _ in self.causes}
        return [rule for rule in rules.for_operator(self.name) if rule not in shown]

    @property
    def is_suspect(self) -> bool:
        return self.grade is Grade.UNKNOWN and bool(self.suspects)

    @property
    def style(self) -> str:
        return wording.SUSPECT_STYLE if self.is_suspect else wording.STYLES[self.grade]

    @property
    def sign(self) -> str:
        return wording.SUSPECT_SIGN if self.is_suspect else wording.SIGNS[self.grade]

    @property
    def counts(self) -> str:
        among = {"suspect": len(self.suspects), "not supported": self.refused}
        told = ", ".join(f"{count:,} {words}" for words, count in among.items() if count)
        counts = ", ".join(f"{count:,} {grade}" for grade, count in self.grades.items() if count)
        return f"{counts} ({told})" if told else counts


def _others(cases: Sequence[CaseTrust], started: datetime) -> dict[tuple[Grade, str], list[str]]:
    alike = defaultdict(list)
    for case in sorted(cases, key=lambda case: (list(Grade).index(case.grade), case.is_refused)):
        if not case.fault and not grid.is_suspect(case):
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
        grades, suspects = trust.grades(own), [case.id for case in own if grid.is_suspect(case)]
        refused = sum(case.is_refused and not grid.is_suspect(case) for case in own)
        operator = Operator(
            name=op,
            family=own[0].family,
            grade=Grade.UNKNOWN if suspects and not grades[Grade.BROKEN] else trust.worst(own),
            suspects=suspects,
            refused=refused,
            grades=grades,
            known=100 * (len(own) - grades[Grade.UNKNOWN]) // max(1, len(own) - refused),
            causes=causes_of[op],
            rows=grid.of(own),
            others=_others(own, started),
        )
        found.append(operator)
    return sorted(found, key=lambda operator: (answers.short_name(operator.name), operator.name))
