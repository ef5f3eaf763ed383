"""What is known of one cause of failure: when a call meets it, what happens then, and what to do instead."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import KW_ONLY, dataclass

from largetensor.rules.calls import Call
from largetensor.rules.operators import Operator

#: The first value that an `int` does not hold, and the first that an `unsigned int` does not.
INT, UINT = 2**31, 2**32

# The values of `model.attempts.Kind`, whose module takes longer to import than all the rules.
VALUE, SHAPE, DTYPE, IMPRECISE = ("wrong_value",), ("wrong_shape",), ("wrong_dtype",), ("imprecise",)
ERROR, CRASH, HANG = ("error",), ("crash",), ("timeout",)
#: An access out of bounds spoils values or ends the process, by what lies there.
STRAY = VALUE + CRASH

SILENT = VALUE + SHAPE + DTYPE + IMPRECISE
BY_POSITION = "It fails only if a position that far is asked for."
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
    #: Python that takes the place of the call of one case, `example`, and leaves the right answer in `out`.
    code: str = ""
    example: str = ""
    #: It is to run the same call with oneDNN off.
    onednn_off: bool = False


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
    #: A place in the source of the release that the rules describe, and what goes wrong there.
    source: str
    why: str
    #: None where there is no way round.
    instead: WayRound | None
    #: Words of which an error has one. Numbers in them stand for any number.
    says: tuple[str, ...] = ()
    #: What happens, where it is silent and the kinds would put it badly.
    effect: str = ""
    #: The forward pass is right, and the fault is in the gradient.
    backward: bool = False
    #: The forward pass is wrong, and so is the gradient.
    in_gradient: bool = False
    #: Why a call that meets the rule may still be right. Empty if every such call fails.
    safe_side: str = ""
    #: Otherwise a sound call looks just like a faulty one, so the rule can explain a failure but predicts none.
    shows_in_the_call: bool = True
    #: What it does depends on stray memory, so a pass shows nothing.
    undefined: bool = False
    #: It has been seen only where oneDNN's instruction set begins with this, such as "AVX512".
    instructions: str = ""
    #: It needs a rare random draw, which spoils only that element.
    by_chance: bool = False
    #: It is no matter of size: small tensors meet it too.
    at_any_size: bool = False
    #: The case on which to try its threshold, where the one that would be picked is too slow or too large.
    tried_on: str = ""

    def holds_for(self, call: Call) -> bool:
        return (call.wants_gradient or not self.backward) and bool(self.test(call))

    def kinds_in(self, direction: str) -> tuple[str, ...]:
        """A check of the gradient does not look at the values that the forward pass gave."""
        sees_all = direction == "forward" or self.backward or self.in_gradient
        return tuple(kind for kind in self.kinds if sees_all or kind not in VALUE + DTYPE + IMPRECISE)

    def shows_in(self, direction: str) -> bool:
        """Whether a check in this direction sees the fault, in whichever way it comes."""
        return self.kinds_in(direction) == self.kinds

    @property
    def is_silent(self) -> bool:
        return bool(self.effect) or any(kind in SILENT for kind in self.kinds)

    @property
    def happens(self) -> str:
        """Such as "the backward pass silently gives wrong values, or crashes"."""
        effect = self.effect or ", or ".join(_HAPPENS[kind] for kind in self.kinds)
        return f"{'the backward pass' if self.backward else 'it'} {effect}"

    @property
    def sentence(self) -> str:
        return f"When {self.when}, {self.happens}."

    @property
    def advice(self) -> str:
        return self.instead.words if self.instead else "No way round is known."
