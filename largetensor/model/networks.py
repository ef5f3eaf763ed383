"""A user's model at given input shapes: its layers that are near a limit, and what their cases say of each."""

from __future__ import annotations

from collections.abc import Mapping

from largetensor.model.attempts import Stored, Word
from largetensor.model.results import Result


class Safety(Word):
    SAFE = "safe"
    BROKEN = "broken"
    UNKNOWN = "unknown"


class Layer(Stored):
    name: str
    op: str
    #: Of its largest tensor.
    shape: list[int]
    dtype: str
    #: Empty if there is no sound way to check it.
    cases: list[str]
    #: How many of the catalogue's cases that reach its kernel have each grade.
    kernel: dict[str, int] = {}
    #: One of them that is broken, for each direction, with its cause.
    faults: dict[str, str] = {}

    def safety(self, results: Mapping[str, Result]) -> Safety:
        own = [results[case_id] for case_id in self.cases if case_id in results]
        if any(result.failure for result in own):
            return Safety.BROKEN
        is_judged = len(own) == len(self.cases) > 0 and all(result.has_verdict for result in own)
        return Safety.SAFE if is_judged else Safety.UNKNOWN


class Network(Stored):
    name: str
    #: As `--shape` takes them.
    shapes: list[str]
    nodes: int
    largest_bytes: int
    layers: list[Layer]
    #: The largest batch at which no tensor reaches 2^31 bytes, and 2^31 elements. 0 if there is none.
    batch_under_bytes: int
    batch_under_elements: int
