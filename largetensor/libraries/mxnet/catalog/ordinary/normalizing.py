"""Sums that every element is then divided by: softmax, normalizations, and the losses. Each has its default eps."""

from collections.abc import Callable
from typing import Any

import numpy as np

from largetensor.cases.kinds import Builder, along, args, whole
from largetensor.cases.layouts import SizedLayout
from largetensor.cases.ordinary import adds_up, in_both_floats, in_float16, summing
from largetensor.cases.records import Arguments, Record
from largetensor.cases.tensors import BITS, Tensor
from largetensor.libraries.mxnet.catalog.activation import (
    cross_entropy,
    masked,
    masked_log_slope,
    masked_log_softmax,
    masked_softmax,
    with_lengths,
    with_mask,
)
from largetensor.libraries.mxnet.catalog.normalization import TRAINING, channels_along_the_axis, scales
from largetensor.oracle.formulas import Array, log_softmax, scaled, softmax, standardised, unit_length

LONG = ("long-last", "tall")
#: MXNet's defaults.
EPS = {"nd.LayerNorm": 1e-5, "nd.GroupNorm": 1e-5, "nd.InstanceNorm": 1e-3, "nd.BatchNorm": 1e-3}
#: A momentum of 1 leaves the moving statistics as they are.
OF_THE_BATCH: dict[str, Any] = {"fix_gamma": False, "momentum": 1}


def both_ways(record: Record) -> list[Record]:
    """The gradient has sums of its own. It is tried in the first layout."""
    return [record, record.on(record.layouts[0]).gradients_of("x")]


def labelled(s: SizedLayout) -> Arguments:
    return args(s.x, s.tensor(BITS, s.shape[:1]).as_constant())


def of_the_batch(record: Record) -> Record:
    return summing(record, lambda given: given.tensors["x"].shape[0])


def loses(name: str, loss: Callable) -> Record:
    """A Gluon loss, which takes the mean of each sample."""
    op = f"gluon.loss.{name}"
    record = adds_up(op, lambda x, y: np.mean(loss(x, y), 1), lambda s: args(s.x, s.tensor()), "long-last")
    return record.written_as(f"out = {op}()(x, y)")


def normalizes(op: str, over: Any, channel: int, arguments: Builder, *layouts: str, **options: Any) -> Record:
    """The statistics are taken `over` these axes, and the scales lie along the axis `channel`."""

    def reference(x: Array, gamma: Array, beta: Array) -> Array:
        return scaled(standardised(x, over, EPS.get(op, EPS["nd.BatchNorm"])), gamma, beta, channel)

    return adds_up(op, reference, arguments, *layouts, **options)


def with_its_scales(record: Record) -> list[Record]:
    return [*in_both_floats(record), *in_both_floats(record.gradients_of("x")), record.gradients_of("gamma", "beta")]


def layer(s: SizedLayout) -> Arguments:
    return args(s.x, **scales(s, s.shape[1]))


def planes(s: SizedLayout) -> Arguments:
    return args(s.x.reshape(1, *s.shape), **scales(s, s.shape[0]))


def with_statistics(s: SizedLayout, x: Tensor) -> Arguments:
    """BatchNorm keeps these four in float32, whatever the data's dtype."""
    gamma, beta, mean, var = (s.tensor(shape=x.shape[1:2], dtype="float32") for _ in range(4))
    s.shaped((x.size // x.shape[1],))
    return args(x, gamma=gamma, beta=beta, moving_mean=mean.as_constant(), moving_var=var.as_constant())


def maps(s: SizedLayout) -> Arguments:
    """A long batch of small samples, over which the gradients of the scales are summed."""
    return args(s.shaped((s.size // 2,)).tensor(shape=(s.size // 4, 2, 4)), **scales(s, 2))


def images(s: SizedLayout) -> Arguments:
    return with_statistics(s, s.tensor(shape=(s.size // 8, 2, 2, 2)))


def of_unit_length(axis: int, arguments: Builder, *layouts: str, **options: Any) -> Record:
    return adds_up("nd.L2Normalization", lambda x: unit_length(x, axis, 1e-10), arguments, *layouts, **options)


SOFTMAX = adds_up("nd.softmax", softmax, along, *LONG).both_paths()
LOG_SOFTMAX = adds_up("nd.log_softmax", log_softmax, along, *LONG).both_paths()
LAYER = normalizes("nd.LayerNorm", 1, 1, layer, "long-last").both_paths()
BATCH = normalizes("nd.BatchNorm", 0, 1, lambda s: with_statistics(s, s.x), "tall", **OF_THE_BATCH).written_as(TRAINING)
BATCH_OF_IMAGES = normalizes("nd.BatchNorm", (0, 2, 3), 1, images, "vector", **OF_THE_BATCH).written_as(TRAINING)
SAMPLES = {"nd.InstanceNorm": {}, "nd.GroupNorm": {"num_groups": 2}}

RECORDS = {
    "activation": [
        *both_ways(SOFTMAX),
        *both_ways(LOG_SOFTMAX),
        # The shares of a long row are too small for float16, but their logarithms are not.
        in_float16(LOG_SOFTMAX),
        *both_ways(adds_up("nd.softmin", lambda x, axis: softmax(-x, axis), along, "long-last")),
        *both_ways(adds_up("nd.SoftmaxActivation", softmax, whole, "long-last")),
        *both_ways(adds_up("nd.softmax", masked, with_lengths, "long-last", use_length=True)),
        *both_ways(adds_up("nd.masked_softmax", masked_softmax, with_mask, "long-last").both_paths()),
        *both_ways(adds_up("nd.masked_log_softmax", masked_log_softmax, with_mask, "long-last")
                   .with_gradient(masked_log_slope).forward_only()),
        adds_up("nd.SoftmaxOutput", lambda x, label: softmax(x), labelled, "long-last").both_paths(),
        adds_up("nd.softmax_cross_entropy", cross_entropy, labelled, "long-last"),
        of_the_batch(adds_up("nd.softmax_cross_entropy", cross_entropy, labelled, "long-first-across")),
        *in_both_floats(loses("L2Loss", lambda x, y: (x - y) ** 2 / 2).returning("float32")),
        loses("L1Loss", lambda x, y: abs(x - y)),
    ],
    "normalization": [
        *in_both_floats(of_unit_length(1, whole, "long-last")),
        of_unit_length(1, whole, "long-last").gradients_of("x"),
        *both_ways(of_unit_length(1, channels_along_the_axis, "long-last", "tall", mode="channel")),
        *both_ways(of_unit_length(2, lambda s: args(s.x.reshape(1, *s.shape)), "long-last", mode="spatial")),
        *in_both_floats(LAYER),
        *in_both_floats(LAYER.gradients_of("x")),
        *in_both_floats(of_the_batch(LAYER.on("tall-across")).gradients_of("gamma", "beta")),
        normalizes("nd.LayerNorm", 0, 0, lambda s: args(s.x, **scales(s, s.length)), "long-first", axis=0),
        *with_its_scales(BATCH.named("ordinary").both_paths()),
        *with_its_scales(BATCH_OF_IMAGES.named("ordinary-images").both_paths()),
        normalizes("nd.contrib.SyncBatchNorm", (0, 2, 3), 1, images, "vector", key="norm", **OF_THE_BATCH)
            .written_as(TRAINING).named("ordinary"),
        *(each for op, options in SAMPLES.items()
          for each in with_its_scales(normalizes(op, 2, 1, planes, "long-last", **options))),
        *(normalizes(op, 2, 1, maps, "vector", **options).named("ordinary-batch").gradients_of("gamma", "beta")
          for op, options in SAMPLES.items()),
    ],
}  # fmt: skip
