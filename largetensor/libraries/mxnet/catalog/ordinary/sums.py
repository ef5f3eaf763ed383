"""Sums that are the answer, or nearly: reductions, norms, running sums, counts and pooling."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from largetensor.cases.kinds import along, args, computes, in_np, over_all, whole
from largetensor.cases.layouts import SizedLayout
from largetensor.cases.ordinary import adds_up, in_both_floats, in_float16, ordinary, summing
from largetensor.cases.records import Arguments, Record
from largetensor.cases.tensors import BITS, Ordinary
from largetensor.libraries.mxnet.catalog.image import FACTOR, GREY, blended
from largetensor.libraries.mxnet.catalog.layers import POOLS
from largetensor.libraries.mxnet.catalog.optimizer import LAYERWISE, lamb, lans, spellings
from largetensor.libraries.mxnet.catalog.reduction import AVERAGE, L1, MEAN, NANSUM, NORM, SPREADS, SUM
from largetensor.libraries.mxnet.catalog.sparse import stored
from largetensor.oracle.expectations import Formula
from largetensor.oracle.folded import Folded
from largetensor.oracle.formulas import Array, histogram

#: One sum, two long rows, and fifty long columns: a kernel may add each up in another way.
LONG = ("vector", "long-last", "tall")
TOTALS = [SUM, in_np(SUM).both_paths()]
MEANS = [MEAN, in_np(MEAN).both_paths()]
NORMS = [NORM, NORM.spelt("np.linalg.norm")]


def of_everything(record: Record) -> Record:
    """The same with no axis given, on a matrix."""
    return summing(ordinary(over_all(record), "square"), lambda given: given.tensors["x"].size)


def counts(record: Record) -> Record:
    """How many elements of a mask are set."""
    return ordinary(replace(record, arguments=lambda s: args(s.tensor(BITS), axis=s.axis)).named("count"), "vector")


def running_sum(x: Array) -> Formula:
    """Of a vector. The sums grow, so they do not repeat as its values do."""
    partial = np.cumsum(x.core)

    def at(positions: np.ndarray) -> np.ndarray:
        periods, rest = np.divmod(positions.astype(np.int64), len(partial))
        return periods * partial[-1] + partial[rest]

    return Formula(x.shape, at)


def running_sum_from_the_end(head: Array, x: Array) -> Formula:
    forwards, total = running_sum(head).function, float(np.sum(head).dense())
    return Formula(x.shape, lambda positions: total - forwards(positions - 1))


def in_two_bins(s: SizedLayout) -> Arguments:
    digits = s.tensor(BITS, dtype="int32").as_constant()
    return args(digits, weights=s.x)


def weighed(x: Array, weights: Array) -> Array:
    return Folded.of([np.sum(weights * (x == digit)).dense() for digit in (0, 1)])


def pools(kind: str) -> Record:
    def reference(x: Array) -> Array:
        return np.expand_dims(POOLS[kind](x, 2), 2)

    options = {"pool_type": kind, "p_value": 2, "global_pool": True}
    record = computes("nd.Pooling", reference, lambda s: args(s.x.reshape(1, *s.shape)), **options)
    return ordinary(record.named(f"{kind}-global"), "row", "long-last")


def one_image(s: SizedLayout) -> Arguments:
    x = s.x.reshape(1, 1, *s.shape)
    s.shaped((x.size,))
    return args(x)


def pools_an_image(op: str, **options: Any) -> Record:
    return adds_up(op, lambda x: np.mean(x, (2, 3), keepdims=True), one_image, "square", **options)


def pixels(s: SizedLayout) -> Arguments:
    rows, columns = s.shape[0], -(-s.shape[1] // 3)
    return args(s.shaped((rows * columns,)).tensor(Ordinary(0, 255), (rows, columns, 3)))


def layerwise(name: str, rule: Callable) -> list[Record]:
    """These steps are scaled by the norms of whole tensors."""
    names = f"_internal._multi_{name}_update _internal._multi_mp_{name}_update"
    return [ordinary(record) for record in spellings(names, rule, (Ordinary(0, 1),) * 2, **LAYERWISE)]


def equal_chances(s: SizedLayout) -> Arguments:
    return args(s.listed([1 / s.length], s.shape, s.dtype))


#: A draw looks its category up in the running sum of the chances. 1% is nine standard errors of this mean.
MEAN_CATEGORY = adds_up(
    "nd.random.categorical",
    lambda p: Folded.of((p.size - 1) / 2),
    equal_chances,
    "vector",
    shape=2**18,
    dtype="float64",
).written_as("out = {call}.mean()")
CUMSUM = adds_up("np.cumsum", running_sum, whole, "vector").with_gradient(running_sum_from_the_end)

RECORDS = {
    "reduction": [
        *in_both_floats(ordinary(MEAN, *LONG)),
        *in_both_floats(ordinary(MEANS[1], *LONG).returning("float32")),
        *(each for record in (*TOTALS, NANSUM, L1) for each in in_both_floats(ordinary(record, *LONG), growth=1)),
        *(each for record in NORMS for each in in_both_floats(ordinary(record, *LONG), growth=0.5)),
        *(each for record in (AVERAGE, *SPREADS) for each in in_both_floats(ordinary(record, "vector", "tall"))),
        *map(of_everything, (*MEANS, *TOTALS, *NORMS)),
        *map(counts, TOTALS),
        *(ordinary(record, "vector").gradients_of("x") for record in (NORM, SPREADS[-1])),
        adds_up("np.average", lambda x, weights: np.sum(x * weights) / np.sum(weights),
                lambda s: args(s.x, weights=s.tensor(), axis=0), "vector").named("ordinary-weights"),
        CUMSUM,
        in_float16(CUMSUM.forward_only(), growth=1),
        *in_both_floats(adds_up("np.trace", lambda x: np.sum(np.diagonal(x)),
                                lambda s: args(s.tensor(shape=(s.length, s.length))), "square"), growth=1),
        adds_up("np.bincount", weighed, in_two_bins, "vector").named("ordinary-weights"),
        adds_up("nd.histogram", lambda x: [histogram(x >= 0.5, range(2)), Folded.of([0, 0.5, 1])], whole, "vector",
                bins=2, range=(0, 1)).returning("int64"),
    ],
    "random": [MEAN_CATEGORY.named("ordinary")],
    "layers": [
        *in_both_floats(pools("avg").both_paths()),
        *in_both_floats(pools("sum"), growth=1),
        *in_both_floats(pools("lp"), growth=0.5),
        pools_an_image("nd.Pooling", pool_type="avg", global_pool=True).named("ordinary-avg-image").both_paths(),
    ],
    "convolution": in_both_floats(pools_an_image("nd.contrib.AdaptiveAvgPooling2D", output_size=(1, 1)).both_paths()),
    "image": [
        adds_up("nd.image.random_contrast", lambda x: blended(x, 3 * np.mean(x * GREY)), pixels, "square", **FACTOR),
    ],
    "optimizer": [
        *in_both_floats(adds_up("nd.multi_sum_sq", lambda x: np.sum(x * x), whole, "vector", num_arrays=1)
                        .returning("float32")),
        *layerwise("lamb", lamb),
        *layerwise("lans", lans),
    ],
    "sparse": [
        ordinary(stored("csr", "x", "nd.sparse.sum", np.sum, along), "long-last", "tall"),
        ordinary(stored("csr", "x", "nd.sparse.mean", np.mean, along), "long-last", "tall"),
        ordinary(stored("row_sparse", "x", "nd._internal._square_sum", lambda x, axis: np.sum(x * x, axis), along),
                 "long-last", "tall"),
    ],
}  # fmt: skip
