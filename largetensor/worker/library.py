"""What a worker asks of the library under test: its modules `adapter` and `pool`."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import AbstractContextManager
from typing import Any, Protocol

import numpy as np

from largetensor.cases.problem import Gradient
from largetensor.model import libraries
from largetensor.oracle.folded import Shape
from largetensor.oracle.scan import Spans
from largetensor.worker.outputs import Backing
from largetensor.worker.requests import Build

#: One of the library's own.
Array = Any
#: The file name of a case's code in a traceback.
CASE_FILE = "<case>"


class Unanswered(Exception):
    """The library has raised an error where it was asked for the expected values."""

    def __init__(self, error: Exception) -> None:
        self.error = error


class Adapter(Protocol):
    """Importing it loads the library."""

    #: A gradient goes into a buffer of the caller's. Otherwise the backward pass allocates it, as an output is.
    FILLS_GIVEN_GRADIENTS: bool
    #: Otherwise it gives the shape (1,) for ().
    HAS_SCALARS: bool
    #: Words in which it refuses a dtype. Any other error is a failure.
    REFUSES_A_DTYPE: re.Pattern[str]

    def build(self) -> Build: ...

    def has(self, op: str) -> bool: ...

    def start(self, native: bool) -> None:
        """Once in a process. With `native`, oneDNN is off."""

    def why_not_here(self, native: bool) -> str | None:
        """Why a case on this path cannot run in the user's own process, if it cannot."""

    def begin(self, seed: int) -> None:
        """Put this thread in a known state, before each case."""

    def on_one_thread(self) -> AbstractContextManager:
        """The same loops are picked, and run on this thread alone."""

    def parts_at_work(self, shapes: Iterable[Shape], team: int) -> set[float]:
        """The parts of a team that a loop over tensors of these shapes may give work to, if not all of it."""

    def operand(self, array: np.ndarray, op: str) -> Array:
        """An array on the same memory, as this operator takes it."""

    def view(self, array: Array) -> np.ndarray:
        """A NumPy view of the array's own memory. No kernel plays a part, as all of them are under test."""

    def is_array(self, value: object) -> bool: ...

    def execute(self, code: str, variables: dict[str, Any]) -> list[Array]:
        """The dense arrays that the code leaves in `out`."""

    def settle(self, arrays: Iterable[Array]) -> None:
        """Wait for all work, and for these arrays to lie in their usual order."""

    def recording(self, variables: Sequence[Array], buffers: Sequence[Array]) -> AbstractContextManager:
        """For a forward pass after which these variables' gradients are wanted."""

    def between_the_passes(self) -> None:
        """Do what a user's other calls may do, and a backward pass must not mind."""

    def gradients(self, outputs: Sequence[Array], heads: Sequence[Array], variables: Sequence[Array]) -> list[Array]:
        """Of the variables, unless it fills given gradients."""

    def small_answers(
        self, op: str, code: str, arrays: dict[str, np.ndarray], written: list[str], gradient: Gradient | None
    ) -> list[np.ndarray]:
        """What `code` gives in ordinary memory, or the gradients that are asked for. Raises Unanswered."""

    def raises_from_no_frame(self, error: BaseException, is_in_a_case: bool) -> bool:
        """Whether an error that seems to come from our own code is the library's, raised by a function in C."""

    def says_it_lacks(self, error: BaseException) -> bool:
        """Whether the build has no such name or option, as an older or a leaner one may not."""

    def is_of_an_earlier_generation(self) -> bool:
        """Whether so much has changed since this release that any error in a small call is a lack."""

    def claims_lack_of_memory(self, error: BaseException) -> bool: ...


class Pool(Protocol):
    """Puts a call's results into memory that we have prepared, with no `out=`."""

    def plant(
        self, wanted: Iterable[tuple[int, Spans]], period: int, poison: int, on_demand: bool = False
    ) -> Iterator[Backing]:
        """A poisoned buffer for the next result of each size in bytes, with real pages in its spans.

        They come one by one, so that the caller can reclaim the first if there is no room for the second.
        """

    def reclaim(self, backings: Iterable[Backing], results: Iterable[np.ndarray] = ()) -> list[Backing]:
        """Take back the pages of planted buffers. Gives those that the library has kept."""

    def empty(self) -> None:
        """No later result gets a buffer that was there before."""


def adapter() -> Adapter:
    return libraries.current().part("adapter")


def pool() -> Pool:
    return libraries.current().part("pool")
