"""Checking a model at its input shapes."""

import subprocess
import sys
from contextlib import closing

import pytest

from largetensor import Run, cli
from largetensor.cases.nodes import Given
from largetensor.catalog.layers_of_models import cases_of_node
from largetensor.control.jobs import Job
from largetensor.control.networks import Graph
from largetensor.control.planning import Planner
from largetensor.worker import mxnet_adapter

EXPORT = """
from mxnet import gluon, np

class Halves(gluon.HybridBlock):
    def forward(self, x):
        first, second = np.split(x, 2)
        return first + second

def chain(*layers):
    net = gluon.nn.HybridSequential()
    net.add(*layers)
    return net

nn = gluon.nn
for name, (net, shape) in {
    "halves": (Halves(), (4, 4)),
    "relu": (chain(nn.Activation("relu"), nn.GlobalMaxPool1D()), (2, 1, 128)),
    "text": (chain(nn.Embedding(100, 32), gluon.rnn.LSTM(8), nn.Dropout(0.25), nn.Dense(3, flatten=False)), (16, 2)),
    "resnet": (gluon.model_zoo.vision.resnet18_v1(), (1, 3, 32, 32)),
}.items():
    net.initialize()
    net.hybridize()
    net(np.zeros(shape))
    net.export(name)
"""


@pytest.fixture(scope="module")
def exported(tmp_path_factory):
    folder = tmp_path_factory.mktemp("models")
    subprocess.run([sys.executable, "-c", EXPORT], cwd=folder, check=True)
    return lambda name: str(folder / f"{name}-symbol.json")


def test_a_model_that_meets_a_known_fault_is_broken_and_at_its_largest_batch_is_safe(here, exported, capsys):
    assert cli.main(["--model", exported("halves"), "--shape", "data=2**31+65536,1:int8", "--memory", "7GiB"]) == 1
    said = capsys.readouterr().out
    (row,) = (line.split() for line in said.splitlines() if "_split_v2" in line and line.endswith("broken"))
    assert row[0].startswith("node_") and "memory descriptor" in said
    assert "no tensor passes a limit is 2,147,483,647." in said
    assert row[0] in (here / "reports/latest/report.html").read_text()
    assert cli.main(["--model", exported("halves"), "--shape", "data=2**31-2,1:int8"]) == 0
    assert "nothing is near a limit" in capsys.readouterr().out


def test_a_sound_model_past_2_to_the_31_is_safe_and_one_that_does_not_fit_is_unknown(here, exported, capsys):
    assert cli.main(["--model", exported("relu"), "--shape", "data=2**24+8,1,128", "--memory", "4GiB"]) == 0
    assert capsys.readouterr().out.count(" safe\n") == 2
    assert cli.main(["--model", exported("text"), "--shape", "data=16,2**22", "--memory", "600MiB"]) == 3
    assert " unknown\n" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("name", "shape", "kernels"),
    [
        ("text", (16, 2**24), {"Embedding", "RNN", "Dropout", "FullyConnected"}),
        ("resnet", (2**19, 3, 32, 32), {"Convolution", "BatchNorm", "Activation", "Pooling", "_npi_add"}),
    ],
)
def test_every_large_layer_has_cases_whose_controls_pass(worker, exported, name, shape, kernels):
    with open(exported(name)) as file:
        graph = Graph.infer(name, file.read(), {"data": Given(shape)}, (), worker)
    firsts = {node.op: node for node in reversed(graph.nodes) if node.real.is_near_a_limit}
    assert set(firsts) == kernels
    for node in firsts.values():
        assert node.batches[0] == max(shape)
        assert {case.direction for case in cases_of_node(node)} == {"forward", "backward"}
        for case in cases_of_node(node):
            outcome = Planner(Job(case, case.scale, 0), worker, []).control(case.dtypes[0])[1]
            assert outcome.passed, (case.id, outcome.failure)


@pytest.mark.parametrize(
    ("change", "shapes", "said"),
    [
        (str, [], "the input data has no shape"),
        (str, ["date=4,3,32,32"], "it has no input 'date'; its inputs are data"),
        (str, ["data=4,5,32,32"], "(Convolution) cannot take (4, 5, 32, 32)"),
        (lambda text: "[1, 2]", ["data=4"], "it is no graph"),
        (lambda text: text.replace('"Pooling"', '"Puddling"'), ["data=4,3,32,32"], "has no operator Puddling"),
    ],
)
def test_bad_input_is_one_line(here, exported, capsys, change, shapes, said):
    with open(exported("resnet")) as file:
        (here / "net.json").write_text(change(file.read()))
    assert cli.main(["--model", "net.json", *(f"--shape={shape}" for shape in shapes)]) == 2
    (line,) = capsys.readouterr().err.splitlines()
    assert said in line and not (here / "reports").exists()


def test_a_block_is_checked_as_it_is_and_stays_as_it_was(here, capsys):
    from mxnet import gluon

    block = gluon.nn.Embedding(1000, 64)
    with closing(Run(only="model", memory="4GiB")) as run:
        run.verify(block, data=(2**23, 2))
        assert run.finish()
    assert "Embedding  (8388608, 2, 64) float32  safe" in capsys.readouterr().out
    assert block.weight._data is None


@pytest.mark.parametrize("readiness", ["new", "initialized", "hybridized and called"])
def test_a_block_is_traced_however_ready_it_is(worker, readiness):
    from mxnet import gluon, np

    block = gluon.nn.HybridSequential()
    block.add(gluon.nn.Embedding(100, 32), gluon.rnn.LSTM(8), gluon.nn.Dense(3, flatten=False))
    if readiness != "new":
        block.initialize()
    if readiness == "hybridized and called":
        block.hybridize()
        block(np.zeros((2, 2)))
    has_data = [each._data is not None for each in block.collect_params().values()]
    inputs = {"data": Given((16, 2**24))}
    graph = Graph.infer("text", mxnet_adapter.exported(block, inputs), inputs, (), worker)
    assert {node.op for node in graph.nodes if node.real.is_near_a_limit} == {"Embedding", "RNN", "FullyConnected"}
    assert [each._data is not None for each in block.collect_params().values()] == has_data
    if readiness == "new":
        block.initialize()
    assert block(np.zeros((2, 2))).shape == (2, 2, 3)
