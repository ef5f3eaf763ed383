"""Long sums, which stop growing in a narrow accumulator."""

import math

from largetensor.rules.calls import Call
from largetensor.rules.operators import Operator
from largetensor.rules.rule import IMPRECISE, INT, ONEDNN_OFF, UINT, Rule

SUM = Operator("nd.sum(data, axis, keepdims=False, exclude=False)", "NDArray.sum", "nd.sum_axis", "nd.sparse.sum")
MEAN = Operator("nd.mean(data, axis, keepdims=False, exclude=False)", "NDArray.mean", "nd.sparse.mean")
NP_SUM = Operator("np.sum(a, axis, dtype; initial, exclude=False)", "np.ndarray.sum", "npi.sum")
NP_MEAN = Operator("np.mean(a, axis, dtype; initial, exclude=False)", "np.ndarray.mean", "npi.mean")


def reduced_axes(c: Call) -> list[int]:
    every = range(c.x.ndim)
    if c.axis is None or (c.axis == () and c.op.startswith("nd.")):
        return list(every)
    named = {axis % c.x.ndim for axis in (c.axis if isinstance(c.axis, list | tuple) else [c.axis])}
    return [axis for axis in every if (axis in named) != bool(c.exclude)]


def terms(c: Call) -> int:
    return math.prod(c.x.shape[axis] for axis in reduced_axes(c))


def reduces_by_onednn(c: Call) -> bool:
    """`SupportDNNLReduceImpl`, which reads the input's size as an `int`, and so leaves some large inputs alone."""
    axes = reduced_axes(c)
    is_trailing = axes == list(range(c.x.ndim - len(axes), c.x.ndim))
    has_no_unit_axis = c.axis is None or all(c.x.shape[axis] > 1 for axis in axes)
    is_float32 = c.x.dtype == "float32" and c.arguments.get("dtype") in (None, "float32")
    return c.onednn and is_float32 and is_trailing and has_no_unit_axis and 1 < c.x.size % UINT < INT


RULES = [
    Rule("onednn-sum", [SUM, MEAN, NP_SUM, NP_MEAN],
         "more than 2^27 float32 values along the last axes go into one result, with oneDNN on",
         lambda c: reduces_by_onednn(c) and terms(c) > 2**27,
         kinds=IMPRECISE, source="src/operator/nn/dnnl/dnnl_reduce.cc:86",
         why="oneDNN adds in float32, and a lane's sum stops growing at 2^24 times its terms.",
         safe_side="How far off it is depends on the values, and on the width of the processor's vectors.",
         instead=ONEDNN_OFF),
]  # fmt: skip
