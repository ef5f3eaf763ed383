"""Long sums that every element is then divided by: softmax and the normalizations."""

import math

from largetensor.libraries.mxnet.rules.images import CONTRAST
from largetensor.libraries.mxnet.rules.normalization import (
    BATCH_NORM,
    INSTANCE_NORM,
    L2_NORMALIZATION,
    LAYER_NORM,
    SYNC_BATCH_NORM,
)
from largetensor.libraries.mxnet.rules.operators import Operator
from largetensor.libraries.mxnet.rules.softmax import (
    CROSS_ENTROPY,
    LOG_SOFTMAX,
    SOFTMAX,
    SOFTMAX_ACTIVATION,
    SOFTMAX_OUTPUT,
    classes,
    softens_by_onednn,
)
from largetensor.libraries.mxnet.rules.sums import (
    BY_THE_PROCESSOR,
    LANES,
    TOO_MANY,
    in_float64,
    is_too_long,
    long_sum,
    widened,
)
from largetensor.libraries.mxnet.rules.usual import is_along_the_last, is_for_onednn
from largetensor.rules.calls import Call
from largetensor.rules.rule import WayRound

MASKED_SOFTMAX = Operator("nd.masked_softmax(data, mask, axis=-1)", "npx.masked_softmax")


def l2_terms(c: Call) -> int:
    return c.x.shape[1] if c.mode == "channel" else c.x.after(0 if c.mode == "instance" else 1)


def has_batch_statistics(c: Call) -> bool:
    """The gradients of the scales are such sums even where the statistics are given."""
    return not c.arguments.get("use_global_stats") or c.wants_gradient


def is_an_image_for_onednn(c: Call) -> bool:
    return is_for_onednn(c) and c.x.after(c.axis) >= 16


def channel_is_too_long(c: Call) -> bool:
    """oneDNN adds an image up in lanes, unless a convolution has left it in a layout whose lanes are channels."""
    return is_too_long(c.x.size // c.x.shape[c.axis], widened(c.x.dtype), 2 if is_an_image_for_onednn(c) else 1)


def channel_is_too_long_for_the_gradient(c: Call) -> bool:
    if not c.x.wants_gradient or c.arguments.get("use_global_stats") or is_an_image_for_onednn(c):
        return False
    most = {"float32": 2**20, "float16": 2**17}
    return c.x.size // c.x.shape[c.axis] > most.get(c.x.dtype, math.inf)


def instance_terms(c: Call) -> int:
    """The gradients of the scales are summed over the batch too."""
    learns = c.gamma.wants_gradient or c.beta.wants_gradient
    return c.x.size // c.x.shape[1] if learns else c.x.after(1)


WRITE_IT_OUT = (
    "Take the mean and the variance from `nd.moments`, which adds in a wider type, and write the rest out. "
    "Its gradient is safe only up to 2^31 elements."
)
_WRITTEN_OUT = """\
mean, variance = nd.moments(x, axes={axes}, keepdims=True)
out = (x - mean) / nd.sqrt(variance + 0.001) * gamma.reshape({shape}) + beta.reshape({shape})"""
_IN_FLOAT64 = """\
wide = [each.astype('float64') for each in (x, gamma, beta, moving_mean, moving_var)]
out = nd.BatchNorm(*wide, fix_gamma=False).astype(x.dtype)"""

RULES = [
    long_sum("onednn-softmax-sum", [SOFTMAX, LOG_SOFTMAX, MASKED_SOFTMAX, SOFTMAX_OUTPUT],
             "the last axis has more than 2^25 float32 values, with oneDNN on",
             lambda c: softens_by_onednn(c) and is_too_long(classes(c), "float32", LANES),
             in_gradient=True, source="src/operator/nn/dnnl/dnnl_softmax.cc:32", safe_side=BY_THE_PROCESSOR,
             why="oneDNN adds the exponentials up in float32, where MXNet's own `softmax` takes float64.",
             instead=in_float64("nd.softmax/ordinary/long-last", "nd.softmax({x}, axis=1)")),
    long_sum("old-softmax-sum", [SOFTMAX_ACTIVATION, SOFTMAX_OUTPUT, CROSS_ENTROPY],
             f"the classes are {TOO_MANY}, unless oneDNN takes the call (`SoftmaxOutput`)",
             lambda c: is_too_long(classes(c), c.x.dtype)
                       and not (c.op == SOFTMAX_OUTPUT.name and softens_by_onednn(c)),
             in_gradient=True, source="3rdparty/mshadow/mshadow/tensor_cpu-inl.h:303",
             why="The exponentials are added up in the input's dtype, with no compensation.",
             instead=in_float64("nd.SoftmaxActivation/ordinary/long-last", "nd.softmax({x})",
                                "Use `nd.softmax` or `nd.log_softmax`, in float64.")),
    long_sum("softmax-gradient-sum", [SOFTMAX, LOG_SOFTMAX, MASKED_SOFTMAX, SOFTMAX_ACTIVATION],
             "the axis has more than 2^21 float32 values, and oneDNN takes the call or it is `SoftmaxActivation`",
             lambda c: (c.op == SOFTMAX_ACTIVATION.name or softens_by_onednn(c)) and classes(c) > 2**21,
             backward=True, source="src/operator/nn/dnnl/dnnl_log_softmax.cc:183",
             why="The head gradient is added up in float32, and the result is taken from values of like size, which "
                 "magnifies its error. `softmax_activation-inl.h:122` does the same.",
             instead=in_float64("nd.log_softmax/ordinary/long-last/backward", "nd.log_softmax({x}, axis=1)",
                                "Use `nd.softmax` or `nd.log_softmax`, in float64.")),
    long_sum("loss-sum", [CROSS_ENTROPY], f"the batch has {TOO_MANY}",
             lambda c: is_too_long(c.x.shape[0], c.x.dtype),
             source="src/operator/loss_binary_op-inl.h:75",
             why="The samples' losses are added up in the input's dtype, with no compensation.",
             instead=in_float64("nd.softmax_cross_entropy/ordinary/long-first-across",
                                "nd.softmax_cross_entropy({x}, {y})")),
    long_sum("l2-sum", [L2_NORMALIZATION], f"one norm is taken of {TOO_MANY}",
             lambda c: is_too_long(l2_terms(c), c.x.dtype),
             in_gradient=True, source="src/operator/l2_normalization.cc:64",
             why="The squares are added up in the input's dtype, with no compensation.",
             instead=in_float64("nd.L2Normalization/ordinary/long-last", "nd.L2Normalization({x})")),
    long_sum("layer-norm-sum", [LAYER_NORM],
             "`axis` is the last, and has more than 2^24 float32 values, or 2^22 in float16",
             lambda c: is_along_the_last(c)
                       and is_too_long(c.x.shape[-1], widened(c.x.dtype), lanes=4 if c.x.dtype == "float32" else 1),
             in_gradient=True, source="src/operator/nn/layer_norm_cpu.h:82",
             why="The kernel for the last axis adds up in float32: in the four lanes of one vector, but for float16.",
             instead=in_float64("nd.LayerNorm/ordinary/long-last", "nd.LayerNorm({x}, {gamma}, {beta})")),
    long_sum("batch-norm-sum", [BATCH_NORM],
             "a channel has more than 2^22 float32 or float16 values over the batch (2^23 where oneDNN takes images)",
             lambda c: has_batch_statistics(c) and channel_is_too_long(c),
             in_gradient=True, source="src/operator/nn/batch_norm.cc:149",
             why="A channel's mean, variance and gradients are each added up in float32, by oneDNN too.",
             safe_side=f"{BY_THE_PROCESSOR} Outside training, the forward pass adds nothing up.",
             instead=WayRound(WRITE_IT_OUT, _WRITTEN_OUT.format(axes=(0, 2, 3), shape=(1, -1, 1, 1)),
                              "nd.BatchNorm/ordinary-images/vector")),
    long_sum("batch-norm-gradient", [BATCH_NORM],
             "the input's gradient is wanted, and a channel has more than 2^20 float32 values over the batch "
             "(unless oneDNN takes images), or 2^17 in float16",
             channel_is_too_long_for_the_gradient,
             backward=True, source="src/operator/nn/batch_norm.cc:318", safe_side=BY_THE_PROCESSOR,
             why="The head gradient's mean is added up in float32, and taken from values of like size, which magnifies "
                 "its error. In float16 each step is rounded too, which alone is up to 0.7% off.",
             instead=WayRound("Cast to float64 first.", _IN_FLOAT64, "nd.BatchNorm/ordinary/tall/native/backward")),
    long_sum("sync-norm-sum", [SYNC_BATCH_NORM], "the batch, or one channel of one sample, has more than 2^22 values",
             lambda c: has_batch_statistics(c) and is_too_long(max(c.x.shape[0], c.x.after(1)), "float32"),
             in_gradient=True, source="src/operator/contrib/sync_batch_norm-inl.h:314",
             why="Each sample is added up in float32, and then the samples are.",
             instead=WayRound(WRITE_IT_OUT, _WRITTEN_OUT.format(axes=(0, 2, 3), shape=(1, -1, 1, 1)),
                              "nd.contrib.SyncBatchNorm/ordinary/vector")),
    long_sum("instance-norm-sum", [INSTANCE_NORM],
             "one channel has more than 2^22 values in one sample, or for the gradients of the scales, in the batch",
             lambda c: is_too_long(instance_terms(c), "float32"),
             in_gradient=True, source="src/operator/instance_norm-inl.h:93",
             why="The mean, the variance and the gradients are each added up in one `float`.",
             instead=WayRound("Use `nd.GroupNorm`, with a group for each channel.",
                              "out = nd.GroupNorm(x, gamma, beta, num_groups=len(gamma), eps=0.001)",
                              "nd.InstanceNorm/ordinary/long-last")),
    long_sum("contrast-sum", [CONTRAST], "the image has more than 2^23 elements",
             lambda c: c.x.size > 2**23,
             source="src/operator/image/image_random-inl.h:711", why="The mean grey is added up in one `float`.",
             instead=WayRound("Draw the factor yourself, and blend the image with its mean grey, taken in float64.")),
]  # fmt: skip
