"""From a model's graph and input shapes to its layers that are near a limit, and their cases."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from largetensor.cases.inline import AnyCase
from largetensor.cases.nodes import Given, Node
from largetensor.cases.records import Case
from largetensor.cases.scripts import Script
from largetensor.catalog import catalogue, kernels
from largetensor.catalog.layers_of_models import cases_of_node
from largetensor.control.process import Worker, WorkerLost
from largetensor.model import trust
from largetensor.model.errors import BadParameters
from largetensor.model.networks import Layer, Network
from largetensor.model.sizes import LIMITS, MAX_SIZE
from largetensor.model.trust import CaseTrust
from largetensor.worker.requests import InferNodes, Start

_INFERENCE_SECONDS = 600
_MOST_BYTES = 2**26


def parse_shapes(shapes: Mapping[str, Any]) -> dict[str, Given]:
    return {name: Given.parse(name, shape) for name, shape in shapes.items()}


def parse_flags(flags: Sequence[str]) -> dict[str, Given]:
    shapes: dict[str, str] = {}
    for name, equals, shape in (flag.partition("=") for flag in flags):
        if not (equals and name.strip()):
            raise BadParameters(f"--shape {name}{equals}{shape} should read NAME=D1,D2,... as in data=33554432,128")
        if shapes.setdefault(name.strip(), shape) != shape:
            raise BadParameters(f"--shape gives {name} twice")
    return parse_shapes(shapes)


def read_graph(path: Path) -> str:
    try:
        with path.expanduser().open(encoding="utf-8-sig", errors="replace") as file:
            return file.read(_MOST_BYTES)
    except OSError as error:
        raise BadParameters(f"cannot read {path}: {error.strerror}") from None


def scripts_of(cases: Iterable[AnyCase]) -> tuple[Script, ...]:
    """A model's operators may come from the files of checks."""
    return tuple(dict.fromkeys(script for case in cases for script in case.scripts))


def _largest_batch(nodes: Sequence[Node], measure: Callable[[Given], int]) -> int:
    """A tensor grows in proportion to the batch, or not at all."""
    most = MAX_SIZE
    for node in nodes:
        batch, other_batch = node.batches
        others = node.at_small_batch.tensors if node.at_small_batch else [None] * len(node.real.tensors)
        for number, (tensor, other) in enumerate(zip(node.real.tensors, others, strict=True)):
            is_weight = number < len(node.parameters) and node.parameters[number]
            if is_weight or (other and other.shape == tensor.shape and other_batch != batch):
                most = most if measure(tensor) < LIMITS[0] else 0
            elif measure(tensor):
                most = min(most, (LIMITS[0] - 1) * batch // measure(tensor))
    return most


@dataclass(frozen=True)
class Graph:
    name: str
    inputs: dict[str, Given]
    nodes: list[Node]
    scripts: tuple[Script, ...]

    @classmethod
    def infer(
        cls, name: str, text: str, inputs: dict[str, Given], scripts: tuple[Script, ...], worker: Worker
    ) -> Graph:
        try:
            worker.prepare(Start(scripts=scripts))
            nodes = worker.ask(InferNodes(text, inputs), _INFERENCE_SECONDS)
        except WorkerLost as lost:
            raise BadParameters(f"{name}: MXNet could not work out its shapes: {lost}") from None
        if isinstance(nodes, str):
            raise BadParameters(f"{name}: {nodes}")
        if node := next((node for node in nodes if node.real.largest.size > MAX_SIZE), None):
            raise BadParameters(f"{name}: {node.name} has a tensor past the limit of 2^36 elements at these shapes")
        return cls(name, inputs, nodes, scripts)

    def layers(self, trust_in: Callable[[list[Case]], list[CaseTrust]]) -> tuple[Network, list[Case]]:
        """Nodes that make the same call share their cases."""
        by_call: dict[str, list[Case]] = {}
        layers = []
        for node in (node for node in self.nodes if node.real.is_near_a_limit):
            if (call := repr((node.op, node.real, node.is_learned))) not in by_call:
                by_call[call] = [replace(case, scripts=self.scripts) for case in cases_of_node(node)]
            known = [each for each in trust_in(kernels.reaching(node.op, catalogue())) if not each.is_refused]
            faults = {
                each.direction: f"{each.id}: {each.fault.why} ({each.fault.source})" if each.fault.why else each.id
                for each in sorted(reversed(known), key=lambda each: bool(each.fault and each.fault.why))
                if each.fault
            }
            layers.append(
                Layer(
                    name=node.name,
                    op=node.op,
                    shape=list(node.real.largest.shape),
                    dtype=node.real.largest.dtype,
                    cases=[case.id for case in by_call[call]],
                    kernel={str(grade): count for grade, count in trust.grades(known).items() if count},
                    faults=dict(faults.items()),
                )
            )
        network = Network(
            name=self.name,
            shapes=[f"{name}={','.join(map(str, each.shape))}:{each.dtype}" for name, each in self.inputs.items()],
            nodes=len(self.nodes),
            largest_bytes=max(tensor.nbytes for node in self.nodes for tensor in node.real.tensors),
            layers=layers,
            batch_under_bytes=_largest_batch(self.nodes, lambda tensor: tensor.nbytes),
            batch_under_elements=_largest_batch(self.nodes, lambda tensor: tensor.size),
        )
        return network, [case for cases in by_call.values() for case in cases]
