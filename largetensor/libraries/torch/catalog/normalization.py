"""Normalizations. The layout's axis is the one that the statistics are taken over."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from largetensor.cases.batches import N, batched, part, weights
from largetensor.cases.kinds import args, computes, evenly
from largetensor.cases.layouts import FIRST_AXIS, LAST_AXIS, SizedLayout
from largetensor.cases.records import Arguments, Record
from largetensor.cases.tensors import LOUD, POSITIVE, Between, Tensor
from largetensor.libraries.torch.catalog.kinds import F, and_not_contiguous, channels_last, reduces, with_keyword
from largetensor.libraries.torch.catalog.reduction import FEW, length_of
from largetensor.oracle.formulas import Array, scaled, spread, standardised

#: With a small eps, a row of two has a gradient of almost 0, of which rounding is most.
EPS = 0.25
#: Small enough not to drown the values beside a needle.
SHIFTS = Between(-1 / 64, 1 / 64)
IMAGES, CHANNELS = part(N, 4, 4, 4), part(4, values=POSITIVE)


def scales(s: SizedLayout, count: int) -> dict[str, Tensor]:
    return {"weight": s.tensor(POSITIVE, (count,)), "bias": s.tensor(SHIFTS, (count,))}


def by_root_mean_square(x: Array, shape: tuple[int], weight: Array) -> Array:
    return x / np.sqrt(np.mean(x * x, 1, keepdims=True) + EPS) * weight


def by_moving(x: Array, mean: Array, var: Array, weight: Array, bias: Array) -> Array:
    return scaled(x - spread(mean, 1, x.ndim), weight / np.sqrt(var + EPS), bias, 1)


def over(axes: int | tuple[int, ...]) -> Callable:
    """With a scale and a shift for each channel."""
    return lambda x, *_, weight, bias: scaled(standardised(x, axes, EPS), weight, bias, 1)


def one_sample(s: SizedLayout, *between: int) -> Arguments:
    return args(s.tensor(LOUD).reshape(1, *s.shape), *between, **scales(s, s.shape[0]))


def many_images(s: SizedLayout) -> Arguments:
    return args(s.shaped((-(-s.size // 8), 2, 2, 2)).tensor(LOUD), None, None, **scales(s, 2))


def cosine(x: Array, y: Array, dim: int) -> Array:
    return np.sum(x * y, dim) / (length_of(x, dim) * length_of(y, dim))


def at_an_angle(s: SizedLayout) -> Arguments:
    """With the same needles in both, every long row would have a cosine of 1."""
    x, y = s.tensor(LOUD), s.tensor(LOUD).as_constant()
    needles = {spot: height * (1 + rank * rank % 7) for rank, (spot, height) in enumerate(y.needles.items())}
    return args(x, replace(y, needles=needles), s.axis)


def in_training(arguments: Callable[[SizedLayout], Arguments], axes: int | tuple[int, ...]) -> Record:
    return computes(F + "batch_norm", over(axes), arguments, training=True, eps=EPS)


LAYER_NORM = computes(F + "layer_norm", over(1), lambda s: args(s.tensor(LOUD), (s.length,), **scales(s, s.length)),
                      eps=EPS).on(*LAST_AXIS)  # fmt: skip
RMS_NORM = computes(F + "rms_norm", by_root_mean_square,
                    lambda s: args(s.tensor(LOUD), (s.length,), s.tensor(POSITIVE, (s.length,))),
                    eps=EPS).on("square", "long-last")  # fmt: skip
BATCH_NORM = in_training(lambda s: args(s.tensor(LOUD), None, None, **scales(s, s.shape[1])), 0).on(*FIRST_AXIS)
OF_IMAGES = in_training(many_images, (0, 2, 3)).named("training-images").on("vector")
GROUP_NORM = computes(F + "group_norm", over(2), lambda s: one_sample(s, s.shape[0]), eps=EPS).on("square", "long-last")
INSTANCE_NORM = computes(F + "instance_norm", over(2), one_sample, eps=EPS).on("square", "long-last")
NORMALIZE = with_keyword(reduces(F + "normalize", lambda x, dim: x / np.expand_dims(length_of(x, dim), dim))).on(*FEW)
COSINE = computes(F + "cosine_similarity", cosine, at_an_angle)
BATCHES = [
    batched(F + "batch_norm", by_moving, IMAGES, *[CHANNELS] * 4, eps=EPS).named("inference"),
    batched(F + "group_norm", None, IMAGES, 2, weights(4), weights(4), eps=EPS).named("batch"),
    batched(F + "instance_norm", None, IMAGES, eps=EPS).named("batch"),
    batched(F + "local_response_norm", None, IMAGES, 3, alpha=3),
]
LONG_SUMS = [LAYER_NORM, BATCH_NORM, RMS_NORM, GROUP_NORM, INSTANCE_NORM, NORMALIZE]

OPERATORS = and_not_contiguous([
    *LONG_SUMS,
    OF_IMAGES,
    *BATCHES,
    *map(channels_last, (OF_IMAGES, *BATCHES)),
    COSINE.on("square", "long-last").forward_only().otherwise_in("float64"),
    *map(evenly, LONG_SUMS),
])  # fmt: skip
