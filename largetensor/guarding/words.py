"""How the guard puts a rule into words."""

from __future__ import annotations

import textwrap

from largetensor.model.libraries import Library
from largetensor.rules import Rule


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


def other_version(library: Library, version: str) -> str:
    if version == library.version:
        return ""
    title = library.title
    ours, theirs = f"{title} {library.version}", f"{title} {version}"
    return f"The guard's rules are those of {ours}. This is {theirs}, whose faults may be others."
