"""Checking a model at its input shapes, as a user does."""

import json
from contextlib import closing

import pytest
from mxnet import gluon, nd, np
from mxnet.gluon import nn
from networks import Calls, chain, legacy, traced

import largetensor
from largetensor import Run, cli
from largetensor.archive.run_folder import RunFolder
from largetensor.libraries.mxnet.models import graphs, tracing
from largetensor.libraries.mxnet.models.nodes import Given
from largetensor.model.errors import BadParameters

#: Just past 2^31 bytes, of which a look-up reads a few rows. Frozen, it has no gradient to fill.
TABLE = {"weight": (2**23 + 1000, 64)}


def frozen_table():
    block = nn.Embedding(100, 64)
    block.setattr("grad_req", "null")
    return block


def check(folder, block, small, *shapes):
    (folder / "net.json").write_text(traced(block, data=small))
    return cli.main(["--model", "net.json", "--memory", "2GiB", *(f"--shape={shape}" for shape in shapes)])


def test_a_model_that_meets_a_rule_is_broken_without_a_run_and_is_safe_at_the_batch_that_it_is_told(here, capsys):
    rows = Calls(lambda x: np.mean(x, axis=1))
    assert check(here, rows, (2, 2), "data=2,2**27+64") == 1
    said = " ".join(capsys.readouterr().out.split())
    assert "_npi_mean (2, 134217792) float32 broken" in said and "MXNET_ONEDNN_ENABLED=0" in said
    assert "It is safe without a run up to data=2,16777216:float32" in said
    assert "MXNET_ONEDNN_ENABLED=0" in (here / "reports/latest/report.html").read_text()
    assert 'failures="1"' in (here / "reports/latest/junit.xml").read_text()
    assert not RunFolder(here / "reports/latest").read().cases
    assert check(here, rows, (2, 2), "data=2,16777216") == 0
    assert "nothing is near a limit, and no known fault is met. In its 1 node, the largest tensor takes 128 MiB" in (
        capsys.readouterr().out
    )


def test_the_gate_is_true_for_a_table_that_is_read_right_and_false_if_its_offsets_wrap(here, build, capsys):
    block, keywords = frozen_table(), {"ids": "512:int64", "shapes": TABLE, "memory": "2GiB"}
    assert largetensor.verify(block, **keywords)
    said = " ".join(capsys.readouterr().out.split())
    assert "(8389608, 64) float32 safe" in said and "safe without a run up to weight=8388607,64" in said
    assert "When `sparse_grad` is set, and the table has more than 2^31 rows" in said
    assert block.weight._data is None
    build(
        "real = mxnet.nd.Embedding\nmxnet.nd.Embedding = lambda i, table, **options: real(i % 2**23, table, **options)"
    )
    verdict = largetensor.verify(block, **keywords)
    assert verdict.exit_code == 1 and "nd.Embedding" in verdict.new_failures[0]


def test_each_model_of_a_sitting_is_reported_and_counts(here):
    with closing(Run(only="model", memory="2GiB")) as run:
        assert run.verify(Calls(legacy(nd.reshape, shape=-1)), data=(33555456, 64)).exit_code == 1
        unknown = run.verify(Calls(np.sort), data=(2**29 + 8,))
        assert unknown.exit_code == 3 and "1 of the model's layers" in str(unknown) and "1 unknown" in str(unknown)
        assert run.verify(Calls(np.sort), data=(8,))
        assert run.finish().exit_code == 1
    report = (here / "reports/latest/report.html").read_text()
    assert all(f"data={shape}:float32" in report for shape in ("33555456,64", "536870920", "8"))


@pytest.mark.parametrize(
    ("change", "shapes", "said"),
    [
        (str, [], "the input data has no shape"),
        (str, ["date=4,3,32,32"], "it has no input 'date'; its inputs are data"),
        (str, ["data=4,3,32,32", "0.wait=4"], "one of its weights is 0.weight"),
        (str, ["data=2**20,5,32,32"], "(Convolution) cannot take (1048576, 5, 32, 32)"),
        (lambda text: "[1, 2]", ["data=4"], "it is no graph"),
        (lambda text: text.replace('"Pooling"', '"Puddling"'), ["data=4,3,32,32"], "has no operator Puddling"),
    ],
)
def test_bad_input_names_its_cause(change, shapes, said):
    text = change(traced(chain(nn.Conv2D(4, 3, in_channels=3), nn.MaxPool2D()), data=(1, 3, 8, 8)))
    given = {name: Given.parse(name, shape) for name, shape in (each.split("=") for each in shapes)}
    with pytest.raises(BadParameters) as refusal:
        graphs.Graph(text, given).nodes(given)
    assert said in str(refusal.value)


def test_bad_input_is_one_line_and_makes_no_run(here, capsys):
    assert check(here, nn.Dense(2), (2, 2), "date=2,2") == 2
    assert len(capsys.readouterr().err.splitlines()) == 1 and not (here / "reports").exists()
    with pytest.raises(BadParameters, match="one model at a time"):
        largetensor.verify(nn.Dense(2), "nd.take", data=(2, 2))


@pytest.mark.parametrize("readiness", ["new", "initialized", "hybridized and called"])
def test_a_block_is_traced_however_ready_it_is(readiness):
    block = chain(nn.Embedding(100, 32), gluon.rnn.LSTM(8), nn.Dense(3, flatten=False))
    if readiness != "new":
        block.initialize()
    if readiness == "hybridized and called":
        block.hybridize()
        block(np.zeros((2, 2)))
    has_data = [each._data is not None for each in block.collect_params().values()]
    inputs = {"data": Given((16, 2**24))}
    nodes = graphs.Graph(tracing.exported(block, inputs), inputs).nodes(inputs)
    assert {node.op for node in nodes if node.real.is_near_a_limit} == {"Embedding", "RNN", "FullyConnected"}
    assert [each._data is not None for each in block.collect_params().values()] == has_data
    if readiness == "new":
        block.initialize()
    assert block(np.zeros((2, 2))).shape == (2, 2, 3)


def test_a_block_with_a_table_of_a_terabyte_is_traced():
    nodes = json.loads(traced(nn.Embedding(2**30, 256), data=(4,)))["nodes"]
    assert nodes[1]["attrs"]["__shape__"] == "(1073741824, 256)"
