"""From a model's graph and input shapes to the layers that need an answer, and those that have one without a run."""

from __future__ import annotations

import hashlib
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from largetensor import rules
from largetensor.cases.scripts import Script
from largetensor.control.process import Worker, WorkerLost
from largetensor.libraries.mxnet import LIBRARY
from largetensor.libraries.mxnet.models.layers_of_models import needs_a_run
from largetensor.libraries.mxnet.models.nodes import Given, Inferred, Node
from largetensor.libraries.mxnet.models.requests import InferNodes
from largetensor.model.errors import BadParameters
from largetensor.model.networks import Cause, Layer, Network
from largetensor.model.sizes import MAX_SIZE
from largetensor.worker.requests import Describe, Start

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


@dataclass(frozen=True)
class Graph:
    name: str
    inputs: dict[str, Given]
    inferred: Inferred
    #: How a worker is started for its layers.
    start: Start
    has_onednn: bool
    #: The rules are about one release. On any other build, a node that meets one is run like the rest.
    trusts_rules: bool

    @classmethod
    def infer(
        cls, name: str, text: str, inputs: dict[str, Given], scripts: tuple[Script, ...], worker: Worker
    ) -> Graph:
        start = Start(native=os.environ.get("MXNET_ONEDNN_ENABLED") == "0", scripts=scripts)
        try:
            worker.prepare(start)
            build = worker.ask(Describe(), _INFERENCE_SECONDS).description
            has_onednn = not start.native and bool({"ONEDNN", "MKLDNN"} & set(build["features"]))
            trusts_rules = build["version"] == LIBRARY.version
            inferred = worker.ask(InferNodes(text, inputs, has_onednn, trusts_rules), _INFERENCE_SECONDS)
        except WorkerLost as lost:
            raise BadParameters(f"{name}: MXNet could not work out its shapes: {lost}") from None
        if isinstance(inferred, str):
            raise BadParameters(f"{name}: {inferred}")
        graph = cls(name, inputs, inferred, start, has_onednn, trusts_rules)
        if node := next((node for node in graph.to_run.values() if node.real.largest.size > MAX_SIZE), None):
            raise BadParameters(f"{name}: {node.name} has a tensor past the limit of 2^36 elements at these shapes")
        return graph

    @cached_property
    def nodes(self) -> list[Node]:
        """Those that need an answer."""
        nodes = self.inferred.nodes
        return [node for node in nodes if needs_a_run(node) or node.misinferred or node.rules_met(self.has_onednn)]

    def _causes(self, node: Node) -> list[Cause]:
        met = node.rules_met(self.has_onednn) if self.trusts_rules else []
        causes = [
            Cause(
                rule=rule.name,
                text=f"{rule.sentence} {rule.safe_side}".strip(),
                source=rule.source,
                advice=_advice(rule),
            )
            for rule in met
        ]
        return causes + ([Cause(text=f"{node.misinferred.rstrip('.')}.")] if node.misinferred else [])

    @cached_property
    def to_run(self) -> dict[str, Node]:
        """The first node that makes each call, unless it is known to be broken."""
        firsts: dict[str, Node] = {}
        for node in (node for node in self.nodes if not self._causes(node)):
            firsts.setdefault(node.call, node)
        return firsts

    def _layer(self, node: Node, cases: list[str]) -> Layer:
        met = node.rules_met(self.has_onednn) if self.trusts_rules else []
        first = self.to_run.get(node.call, node)
        return Layer(
            name=node.name,
            op=node.op,
            shape=list(node.real.largest.shape),
            dtype=node.real.largest.dtype,
            cases=cases,
            causes=self._causes(node),
            same_as=None if first is node else first.name,
            other_rules=[rule.name for rule in rules.for_operator(node.op) if rule not in met],
        )

    def network(self, cases: Mapping[str, list[str]]) -> Network:
        """`cases` has the ids of the cases that have been made so far, by the call that they check."""
        inferred = self.inferred
        return Network(
            name=self.name,
            shapes=[f"{name}={each}" for name, each in self.inputs.items()],
            digest=hashlib.sha256("".join(node.call for node in inferred.nodes).encode()).hexdigest()[:12],
            onednn_off=self.start.native,
            nodes=len(inferred.nodes),
            largest_bytes=max(tensor.nbytes for node in inferred.nodes for tensor in node.real.tensors),
            layers=[self._layer(node, cases.get(node.call, [])) for node in self.nodes],
            batch_under_bytes=inferred.batch_under_bytes,
            batch_under_elements=inferred.batch_under_elements,
            has_one_batch=inferred.batch is None,
            safe_batch=inferred.safe_batch,
            safe_shapes=[
                f"{name}={each}" for name, each in inferred.safe_shapes.items() if each != self.inputs.get(name)
            ],
        )


def _advice(rule: rules.Rule) -> str:
    code = rule.instead.code if rule.instead else ""
    if "\n" in code:  # a layer's answer is one paragraph, which would run the lines together
        return f"{rule.advice} `--status {rule.operators[0].name}` has the code."
    return f"{rule.advice} `{code}`" if code else rule.advice
