"""Working out the shapes and dtypes in a model's graph. It goes node by node, so that an error can name its node."""

from __future__ import annotations

import difflib
import json
import re
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

from largetensor.libraries.mxnet import adapter as mxnet
from largetensor.libraries.mxnet.models import shapes, tracing
from largetensor.libraries.mxnet.models.nodes import Given, Node, Sized, Spec
from largetensor.model.errors import BadParameters, suggestion
from largetensor.oracle.folded import Shape

#: MXNet's codes for dtypes, which a parameter's node has in place of a name.
_DTYPES = dict(enumerate(("float32", "float64", "float16", "uint8", "int32", "int8", "int64", "bool"))) | {
    12: "bfloat16"
}
#: The attributes that repeat the lengths of an operator's weight.
_OF_THE_WEIGHT = {
    "Embedding": ("input_dim", "output_dim"),
    "FullyConnected": ("num_hidden",),
    "Convolution": ("num_filter",),
}
#: No gradient passes back through these. MXNet gives a variance and a standard deviation none.
_STOPS = (
    "BlockGrad",
    "_npi_var",
    "_npi_std",
    "zeros_like",
    "ones_like",
    "_npi_full_like",
    "shape_array",
    "size_array",
    "_contrib_arange_like",
)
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
    def is_constant(self) -> bool:
        """An operator without inputs, such as the zeros of a first state."""
        return not self.is_variable and not self.sources

    @property
    def is_marked_as_a_parameter(self) -> bool:
        return bool({"__shape__", "__init__"} & set(self.attributes))

    @property
    def lengths(self) -> Shape:
        """What it says of its own shape. A length of -1 or 0 was not yet known when it was saved."""
        return tuple(
            map(int, re.findall(r"-?\d+", self.attributes.get("__shape__", self.attributes.get("shape", "-1"))))
        )

    @property
    def spec(self) -> Spec:
        shape = self.lengths if min(self.lengths, default=1) > 0 else None
        return Spec(shape, _DTYPES.get(int(self.attributes.get("__dtype__", -1))))


def _attributes(node: dict[str, Any]) -> dict[str, str]:
    """Their key has changed with MXNet's versions. It also saves one attribute of a sort under a name that it lacks."""
    saved = node.get("attrs", node.get("attr", node.get("param", {})))
    return {key.replace("is_ascend_s", "is_ascend"): str(value) for key, value in saved.items()}


def _vertices(graph: str) -> list[_Vertex]:
    try:
        nodes = json.loads(graph)["nodes"]
        vertices = [
            _Vertex(
                str(node["op"]),
                str(node["name"]),
                _attributes(node),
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


def _title(vertices: list[_Vertex], at: int) -> str:
    """Gluon numbers its nodes, and only a parameter's name says where in the model one is."""
    vertex = vertices[at]
    owners = (vertices[source].name.rpartition(".")[0] for source, _ in vertex.sources if vertices[source].is_variable)
    owner = next(filter(None, owners), None)
    return f"{vertex.name} [{owner}]" if owner else vertex.name


def _inputs(vertices: list[_Vertex]) -> list[str]:
    """An older graph gives its parameters no attributes, but none of them is an operator's first input."""
    firsts = {vertex.sources[0][0] for vertex in vertices if vertex.sources}
    is_annotated = any("__shape__" in vertex.attributes for vertex in vertices)
    return [
        vertex.name
        for at, vertex in enumerate(vertices)
        if vertex.is_variable and not vertex.is_marked_as_a_parameter and (is_annotated or at in firsts)
    ]


def _nearest_weight(name: str, variables: list[str], inputs: list[str]) -> str:
    near = difflib.get_close_matches(name, set(variables) - set(inputs), 1, 0.5)
    return f", and one of its weights is {near[0]}" if near else ""


def _check_names(vertices: list[_Vertex], given: dict[str, Given]) -> None:
    variables, inputs = [vertex.name for vertex in vertices if vertex.is_variable], _inputs(vertices)
    if stranger := next((name for name in given if name not in variables), None):
        hint = _nearest_weight(stranger, variables, inputs)
        raise BadParameters(f"it has no input {stranger!r}; its inputs are {', '.join(inputs)}{hint}")
    if missing := next((name for name in inputs if name not in given), None):
        raise BadParameters(f"the input {missing} has no shape: give --shape {missing}=D1,D2,...")
    registered = {alias for aliases in mxnet.registered().values() for alias in aliases}
    if lacking := next((vertex for vertex in vertices if not vertex.is_variable and vertex.op not in registered), None):
        hint = suggestion(lacking.op, registered).replace("did you mean", "the nearest is").rstrip("?")
        raise BadParameters(f"this build of MXNet has no operator {lacking.op}, which {lacking.name} needs{hint}")


def _rebatched(vertices: list[_Vertex], traced: int, batch: int) -> list[_Vertex]:
    """A cell's first state is saved with the batch at which the block was traced."""
    return [
        replace(vertex, attributes=vertex.attributes | {"shape": str((batch, *vertex.lengths[1:]))})
        if vertex.is_constant and vertex.lengths[:1] == (traced,)
        else vertex
        for vertex in vertices
    ]


class _Walk:
    """Each operator's tensors, by its place in the graph."""

    def __init__(self, vertices: list[_Vertex], given: dict[str, Given], weights: set[str]) -> None:
        self._vertices, self._given, self._weights = vertices, given, weights
        self.sized: dict[int, Sized] = {}
        self.misinferred: dict[int, str | None] = {}
        for at, vertex in enumerate(vertices):
            if not vertex.is_variable:
                self._size(at, vertex)

    def _spec(self, source: int, output: int) -> Spec:
        vertex = self._vertices[source]
        if not vertex.is_variable:
            return Spec((tensor := self.sized[source].outputs[output]).shape, tensor.dtype)
        if given := self._given.get(vertex.name):
            is_weight = vertex.name in self._weights and given.dtype == "float32"  # as it is where none was given
            return Spec(given.shape, (vertex.spec.dtype if is_weight else None) or given.dtype)
        if vertex.name.endswith("0_i2h_weight") and not vertex.spec.shape and (width := self._width_for(source)):
            return replace(vertex.spec, shape=(vertex.lengths[0], width))
        return vertex.spec

    def _width_for(self, weight: int) -> int | None:
        """MXNet 1.x leaves a recurrent layer's input size open, and joins its weights before the layer can tell."""
        after = {weight}
        for at, vertex in enumerate(self._vertices):
            if any(source in after for source, _ in vertex.sources):
                if vertex.op == "RNN":
                    return (self._spec(*vertex.sources[0]).shape or (None,))[-1]
                if vertex.op == "FullyConnected":
                    return None
                after.add(at)
        return None

    def _size(self, at: int, vertex: _Vertex) -> None:
        inputs, attributes = [self._spec(*source) for source in vertex.sources], vertex.attributes
        sources = [self._vertices[source] for source, _ in vertex.sources]
        # A recurrent layer's first state is saved with the batch at which the block was traced.
        states = [number for number, each in enumerate(sources) if each.is_constant and vertex.op == "RNN"]
        open_ones = states
        if vertex.op in _OF_THE_WEIGHT and sources[1].name in self._given:
            attributes = attributes | dict(
                zip(_OF_THE_WEIGHT[vertex.op], map(str, inputs[1].shape or ()), strict=False)
            )
            open_ones = [2] if sources[2:] and sources[2].name not in self._given else []  # the bias goes with it
        inputs = [Spec(None, each.dtype) if number in open_ones else each for number, each in enumerate(inputs)]
        try:
            self.sized[at], self.misinferred[at] = shapes.checked(vertex.op, attributes, inputs)
        except shapes.Refused as refusal:
            listed = ", ".join(str(each.shape or "unknown") for each in inputs)
            title = _title(self._vertices, at)
            raise BadParameters(f"{title} ({vertex.op}) cannot take {listed}: {str(refusal)[:200]}") from None
        for number in states:
            source, state = vertex.sources[number][0], self.sized[at].inputs[number]
            self.sized[source] = Sized(self.sized[source].attributes | {"shape": str(state.shape)}, (), (state,))


class Graph:
    """The names in `given` are checked, and it may have weights among them."""

    def __init__(self, text: str, given: dict[str, Given]) -> None:
        self._vertices = vertices = _vertices(text)
        _check_names(vertices, given)
        inputs = _inputs(vertices)
        #: The names of its parameters. In an older graph, any other variable that is given a shape is an input.
        self.weights = {
            each.name
            for each in vertices
            if each.is_variable
            and each.name not in inputs
            and (each.name not in given or each.is_marked_as_a_parameter or each.name.endswith(("weight", "bias")))
        }

    def _walk(self, given: dict[str, Given]) -> _Walk:
        try:
            return _Walk(self._vertices, given, self.weights)
        except BadParameters:
            first = next((each.shape for name, each in given.items() if name not in self.weights), ())
            for traced in {length for each in self._vertices if each.is_constant for length in each.lengths[:1]}:
                for batch in first[:2]:
                    with suppress(BadParameters):
                        return _Walk(_rebatched(self._vertices, traced, batch), given, self.weights)
            raise

    def nodes(self, given: dict[str, Given]) -> list[Node]:
        """Raises BadParameters if it cannot take these shapes."""
        walk, vertices, is_learned, found = self._walk(given), self._vertices, list[bool](), []
        for at, vertex in enumerate(vertices):
            if vertex.is_variable:
                is_frozen = vertex.attributes.get(tracing.GRAD_REQ) == "null" or _STATISTICS.search(vertex.name)
                is_learned.append(vertex.name in self.weights and not is_frozen)
                continue
            real, sources = walk.sized[at], [source for source, _ in vertex.sources]
            passes_back = vertex.op not in _STOPS and any(output.is_float for output in real.outputs)
            pairs = zip(sources, real.inputs, strict=True)
            learned = tuple(passes_back and is_learned[source] and tensor.is_float for source, tensor in pairs)
            is_learned.append(any(learned))
            names = (vertices[source].name if vertices[source].is_variable else None for source in sources)
            parameters = tuple(name if name in self.weights else None for name in names)
            found.append(Node(_title(vertices, at), vertex.op, real, parameters, learned, walk.misinferred[at]))
        return found
