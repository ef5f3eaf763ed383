"""Products of matrices, as BLAS sees them."""

import math

from largetensor.libraries.mxnet.rules.convolution import CONVOLUTION
from largetensor.libraries.mxnet.rules.layers import DENSE
from largetensor.libraries.mxnet.rules.linalg import DOT, GEMM, GEMM2, is_dense
from largetensor.libraries.mxnet.rules.operators import Operator
from largetensor.libraries.mxnet.rules.usual import is_for_onednn
from largetensor.rules.calls import Call, Input
from largetensor.rules.rule import ERROR, UINT, Rule, WayRound

BATCH_DOT = Operator("nd.batch_dot(A, B, transpose_a=False, transpose_b=False)", "npx.batch_dot")
SYRK = Operator("nd.linalg.syrk(A, transpose=False)", "nd.linalg_syrk")
NP_DOT = Operator("np.dot(a, b)", "np.ndarray.dot")
MATMUL = Operator("np.matmul(a, b)")
TENSORDOT = Operator("np.tensordot(a, b, axes=2)")
INNER, VDOT = Operator("np.inner(a, b)"), Operator("np.vdot(a, b)")
#: The axes before the last two are a batch of products, and no sum runs over them.
_IN_BATCHES = {each.name for each in (BATCH_DOT, GEMM, GEMM2, MATMUL)}
#: Their backward pass works out the gradients of both factors, whichever is wanted.
_BOTH_GRADIENTS = {each.name for each in (GEMM, GEMM2, MATMUL)}


def inner_length(c: Call) -> int:
    """The terms in one element of the product."""
    if c.op == DOT.name:
        return c.x.shape[0 if c.transpose_a else -1]
    if c.op in (DENSE.name, CONVOLUTION.name):
        return c.weight.after(0)
    if c.op == TENSORDOT.name:
        axes = range(-c.axes, 0) if isinstance(c.axes, int) else c.axes[0]
        return math.prod(c.x.shape[axis] for axis in ([axes] if isinstance(axes, int) else axes))
    if c.op == VDOT.name:
        return c.x.size
    return c.x.shape[-2 if c.arguments.get("transpose_a") or c.arguments.get("transpose") else -1]


def staying(c: Call, factor: Input) -> int:
    """The lengths of its axes that stay in one product, multiplied."""
    return (math.prod(factor.shape[-2:]) if c.op in _IN_BATCHES else factor.size) // inner_length(c)


def most_columns(c: Call) -> int:
    """Of the product, or of a gradient that is worked out. Two vectors are not multiplied as matrices."""
    first, second = c.inputs[:2]
    if first.ndim == second.ndim == 1:
        return 1
    if c.op == DENSE.name:  # `num_hidden` is an `int`, so only a gradient can be that wide
        has_a_gradient = first.wants_gradient or second.wants_gradient
        return inner_length(c) if has_a_gradient and not is_for_onednn(c) else 0
    of_first, of_second = (
        c.wants_gradient if c.op in _BOTH_GRADIENTS else each.wants_gradient for each in (first, second)
    )
    transpose_a, transpose_b = c.arguments.get("transpose_a"), c.arguments.get("transpose_b")
    has_inner_columns = (of_first and not transpose_a) or (of_second and transpose_b)
    return max(staying(c, second), inner_length(c) if has_inner_columns else 0)


RULES = [
    Rule("product-columns", [DOT, NP_DOT, MATMUL, TENSORDOT, GEMM2, GEMM, DENSE],
         "the product has 2^32 columns or more, or a gradient has (`matmul`, `gemm` and `gemm2` work out both, if one "
         "is wanted), and oneDNN does not take the call",
         lambda c: is_dense(c) and c.x.dtype in ("float32", "float64") and most_columns(c) >= UINT,
         kinds=ERROR, says=("Floating point exception",), source="src/operator/linalg_impl.h:95",
         why="OpenBLAS rounds each thread's share of the columns in an `int` (`round_up` in `level3_thread.c`). The "
             "shares then do not add up, and it divides by zero.",
         safe_side="It takes 2^31 columns for each thread, and one thread alone does not share them out.",
         instead=WayRound("Multiply parts of the long axis.")),
]  # fmt: skip
