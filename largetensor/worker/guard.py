"""The conditions under which MXNet is called: fresh memory is poisoned, and too much of it is refused."""

from __future__ import annotations

import resource
import time
from collections.abc import Iterator
from contextlib import contextmanager

import psutil

from largetensor.oracle.scan import POISON
from largetensor.worker import memory
from largetensor.worker.launch import real_memory


class Guard:
    """Adds up the time and the memory that the calls made under it take."""

    def __init__(self, budget: int) -> None:
        self.budget, self.seconds, self.allocated = budget, 0.0, 0

    @contextmanager
    def __call__(self) -> Iterator[None]:
        process, before = psutil.Process(), resource.getrlimit(resource.RLIMIT_DATA)
        # The limit counts private address space, touched or not, so the room that is left goes on top of that.
        limit = process.memory_info().data + max(0, self.budget - real_memory(process))
        resource.setrlimit(resource.RLIMIT_DATA, (limit if before[1] < 0 else min(limit, before[1]), before[1]))
        allocated, started = memory.allocated(), time.perf_counter()
        memory.errno().value = 0
        try:
            with memory.fresh_memory_holds(POISON):
                yield
        finally:
            self.seconds += time.perf_counter() - started
            self.allocated += (memory.allocated() - allocated + 2**31) % 2**32 - 2**31
            resource.setrlimit(resource.RLIMIT_DATA, before)
