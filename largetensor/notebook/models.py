"""Checking a user's model, in a sitting or from the command line."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from largetensor.cases.inline import AnyCase
from largetensor.cases.nodes import Given
from largetensor.cases.records import Case
from largetensor.control import networks, status
from largetensor.control.jobs import Effort
from largetensor.control.networks import Graph
from largetensor.control.sitting import Sitting
from largetensor.model.errors import BadParameters
from largetensor.model.networks import Network
from largetensor.model.parameters import Parameters, shown_path
from largetensor.model.results import MODEL_FAMILY
from largetensor.model.runs import sizes_of
from largetensor.worker.launch import tidy


def _traced(block: Any, inputs: dict[str, Given]) -> str:
    from largetensor.worker import mxnet_adapter  # a user who has a block has loaded MXNet already

    try:
        return mxnet_adapter.exported(block, inputs)
    except Exception as error:
        raise BadParameters(f"the block cannot take these shapes: {tidy(str(error))[:300]}") from None


def graph_of(model: Any, shapes: dict[str, Any], sitting: Sitting) -> Graph:
    """Of a HybridBlock, or of the file that one has exported."""
    if not (inputs := networks.parse_shapes(shapes)):
        raise BadParameters("give the shape of each input, as in run.verify(block, data=(2**25, 128))")
    if isinstance(model, str | Path):
        name, text = shown_path(str(model)), networks.read_graph(Path(model))
    else:
        name, text = type(model).__name__, _traced(model, inputs)
    return Graph.infer(name, text, inputs, networks.scripts_of(sitting.cases.values()), sitting.worker)


def _layers(graph: Graph, sitting: Sitting) -> tuple[Network, list[Case]]:
    """What is known of a kernel comes from the archive at the default size, or for the same library, the reference."""
    header = sitting.ledger.header
    usual = header.but(parameters=Parameters().stored()) if header.is_small else header
    sheet = sitting.archive.survey()[0].sheet(usual)
    if sheet.sizes == sizes_of(Parameters().stored()):
        sheet = sheet.but(cases=status.reference().sheet(usual).cases | sheet.cases)
    return graph.layers(lambda cases: status.of_sheet(cases, sheet, sitting.known))


def check(graph: Graph, sitting: Sitting, work_through: Callable[[Sequence[AnyCase], str, Effort], None]) -> None:
    """Slices first. What they cannot judge gets an ordinary check."""
    network, cases = _layers(graph, sitting)
    ledger = sitting.ledger
    ledger.forget([case.id for case in ledger.results.values() if case.family == MODEL_FAMILY])
    ledger.note(model=network)
    if sitting.parameters.slices == "never":
        return work_through(cases, graph.name, Effort.THOROUGH)
    work_through(cases, f"{graph.name}, on slices", Effort.SLICES)
    work_through([case for case in cases if ledger.results[case.id].pending], graph.name, Effort.FIRST_VERDICT)
