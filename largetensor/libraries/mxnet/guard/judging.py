"""Which rules a call meets, when two things about it are dear to find out: the path, and which gradients are wanted."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace

from largetensor import rules
from largetensor.guarding.findings import Finding
from largetensor.libraries.mxnet.guard import library
from largetensor.rules import Call, Rule

#: Makes the call, given for each of its arrays whether its gradient is wanted.
Maker = Callable[[Sequence[bool]], Call | None]
#: A call with more arrays than this takes a list of them, which no rule tells apart.
_MOST_APART = 8


def _met_by(call: Call | None) -> tuple[Rule, ...]:
    if not call:
        return ()
    on, off = (tuple(rules.met_by(replace(call, onednn=onednn))) for onednn in (True, False))
    return on if on == off or library.uses_onednn() else off


def findings(make: Maker, wanted: Sequence[bool | None], node: str = "") -> list[Finding] | None:
    """None in `wanted` is a gradient that may be wanted or not. If that matters, there is no answer."""
    unsure = [place for place, flag in enumerate(wanted) if flag is None]
    # All of them, none, each alone, and all but each. For up to three, that is every choice.
    choices = {
        tuple((usual != (place == odd)) if flag is None else flag for place, flag in enumerate(wanted))
        for usual in (False, True)
        for odd in (None, *(unsure if len(unsure) <= _MOST_APART else ()))
    }
    calls = [make(choice) for choice in choices]
    met, *others = {_met_by(call) for call in calls}
    return None if others else [Finding(calls[0], rule, node) for rule in met if calls[0]]
