"""Linear layers, convolutions, pooling, resizing and attention. Each axis of a sample is the long one in turn."""

from collections.abc import Callable
from functools import reduce
from itertools import product
from typing import Any

import numpy as np

from largetensor.cases.batches import N, batched, in_turn, part, weights
from largetensor.cases.kinds import args, computes, evenly_in_rows
from largetensor.cases.layouts import LAST_AXIS, SizedLayout
from largetensor.cases.records import Arguments, Record
from largetensor.cases.tensors import POSITIVE, TOWERING
from largetensor.libraries.torch.catalog.kinds import F, Table, and_not_contiguous, channels_last
from largetensor.oracle.folded import Shape
from largetensor.oracle.formulas import Array, affine

#: For one sample with one channel, by its number of dimensions.
SIGNALS = {1: ("vector",), 2: ("square", "long-last", "long-first"), 3: ("square",)}
SAMPLES = {1: (2, 2, 8), 2: (2, 2, 4, 4), 3: (2, 2, 2, 4, 4)}
#: With 2^28 samples a convolution crashes, as its case `short-samples` shows. Then no gradient could be checked.
CONVOLVED = SAMPLES | {1: (2, 2, 16)}
#: The sides of a sample with 256 positions.
SIDES = {1: (256,), 2: (16, 16), 3: (4, 8, 8)}


def signal(s: SizedLayout, rank: int, shrunk: int = 1) -> Shape:
    """One sample whose sides are even, with the layout's size, or with sides so many times shorter."""
    sides = (2, s.shape[0] // 2, s.shape[1]) if rank == 3 else s.shape
    return (1, 1, *(-(-side // 2) * 2 // shrunk for side in sides))


def corners(x: Array) -> list[Array]:
    """The elements at each place of a window of 2 along each axis."""
    places = product(range(2), repeat=x.ndim - 2)
    return [x[(slice(None), slice(None), *(slice(at, None, 2) for at in place))] for place in places]


def largest(x: Array, *_: Any) -> Array:
    """Of those that tie, the first gets the gradient."""
    return reduce(lambda best, each: np.where(each > best, each, best), corners(x))


def average(x: Array, *_: Any) -> Array:
    return sum(corners(x)) / 2 ** (x.ndim - 2)


def of_a_signal(op: str, rank: int, reference: Callable, more: Callable[[Shape], Any], **options: Any) -> Record:
    def arguments(s: SizedLayout) -> Arguments:
        return args(s.tensor(shape=signal(s, rank)), more(signal(s, rank)))

    return computes(op, reference, arguments, **options).on(*SIGNALS[rank]).otherwise_in("bfloat16", "float64")


def of_batches(op: str, rank: int, *operands: Any, **options: Any) -> Table:
    """A long batch, and one sample with many channels. An image or a volume also has its channels last."""
    _, channels, *space = SAMPLES[rank]
    batch = batched(op, None, part(N, channels, *space), *operands, **options)
    wide = batched(op, None, part(1, N, *space), *operands, **options)
    records = [batch.named(f"{batch.mode}-batch".strip("-")), wide.named(f"{wide.mode}-channels".strip("-"))]
    return [*records, *(map(channels_last, records) if rank > 1 else ())]


def pools(name: str, reference: Callable) -> Table:
    def in_rank(rank: int) -> Table:
        op = f"{F}{name}_pool{rank}d"
        return [of_a_signal(op, rank, reference, lambda shape: 2), *of_batches(op, rank, 2)]

    return [record for rank in (2, 1, 3) for record in in_rank(rank)]


def pools_to_a_size(name: str, reference: Callable) -> Table:
    def in_rank(rank: int) -> Table:
        op = f"{F}adaptive_{name}_pool{rank}d"
        halved = of_a_signal(op, rank, reference, lambda shape: tuple(side // 2 for side in shape[2:]))
        return [halved, *of_batches(op, rank, 2)]

    return [record for rank in (2, 1, 3) for record in in_rank(rank)]


def convolves(name: str, rank: int) -> Table:
    def over(shape: Shape) -> Record:
        return batched(f"{F}{name}{rank}d", None, part(*shape), weights(2, 2, *[3] * rank), weights(2), padding=1)

    axes = {"batch": 0, "width": rank + 1} | ({"height": 2} if rank == 2 else {})
    records = in_turn(over, CONVOLVED[rank], **axes)
    return [records[0].both_paths(), *records[1:], *([channels_last(records[0])] if rank > 1 else [])]


def in_groups(rank: int) -> Record:
    """oneDNN's fast kernels refuse groups of so few channels."""
    x, weight = part(N, 4, *SIDES[rank]), part(2, 2, *[3] * rank)
    return batched(f"{F}conv{rank}d", None, x, weight, padding=1, groups=2).named("groups").forward_only()


def enlarged(x: Array) -> Array:
    for axis in range(2, x.ndim):
        x = np.repeat(x, 2, axis)
    return x


def doubles(rank: int, mode: str) -> Record:
    record = computes(F + "interpolate", enlarged, lambda s: args(s.tensor(shape=signal(s, rank, 2))), mode=mode,
                      scale_factor=2)  # fmt: skip
    return record.named(f"{mode}-{rank}d").on(*SIGNALS[rank]).otherwise_in("bfloat16", "uint8").with_float_positions()


def halves(rank: int, mode: str) -> Record:
    """Each new pixel lies in the middle of those that it replaces."""
    record = of_a_signal(F + "interpolate", rank, average, lambda shape: tuple(n // 2 for n in shape[2:]), mode=mode)
    return record.in_one_dtype().with_float_positions()


def long_rows(s: SizedLayout) -> Arguments:
    return args(s.tensor(TOWERING), s.tensor(POSITIVE, (min(2, *s.others), s.length)))


LINEAR = computes(F + "linear", affine, long_rows).on(*LAST_AXIS)
HEADS = part(N, 2, 4, 8)

OPERATORS = and_not_contiguous([
    LINEAR,
    batched(F + "linear", lambda x, weight, bias: x @ weight.T + bias, part(N, 8), weights(8, 8), weights(8))
        .named("batch"),
    evenly_in_rows(LINEAR),
    *(record for rank in (2, 1, 3) for record in convolves("conv", rank)),
    *map(in_groups, (2, 1, 3)),
    batched(F + "conv1d", None, part(N, 2, 8), part(2, 2, 3), padding=1).named("short-samples").forward_only(),
    *pools("max", largest),
    *pools("avg", average),
    *pools_to_a_size("avg", average),
    batched(F + "scaled_dot_product_attention", None, HEADS, HEADS, HEADS),
    *(doubles(rank, "nearest") for rank in (2, 1, 3)),
    doubles(1, "nearest-exact"),
    halves(1, "linear"),
    halves(2, "bilinear"),
    halves(3, "trilinear"),
    *(record for mode in ("nearest", "bilinear", "bicubic")
      for record in of_batches(F + "interpolate", 2, 3, mode=mode)),
    *(record for rank in (2, 1, 3) for record in convolves("conv_transpose", rank)),
    batched(F + "conv_transpose2d", None, part(N, 2, *SIDES[2]), part(2, 2, 3, 3), padding=5, groups=2).named("groups"),
    *pools_to_a_size("max", largest),
    *(batched(f"{F}lp_pool{rank}d", None, part(N, *SAMPLES[rank][1:], values=POSITIVE), 2, 2) for rank in (1, 2)),
    batched(F + "grid_sample", None, part(N, 2, 4, 4), part(N, 4, 4, 2), align_corners=False).unnamed(),
    batched(F + "unfold", None, part(N, 2, 4, 4), 2, stride=2),
    batched(F + "fold", None, part(N, 8, 4), 4, 2, stride=2),
    batched(F + "channel_shuffle", None, part(N, 4, 2, 2), 2),
    batched(F + "bilinear", None, part(N, 4), part(N, 4), part(2, 4, 4)),
])  # fmt: skip
