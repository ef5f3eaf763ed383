"""`--model`: check a model that Gluon has exported."""

from __future__ import annotations

from argparse import Namespace
from contextlib import closing, suppress
from pathlib import Path

from largetensor.catalog import selection
from largetensor.cli import given
from largetensor.cli.nothing import NothingToDo
from largetensor.control import machine
from largetensor.control.process import Worker
from largetensor.libraries.mxnet.models import networks
from largetensor.model.errors import BadParameters, validated
from largetensor.model.parameters import Parameters, shown_path
from largetensor.model.results import MODEL_FAMILY
from largetensor.report import layers


def act(arguments: Namespace) -> int:
    if arguments.failed or arguments.resume is not None:
        raise BadParameters("--model starts a run of its own, and takes neither --resume nor --failed")
    parameters = validated(Parameters, given.profile(arguments) | {"only": MODEL_FAMILY} | given.flags(arguments))
    inputs, text = networks.parse_flags(arguments.shape), networks.read_graph(Path(arguments.model))
    selected = selection.select(parameters.only, cases := selection.available(parameters.checks))
    worker, scripts = Worker(machine.budget(parameters.memory)), selection.scripts_of(cases.values())
    try:
        graph = networks.Graph.infer(shown_path(arguments.model), text, inputs, scripts, worker)
    finally:
        worker.stop()
    if not selected and not graph.nodes:
        raise NothingToDo(layers.heading(graph.network({})))
    from largetensor.notebook.run import Run  # Jupyter takes seconds to import, and bad input is refused at once

    with closing(Run(**parameters.model_dump())) as run:
        with suppress(KeyboardInterrupt):  # what has been found gets its report
            run.verify(graph)
            run.run_all()
        verdict = run.finish()
    print(verdict)
    return verdict.exit_code
