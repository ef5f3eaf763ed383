"""Prints the figures of docs/models.md: `python -m benchmarks.networks [NAME ...]`.

Each model is exported small, and `--model` checks it at its real shapes. Then a fault is planted in one of its layers.
No layer's check depends on another's, so only that layer is checked again.
"""

from __future__ import annotations

import argparse
import os
import subprocess
import sys
import time
from collections.abc import Callable
from contextlib import closing, redirect_stdout
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from mxnet import gluon, np

from benchmarks import blocks, layer_faults
from largetensor.archive.run_folder import RunFolder
from largetensor.cases.scripts import Script
from largetensor.control import machine
from largetensor.control.process import Worker
from largetensor.libraries.mxnet.models import networks
from largetensor.libraries.mxnet.models.nodes import Given
from largetensor.model.sizes import GIB
from largetensor.notebook.run import Run
from largetensor.report import layers

_BUDGET = "8GiB"


@dataclass(frozen=True)
class Model:
    make: Callable[[], Any]
    #: The shapes at which it is exported, and those at which it is checked.
    small: str
    shapes: str
    #: A fault, and the operator of the layer that gets it.
    fault: Callable[[str], None] | None = None
    op: str = ""


_TABLE = "2,13 2,26:int64", "data0=65536,13 data1=65536,26:int64 table.weight=40000000,64"
_ZOO = gluon.model_zoo.vision
MODELS = {
    "recommender": Model(blocks.Recommender, *_TABLE, layer_faults.row_offset_wraps, "Embedding"),
    "recommender-sparse": Model(lambda: blocks.Recommender(blocks.SparseEmbedding), *_TABLE,
                                layer_faults.far_rows_get_no_gradient, "Embedding"),
    "transformer": Model(blocks.Transformer, "2,8,256", "data=64,4096,256", layer_faults.one_output_element, "softmax"),
    "volume": Model(blocks.volume, "2,1,4,4,4", "data=1,1,512,512,512",
                    layer_faults.one_gradient_element, "Activation"),
    "volumes": Model(blocks.volume, "2,1,4,4,4", "data=40,1,128,128,128",
                     layer_faults.one_output_element, "Activation"),
    "resnet-18": Model(_ZOO.resnet18_v1, "1,3,32,32", "data=700,3,224,224",
                       layer_faults.last_sample_gives_no_gradient, "Convolution"),
    "mobilenet": Model(_ZOO.mobilenet_v2_1_0, "1,3,32,32", "data=512,3,224,224"),
    "u-net": Model(blocks.UNet, "1,3,8,8", "data=2,3,3000,3000"),
    "language": Model(blocks.LanguageModel, "3,2:int32 3,2:int32", "data0=70,256:int32 data1=70,256:int32"),
    "masked": Model(blocks.Transformer, "2,8,256 2,8,8:bool", "data0=4,6000,256 data1=4,6000,6000:bool"),
    "detection": Model(blocks.DetectionHead, "1,8,8,8", "data=48,8,256,256"),
}  # fmt: skip


def export(model: Model, stem: Path) -> Path:
    net, examples = model.make(), [Given.parse("an example", each) for each in model.small.split()]
    net.initialize()
    net.hybridize()
    net(*(np.ones(each.shape, each.dtype) for each in examples))
    return Path(net.export(str(stem))[0])


def _as_it_is(model: Model, graph: Path) -> str:
    flags = ["--model", graph.name, "--memory", _BUDGET, *(f"--shape={each}" for each in model.shapes.split())]
    started, command = time.perf_counter(), [sys.executable, str(Path(__file__).parents[1] / "run_report.py"), *flags]
    with subprocess.Popen(command, cwd=graph.parent, stdout=sys.stderr) as process:
        _, status, used = os.wait4(process.pid, 0)  # which counts the workers' time too
    results = RunFolder(graph.parent / "reports/latest").read()
    answers = [str(row.safety) for row in layers.rows(results)]
    counts = ", ".join(f"{answers.count(answer)} {answer}" for answer in sorted(set(answers)))
    peak = max((case.evidence.peak_gib or 0 for case in results.cases), default=0)
    figures = f"{time.perf_counter() - started:.0f} s ({used.ru_utime + used.ru_stime:.0f} CPU s), {peak:.1f} GiB"
    return f"exit {os.waitstatus_to_exitcode(status)}, layers: {counts}; {figures}"


def _with_a_fault(model: Model, path: Path) -> str:
    assert model.fault
    planting = f"{Path(layer_faults.__file__).read_text()}\n{model.fault.__name__}({model.op!r})"
    scripts, shapes = (Script(layer_faults.__file__, planting),), networks.parse_flags(model.shapes.split())
    worker = Worker(GIB)
    graph = networks.Graph.infer(path.name, path.read_text(), shapes, scripts, worker)
    worker.stop()
    node = next(node for node in graph.to_run.values() if node.op == model.op)
    with (
        closing(Run(only="model", memory=_BUDGET, out=str(path.parent / "planted"))) as run,
        redirect_stdout(sys.stderr),
    ):
        run.verify(replace(graph, inferred=replace(graph.inferred, nodes=[node])))
        found = [f"found, {case.id}: {case.failure.message}" for case in run.results if case.failure]
    return f"{model.fault.__name__.replace('_', ' ')}: {found[0] if found else 'NOT FOUND'}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"any of {', '.join(MODELS)}; by default all")
    if unknown := set(names := parser.parse_args().names or list(MODELS)) - set(MODELS):
        parser.error(f"there is no model {', '.join(sorted(unknown))}")
    print(machine.describe())
    for name in names:
        with TemporaryDirectory() as folder:
            graph = export(model := MODELS[name], Path(folder, name))
            print(f"{name} at {model.shapes}: {_as_it_is(model, graph)}", flush=True)
            if model.fault:
                print(f"    With a fault planted, {_with_a_fault(model, graph)}", flush=True)


if __name__ == "__main__":
    main()
