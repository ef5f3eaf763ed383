"""Where jobs run. By default that is one worker process on this machine."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Protocol

from largetensor.control.jobs import Job
from largetensor.control.process import Worker
from largetensor.control.verifying import verify
from largetensor.model.results import Result


class Executor(Protocol):
    def run(self, jobs: Sequence[Job]) -> Iterator[Result]:
        """One result for each job, as they arrive."""

    def close(self) -> None: ...


class Local:
    def __init__(self, worker: Worker) -> None:
        self._worker = worker

    def run(self, jobs: Sequence[Job]) -> Iterator[Result]:
        return (verify(job, self._worker) for job in jobs)

    def close(self) -> None:
        self._worker.stop()
