"""Why a case has no verdict. Logic reads the kind; people read the text."""

from __future__ import annotations

from largetensor.model.attempts import Ending, Stored, Word


class Obstacle(Word):
    MEMORY = "memory"
    DISK = "disk"
    TIME = "time"
    UNSUPPORTED = "unsupported"
    LACKING = "lacking"
    #: A model's layer disagrees with its reference at a small size too.
    NO_REFERENCE = "no_reference"
    #: Nothing could run, as with a build that lacks 64-bit sizes.
    HALTED = "halted"
    WORKERS_LOST = "workers_lost"
    #: Only slices were asked for, and they gave no verdict.
    NOT_SLICED = "not_sliced"
    #: Its result was dropped, as the check or the library has changed since, or the processor whose fault it was.
    OUTDATED = "outdated"
    #: Not stored: a larger worker takes the case over.
    SMALL_WORKER = "small_worker"

    @property
    def is_refusal(self) -> bool:
        """The build has no such call at any size, so there is nothing to verify."""
        return self in (Obstacle.UNSUPPORTED, Obstacle.LACKING)


class Reason(Stored):
    kind: Obstacle
    text: str

    @property
    def will_pass(self) -> bool:
        """Whether another sitting on the same machine may get further."""
        return self.kind not in (Obstacle.MEMORY, Obstacle.NO_REFERENCE) and not self.kind.is_refusal


NO_TIME = Reason(kind=Obstacle.TIME, text="no time left in the time limit")
WORKERS_LOST = Reason(kind=Obstacle.WORKERS_LOST, text="the cluster lost the workers that could run it")
NOT_SLICED = Reason(kind=Obstacle.NOT_SLICED, text="slices gave no verdict, and nothing slower was asked for")
SMALLER_PASS = Reason(kind=Obstacle.TIME, text="it has passed only at a smaller size, or in another dtype")
OUTDATED = Reason(kind=Obstacle.OUTDATED, text="its check, the library or the processor has changed since it ran")
SMALL_WORKER = Reason(kind=Obstacle.SMALL_WORKER, text="a larger worker can check it more thoroughly")


def no_time_for(seconds: float) -> Reason:
    return NO_TIME.but(text=f"{NO_TIME.text}: it needs {seconds:.0f} s or more")


def of_ending(ending: Ending, said: str) -> Reason | None:
    """For an attempt after which no other is worth making."""
    kinds = {
        Ending.UNSUPPORTED: (Obstacle.UNSUPPORTED, "not supported"),
        Ending.LACKING: (Obstacle.LACKING, "not in this build"),
        Ending.INCONCLUSIVE: (Obstacle.NO_REFERENCE, "it does not match its reference at a small size either"),
        Ending.OUT_OF_DISK: (Obstacle.DISK, "too little disk"),
    }
    if ending not in kinds:
        return None
    kind, opening = kinds[ending]
    return Reason(kind=kind, text=f"{opening}: {said}")
