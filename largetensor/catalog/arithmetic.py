"""Arithmetic through the dunder methods. A tensor, a number and a broadcast operand each take a kernel of their own."""

import numpy as np

from largetensor.cases.kinds import broadcast, elementwise, in_place
from largetensor.cases.tensors import POSITIVE, SIGNED, WIDE

ADD = elementwise("NDArray.__add__", np.add, SIGNED, POSITIVE).both_paths()
SUB = elementwise("NDArray.__sub__", np.subtract, SIGNED, POSITIVE).both_paths()
MUL = elementwise("NDArray.__mul__", np.multiply, SIGNED, POSITIVE).both_paths()
DIV = elementwise("nd.broadcast_div", np.divide, SIGNED, POSITIVE).both_paths()
MOD = elementwise("NDArray.__mod__", np.mod, WIDE, POSITIVE)
POW = elementwise("NDArray.__pow__", np.power, POSITIVE, SIGNED)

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
]
