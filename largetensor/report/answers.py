"""Whether an operator can be trusted, in words: when it fails, what to do instead, and what was seen to be right."""

from __future__ import annotations

import textwrap
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from largetensor import rules
from largetensor.archive.known import ProcessorFault
from largetensor.model import trust
from largetensor.model.evidence import Evidence, Grade, Listing
from largetensor.model.reasons import Obstacle
from largetensor.model.text import printable
from largetensor.model.trust import CaseTrust
from largetensor.report import seen_right, wording
from largetensor.rules import Rule

WIDTH = 100
#: Of other names, and of cases that fail alike, so many are named.
_MOST_NAMED = 4
#: A way round with more code than this is left to docs/findings.md.
_MOST_LINES = 2


def gravest_first(cases: Sequence[CaseTrust]) -> list[CaseTrust]:
    """The broken ones: silent faults before loud ones, and the plain case before its variants."""
    broken = [(case.fault, case) for case in cases if case.fault]
    broken.sort(key=lambda pair: (not pair[0].kind.is_silent, pair[1].id.count("/"), "/inline-" in pair[1].id))
    return [case for _, case in broken]


def fault_in_words(case: CaseTrust) -> str:
    """What was seen, or listed. A condition is a rule's to give: one case does not show it."""
    fault = case.fault
    assert fault
    size = f"at {wording.elements(fault.size)} elements" if fault.size else "at any size"
    return f"{wording.symptom(fault.kind)}, {size} in {fault.dtype}"


def _symptom_in_words(seen: Evidence) -> str:
    return (
        f"{seen.text} (on {wording.looked_at(seen.checked, seen.elements, seen.dtype)})" if seen.checked else seen.text
    )


def evidence_in_words(case: CaseTrust) -> str:
    seen = case.evidence
    if case.fault:
        return case.fault.text or f"listed as known: {fault_in_words(case)}"
    if not seen or not seen.has_verdict:
        if seen and seen.suspect:
            return f"suspect: {_symptom_in_words(seen)}"
        if seen and seen.estimate and seen.obstacle in (Obstacle.NOT_SLICED, Obstacle.TIME):
            why = "no time was left" if seen.obstacle is Obstacle.TIME else "slices gave no verdict"
            return f"{why}; an ordinary check needs about {wording.duration(seen.estimate)}"
        return seen.text if seen else "not run yet"
    return wording.looked_at(seen.checked, seen.elements, seen.dtype)


def short_name(op: str) -> str:
    """By which it is sorted: `nd.take` and `np.take` stand together."""
    return op.rpartition(".")[2].strip("_").lower() or op


def wrapped(text: str, indent: int, label: str = "") -> str:
    first, rest = " " * indent + label, " " * (indent + (len(label) or 2))
    plain = printable(" ".join(text.split()))
    return textwrap.fill(plain, WIDTH, initial_indent=first, subsequent_indent=rest, break_on_hyphens=False)


def _some(names: Iterable[str]) -> str:
    listed = list(names)
    rest = len(listed) - _MOST_NAMED
    return ", ".join(listed) if rest < 2 else f"{', '.join(listed[:_MOST_NAMED])} and {rest:,} more"


def _sentence(text: str) -> str:
    return text if text.endswith((".", "…")) else f"{text}."


@dataclass(frozen=True)
class _Failing:
    """One way in which an operator fails."""

    when: str
    instead: str = "No way round is known."
    code: str = ""


def _of_a_rule(rule: Rule, cases: Sequence[CaseTrust]) -> _Failing:
    seen = [case.evidence for case in cases if case.evidence and case.evidence.cause == rule.name]
    is_fixed = any(each.listing is Listing.FIXED for each in seen) and not any(each.has_failed for each in seen)
    notes = [
        rule.safe_side,
        f"It has been seen only with {rule.instructions}." * bool(rule.instructions),
        "On this build, a case that meets it has passed." * is_fixed,
    ]
    code = rule.instead.code if rule.instead and rule.instead.code.count("\n") < _MOST_LINES else ""
    return _Failing(" ".join([f"{rule.when}: {rule.happens}.", *notes, f"[{rule.name}]"]), rule.advice, code)


def _of_a_processor(fault: ProcessorFault) -> _Failing:
    instead = f"Set `{fault.unless_set}`, as docs/findings.md says."
    chosen = f", or `{fault.unless_set}` is {' or '.join(fault.brought_in_by)}" * bool(fault.brought_in_by)
    return _Failing(f"the processor is {fault.processor}{chosen}. {fault.happens}", instead)


def _without_a_rule(alike: Sequence[CaseTrust]) -> _Failing:
    fault = alike[0].fault
    assert fault
    others = f" So do {_some(case.id for case in alike[1:])}." * (len(alike) > 1)
    said = " ".join(_sentence(text) for text in (fault.text, fault.why) if text)
    return _Failing(f"no rule says when. {alike[0].id} fails: {fault_in_words(alike[0])}. {said}{others}")


@dataclass(frozen=True)
class Answer:
    """For an operator under all its names, or for some of its cases."""

    name: str
    cases: Sequence[CaseTrust]
    #: The size that the cases were asked for.
    size: int
    rules: Sequence[Rule] = ()
    processors: Sequence[ProcessorFault] = ()
    spellings: Sequence[str] = ()
    #: The inputs and the code, if it is for one case.
    call: str = ""
    #: The reference run's cases, if the archive has none of the operator's.
    elsewhere: Sequence[CaseTrust] = ()

    @property
    def grade(self) -> Grade:
        return Grade.BROKEN if self.rules and not self.cases else trust.worst(self.cases)

    @property
    def _rules(self) -> list[Rule]:
        """A case may also meet a rule of another operator that it calls."""
        causes = (rules.named(case.fault.cause) for case in gravest_first(self.cases) if case.fault)
        return list(dict.fromkeys([*self.rules, *filter(None, causes)]))

    @property
    def _suspects(self) -> list[tuple[str, Evidence]]:
        return [(case.id, case.evidence) for case in self.cases if case.evidence and case.evidence.suspect]

    def _failings(self) -> list[_Failing]:
        explained, alike = {each.cause for each in self.processors} - {None}, defaultdict(list)
        for case in gravest_first(self.cases):
            if case.fault and not (rules.named(case.fault.cause) or case.fault.cause in explained):
                alike[case.direction, case.fault.kind, case.fault.cause].append(case)
        return [
            *(_of_a_rule(rule, self.cases) for rule in self._rules),
            *map(_without_a_rule, alike.values()),
            *map(_of_a_processor, self.processors),
        ]

    def _when_and_instead(self) -> list[str]:
        if not (failings := self._failings()):
            return ["  Fails when", "    No fault is known.", "  Do instead", "    There is no known fault to avoid."]
        is_numbered, numbers = len(failings) > 1, defaultdict(list)
        when, instead = ["  Fails when"], ["  Do instead"]
        for number, failing in enumerate(failings, 1):
            when.append(wrapped(failing.when, 4, f"{number}. " * is_numbered))
            numbers[failing.instead, failing.code].append(str(number))
        for (words, code), own in numbers.items():
            label = f"{', '.join(own)}. " * is_numbered
            instead += [wrapped(words, 4, label), *(" " * (6 + len(label)) + line for line in code.splitlines())]
        return when + instead

    def _of_one_case(self) -> list[str]:
        case = self.cases[0]
        label = "Claim" if "/inline-" in case.id else "Call" + ", with oneDNN off" * case.native
        lines = [f"  {label}", *(f"    {printable(line)}" for line in self.call.splitlines())]
        if (seen := case.evidence) and seen.has_failed:
            lines += [f"  Failed on {seen.date:%Y-%m-%d}: {fault_in_words(case)}", wrapped(seen.text, 4)]
        return lines

    def _of_suspects(self) -> list[str]:
        if not (suspects := self._suspects):
            return []
        alike = defaultdict(list)
        for case_id, seen in suspects:
            alike[seen.kind].append((case_id, seen))
        lines = ["  Suspect: a symptom was seen, and is neither confirmed nor cleared"]
        for (first, seen), *others in alike.values():
            likewise = f" Likewise {', '.join(case_id for case_id, _ in others)}." * bool(others)
            lines.append(wrapped(f"{first}: {_symptom_in_words(seen)}.{likewise}", 4))
        return lines

    def _seen_to_be_right(self) -> list[str]:
        sentences = seen_right.sentences(self.cases, self.size)
        if self.call and self.grade is Grade.UNKNOWN and not self._suspects:
            sentences.append(_sentence(f"Why: {evidence_in_words(self.cases[0])}"))
        title = "  Seen to be right" + ", in other calls" * (self.grade is Grade.BROKEN and not self.call)
        lines = [title, *(wrapped(sentence, 4) for sentence in sentences)]
        if self.elsewhere:
            others = seen_right.sentences(self.elsewhere, 0)
            lines += ["    In the reference run, on its own build:", *(wrapped(sentence, 6) for sentence in others)]
        return lines

    def in_full(self) -> str:
        lines = [
            f"{printable(self.name)}  {self.grade}",
            *([wrapped(f"Also called {_some(self.spellings)}.", 2)] if self.spellings else []),
            *(self._of_one_case() if self.call else []),
            *self._when_and_instead(),
            *self._of_suspects(),
            *self._seen_to_be_right(),
        ]
        return "\n".join(lines)

    def in_a_line(self, name: str) -> str:
        """Its grade, with the names of its rules."""
        notes = [wording.counted(len(self._suspects), "suspect")] * bool(self._suspects)
        notes += [rule.name for rule in self._rules]
        start = f"{printable(name):<36} {self.grade:<16} "
        words = textwrap.shorten(
            ", ".join(notes), max(WIDTH - len(start), 20), placeholder=" ...", break_on_hyphens=False
        )
        return (start + words).rstrip()
