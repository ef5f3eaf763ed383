"""Whether an operator can be trusted, in words, and the broken ones by their causes."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from largetensor.model import trust
from largetensor.model.attempts import Kind
from largetensor.model.evidence import Grade
from largetensor.model.reasons import Obstacle
from largetensor.model.sizes import LIMITS, limit_passed
from largetensor.model.trust import CaseTrust, Fault
from largetensor.report import wording

_SYMPTOMS = {
    Kind.WRONG_VALUE: "silently wrong",
    Kind.WRONG_SHAPE: "silently the wrong shape",
    Kind.WRONG_DTYPE: "silently the wrong dtype",
    Kind.IMPRECISE: "silently imprecise",
    Kind.ERROR: "raises an error",
    Kind.CRASH: "crashes",
    Kind.TIMEOUT: "hangs",
}
#: The long axis of a layout, and how many of it make up the tensor.
_LONG_AXES = {"long-first": ("first", 2), "column": ("first", 1), "long-last": ("last", 2), "row": ("last", 1)}
_SHAPES = {"vector": "on a vector", "square": "with no long axis", "tall": "on a tall matrix"}


def _when(case: CaseTrust) -> str:
    assert case.fault
    size, layout = case.fault.size, (case.layout or "").removesuffix("-across")
    if size is None:
        return "at any size"
    axis, count = _LONG_AXES.get(layout, ("", 0))
    if axis and size // count > LIMITS[0]:
        return f"when the {axis} axis passes {limit_passed(size // count)}"
    shape = f"with a long {axis} axis" if axis else f"at rank {layout[4]}" if layout.startswith("rank") else ""
    past = f"past {limit_passed(size)}" if limit_passed(size) else f"at {size:,}"
    return f"{past} elements {shape or _SHAPES.get(layout, '')}".strip()


def _dtype_of(case: CaseTrust) -> str:
    """If it is not the operator's usual one."""
    ending = case.id.rpartition("/")[2]
    return ending if re.fullmatch(r"(b?float|u?int)\d+|bool", ending) else ""


def fault_in_words(case: CaseTrust) -> str:
    assert case.fault
    return f"{_SYMPTOMS[case.fault.kind]} {_when(case)}" + (f", in {_dtype_of(case)}" if _dtype_of(case) else "")


def gravest_first(cases: Sequence[CaseTrust]) -> list[CaseTrust]:
    """The broken ones: silent faults before loud ones, and the plain case before its variants."""
    broken = [(case.fault, case) for case in cases if case.fault]
    broken.sort(key=lambda pair: (not pair[0].kind.is_silent, pair[1].id.count("/"), "/inline-" in pair[1].id))
    return [case for _, case in broken]


def in_words(cases: Sequence[CaseTrust]) -> str:
    counts, broken = trust.grades(cases), gravest_first(cases)
    right, refused = counts[Grade.FULL] + counts[Grade.SPOT], sum(case.is_refused for case in cases)
    is_mixed = counts[Grade.FULL] and counts[Grade.SPOT]
    how = [f"{counts[grade]:,} {grade}" if is_mixed else grade for grade in (Grade.FULL, Grade.SPOT) if counts[grade]]
    lacking = ", ".join(dict.fromkeys(_dtype_of(case) or "some calls" for case in cases if case.is_refused))
    unknown = counts[Grade.UNKNOWN] - refused
    rest = [
        f"right in {wording.counted(right, 'other case' if broken else 'case')} ({', '.join(how)})" if right else "",
        f"{unknown:,} unknown" if unknown and (right or broken) else "",
        f"unknown: no evidence in {wording.counted(unknown, 'case')}" if unknown and not (right or broken) else "",
        f"not supported: {lacking}" if refused else "",
    ]
    words = "; ".join(filter(None, rest))
    sentence = f"{words[:1].upper()}{words[1:]}." if words else ""
    if not broken:
        return sentence
    more = f"; {wording.counted(len(broken) - 1, 'more case')} fail{'s' * (len(broken) == 2)}" if broken[1:] else ""
    return f"Broken: {fault_in_words(broken[0])}{more}. {sentence}".strip()


def by_direction(cases: Sequence[CaseTrust]) -> dict[str, list[CaseTrust]]:
    found = {
        direction: [case for case in cases if case.direction == direction] for direction in ("forward", "backward")
    }
    return {direction: own for direction, own in found.items() if own}


def evidence_in_words(case: CaseTrust) -> str:
    seen = case.evidence
    if case.fault:
        return case.fault.text or f"listed as known: {fault_in_words(case)}"
    if not seen or not seen.has_verdict:
        if seen and seen.estimate and seen.obstacle in (Obstacle.NOT_SLICED, Obstacle.TIME):
            why = "no time was left" if seen.obstacle is Obstacle.TIME else "slices gave no verdict"
            return f"{why}; an ordinary check needs about {wording.duration(seen.estimate)}"
        return seen.text if seen else "not run yet"
    return wording.looked_at(seen.checked, seen.elements, seen.dtype)


def short_name(op: str) -> str:
    """By which it is sorted: `nd.take` and `np.take` stand together."""
    return op.rpartition(".")[2].strip("_").lower() or op


def lines(cases: Sequence[CaseTrust]) -> list[str]:
    """One for each operator."""
    found = []
    for op, own in sorted(trust.by_operator(cases).items(), key=lambda item: item[0].lower()):
        words = [f"{direction.title()}: {in_words(part)}" for direction, part in by_direction(own).items()]
        dates = [case.evidence.date for case in own if case.evidence and case.evidence.has_verdict]
        words += [f"See {broken.id}." for broken in gravest_first(own)[:1]]
        words += [f"As of {max(dates):%Y-%m-%d}."] if dates else []
        found.append(f"{op:<36} {trust.worst(own):<16} {' '.join(words)}")
    return found


@dataclass(frozen=True)
class CauseGroup:
    """Broken cases that one fix would clear, or with no traced cause, those of one operator that fail alike."""

    cases: list[CaseTrust]

    @property
    def fault(self) -> Fault:
        assert self.cases[0].fault
        return self.cases[0].fault

    @property
    def operators(self) -> list[str]:
        return list(dict.fromkeys(case.op for case in self.cases))

    @property
    def is_at_any_size(self) -> bool:
        return all(case.fault and case.fault.size is None for case in self.cases)

    @property
    def is_only_backward(self) -> bool:
        return all(case.direction == "backward" for case in self.cases)


def by_cause(cases: Sequence[CaseTrust]) -> list[CauseGroup]:
    """Silent ones first, and among them those that break the most."""
    groups = defaultdict(list)
    for case in gravest_first(cases):
        assert case.fault
        untraced = (case.op, case.fault.kind.is_silent, case.fault.size is None)
        groups[(case.fault.source, case.fault.why) if case.fault.why else untraced].append(case)
    found = [CauseGroup(own) for own in groups.values()]
    return sorted(found, key=lambda group: (not group.fault.kind.is_silent, -len(group.operators), -len(group.cases)))
