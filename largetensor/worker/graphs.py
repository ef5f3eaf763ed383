"""Working out the shapes and dtypes in a model's graph. It goes node by node, so that an error can name its node."""

from __future__ import annotations

import json
import re
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from largetensor.cases.nodes import Given, Node, Sized, Spec
from largetensor.model.errors import BadParameters, suggestion
from largetensor.oracle.dtypes import is_float
from largetensor.worker import mxnet_adapter as mxnet
from largetensor.worker.launch import tidy

#: MXNet's codes for dtypes, which a parameter's node has in place of a name.
_DTYPES = dict(enumerate(("float32", "float64", "float16", "uint8", "int32", "int8", "int64", "bool")))
#: Small lengths are multiples of this, so that a graph can cut them into halves, thirds or sixteenths.
_STEP = 48
#: A control should have about so many elements, and may have so many.
_ENOUGH, _MOST = 2**21, 2**26
_STATISTICS = re.compile(r"(running|moving)_(mean|var)$")


@dataclass(frozen=True)
class _Vertex:
    op: str
    name: str
    attributes: dict[str, str]
    #: For each input, the vertex that makes it, and which of that one's outputs it is.
    sources: list[tuple[int, int]]

    @property
    def is_variable(self) -> bool:
        return self.op == "null"

    @property
    def spec(self) -> Spec:
        """What a parameter's node says of itself. A length of -1 or 0 was not yet known when it was saved."""
        shape = tuple(map(int, re.findall(r"-?\d+", self.attributes.get("__shape__", "-1"))))
        return Spec(
            shape if min(shape, default=1) > 0 else None, _DTYPES.get(int(self.attributes.get("__dtype__", -1)))
        )


def _vertices(graph: str) -> list[_Vertex]:
    try:
        nodes = json.loads(graph)["nodes"]
        vertices = [
            _Vertex(
                str(node["op"]),
                str(node["name"]),
                {key: str(value) for key, value in node.get("attrs", node.get("attr", node.get("param", {}))).items()},
                [(int(source[0]), int(source[1])) for source in node["inputs"]],
            )
            for node in nodes
        ]
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        vertices = []
    is_in_order = all(0 <= source < at for at, vertex in enumerate(vertices) for source, _ in vertex.sources)
    if not is_in_order or all(vertex.is_variable for vertex in vertices):
        raise BadParameters("it is no graph: give the -symbol.json file that a block's `export` writes")
    if inner := next((node for node in nodes if node.get("subgraphs")), None):
        raise BadParameters(f"{inner['name']} ({inner['op']}) holds a graph of its own, which cannot be checked")
    return vertices


def _alone(op: str, attributes: dict[str, str], inputs: list[Spec]) -> Sized:
    own = {key: value for key, value in attributes.items() if not key.startswith("__")}
    names = [f"input{number}" for number in range(len(inputs))]
    nodes: list[dict[str, Any]] = [{"op": "null", "name": name, "inputs": []} for name in names]
    nodes.append({"op": op, "name": "node", "attrs": own, "inputs": [[at, 0, 0] for at in range(len(names))]})
    known, outputs = mxnet.inferred(nodes, dict(zip(names, inputs, strict=True)))
    if any(length < 0 for tensor in outputs for length in tensor.shape):
        raise ValueError("the shape of its output depends on the data")
    return Sized(own, tuple(known[name] for name in names), tuple(outputs))


def _at(vertices: list[_Vertex], given: dict[str, Given]) -> dict[int, Sized]:
    """Each operator's tensors, by its place in the graph."""
    sized: dict[int, Sized] = {}

    def spec(source: int, output: int) -> Spec:
        vertex = vertices[source]
        tensor = given.get(vertex.name) if vertex.is_variable else sized[source].outputs[output]
        return Spec(tensor.shape, tensor.dtype) if tensor else vertex.spec

    for at, vertex in enumerate(vertices):
        if vertex.is_variable:
            continue
        inputs = [spec(*source) for source in vertex.sources]
        # A recurrent layer's first state is saved with the batch at which the block was traced.
        made = [not (vertices[source].is_variable or vertices[source].sources) for source, _ in vertex.sources]
        if vertex.op == "RNN":
            inputs = [Spec(None, each.dtype) if is_made else each for each, is_made in zip(inputs, made, strict=True)]
        try:
            sized[at] = _alone(vertex.op, vertex.attributes, inputs)
        except Exception as error:
            shapes = ", ".join(str(each.shape or "unknown") for each in inputs)
            said = tidy(str(error)).rpartition("Error in operator node: ")[2]
            raise BadParameters(f"{_title(vertices, at)} ({vertex.op}) cannot take {shapes}: {said[:200]}") from None
        for (source, _), tensor, is_made in zip(vertex.sources, sized[at].inputs, made, strict=True):
            if is_made and vertex.op == "RNN":
                sized[source] = Sized(sized[source].attributes | {"shape": str(tensor.shape)}, (), (tensor,))
    return sized


def _title(vertices: list[_Vertex], at: int) -> str:
    """Gluon numbers its nodes, and only a parameter's name says where in the model one is."""
    vertex = vertices[at]
    owners = (vertices[source].name.rpartition(".")[0] for source, _ in vertex.sources if vertices[source].is_variable)
    owner = next(filter(None, owners), None)
    return f"{vertex.name} [{owner}]" if owner else vertex.name


def _check_names(vertices: list[_Vertex], given: dict[str, Given]) -> None:
    variables = [vertex for vertex in vertices if vertex.is_variable]
    firsts = {vertex.sources[0][0] for vertex in vertices if vertex.sources}
    # An older graph gives its parameters no attributes, but none of them is an operator's first input.
    is_annotated = any("__shape__" in vertex.attributes for vertex in variables)
    inputs = [
        vertex.name
        for at, vertex in enumerate(vertices)
        if vertex.is_variable
        and not {"__shape__", "__init__"} & set(vertex.attributes)
        and (is_annotated or at in firsts)
    ]
    if stranger := next((name for name in given if name not in {vertex.name for vertex in variables}), None):
        raise BadParameters(f"it has no input {stranger!r}; its inputs are {', '.join(inputs)}")
    if missing := next((name for name in inputs if name not in given), None):
        raise BadParameters(f"the input {missing} has no shape: give --shape {missing}=D1,D2,...")
    registered = {alias for aliases in mxnet.registered().values() for alias in aliases}
    if lacking := next((vertex for vertex in vertices if not vertex.is_variable and vertex.op not in registered), None):
        hint = suggestion(lacking.op, registered).replace("did you mean", "the nearest is").rstrip("?")
        raise BadParameters(f"this build of MXNet has no operator {lacking.op}, which {lacking.name} needs{hint}")


def _with_batch(given: dict[str, Given], axis: int, batch: int) -> dict[str, Given]:
    """The first input's batch is that of any other input which has the same length there."""
    usual = next(iter(given.values())).shape[axis : axis + 1]
    return {
        name: replace(each, shape=(*each.shape[:axis], batch, *each.shape[axis + 1 :]))
        if each.shape[axis : axis + 1] == usual
        else each
        for name, each in given.items()
    }


def _at_a_small_batch(
    vertices: list[_Vertex], given: dict[str, Given], real: dict[int, Sized]
) -> tuple[tuple[int, int], dict[int, Sized]]:
    """The batch is the first axis, or the second where a recurrent layer takes the first for time."""
    shape, largest = next(iter(given.values())).shape, max(each.largest.size for each in real.values())
    recurrent = [at for at in real if vertices[at].op == "RNN"]
    for axis in range(min(2, len(shape))):
        batch = _STEP * max(1, min(_ENOUGH * shape[axis] // largest, shape[axis] - 1) // _STEP)
        batch = batch if batch < shape[axis] else 2 * shape[axis]
        try:
            small = _at(vertices, _with_batch(given, axis, batch))
        except BadParameters:  # the graph was saved for one batch alone
            break
        if all(small[at].inputs[0].shape[0] == real[at].inputs[0].shape[0] for at in recurrent):
            return (shape[axis], batch), small
    return (shape[0], shape[0]), {}


def _shrunk(op: str, sized: Sized) -> Sized | None:
    """Where a small batch is not enough: with a short length in place of the longest, also in the attributes."""
    for turn in range(3):
        if sized.largest.size <= _MOST:
            return sized
        long = max(sized.largest.shape)
        short = _STEP * (turn + max(1, _ENOUGH * long // sized.largest.size // _STEP))
        attributes = {key: re.sub(rf"\b{long}\b", str(short), value) for key, value in sized.attributes.items()}
        inputs = [Spec(tuple(short if n == long else n for n in each.shape), each.dtype) for each in sized.inputs]
        try:
            sized = _alone(op, attributes, inputs)
        except Exception:
            return None
    return None


def nodes(graph: str, given: dict[str, Given]) -> list[Node]:
    _check_names(vertices := _vertices(graph), given)
    real = _at(vertices, given)
    batches, small = _at_a_small_batch(vertices, given, real)
    is_learned, found = [], []
    for at, vertex in enumerate(vertices):
        if vertex.is_variable:
            is_learned.append(vertex.name not in given and not _STATISTICS.search(vertex.name))
            continue
        sources = [(source, vertices[source]) for source, _ in vertex.sources]
        pairs = zip(sources, real[at].inputs, strict=True)
        learned = tuple(is_learned[source] and is_float(np.dtype(tensor.dtype)) for (source, _), tensor in pairs)
        is_learned.append(any(learned))
        parameters = tuple(each.name if each.is_variable and each.name not in given else None for _, each in sources)
        start = min(small.get(at, real[at]), real[at], key=lambda each: each.largest.size)
        control = _shrunk(vertex.op, start) if real[at].is_near_a_limit else None
        title = _title(vertices, at)
        found.append(Node(title, vertex.op, real[at], small.get(at), control, parameters, learned, batches))
    return found


def nodes_or_why_not(graph: str, given: dict[str, Given]) -> list[Node] | str:
    try:
        return nodes(graph, given)
    except BadParameters as error:
        return str(error)
