"""All the rules, and the ways to look them up. No two libraries share a name, so a look-up goes through all."""

from __future__ import annotations

import json
import pkgutil
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Any

from largetensor.model import libraries
from largetensor.model.libraries import Library
from largetensor.rules.calls import Call, Input
from largetensor.rules.operators import Operator, parsed
from largetensor.rules.rule import SILENT, Rule

#: What arguments that make no sense raise in a rule. The library has its own error for such a call.
_NONSENSE = (ArithmeticError, AttributeError, LookupError, TypeError, ValueError)


@cache
def _of(library: Library) -> tuple[Rule, ...]:
    modules = (library.part(f"rules.{each.name}") for each in pkgutil.iter_modules([str(library.folder / "rules")]))
    return tuple(rule for module in modules for rule in getattr(module, "RULES", ()))


def every_rule(library: Library | None = None) -> tuple[Rule, ...]:
    """By default, of the library in use."""
    return _of(library or libraries.current())


def _of_all() -> list[Rule]:
    return [rule for library in libraries.every() for rule in _of(library)]


def library_of(rule: Rule) -> Library:
    return next(library for library in libraries.every() if rule in _of(library))


@cache
def _by_name() -> dict[str, Rule]:
    return {rule.name: rule for rule in _of_all()}


@cache
def _by_operator() -> dict[str, list[Rule]]:
    grouped: dict[str, list[Rule]] = {}
    for rule in sorted(_of_all(), key=lambda rule: not rule.is_silent):
        for operator in rule.operators:
            grouped.setdefault(operator.name, []).append(rule)
    return grouped


def spellings(library: Library | None = None) -> dict[str, Operator]:
    """Every function, method and registered name whose calls some rule is about."""
    operators = (operator for rule in every_rule(library) for operator in rule.operators)
    return {name: operator for operator in operators for name in operator.spellings}


@cache
def _all_spellings() -> dict[str, Operator]:
    return {name: operator for library in libraries.every() for name, operator in spellings(library).items()}


@cache
def _with_blocks() -> dict[str, Operator]:
    """A block also goes by its name without its package, and without any module."""
    blocks = {block: operator for operator in _all_spellings().values() for block in operator.blocks}
    cut = (
        (block.partition(".")[2], block.rpartition(".")[2], operator) for block, operator in reversed(blocks.items())
    )
    return {name: operator for *names, operator in cut for name in names} | blocks | _all_spellings()


def named(name: str | None) -> Rule | None:
    return _by_name().get(name or "")


def operator_of(spelling: str) -> str | None:
    """The name under which the rules know an operator, a method or a block. None if no rule is about it."""
    names = (spelling, *(library.part("names").usual(spelling) for library in libraries.every()))
    operator = next(filter(None, map(_with_blocks().get, names)), None)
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
    if not (operator := _all_spellings().get(spelling)):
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


def broken_file() -> Path:
    """`python -m largetensor.report.findings` writes it."""
    return libraries.current().folder / "rules/broken.json"


def broken_cases() -> list[tuple[str, str]]:
    """The cause and the kind of each broken case of the reference run."""
    counts = json.loads(broken_file().read_bytes())
    return [(cause, kind) for cause, kinds in counts.items() for kind, count in kinds.items() for _ in range(count)]


def ranked(failures: Iterable[tuple[str, str]] | None = None) -> list[Rule]:
    """Silent faults first, then by the broken cases that a fix would clear. By default, those of the reference run."""
    failures = list(broken_cases() if failures is None else failures)
    broken = Counter(cause for cause, _ in failures)
    silent = Counter(cause for cause, kind in failures if kind in SILENT)
    return sorted(
        every_rule(), key=lambda rule: (not rule.is_silent, -silent[rule.name], -broken[rule.name], rule.name)
    )
