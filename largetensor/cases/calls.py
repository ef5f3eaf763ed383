"""The calls that a case makes, as the rules see them."""

from __future__ import annotations

from largetensor.cases.inline import AnyCase
from largetensor.cases.problem import Problem
from largetensor.cases.records import Case, Record
from largetensor.model.scale import Scale
from largetensor.rules import Call, Rule, operator_of, reading


def calls_of(case: Case, scale: Scale, dtype: str | None = None) -> list[Call]:
    """Those that some rule is about."""
    text = Problem(case, scale, dtype or case.dtypes[0], 0).describe()
    return reading.calls_in(text, case.op, not case.native)


def may_meet(case: AnyCase, scale: Scale, dtype: str | None = None) -> tuple[Rule, ...]:
    """With the faults that a call does not show. Nothing is known of the calls in an inline check."""
    if not isinstance(case, Case) or not (operator_of(case.op) or case.record.template != Record.template):
        return ()
    text = Problem(case, scale, dtype or case.dtypes[0], 0).describe()
    return reading.met_in(text, case.op, not case.native)


def predicted(case: AnyCase, scale: Scale, dtype: str | None = None) -> tuple[Rule, ...]:
    """The rules that a case meets at this size."""
    return tuple(rule for rule in may_meet(case, scale, dtype) if rule.shows_in_the_call)


def threshold(case: Case, rule: Rule, scale: Scale) -> int | None:
    """The least size, to one part in 10,000, at which the case meets the rule. None if it does not at `scale`."""
    low, high = 0, scale.size
    if rule not in may_meet(case, scale):
        return None
    while high - low > max(8, high // 10_000):
        middle = (low + high) // 2
        low, high = (low, middle) if rule in may_meet(case, scale.resized(middle)) else (middle, high)
    return high
