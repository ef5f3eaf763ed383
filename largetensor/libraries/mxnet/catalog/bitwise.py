"""Logic, and functions of whole numbers."""

from collections.abc import Callable
from typing import Any

import numpy as np

from largetensor.cases.kinds import binary, in_np, stepwise
from largetensor.cases.records import Record
from largetensor.cases.tensors import BITS, DIGITS, OneOf

SHIFTS = OneOf(range(4))
LOGIC: dict[str, Any] = {"and": (np.logical_and, 1), "or": (np.logical_or, 0), "xor": (np.logical_xor, 1)}


def whole(op: str, function: Callable, *operands: OneOf) -> Record:
    return stepwise(op, lambda *xs: function(*(x.astype(int) for x in xs)), *operands).typed("int32", "int8")


def connects(word: str, function: Callable, number: int) -> list[Record]:
    """`number` lets the other operand through, and the second tensor mostly holds it too."""
    record = stepwise(f"nd.logical_{word}", function, BITS, OneOf([number] * 7 + [1 - number]))
    in_truth_values, internal = in_np(record).returning("bool"), record.spelt(f"nd._internal._logical_{word}")
    return [*binary(record, number), *binary(in_truth_values, number), internal]


OPERATORS = [
    *(record for word, meaning in LOGIC.items() for record in connects(word, *meaning)),
    *(stepwise(op, np.logical_not, BITS) for op in ("nd.logical_not", "np.logical_not")),
    whole("np.bitwise_not", np.bitwise_not, DIGITS),
    *binary(whole("np.bitwise_and", np.bitwise_and, DIGITS, DIGITS), 5),
    *binary(whole("np.bitwise_or", np.bitwise_or, DIGITS, DIGITS), 5),
    *binary(whole("np.bitwise_xor", np.bitwise_xor, DIGITS, DIGITS), 5),
    *binary(whole("np.bitwise_left_shift", np.left_shift, DIGITS, SHIFTS), 2, 5),
    *binary(whole("np.bitwise_right_shift", np.right_shift, DIGITS, SHIFTS), 1, 45),
    *binary(whole("np.gcd", np.gcd, DIGITS, DIGITS), 6),
    *binary(whole("np.lcm", np.lcm, DIGITS, DIGITS), 6),
]
