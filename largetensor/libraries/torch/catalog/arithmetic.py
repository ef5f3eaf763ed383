"""Arithmetic, rounding and bits, element by element."""

import numpy as np

from largetensor.cases.kinds import binary, elementwise, in_place, stepwise, unequal
from largetensor.cases.records import Record
from largetensor.cases.tensors import DIGITS, POSITIVE, SIGNED, UNTIED, WIDE, Between, OneOf
from largetensor.libraries.torch.catalog.kinds import Table, and_not_contiguous

ADD, SUB = elementwise("torch.add", np.add, SIGNED, SIGNED), elementwise("torch.sub", np.subtract, SIGNED, SIGNED)
MUL, DIV = elementwise("torch.mul", np.multiply, SIGNED, SIGNED), elementwise("torch.div", np.divide, SIGNED, POSITIVE)
#: Never a multiple of one of WIDE, where a remainder has a step.
DIVISORS = Between(2 + 2**-11, 4 + 2**-11)
BYTES = OneOf(range(1, 101))


def broadcasts(record: Record) -> Table:
    """All of these go through one iterator, so the rarer ones take two of the layouts."""
    plain, broadcast = binary(record)
    return [plain, broadcast.on("square", "long-first-across")]


def of_integers(name: str, reference: np.ufunc, *operands: OneOf) -> Record:
    def of_whole_numbers(*values: np.ndarray) -> np.ndarray:
        return reference(*(each.astype(np.int64) for each in values))

    return stepwise(f"torch.{name}", of_whole_numbers, *operands).typed("int32").otherwise_in("int64", "uint8")


OPERATORS = and_not_contiguous([
    *binary(ADD, 1.5), *unequal(ADD),
    *binary(MUL, 1.5), *unequal(MUL),
    *broadcasts(SUB),
    *broadcasts(DIV),
    *(in_place(record.spelt(record.op.replace(".", ".Tensor.") + "_")) for record in (ADD, MUL, SUB, DIV)),
    *broadcasts(elementwise("torch.pow", np.power, POSITIVE, SIGNED)),
    elementwise("torch.pow", np.power, POSITIVE, 2.5).named("scalar"),
    elementwise("torch.neg", np.negative),
    elementwise("torch.abs", np.abs),
    elementwise("torch.square", np.square),
    elementwise("torch.reciprocal", np.reciprocal, POSITIVE),
    elementwise("torch.clamp", lambda x: np.clip(x, -0.3, 0.7), min=-0.3, max=0.7),
    elementwise("torch.clamp_min", lambda x: np.maximum(x, -0.3), min=-0.3),
    elementwise("torch.clamp_max", lambda x: np.minimum(x, 0.3), max=0.3),
    *(elementwise(f"torch.{f.__name__}", f, SIGNED, UNTIED) for f in (np.maximum, np.minimum, np.fmax, np.fmin)),
    elementwise("torch.addcmul", lambda x, y, z: x + y * z, SIGNED, SIGNED, SIGNED),
    elementwise("torch.addcdiv", lambda x, y, z: x + y / z, SIGNED, SIGNED, POSITIVE),
    elementwise("torch.lerp", lambda x, y: x + (y - x) / 4, SIGNED, SIGNED, weight=0.25),
    elementwise("torch.rsub", lambda x, y: y - x, SIGNED, SIGNED),
    DIV.spelt("torch.true_divide"),
    elementwise("torch.remainder", np.mod, WIDE, DIVISORS),
    elementwise("torch.fmod", np.fmod, WIDE, DIVISORS),
    stepwise("torch.floor_divide", np.floor_divide, WIDE, DIVISORS).otherwise_in("float64", "int64", "uint8"),
    elementwise("torch.float_power", np.power, POSITIVE, 2.5).returning("float64").forward_only(),
    elementwise("torch.copysign", np.copysign, POSITIVE, SIGNED).forward_only(),
    elementwise("torch.hypot", np.hypot, WIDE, POSITIVE),
    elementwise("torch.ldexp", lambda x, y: x * np.exp2(y), SIGNED, DIGITS).forward_only(),
    elementwise("torch.nan_to_num", np.positive),
    elementwise("torch.positive", np.positive),
    *(stepwise(f"torch.{f.__name__}", f, WIDE) for f in (np.floor, np.ceil, np.trunc, np.sign)),
    stepwise("torch.round", np.rint, WIDE),
    stepwise("torch.sgn", np.sign, WIDE),
    stepwise("torch.frac", lambda x: x - np.trunc(x), WIDE),
    *(of_integers(f.__name__, f, BYTES, BYTES) for f in (np.bitwise_and, np.bitwise_or, np.bitwise_xor)),
    *(of_integers(f.__name__, f, BYTES, BYTES) for f in (np.gcd, np.lcm)),
    of_integers("bitwise_not", np.invert, BYTES),
    of_integers("bitwise_left_shift", np.left_shift, BYTES, DIGITS),
    of_integers("bitwise_right_shift", np.right_shift, BYTES, OneOf((0, 1, 2))),
])  # fmt: skip
