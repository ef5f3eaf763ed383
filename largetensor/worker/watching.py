"""Seeing that an inline check has checked something, since one that cannot fail must not pass."""

from __future__ import annotations

import dis
import inspect
import sys
from collections.abc import Callable
from functools import cache
from types import CodeType, FrameType
from typing import Any

import numpy as np

from largetensor.cases.authors import is_of_our_stack, is_the_users
from largetensor.worker.library import adapter


class CheckedNothing(Exception):
    """The check came to its end in a way that shows nothing of the operator."""


@cache
def _deciding_lines(code: CodeType, file: str) -> frozenset[int]:
    """The lines with a condition that can end in a `raise`: those of `assert x`, and of `if not x: raise`.

    They are read from the bytecode, so an assert that the compiler has dropped is not among them.
    """
    lines, condition, line, before = set[int](), None, code.co_firstlineno, ""
    starts = dict(dis.findlinestarts(code))
    for step in dis.get_instructions(code):
        line = starts.get(step.offset) or line
        if "JUMP" in step.opname and "_IF_" in step.opname:
            condition = None if before == "BUILD_TUPLE" else line  # `assert (x, "why")` always holds
        elif step.opname == "RAISE_VARARGS" and condition:
            lines.add(condition)
        if step.opname in ("RAISE_VARARGS", "FOR_ITER"):
            condition = None
        before = before if step.opname in ("EXTENDED_ARG", "TO_BOOL") else step.opname
    return frozenset(lines)


class _Watch:
    """A trace function that takes itself off at the first assert, so that the check runs at its usual speed."""

    def __init__(self, function: Callable[[int], Any]) -> None:
        self._file, self._before = function.__code__.co_filename, sys.gettrace()

    def __call__(self, frame: FrameType, event: str, _: Any) -> _Watch | None:
        code = frame.f_code
        if event == "call":
            # As `assert_allclose` of NumPy does, or `assertEqual` of unittest.
            if code.co_name.startswith("assert") and is_of_our_stack(frame.f_globals.get("__name__")):
                self.stop()
            elif self._follows(frame):
                return self
            return None
        if event == "line" and frame.f_lineno in _deciding_lines(code, code.co_filename):
            self.stop()
        return self

    def _follows(self, frame: FrameType) -> bool:
        """The user's code, and an installed package that it calls, such as one of the user's own test helpers."""
        module, file = frame.f_globals.get("__name__"), frame.f_code.co_filename
        is_called_by_the_user = frame.f_back and frame.f_back.f_trace is self
        return file == self._file or (
            not is_of_our_stack(module) and bool(is_called_by_the_user or is_the_users(module, file))
        )

    def stop(self) -> None:
        if sys.gettrace() is self:
            sys.settrace(self._before)


def _holds(value: Any) -> bool:
    if isinstance(value, list | tuple):
        return bool(value) and all(map(_holds, value))
    if adapter().is_array(value):
        value = adapter().view(value)
    return bool(value.size and value.all()) if isinstance(value, np.ndarray) else bool(value)


def reads_its_argument(function: Callable[[int], Any]) -> bool:
    code = function.__code__
    if not code.co_argcount:  # a wrapper that passes on `*arguments`
        return True
    # From Python 3.13 on, one instruction can load two names.
    loads = (step.argval for step in dis.get_instructions(code) if "LOAD_FAST" in step.opname)
    read = (name for load in loads for name in (load if isinstance(load, tuple) else [load]))
    return code.co_varnames[0] in (*code.co_cellvars, *read)


def call(function: Callable[[int], Any], size: int, must_assert: bool) -> None:
    """Raises what the function does, or CheckedNothing."""
    sys.settrace(watch := _Watch(function))
    try:
        returned = function(size)
        has_asserted = sys.gettrace() is not watch
    finally:
        watch.stop()
    if inspect.isgenerator(returned) or inspect.isawaitable(returned) or inspect.isasyncgen(returned):
        raise CheckedNothing("it gave back a generator or a coroutine, whose asserts never ran")
    if returned is not None and not _holds(returned):
        raise CheckedNothing("it returned something false: write `assert` in place of `return`")
    if must_assert and not has_asserted:
        raise CheckedNothing(f"no assert that can fail ran at {size:,} elements")
