"""Formulas that are wrong in themselves, or that lose a position in float32."""

import math

from largetensor.libraries.mxnet.rules.images import CV_RESIZE, FLIPS, RESIZE
from largetensor.libraries.mxnet.rules.operators import Operator
from largetensor.libraries.mxnet.rules.precision import ADAPTIVE_POOLING, adaptive_sides
from largetensor.rules.calls import Call
from largetensor.rules.rule import INT, STRAY, VALUE, Rule, WayRound

INTERP = Operator("np.interp(x, xp, fp)")
#: OpenCV's numbers for linear, cubic and Lanczos interpolation.
BETWEEN_PIXELS = (1, 2, 4)


def adapts_by_onednn(c: Call) -> bool:
    return c.onednn and c.x.dtype in ("float32", "bfloat16") and all(side % out == 0 for side, out in adaptive_sides(c))


def adapts_far(c: Call) -> bool:
    """The first image of a batch needs no stride, but every image has its offsets in the output."""
    images, channels = c.x.shape[:2]
    outputs = channels * math.prod(out for _, out in adaptive_sides(c))
    return (images > 1 and c.x.after(0) >= INT) or outputs > INT


RULES = [
    Rule("interp-gradient", [INTERP], "its gradient is wanted",
         lambda c: True,
         kinds=VALUE, backward=True, at_any_size=True, source="src/operator/numpy/np_interp_op.cc:81",
         effect="silently gives zeros", why="The operator is registered with a gradient of zero for every input.",
         safe_side="The gradient of `x` is right where the curve is flat.",
         instead=WayRound("Write the curve as a sum of clipped ramps, one for each stretch between two points.",
                          "out = z[0] + sum((z[n + 1] - z[n]) * np.clip((x - y[n]) / (y[n + 1] - y[n]), 0, 1) "
                          "for n in range(len(y) - 1))\nout = out.astype('float64')",
                          "np.interp/slope/vector/backward")),
    Rule("flip-chance", [each for each in FLIPS if "random" in each.name], "`p` is a chance, from 0 to 1",
         lambda c: 0 <= c.p <= 1,
         kinds=VALUE, at_any_size=True, source="src/operator/image/image_random-inl.h:616",
         effect="silently flips with another chance: 50% for `p=0`, 69% for `p=0.5` and 84% for `p=1`",
         why="`p` is compared with a draw from a normal distribution, not from a uniform one.",
         safe_side="The two chances agree at `p=0.78`, and any one call may do what was meant.",
         instead=WayRound("Draw the chance yourself, and use `nd.flip`.",
                          "out = nd.flip(x, axis=1) if nd.random.uniform().asscalar() <= p else x",
                          "nd.image.random_flip_left_right/certain/square")),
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
    Rule("resize-coordinate", [RESIZE, CV_RESIZE],
         "a side of the image has more than 2^22 pixels, and `interp` is linear (the default), cubic or Lanczos",
         lambda c: c.interp in BETWEEN_PIXELS and max(c.x.shape[-3:-1]) > 2**22,
         kinds=VALUE, source="src/operator/image/resize-inl.h:145",
         why="OpenCV holds the place that a pixel comes from in a `float`, which has no quarters past 2^22.",
         safe_side="It is right where those places happen to be exact in float32, as on a side that keeps its length.",
         instead=WayRound("Resize strips that overlap by a few pixels, and join them.")),
]  # fmt: skip
