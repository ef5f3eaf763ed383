"""Means in float16, whose count of terms does not fit that dtype."""

import math

from largetensor.rules.calls import Call
from largetensor.rules.faults.layers import LAYER_NORM
from largetensor.rules.faults.precision import MEAN, NP_MEAN, terms
from largetensor.rules.faults.precision_layers import is_along_the_last
from largetensor.rules.faults.reduction import AVERAGE, SPREADS
from largetensor.rules.operators import Operator
from largetensor.rules.rule import IMPRECISE, VALUE, Rule, WayRound

MOMENTS = Operator("nd.moments(data, axes)")
GROUP_NORM = Operator("nd.GroupNorm(data, gamma, beta, num_groups=1)", "npx.group_norm", blocks=["nn.GroupNorm"])

LARGEST = 65_504


def divides_in_float16(c: Call) -> bool:
    """`np.mean` answers in float32 unless it is told otherwise, but its gradient has the input's dtype."""
    answer = c.arguments.get("dtype") or ("float32" if c.op == NP_MEAN.name else c.x.dtype)
    return answer == "float16" or (c.x.dtype == "float16" and c.wants_gradient)


def averaged(c: Call) -> int:
    if c.op != MOMENTS.name:
        return terms(c)
    return math.prod(c.x.shape[axis] for axis in c.axes) if c.axes else c.x.size


def normalized(c: Call) -> int:
    """The forward pass of `LayerNorm` has a kernel of its own for the last axis, which works in float32."""
    if c.op == GROUP_NORM.name:
        return c.x.after(0) // c.num_groups
    return c.x.shape[c.axis] if c.wants_gradient or not is_along_the_last(c) else 0


WHY = (
    "The sum and the count of its terms are both rounded to float16 before they are divided, and such a count is "
    "infinite there. A sum past 65,504 overflows with fewer terms too, which the call does not show."
)
UNLESS_ZERO = "It is right where the answer is 0."

RULES = [
    Rule("float16-count", [MEAN, NP_MEAN, AVERAGE, *SPREADS, MOMENTS],
         "more than 65,504 values go into one mean or variance in float16",
         lambda c: divides_in_float16(c) and averaged(c) > LARGEST,
         kinds=IMPRECISE + VALUE, effect="silently gives NaN or 0", in_gradient=True,
         source="src/operator/tensor/broadcast_reduce_op.h:711", why=WHY, safe_side=UNLESS_ZERO,
         instead=WayRound("Cast to float32 first.", "out = nd.mean(x.astype('float32'), axis=0).astype('float16')",
                          "nd.mean/ordinary/vector/float16")),
    Rule("float16-norm-count", [GROUP_NORM, LAYER_NORM],
         "more than 65,504 float16 values are normalized together (but for the forward pass of `LayerNorm` along the "
         "last axis)",
         lambda c: c.x.dtype == "float16" and normalized(c) > LARGEST,
         kinds=IMPRECISE + VALUE, in_gradient=True, effect="silently gives NaN, or takes the means for 0",
         source="src/operator/nn/group_norm-inl.h:141", why=f"{WHY} `layer_norm.cc:278` does the same.",
         safe_side="A gradient is nearly right if the means in it are near 0.",
         instead=WayRound("Cast to float32 first.",
                          "wide = [each.astype('float32') for each in (x, gamma, beta)]\n"
                          "out = nd.GroupNorm(*wide, num_groups=2).astype('float16')",
                          "nd.GroupNorm/ordinary/long-last/float16")),
]  # fmt: skip
