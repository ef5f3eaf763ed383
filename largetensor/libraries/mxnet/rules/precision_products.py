"""Products over one long axis, forward and backward."""

import math

from largetensor.libraries.mxnet.rules.convolution import CONVOLUTION, convolves_by_onednn
from largetensor.libraries.mxnet.rules.layers import DENSE
from largetensor.libraries.mxnet.rules.linalg import DOT, EINSUM, GEMM, GEMM2, einsum_labels, is_dense
from largetensor.libraries.mxnet.rules.products import (
    BATCH_DOT,
    INNER,
    MATMUL,
    NP_DOT,
    SYRK,
    TENSORDOT,
    VDOT,
    inner_length,
    staying,
)
from largetensor.libraries.mxnet.rules.sums import BLAS_LANES, BY_THE_PROCESSOR, LANES, is_too_long, long_sum
from largetensor.rules.calls import Call
from largetensor.rules.rule import WayRound


def longest_sum(c: Call) -> int:
    """The gradient of each factor is summed over the other's axes that stay in the product."""
    inner = inner_length(c)
    if c.op in (SYRK.name, CONVOLUTION.name):
        return inner

    first, second = c.inputs[:2]
    return max(inner, first.wants_gradient * staying(c, second), second.wants_gradient * staying(c, first))


def einsum_terms(c: Call) -> int:
    """The longest sum, forward or backward."""
    lengths, operands, kept = einsum_labels(c)
    wanted = [kept, *(labels for labels, operand in zip(operands, c.inputs, strict=False) if operand.wants_gradient)]
    return max(math.prod(length for label, length in lengths.items() if label not in own) for own in wanted)


def lanes(c: Call) -> int:
    """`nd.dot` gives two vectors to another routine of BLAS than `np.dot` does."""
    is_of_vectors = c.op == DOT.name and all(each.ndim == 1 for each in c.inputs)
    return LANES if is_of_vectors or (c.onednn and c.op == DENSE.name) else BLAS_LANES


RULES = [
    long_sum("product-sum", [DOT, NP_DOT, MATMUL, TENSORDOT, INNER, VDOT, BATCH_DOT, GEMM2, GEMM, SYRK, DENSE,
                             CONVOLUTION],
             "more than 2^27 float32 products go into one element of the result, or of a gradient that is wanted "
             "(2^25 for `nd.dot` of two vectors, and for `FullyConnected` with oneDNN on)",
             lambda c: is_dense(c) and c.x.dtype == "float32" and is_too_long(longest_sum(c), "float32", lanes(c)),
             in_gradient=True, source="src/operator/linalg_impl.h:95", safe_side=BY_THE_PROCESSOR,
             why="BLAS and oneDNN add in float32. Their blocks and lanes only put off the point where the sum stops.",
             instead=WayRound("Cast to float64 first, or add up the products of parts of the long axis.",
                              "cuts = [len(x) * n // 64 for n in range(65)]\n"
                              "parts = ([nd.slice_axis(each, 0, a, b) for each in (x, y)] "
                              "for a, b in zip(cuts, cuts[1:]))\n"
                              "out = nd.add_n(*[nd.dot(*pair) for pair in parts])", "nd.dot/ordinary/vector")),
    long_sum("float16-einsum", [EINSUM],
             "more than 2^22 float16 products go into one element of the result, or of a gradient that is wanted",
             lambda c: c.x.dtype == "float16" and is_too_long(einsum_terms(c), "float32"),
             in_gradient=True, source="src/operator/numpy/np_einsum_op-inl.h:447",
             why="The products are added up in float32, with no compensation.",
             instead=WayRound("Cast to float32 first, which is added up in float64.",
                              "out = np.einsum('ij,jk->ik', x.astype('float32'), y.astype('float32'))"
                              ".astype('float16')", "np.einsum/ordinary/long-last/float16")),
    long_sum("sparse-product-sum", [DOT],
             "an input is sparse, and the axis that is summed over has more than 2^22 float32 values",
             lambda c: not is_dense(c) and is_too_long(inner_length(c), c.x.dtype),
             source="src/operator/tensor/dot-inl.h:401", why="Each product is added to the output itself.",
             safe_side="It depends on the values, and is right if no one sum has that many stored values in it.",
             instead=WayRound("Cast both inputs to float64 first.",
                              "out = nd.sparse.dot(x.astype('float64').tostype('csr'), y.astype('float64'))"
                              ".astype('float32')", "nd.sparse.dot/ordinary-csr/long-last")),
    long_sum("filter-sum", [CONVOLUTION], "one filter has more than 2^22 weights, with oneDNN on",
             lambda c: convolves_by_onednn(c) and is_too_long(c.weight.after(0), "float32"),
             source="src/operator/nn/dnnl/dnnl_convolution.cc:40", safe_side=BY_THE_PROCESSOR,
             why="oneDNN adds a pixel up over all channels in float32.",
             instead=WayRound("Cast to float64 first.",
                              "out = nd.Convolution(x.astype('float64'), y.astype('float64'), kernel=(1, 1), "
                              "num_filter=2, no_bias=True).astype('float32')",
                              "nd.Convolution/ordinary-channels/long-last")),
]  # fmt: skip
