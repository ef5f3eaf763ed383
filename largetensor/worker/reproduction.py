"""A case as a short script that needs only MXNet and NumPy, and keeps its tensors in ordinary memory."""

from __future__ import annotations

import math
import textwrap
from dataclasses import replace
from typing import Any

import numpy as np

from largetensor.cases.inline import AnyCase, InlineCheck
from largetensor.cases.problem import Problem
from largetensor.cases.tensors import Tensor
from largetensor.model.sizes import GIB, near_power
from largetensor.oracle.chance import Drawn, DrawnInTurn
from largetensor.oracle.dtypes import is_float, tolerance_in
from largetensor.oracle.expectations import Equals, Expectation
from largetensor.worker.mxnet_adapter import takes_np
from largetensor.worker.requests import Setup
from largetensor.worker.trial import problem_of

_PRELUDE = '''\
import ctypes

import mxnet
import numpy
from mxnet import autograd, gluon, nd, np, npx
from mxnet.ndarray import NDArray
from mxnet.ndarray.numpy import _internal as npi
from numpy import inf, nan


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


def tensor(shape, dtype, values, needles={}):
    """`values` over and over, but for the `needles` at their flat positions."""
    array = nd.empty(shape, dtype=dtype)
    flat, block = view(array).reshape(-1), numpy.tile(numpy.array(values, dtype), 2**16)
    for start in range(0, flat.size, block.size):
        flat[start : start + block.size] = block[: flat.size - start]
    flat[list(needles)] = list(needles.values())
    return array

'''
#: Only a script whose result is sparse needs this.
_SPARSE_PARTS = """\
if getattr(out, "stype", "default") != "default":
    out = [out.data, out.indices, *([out.indptr] if out.stype == "csr" else [])]"""
_FINITE = "assert numpy.isfinite([got.min(), got.max()]).all(), (got.min(), got.max())"
_INLINE_HELPERS = """
import math
import operator

random = numpy.random.default_rng({seed})


def pattern(shape, low=-1, high=1, dtype="float32", needles={{}}):
    return tensor(shape, dtype, random.uniform(low, high, 251), needles)


def probes(size, stride=1):
    around = (numpy.array([0, *{limits}, size])[:, None] + numpy.arange(-8, 8)).ravel()
    return numpy.unique(around[(around >= 0) & (around < size)] // stride)

"""


def _wrapped(line: str) -> str:
    return textwrap.fill(line, 120, subsequent_indent="    ", break_long_words=False, break_on_hyphens=False)


def _made(tensor: Tensor, problem: Problem) -> str:
    needles = f", {tensor.needles}" if tensor.needles else ""
    made = f"tensor({tensor.shape}, {str(tensor.dtype)!r}, {tensor.pattern.tolist()}{needles})"
    return f"view({made})" if tensor.host else f"{made}.as_np_ndarray()" if takes_np(problem.case.op) else made


def _looks_drawn(law: Any) -> str:
    return (
        f"assert abs(tail.mean() - {law.mean():.6g}) < {law.std() / 5:.3g} and tail.std() > {law.std() / 2:.3g}, tail"
    )


def _asserts(name: str, expected: Expectation, dtype: np.dtype, problem: Problem) -> list[str]:
    size, limits = math.prod(expected.shape), problem.scale.limits
    lines = [f"got = view({name})", f"assert (got.shape or (1,)) == {expected.shape or (1,)}, got.shape"]
    lines += [f"assert got.dtype == {str(dtype)!r}, got.dtype"]
    edges = (2, limits[0] // 4, limits[0] // 2, *limits, size // 2, size - 2)
    at = {position for edge in edges for position in range(edge - 1, edge + 2)} | {0}
    if isinstance(expected, Equals):
        # Where the answer is largest and smallest: most often that is where the needles went.
        values = expected.values
        for slot in (values.core.argmax(), values.core.argmin()):
            slots = zip(values.folds, np.unravel_index(slot, values.core.shape), strict=True)
            at.add(int(np.ravel_multi_index([fold.positions[each] for fold, each in slots], values.shape)))
    positions = np.array(sorted(position for position in at if 0 <= position < size))
    if (right := expected.at(positions)) is not None:
        tolerance = tolerance_in(dtype, problem.case.record.tolerance) if is_float(dtype) else 0
        typical = float(np.median(np.abs(np.nan_to_num(right, neginf=0, posinf=0))))
        slack = f"rtol={tolerance:g}, atol={tolerance * typical:.2g}"
        values_text = ", ".join(f"{value:.9g}" if tolerance else repr(value) for value in right.tolist())
        return [
            *lines,
            _wrapped(f"at = {positions.tolist()}"),
            _wrapped(f"expected = numpy.array([{values_text}]).astype(got.dtype)"),
            f"numpy.testing.assert_allclose(got.reshape(-1)[at], expected, {slack})",
        ]
    if isinstance(expected, Drawn):
        return [*lines, _FINITE, "tail = got.reshape(-1)[-2048:]", _looks_drawn(expected.distribution)]
    if isinstance(expected, DrawnInTurn):
        lines += [_FINITE, _wrapped(f"turns = numpy.array({expected.turns.tolist()})")]
        lines += ["last = numpy.arange(got.size - 8192, got.size)"]
        for number, law in enumerate(expected.distributions):
            lines += [f"tail = got.reshape(-1)[last[turns[last % len(turns)] == {number}]]", _looks_drawn(law)]
        return lines
    return [*lines, "# More than one answer is right, so only the shape is checked here."]


def _body(problem: Problem) -> list[str]:
    lines = [_wrapped(f"{name} = {_made(tensor, problem)}") for name, tensor in problem.inputs.items()]
    several, wrt = len(problem.forward) > 1, problem.case.wrt
    if wrt:
        heads = [_wrapped(f"heads.append({_made(head, problem)})") for head in problem.heads]
        recorded = ["with autograd.record():", textwrap.indent(problem.code, "    ")]
        backward = f"autograd.backward({'list(out)' if several else '[out]'}, heads)"
        gradient = _asserts(f"{wrt}.grad", problem.expected[0], problem.inputs[wrt].dtype, problem)
        attached = [f"{wrt}.attach_grad()", f"view({wrt}.grad).fill(99)  # as an earlier pass may have left it"]
        kept = [
            "first = view(heads[0]).flat[0]",
            backward,
            'assert view(heads[0]).flat[0] == first, "it wrote to an input"',
        ]
        return [*lines, *attached, *recorded, "heads = []", *heads, *kept, "", *gradient]
    written = [name for name, tensor in problem.inputs.items() if tensor.written]
    written.sort(key=lambda name: name != "out")
    returned = len(problem.forward) - len(written)
    names = ["out"] if returned == 1 else [f"out[{number}]" for number in range(returned)]
    unpacked = [_SPARSE_PARTS] if returned > 1 and "stype" in problem.code else []
    pairs = zip([*names, *written], problem.expected, problem.dtypes, strict=False)
    return [*lines, problem.code, *unpacked, "", *(line for pair in pairs for line in _asserts(*pair, problem))]


def memory_needed(problem: Problem) -> int:
    """What the tensors take in ordinary memory, without the operator's workspace."""
    outputs = [
        math.prod(out.shape) * dtype.itemsize for out, dtype in zip(problem.forward, problem.dtypes, strict=True)
    ]
    gradient = problem.inputs[problem.case.wrt].nbytes if problem.case.wrt else 0
    given = [tensor for tensor in (*problem.inputs.values(), *problem.heads) if not tensor.written]
    return sum(tensor.nbytes for tensor in given) + sum(outputs) + gradient


def script(case: AnyCase, setup: Setup) -> str:
    scale, seed = setup.scale, setup.seed
    opening = [f"# {case.id} at {near_power(scale.size)} elements. It ends quietly if MXNet is right."]
    if isinstance(case, InlineCheck):
        body = [
            _INLINE_HELPERS.format(seed=seed, limits=scale.limits),
            case.source,
            "",
            "",
            f"{case.name}({scale.size})",
        ]
    else:
        problem = problem_of(case, replace(setup, scale=replace(scale, least_period=11)))
        needed = memory_needed(problem) / GIB
        opening.append(f"# Its tensors take {needed:.1f} GiB.")
        body = ["", f"mxnet.random.seed({seed})", *_body(problem)]
    if case.native:
        opening += ["import os", "", 'os.environ["MXNET_ONEDNN_ENABLED"] = "0"']
    return "\n".join([*opening, _PRELUDE.removesuffix("\n"), *body])
