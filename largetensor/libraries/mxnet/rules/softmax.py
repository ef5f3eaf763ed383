"""Softmax, in its several forms."""

from largetensor.libraries.mxnet.rules.operators import Operator
from largetensor.libraries.mxnet.rules.usual import ONEDNN_OFF, is_along_the_last
from largetensor.rules.calls import Call
from largetensor.rules.rule import BY_POSITION, CRASH, INT, UINT, VALUE, Rule, WayRound

SOFTMAX = Operator("nd.softmax(data, length, axis=-1; use_length=False)", "NDArray.softmax", "npx.softmax")
SOFTMAX_ACTIVATION = Operator("nd.SoftmaxActivation(data, mode='instance')")
SOFTMAX_OUTPUT = Operator("nd.SoftmaxOutput(data, label)", "nd.Softmax")
CROSS_ENTROPY = Operator("nd.softmax_cross_entropy(data, label)")
LOG_SOFTMAX = Operator("nd.log_softmax(data, axis=-1, temperature)", "NDArray.log_softmax")
LOG_SOFTMAX.spelt("npx.log_softmax")(
    lambda data, axis=-1, length=None, temperature=None, *rest, **others: {
        "data": data,
        "axis": axis,
        "temperature": temperature,
    }
)


def softens_by_onednn(c: Call) -> bool:
    if not c.onednn or c.x.dtype != "float32" or c.arguments.get("dtype") not in (None, "float32"):
        return False
    if c.op == SOFTMAX_OUTPUT.name:
        return not c.arguments.get("multi_output")
    is_refused = c.arguments.get("use_length") or (c.op == LOG_SOFTMAX.name and c.temperature is not None)
    return is_along_the_last(c) and not is_refused


def classes(c: Call) -> int:
    if c.arguments.get("mode") == "channel" or c.arguments.get("multi_output"):
        return c.x.shape[1]
    is_flattened = c.op == SOFTMAX_OUTPUT.name and not c.arguments.get("preserve_shape")
    return c.x.after(0) if is_flattened else c.x.shape[-1]


def rows(c: Call) -> int:
    return c.x.size // max(1, classes(c))


def has_an_onednn_gradient(c: Call) -> bool:
    return softens_by_onednn(c) and c.x.ndim <= (4 if c.op == LOG_SOFTMAX.name else 6)


RULES = [
    Rule("softmax-gradient-axis", [SOFTMAX], "the last axis has from 2^31 to 2^32 float32 elements, with oneDNN on",
         lambda c: c.onednn and c.x.dtype == "float32" and not c.use_length
                   and is_along_the_last(c) and c.x.shape[-1] % UINT >= INT,
         kinds=CRASH, backward=True, source="src/operator/nn/dnnl/dnnl_softmax.cc:32",
         why="The backward pass goes to oneDNN whatever its size, and crashes on an axis past 2^31.",
         instead=ONEDNN_OFF),
    Rule("softmax-gradient-rows", [SOFTMAX, LOG_SOFTMAX],
         "it works along the last axis, and the others multiply to 2^31 or more, in float32 with oneDNN on",
         lambda c: has_an_onednn_gradient(c) and rows(c) >= INT,
         kinds=VALUE, backward=True, source="3rdparty/onednn/src/cpu/ref_softmax.hpp:162",
         why="oneDNN's plain kernel counts the rows in an `int`, and leaves the gradient unwritten.",
         safe_side="With AVX-512, oneDNN has another kernel for the gradient.", instead=ONEDNN_OFF),
    Rule("softmax-output-rows", [SOFTMAX_OUTPUT],
         "there are 2^31 rows or more of bfloat16, outside training, with oneDNN on",
         lambda c: c.onednn and c.x.dtype == "bfloat16" and rows(c) >= INT
                   and not (c.wants_gradient or c.arguments.get("multi_output")),
         kinds=VALUE, source="3rdparty/onednn/src/cpu/ref_softmax.hpp:103",
         why="oneDNN's plain kernel counts the rows in an `int`, and leaves the output unwritten.",
         safe_side="With AVX-512, oneDNN has another kernel for bfloat16.",
         instead=WayRound("Work on parts of the batch.")),
    Rule("softmax-activation-axis", [SOFTMAX_ACTIVATION], "the mode is `instance`, and the input has more than 2 axes",
         lambda c: c.mode == "instance" and c.x.ndim > 2,
         kinds=VALUE, backward=True, at_any_size=True, source="src/operator/nn/softmax_activation-inl.h:111",
         why="In the mode `instance`, the forward pass works along the last axis, and the backward pass along the "
             "second.",
         instead=WayRound("Use `nd.softmax`.", "out = nd.softmax(x, axis=-1)",
                          "nd.SoftmaxActivation/rank3-leading/backward")),
    Rule("softmax-output-label", [SOFTMAX_OUTPUT, CROSS_ENTROPY], "there are more than 2^31 classes",
         lambda c: c.x.after(0) > INT,
         kinds=VALUE, backward=True, source="3rdparty/mshadow/mshadow/tensor_cpu-inl.h:316",
         why="The label is cast to `int`, so a class past 2^31 never matches it.", safe_side=BY_POSITION,
         instead=WayRound("Use `nd.log_softmax`, and `nd.pick` the label's class.")),
]  # fmt: skip
