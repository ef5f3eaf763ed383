"""PyTorch's parts of the plain scripts that `worker/reproduction.py` writes."""

from __future__ import annotations

from largetensor.cases.problem import Problem

PRELUDE = '''\
import ctypes

import numpy
import torch
from numpy import inf, nan

if not __debug__:
    raise SystemExit("Run this without -O or PYTHONOPTIMIZE: they turn its asserts off.")


def view(tensor):
    """The tensor's own memory, so that PyTorch's indexing and copying play no part."""
    if tensor.dtype == torch.bfloat16:
        return tensor.detach().view(torch.int16).numpy().view([("bfloat16", "uint16")])
    return (torch.view_as_real(tensor.resolve_conj()) if tensor.is_complex() else tensor).numpy(force=True)


def from_numpy(array):
    return torch.from_numpy(array.view("int16")).view(torch.bfloat16) if array.dtype.names else torch.from_numpy(array)

'''
#: A tensor of `shape` and `dtype`, and the function that makes one on a NumPy array's memory.
EMPTY, WRAPPED = "from_numpy(numpy.empty(shape, dtype))", "from_numpy"


def environment(native: bool) -> list[str]:
    return []


def settings(native: bool, mapped: bool) -> list[str]:
    return ["", "torch.backends.mkldnn.enabled = False"] * native


def seeding(seed: int) -> str:
    return f"torch.manual_seed({seed})"


def operand(made: str, op: str) -> str:
    return made


def unpacking(problem: Problem, returned: int) -> list[str]:
    return []


def _recorded(problem: Problem) -> list[str]:
    """The code may give an input's name to a view of it."""
    names = [problem.case.wrt, *(name for name in problem.case.record.together if name != problem.case.wrt)]
    return [
        f"wanted = [{', '.join(f'{name}.requires_grad_()' for name in names)}]",
        problem.code,
        "outputs = list(out) if isinstance(out, tuple | list) else [out]",
        "outputs = [torch.view_as_real(each.resolve_conj()) if each.is_complex() else each for each in outputs]",
    ]


def passes(problem: Problem, buffer: str | None) -> tuple[list[str], list[str]]:
    """The forward pass, and the backward one from `heads` to `gradient`. PyTorch takes no `buffer` for that."""
    return _recorded(problem), [
        "pairs = [(each, head.reshape(each.shape)) for each, head in zip(outputs, heads) if each.requires_grad]",
        "gradient = torch.autograd.grad([each for each, _ in pairs], wanted, [head for _, head in pairs])[0]",
    ]


def call_alone(problem: Problem) -> list[str]:
    if not problem.case.wrt:
        return [problem.code]
    return [*_recorded(problem), "torch.autograd.grad(outputs[0], wanted, torch.ones_like(outputs[0]))"]
