"""Long sums that are the answer, or nearly: reductions, norms, running sums, counts and pooling."""

import math
from typing import Any

from largetensor.libraries.mxnet.rules.operators import Operator
from largetensor.libraries.mxnet.rules.optimizers import LAMB, LANS
from largetensor.libraries.mxnet.rules.pooling import ADAPTIVE_POOLING, POOLING, adaptive_sides
from largetensor.libraries.mxnet.rules.sums import (
    BY_THE_PROCESSOR,
    LANES,
    TOO_MANY,
    in_float64,
    is_too_long,
    long_sum,
    widened,
)
from largetensor.libraries.mxnet.rules.usual import ONEDNN_OFF
from largetensor.rules.calls import Call, Input
from largetensor.rules.operators import Arguments
from largetensor.rules.rule import INT, UINT, WayRound

SUM = Operator("nd.sum(data, axis, keepdims=False, exclude=False)", "NDArray.sum", "nd.sum_axis", "nd.sparse.sum")
MEAN = Operator("nd.mean(data, axis, keepdims=False, exclude=False)", "NDArray.mean", "nd.sparse.mean")
NP_SUM = Operator("np.sum(a, axis, dtype; initial)", "np.ndarray.sum", "npi.sum")
NP_MEAN = Operator("np.mean(a, axis, dtype; initial)", "np.ndarray.mean", "npi.mean")
_LOSSES = ("L1", "L2", "Huber", "Hinge", "SquaredHinge", "Logistic", "KLDiv", "SigmoidBinaryCrossEntropy")
#: These end in `np.mean` over all axes but the first.
LOSS = Operator("Loss(pred, label; axis=0, exclude=True)", blocks=[f"loss.{name}Loss" for name in _LOSSES])
NORM = Operator("nd.norm(data, ord=2, axis)", "NDArray.norm", "nd.sparse.norm", "npx.norm")
NP_NORM = Operator("np.linalg.norm(x, ord, axis)")
CUMSUM = Operator("np.cumsum(a, axis, dtype)", "np.ndarray.cumsum", "nd.cumsum")
TRACE = Operator("np.trace(a, offset=0, axis1=0, axis2=1)")
BINCOUNT = Operator("np.bincount(x, weights)")
SUM_OF_SQUARES = Operator("nd.multi_sum_sq(*data)")


@NP_NORM.spelt("np.linalg.matrix_norm")
def _matrix_norm(x: Input, ord: Any = "fro", axis: Any = (-2, -1), keepdims: bool = False) -> Arguments:
    return {"x": x, "ord": ord, "axis": axis}


def reduced_axes(c: Call) -> list[int]:
    every = range(c.x.ndim)
    if c.axis is None or (c.axis == () and c.op.startswith("nd.")):
        return list(every)
    named = {axis % c.x.ndim for axis in (c.axis if isinstance(c.axis, list | tuple) else [c.axis])}
    return [axis for axis in every if (axis in named) != bool(c.arguments.get("exclude"))]


def terms(c: Call) -> int:
    return math.prod(c.x.shape[axis] for axis in reduced_axes(c))


def reduces_by_onednn(c: Call) -> bool:
    """`SupportDNNLReduceImpl`, which reads the input's size as an `int`, and so leaves some large inputs alone."""
    axes = reduced_axes(c)
    is_trailing = axes == list(range(c.x.ndim - len(axes), c.x.ndim))
    has_no_unit_axis = c.axis is None or all(c.x.shape[axis] > 1 for axis in axes)
    dtypes = {c.x.dtype, c.arguments.get("dtype") or c.x.dtype}
    is_plain = dtypes <= {"float32", "bfloat16"} and c.x.storage == "default" and c.arguments.get("initial") is None
    return c.onednn and is_plain and is_trailing and has_no_unit_axis and 1 < c.x.size % UINT < INT


def adds_squares_plainly(c: Call) -> bool:
    """The other norms compensate, or add up in a wider type."""
    if c.op == NORM.name:
        return c.ord == 2 and c.x.storage == "default"
    if c.axis is None:
        return c.ord is None or (c.ord in ("fro", "f") and c.x.ndim == 2)
    return len(reduced_axes(c)) == 2 and c.ord in (None, "fro", "f")


def runs_too_far(c: Call) -> bool:
    """The backward pass adds up in the input's dtype, whatever the output's."""
    dtypes = [c.dtype or c.x.dtype, *([c.x.dtype] if c.wants_gradient else [])]
    return any(is_too_long(terms(c), dtype) for dtype in dtypes)


def diagonal(c: Call) -> int:
    return min(c.x.shape[c.axis1] + min(c.offset, 0), c.x.shape[c.axis2] - max(c.offset, 0))


def window(c: Call) -> int:
    channels = c.x.shape[-1 if (c.layout or "").endswith("C") else 1]
    return c.x.after(0) // channels if c.global_pool else math.prod(c.kernel)


RULES = [
    long_sum("onednn-sum", [SUM, MEAN, NP_SUM, NP_MEAN, LOSS],
             "more than 2^25 float32 values along the last axes go into one result, with oneDNN on",
             lambda c: reduces_by_onednn(c) and is_too_long(terms(c), "float32", LANES),
             source="src/operator/nn/dnnl/dnnl_reduce.cc:86", safe_side=BY_THE_PROCESSOR,
             why="oneDNN adds in float32, and a lane's sum stops growing at 2^24 times its terms.",
             instead=ONEDNN_OFF, tried_on="nd.mean/ordinary/vector"),
    long_sum("norm-sum", [NORM, NP_NORM],
             f"a Euclidean norm is taken of {TOO_MANY} (for `np.linalg.norm`, of a whole array or of matrices)",
             lambda c: adds_squares_plainly(c) and is_too_long(terms(c), c.x.dtype),
             in_gradient=True, source="src/operator/mshadow_op.h:1701", safe_side=BY_THE_PROCESSOR,
             why="The squares are added up in the input's dtype, with no compensation.",
             instead=WayRound("Flatten the input, and use `np.linalg.norm` with `axis=0`, which adds in a wider type.",
                              "flat = x.as_np_ndarray().reshape(-1)\n"
                              "out = np.linalg.norm(flat, axis=0, keepdims=True).as_nd_ndarray()",
                              "nd.norm/ordinary/vector")),
    long_sum("running-sum", [CUMSUM], f"the axis has {TOO_MANY}", runs_too_far,
             in_gradient=True, source="src/operator/numpy/np_cumsum-inl.h:89",
             why="Each sum is the one before it plus a term, in the output's dtype. Line 154 does so for the gradient.",
             instead=in_float64("np.cumsum/ordinary/vector", "np.cumsum({x})")),
    long_sum("trace-sum", [TRACE], f"the diagonal has {TOO_MANY}",
             lambda c: is_too_long(diagonal(c), c.x.dtype),
             source="src/operator/numpy/np_trace_op-inl.h:89", why="The diagonal is added up in the output itself.",
             instead=WayRound("Use `np.sum` of `np.diagonal`.")),
    long_sum("bin-sum", [BINCOUNT], f"the weights are {TOO_MANY}",
             lambda c: is_too_long(c.weights.size, c.weights.dtype) if c.weights else False,
             source="src/operator/numpy/np_bincount_op.cc:52", why="Each weight is added to its bin in its own dtype.",
             safe_side="It depends on the values, and is right if no one bin gets that many of the weights.",
             instead=in_float64("np.bincount/ordinary-weights/vector", "np.bincount(x, weights={weights})",
                                "Cast the weights to float64.")),
    long_sum("squares-sum", [SUM_OF_SQUARES, *LAMB, *LANS], "an input has more than 2^22 elements, in any dtype",
             lambda c: is_too_long(max(each.size for each in c.inputs), "float32"),
             source="src/operator/contrib/multi_sum_sq.cc:85",
             why="The squares are added up in one `float`. LAMB and LANS scale their steps by such sums.",
             instead=WayRound("Add the squares up with `nd.nansum`, which compensates. For LAMB, use "
                              "`nd.lamb_update_phase1` and `nd.lamb_update_phase2`, and give them the norms.",
                              "out = nd.nansum(x * x)", "nd.multi_sum_sq/ordinary/vector")),
    long_sum("pooling-sum", [POOLING], "a window of `avg`, `sum` or `lp` pooling has more than 2^22 pixels",
             lambda c: c.pool_type != "max" and is_too_long(window(c), widened(c.x.dtype)),
             source="src/operator/nn/pool.h:512",
             why="A window is added up in one `float`, by oneDNN too. For global pooling, the window is the image.",
             instead=in_float64("nd.Pooling/ordinary-avg-global/row",
                                "nd.Pooling({x}, pool_type='avg', global_pool=True)",
                                "Cast to float64 first, or pool in two steps with smaller windows.")),
    long_sum("adaptive-sum", [ADAPTIVE_POOLING], f"one pixel of the output is the mean of {TOO_MANY}",
             lambda c: is_too_long(math.prod(-(-side // out) for side, out in adaptive_sides(c)), c.x.dtype),
             source="src/operator/contrib/adaptive_avg_pooling.cc:81",
             why="A window is added up in the input's dtype, by oneDNN too.",
             instead=in_float64("nd.contrib.AdaptiveAvgPooling2D/ordinary/square",
                                "nd.contrib.AdaptiveAvgPooling2D({x}, output_size=(1, 1))")),
]  # fmt: skip
