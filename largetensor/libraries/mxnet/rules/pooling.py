"""Pooling of images."""

import math

from largetensor.libraries.mxnet.rules.convolution import IN_STRIPS, RANKS, slidings
from largetensor.libraries.mxnet.rules.operators import Operator
from largetensor.libraries.mxnet.rules.usual import ONEDNN_OFF
from largetensor.rules.calls import Call
from largetensor.rules.rule import ERROR, INT, STRAY, VALUE, Rule, WayRound

POOLING = Operator(
    "nd.Pooling(data, kernel=(), pool_type='max', global_pool=False; layout, stride, pad, pooling_convention)",
    "npx.pooling(data, kernel=(), stride, pad, pool_type='max', pooling_convention, global_pool=False)",
    blocks=[f"nn.{kind}Pool{rank}" for kind in ("Max", "Avg", "GlobalMax", "GlobalAvg") for rank in RANKS],
)
ADAPTIVE_POOLING = Operator("nd.contrib.AdaptiveAvgPooling2D(data; output_size=1)")


def pools_by_onednn(c: Call) -> bool:
    return c.onednn and c.x.dtype in ("float32", "bfloat16") and c.pool_type in ("max", "avg") and bool(c.kernel)


def overhangs(c: Call, sides: tuple[int, ...]) -> list[int]:
    """By how much the last window would stop short of the end of each padded side."""
    return [(each.side + 2 * each.pad - each.kernel) % each.stride for each in slidings(c, sides)]


def only_the_gradient_pools_by_onednn(c: Call) -> bool:
    if not (pools_by_onednn(c) and (c.pool_type, c.pooling_convention) == ("avg", "full")) or c.global_pool:
        return False
    sides = c.x.shape[2:]
    pooled = tuple(1 - (each.kernel - each.side - 2 * each.pad) // each.stride for each in slidings(c, sides))
    return any(overhangs(c, sides)) and not any(overhangs(c, pooled))


def has_a_long_side(c: Call) -> bool:
    return c.x.longest >= INT - 1


def adaptive_sides(c: Call) -> list[tuple[int, int]]:
    """The input's and the output's height, and their widths."""
    wanted = tuple(c.output_size) if isinstance(c.output_size, list | tuple) else (c.output_size,)
    return list(zip(c.x.shape[2:], (wanted[0], wanted[-1]) if wanted else (1, 1), strict=True))


def adapts_by_onednn(c: Call) -> bool:
    return c.onednn and c.x.dtype in ("float32", "bfloat16") and all(side % out == 0 for side, out in adaptive_sides(c))


def adapts_far(c: Call) -> bool:
    """The first image of a batch needs no stride, but every image has its offsets in the output."""
    images, channels = c.x.shape[:2]
    outputs = channels * math.prod(out for _, out in adaptive_sides(c))
    return (images > 1 and c.x.after(0) >= INT) or outputs > INT


RULES = [
    Rule("pooling-dimension", [POOLING], "an axis has 2^31 - 1 elements or more",
         has_a_long_side,
         kinds=ERROR, says=("dshape[i] < (2147483647)",), source="src/operator/nn/pooling.cc:124",
         why="Shape inference refuses any dimension of 2^31 or more.",
         instead=WayRound("Pool parts of the long axis, and join the results.",
                          "cuts = [x.shape[2] * n // 16 for n in range(17)]\n"
                          "parts = (nd.slice_axis(x, 2, a, b) for a, b in zip(cuts, cuts[1:]))\n"
                          "out = nd.concat(*[nd.Pooling(part, pool_type='max', global_pool=True) for part in parts], "
                          "dim=2)\n"
                          "out = nd.max(out, axis=2, keepdims=True)",
                          "nd.Pooling/max-global/row")),
    Rule("pool-position", [POOLING],
         "one channel of one image has more than 2^31 pixels, unless oneDNN takes the call (`max` or `avg`)",
         lambda c: c.x.after(1) > INT and not (pools_by_onednn(c) or has_a_long_side(c)),
         kinds=STRAY, in_gradient=True, source="src/operator/nn/pool.h:512",
         why="A pixel's position in its image, `h * width + w`, is an `int` in each kind of pooling.",
         instead=WayRound(IN_STRIPS,
                          "out = nd.empty((1, 1, x.shape[2] // 2, x.shape[3] // 2))\n"
                          "cuts = [out.shape[2] * n // 16 for n in range(17)]\n"
                          "for a, b in zip(cuts, cuts[1:]):\n"
                          "    strip = nd.slice_axis(x, 2, 2 * a, 2 * b)\n"
                          "    out[:, :, a:b] = nd.Pooling(strip, pool_type='max', kernel=(2, 2), stride=(2, 2))",
                          "nd.Pooling/max/square/native")),
    Rule("pool-edge-gradient", [POOLING],
         "an average with `pooling_convention='full'` has windows that hang over the edge of the image, but would not "
         "hang over that of its output, with oneDNN on",
         lambda c: only_the_gradient_pools_by_onednn(c) and c.arguments.get("count_include_pad") in (None, True),
         kinds=VALUE, backward=True, at_any_size=True, source="src/operator/nn/pooling.cc:321",
         why="oneDNN counts an overhang as padding, so such a call is kept from it. The backward pass decides that by "
             "the shape of the head gradient, not by that of the input.",
         safe_side="Only the pixels under the last windows are wrong.", instead=ONEDNN_OFF),
    Rule("adaptive-window", [ADAPTIVE_POOLING],
         "the input's height times the output's, or the same of their widths, is more than 2^24, unless oneDNN takes "
         "the call (float32, with output sides that divide the input's)",
         lambda c: max(side * out for side, out in adaptive_sides(c)) > 2**24 and not adapts_by_onednn(c),
         kinds=STRAY, in_gradient=True, source="src/operator/contrib/adaptive_avg_pooling.cc:32",
         why="A window's ends are worked out from that product in `float`, so a window may gain or lose a row.",
         safe_side="It is right where the products happen to be exact in float32, as for powers of two.",
         instead=WayRound("Where the output's sides divide the input's, use `nd.Pooling`.",
                          "out = nd.Pooling(x, kernel=(2, 1), stride=(2, 1), pool_type='avg')",
                          "nd.contrib.AdaptiveAvgPooling2D/coordinates/tall/native")),
    Rule("adaptive-stride", [ADAPTIVE_POOLING],
         "each of several images has 2^31 elements or more, or one gives more outputs than that, unless oneDNN takes "
         "the call (float32, with output sides that divide the input's)",
         lambda c: adapts_far(c) and not adapts_by_onednn(c),
         kinds=STRAY, source="src/operator/contrib/adaptive_avg_pooling-inl.h:142",
         why="The stride from one image to the next is an `int`, and so is an offset in an image's output.",
         instead=WayRound("Pool parts of the channels, and join them.",
                          "cuts = [x.shape[1] * n // 16 for n in range(17)]\n"
                          "parts = (nd.slice_axis(x, 1, a, b) for a, b in zip(cuts, cuts[1:]))\n"
                          "out = nd.concat(*[nd.contrib.AdaptiveAvgPooling2D(part, output_size=(2, 2)) "
                          "for part in parts], dim=1)",
                          "nd.contrib.AdaptiveAvgPooling2D/channels/vector/native")),
]  # fmt: skip
