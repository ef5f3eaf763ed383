"""What runs jobs, and the queue from which workers of different sizes take them."""

from __future__ import annotations

from bisect import insort
from collections.abc import Generator, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Protocol

from largetensor.control.jobs import Job
from largetensor.model import reasons
from largetensor.model.results import Result


class Executor(Protocol):
    def run(self, jobs: Sequence[Job]) -> Generator[Result, None, None]:
        """One result for each job, as they arrive."""

    def close(self) -> None: ...


@dataclass(frozen=True, eq=False)
class Waiting:
    place: int
    job: Job
    #: The most memory that has proved too little for it.
    too_little: int = 0
    #: How many workers were lost while they had it.
    losses: int = 0


class Queue:
    """Any worker takes the first job. One that finds it too large hands it back, in its old place."""

    def __init__(self, jobs: Sequence[Job]) -> None:
        self.waiting = [Waiting(place, job) for place, job in enumerate(jobs)]

    def take(self, budget: float) -> Waiting | None:
        place = next((place for place, each in enumerate(self.waiting) if budget > each.too_little), None)
        return None if place is None else self.waiting.pop(place)

    def within(self, budget: int) -> Iterator[Waiting]:
        """Those that a worker with this budget could take."""
        return (each for each in self.waiting if budget > each.too_little)

    def put_back(self, waiting: Waiting) -> None:
        insort(self.waiting, waiting, key=lambda each: each.place)

    def is_handed_back(self, waiting: Waiting, result: Result, budget: int) -> bool:
        if result.obstacle != reasons.SMALL_WORKER:
            return False
        self.put_back(replace(waiting, job=replace(waiting.job, earlier=tuple(result.attempts)), too_little=budget))
        return True

    def overdue(self, now: float) -> Iterator[Result]:
        late = [each for each in self.waiting if now >= each.job.deadline]
        self.waiting = [each for each in self.waiting if now < each.job.deadline] if late else self.waiting
        return (each.job.result(obstacle=reasons.NO_TIME) for each in late)
