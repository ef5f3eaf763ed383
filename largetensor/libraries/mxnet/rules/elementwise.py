"""Arithmetic, tests and casts that treat each element by itself."""

from numbers import Number

from largetensor.libraries.mxnet.rules.operators import Operator
from largetensor.libraries.mxnet.rules.usual import in_parts
from largetensor.rules.calls import Call, Input
from largetensor.rules.rule import DTYPE, ERROR, INT, STRAY, VALUE, Rule, WayRound

FMOD = Operator("np.fmod(x1, x2)")
ARCTAN2 = Operator("np.arctan2(x1, x2)", "np.atan2", "_npi_rarctan2_scalar(x2; x1=0)")
TRUE_DIVIDE = Operator("np.true_divide(x1, x2)", "np.divide")
POLYVAL = Operator("np.polyval(p, points)")
QUADRATIC = Operator("nd.contrib.quadratic(data)")
AMP_CAST = Operator("nd.amp_cast(data, dtype)", "npi.amp_cast")
AMP_MULTICAST = Operator("nd.amp_multicast(*data)", "npi.amp_multicast")
ALL_FINITE = Operator("nd.all_finite(data)", "npi.all_finite")
MULTI_ALL_FINITE = Operator("nd.multi_all_finite(*data)", "npi.multi_all_finite")
ALLCLOSE = Operator("nd.contrib.allclose(a, b)")
FINITE = [Operator(f"np.{name}(a)") for name in ("isfinite", "isinf", "isnan", "isneginf", "isposinf", "nan_to_num")]


def casts_by_onednn(c: Call) -> bool:
    return c.onednn and (c.op == AMP_MULTICAST.name or "float16" not in (c.x.dtype, c.dtype))


ONLY_IF_NOT_FINITE = "The answer is wrong only if a value that is passed over is not finite."

RULES = [
    Rule("fmod-gradient", [FMOD], "the gradient of the divisor is wanted",
         lambda c: isinstance(c.x1, Input) and isinstance(c.x2, Input) and c.x2.wants_gradient,
         kinds=VALUE, backward=True, at_any_size=True,
         source="src/operator/numpy/np_elemwise_broadcast_op_extended_sec.cc:121",
         why="The divisor's gradient is that of `mod`, which rounds the quotient down where `fmod` rounds it toward "
             "zero.",
         safe_side="It is right where the two operands have the same sign.",
         instead=WayRound("Write it out.", "out = x - np.trunc(x.detach() / y.detach()) * y",
                          "np.fmod/vector/backward-y")),
    Rule("arctan2-reflected", [ARCTAN2], "the first argument is a number, and the second an array",
         lambda c: isinstance(c.x1, Number),
         kinds=VALUE, backward=True, at_any_size=True,
         source="src/operator/numpy/np_elemwise_broadcast_op_extended.cc:254",
         why="With a scalar first, the gradient's formula is given its two arguments the wrong way round.",
         instead=WayRound("Pass the number as an array.", "out = np.arctan2(np.array([1.5]), x)",
                          "np.arctan2/reflected/vector/backward")),
    Rule("bfloat16-quotient", [TRUE_DIVIDE], "both arrays are bfloat16, with oneDNN on",
         lambda c: c.onednn and [each.dtype for each in c.inputs] == ["bfloat16"] * 2,
         kinds=DTYPE, at_any_size=True, instructions="AVX512", source="src/operator/numpy/np_true_divide.cc:39",
         why="bfloat16 is not counted among the floats, so the quotient gets the default dtype, as that of integers "
             "does. Without AVX-512 the dtype is refused.",
         instead=WayRound("Divide in float32, and cast the quotient back.",
                          "quotient = np.true_divide(x.astype('float32'), y.astype('float32'))\n"
                          "out = nd.cast(quotient.as_nd_ndarray(), dtype='bfloat16').as_np_ndarray()",
                          "np.true_divide/vector/bfloat16")),
    Rule("polyval-request", [POLYVAL], "the gradient of `x` is wanted without that of the coefficients",
         lambda c: c.inputs[1].wants_gradient and not c.p.wants_gradient,
         kinds=VALUE, backward=True, at_any_size=True, source="src/operator/numpy/np_polynomial_op.cc:94",
         why="Both gradients are written only if the first is wanted.",
         instead=WayRound("Attach a gradient to the coefficients too.", "x.attach_grad()\nout = np.polyval(x, y)",
                          "np.polyval/vector/backward")),
    Rule("quadratic-index", [QUADRATIC], "the input has more than 2^31 elements",
         lambda c: c.x.size > INT,
         kinds=STRAY, source="src/operator/contrib/quadratic_op-inl.h:103",
         why="The kernel takes its position as an `int`.",
         instead=in_parts("nd.contrib.quadratic/vector", "nd.contrib.quadratic(x[part], a=1, b=2, c=3)")),
    Rule("amp-dimension", [AMP_CAST, AMP_MULTICAST], "an axis has 2^31 elements or more, with oneDNN on",
         lambda c: casts_by_onednn(c) and max(each.longest for each in c.inputs) >= INT,
         kinds=ERROR, says=("doesn't match the requested oneDNN memory", "could not construct a memory descriptor"),
         source="src/operator/tensor/amp_cast.cc:68", why="With oneDNN, each dimension is cast to `int`.",
         instead=WayRound("Use `nd.cast`.", "out = nd.cast(x, dtype='float32')", "nd.amp_cast/float32/vector")),
    Rule("finite-count", [ALL_FINITE], "the input has 2^31 elements or more",
         lambda c: c.x.size >= INT,
         kinds=VALUE, source="src/operator/all_finite.cc:56",
         why="The number of elements is an `int`, so past 2^31 none is looked at.", safe_side=ONLY_IF_NOT_FINITE,
         instead=WayRound("Test each part, and take the least answer.",
                          "half = len(x) // 2\nout = nd.all_finite(x[:half]) * nd.all_finite(x[half:])",
                          "nd.all_finite/vector")),
    Rule("multi-finite-index", [MULTI_ALL_FINITE], "an input has more than 2^31 elements",
         lambda c: max(each.size for each in c.inputs) > INT,
         kinds=VALUE, source="src/operator/all_finite.cc:63",
         why="The kernel takes its position as an `int`, so no element past 2^31 is looked at.",
         safe_side=ONLY_IF_NOT_FINITE,
         instead=WayRound("Pass the array in parts.",
                          "half = len(x) // 2\nout = nd.multi_all_finite(x[:half], x[half:], num_arrays=2)",
                          "nd.multi_all_finite/vector")),
    Rule("allclose-count", [ALLCLOSE], "the inputs have 2^31 elements or more",
         lambda c: c.x.size >= INT,
         kinds=VALUE + ERROR, says=("Memory allocation failed",), source="src/operator/contrib/allclose_op-inl.h:140",
         why="The number of elements is an `int`, so only the first n mod 2^32 are compared. Just past 2^31 it is "
             "negative, and the workspace cannot be allocated.",
         safe_side="Past 2^32, the answer is wrong only if the inputs differ in an element that is passed over.",
         instead=WayRound("Compare the arrays in parts.",
                          "cuts = [len(x) * n // 16 for n in range(17)]\n"
                          "each = [nd.contrib.allclose(x[a:b], y[a:b]) for a, b in zip(cuts, cuts[1:])]\n"
                          "out = min(each, key=lambda close: close.asnumpy().item())", "nd.contrib.allclose/vector")),
    Rule("bfloat16-finite", FINITE, "the input is bfloat16",
         lambda c: c.x.dtype == "bfloat16",
         kinds=VALUE, at_any_size=True, source="3rdparty/mshadow/mshadow/base.h:753",
         why="`IsNan` and `IsInf` have no form for bfloat16, and say no for every value.",
         safe_side="It is right for values that are finite.",
         instead=WayRound("Cast to float32 first.", "out = np.isnan(x.astype('float32'))", "np.isnan/vector/bfloat16")),
]  # fmt: skip
