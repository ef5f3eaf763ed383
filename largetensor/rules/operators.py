"""An operator as the rules know it: one signature, and all the spellings that lead to it."""

from __future__ import annotations

import ast
from collections.abc import Callable, Mapping, Sequence
from typing import Any

Arguments = dict[str, Any]
#: Takes a spelling's own arguments, and gives the operator's, or None if this call does not reach the operator.
Translation = Callable[..., Arguments | None]


def parsed(text: Any) -> Any:
    """The value of a node's attribute: "(2, 3)" is a tuple, "true" is True, and "relu" stays a string."""
    if not isinstance(text, str):
        return text
    try:
        return ast.literal_eval({"true": "True", "false": "False"}.get(text, text))
    except (ValueError, SyntaxError):
        return text


class _Signature:
    def __init__(self, text: str) -> None:
        self.name, _, listed = text.removesuffix(")").partition("(")
        positional, _, keywords = (part.replace(",", " ").split() for part in listed.partition(";"))
        self.positional = [each.partition("=")[0] for each in positional]
        pairs = (each.partition("=") for each in [*positional, *keywords])
        self.defaults = {name.lstrip("*"): parsed(default) if default else None for name, _, default in pairs}

    def __call__(self, /, *positional: Any, **keywords: Any) -> Arguments:
        given: Arguments = {}
        for place, name in enumerate(self.positional[: len(positional)]):
            if name.startswith("*"):
                rest = positional[place:]
                given[name[1:]] = tuple(rest[0] if isinstance(rest[0], list | tuple) else rest)
                break
            given[name] = positional[place]
        return self.defaults | given | keywords


class Operator:
    """`Operator("take(a, indices, axis=0)", "Array.take")`: a signature, and the operator's other names.

    The signature may stop after the last parameter that a rule reads. One that starts with `*` takes the positional
    arguments that are left, and those after `;` are only read by keyword. Another name may bring its own signature, to
    give the same parameters in another order or with other defaults. `blocks` are the layers that call it.
    """

    def __init__(self, signature: str, *aliases: str, blocks: Sequence[str] = ()) -> None:
        own = _Signature(signature)
        self.name, self.defaults = own.name, own.defaults
        public = {self.name: own} | {
            alias.partition("(")[0]: _Signature(alias) if "(" in alias else own for alias in aliases
        }
        registered = {each: own for name in public for each in self.registered(name)}
        self.spellings: dict[str, Translation] = {**public, **registered, **public}
        self.blocks = tuple(blocks)

    def registered(self, name: str) -> list[str]:
        """The names under which the library itself knows one of the operator's."""
        return []

    def __repr__(self) -> str:
        return self.name

    def spelt(self, *names: str) -> Callable[[Translation], Translation]:
        """Decorates a function with the signature of other spellings, which gives this operator's arguments."""

        def add(translation: Translation) -> Translation:
            self.spellings |= dict.fromkeys(names, translation)
            return translation

        return add

    def bound(self, spelling: str, positional: Sequence[Any], keywords: Mapping[str, Any]) -> Arguments | None:
        arguments = self.spellings[spelling](*positional, **keywords)
        return None if arguments is None else self.defaults | arguments
