"""Why a case has no verdict. Logic reads the kind; people read the text."""

from __future__ import annotations

from largetensor.model.attempts import Stored, Word


class Obstacle(Word):
    MEMORY = "memory"
    TIME = "time"
    #: Nothing could run, as with a build that lacks 64-bit sizes.
    HALTED = "halted"
    WORKERS_LOST = "workers_lost"
    #: Only slices were asked for, and they gave no verdict.
    NOT_SLICED = "not_sliced"
    #: Its result was dropped, as the check or the library has changed since.
    OUTDATED = "outdated"
    #: Not stored: a larger worker takes the case over.
    SMALL_WORKER = "small_worker"


class Reason(Stored):
    kind: Obstacle
    text: str

    @property
    def will_pass(self) -> bool:
        """Whether another sitting on the same machine may get further."""
        return self.kind is not Obstacle.MEMORY


NO_TIME = Reason(kind=Obstacle.TIME, text="no time left in the time limit")
WORKERS_LOST = Reason(kind=Obstacle.WORKERS_LOST, text="the cluster lost the workers that could run it")
NOT_SLICED = Reason(kind=Obstacle.NOT_SLICED, text="slices gave no verdict, and nothing slower was asked for")
OUTDATED = Reason(kind=Obstacle.OUTDATED, text="its check or MXNet has changed since it ran")
SMALL_WORKER = Reason(kind=Obstacle.SMALL_WORKER, text="a larger worker can check it more thoroughly")


def no_time_for(seconds: float) -> Reason:
    return NO_TIME.but(text=f"{NO_TIME.text}: it needs {seconds:.0f} s or more")
