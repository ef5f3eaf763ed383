"""Sums that are kept in float16 or bfloat16, and so stop growing or overflow at sizes that are not large at all."""

from largetensor.libraries.torch.rules.operators import function, functional
from largetensor.libraries.torch.rules.sums import (
    BY_THE_PROCESSOR,
    NATIVE,
    SOFTMAXES,
    TOO_MANY,
    is_too_long,
    long_sum,
    terms,
)
from largetensor.rules.calls import Call
from largetensor.rules.rule import WayRound

_LARGEST_FLOAT16 = 65_504
LOG_SOFTMAX, LOGSUMEXP = SOFTMAXES[1], function("logsumexp(input, dim)", "special.logsumexp", methods=["logsumexp"])
CUMSUM = function("cumsum(input, dim; dtype)", methods=["cumsum", "cumsum_"])
CROSS_ENTROPY = functional("cross_entropy(input, target; reduction='mean')", modules=["CrossEntropyLoss"])
NLL = functional("nll_loss(input, target; reduction='mean')", modules=["NLLLoss"])
LAYER_NORM = functional("layer_norm(input, normalized_shape, weight, bias)", modules=["LayerNorm"])


def dtype_of(c: Call) -> str:
    return c.arguments.get("dtype") or c.x.dtype


def exponentials_overflow(c: Call) -> bool:
    """Along another axis than the last, `log_softmax` keeps its sum in float32."""
    if c.op == CROSS_ENTROPY.name:
        return c.x.dtype == "float16" and c.x.ndim <= 2 and c.x.shape[-1] > _LARGEST_FLOAT16
    is_spared = c.op == LOG_SOFTMAX.name and c.dim % c.x.ndim != c.x.ndim - 1
    return dtype_of(c) == "float16" and not is_spared and terms(c) > _LARGEST_FLOAT16


def has_too_many_targets(c: Call) -> bool:
    is_a_narrow_mean = c.reduction == "mean" and c.x.dtype in ("float16", "bfloat16")
    return is_a_narrow_mean and c.target.dtype in ("int64", "uint8") and c.target.size > _LARGEST_FLOAT16


def has_too_many_rows(c: Call) -> bool:
    learned = [each for each in (c.weight, c.bias) if each and each.wants_gradient]
    return bool(learned) and is_too_long(c.x.size / learned[0].size, c.x.dtype)


def in_float32(example: str, call: str) -> WayRound:
    return WayRound("Cast to float32 first.", f"out = {call}.to(x.dtype)", example)


RULES = [
    long_sum("exponentials-overflow", [LOG_SOFTMAX, LOGSUMEXP, CROSS_ENTROPY],
             "the axis has more than 65,504 elements in float16 (but for `logsumexp`, only the last axis)",
             exponentials_overflow, in_gradient=True, effect="silently gives infinities",
             source=NATIVE + "cpu/LogSoftmaxKernelImpl.h:64",
             why="The sum of the exponentials is stored as a float16 before its logarithm is taken.",
             safe_side="It is right while the exponentials, over the largest of them, add up to less than 65,504. An "
                       "untrained model's do not.",
             instead=in_float32("torch.log_softmax/ordinary/vector/float16", "x.float().log_softmax(0)"),
             tried_on="torch.log_softmax/ordinary/vector/float16"),
    long_sum("targets-total", [CROSS_ENTROPY, NLL],
             "the mean is taken over more than 65,504 targets in float16 or bfloat16", has_too_many_targets,
             in_gradient=True, source=NATIVE + "LossNLL.cpp, nll_loss_out_frame",
             why="The losses and their number are added up in the input's dtype. In float16 the answer is then 0 or "
                 "NaN.",
             safe_side="Targets that are ignored do not count. Losses above 1 overflow a float16 sooner, and a "
                       "bfloat16 is off by a percent or two only now and then.",
             instead=in_float32("torch.nn.functional.cross_entropy/ordinary/long-first/float16",
                                "torch.nn.functional.cross_entropy(x.float(), y)"),
             tried_on="torch.nn.functional.cross_entropy/ordinary/long-first/float16"),
    long_sum("layer-norm-gradient", [LAYER_NORM],
             f"there are more rows than {TOO_MANY}, and the gradient of `weight` or `bias` is wanted",
             has_too_many_rows,
             backward=True, source=NATIVE + "cpu/layer_norm_kernel.cpp, LayerNormBackwardKernelImplInternal",
             why="Each thread adds up its rows' shares of those gradients in the input's dtype.",
             safe_side=BY_THE_PROCESSOR,
             instead=WayRound("Normalize without them, and then scale and shift: those gradients are `torch.sum`s.",
                              "out = torch.nn.functional.layer_norm(x, x.shape[-1:], eps=eps) * weight + bias",
                              "torch.nn.functional.layer_norm/ordinary-shared/long-first/backward-bias/bfloat16"),
             tried_on="torch.nn.functional.layer_norm/ordinary-shared/long-first/backward-bias/bfloat16"),
    long_sum("running-total", [CUMSUM], "the axis has more than 2^22 elements in float16 or bfloat16",
             lambda c: dtype_of(c) in ("float16", "bfloat16") and is_too_long(terms(c), "float32"),
             source=NATIVE + "cpu/ReduceOpsKernel.cpp, cumsum_cpu_kernel",
             why="The running sum is a float32 for these, where for float32 it is a float64.",
             instead=in_float32("torch.cumsum/ordinary/vector/bfloat16", "x.float().cumsum(0)"),
             tried_on="torch.cumsum/ordinary/vector/bfloat16"),
]  # fmt: skip
