"""What is known of one cause of failure: when a call meets it, what happens then, and what to do instead."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import KW_ONLY, dataclass

from largetensor.rules.calls import Call
from largetensor.rules.operators import Operator

#: The version of MXNet that the rules describe.
MXNET = "2.0.0b1"
#: The first value that an `int` does not hold, and the first that an `unsigned int` does not.
INT, UINT = 2**31, 2**32

# The values of `model.attempts.Kind`, whose module takes longer to import than all the rules.
VALUE, SHAPE, DTYPE, IMPRECISE = ("wrong_value",), ("wrong_shape",), ("wrong_dtype",), ("imprecise",)
ERROR, CRASH, HANG = ("error",), ("crash",), ("timeout",)
#: An access out of bounds spoils values or ends the process, by what lies there.
STRAY = VALUE + CRASH

SILENT = VALUE + SHAPE + DTYPE + IMPRECISE
_HAPPENS = {
    "wrong_value": "silently gives wrong values",
    "wrong_shape": "silently gives a wrong shape",
    "wrong_dtype": "silently gives a wrong dtype",
    "imprecise": "is silently more than 1% off",
    "error": "raises an error",
    "crash": "crashes",
    "timeout": "hangs",
}


@dataclass(frozen=True)
class WayRound:
    words: str
    #: Python that leaves the right answer in `out`.
    code: str = ""
    #: It is to run the same call with oneDNN off.
    onednn_off: bool = False


ONEDNN_OFF = WayRound("Turn oneDNN off: set `MXNET_ONEDNN_ENABLED=0` before MXNet starts.", onednn_off=True)


@dataclass(frozen=True, eq=False)
class Rule:
    name: str
    operators: Sequence[Operator]
    #: Completes "It fails when ...", with no full stop.
    when: str
    test: Callable[[Call], object]
    _: KW_ONLY
    #: The kinds of failure that it gives, the most usual first.
    kinds: tuple[str, ...]
    #: A file and line in MXNet's source at the tag 2.0.0.beta1, and what goes wrong there.
    source: str
    why: str
    #: None where there is no way round.
    instead: WayRound | None
    #: Words of which an error has one. Numbers in them stand for any number.
    says: tuple[str, ...] = ()
    #: The forward pass is right, and the fault is in the gradient.
    backward: bool = False
    #: Why a call that meets the rule may still be right. Empty if every such call fails.
    safe_side: str = ""
    #: It needs a rare random draw, which spoils only that element.
    by_chance: bool = False
    #: It is no matter of size: small tensors meet it too.
    at_any_size: bool = False

    def holds_for(self, call: Call) -> bool:
        return (call.wants_gradient or not self.backward) and bool(self.test(call))

    @property
    def is_silent(self) -> bool:
        return any(kind in SILENT for kind in self.kinds)

    @property
    def happens(self) -> str:
        """Such as "the backward pass silently gives wrong values, or crashes"."""
        return f"{'the backward pass' if self.backward else 'it'} {', or '.join(_HAPPENS[kind] for kind in self.kinds)}"

    @property
    def sentence(self) -> str:
        return f"When {self.when}, {self.happens}."

    @property
    def advice(self) -> str:
        return self.instead.words if self.instead else "No way round is known."
