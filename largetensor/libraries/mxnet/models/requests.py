"""What the parent asks a worker about a model. Importing this does not load MXNet."""

from __future__ import annotations

import importlib
from dataclasses import dataclass
from typing import Any

from largetensor.libraries.mxnet.models.exercises import Exercise
from largetensor.libraries.mxnet.models.nodes import Given, Inferred, Node
from largetensor.model.attempts import Checked
from largetensor.worker.requests import Request, WorkerReport


def _in_the_worker(module: str) -> Any:
    return importlib.import_module(f"{__package__}.{module}")


@dataclass(frozen=True)
class InferNodes(Request[Inferred | str]):
    """The nodes of a model's graph at these inputs, or why they cannot be worked out."""

    graph: str
    inputs: dict[str, Given]
    onednn: bool
    #: Whether the rules are about this build.
    trusts_rules: bool

    def answer(self) -> Inferred | str:
        return _in_the_worker("advice").inferred_or_why_not(self.graph, self.inputs, self.onednn, self.trusts_rules)


@dataclass(frozen=True)
class PlanLayer(Request[list[Exercise] | str]):
    """What a node of a model is to be put through, or why nothing can say what it should give."""

    node: Node
    seed: int

    def answer(self) -> list[Exercise] | str:
        return _in_the_worker("exercising").exercises_of(self.node, self.seed)


@dataclass(frozen=True)
class LayerForward(Request[WorkerReport]):
    """After this the process is good only for the same exercise's backward passes."""

    exercise: Exercise
    seed: int
    budget: int
    #: In full, in windows or on slices.
    checked: Checked
    #: It goes on even if the kernel strides through more than the budget holds, which is very slow.
    is_patient: bool = False

    def answer(self) -> WorkerReport:
        return _in_the_worker("passes").begin(self)


@dataclass(frozen=True)
class LayerBackward(Request[WorkerReport]):
    #: Counted from 1.
    step: int

    def answer(self) -> WorkerReport:
        return _in_the_worker("passes").go_on(self.step)
