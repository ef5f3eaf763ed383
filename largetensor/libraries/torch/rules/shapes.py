"""Lengths and positions that do not fit the type that holds them, and layouts that a kernel does not expect."""

from typing import Any

from largetensor.libraries.torch.rules.operators import function, functional
from largetensor.libraries.torch.rules.sums import AVERAGE_POOLS, GROUP_NORM, NATIVE, terms
from largetensor.rules.calls import Call
from largetensor.rules.rule import CRASH, ERROR, INT, SHAPE, STRAY, VALUE, Rule, WayRound

MAX_POOLS = [
    functional(f"max_pool{n}d(input, kernel_size, stride, padding=0)", f"max_pool{n}d",
               f"nn.functional.max_pool{n}d_with_indices", modules=[f"MaxPool{n}d"])
    for n in (1, 2, 3)
]  # fmt: skip
ADAPTIVE_POOLS = [
    functional(f"adaptive_avg_pool{n}d(input, output_size)", modules=[f"AdaptiveAvgPool{n}d"]) for n in (1, 2)
]
KRON = function("kron(input, other)", methods=["kron"])
INTERPOLATE = functional("interpolate(input, size, scale_factor, mode='nearest')", modules=["Upsample"])
QUANTILES = [function(f"{name}(input, q, dim)", methods=[name]) for name in ("quantile", "nanquantile")]
MULTINOMIAL = function("multinomial(input, num_samples)", methods=["multinomial"])


def for_each_side(value: Any, rank: int) -> tuple:
    values = tuple(value) if isinstance(value, list | tuple) else (value,)
    return values * rank if len(values) == 1 else values


def longest_pooled_side(c: Call) -> int:
    rank = int(c.op[-2])
    given = (for_each_side(each, rank) for each in (c.kernel_size, c.stride or c.kernel_size, c.padding))
    sides = zip(c.x.shape[-rank:], *given, strict=True)
    return max((side + 2 * padding - kernel) // stride + 1 for side, kernel, stride, padding in sides)


def has_too_long_a_side(c: Call) -> bool:
    sides = c.x.shape[2:]
    if c.mode.startswith("nearest"):
        scaled = (side * factor for side, factor in zip(sides, for_each_side(c.scale_factor, len(sides)), strict=True))
        return max(*sides, *(for_each_side(c.size, len(sides)) if c.size else scaled)) > 2**24
    return c.mode != "area" and c.x.dtype != "float64" and max(sides) > 2**17


RULES = [
    Rule("resize-position", [INTERPOLATE],
         "a side has more than 2^24 elements, or for a mode that blends, more than 2^17 and is not in float64",
         has_too_long_a_side, kinds=VALUE, in_gradient=True, source="aten/src/ATen/native/UpSample.h:292",
         why="Where an element comes from is worked out in float32. Past 2^17 that is a hundredth of an element off, "
             "and past 2^24 a whole one.",
         safe_side="A scale that is a power of two is exact up to 2^23 elements, and a side that stays as it is "
                   "always.",
         instead=WayRound("For a whole factor, expand and flatten. Otherwise resize in parts.",
                          "out = x[..., None].expand(*x.shape, 2).flatten(-2)",
                          "torch.nn.functional.interpolate/nearest-1d/vector"),
         tried_on="torch.nn.functional.interpolate/nearest-1d/vector"),
    Rule("quantile-length", QUANTILES, "the axis has more than 2^24 elements",
         lambda c: terms(c) > 2**24,
         kinds=ERROR, says=("input tensor is too large",), source=NATIVE + "Sorting.cpp, quantile_compute",
         why="The rank is worked out in the input's dtype, so a longer axis is refused.",
         instead=WayRound("Use `torch.kthvalue`, and work the rank out in Python.",
                          "rank, weight = divmod(0.3 * (len(x) - 1), 1)\n"
                          "out = torch.lerp(*(x.kthvalue(int(rank) + k).values for k in (1, 2)), weight)",
                          "torch.quantile/vector"), tried_on="torch.quantile/vector"),
    Rule("category-count", [MULTINOMIAL], "there are more than 2^24 categories",
         lambda c: c.x.shape[-1] > 2**24,
         kinds=ERROR, says=("number of categories cannot exceed",),
         source=NATIVE + "Distributions.cpp, multinomial_out",
         why="A float32 does not hold a larger category, so they are refused.",
         instead=WayRound("For one draw, divide the weights by exponential draws and take the largest.",
                          "out = (x / torch.empty_like(x).exponential_()).argmax(-1, keepdim=True)",
                          "torch.multinomial/long-last")),
    Rule("pool-length", [*MAX_POOLS, *AVERAGE_POOLS], "a side of the output has more than 2^31 elements",
         lambda c: longest_pooled_side(c) > INT,
         kinds=ERROR + SHAPE, says=("Invalid computed output size", "Output size is too small"),
         source="aten/src/ATen/div_rtn.h:7",
         why="The output's length goes through an `int`. From 2^32 on it is positive again, and the output is cut "
             "short.",
         instead=WayRound("If the windows do not overlap, give each its own row and reduce that.",
                          "out = x.unflatten(-1, (-1, 2)).amax(-1)", "torch.nn.functional.max_pool1d/vector"),
         tried_on="torch.nn.functional.max_pool1d/vector"),
    Rule("adaptive-side", ADAPTIVE_POOLS, "a side of the output has 2^31 elements or more",
         lambda c: max(side or 0 for side in for_each_side(c.output_size, 1)) >= INT,
         kinds=STRAY, undefined=True, in_gradient=True,
         source=NATIVE + "cpu/AdaptiveAvgPoolKernel.cpp, cpu_adaptive_avg_pool",
         why="The wrong values begin where that length, taken as an `int`, would put them.",
         safe_side="It reads outside the input, so what happens depends on what lies there.",
         instead=WayRound("If the windows are all alike, give each its own row and take its mean.",
                          "out = x.unflatten(-1, (-1, 2)).mean(-1)", "torch.nn.functional.adaptive_avg_pool1d/vector"),
         tried_on="torch.nn.functional.adaptive_avg_pool1d/vector"),
    Rule("group-norm-gradient", [GROUP_NORM],
         "the channels are last, and the gradient of `weight` or `bias` is wanted without the input's",
         lambda c: c.x.storage == "channels_last" and not c.x.wants_gradient,
         kinds=CRASH, backward=True, at_any_size=True,
         source=NATIVE + "cpu/group_norm_kernel.cpp, GroupNormBackwardKernelImplChannelsLastInternal",
         why="That kernel writes the input's gradient whether or not there is one.",
         instead=WayRound("Make the input contiguous first.",
                          "out = torch.nn.functional.group_norm(x.permute(0, 3, 1, 2).contiguous(), 2, y, z, eps)",
                          "torch.nn.functional.group_norm/batch-channels-last/vector/backward-y")),
    Rule("kron-layout", [KRON], "an input is not contiguous",
         lambda c: any(each.storage != "default" for each in c.inputs),
         kinds=ERROR, says=("view size is not compatible",), at_any_size=True,
         source=NATIVE + "LinearAlgebra.cpp, KronImpl",
         why="The product takes its inputs' order in memory, and is then viewed as if it were contiguous.",
         safe_side="It is right unless just one of the inputs has its axes in another order.",
         instead=WayRound("Make both inputs contiguous first.", "out = torch.kron(x.permute(1, 0).contiguous(), y)",
                          "torch.kron/transposed/square")),
]  # fmt: skip
