"""The helpers that inline checks use, and the running of one such check."""

from __future__ import annotations

import io
import traceback
from contextlib import redirect_stdout
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from largetensor.cases.inline import InlineCheck
from largetensor.cases.layouts import SizedLayout
from largetensor.cases.tensors import Between, OneOf
from largetensor.model import libraries
from largetensor.model.attempts import Checked, Failure, Kind
from largetensor.model.scale import TINY, Scale
from largetensor.model.text import one_line, printable
from largetensor.oracle.scan import POISON
from largetensor.worker import diagnosis, inputs, watching
from largetensor.worker.guard import Guard
from largetensor.worker.launch import tidy
from largetensor.worker.library import adapter, pool
from largetensor.worker.requests import HowToRun, WorkerReport

_MOST_PRINTED = 2000


@dataclass
class _Current:
    """The check that is running, and the tensors that it has shown to the helpers."""

    setup: HowToRun
    made: list[inputs.Input] = field(default_factory=list)
    #: The widest element among the results that have exactly `size` of them.
    itemsize: int = 0
    largest: tuple[int, str] = (0, "")
    nbytes: dict[int, int] = field(default_factory=dict)

    def note(self, array: np.ndarray) -> np.ndarray:
        self.largest = max(self.largest, (array.size, str(array.dtype)), key=lambda seen: seen[0])
        self.nbytes[array.ctypes.data] = array.nbytes
        if array.size == self.setup.scale.size and all(
            array.ctypes.data != each.array.ctypes.data for each in self.made
        ):
            self.itemsize = max(self.itemsize, array.itemsize)
        return array


_current = _Current(HowToRun(Scale.of(TINY), "", 0, 0))


def pattern(
    shape: int | tuple[int, ...],
    low: float = -1,
    high: float = 1,
    dtype: str = "float32",
    needles: dict[int, float] | None = None,
) -> Any:
    """One of the library's arrays, which takes no memory at any size, with seeded values that depend on position.

    Floats lie between `low` and `high`, and integers run from one to the other. `needles` maps flat positions to
    values of their own. Nothing may write to the array: copy it first.
    """
    setup = _current.setup
    layout = SizedLayout("vector", setup.scale, dtype, setup.seed + len(_current.made) + 1)
    values = Between(low, high) if np.dtype(dtype).kind == "f" else OneOf(range(int(low), int(high) + 1))
    tensor = layout.tensor(values, (shape,) if isinstance(shape, int) else shape)
    tensor = replace(tensor, needles={int(position): value for position, value in (needles or {}).items()})
    made = inputs.dense(tensor) if setup.dense else inputs.aliased(tensor)
    _current.made.append(made)
    return adapter().operand(_current.note(made.array), "")


def view(array: Any) -> np.ndarray:
    """A NumPy view of an array's own memory. Read results this way: the library's slicing is under test too."""
    return _current.note(adapter().view(array))


def probes(size: int, stride: int = 1) -> np.ndarray:
    """Ascending positions at both ends of `size` elements and on both sides of each limit.

    With `stride`, the rows of that many elements in which those positions lie.
    """
    edges = np.array([0, *Scale.of(size).limits, size])
    around = (edges[:, None] + np.arange(-8, 8)).ravel()
    return np.unique(around[(around >= 0) & (around < size)] // stride)


def _failed_assert(check: InlineCheck, error: AssertionError) -> Failure | None:
    """None if the assert is not the check's own, but one inside the library."""
    frames = list(traceback.walk_tb(error.__traceback__))
    assert check.function
    own = [number for frame, number in frames if frame.f_code.co_filename == check.function.__code__.co_filename]
    if not own or frames[-1][0].f_globals.get("__name__", "").startswith(libraries.current().name):
        return None
    line, detail = "".join(check.source.splitlines()[own[-1] - 1 : own[-1]]).strip(), tidy(str(error))
    kind = Kind.WRONG_SHAPE if ".shape ==" in line else Kind.WRONG_VALUE
    return Failure(kind=kind, message=f"failed: {one_line(line)}" + (f" ({detail})" if detail else ""))


def call_inline(check: InlineCheck, setup: HowToRun, guard: Guard) -> None:
    global _current
    _current = _Current(setup)
    assert check.function
    adapter().begin(setup.seed)
    with guard():
        watching.call(check.function, setup.scale.size, check.must_assert)
        adapter().settle([])
    is_large = _current.largest[0] >= setup.scale.size // 2
    if check.must_assert and not is_large and not watching.reads_its_argument(check.function):
        raise watching.CheckedNothing("it never uses `size`, so it shows nothing about a tensor of that size")


def run_inline(check: InlineCheck, setup: HowToRun) -> WorkerReport:
    outcome, guard = WorkerReport(checked=Checked.ASSERTS, call=check.claim), Guard(setup.budget, POISON)
    outcome.provided = setup.scale.size * sum(setup.itemsizes)
    nbytes = outcome.provided or 1
    planted = list(pool().plant([(nbytes, [(0, nbytes)])], setup.scale.period, POISON))
    printed = io.StringIO()
    try:
        with redirect_stdout(printed):
            call_inline(check, setup, guard)
    except watching.CheckedNothing as why:
        message = f"the check is at fault, not {libraries.current().title}: {why}"
        outcome.failure = Failure(kind=Kind.ERROR, message=message, ours=True)
    except Exception as error:
        assert check.function
        diagnosis.note_error(outcome, error, guard, check.function.__code__.co_filename)
        if isinstance(error, AssertionError):
            outcome.failure = _failed_assert(check, error) or outcome.failure
    else:
        if not all(made.is_intact() for made in _current.made):
            outcome.failure = diagnosis.WROTE_TO_INPUT
    outcome.printed = printable(printed.getvalue()[-_MOST_PRINTED:])
    # Each input keeps a copy of its tile to be compared with, and that does not grow with the size.
    copies = sum(made.mapping.tile.nbytes for made in _current.made if made.mapping)
    _current.made.clear()
    pool().reclaim(planted)
    pool().empty()
    outcome.elements, outcome.dtype = _current.largest
    outcome.itemsizes = (_current.itemsize,)
    outcome.logical = sum(_current.nbytes.values())
    outcome.op_seconds, outcome.workspace = guard.seconds, max(0, guard.allocated - copies)
    return outcome
