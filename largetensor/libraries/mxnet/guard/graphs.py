"""The nodes of a graph that is about to run, with the shapes and dtypes that its inputs give them."""

from __future__ import annotations

import itertools
import json
import warnings
from collections.abc import Sequence
from contextlib import redirect_stdout, suppress
from dataclasses import dataclass, replace
from typing import Any

from largetensor import rules
from largetensor.guarding.findings import Finding
from largetensor.libraries.mxnet.guard import judging, library
from largetensor.rules import Input

#: A node's place in its graph, and which of its outputs.
_Entry = tuple[int, int]
#: Gluon puts the parts of a graph whose shapes do not depend on values into nodes of this operator.
_PART = "_CachedOp"


@dataclass(frozen=True)
class Node:
    name: str
    op: str
    attributes: dict[str, str]
    #: None for a tensor whose shape depends on values, or could not be inferred.
    inputs: list[Input | None]
    outputs: list[Input | None]
    #: For each input, the places of the graph's arguments to which its gradient flows.
    sources: list[frozenset[int]]
    #: It holds a graph that is not looked into: a loop or a branch.
    is_closed: bool = False

    def findings(self, wanted: Sequence[bool | None]) -> list[Finding] | None:
        """`wanted` is as for `judging.findings`, but of the graph's arguments."""
        inputs = [each for each in self.inputs if each]
        if len(inputs) < len(self.inputs) or not rules.operator_of(self.op):
            return []

        def make(flags: Sequence[bool]) -> rules.Call | None:
            marked = [replace(each, wants_gradient=flag) for each, flag in zip(inputs, flags, strict=True)]
            return rules.call_of_node(self.op, marked, self.attributes)

        flows = ({wanted[place] for place in places} for places in self.sources)
        return judging.findings(make, [True in each or (None if None in each else False) for each in flows], self.name)


def _inferred(symbol: Any, given: dict[str, Input]) -> list[Input | None]:
    """Each output of a symbol."""
    own = {name: given[name] for name in symbol.list_inputs() if name in given}
    with warnings.catch_warnings(), redirect_stdout(None):  # on an error, MXNet prints its arguments
        warnings.simplefilter("ignore")
        shapes = symbol.infer_shape_partial(**{name: each.shape for name, each in own.items()})[1]
        dtypes = symbol.infer_type_partial(**{n: each.dtype for n, each in own.items() if each.dtype != "bfloat16"})[1]
    return [
        None if shape is None or -1 in shape else Input(tuple(shape), library.dtype_name(dtype or "float32"))
        for shape, dtype in zip(shapes, dtypes or [None] * len(shapes), strict=True)
    ]


def _tensors(internals: Any, given: dict[str, Input]) -> list[Input | None]:
    """If a node refuses its inputs, which may be the very fault, all that comes before it is still inferred."""
    with suppress(RuntimeError, ValueError, TypeError):
        return _inferred(internals, given)
    tensors: list[Input | None] = []
    with suppress(RuntimeError, ValueError, TypeError):
        for place in range(len(internals)):
            tensors += _inferred(internals[place], given)
    return tensors + [None] * (len(internals) - len(tensors))


def _walk(symbol: Any, arguments: Sequence[Input | None], sources: Sequence[frozenset[int]]) -> list[Node]:
    internals = symbol.get_internals()
    described = json.loads(internals.tojson())
    given = {name: each for name, each in zip(symbol.list_inputs(), arguments, strict=True) if each}
    places = itertools.count()
    entries = [(node, output) for node, output, _ in described["heads"]]
    tensors: dict[_Entry, Input | None] = dict(zip(entries, _tensors(internals, given), strict=True))
    flows: dict[int, frozenset[int]] = {}
    nodes = []
    for at, node in enumerate(described["nodes"]):
        if node["op"] == "null":
            place = next(places)
            tensors[at, 0], flows[at] = arguments[place], sources[place]
            continue
        inputs = [tensors.get((origin, output)) for origin, output, _ in node["inputs"]]
        flowing = [flows[origin] for origin, _, _ in node["inputs"]]
        flows[at] = frozenset() if node["op"] == "BlockGrad" else frozenset().union(*flowing)
        if node["op"] == _PART:
            part = library.parsed_graph(json.dumps(node["subgraphs"][0] | {"attrs": described["attrs"]}))
            nodes += _walk(part, inputs, flowing)
        else:
            outputs = [tensors[at, output] for output in range(len(entries)) if (at, output) in tensors]
            attributes = {key: text for key, text in node.get("attrs", {}).items() if not key.startswith("__")}
            nodes.append(Node(node["name"], node["op"], attributes, inputs, outputs, flowing, "subgraphs" in node))
    return nodes


def nodes_of(cached_op: Any, arguments: Sequence[Input]) -> list[Node]:
    """Nothing is run, and nothing is allocated."""
    symbol = cached_op.get_optimized_symbol()
    if len(symbol.list_inputs()) != len(arguments):
        return []  # MXNet has its own error for that
    return _walk(symbol, arguments, [frozenset([place]) for place in range(len(arguments))])


def findings(nodes: Sequence[Node], wanted: Sequence[bool | None]) -> list[Finding] | None:
    of_each = [node.findings(wanted) for node in nodes]
    return None if None in of_each else [finding for found in of_each for finding in found or ()]
