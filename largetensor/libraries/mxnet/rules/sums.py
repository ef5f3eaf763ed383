"""What the rules on long sums share: how many terms an accumulator takes before it is 1% off."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from typing import Any

from largetensor.libraries.mxnet.rules.operators import Operator
from largetensor.rules.calls import Call
from largetensor.rules.rule import IMPRECISE, Rule, WayRound

#: The last power of two at which a plain running sum of varied values, or of their squares, is still within 1%.
#: float64 is good for more terms than any memory holds.
_MOST_TERMS = {"float32": 2**22, "float16": 2**9}
#: oneDNN keeps a sum in each lane of a vector. AVX2 has 8, and wider vectors only put the fault off.
LANES = 8
#: A dot product in OpenBLAS keeps four such vectors. A product of matrices works in blocks, which do no worse.
BLAS_LANES = 32

TOO_MANY = "more than 2^22 float32 values, or 2^9 in float16"
BY_THE_VALUES = (
    "How far off it is depends on the values. Terms of one sign that vary pass 1% at 2 to 16 times this length, and "
    "terms that cancel may never. Terms that are all equal, such as 0.1, can reach it at a quarter of this length."
)
BY_THE_PROCESSOR = f"{BY_THE_VALUES} Wider vectors or more threads put it off further."


def is_too_long(terms: int, dtype: str, lanes: int = 1) -> bool:
    """For a sum that is kept in `dtype`, and shared out among `lanes` accumulators."""
    return terms > lanes * _MOST_TERMS.get(dtype, math.inf)


def widened(dtype: str) -> str:
    """The accumulator of a kernel that adds float16 up in float32, and float32 in float32 too."""
    return "float32" if dtype in ("float16", "bfloat16") else dtype


def in_float64(example: str, call: str, words: str = "Cast to float64 first.") -> WayRound:
    """In `call`, a name in braces is that input in float64."""

    class Cast(dict):
        def __missing__(self, name: str) -> str:
            return f"{name}.astype('float64')"

    return WayRound(words, f"out = {call.format_map(Cast())}.astype('float32')", example)


def long_sum(
    name: str, operators: Sequence[Operator], when: str, test: Callable[[Call], object], **fields: Any
) -> Rule:
    fields.setdefault("safe_side", BY_THE_VALUES)
    return Rule(name, operators, when, test, kinds=IMPRECISE, **fields)
