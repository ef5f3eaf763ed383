"""Small Gluon models, and their graphs."""

from mxnet import gluon

from largetensor.libraries.mxnet.models import advice, tracing
from largetensor.libraries.mxnet.models.networks import parse_shapes


class Calls(gluon.HybridBlock):
    def __init__(self, function):
        super().__init__()
        self.function = function

    def forward(self, *inputs):
        return self.function(*inputs)


class Learns(Calls):
    """A weight comes before the function, so that training takes the gradient of its first input."""

    def __init__(self, function):
        super().__init__(function)
        self.scale = gluon.Parameter("scale", shape=(1,))

    def forward(self, x, *others):
        return self.function(x * self.scale.data(), *others)


def chain(*layers):
    net = gluon.nn.HybridSequential()
    net.add(*layers)
    return net


def legacy(operator, **options):
    """An operator of `nd`, for `np` arrays."""
    return lambda *inputs: operator(*(each.as_nd_ndarray() for each in inputs), **options).as_np_ndarray()


def traced(block, **shapes):
    return tracing.exported(block, parse_shapes(shapes))


def inferred(text, **shapes):
    return advice.inferred(text, parse_shapes(shapes), onednn=True, trusts_rules=True)
