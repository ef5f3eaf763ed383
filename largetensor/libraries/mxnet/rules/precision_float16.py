"""Sums that are sound in float32, and not in float16."""

import math
from itertools import zip_longest

from largetensor.libraries.mxnet.rules.elementwise import ARCTAN2, FMOD, TRUE_DIVIDE
from largetensor.libraries.mxnet.rules.indexing import EMBEDDING, TAKE
from largetensor.libraries.mxnet.rules.layers import LEAKY_RELU
from largetensor.libraries.mxnet.rules.normalization import GROUP_NORM, LAYER_NORM, normalized
from largetensor.libraries.mxnet.rules.operators import Operator
from largetensor.libraries.mxnet.rules.precision import (
    MEAN,
    NORM,
    NP_MEAN,
    NP_NORM,
    SUM,
    adds_squares_plainly,
    reduced_axes,
    terms,
)
from largetensor.libraries.mxnet.rules.precision_layers import MASKED_SOFTMAX
from largetensor.libraries.mxnet.rules.reduction import AVERAGE, MOMENTS, SPREADS
from largetensor.libraries.mxnet.rules.shape import REPEAT, TILE, numbers
from largetensor.libraries.mxnet.rules.softmax import LOG_SOFTMAX, SOFTMAX
from largetensor.libraries.mxnet.rules.sums import BY_THE_PROCESSOR, is_too_long, long_sum
from largetensor.rules.calls import Call
from largetensor.rules.rule import IMPRECISE, VALUE, Rule, WayRound

NANSUM = Operator("nd.nansum(data, axis, keepdims=False, exclude=False)", "NDArray.nansum")
BINARY = [
    *(Operator(f"nd.broadcast_{short}(lhs, rhs)", f"nd.{name}", f"np.{name}", f"NDArray.__{method}__", *more)
      for short, name, method, *more in [
          ("add", "add", "add", "nd.broadcast_plus", "nd.sparse.broadcast_add", "nd.sparse.broadcast_plus"),
          ("sub", "subtract", "sub", "nd.broadcast_minus", "nd.sparse.broadcast_sub", "nd.sparse.broadcast_minus"),
          ("mul", "multiply", "mul", "nd.sparse.broadcast_mul"),
          ("power", "power", "pow")]),
    Operator("nd.broadcast_div(lhs, rhs)", "nd.divide", "NDArray.__truediv__", "nd.sparse.broadcast_div"),
    Operator("nd.broadcast_mod(lhs, rhs)", "nd.modulo", "np.mod", "NDArray.__mod__"),
    Operator("nd.broadcast_hypot(lhs, rhs)", "np.hypot"),
    *(Operator(f"nd.broadcast_{name}(lhs, rhs)", f"nd.{name}", f"np.{name}")
      for name in ("maximum", "minimum")),
    *(Operator(f"np.{name}(x1, x2)") for name in ("fmax", "fmin", "ldexp", "logaddexp")),
    ARCTAN2, FMOD, TRUE_DIVIDE,
]  # fmt: skip
BROADCAST_TO = Operator("nd.broadcast_to(data, shape)", "NDArray.broadcast_to")
BROADCAST_AXES = Operator("nd.broadcast_axes(data, axis, size)", "nd.broadcast_axis", "NDArray.broadcast_axes")
BROADCAST_LIKE = Operator("nd.broadcast_like(lhs, rhs)", "NDArray.broadcast_like", "npx.broadcast_like")
SOFTMIN = Operator("nd.softmin(data, axis=-1)", "NDArray.softmin")
MASKED_LOG_SOFTMAX = Operator("nd.masked_log_softmax(data, mask, axis=-1)", "npx.masked_log_softmax")

LARGEST = 65_504
#: A sum and its compensation have 11 bits each.
_MOST_COMPENSATED = 2**22


def divides_in_float16(c: Call) -> bool:
    """`np.mean` answers in float32 unless it is told otherwise, but its gradient has the input's dtype."""
    answer = c.arguments.get("dtype") or ("float32" if c.op == NP_MEAN.name else c.x.dtype)
    return answer == "float16" or (c.x.dtype == "float16" and c.wants_gradient)


def averaged(c: Call) -> int:
    if c.op != MOMENTS.name:
        return terms(c)
    return math.prod(c.x.shape[axis] for axis in c.axes) if c.axes else c.x.size


def broadcast_size(*shapes: tuple[int, ...]) -> int:
    return math.prod(max(lengths) for lengths in zip_longest(*map(reversed, shapes), fillvalue=1))


def copies(c: Call) -> int:
    """Of one element of an input whose gradient is wanted."""
    if c.op in (TILE.name, REPEAT.name, BROADCAST_AXES.name):
        name = {TILE.name: "reps", REPEAT.name: "repeats", BROADCAST_AXES.name: "size"}[c.op]
        return math.prod(numbers(c.arguments[name]))
    if c.op == LEAKY_RELU.name:
        return c.x.size // c.gamma.size if c.act_type == "prelu" and c.gamma.wants_gradient else 1
    operands = c.inputs[:2]
    size = broadcast_size(*(each.shape for each in operands), numbers(c.arguments.get("shape", ())))
    return max((size // each.size for each in operands if each.wants_gradient), default=1)


def is_half(c: Call) -> bool:
    return any(each.dtype == "float16" for each in c.inputs)


def norm_terms(c: Call) -> int:
    """Of a vector norm. The largest magnitude, which an `ord` in words asks for, is no sum."""
    is_a_sum = not isinstance(c.ord, str) and len(reduced_axes(c)) != 2 and not adds_squares_plainly(c)
    return terms(c) if is_a_sum else 0


def looks_up_too_often(c: Call) -> bool:
    table, indices = (c.weight, c.data) if c.op == EMBEDDING.name else (c.a, c.indices)
    return table.dtype == "float16" and table.wants_gradient and is_too_long(getattr(indices, "size", 1), "float32")


IN_FLOAT32 = "Cast to float32 first."
COMPENSATES = "The sum and its compensation are both float16, so together they stop growing at 2^23 times the terms."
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
         instead=WayRound(IN_FLOAT32, "out = nd.mean(x.astype('float32'), axis=0).astype('float16')",
                          "nd.mean/ordinary/vector/float16")),
    Rule("float16-norm-count", [GROUP_NORM, LAYER_NORM],
         "more than 65,504 float16 values are normalized together (but for the forward pass of `LayerNorm` along the "
         "last axis)",
         lambda c: c.x.dtype == "float16" and normalized(c) > LARGEST,
         kinds=IMPRECISE + VALUE, in_gradient=True, effect="silently gives NaN, or takes the means for 0",
         source="src/operator/nn/group_norm-inl.h:141", why=f"{WHY} `layer_norm.cc:278` does the same.",
         safe_side="A gradient is nearly right if the means in it are near 0.",
         instead=WayRound(IN_FLOAT32,
                          "wide = [each.astype('float32') for each in (x, gamma, beta)]\n"
                          "out = nd.GroupNorm(*wide, num_groups=2).astype('float16')",
                          "nd.GroupNorm/ordinary/long-last/float16")),
    long_sum("float16-sum", [SUM, NANSUM, NORM],
             "more than 2^22 float16 values go into one sum (for `nd.norm`, with `ord=1`)",
             lambda c: is_half(c) and c.arguments.get("ord", 1) == 1 and terms(c) > _MOST_COMPENSATED,
             source="src/operator/tensor/broadcast_reduce_op.h:770", why=COMPENSATES, safe_side=BY_THE_PROCESSOR,
             instead=WayRound("Use `np.sum`, which adds float16 up in float32.",
                              "out = np.sum(x.as_np_ndarray(), keepdims=True).as_nd_ndarray()",
                              "nd.sum/ordinary/vector/float16")),
    long_sum("float16-broadcast-sum", [*BINARY, BROADCAST_TO, BROADCAST_AXES, BROADCAST_LIKE, TILE, REPEAT, LEAKY_RELU],
             "the gradient of a float16 input is wanted, and each of its elements is used more than 2^22 times",
             lambda c: is_half(c) and copies(c) > _MOST_COMPENSATED,
             backward=True, source="src/operator/tensor/elemwise_binary_broadcast_op.h:712", why=COMPENSATES,
             safe_side=BY_THE_PROCESSOR,
             instead=WayRound(IN_FLOAT32,
                              "out = np.multiply(x.astype('float32'), y.astype('float32')).astype('float16')",
                              "np.multiply/ordinary-broadcast/long-first/backward-y/float16")),
    long_sum("float16-norm-sum", [NP_NORM], "a norm is taken along one axis of more than 2^22 float16 values",
             lambda c: is_half(c) and is_too_long(norm_terms(c), "float32"),
             in_gradient=True, source="src/operator/numpy/linalg/np_norm-inl.h:88", safe_side=BY_THE_PROCESSOR,
             why="The powers are added up in float32, with no compensation.",
             instead=WayRound(IN_FLOAT32, "out = np.linalg.norm(x.astype('float32'), axis=0).astype('float16')",
                              "np.linalg.norm/ordinary/vector/float16")),
    long_sum("float16-softmax-sum", [SOFTMAX, LOG_SOFTMAX, SOFTMIN, MASKED_SOFTMAX, MASKED_LOG_SOFTMAX],
             "the axis has more than 2^22 float16 values",
             lambda c: is_half(c) and is_too_long(c.x.shape[c.axis], "float32"),
             in_gradient=True, source="src/operator/nn/softmax-inl.h:110",
             why="The exponentials are added up in float32, with no compensation.",
             instead=WayRound("Cast to float64 first.",
                              "out = nd.log_softmax(x.astype('float64'), axis=1).astype('float16')",
                              "nd.log_softmax/ordinary/long-last/float16")),
    long_sum("float16-table-sum", [EMBEDDING, TAKE],
             "the gradient of a float16 table is wanted, and there are more than 2^22 indices", looks_up_too_often,
             backward=True, source="3rdparty/mshadow/mshadow/tensor_cpu-inl.h:564",
             why="A row's gradient is added up in float32, with no compensation.",
             safe_side="It depends on the values, and is right if no one row is looked up that often.",
             instead=WayRound("Keep the table in float32, whose gradient is added up in float64.",
                              "out = nd.take(x.astype('float32'), y).astype('float16')",
                              "nd.take/ordinary/long-first/backward/float16")),
]  # fmt: skip
