"""Long sums in the gradient of what many elements share: a coefficient, a row of a table, a filter, a bias."""

import math

from largetensor.libraries.mxnet.rules.convolution import (
    CONVOLUTION,
    DECONVOLUTION,
    convolved_sides,
    convolves_by_onednn,
    image,
)
from largetensor.libraries.mxnet.rules.elementwise import POLYVAL
from largetensor.libraries.mxnet.rules.layers import DENSE
from largetensor.libraries.mxnet.rules.operators import Operator
from largetensor.libraries.mxnet.rules.sequences import RNN
from largetensor.libraries.mxnet.rules.slicing import BRACKETS
from largetensor.libraries.mxnet.rules.sums import BY_THE_PROCESSOR, LANES, TOO_MANY, in_float64, is_too_long, long_sum
from largetensor.libraries.mxnet.rules.usual import ONEDNN_OFF, is_for_onednn
from largetensor.rules.calls import Call, Input
from largetensor.rules.rule import WayRound

GATHER = Operator("nd.gather_nd(data, indices)", "npx.gather_nd")
KRON = Operator("np.kron(a, b)")


def picks(c: Call) -> int:
    """How often one element can be picked. A mask picks none twice."""
    if c.op == GATHER.name:
        return c.indices.after(0)
    keys = c.key if isinstance(c.key, tuple) else (c.key,)
    return max((key.size for key in keys if isinstance(key, Input) and key.dtype != "bool"), default=0)


def kron_terms(c: Call) -> int:
    return max(other.size for own, other in ((c.a, c.b), (c.b, c.a)) if own.wants_gradient)


def learns(weights: Input | None) -> bool:
    return weights is not None and weights.wants_gradient


def output_pixels(c: Call) -> int:
    """Of one channel of one image."""
    return math.prod(convolved_sides(c) if c.op == CONVOLUTION.name else image(c))


def bias_terms(c: Call) -> int:
    """MXNet's own kernel adds each image up by itself, and then the images."""
    batch, pixels = c.x.shape[0], output_pixels(c)
    return batch * pixels if convolves_by_onednn(c) else max(batch, pixels)


def filter_sum_is_too_long(c: Call) -> bool:
    batch = c.x.shape[0]
    return is_too_long(batch, c.x.dtype) or is_too_long(batch * output_pixels(c), c.x.dtype, LANES)


IN_PARTS = "Cast to float64 first, or run the backward pass on parts of the batch and add the gradients up."
_CONVOLVES = """\
wide = [each.astype('float64') for each in (x, weight, bias)]
out = nd.Convolution(*wide, kernel=(3, 3), pad=(1, 1), num_filter=2).astype('float32')"""

RULES = [
    long_sum("coefficient-sum", [POLYVAL], f"the coefficients' gradient is wanted, and the points are {TOO_MANY}",
             lambda c: c.p.wants_gradient and is_too_long(c.inputs[1].size, c.p.dtype),
             backward=True, source="src/operator/numpy/np_polynomial_op.cc:62",
             why="A coefficient's gradient is added up over all points in the input's dtype, with no compensation.",
             instead=in_float64("np.polyval/ordinary/vector/backward", "np.polyval({x}, {y})")),
    long_sum("gather-sum", [GATHER, BRACKETS], f"an array of indices picks {TOO_MANY}",
             lambda c: c.x.wants_gradient and is_too_long(picks(c), c.x.dtype),
             backward=True, source="src/operator/tensor/indexing_op.cc:628",
             why="Each pick adds its share to the element's gradient, in the input's dtype.",
             safe_side="It depends on the values, and is right if no one element is picked that often.",
             instead=WayRound("Use `nd.take` or `np.take`, which add in a wider type.", "out = nd.take(x, y[0])",
                              "nd.gather_nd/ordinary/long-first/backward")),
    long_sum("kron-sum", [KRON], f"the gradient of one factor is wanted, and the other has {TOO_MANY}",
             lambda c: is_too_long(kron_terms(c), c.a.dtype),
             backward=True, source="src/operator/numpy/np_kron-inl.h:110",
             why="An element's gradient is added up over the other factor in the input's dtype, with no compensation.",
             instead=in_float64("np.kron/ordinary/square/backward-y", "np.kron({x}, {y})")),
    long_sum("dense-bias-sum", [DENSE],
             "the bias's gradient is wanted, and the batch has more than 2^22 rows, with oneDNN on",
             lambda c: learns(c.bias) and is_for_onednn(c) and is_too_long(c.x.size // c.weight.shape[1], "float32"),
             backward=True, source="src/operator/nn/dnnl/dnnl_fully_connected.cc:305", safe_side=BY_THE_PROCESSOR,
             why="oneDNN adds the rows up in float32, where MXNet's own kernel compensates.",
             instead=ONEDNN_OFF, tried_on="nd.FullyConnected/ordinary/long-first/backward-bias"),
    long_sum("filter-bias-sum", [CONVOLUTION, DECONVOLUTION],
             "the bias's gradient is wanted, and one channel of the output has more than 2^22 pixels over the batch "
             "(with oneDNN off, the batch has that many images, or one image that many pixels)",
             lambda c: learns(c.bias) and is_too_long(bias_terms(c), c.x.dtype),
             backward=True, source="src/operator/nn/convolution-inl.h:505", safe_side=BY_THE_PROCESSOR,
             why="The head gradient is added up in float32, by oneDNN too.",
             instead=WayRound(IN_PARTS, _CONVOLVES,
                              "nd.Convolution/ordinary/vector/backward-bias")),
    long_sum("filter-gradient-sum", [CONVOLUTION, DECONVOLUTION],
             "the filters' gradient is wanted, and the batch has more than 2^22 images, or one channel of the output "
             "more than 2^25 pixels over the batch",
             lambda c: learns(c.weight) and filter_sum_is_too_long(c),
             backward=True, source="src/operator/nn/convolution-inl.h:494", safe_side=BY_THE_PROCESSOR,
             why="Each image's share is added to the gradient itself, in float32, by oneDNN too.",
             instead=WayRound(IN_PARTS, _CONVOLVES,
                              "nd.Convolution/ordinary/vector/backward-weight")),
    long_sum("recurrent-sum", [RNN],
             "the weights' gradient is wanted, and the steps times the batch are more than 2^22, in float32",
             lambda c: learns(c.parameters) and is_too_long(c.x.before(-1), c.x.dtype),
             backward=True, source="src/operator/rnn_impl.h:2267",
             why="A bias's gradient is added up over all steps and sequences in the input's dtype.",
             instead=WayRound("Run the backward pass on parts of the batch, and add the gradients up yourself.")),
]  # fmt: skip
