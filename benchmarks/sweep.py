"""The sweep's time for the whole catalogue, from a seeded sample of it, and the gain from several workers."""

from __future__ import annotations

import random
import time
from collections.abc import Sequence
from contextlib import closing

from largetensor.cases.records import Case
from largetensor.catalog import catalogue
from largetensor.control import machine, schedule
from largetensor.control.jobs import Effort, Job
from largetensor.control.local import Local
from largetensor.control.process import Worker
from largetensor.model.scale import Scale
from largetensor.model.sizes import DEFAULT_SIZE, GIB

_SAMPLE = 200


def _seconds(cases: Sequence[Case], cores: int) -> float:
    jobs = [Job(case, Scale.of(DEFAULT_SIZE), 0, effort=Effort.SLICES) for case in cases]
    with closing(Local(Worker(2 * GIB * max(2, cores)), cores, DEFAULT_SIZE)) as workers:
        list(workers.run(jobs[: 2 * cores]))  # so that each has loaded MXNet
        started = time.perf_counter()
        list(workers.run(jobs))
        return time.perf_counter() - started


def main() -> None:
    cases, cores = schedule.in_sharing_order(random.Random(0).sample(catalogue(), _SAMPLE)), machine.cores()
    alone, together = _seconds(cases, 1), _seconds(cases, cores)
    print(f"\n{_SAMPLE} cases on slices: {alone:.1f} s in one worker, {together:.1f} s in {cores}")
    print(f"The gain from several workers: {alone / together:.2f}")
    print(f"A sweep of all {len(catalogue()):,} cases: {together / _SAMPLE * len(catalogue()) / 60:.0f} minutes")
