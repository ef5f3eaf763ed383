"""Arithmetic through the dunder methods. A tensor, a number and a broadcast operand each take a kernel of their own."""

from dataclasses import replace

import numpy as np

from largetensor.cases.kinds import (
    args,
    binary,
    broadcast,
    computes,
    elementwise,
    in_place,
    stepwise,
    together,
    unequal,
)
from largetensor.cases.layouts import (
    VECTOR,
    SizedLayout,
)
from largetensor.cases.records import Arguments
from largetensor.cases.tensors import (
    POSITIVE,
    SIGNED,
    WIDE,
)
from largetensor.oracle.algebra import apply
from largetensor.oracle.formulas import Array

ADD = elementwise("NDArray.__add__", np.add, SIGNED, POSITIVE).both_paths()
SUB = elementwise("NDArray.__sub__", np.subtract, SIGNED, POSITIVE).both_paths()
MUL = elementwise("NDArray.__mul__", np.multiply, SIGNED, POSITIVE).both_paths()
DIV = elementwise("nd.broadcast_div", np.divide, SIGNED, POSITIVE).both_paths()
MOD = elementwise("NDArray.__mod__", np.mod, WIDE, POSITIVE)
POW = elementwise("NDArray.__pow__", np.power, POSITIVE, SIGNED)


def interpolated(x: Array, xp: Array, fp: Array) -> Array:
    return apply(lambda v: np.interp(v, xp.dense(), fp.dense()), x)


def between_three_points(s: SizedLayout) -> Arguments:
    return args(s.x, s.listed([-1, 0, 1], dtype=s.dtype), s.listed([2, 5, 3], dtype=s.dtype))


def quadratic(p: Array, x: Array) -> Array:
    return (p[0] * x + p[1]) * x + p[2]


INTERPOLATED = computes("np.interp", interpolated, between_three_points).on(*VECTOR).returning("float64")
#: These stand for the operators that broadcast, which share their kernels' loops.
SHAPED = (ADD, MUL, ADD.spelt("np.add").both_paths(), MUL.spelt("np.multiply").both_paths())

OPERATORS = [
    *(ADD, elementwise(ADD.op, np.add, SIGNED, 1.5).named("scalar"), broadcast(ADD)),
    *(SUB, elementwise(SUB.op, np.subtract, SIGNED, 1.5).named("scalar"), broadcast(SUB)),
    elementwise("NDArray.__rsub__", lambda x, c: c - x, SIGNED, 1.5),
    elementwise("NDArray.__neg__", np.negative),
    *(MUL, elementwise(MUL.op, np.multiply, SIGNED, 1.5).named("scalar"), broadcast(MUL)),
    elementwise("NDArray.__truediv__", np.divide, SIGNED, POSITIVE).both_paths(),
    elementwise("NDArray.__truediv__", np.divide, SIGNED, 1.5).named("scalar"),
    elementwise("NDArray.__rtruediv__", lambda x, c: c / x, POSITIVE, 1.5),
    *(MOD, elementwise(MOD.op, np.mod, WIDE, 1.5).named("scalar"), broadcast(MOD)),
    elementwise("NDArray.__rmod__", lambda x, c: c % x, POSITIVE, 7 + 2**-10),
    *(POW, elementwise(POW.op, np.power, POSITIVE, 1.5).named("scalar"), broadcast(POW)),
    elementwise("NDArray.__rpow__", lambda x, c: c**x, SIGNED, 1.5),
    in_place(elementwise("NDArray.__iadd__", np.add, SIGNED, POSITIVE)).both_paths(),
    in_place(elementwise("NDArray.__iadd__", np.add, SIGNED, 1.5)).named("scalar"),
    in_place(elementwise("NDArray.__isub__", np.subtract, SIGNED, POSITIVE)).both_paths(),
    in_place(elementwise("NDArray.__isub__", np.subtract, SIGNED, 1.5)).named("scalar"),
    in_place(elementwise("NDArray.__imul__", np.multiply, SIGNED, POSITIVE)).both_paths(),
    in_place(elementwise("NDArray.__imul__", np.multiply, SIGNED, 1.5)).named("scalar"),
    in_place(elementwise("NDArray.__itruediv__", np.divide, SIGNED, POSITIVE)).both_paths(),
    in_place(elementwise("NDArray.__itruediv__", np.divide, SIGNED, 1.5)).named("scalar"),
    in_place(elementwise("NDArray.__imod__", np.mod, WIDE, POSITIVE)),
    in_place(elementwise("NDArray.__imod__", np.mod, WIDE, 1.5)).named("scalar"),
    *(DIV, broadcast(DIV)),
    elementwise("nd.clip", np.clip, SIGNED, -0.3, 0.6),
    elementwise("np.clip", np.clip, SIGNED, -0.3, 0.6),
    *(record.spelt(f"nd.elemwise_{name}") for name, record in {"add": ADD, "sub": SUB, "mul": MUL, "div": DIV}.items()),
    ADD.spelt("nd._internal._grad_add").forward_only(),
    *(MOD.spelt("nd._internal._mod"), POW.spelt("nd._internal._power")),
    elementwise("nd.add_n", lambda x, y, z: x + y + z, SIGNED, POSITIVE, SIGNED).both_paths(),
    *binary(ADD.spelt("np.add").both_paths(), 1.5),
    *binary(SUB.spelt("np.subtract").both_paths(), 1.5, 1.5),
    *binary(MUL.spelt("np.multiply").both_paths(), 1.5),
    *binary(DIV.spelt("np.true_divide").both_paths(), 1.5, 1.5),
    *binary(MOD.spelt("np.mod"), 1.5, 7 + 2**-10),
    *binary(POW.spelt("np.power"), 1.5, 1.5),
    *binary(elementwise("np.fmod", np.fmod, WIDE, POSITIVE), 1.5, 7 + 2**-10),
    *binary(replace(stepwise("np.floor_divide", np.floor_divide, WIDE, POSITIVE), rounding_decides=True), 1.5, 7),
    *binary(elementwise("np.copysign", np.copysign, SIGNED, SIGNED), left=1.5),
    stepwise("np.copysign", np.copysign, SIGNED, -1.5).named("scalar"),
    *(elementwise(op, np.negative) for op in ("nd.negative", "np.negative")),
    *(elementwise(op, np.abs) for op in ("nd.abs", "np.absolute")),
    elementwise("nd.contrib.quadratic", lambda x: x * x + 2 * x + 3, a=1, b=2, c=3),
    computes("np.polyval", lambda p, x: (p[0] * x + p[1]) * x + p[2],
             lambda s: args(s.listed([1, 2, 3], dtype=s.dtype), s.x)).on(*VECTOR),
    computes("np.interp", lambda x, xp, fp: apply(lambda v: np.interp(v, xp.dense(), fp.dense()), x),
             lambda s: args(s.x, s.listed([-1, 0, 1], dtype=s.dtype), s.listed([2, 5, 3], dtype=s.dtype)))
        .on(*VECTOR).forward_only().returning("float64"),
    together(computes("np.polyval", quadratic, lambda s: args(s.tensor(POSITIVE, (3,)), s.x)), "vector"),
    INTERPOLATED.named("slope").gradients_of("x"),
    *(each for record in SHAPED for each in unequal(record)),
    *(together(broadcast(record), "square") for record in SHAPED),
]  # fmt: skip
