"""A user's model at given input shapes: its layers that are near a limit, and what their cases say of each."""

from __future__ import annotations

from collections.abc import Iterable, Mapping

from largetensor.model.attempts import Stored, Word
from largetensor.model.results import Result


class Safety(Word):
    SAFE = "safe"
    BROKEN = "broken"
    UNKNOWN = "unknown"


class Cause(Stored):
    """Why a layer is broken without a run."""

    #: None where MXNet's shape inference is at fault.
    rule: str | None = None
    text: str
    source: str | None = None
    advice: str | None = None


class Layer(Stored):
    name: str
    op: str
    #: Of its largest tensor.
    shape: list[int]
    dtype: str
    #: Empty if it has not been run.
    cases: list[str]
    causes: list[Cause] = []
    #: An earlier layer that makes the same call, whose cases these are.
    same_as: str | None = None
    #: The known faults of its operator that it does not meet.
    other_rules: list[str] = []
    #: Only earlier releases stored these: how many of the catalogue's cases that reach its kernel have each grade,
    #: and one of them that is broken for each direction.
    kernel: dict[str, int] = {}
    faults: dict[str, str] = {}

    def safety(self, results: Mapping[str, Result]) -> Safety:
        own = [results[case_id] for case_id in self.cases if case_id in results]
        if self.causes or any(result.failure for result in own):
            return Safety.BROKEN
        is_judged = len(own) == len(self.cases) > 0 and all(result.has_verdict for result in own)
        return Safety.SAFE if is_judged else Safety.UNKNOWN


class Network(Stored):
    name: str
    #: As `--shape` takes them.
    shapes: list[str]
    #: Of the calls that its nodes make. Earlier releases did not store it.
    digest: str = ""
    onednn_off: bool = False
    nodes: int
    largest_bytes: int
    layers: list[Layer]
    #: The largest batch at which no tensor reaches 2^31 bytes, and 2^31 elements. 0 if there is none.
    batch_under_bytes: int
    batch_under_elements: int
    #: The graph was saved for the batch that was given, and takes no other.
    has_one_batch: bool = False
    #: The largest batch at which no layer needs a run or meets a rule. Earlier releases did not store it.
    safe_batch: int | None = None
    #: If there is no such batch, the shapes that would have to change, as `--shape` takes them.
    safe_shapes: list[str] = []

    @property
    def identity(self) -> tuple[str, list[str], str]:
        """Two blocks of one class have the same name."""
        return self.name, self.shapes, self.digest


def unanswered(networks: Iterable[Network], results: Iterable[Result]) -> tuple[list[str], int]:
    """What the cases do not tell: the layers that are broken without a run, and how many layers are unknown."""
    by_id, layers = {result.id: result for result in results}, [layer for each in networks for layer in each.layers]
    ruled = [f"{layer.name} ({layer.op})" for layer in layers if layer.causes]
    return ruled, sum(layer.safety(by_id) is Safety.UNKNOWN for layer in layers)
