"""Products, pooling and dropout. In a product, the data, the weight and the output are each the large one in turn."""

from collections.abc import Callable
from typing import Any

import numpy as np

from largetensor.cases.batches import N, batched, in_turn, part, weights
from largetensor.cases.kinds import args, computes, elementwise, evenly, evenly_in_rows, rearranges, together
from largetensor.cases.layouts import LAST_AXIS, MATRICES, PLANAR, VECTOR, SizedLayout
from largetensor.cases.records import Arguments, Record
from largetensor.cases.tensors import LOUD, POSITIVE, TOWERING, Between, Tensor
from largetensor.libraries.mxnet.catalog.shape import image, images
from largetensor.oracle.chance import Dropped
from largetensor.oracle.folded import Folded, Shape
from largetensor.oracle.formulas import Array, affine, depth_to_space, same

GLUON_DENSE = """layer = gluon.nn.Dense({num_hidden}, in_units=x.shape[1])
layer.weight.data, layer.bias.data = lambda device: weight, lambda device: bias
out = layer(x)"""
POOLS: dict[str, Callable] = {
    "max": np.max,
    "avg": np.mean,
    "sum": np.sum,
    "lp": lambda x, at: np.sum(x * x, at) ** 0.5,
}


def dot(x: Array, y: Array, transpose_a: bool = False) -> Array:
    return np.einsum("ji,jk->ik" if transpose_a else "ij,jk->ik", x, y)


def summed(s: SizedLayout) -> Tensor:
    """A sum of two needs no high needle, which would drown the rest of the other operand's gradient."""
    return s.tensor(TOWERING if s.length > 2 else Between(-1, 1, lambda length: 2))


def contracted(s: SizedLayout) -> Arguments:
    return args(summed(s), s.tensor(POSITIVE, (s.length, min(2, *s.others))), transpose_a=s.axis == 0)


def connects(op: str) -> list[Record]:
    def layer(s: SizedLayout, x: Tensor, weight: Tensor) -> Arguments:
        # The bias's gradient is a sum of the head's, so it meets the limits only where the output does.
        bias = s.tensor(shape=weight.shape[:1])
        bias = bias.as_constant() if x.needles or weight.needles else bias
        return args(x, weight=weight, bias=bias, num_hidden=weight.shape[0])

    def small(s: SizedLayout) -> Tensor:
        return s.tensor(POSITIVE, (min(2, *s.others), s.length))

    large = {
        "": lambda s: layer(s, s.tensor(TOWERING), small(s)),
        "large-weight": lambda s: layer(s, small(s), summed(s)),
        "large-output": lambda s: layer(s, *(s.tensor(shape=(length, 2)) for length in s.shape)),
    }
    return [computes(op, affine, each).named(mode).on(*LAST_AXIS).both_paths() for mode, each in large.items()]


def pools(kind: str, pool: Callable) -> list[Record]:
    def windows(x: Array) -> Array:
        n, c, h, w = x.shape
        return pool(np.reshape(x, (n, c, h // 2, 2, w // 2, 2)), (3, 5))

    options = {"pool_type": kind, "p_value": 2, "kernel": (2, 2), "stride": (2, 2)}
    records = [
        computes("nd.Pooling", windows, image, **options).on(*MATRICES),
        computes("nd.Pooling", windows, images(1, 2, 2), **options).named(f"{kind}-batch").on(*VECTOR),
        computes("nd.Pooling", lambda x: np.expand_dims(pool(x, 2), 2),
                 lambda s: args(s.tensor(LOUD).reshape(1, *s.shape)), pool_type=kind, p_value=2, global_pool=True)
            .named(f"{kind}-global").on("long-last", "row", "long-first-across"),
    ]  # fmt: skip
    records = [record.with_real_output() if kind == "max" else record for record in records]
    records = [record.both_paths() if kind in ("max", "avg") else record for record in records]
    return records if kind == "max" else [*records, evenly(records[-1])]


def pools_inside(kind: str) -> list[Record]:
    def over(shape: Shape) -> Record:
        space = len(shape) - 2
        record = batched("nd.Pooling", None, part(*shape), pool_type=kind, kernel=(3,) * space, pad=(1,) * space)
        return (record.with_real_output() if kind == "max" else record).named(f"{kind}-{space}d").both_paths()

    return [
        *in_turn(over, (2, 2, 4), width=2),
        *in_turn(over, (2, 2, 4, 4), channels=1),
        *in_turn(over, (2, 2, 3, 3, 3), batch=0, depth=2, width=4),
    ]


def drops(**options: Any) -> Record:
    record = computes("nd.Dropout", lambda x: Dropped(2 * x, 0.5), lambda s: args(s.x), p=0.5, mode="always", **options)
    return record.with_gradient(lambda head, x: Dropped(2 * head, 0.5)).typed("float32", "float16")


def columns(s: SizedLayout) -> Arguments:
    rows, length = s.blocked()
    return args(s.tensor(shape=(1, 4, rows * length)), output_size=(2 * rows, 2 * length))


def side_by_side(x: Array, output_size: tuple[int, int]) -> Array:
    return depth_to_space(np.reshape(x, (1, 4, output_size[0] // 2, output_size[1] // 2)))


def overlapping(x: Array) -> Array:
    edge = Folded.zeros((1, 1, 1))
    return (np.concatenate([x[:, :1], edge], 2) + np.concatenate([edge, x[:, 1:]], 2))[None]


OPERATORS = [
    computes("nd.dot", dot, contracted).on(*PLANAR),
    computes("nd.dot", dot, lambda s: args(s.tensor(shape=(s.shape[0], 2)), s.tensor(shape=(2, s.shape[1]))))
        .named("large-output").on(*MATRICES),
    computes("nd.dot", lambda x, y: np.sum(x * y), lambda s: args(s.tensor(TOWERING), s.tensor(POSITIVE))).on(*VECTOR),
    *connects("nd.FullyConnected"),
    evenly_in_rows(computes("nd.dot", dot, contracted)),
    evenly_in_rows(connects("nd.FullyConnected")[0]),
    *(record.written_as(GLUON_DENSE) for record in connects("gluon.nn.Dense")),
    *(record for kind, pool in POOLS.items() for record in pools(kind, pool)),
    drops().on(*VECTOR),
    drops(axes=(0,)).named("axes").on("row"),
    elementwise("nd.Dropout", same, p=0.5).named("inference").forward_only(),
    rearranges("nd.col2im", side_by_side, columns, kernel=(2, 2), stride=(2, 2)).on(*MATRICES).typed("float32"),
    computes("nd.col2im", overlapping, lambda s: args(s.x.reshape(1, *s.shape), output_size=(1, s.length + 1)),
             kernel=(1, 2)).named("overlapping").on("long-last"),
    batched("nd.col2im", None, part(N, 16, 8), output_size=(3, 3, 3), kernel=(2, 2, 2)).named("3d"),
    batched("nd.col2im", None, part(1, N, 4), output_size=(2, 2, 1), kernel=(1, 1, 1)).named("3d-channels"),
    *(record for kind in ("max", "avg") for record in pools_inside(kind)),
    *in_turn(lambda shape: batched("nd.FullyConnected", None, part(*shape), weights(4, 4), num_hidden=4, no_bias=True,
                                   flatten=False).unnamed().both_paths(), (2, 2, 4), batch=0, time=1),
    *(together(record, "square") for record in connects("nd.FullyConnected") if record.mode),
]  # fmt: skip
