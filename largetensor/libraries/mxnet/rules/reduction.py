"""Reductions and orderings."""

import math

from largetensor.libraries.mxnet.rules.operators import Operator
from largetensor.libraries.mxnet.rules.precision import BINCOUNT, NP_MEAN
from largetensor.rules.calls import Call
from largetensor.rules.rule import DTYPE, ERROR, INT, STRAY, VALUE, Rule, WayRound

ARG_EXTREMES = [
    Operator("nd.argmax(data, axis)", "NDArray.argmax"),
    Operator("nd.argmin(data, axis)", "NDArray.argmin"),
    Operator("nd.argmax_channel(data; axis=1)", "NDArray.argmax_channel"),
]
AVERAGE = Operator("np.average(a, axis, weights)")
MOMENTS = Operator("nd.moments(data, axes)")
SPREADS = [Operator(f"np.{name}(a, axis, dtype)", f"np.ndarray.{name}") for name in ("var", "std")]
TOPK = Operator("nd.topk(data, axis=-1, k=1)", "NDArray.topk", "npx.topk")
UNIQUE = Operator("np.unique(ar)")
PERCENTILE = Operator("np.percentile(a, q, axis)", "np.quantile", "np.median(a, axis)")
PERCENTILE.spelt("_npi_percentile")(lambda a, *q, axis=None, **rest: {"a": a, "axis": axis})

_MOST_COUNTED = {"int8": 2**7 - 1, "uint8": 2**8 - 1, "int32": INT - 1}


def length(c: Call) -> int:
    """Of the axis or axes, or with none, of the whole input."""
    axes = c.axis if isinstance(c.axis, list | tuple) else [c.axis]
    return c.x.size if c.axis is None else math.prod(c.x.shape[axis] for axis in axes)


RULES = [
    Rule("arg-index", ARG_EXTREMES, "the axis has more than 2^31 elements",
         lambda c: length(c) > INT,
         kinds=VALUE, source="3rdparty/mshadow/mshadow/extension/reduce_with_axis.h:137",
         why="The position that was found is cast to `int`.",
         safe_side="It is right if the extreme lies before position 2^31.",
         instead=WayRound("Use `np.argmax` or `np.argmin`, which answer in int64.",
                          "out = np.argmax(x.as_np_ndarray(), axis=0, keepdims=True).astype('float32')",
                          "nd.argmax/vector")),
    Rule("bin-count", [BINCOUNT],
         "there are no weights, and the input has 2^31 elements or more in int32, 256 in uint8, or 128 in int8",
         lambda c: c.weights is None and c.x.size > _MOST_COUNTED.get(c.x.dtype, math.inf),
         kinds=VALUE, source="src/operator/numpy/np_bincount_op-inl.h:66",
         why="The counts are kept in the input's dtype, and wrap.",
         safe_side="It is right if no one value occurs that often.",
         instead=WayRound("Cast the input to int64. If that does not fit, do so in parts, and add the counts up."),
         tried_on="np.bincount/two-bins/vector"),
    Rule("average-head", [AVERAGE], "no weights are given",
         lambda c: c.weights is None,
         kinds=ERROR, says=("the operator wrote to one of its inputs",), backward=True, at_any_size=True,
         effect="silently changes the head gradient that it is given",
         source="src/operator/numpy/np_broadcast_reduce_op.h:1091",
         why="The backward pass divides the caller's head gradient in place.",
         instead=WayRound("Use `np.mean`.", "out = np.mean(x, axis=1)", "np.average/square/backward")),
    Rule("mean-dtype", [NP_MEAN], "the input is float64, and no `dtype` is given",
         lambda c: c.x.dtype == "float64" and c.dtype is None,
         kinds=DTYPE, at_any_size=True, source="src/api/operator/numpy/np_broadcast_reduce_op_value.cc:125",
         why="With no `dtype` given, the answer has the default dtype, not the input's.",
         safe_side="It is right if the default dtype has been set to float64.",
         instead=WayRound("Give the dtype.", "out = np.mean(x, axis=1, dtype='float64')", "np.mean/square/float64")),
    Rule("spread-gradient", SPREADS, "its gradient is wanted",
         lambda c: True,
         kinds=VALUE, backward=True, at_any_size=True, source="src/operator/numpy/np_moments_op.cc:95",
         effect="silently gives zeros", why="Both operators are registered with a gradient of zero.",
         instead=WayRound("Write it out: `np.mean((x - np.mean(x)) ** 2)`, and for `np.std` its square root.")),
    Rule("moments-gradient", [MOMENTS], "its gradient is wanted, and the input has more than 2^31 elements",
         lambda c: c.x.size > INT,
         kinds=STRAY, backward=True, source="src/operator/nn/moments-inl.h:182",
         why="The kernel for the gradient of the variance takes its index as an `int`.",
         instead=WayRound("Cut the input along an axis that is not reduced, into parts of under 2^31 elements."),
         tried_on="nd.moments/square/backward"),
    Rule("percentile-gradient", [PERCENTILE], "its gradient is wanted",
         lambda c: True,
         kinds=VALUE, backward=True, at_any_size=True, source="src/operator/numpy/np_percentile_op.cc:108",
         effect="silently gives zeros", why="The operator is registered with a gradient of zero.",
         instead=WayRound("Pick the elements with `np.take`, at the positions that `np.argsort` gives.")),
    Rule("topk-count", [TOPK], "`k` is 2^31 or more",
         lambda c: c.k >= INT,
         kinds=ERROR, says=("Invalid Parameter format for k", "value_.v_int64 <= std"),
         source="src/operator/tensor/ordering_op-inl.h:58", why="The parameter `k` is an `int`.",
         instead=WayRound("Sort the whole axis with `nd.sort` or `nd.argsort`, and slice the result.",
                          "out = nd.argsort(x, is_ascend=False, dtype='int64')[:k]", "nd.topk/count/vector")),
    Rule("unique-refusal", [UNIQUE], "the input has 2^31 - 1 elements or more",
         lambda c: c.x.size >= INT - 1,
         kinds=ERROR, says=("inputs[0].shape().Size() < (2147483647)",),
         source="src/operator/numpy/np_unique_op.cc:356", why="The operator refuses an input of 2^31 elements or more.",
         instead=WayRound("Find the unique values of each part, and then of those together.",
                          "cuts = [len(x) * n // 64 for n in range(65)]\n"
                          "out = np.unique(np.concatenate([np.unique(x[a:b]) for a, b in zip(cuts, cuts[1:])]))",
                          "np.unique/vector")),
    Rule("percentile-position", [PERCENTILE], "the axis has more than 2^24 elements",
         lambda c: length(c) > 2**24 + 1,
         kinds=STRAY, source="src/operator/numpy/np_percentile_op-inl.h:107",
         why="The position in the sorted axis is a `float`, which is not exact past 2^24. For `q=100` it can round up "
             "to the axis's length, and the answer is then the smallest element.",
         safe_side="For most lengths and most `q`, the answer is only that of a neighbour in the sorted order.",
         instead=WayRound("For `q=100` use `np.max`. For another, sort, and work the position out in Python.",
                          "out = np.max(x, axis=1)", "np.percentile/long-last")),
]  # fmt: skip
