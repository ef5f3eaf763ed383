"""Every way to spell a call gets the same answer from the rules."""

import subprocess
import sys

import pytest

from largetensor import rules
from largetensor.rules import Input, reading


def met(call):
    return [rule.name for rule in rules.met_by(call)]


@pytest.mark.parametrize(("row", "expected"), [(8_388_700, ["split-offset"]), (8_388_607, [])])
def test_a_split_is_judged_by_its_offset_in_bytes(row, expected):
    x = Input((8_400_064, 64))
    assert met(rules.call_of("np.split", [x, [row]])) == expected
    assert met(rules.call_of("np.vsplit", [x], {"indices_or_sections": [row]})) == expected
    assert met(rules.call_of_node("_npi_split", [x], {"indices": f"[0, {row}]", "axis": "0"})) == expected
    assert met(rules.call_of("np.split", [x, [row]], onednn=False)) == []


def test_take_is_sound_along_the_first_axis_only():
    table, indices = Input((2**31 + 2**15, 2)), Input((4,), "int64")
    assert met(rules.call_of("nd.take", [table, indices])) == []
    assert met(rules.call_of("np.take", [table, indices])) == []
    assert met(rules.call_of("NDArray.take", [table, indices, -1])) == ["take-outer"]


@pytest.mark.parametrize(
    ("shape", "pad", "fails"),
    [
        ((128, 1, 4096, 4100), 1, True),
        ((8200, 3, 512, 512), 1, True),
        ((128, 1, 4096, 4100), 0, False),  # the output is just under the limit
        ((32, 1, 8192, 8200), 1, False),  # an image this large goes to another kernel
        ((8200, 8, 512, 512), 1, False),  # and so do these channels
    ],
)
def test_a_convolution_is_judged_by_the_pixels_of_its_whole_batch(shape, pad, fails):
    channels = shape[1]
    inputs = [Input(shape), Input((channels, channels, 3, 3))]
    keywords = {"kernel": (3, 3), "pad": (pad, pad), "num_filter": channels}
    assert met(rules.call_of("nd.Convolution", inputs, keywords)) == ["convolution-position"] * fails
    assert met(rules.call_of("npx.convolution", inputs, keywords, onednn=False)) == []


@pytest.mark.parametrize(
    ("more", "rows"),
    [
        ({}, 3),
        ({"pad": (1, 0)}, 1),
        ({"dilate": (2, 1), "pad": (1, 0)}, 3),
        ({"stride": (2, 1), "pad": (1, 0), "adj": (1, 0)}, 2),
        ({"target_shape": (1, 2**30 + 8)}, 1),
    ],
)
def test_a_deconvolution_is_judged_by_its_real_output(more, rows):
    inputs = [Input((1, 1, 1, 2**30 + 8)), Input((1, 1, 3, 1))]
    call = rules.call_of("nd.Deconvolution", inputs, {"kernel": (3, 1), "num_filter": 1} | more, onednn=False)
    assert met(call) == ["im2col"] * (rows > 1)


def test_a_call_that_makes_no_sense_meets_no_rule():
    assert met(rules.call_of("np.split", [Input((2**32,)), 2, 5])) == []
    assert met(rules.call_of("np.split", [])) == []
    assert met(rules.call_of("nd.nothing", [])) == []


def gradient_of(*shape):
    return Input(shape, wants_gradient=True)


LONG = 2**31 + 2**15
#: A call, and the rules that it meets.
CALLS = [
    ("nd.topk", [Input((2, LONG))], {"k": 5}, []),
    ("npx.topk", [Input((2, LONG)), 1, LONG], {}, ["topk-count"]),
    ("nd.image.flip_top_bottom", [Input((46344, 15450, 3))], {}, ["flip-offset"]),
    ("nd.image.flip_left_right", [Input((46344, 15450, 3))], {}, []),
    ("nd.image.flip_left_right", [Input((46344, 15450, 3), "uint8")], {}, ["flip-offset"]),
    ("nd.image.resize", [Input((2**22 + 1, 17, 3)), (17, 2**23)], {}, ["resize-coordinate"]),
    ("nd.image.resize", [Input((2**22 + 1, 17, 3)), (17, 2**23)], {"interp": 0}, []),
    ("mxnet.image.imresize", [Input((2, 2**22 + 1, 3)), 2**23, 2], {}, ["resize-coordinate"]),
    ("nd.contrib.AdaptiveAvgPooling2D", [Input((2, 2**27, 4, 4), "float64")], {}, ["adaptive-stride"]),
    ("nd.contrib.AdaptiveAvgPooling2D", [Input((1, 2**28, 4, 4), "float64")], {}, []),
    ("nd.contrib.AdaptiveAvgPooling2D", [Input((2, 2**27, 4, 4))], {}, []),
    ("NDArray.__getitem__", [Input((LONG, 2)), (slice(None), 1)], {}, ["slice-reorder"]),
    ("np.ndarray.__getitem__", [Input((LONG, 2)), (..., -1, None)], {}, ["slice-reorder"]),
    ("np.ndarray.__getitem__", [gradient_of(2, LONG, 2), 1], {}, ["slice-gradient"]),
    ("NDArray.__getitem__", [Input((LONG, 2)), (slice(1, None), ...)], {}, []),
    ("NDArray.__getitem__", [Input((LONG, 2), "float16"), (slice(None), 1)], {}, []),
    ("NDArray.__getitem__", [Input((LONG, 2)), [0, 1]], {}, []),
    ("npx.index_add", [Input((2, LONG)), Input((1, 1), "int32"), Input((1, LONG))], {}, ["index-row"]),
    ("npx.index_add", [Input((2, 65536, 32770)), Input((2, 1), "int32"), Input((1, 32770))], {}, []),
    ("npx.log_softmax", [gradient_of(65536, 32770, 2)], {}, ["softmax-gradient-rows"]),
    ("npx.softmax", [gradient_of(65536, 32770, 2)], {"axis": 1}, []),
    ("nd.LayerNorm", [Input((LONG, 2)), Input((LONG,)), Input((LONG,))], {"axis": 0}, ["norm-count"]),
    ("nd.BatchNorm", [Input((1, LONG), "float16")], {}, ["batch-norm-channels"]),
    ("np.dot", [Input((1, 1)), Input((1, 2**32 + 8))], {}, ["product-columns"]),
    ("np.dot", [Input((2**32 + 8, 1)), Input((1, 1))], {}, []),
    ("np.matmul", [Input((8, 1, 1)), Input((8, 1, 2**30))], {}, []),
    ("nd.khatri_rao", [Input((2**25, 50)), Input((2, 50))], {}, ["khatri-rao-offset"]),
    ("nd.khatri_rao", [Input((2**24, 50)), Input((2, 50))], {}, []),
    ("nd.khatri_rao", [Input((2**30, 2)), Input((2, 2))], {}, ["khatri-rao-rows"]),
    ("nd.linalg.gemm2", [Input((1, 2**32)), gradient_of(2**32, 1)], {}, ["product-sum", "product-columns"]),
    (
        "nd.FullyConnected",
        [Input((1, 2**32), "float64"), Input((1, 2**32), "float64", wants_gradient=True)],
        {"num_hidden": 1, "no_bias": True},
        ["product-columns"],
    ),
    ("np.dot", [Input((1, 2**32)), gradient_of(2**32, 1)], {}, ["product-sum"]),
    ("nd.linalg.gemm2", [gradient_of(2**32, 1), Input((2**32, 1))], {"transpose_a": True}, ["product-sum"]),
    ("nd.stack", [Input((65536, 32770))] * 2, {}, ["stack-dimension"]),
    ("np.stack", [[Input((65536, 32770))] * 2], {"axis": 1}, []),
    ("nd.take", [Input((LONG, 2)), Input((2,), "int64")], {"axis": 1}, ["take-outer"]),
    ("nd.take", [gradient_of(46344, 46348), Input((5,), "int64")], {"axis": 1}, ["take-gradient-index"]),
    ("nd.take", [gradient_of(65536, 8), Input((65540,), "int64")], {"axis": 1}, ["take-gradient-index"]),
    ("nd.take", [gradient_of(46344, 46348), Input((5,), "int64")], {}, []),
    ("nd.take", [Input((46344, 46348)), Input((5,), "int64")], {"axis": 1}, []),
    ("nd.FullyConnected", [Input((4, 2)), Input((3, 2)), gradient_of(3)], {"num_hidden": 3}, ["bias-alone"]),
    ("nd.FullyConnected", [Input((4, 2)), gradient_of(3, 2), gradient_of(3)], {"num_hidden": 3}, []),
    ("npx.fully_connected", [Input((4, 2)), Input((3, 2)), gradient_of(3)], {"num_hidden": 3}, []),
    ("nd.LeakyReLU", [gradient_of(8)], {"act_type": "selu"}, ["selu-gradient"]),
    ("nd.LeakyReLU", [Input((8,))], {"act_type": "selu"}, []),
    ("npx.leaky_relu", [gradient_of(8)], {"act_type": "elu"}, []),
    ("nd.reshape", [Input((33555456, 64)), (-1,)], {}, ["reshape-infer"]),
    ("nd.reshape", [Input((33555456, 64)), (-1, 128)], {}, []),
    ("nd.reshape", [Input((33555456, 8, 8)), (0, -3)], {}, []),
    ("np.repeat", [Input((1048577, 4)), 1024], {}, ["repeat-counts", "repeat-refused"]),
    ("np.ndarray.__getitem__", [Input((2**32 + 8,)), slice(-4, None)], {}, ["slice-position"]),
    ("np.ndarray.__getitem__", [Input((2**32 + 8,)), slice(4)], {}, []),
    ("np.ndarray.__getitem__", [Input((2**32 + 8,)), (slice(-4, None), ...)], {}, []),
    ("nd.rmspropalex_update", [Input((8,))] * 5, {}, []),
]


@pytest.mark.parametrize(("spelling", "positional", "keywords", "expected"), CALLS)
def test_a_rule_is_about_the_call_and_not_about_a_layout(spelling, positional, keywords, expected):
    call = rules.call_of(spelling, positional, keywords)
    assert met(call) == expected
    for rule in rules.for_operator(spelling):  # and not because a rule has stumbled over the arguments
        rule.holds_for(call)


@pytest.mark.parametrize(
    "name", ["Embedding", "npx.embedding", "mx.nd.Embedding", "nn.Embedding", "mx.gluon.nn.Embedding"]
)
def test_every_spelling_has_the_same_rules(name):
    assert rules.named("row-index-fill") in rules.for_operator(name)
    assert rules.for_operator(name) == rules.for_operator("nd.Embedding")


@pytest.mark.parametrize(("others", "expected"), [("x", ["bias-alone"]), ("x, weight", [])])
def test_a_cases_code_tells_of_every_gradient_in_the_pass(others, expected):
    text = (
        "# x: float32 (4, 2)\n# weight: float32 (3, 2)\n# bias: float32 (3,)\n"
        "out = nd.FullyConnected(x, weight=weight, bias=bias, num_hidden=3)\n"
        f"# then the gradient of bias, in one pass with that of {others}"
    )
    assert [rule.name for rule in reading.met_in(text, "nd.FullyConnected", True)] == expected


@pytest.mark.parametrize(
    ("shape", "dtype", "fails"),
    [((4, 512, 6), "float16", False), ((4, 513, 6), "float16", True), ((2**24, 6), "float32", False),
     ((2, 2**23 + 2, 6), "float32", True), ((2, 2**23 + 2, 6), "float64", False)],
)  # fmt: skip
def test_the_gradient_of_box_nms_is_judged_by_the_boxes_that_its_dtype_can_number(shape, dtype, fails):
    assert met(rules.call_of("npx.box_nms", [Input(shape, dtype, wants_gradient=True)])) == ["nms-record"] * fails
    assert met(rules.call_of("npx.box_nms", [Input(shape, dtype)])) == []


@pytest.mark.parametrize(("dtype", "most"), [("int8", 127), ("uint8", 255), ("int32", 2**31 - 1)])
def test_bincount_is_judged_by_what_its_inputs_dtype_can_count(dtype, most):
    assert met(rules.call_of("np.bincount", [Input((most,), dtype)])) == []
    assert met(rules.call_of("np.bincount", [Input((most + 1,), dtype)])) == ["bin-count"]
    assert met(rules.call_of("np.bincount", [Input((most + 1,), "int64")])) == []
    assert met(rules.call_of("np.bincount", [Input((most + 1,), dtype), Input((most + 1,), "float64")])) == []


@pytest.mark.parametrize("spelling", ["nd.SoftmaxOutput", "nd.softmax_cross_entropy"])
@pytest.mark.parametrize(("classes", "fails"), [(2**31, False), (2**31 + 1, True)])
def test_both_losses_that_cast_their_label_to_int_meet_its_rule(spelling, classes, fails):
    call = rules.call_of(spelling, [Input((1, classes), wants_gradient=True), Input((1,))])
    assert ("softmax-output-label" in met(call)) == fails


def test_multibox_target_reads_its_scores_only_to_mine_negatives():
    inputs = [Input((1, 8732, 4)), Input((4096, 8, 5)), Input((4096, 81, 8732))]
    assert met(rules.call_of("nd.contrib.MultiBoxTarget", inputs)) == []
    assert met(rules.call_of("npx.multibox_target", inputs, {"negative_mining_ratio": 3})) == ["multibox-target-offset"]


def test_no_spelling_belongs_to_two_operators():
    operators = {operator for rule in rules.every_rule() for operator in rule.operators}
    names = [name for operator in operators for name in operator.spellings]
    assert sorted(name for name in set(names) if names.count(name) > 1) == []


def test_a_silent_cause_comes_before_a_loud_one_with_more_cases():
    failures = [("split-end", "error")] * 9 + [("batch-take", "crash")] * 5 + [("take-outer", "wrong_value")]
    order = [rule.name for rule in rules.ranked(failures)]
    assert order[:2] == ["take-outer", "batch-take"]
    assert order[sum(rule.is_silent for rule in rules.every_rule())] == "split-end"


SIGNATURES = """
import functools, inspect, sys
from largetensor import rules
spellings = rules.spellings()
assert not {"numpy", "pydantic", "mxnet"} & set(sys.modules)
import mxnet
for name, operator in spellings.items():
    if name.startswith(("nd.", "np.", "npx.", "NDArray.")):
        try:
            function = functools.reduce(getattr, name.replace("NDArray", "nd.NDArray").split("."), mxnet)
        except AttributeError:
            print(name, "does not exist")
            continue
        real = inspect.signature(function).parameters
        ours = getattr(operator.spellings[name], "positional", [])
        for place, parameter in enumerate(ours):
            if parameter in real and list(real).index(parameter) != place:
                print(name, "has", parameter, "elsewhere")
"""


def test_the_signatures_are_mxnets_and_the_rules_load_without_it():
    ended = subprocess.run([sys.executable, "-c", SIGNATURES], capture_output=True, text=True)
    assert (ended.returncode, ended.stdout) == (0, ""), ended.stderr
