"""A model's nodes at the shapes given, and how large its batch, its table or its volume may be."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace

from largetensor.libraries.mxnet.models.graphs import Graph
from largetensor.libraries.mxnet.models.layers_of_models import needs_a_run
from largetensor.libraries.mxnet.models.nodes import Given, Inferred, Node
from largetensor.model.errors import BadParameters
from largetensor.model.sizes import LIMITS, MAX_SIZE

Shapes = dict[str, Given]
Test = Callable[[Node], bool]
#: A graph may take only every second length, or every 32nd.
_UNITS = (1, 2, 3, 4, 8, 16, 32, 48, 64, 128, 256)


@dataclass(frozen=True)
class _Knob:
    """One length of the model's shapes, which can be turned."""

    graph: Graph
    length: int
    shapes_at: Callable[[int], Shapes]

    def nodes(self, length: int) -> list[Node] | None:
        try:
            return self.graph.nodes(self.shapes_at(length))
        except BadParameters:
            return None

    @property
    def unit(self) -> int | None:
        """None if the graph takes no other length."""
        return next((unit for unit in _UNITS if all(self.nodes(self.length + unit * n) for n in (1, 2, 3))), None)

    def largest(self, is_fine: Test) -> int:
        """The largest length at which every node is fine, or 0."""
        if not (unit := self.unit):
            return 0

        def holds(count: int) -> bool | None:
            nodes = self.nodes(self.length % unit + count * unit)
            return all(map(is_fine, nodes)) if nodes else None

        low = 1
        while (is_met := holds(low)) is None and low * unit < self.length:  # too short for a kernel or a pool
            low *= 2
        if not is_met:
            return 0
        high = 16 * low
        while high * unit < MAX_SIZE and holds(high):
            low, high = high, 16 * high
        while high - low > 1:
            middle = (low + high) // 2
            low, high = (middle, high) if holds(middle) else (low, middle)
        return self.length % unit + low * unit


def _along(graph: Graph, given: Shapes, axes: range) -> _Knob:
    """These axes of the first input in proportion, and those of any other input that has the same lengths there."""
    inputs = {name: each for name, each in given.items() if name not in graph.weights}
    first = next(iter(inputs.values())).shape
    usual = max(first[axis] for axis in axes)

    def shapes_at(length: int) -> Shapes:
        def turned(axis: int, n: int) -> int:
            # A mask has a sequence's length in other axes too.
            is_turned = (axis in axes and n == first[axis]) or (axes[0] > 0 and axis > 0 and n == usual)
            return max(1, n * length // usual) if is_turned else n

        return given | {
            name: replace(each, shape=tuple(map(turned, range(8), each.shape))) for name, each in inputs.items()
        }

    return _Knob(graph, usual, shapes_at)


def _batch(graph: Graph, given: Shapes, nodes: list[Node]) -> _Knob | None:
    """The first axis, or the second where a recurrent layer takes the first for time."""

    def times(nodes: list[Node]) -> list[int]:
        return [node.real.inputs[0].shape[0] for node in nodes if node.op == "RNN"]

    first = next((each.shape for name, each in given.items() if name not in graph.weights), ())
    for knob in (_along(graph, given, range(axis, axis + 1)) for axis in range(min(2, len(first)))):
        if not (unit := knob.unit):
            return None
        if times(knob.nodes(knob.length + unit) or []) == times(nodes):
            return knob
    return None


def _others(graph: Graph, given: Shapes, nodes: list[Node], is_safe: Test) -> list[_Knob]:
    """The rows of each table that is in the way, and then the volume or the sequence."""
    tables = {
        name: tensor
        for node in nodes
        if not is_safe(node)
        for name, tensor in zip(node.parameters, node.real.inputs, strict=True)
        if name and tensor.nbytes >= LIMITS[0]
    }
    if tables:
        rows = max(table.shape[0] for table in tables.values())

        def shapes_at(length: int) -> Shapes:
            return given | {
                name: replace(each, shape=(min(length, each.shape[0]), *each.shape[1:]))
                for name, each in tables.items()
            }

        return [_Knob(graph, rows, shapes_at)]
    rank = len(next((each.shape for name, each in given.items() if name not in graph.weights), ()))
    return [_along(graph, given, axes) for axes in (range(2, rank), range(1, min(2, rank))) if axes]


def _safe_shapes(graph: Graph, choices: list[Shapes], nodes: list[Node], is_safe: Test) -> Shapes:
    for given in choices:
        for knob in _others(graph, given, nodes, is_safe):
            if length := knob.largest(is_safe):
                return knob.shapes_at(length)
    return {}


def inferred(text: str, given: Shapes, onednn: bool, trusts_rules: bool) -> Inferred:
    def is_safe(node: Node) -> bool:
        return not (needs_a_run(node) or node.misinferred or (trusts_rules and node.rules_met(onednn)))

    def is_under_the_elements(node: Node) -> bool:
        return node.real.largest.size < LIMITS[0]

    graph = Graph(text, given)
    nodes = graph.nodes(given)
    if not (batch := _batch(graph, given, nodes)):
        return Inferred(
            nodes, safe_shapes={} if all(map(is_safe, nodes)) else _safe_shapes(graph, [given], nodes, is_safe)
        )
    found = Inferred(
        nodes,
        batch.length,
        batch.largest(lambda node: not node.real.is_near_a_limit),
        batch.largest(is_under_the_elements),
        batch.largest(is_safe),
    )
    if found.safe_batch or all(map(is_safe, nodes)):
        return found
    return replace(found, safe_shapes=_safe_shapes(graph, [given, batch.shapes_at(batch.unit or 1)], nodes, is_safe))


def inferred_or_why_not(text: str, given: Shapes, onednn: bool, trusts_rules: bool) -> Inferred | str:
    try:
        return inferred(text, given, onednn, trusts_rules)
    except BadParameters as error:
        return str(error)
