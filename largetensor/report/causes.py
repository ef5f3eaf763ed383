"""The broken cases by their causes, in the order in which they are worth fixing."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, cached_property

from largetensor import rules
from largetensor.model.trust import CaseTrust, WhyBroken
from largetensor.report import answers, wording
from largetensor.rules import tried

_trials = cache(tried.read)


@dataclass(frozen=True, eq=False)
class Cause:
    """The cases that one fix would clear. Where no cause has been traced, those of one operator that fail alike."""

    name: str
    cases: list[CaseTrust]

    @cached_property
    def faults(self) -> list[WhyBroken]:
        return [case.fault for case in self.cases if case.fault]

    @cached_property
    def rule(self) -> rules.Rule | None:
        return rules.named(self.faults[0].cause)

    @property
    def source(self) -> str | None:
        return self.rule.source if self.rule else self.faults[0].source

    @property
    def why(self) -> str | None:
        return self.rule.why if self.rule else self.faults[0].why

    @property
    def way_round(self) -> rules.WayRound | None:
        return self.rule.instead if self.rule else None

    @property
    def way_round_was_run(self) -> bool:
        """At a size where the fault shows."""
        return tried.way_round_works(_trials(), self.name)

    @cached_property
    def by_operator(self) -> dict[str, list[CaseTrust]]:
        """The operator with most cases comes first."""
        counts = Counter(case.op for case in self.cases)
        return {op: [case for case in self.cases if case.op == op] for op, _ in counts.most_common()}

    @cached_property
    def seen(self) -> list[WhyBroken]:
        """Of the cases that have been seen to fail. The others are only listed."""
        return [case.fault for case in self.cases if case.fault and case.evidence and case.evidence.has_failed]

    @property
    def silent(self) -> int:
        return sum(fault.kind.is_silent for fault in self.seen)

    @property
    def tally(self) -> str:
        counts = {
            "failed silently": self.silent,
            "crashed, hung or raised an error": len(self.seen) - self.silent,
            "listed, but not seen to fail in this archive": len(self.cases) - len(self.seen),
        }
        parts = {words: count for words, count in counts.items() if count}
        told = [f"{count:,} {words}" if len(parts) > 1 else words for words, count in parts.items()]
        return f"{wording.counted(len(self.cases), 'case')}: {'; '.join(told)}"

    @property
    def is_silent(self) -> bool:
        return self.rule.is_silent if self.rule else any(fault.kind.is_silent for fault in self.faults)

    @property
    def is_at_any_size(self) -> bool:
        return self.rule.at_any_size if self.rule else all(fault.size is None for fault in self.faults)

    @property
    def is_only_backward(self) -> bool:
        return all(case.direction == "backward" for case in self.cases)

    @cached_property
    def sentence(self) -> str:
        """With no rule to give the condition, it says only what was seen."""
        if self.rule:
            return self.rule.sentence
        symptoms = "; ".join(dict.fromkeys(wording.symptom(fault.kind) for fault in self.faults))
        smallest = min(fault.size or 0 for fault in self.faults)
        size = f"at {wording.elements(smallest)} elements" if smallest else "in the smallest tensors too"
        return f"{symptoms.capitalize()}. Seen {size}."


def _name(case: CaseTrust) -> str:
    assert case.fault
    traced = case.fault.cause or case.fault.source
    return traced or f"untraced-{'silent' if case.fault.kind.is_silent else 'loud'}-{case.op}"


def ranked(cases: Sequence[CaseTrust]) -> list[Cause]:
    """As docs/findings.md has them. Those that it lacks follow the others that are as silent."""
    grouped = defaultdict(list)
    seen_first = sorted(answers.gravest_first(cases), key=lambda case: not (case.evidence and case.evidence.has_failed))
    for case in seen_first:
        grouped[_name(case)].append(case)
    places = {rule.name: place for place, rule in enumerate(rules.ranked())}
    return sorted(
        (Cause(name, own) for name, own in grouped.items()),
        key=lambda cause: (not cause.is_silent, places.get(cause.name, len(places)), -cause.silent, -len(cause.cases)),
    )
