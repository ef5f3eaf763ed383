"""Gluon's blocks once they are hybridized, and its Trainer. They are a part of the family `graph`."""

from largetensor.cases.batches import N, Part, batched, part
from largetensor.cases.kinds import args, gives
from largetensor.cases.records import Record
from largetensor.cases.tensors import OneOf
from largetensor.oracle.expectations import ELEMENTWISE

#: The seed gives the long batch and the short one the same weights.
HYBRIDIZED = """mxnet.random.seed(1)
block = {block}
block.initialize(mxnet.init.Uniform(0.5))
block.hybridize(static_alloc={static})
out = block(x)"""
TRAINER = """weight = gluon.Parameter("weight", shape=x.shape, dtype=x.dtype)
weight.initialize(init="zeros")
weight.set_data(x)
weight.grad()[...] = y
weight.data()._fresh_grad = True  # as a backward pass leaves it
gluon.Trainer([weight], "sgd", dict(learning_rate=0.5), kvstore=None).step(2)
out = weight.data()"""
IMAGES, ROWS = part(N, 2, 6, 6), part(N, 16)
WORDS = part(4, N, values=OneOf(range(8)), dtype="int32")
TEXT = "gluon.nn.HybridSequential()\nblock.add(gluon.nn.Embedding(8, 2), gluon.rnn.LSTM(4, bidirectional=True))"


def hybridized(op: str, arguments: str, x: Part, output: int = 0) -> list[Record]:
    record = batched(op, None, x, output=output).in_one_dtype()  # its weights are float32
    return [
        record.named(mode).written_as(HYBRIDIZED.format(block=f"{op}({arguments})", static=static))
        for mode, static in {"hybridized": False, "static-alloc": True}.items()
    ]


OPERATORS = [
    *hybridized("gluon.nn.Dense", "8, activation='tanh', in_units=16", ROWS),
    *hybridized("gluon.nn.Conv2D", "2, 3, in_channels=2", IMAGES),
    *hybridized("gluon.nn.AvgPool2D", "2", IMAGES),
    *hybridized("gluon.nn.LayerNorm", "in_channels=16", ROWS),
    *hybridized("gluon.nn.Activation", "'relu'", ROWS),
    *hybridized("gluon.nn.Embedding", "8, 16", WORDS, output=64),
    *hybridized("gluon.rnn.GRU", "2, input_size=16", part(2, N, 16)),
    batched("gluon.nn.HybridSequential", None, WORDS, output=32).named("embedding-bilstm")
        .written_as(HYBRIDIZED.format(block=TEXT, static=False)),
    gives("gluon.Trainer.step", lambda x, y: x - y / 4, lambda s: args(s.x, s.tensor()))
        .on("vector", "square").typed("float32", "float16").within(ELEMENTWISE).written_as(TRAINER),
]  # fmt: skip
