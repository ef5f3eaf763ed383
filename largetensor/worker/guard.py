"""The conditions under which the library is called: fresh memory is poisoned, and too much of it is refused."""

from __future__ import annotations

import errno
import os
import resource
import time
from collections.abc import Iterator
from contextlib import contextmanager

import psutil

from largetensor.worker import disk, memory, shim
from largetensor.worker.launch import real_memory

#: Addresses that a thread takes and hardly touches: its stack, and a buffer of the BLAS library's.
_FOR_EACH_THREAD = max(resource.getrlimit(resource.RLIMIT_STACK)[0], 2**23) + 2**25


class Guard:
    """Adds up the time and the memory that the calls made under it take."""

    def __init__(self, budget: int, poison: int) -> None:
        self.budget, self._poison, self.seconds = budget, poison, 0.0
        self._kept = self._peak = 0
        #: Whether the system refused the last call memory, and how many bytes, if malloc was asked for them.
        self.was_refused, self.refused = False, 0
        #: How much of the budget was taken at that moment.
        self.held = 0
        self.had_no_disk = False

    @property
    def allocated(self) -> int:
        return max(self._kept, self._peak)

    @contextmanager
    def _conditions(self) -> Iterator[None]:
        process, before = psutil.Process(), resource.getrlimit(resource.RLIMIT_DATA)
        threads = int(os.environ.get("OMP_NUM_THREADS", "1").split(",")[0] or 1)
        # The limit counts private address space, touched or not, so the room that is left goes on top of that.
        addresses, real = process.memory_info().data + threads * _FOR_EACH_THREAD, real_memory(process)
        limit = addresses + max(0, self.budget - real)
        shim.report().uncounted = addresses - real
        resource.setrlimit(resource.RLIMIT_DATA, (limit if before[1] < 0 else min(limit, before[1]), before[1]))
        try:
            yield
        finally:
            resource.setrlimit(resource.RLIMIT_DATA, before)

    @contextmanager
    def __call__(self) -> Iterator[None]:
        with self._conditions():
            allocated, started, used = memory.allocated(), time.perf_counter(), time.process_time()
            memory.errno().value = shim.report().refused = 0
            shim.start_a_peak(allocated)
            try:
                with memory.fresh_memory_holds(self._poison):
                    yield
            finally:
                self.refused, self.held = shim.report().refused, shim.report().held
                shim.report().refused = 0
                self.was_refused = bool(self.refused) or memory.errno().value == errno.ENOMEM
                self.had_no_disk = memory.errno().value in disk.FULL
                # Time in which other workers had the cores is not the call's.
                self.seconds += min(time.perf_counter() - started, time.process_time() - used)
                self._peak = max(self._peak, shim.peak() and self._kept + shim.peak())
                self._kept += (memory.allocated() - allocated + 2**31) % 2**32 - 2**31
