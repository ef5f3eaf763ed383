"""Normalizations. The layout's axis is the one that the statistics are taken over."""

from collections.abc import Callable
from typing import Any

import numpy as np

from largetensor.cases.batches import COUNT, N, batched, in_turn, part
from largetensor.cases.kinds import (
    args,
    computes,
    evenly,
)
from largetensor.cases.layouts import (
    LAST_AXIS,
    PLANAR,
    SizedLayout,
)
from largetensor.cases.records import Arguments, Record
from largetensor.cases.tensors import (
    LOUD,
    POSITIVE,
    Between,
    Tensor,
)
from largetensor.oracle.folded import Shape
from largetensor.oracle.formulas import (
    Array,
    scaled,
    spread,
    standardised,
    unit_length,
)

#: With a small eps, a row of two has a gradient of almost 0, of which rounding is most.
EPS = 0.25
#: Small enough not to drown the values beside a needle.
SHIFTS = Between(-1 / 64, 1 / 64)
TRAINING = "with autograd.train_mode():\n    out = {call}"


def scales(s: SizedLayout, count: int) -> dict[str, Tensor]:
    return {"gamma": s.tensor(POSITIVE, (count,)), "beta": s.tensor(SHIFTS, (count,))}


def batch(s: SizedLayout) -> Arguments:
    mean, var = (s.tensor(values, s.others).as_constant() for values in (SHIFTS, POSITIVE))
    return args(s.tensor(LOUD), **scales(s, *s.others), moving_mean=mean, moving_var=var, axis=1 - s.axis)


def channels_along_the_axis(s: SizedLayout) -> Arguments:
    shape = (1, *s.shape) if s.axis == 0 else (*s.shape, 1)
    return args(s.tensor(LOUD).reshape(*shape))


def by_batch(x: Array, gamma: Array, beta: Array, axis: int) -> Array:
    return scaled(standardised(x, 1 - axis, EPS), gamma, beta, axis)


def by_moving(x: Array, gamma: Array, beta: Array, moving_mean: Array, moving_var: Array, axis: int) -> Array:
    return scaled(x - spread(moving_mean, axis, 2), gamma / np.sqrt(moving_var + EPS), beta, axis)


def batch_norm(reference: Callable, **options: Any) -> Record:
    # A momentum of 1 leaves the moving statistics as they are, so they need no memory of their own.
    record = computes("nd.BatchNorm", reference, batch, eps=EPS, fix_gamma=False, momentum=1, **options)
    return record.on(*PLANAR).both_paths()


MAPS, CHANNELS = part(N, 4, 4, 4), part(4, values=POSITIVE)


def grouped(x: Array, gamma: Array, beta: Array) -> Array:
    return scaled(standardised(x.reshape(len(x), 2, -1), 2, EPS).reshape(x.shape), gamma, beta, 1)


def by_neighbours(x: Array) -> Array:
    adjacent = abs(np.subtract.outer(range(4), range(4))) <= 1
    return x / (2 + np.einsum("cd,ndhw->nchw", adjacent, x * x)) ** 0.75


def by_channel(x: Array, gamma: Array, beta: Array, mean: Array, var: Array) -> Array:
    return scaled(x - spread(mean, 1, 4), gamma / np.sqrt(var + EPS), beta, 1)


def with_statistics(op: str, **options: Any) -> list[Record]:
    """Each axis of an image in turn, with the statistics given."""

    def over(shape: Shape) -> Record:
        given = [part(shape[1], values=POSITIVE, constant=True)] * 4
        return batched(op, by_channel, part(*shape), *given, eps=EPS, fix_gamma=False, use_global_stats=True, **options)

    return in_turn(lambda shape: over(shape).unnamed(), (2, 2, 2, 2), channels=1, height=2, width=3)


def in_images(s: SizedLayout) -> Arguments:
    x = s.shaped((-(-s.size // 8), 2, 2, 2)).tensor(LOUD)
    mean, var = (s.tensor(values, (2,)).as_constant() for values in (SHIFTS, POSITIVE))
    return args(x, **scales(s, 2), moving_mean=mean, moving_var=var)


LONG_SUMS = [
    computes("nd.L2Normalization", lambda x: unit_length(x, 1, EPS), lambda s: args(s.tensor(LOUD)), eps=EPS)
        .on(*LAST_AXIS),
    computes("nd.L2Normalization", lambda x: unit_length(x, 1, EPS),
             channels_along_the_axis, eps=EPS, mode="channel").on(*PLANAR),
    computes("nd.L2Normalization", lambda x: unit_length(x, 2, EPS),
             lambda s: args(s.tensor(LOUD).reshape(1, *s.shape)), eps=EPS, mode="spatial").on(*LAST_AXIS),
    computes("nd.InstanceNorm", lambda x, gamma, beta: scaled(standardised(x, 2, EPS), gamma, beta, 1),
             lambda s: args(s.tensor(LOUD).reshape(1, *s.shape), **scales(s, s.shape[0])), eps=EPS).on(*LAST_AXIS),
    computes("nd.LayerNorm", lambda x, gamma, beta, axis: scaled(standardised(x, axis, EPS), gamma, beta, axis),
             lambda s: args(s.tensor(LOUD), **scales(s, s.length), axis=s.axis), eps=EPS).both_paths(),
    batch_norm(by_batch).named("training").written_as(TRAINING),
]  # fmt: skip

OPERATORS = [
    *LONG_SUMS,
    batch_norm(by_moving).named("inference").forward_only(),
    batch_norm(by_moving, use_global_stats=True).named("global-stats").written_as(TRAINING),
    batched("nd.GroupNorm", grouped, MAPS, CHANNELS, CHANNELS, num_groups=2, eps=EPS),
    batched("nd.LRN", by_neighbours, MAPS, nsize=3, alpha=3, beta=0.75, knorm=2).both_paths(),
    batched("nd.contrib.SyncBatchNorm", by_channel, MAPS, *[CHANNELS] * 4,
            key="norm", eps=EPS, fix_gamma=False, use_global_stats=True).unnamed(),
    batched("nd.contrib.BatchNormWithReLU", lambda *given: np.maximum(by_channel(*given), 0), MAPS, *[CHANNELS] * 4,
            eps=EPS, fix_gamma=False, use_global_stats=True).unnamed().forward_only(),
    computes("nd.BatchNorm", lambda x, gamma, beta: scaled(standardised(x, (0, 2, 3), EPS), gamma, beta, 1), in_images,
             eps=EPS, fix_gamma=False, momentum=1).named("training-images").on("vector").written_as(TRAINING)
        .both_paths(),
    *(record.both_paths() for record in with_statistics("nd.BatchNorm")),
    *with_statistics("nd.contrib.SyncBatchNorm", key="norm"),
    *in_turn(lambda shape: batched("nd.LRN", None, part(*shape), nsize=3, alpha=3, beta=0.75, knorm=2).both_paths(),
             (2, 4, 2, 2), channels=1, height=2, width=3),
    batched("nd.GroupNorm", None, part(2, N, 4), *[part(N, values=POSITIVE)] * 2, num_groups=COUNT, eps=EPS)
        .named("groups"),
    computes("nd.GroupNorm", lambda x, gamma, beta: scaled(standardised(x, 2, EPS), gamma, beta, 1),
             lambda s: args(s.tensor(LOUD).reshape(1, *s.shape), **scales(s, 2)), num_groups=2, eps=EPS)
        .named("space").on("long-last"),
    batched("nd.InstanceNorm", None, MAPS, CHANNELS, CHANNELS, eps=EPS).named("batch"),
    *(evenly(record) for record in LONG_SUMS if record.op != "nd.InstanceNorm"),  # which has no float64
]  # fmt: skip
