"""MXNet's parts of the plain scripts that `worker/reproduction.py` writes."""

from __future__ import annotations

import textwrap

from largetensor.cases.problem import Problem
from largetensor.libraries.mxnet.adapter import takes_np

PRELUDE = '''\
import ctypes

import mxnet
import numpy
from mxnet import autograd, gluon, nd, np, npx
from mxnet.ndarray import NDArray
from mxnet.ndarray.numpy import _internal as npi
from numpy import inf, nan

if not __debug__:
    raise SystemExit("Run this without -O or PYTHONOPTIMIZE: they turn its asserts off.")


def view(array):
    """The array's own memory, so that MXNet's slicing and copying play no part."""
    if isinstance(array, numpy.ndarray):
        return array
    nd.waitall()
    address = ctypes.c_void_p()
    mxnet.base._LIB.MXNDArrayGetData(array.handle, ctypes.byref(address))
    memory = (ctypes.c_char * (array.size * numpy.dtype(array.dtype).itemsize)).from_address(address.value)
    memory.owner = array
    return numpy.frombuffer(memory, array.dtype).reshape(array.shape)

'''
#: An array of `shape` and `dtype`, and the function that makes one on a NumPy array's memory.
EMPTY, WRAPPED = "nd.empty(shape, dtype=dtype)", "nd.from_numpy"
_MORE_DTYPES = """mxnet.dlpack.DLDataType.TYPE_MAP.update({"int8": (0, 8, 1), "[('bfloat16', '<u2')]": (4, 16, 1)})"""
#: Only a script whose result is sparse needs this.
_SPARSE_PARTS = """\
if getattr(out, "stype", "default") != "default":
    out = [out.data, out.indices, *([out.indptr] if out.stype == "csr" else [])]"""


def environment(native: bool) -> list[str]:
    return ['os.environ["MXNET_ONEDNN_ENABLED"] = "0"'] * native


def settings(native: bool, mapped: bool) -> list[str]:
    return ["", _MORE_DTYPES] * mapped


def seeding(seed: int) -> str:
    return f"mxnet.random.seed({seed})"


def operand(made: str, op: str) -> str:
    return f"{made}.as_np_ndarray()" if takes_np(op) else made


def unpacking(problem: Problem, returned: int) -> list[str]:
    return [_SPARSE_PARTS] if returned > 1 and "stype" in problem.code else []


def _recorded(problem: Problem) -> list[str]:
    return ["with autograd.record():", textwrap.indent(problem.code, "    ")]


def passes(problem: Problem, buffer: str | None) -> tuple[list[str], list[str]]:
    """The forward pass, and the backward one from `heads` to `gradient`. `buffer` is one that takes no memory."""
    wrt = problem.case.wrt
    attached = [f"{wrt}.attach_grad()", f"view({wrt}.grad).fill(99)  # as an earlier pass may have left it"]
    if buffer:
        attached = [f"autograd.mark_variables([{wrt}], [{buffer}])"]
    attached += [f"{name}.attach_grad()" for name in problem.case.record.together if name != wrt]
    backward = f"autograd.backward({'list(out)' if len(problem.forward) > 1 else '[out]'}, heads)"
    return [*attached, *_recorded(problem)], [backward, f"gradient = {wrt}.grad"]


def call_alone(problem: Problem) -> list[str]:
    if not problem.case.wrt:
        return [problem.code, "nd.waitall()"]
    return [f"{problem.case.wrt}.attach_grad()", *_recorded(problem), "autograd.backward(out)", "nd.waitall()"]
