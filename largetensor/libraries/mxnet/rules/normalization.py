"""Normalization by batch, layer, group, instance or length."""

from largetensor.libraries.mxnet.rules.operators import Operator
from largetensor.libraries.mxnet.rules.usual import OTHER_SIZE, is_along_the_last, is_for_onednn
from largetensor.rules.calls import Call
from largetensor.rules.rule import ERROR, IMPRECISE, INT, VALUE, Rule, WayRound

LAYER_NORM = Operator("nd.LayerNorm(data, gamma, beta, axis=-1)", "npx.layer_norm", blocks=["nn.LayerNorm"])
INSTANCE_NORM = Operator("nd.InstanceNorm(data, gamma, beta)", "npx.instance_norm", blocks=["nn.InstanceNorm"])
SYNC_BATCH_NORM = Operator("nd.contrib.SyncBatchNorm(data)", "npx.sync_batch_norm", blocks=["nn.SyncBatchNorm"])
L2_NORMALIZATION = Operator("nd.L2Normalization(data, eps, mode='instance')")
BATCH_NORM = Operator(
    "nd.BatchNorm(data, gamma, beta, moving_mean, moving_var, eps, momentum, fix_gamma, use_global_stats=False, "
    "output_mean_var, axis=1)",
    "npx.batch_norm",
    "nd.contrib.BatchNormWithReLU",
    "npx.batch_norm_with_relu",
    blocks=["nn.BatchNorm", "nn.BatchNormReLU"],
)
GROUP_NORM = Operator("nd.GroupNorm(data, gamma, beta, num_groups=1)", "npx.group_norm", blocks=["nn.GroupNorm"])


def normalizes_by_onednn(c: Call) -> bool:
    is_large = min(c.x.shape[0], c.x.after(0)) >= 1024
    return is_for_onednn(c) and is_large and 2 <= c.x.ndim <= 5 and is_along_the_last(c)


def l2_loops(c: Call) -> tuple[int, ...]:
    return (c.x.shape[0], c.x.after(0)) if c.mode == "instance" else (*c.x.shape[:2], c.x.after(1))


def normalized(c: Call) -> int:
    """The forward pass of `LayerNorm` has a kernel of its own for the last axis, which works in float32."""
    if c.op == GROUP_NORM.name:
        return c.x.after(0) // c.num_groups
    return c.x.shape[c.axis] if c.wants_gradient or not is_along_the_last(c) else 0


RULES = [
    Rule("beta-alone", [LAYER_NORM],
         "beta's gradient is wanted without gamma's, and the first axis and the rest each reach 1,024 elements, with "
         "oneDNN on",
         lambda c: c.beta.wants_gradient and not c.gamma.wants_gradient and normalizes_by_onednn(c),
         kinds=VALUE, backward=True, source="src/operator/nn/dnnl/dnnl_layer_norm.cc:201",
         why="With oneDNN, which takes over once both dimensions reach 1,024, beta's gradient is written only if "
             "gamma's is wanted too.",
         instead=WayRound("Attach a gradient to gamma too, and leave it out of the trainer.",
                          "gamma.attach_grad()\nout = nd.LayerNorm(x, gamma, beta, eps=0.25)",
                          "nd.LayerNorm/square/backward-beta")),
    Rule("norm-count", [LAYER_NORM, GROUP_NORM],
         "2^31 values or more are normalized together (but for the forward pass of `LayerNorm` along the last axis)",
         lambda c: normalized(c) >= INT,
         kinds=VALUE + IMPRECISE, in_gradient=True, effect="silently gives NaN or wrong values",
         source="src/operator/nn/layer_norm-inl.h:126",
         why="The count that the sums are divided by is an `int`, in the gradient (line 310) and in "
             "`group_norm-inl.h:114` too.",
         safe_side="Beta's gradient does not use the count, nor does gamma's along the last axis of `LayerNorm`.",
         instead=WayRound("Add up the mean and the variance from parts, in float64, and scale the input yourself.")),
    Rule("batch-norm-channels", [BATCH_NORM],
         "there are 2^31 channels or more, unless oneDNN takes the call (float32 or bfloat16)",
         lambda c: c.x.shape[c.axis] >= INT and not is_for_onednn(c),
         kinds=VALUE, in_gradient=True, source="src/operator/nn/batch_norm.cc:144",
         why="The loop over the channels counts in `int`, in the gradient too (line 259).",
         tried_on="nd.BatchNorm/inference/long-last-across/native",
         instead=WayRound("Normalize parts of the channels, each with its part of the statistics, and join them.")),
    Rule("instance-norm-length", [INSTANCE_NORM],
         "the batch times the channels, or the product of the other axes, is 2^31 or more",
         lambda c: max(c.x.size // c.x.after(1), c.x.after(1)) >= INT,
         kinds=ERROR, says=(OTHER_SIZE,), source="src/operator/instance_norm-inl.h:79",
         why="The batch, the channels and the product of the other axes are `int`.",
         instead=WayRound("Work on parts of a long batch. For a long axis, add up the mean and the variance from "
                          "parts, in float64.",
                          "flat, total, squares = x.reshape((x.size,)), 0, 0\n"
                          "cuts = [len(flat) * n // 64 for n in range(65)]\n"
                          "for a, b in zip(cuts, cuts[1:]):\n"
                          "    part = flat[a:b].astype('float64')\n"
                          "    total += nd.dot(part, nd.ones_like(part)).asscalar()\n"
                          "    squares += nd.dot(part, part).asscalar()\n"
                          "mean = total / len(flat)\n"
                          "scale = gamma.asscalar() / (squares / len(flat) - mean**2 + 0.25) ** 0.5\n"
                          "out = x * scale\n"
                          "out += beta.asscalar() - mean * scale",
                          "nd.InstanceNorm/row")),
    Rule("l2-loop", [L2_NORMALIZATION], "there are 2^31 instances or more, or one has that many elements",
         lambda c: max(l2_loops(c)) >= INT,
         kinds=VALUE, in_gradient=True, source="src/operator/l2_normalization.cc:63", why="The loops count in `int`.",
         instead=WayRound("Work on parts of a long batch. For a long instance, add up the squares of its parts in "
                          "float64, and divide by the root.",
                          "cuts = [x.shape[1] * n // 64 for n in range(65)]\n"
                          "parts = (x[0][a:b].astype('float64') for a, b in zip(cuts, cuts[1:]))\n"
                          "out = x / (sum(nd.dot(part, part).asscalar() for part in parts) + 0.25) ** 0.5",
                          "nd.L2Normalization/row")),
]  # fmt: skip
