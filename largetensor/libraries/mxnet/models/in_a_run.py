"""Checking a user's model, in a sitting or from the command line."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from largetensor.catalog.selection import scripts_of
from largetensor.control.sitting import Sitting
from largetensor.libraries.mxnet.models import networks
from largetensor.libraries.mxnet.models.checking import LayerCheck
from largetensor.libraries.mxnet.models.networks import Graph
from largetensor.libraries.mxnet.models.nodes import Given
from largetensor.model.errors import BadParameters
from largetensor.model.parameters import shown_path
from largetensor.model.results import MODEL_FAMILY
from largetensor.model.runs import Results, Verdict
from largetensor.notebook.showing import show
from largetensor.report import fragments, layers, wording
from largetensor.worker.launch import tidy


def _traced(block: Any, inputs: dict[str, Given]) -> str:
    from largetensor.libraries.mxnet.models import tracing  # a user who has a block has loaded MXNet already

    try:
        return tracing.exported(block, inputs)
    except Exception as error:
        raise BadParameters(f"the block cannot take these shapes: {tidy(str(error))[:300]}") from None


def _of_a_block(block: Any, given: dict[str, Given], infer: Callable[[str, str], Graph]) -> Graph:
    """MXNet may refuse to trace a block for its size alone. A short batch then gives the graph, and shows where."""
    name, inputs = type(block).__name__, {key: each for key, each in given.items() if key not in block.collect_params()}
    try:
        text = _traced(block, inputs)
    except BadParameters:
        short = {key: replace(each, shape=(min(each.shape[0], 2), *each.shape[1:])) for key, each in inputs.items()}
        with suppress(BadParameters):
            graph = infer(name, _traced(block, short))
            if any(layer.causes for layer in graph.network({}).layers):
                return graph
        raise
    return infer(name, text)


def graph_of(model: Any, shapes: dict[str, Any], sitting: Sitting) -> Graph:
    """Of a HybridBlock, or of the file that one has exported."""
    if not (given := networks.parse_shapes(shapes)):
        raise BadParameters("give the shape of each input, as in verify(block, data=(2**25, 128))")

    def infer(name: str, text: str) -> Graph:
        return Graph.infer(name, text, given, scripts_of(sitting.cases.values()), sitting.worker)

    if isinstance(model, str | Path):
        return infer(shown_path(str(model)), networks.read_graph(Path(model)))
    return _of_a_block(model, given, infer)


def check(graph: Graph, sitting: Sitting) -> Verdict:
    """Run its layers, and show the answer. An earlier check of the same model and shapes gives way to it."""
    ledger, network = sitting.ledger, graph.network({})
    earlier = [each for each in ledger.header.models if each.identity != network.identity]
    kept = {case_id for each in earlier for layer in each.layers for case_id in layer.cases}
    ledger.forget([case.id for case in ledger.results.values() if case.family == MODEL_FAMILY and case.id not in kept])
    ledger.note(earlier_models=earlier, model=network)
    cases: dict[str, list[str]] = {}
    for call, node in graph.to_run.items():
        # A layer's results are recorded together, so that an interrupt cannot leave it safe on a part of them.
        results = LayerCheck(node, graph.start, sitting).results()
        cases[call] = [result.id for result in results]
        ledger.note(model=graph.network(cases), planned=[*ledger.header.planned, *cases[call]])
        for result in results:
            print(wording.progress_line(ledger.record(result)), flush=True)
    own = [ledger.results[case_id] for ids in cases.values() for case_id in ids]
    header = ledger.header.but(earlier_models=[], planned=[], finished=ledger.header.started)
    alone = Results(run=header, cases=own)
    show(fragments.network(alone), layers.as_text(alone))
    return alone.verdict


def verify(model: Any, shapes: dict[str, Any], sitting: Sitting) -> Verdict:
    return check(model if isinstance(model, Graph) else graph_of(model, shapes, sitting), sitting)
