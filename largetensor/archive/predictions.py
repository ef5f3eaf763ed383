"""What the rules say of a result: its failure is known, it disproves one of them, or it leaves one open."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass

from largetensor import rules
from largetensor.archive import matching
from largetensor.model.attempts import Checked, Kind
from largetensor.model.results import Result, Status
from largetensor.rules import Rule, reading, seen
from largetensor.rules.seen import Sighting


def sighting_of(result: Result) -> Sighting:
    failure, evidence = result.failure, result.evidence
    assert failure
    sighting = (evidence.dtype, evidence.reach, failure.kind.value)
    if failure.kind is not Kind.WRONG_VALUE or evidence.checked is not Checked.COMPLETE:
        return Sighting(*sighting)
    return Sighting(*sighting, failure.index, matching.wrong_share(result))


def is_at(sighting: Sighting, result: Result) -> bool:
    return sighting.dtype == result.evidence.dtype and matching.is_about(result.evidence.reach, sighting.elements)


def _is_as_seen(result: Result, sighting: Sighting) -> bool:
    """A stray access may spoil values one night and crash the next. An error comes every time."""
    failure = result.failure
    assert failure
    if (failure.kind is Kind.ERROR) != (sighting.kind == Kind.ERROR):
        return False
    if sighting.index is None or failure.index is None:
        return True
    return failure.index >= sighting.index - matching.slack(failure) and not matching.spoils_more(
        result, sighting.share
    )


def _fails_as_it_says(result: Result, rule: Rule) -> bool:
    failure = result.failure
    if not failure or failure.ours or failure.kind not in rule.kinds_in(result.direction):
        return False
    if rule.by_chance:
        return matching.is_rare(result)
    return failure.kind is not Kind.ERROR or matching.says_one_of(failure, rule.says)


def _should_show(rule: Rule, case_id: str, direction: str, instructions: str | None) -> bool:
    """Cancelling values add up exactly, however long the sum."""
    is_ordinary = any(part.startswith("ordinary") for part in case_id.split("/"))
    is_here = (instructions or "").startswith(rule.instructions)
    return is_here and (is_ordinary or rule.kinds != (Kind.IMPRECISE,)) and rule.shows_in(direction)


@dataclass(frozen=True)
class Predictions:
    #: The names of rules that do not hold for this build.
    without: tuple[str, ...] = ()

    def _named(self, names: Iterable[str]) -> list[Rule]:
        return [rule for name in names if name not in self.without and (rule := rules.named(name))]

    def _met(self, result: Result) -> list[Rule]:
        """By the call that decided the case, which may be smaller than the one that was asked for."""
        evidence = result.evidence
        if not result.has_verdict or evidence.checked is Checked.ASSERTS:
            return []
        if not evidence.call:  # a control that crashed has stored none
            return [rule for rule in self._named(result.predicted) if rule.at_any_size]
        met = reading.met_in(evidence.call, result.op, "native" not in result.id.split("/"))
        return [rule for rule in met if rule.name not in self.without]

    def explaining(self, result: Result) -> list[Rule]:
        """The rules that the call meets, and that fail in this way."""
        return [rule for rule in self._met(result) if _fails_as_it_says(result, rule)] if result.failure else []

    def covering(self, result: Result) -> Rule | None:
        """The first of those, unless the case has failed otherwise, or less badly, at this size in a reference run."""
        earlier = (each for each in seen.read().get(result.id, ()) if is_at(each, result))
        explaining = self.explaining(result)
        if explaining and all(_is_as_seen(result, each) for each in earlier):
            return explaining[0]
        return next((rule for rule in explaining if rule.undefined), None)

    def covers(self, result: Result) -> bool:
        return self.covering(result) is not None

    def disproved_by(self, result: Result) -> Rule | None:
        met = self._met(result) if matching.passed_in_full(result) else ()
        shown = (rule for rule in met if _should_show(rule, result.id, result.direction, result.instructions))
        return next((rule for rule in shown if not rule.safe_side), None)

    def expected(self, case_id: str, direction: str, met: Iterable[str], instructions: str | None) -> list[Rule]:
        """Of the rules that a case meets, those by which it counts as broken before it has run.

        A rule that errs on the safe side says so only of a case that has been seen to fail.
        """
        shown = (rule for rule in self._named(met) if _should_show(rule, case_id, direction, instructions))
        return [rule for rule in shown if not rule.safe_side or case_id in seen.read()]

    def untested_by(self, result: Result) -> Rule | None:
        """A rule that the case meets as it was asked for, and of which this result shows nothing."""
        if result.status is Status.FAIL or result.is_refused:
            return None
        expected = self.expected(result.id, result.direction, result.predicted, result.instructions)
        is_as_asked = expected and matching.passed_in_full(result) and not result.evidence.reduced
        passed = self._met(result) if is_as_asked else ()
        return next((rule for rule in expected if rule not in passed or rule.undefined or rule.by_chance), None)
