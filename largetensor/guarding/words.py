"""How the guard puts a rule into words."""

from __future__ import annotations

import textwrap

from largetensor.rules import MXNET, Rule


def _wrapped(text: str) -> str:
    return textwrap.fill(text, 100, initial_indent="  ", subsequent_indent="    ", break_on_hyphens=False)


def explained(rule: Rule) -> str:
    """The condition, the way round, and where to read more, indented to stand under a call."""
    code = rule.instead.code if rule.instead else ""
    parts = [
        _wrapped(f"{rule.sentence} {rule.safe_side}"),
        _wrapped(f"Do instead: {rule.advice}" if rule.instead else rule.advice),
        textwrap.indent(code, " " * 6),
        _wrapped(f'This is the rule "{rule.name}", from {rule.source}.'),
    ]
    return "\n".join(filter(None, parts))


def other_version(version: str) -> str:
    if version == MXNET:
        return ""
    return f"The guard's rules are those of MXNet {MXNET}. This is MXNet {version}, whose faults may be others."
