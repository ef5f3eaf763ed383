"""The shapes in a model's graph, the rules that its nodes meet, and the advice."""

import json

import pytest
from mxnet import gluon, nd, np, npx
from mxnet.gluon import nn
from networks import Calls, chain, inferred, legacy, traced

from benchmarks.blocks import SparseEmbedding
from largetensor.libraries.mxnet.models.layers_of_models import needs_a_run


def rules_met(found):
    return [rule.name for node in found.nodes for rule in node.rules_met(onednn=True)]


@pytest.mark.parametrize(
    ("function", "shape", "elements"),
    [
        (lambda x: np.repeat(x, 1024), (1048577, 4), 4_294_971_392),
        (lambda x: np.repeat(x, 2**22 + 1), (1024,), 2**32 + 1024),  # it wraps to the input's own shape
        (lambda x: np.repeat(x, 2**30 + 1), (4,), 2**32 + 4),
        (legacy(nd.reshape, shape=-1), (33555456, 64), 33555456 * 64),
    ],
)
def test_a_shape_that_mxnet_gets_wrong_is_seen(function, shape, elements):
    nodes = inferred(traced(Calls(function), data=(1,) * len(shape)), data=shape).nodes
    wrong = next(node for node in nodes if node.misinferred)
    assert wrong.real.outputs[0].size == elements


def test_a_shape_that_stops_growing_has_not_wrapped():
    text = traced(Calls(lambda x: npx.slice(x, begin=(0,), end=(100,))), data=(200, 2))
    (node,) = inferred(text, data=(2**31 + 5, 2)).nodes
    assert not node.misinferred and node.real.outputs[0].shape == (100, 2)


def test_the_largest_batch_is_right_where_a_tensor_grows_with_its_square():
    found = inferred(traced(Calls(lambda x: np.dot(x, x.T)), data=(2, 8)), data=(30000, 8))
    assert (found.batch_under_elements, found.batch_under_bytes, found.safe_batch) == (46_340, 23_170, 23_170)


@pytest.mark.parametrize(("use_bias", "side"), [(False, 255), (True, 161)])
def test_where_no_batch_helps_the_largest_volume_is_given(use_bias, side):
    """32 channels of 256^3 are 2^31 bytes. The gradient of a bias sums more than 2^22 terms from 162^3."""
    text = traced(chain(nn.Conv3D(32, 3, padding=1, use_bias=use_bias), nn.MaxPool3D()), data=(1, 1, 4, 4, 4))
    found = inferred(text, data=(1, 1, 512, 512, 512))
    assert not found.safe_batch and found.safe_shapes["data"].shape == (1, 1, side, side, side)


def test_a_long_sum_is_at_risk_far_under_any_limit():
    (node,) = inferred(traced(nn.GlobalAvgPool1D(), data=(1, 1, 4)), data=(1, 1, 2**27)).nodes
    assert needs_a_run(node) and not node.real.is_near_a_limit


def test_a_table_with_a_sparse_gradient_meets_the_rule_for_its_crash():
    text = traced(SparseEmbedding(10, 1), ids="4:int64")
    assert "row-index-fill" in rules_met(inferred(text, ids="4:int64", weight=(2**31 + 8, 1)))
    assert "row-index-fill" not in rules_met(inferred(text, ids="4:int64", weight=(2**31, 1)))


def test_a_frozen_weight_meets_a_rule_at_any_size():
    block = nn.Dense(4)
    assert not rules_met(inferred(traced(block, data=(2, 2)), data=(2, 2)))
    block.weight.grad_req = "null"
    assert rules_met(inferred(traced(block, data=(2, 2)), data=(2, 2))) == ["bias-alone"]


def test_an_unrolled_cell_takes_another_batch():
    cell = gluon.rnn.LSTMCell(8, input_size=4)
    block = Calls(lambda x: cell.unroll(3, x, merge_outputs=True)[0])
    block.cell = cell
    found = inferred(traced(block, data=(2, 3, 4)), data=(2**25, 3, 4))
    assert found.nodes[-1].real.outputs[0].shape == (2**25, 3, 8)


def test_a_recurrent_layer_of_the_first_generation_needs_no_input_size():
    def node(op, name, inputs=(), **attributes):
        return {"op": op, "name": name, "attrs": attributes, "inputs": [[at, 0, 0] for at in inputs]}

    shapes = {"i2h_weight": "(32, 0)", "h2h_weight": "(32, 8)", "i2h_bias": "(32,)", "h2h_bias": "(32,)"}
    nodes = [node("null", "data")]
    for name, shape in shapes.items():
        nodes.append(node("null", f"lstm0_l0_{name}", __shape__=shape, __dtype__="0"))
        nodes.append(node("Reshape", f"flat_{name}", [len(nodes) - 1], shape="-1"))
    nodes.append(node("_rnn_param_concat", "joined", [2, 4, 6, 8], dim="0", num_args="4"))
    nodes += [node("_zeros", name, shape="(1, 0, 8)", dtype="float32") for name in ("h0", "c0")]
    nodes.append(node("RNN", "rnn", [0, 9, 10, 11], mode="lstm", num_layers="1", state_size="8"))
    found = inferred(json.dumps({"nodes": nodes}), data=(16, 2**22, 5))
    assert found.nodes[-1].real.outputs[0].shape == (16, 2**22, 8) and found.batch == 2**22
