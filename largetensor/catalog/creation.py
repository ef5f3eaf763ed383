"""Making tensors: the shape is the only thing that is large."""

from largetensor.cases.kinds import args, creates, filled, gives, rearranges
from largetensor.oracle.expectations import Formula

ARANGE = gives("np.arange", lambda stop: Formula((stop,), lambda i: i), lambda s: args(s.size, dtype=s.dtype))

OPERATORS = [
    creates("nd.zeros", 0),
    creates("nd.ones", 1),
    creates("nd.empty", 3).written_as("out = {call}\nout[:] = 3"),
    creates("nd.full", 3, val=3),
    rearranges("nd.zeros_like", lambda x: filled(x.shape, 0)).forward_only(),
    rearranges("nd.ones_like", lambda x: filled(x.shape, 1)).forward_only(),
    creates("np.ones", 1),
    ARANGE,
    ARANGE.typed("int64").named("int64"),
]
