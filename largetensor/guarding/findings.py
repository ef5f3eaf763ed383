"""A call of the user's that meets a rule."""

from __future__ import annotations

from dataclasses import dataclass

from largetensor.rules import Call, Input, Rule


@dataclass(frozen=True)
class Finding:
    call: Call
    rule: Rule
    #: The node's name, if the call is in a graph.
    node: str = ""

    @property
    def shown(self) -> str:
        """The call, with each array as its dtype and shape."""
        call = self.call
        arguments = ", ".join(f"{name}={_shown(value)}" for name, value in call.arguments.items() if value is not None)
        return f"{call.spelling}({arguments})" + (f", the node {self.node} of a graph" if self.node else "")


def _shown(value: object) -> str:
    if isinstance(value, Input):
        return f"<{value.dtype} {value.shape}>"
    if isinstance(value, list | tuple):
        return f"({', '.join([*map(_shown, value[:6]), *['...'] * (len(value) > 6)])})"
    return repr(value)
