"""Running jobs on this host, in as many workers as its cores and the budget allow."""

from __future__ import annotations

import math
import os
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from dataclasses import dataclass, field, replace

from largetensor.control.executors import Queue, Waiting
from largetensor.control.jobs import Effort, Job
from largetensor.control.planning import BASE
from largetensor.control.process import Worker
from largetensor.control.verifying import verify
from largetensor.model.results import Result
from largetensor.model.sizes import GIB

#: Enough for slices, for windows, and for a case whose output is small.
_SMALL = 3 * GIB // 2


def shares_of(budget: int, cores: int, size: int) -> list[int]:
    """Each worker's budget, largest first. As many hold a whole float32 output as leaves every core a small one."""
    whole = max(_SMALL + 1, BASE + 4 * size + GIB // 2)
    large = max(1, min(cores, (budget - cores * _SMALL) // (whole - _SMALL)))
    spare = budget - large * whole if budget >= whole else budget // 2
    small = min(cores - large, spare // _SMALL)
    return [(budget - small * _SMALL) // large] * large + [_SMALL] * small


def even_shares_of(budget: int, cores: int, size: int) -> list[int] | None:
    """Other budgets for the same workers, if more of them can then hold an output of half the size."""
    usual = shares_of(budget, cores, size)
    even = shares_of(budget, len(usual), size // 2)
    return even if len(even) == len(usual) and even.count(_SMALL) < usual.count(_SMALL) else None


@dataclass(eq=False)
class _Lane:
    worker: Worker
    #: One thread for life, as a process dies with the thread that made it.
    thread: ThreadPoolExecutor = field(default_factory=lambda: ThreadPoolExecutor(1))


class Local:
    """The first worker is the caller's, and has the whole budget again whenever the others are stopped."""

    def __init__(self, first: Worker, cores: int, size: int) -> None:
        self._budget = first.budget
        self._shares = shares_of(first.budget, cores, size)
        self._even_shares = even_shares_of(first.budget, cores, size)
        others = self._shares[1:]
        # With one thread, a library leaves the parallel loops that its users run for serial ones.
        threads = os.environ.get("OMP_NUM_THREADS", str(max(2, cores // (1 + len(others)))))
        self._lanes = [_Lane(first)]
        self._lanes += [_Lane(Worker(each, first.overrides | {"OMP_NUM_THREADS": threads})) for each in others]

    def stop_the_others(self) -> None:
        for lane in self._lanes[1:]:
            lane.worker.stop()
        self._lanes[0].worker.budget = self._budget

    def _gains_by_even_shares(self, queue: Queue) -> bool:
        """The small workers have nothing left that they can take. A thorough check would only be handed back again."""
        if not self._even_shares or any(queue.within(_SMALL)):
            return False
        return sum(each.job.effort is Effort.FIRST_VERDICT for each in queue.within(self._even_shares[0])) > 1

    def _side_by_side(
        self, queue: Queue, shares: list[int], until: Callable[[Queue], bool] = lambda queue: False
    ) -> Iterator[Result]:
        for lane, share in zip(self._lanes, shares, strict=True):  # all give memory up before any takes more
            lane.worker.shrink_to(share)
        busy: dict[Future[Result], tuple[_Lane, Waiting]] = {}
        try:
            while True:
                for lane in [lane for lane in self._lanes if all(lane is not taken for taken, _ in busy.values())]:
                    if not until(queue) and (waiting := queue.take(lane.worker.budget)):
                        job = replace(waiting.job, elsewhere=self._budget)
                        busy[lane.thread.submit(verify, job, lane.worker)] = lane, waiting
                if not busy:
                    return
                for future in wait(busy, return_when=FIRST_COMPLETED).done:
                    lane, waiting = busy.pop(future)
                    if not queue.is_handed_back(waiting, result := future.result(), lane.worker.budget):
                        yield result
        finally:  # after an interrupt, no case goes on unseen
            for lane, _ in busy.values():
                lane.worker.called_off = True
            wait(busy)
            for lane, _ in busy.values():
                lane.worker.called_off = False

    def run(self, jobs: Sequence[Job]) -> Generator[Result, None, None]:
        queue = Queue(jobs)
        if len(self._lanes) > 1 and jobs:
            yield from self._side_by_side(queue, self._shares, until=self._gains_by_even_shares)
            if self._even_shares and self._gains_by_even_shares(queue):
                yield from self._side_by_side(queue, self._even_shares)
                yield from self._side_by_side(queue, self._shares)
        while waiting := queue.take(math.inf):  # what needs the whole budget
            self.stop_the_others()
            yield verify(waiting.job, self._lanes[0].worker)

    def close(self) -> None:
        self.stop_the_others()
        self._lanes[0].worker.stop()
