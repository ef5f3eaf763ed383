"""All the rules, and the ways to look them up. Each module of `faults/` adds its `RULES`."""

from __future__ import annotations

import importlib
import json
import pkgutil
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Any

from largetensor.rules import faults
from largetensor.rules.calls import Call, Input
from largetensor.rules.operators import Operator, parsed
from largetensor.rules.rule import SILENT, Rule

#: `python -m largetensor.report.findings` writes it.
BROKEN = Path(__file__).with_name("broken.json")
#: What arguments that make no sense raise in a rule. MXNet has its own error for such a call.
_NONSENSE = (ArithmeticError, AttributeError, LookupError, TypeError, ValueError)


@cache
def every_rule() -> tuple[Rule, ...]:
    modules = (
        importlib.import_module(f"{faults.__name__}.{each.name}") for each in pkgutil.iter_modules(faults.__path__)
    )
    return tuple(rule for module in modules for rule in module.RULES)


@cache
def _by_name() -> dict[str, Rule]:
    return {rule.name: rule for rule in every_rule()}


@cache
def _by_operator() -> dict[str, list[Rule]]:
    grouped: dict[str, list[Rule]] = {}
    for rule in sorted(every_rule(), key=lambda rule: not rule.is_silent):
        for operator in rule.operators:
            grouped.setdefault(operator.name, []).append(rule)
    return grouped


@cache
def spellings() -> dict[str, Operator]:
    """Every function, method and registered name whose calls some rule is about."""
    return {name: operator for rule in every_rule() for operator in rule.operators for name in operator.spellings}


@cache
def _with_blocks() -> dict[str, Operator]:
    blocks = {block: operator for operator in spellings().values() for block in operator.blocks}
    short = {name: each for block, each in blocks.items() for name in (block[len("gluon.") :], block.split(".")[-1])}
    return short | blocks | spellings()


def named(name: str | None) -> Rule | None:
    return _by_name().get(name or "")


def operator_of(spelling: str) -> str | None:
    """The name under which the rules know an operator, a method or a Gluon block. None if no rule is about it."""
    name = spelling.removeprefix("mxnet.").removeprefix("mx.")
    for long, short in (
        ("ndarray.", "nd."),
        ("numpy.", "np."),
        ("numpy_extension.", "npx."),
        ("nd.NDArray", "NDArray"),
    ):
        name = short + name.removeprefix(long) if name.startswith(long) else name
    operator = _with_blocks().get(spelling) or _with_blocks().get(name)
    return operator.name if operator else None


def for_operator(spelling: str) -> list[Rule]:
    """Silent faults come first."""
    return list(_by_operator().get(operator_of(spelling) or "", ()))


def call_of(
    spelling: str, positional: Sequence[Any] = (), keywords: Mapping[str, Any] | None = None, *, onednn: bool = True
) -> Call | None:
    """Of a call as Python spells it, with an `Input` for each array, and for a method its own array first.

    None if no rule is about it, or if its arguments do not fit the signature.
    """
    if not (operator := spellings().get(spelling)):
        return None
    try:
        arguments = operator.bound(spelling, positional, keywords or {})
    except _NONSENSE:
        return None
    return None if arguments is None else Call(operator.name, arguments, onednn, spelling)


def call_of_node(
    op: str, inputs: Sequence[Input], attributes: Mapping[str, Any], *, onednn: bool = True
) -> Call | None:
    """Of a node of a graph: a registered name, the inputs in their order, and attributes that may be strings."""
    return call_of(op, inputs, {name: parsed(text) for name, text in attributes.items()}, onednn=onednn)


def _holds(rule: Rule, call: Call) -> bool:
    try:
        return rule.holds_for(call)
    except _NONSENSE:
        return False


def may_meet(call: Call | None) -> list[Rule]:
    """With the faults that a call does not show."""
    return [rule for rule in _by_operator().get(call.op, ()) if _holds(rule, call)] if call else []


def met_by(call: Call | None) -> list[Rule]:
    """The rules that a call meets, silent faults first."""
    return [rule for rule in may_meet(call) if rule.shows_in_the_call]


def broken_cases() -> list[tuple[str, str]]:
    """The cause and the kind of each broken case of the reference run."""
    counts = json.loads(BROKEN.read_bytes())
    return [(cause, kind) for cause, kinds in counts.items() for kind, count in kinds.items() for _ in range(count)]


def ranked(failures: Iterable[tuple[str, str]] | None = None) -> list[Rule]:
    """Silent faults first, then by the broken cases that a fix would clear. By default, those of the reference run."""
    failures = list(broken_cases() if failures is None else failures)
    broken = Counter(cause for cause, _ in failures)
    silent = Counter(cause for cause, kind in failures if kind in SILENT)
    return sorted(
        every_rule(), key=lambda rule: (not rule.is_silent, -silent[rule.name], -broken[rule.name], rule.name)
    )
