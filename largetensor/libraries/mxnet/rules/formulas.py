"""Formulas that are wrong in themselves, or that lose a position in float32."""

from largetensor.libraries.mxnet.rules.images import CV_RESIZE, FLIPS, RESIZE
from largetensor.libraries.mxnet.rules.operators import Operator
from largetensor.rules.rule import VALUE, Rule, WayRound

INTERP = Operator("np.interp(x, xp, fp)")
#: OpenCV's numbers for linear, cubic and Lanczos interpolation.
BETWEEN_PIXELS = (1, 2, 4)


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
    Rule("resize-coordinate", [RESIZE, CV_RESIZE],
         "a side of the image has more than 2^22 pixels, and `interp` is linear (the default), cubic or Lanczos",
         lambda c: c.interp in BETWEEN_PIXELS and max(c.x.shape[-3:-1]) > 2**22,
         kinds=VALUE, source="src/operator/image/resize-inl.h:145",
         why="OpenCV holds the place that a pixel comes from in a `float`, which has no quarters past 2^22.",
         safe_side="It is right where those places happen to be exact in float32, as on a side that keeps its length.",
         instead=WayRound("Resize strips that overlap by a few pixels, and join them.")),
]  # fmt: skip
