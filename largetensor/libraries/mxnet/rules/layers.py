"""Dense layers, activations and losses."""

import math

from largetensor.libraries.mxnet.rules.normalization import INSTANCE_NORM, SYNC_BATCH_NORM
from largetensor.libraries.mxnet.rules.operators import Operator
from largetensor.libraries.mxnet.rules.softmax import SOFTMAX_ACTIVATION
from largetensor.libraries.mxnet.rules.usual import OTHER_SIZE, is_for_onednn
from largetensor.rules.calls import Call, Input
from largetensor.rules.rule import CRASH, ERROR, INT, UINT, VALUE, Rule, WayRound

DENSE = Operator(
    "nd.FullyConnected(data, weight, bias, num_hidden, no_bias=False)",
    "nd.sparse.FullyConnected",
    "npx.fully_connected(data, weight, bias, num_hidden, no_bias=True)",
    blocks=["nn.Dense"],
)
LEAKY_RELU = Operator(
    "nd.LeakyReLU(data, gamma, act_type='leaky')",
    "npx.leaky_relu",
    blocks=["nn.LeakyReLU", "nn.PReLU", "nn.ELU", "nn.SELU", "nn.GELU"],
)
CTC_LOSS = Operator(
    "nd.CTCLoss(data, label)",
    *("nd.ctc_loss", "nd.contrib.CTCLoss", "nd.contrib.ctc_loss", "npx.ctc_loss"),
    blocks=["loss.CTCLoss"],
)
FILL_ELEMENT = Operator("nd.fill_element_0index(lhs, mhs, rhs)")


def wants_the_bias_alone(c: Call) -> bool:
    return not c.no_bias and c.bias is not None and c.bias.wants_gradient and not c.weight.wants_gradient


def leaks_by_onednn(c: Call) -> bool:
    return is_for_onednn(c) and c.act_type in ("leaky", "elu", "gelu") and c.x.ndim <= 5


def misreads_two_axes(x: Input) -> bool:
    """The kernel works a third axis out from the two. That comes right if, wrapped round, they divide the size."""
    wrapped = [length % UINT for length in x.shape[:2]]
    return max(x.shape[:2]) >= INT and (max(wrapped) >= INT or 0 in wrapped or x.size % math.prod(wrapped) > 0)


RULES = [
    Rule("bias-alone", [DENSE], "the bias's gradient is wanted without the weight's, with oneDNN on",
         lambda c: wants_the_bias_alone(c) and is_for_onednn(c) and c.x.ndim <= 4,
         kinds=VALUE, backward=True, at_any_size=True, source="src/operator/nn/dnnl/dnnl_fully_connected.cc:286",
         why="With oneDNN, the bias's gradient is written only if the weight's is wanted too.",
         instead=WayRound("Attach a gradient to the weight too, and leave it out of the trainer.",
                          "weight.attach_grad()\nout = nd.FullyConnected(x, weight, bias, num_hidden=len(bias))",
                          "nd.FullyConnected/large-output/square/backward-bias")),
    Rule("hidden-count", [DENSE], "`num_hidden` is 2^31 or more",
         lambda c: (c.num_hidden or c.weight.shape[0]) >= INT,
         kinds=ERROR, says=("Invalid Parameter format for num_hidden", "value_.v_int64 <= std"),
         source="src/operator/nn/fully_connected-inl.h:71", why="The parameter `num_hidden` is an `int`.",
         instead=WayRound("Split the layer into several with fewer units, and join their outputs.",
                          "out = nd.empty((len(x), len(weight)))\n"
                          "cuts = [len(weight) * n // 16 for n in range(17)]\n"
                          "for a, b in zip(cuts, cuts[1:]):\n"
                          "    out[:, a:b] = nd.FullyConnected(x, weight[a:b], bias[a:b], num_hidden=b - a)",
                          "nd.FullyConnected/large-output/row")),
    Rule("selu-gradient", [LEAKY_RELU], "`act_type` is `selu`",
         lambda c: c.act_type == "selu",
         kinds=VALUE, backward=True, at_any_size=True, source="src/operator/mshadow_op.h:559",
         why="For a negative input the gradient is lambda * (alpha + output). It should be lambda * alpha + output.",
         instead=WayRound("Scale an ELU.",
                          "out = 1.0507009873554805 * nd.LeakyReLU(x, act_type='elu', slope=1.6732632423543772)",
                          "nd.LeakyReLU/selu/vector/backward")),
    Rule("rrelu-inputs", [LEAKY_RELU], "`act_type` is `rrelu`",
         lambda c: c.act_type == "rrelu",
         kinds=CRASH, backward=True, at_any_size=True, source="src/operator/leaky_relu-inl.h:468",
         why="The backward pass is given two head gradients, and picks its inputs as if there were one.",
         instead=WayRound("Draw the slopes yourself.",
                          "slopes = nd.random.uniform(0.25, 0.25, x.shape)\nout = nd.relu(x) - slopes * nd.relu(-x)",
                          "nd.LeakyReLU/rrelu/vector/backward")),
    Rule("leaky-dimension", [LEAKY_RELU],
         "one of the first two axes has 2^31 elements or more, unless oneDNN takes the call (`leaky`, `elu` or `gelu`)",
         lambda c: misreads_two_axes(c.x) and not leaks_by_onednn(c),
         kinds=ERROR, says=(OTHER_SIZE,), source="src/operator/leaky_relu-inl.h:131",
         why="The first two axes are read as `int`.",
         instead=WayRound("Reshape the input so that both of its first two axes are short.",
                          "out = nd.LeakyReLU(x.reshape((8, len(x) // 8)), act_type='selu').reshape(x.shape)",
                          "nd.LeakyReLU/selu/vector")),
    Rule("ctc-refusal", [CTC_LOSS], "the activations have 2^31 - 1 elements or more",
         lambda c: c.x.size >= INT - 1,
         kinds=ERROR, says=("dshape.Size() < (2147483647)",), source="src/operator/nn/ctc_loss-inl.h:243",
         why="The operator refuses 2^31 elements or more.",
         instead=WayRound("Work on parts of the batch, which is the second axis.",
                          "cuts = [len(y) * n // 16 for n in range(17)]\n"
                          "out = nd.concat(*[nd.CTCLoss(x[:, a:b], y[a:b]) for a, b in zip(cuts, cuts[1:])], dim=0)",
                          "nd.CTCLoss/vector")),
    Rule("float32-only", [CTC_LOSS, INSTANCE_NORM, SOFTMAX_ACTIVATION, SYNC_BATCH_NORM, FILL_ELEMENT],
         "the input is bfloat16",
         lambda c: c.x.dtype == "bfloat16",
         kinds=CRASH, at_any_size=True, source="src/operator/nn/ctc_loss-inl.h:320",
         why="The kernel takes its arrays as float32. In bfloat16, the exception that says so ends the process. "
             "`InstanceNorm`, `SoftmaxActivation`, `SyncBatchNorm` and `fill_element_0index` do the same.",
         instead=WayRound("Cast to float32 first.",
                          "out = nd.cast(nd.SoftmaxActivation(nd.cast(x, dtype='float32')), dtype='bfloat16')",
                          "nd.SoftmaxActivation/long-first-across/bfloat16")),
]  # fmt: skip
