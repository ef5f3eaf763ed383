"""Products over one long axis."""

from largetensor.rules.calls import Call
from largetensor.rules.faults.convolution import CONVOLUTION, convolves_by_onednn
from largetensor.rules.faults.linalg import DOT, is_dense
from largetensor.rules.rule import WayRound
from largetensor.rules.sums import BY_THE_PROCESSOR, is_too_long, long_sum


def inner_length(c: Call) -> int:
    return c.lhs.shape[0 if c.transpose_a else -1]


RULES = [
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
