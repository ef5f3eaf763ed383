"""Every operator that adds up along a long axis, on values as users have them. docs/precision.md says why."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from largetensor.cases.kinds import args, computes, whole
from largetensor.cases.layouts import SizedLayout
from largetensor.cases.ordinary import adds_up, in_float16, ordinary, summing
from largetensor.cases.records import Arguments, Record
from largetensor.cases.tensors import BITS, Ordinary
from largetensor.libraries.torch.catalog import activation, layers, linalg, loss, normalization, reduction
from largetensor.libraries.torch.catalog.kinds import F, Table, channels_last, over_all, strided
from largetensor.oracle.algebra import einsum
from largetensor.oracle.expectations import Formula
from largetensor.oracle.folded import Folded
from largetensor.oracle.formulas import Array, affine, histogram, standardised
from largetensor.oracle.functions import one_hot

#: One sum, and fifty long columns: a kernel may add each up in another way.
LONG = ("vector", "tall")
INSIDE = Ordinary(0.05, 0.95)


def in_narrow_floats(record: Record, growth: float = 0) -> Table:
    """bfloat16 has the range of float32, so only for float16 must the data shrink, as the sum grows to this power."""
    half = replace(record, dtypes=("bfloat16",), is_retyped=True, has_onednn_path=False).on(record.layouts[0])
    return [record, half, in_float16(record, growth)]


def of_everything(record: Record) -> Record:
    return summing(ordinary(record, "square"), lambda given: given.tensors["x"].size)


def running_sum(x: Array, dim: int) -> Formula:
    """Of a vector. The sums grow, so they do not repeat as its values do."""
    partial = np.cumsum(x.core)

    def at(positions: np.ndarray) -> np.ndarray:
        periods, rest = np.divmod(positions.astype(np.int64), len(partial))
        return periods * partial[-1] + partial[rest]

    return Formula(x.shape, at)


def in_two_bins(s: SizedLayout) -> Arguments:
    return args(s.tensor(BITS, dtype="uint8").as_constant(), s.x)


def weighed(bins: Array, weights: Array) -> Array:
    return einsum("ib,i->b", one_hot(bins, 2), weights)


def into_two_places(op: str, **options: Any) -> Record:
    def arguments(s: SizedLayout) -> Arguments:
        return args(s.tensor(shape=(2,)), 0, s.indices((0, 1)), s.x)

    return adds_up(op, lambda x, dim, bins, new: x + weighed(bins, new), arguments, "vector", **options)


def shared_by_a_batch(
    op: str, reference: Callable, arguments: Callable[[SizedLayout], Arguments], *names: str
) -> Record:
    """The gradient of what every sample uses is a sum over the batch."""
    return adds_up(op, reference, arguments, "long-first").named("ordinary-shared").gradients_of(*names)


def mean_of(each: Any) -> Callable[[Array, Array], Array]:
    return lambda x, y: np.mean(each(x, y))


def mean_loss(record: Record) -> Record:
    mean = mean_of(record.reference)
    return adds_up(record.op, mean, lambda s: args(s.tensor(INSIDE), s.tensor(INSIDE)), "vector", reduction="mean")


def mean_of_a_batch(record: Record) -> Record:
    mean = mean_of(record.reference)
    return adds_up(record.op, mean, lambda s: args(s.x, s.indices((0, 1), s.shape[:1])), "long-first")


def pools_whole(op: str, rank: int, size: Callable[[tuple[int, ...]], Any], channels: int = 1) -> Record:
    def arguments(s: SizedLayout) -> Arguments:
        sides = (-(-s.shape[0] // channels), *s.shape[1:], 1)[:rank]
        x = s.tensor(shape=(1, channels, *sides))
        s.shaped((x.size // channels,))
        return args(x, size(sides))

    def reference(x: Array, size: Any) -> Array:
        return np.mean(x, tuple(range(2, x.ndim)), keepdims=True)

    return adds_up(F + op, reference, arguments, "vector" if rank == 1 else "square")


def with_a_stride(record: Record) -> Record:
    return strided(ordinary(record, "vector"))


def one_image(s: SizedLayout) -> Arguments:
    x = s.tensor(shape=(1, 2, -(-s.shape[0] // 2), s.shape[1]))
    s.shaped((x.size,))
    return args(x, 1)


def looked_up(op: str, *between: int) -> Record:
    """The gradient of two values, each of which is picked again and again."""

    def arguments(s: SizedLayout) -> Arguments:
        return args(s.tensor(shape=(2,)), *between, s.indices((0, 1)))

    return adds_up(op, lambda x, *rest: x[rest[-1]], arguments, "vector").gradients_of("x")


def short_rows(s: SizedLayout) -> Arguments:
    return args(s.x, (2,), **normalization.scales(s, 2), eps=normalization.EPS)


def of_one_bag(s: SizedLayout) -> Arguments:
    return args(s.indices(range(8), (1, s.length), "int32"), s.tensor(shape=(8, 2)))


GLOBAL_POOLS = [
    *(pools_whole(f"adaptive_avg_pool{rank}d", rank, lambda sides: 1, 2) for rank in (2, 1, 3)),
    *(pools_whole(f"avg_pool{rank}d", rank, lambda sides: sides, 2) for rank in (2, 1, 3)),
]
PRODUCTS = (linalg.MATMUL[0], linalg.MM[0], linalg.MV, linalg.multiplies("torch.einsum", "ij,jk->ik")[0])

RECORDS = {
    "arithmetic": [shared_by_a_batch("torch.add", np.add, lambda s: args(s.x, s.tensor(shape=(2,))), "y")],
    "activation": [
        *in_narrow_floats(ordinary(activation.LOG_SOFTMAX, *LONG)),
        ordinary(activation.SOFTMAX, *LONG),
    ],
    "reduction": [
        *in_narrow_floats(ordinary(reduction.SUM, *LONG), growth=1),
        *in_narrow_floats(ordinary(reduction.MEAN, *LONG)),
        *in_narrow_floats(ordinary(reduction.NORM, *LONG), growth=0.5),
        *map(with_a_stride, (reduction.SUM, reduction.NORM)),
        ordinary(reduction.L1, "vector"),
        *map(of_everything, (over_all(reduction.MEAN), *reduction.WHOLE_NORMS)),
        *in_narrow_floats(ordinary(reduction.VAR, "vector")),
        *(ordinary(each, "vector") for each in (reduction.STD, reduction.NANSUM, reduction.NANMEAN, *reduction.BOTH)),
        *in_narrow_floats(ordinary(reduction.LOGSUMEXP, "vector")),
        ordinary(reduction.TRAPEZOID, "vector"),
        adds_up("torch.dist", lambda x, y: reduction.length_of(x - y), lambda s: args(s.x, s.tensor()), "vector"),
        *in_narrow_floats(adds_up("torch.cumsum", running_sum, lambda s: args(s.x, 0), "vector"), growth=1),
        adds_up("torch.bincount", weighed, in_two_bins, "vector").named("ordinary-weights"),
        adds_up("torch.histc", lambda x: histogram(x >= 0.5, range(2)), whole, "vector", bins=2, min=0, max=1),
        adds_up("torch.histogram", lambda x: [histogram(x >= 0.5, range(2)), Folded.of([0, 0.5, 1])], whole, "vector",
                bins=2, range=(0, 1)),
    ],
    "indexing": [
        *in_narrow_floats(into_two_places("torch.index_add")),
        into_two_places("torch.scatter_add"),
        into_two_places("torch.scatter_reduce", reduce="sum"),
        adds_up("torch.index_put", lambda x, bins, new: x + weighed(bins[0], new),
                lambda s: args(s.tensor(shape=(2,)), [s.indices((0, 1))], s.x), "vector", accumulate=True),
        *in_narrow_floats(shared_by_a_batch(F + "embedding", lambda x, y: y[x],
                          lambda s: args(s.indices((0, 1), s.shape[:1]), s.tensor(shape=(2, 2))), "y")),
        *(looked_up(op, 0) for op in ("torch.index_select", "torch.gather")),
        *in_narrow_floats(looked_up("torch.Tensor.__getitem__")),
        adds_up(F + "embedding_bag", lambda x, y: np.mean(y[x], 1), of_one_bag, "vector", mode="mean"),
    ],
    "normalization": [
        *(ordinary(each, "long-last") for each in (normalization.LAYER_NORM, normalization.RMS_NORM)),
        *(ordinary(each, "long-last") for each in (normalization.GROUP_NORM, normalization.INSTANCE_NORM)),
        ordinary(normalization.BATCH_NORM, "long-first"),
        ordinary(normalization.OF_IMAGES),
        channels_last(ordinary(normalization.OF_IMAGES)),
        channels_last(adds_up(F + "group_norm", lambda x, groups: standardised(x, (1, 2, 3), 1e-5), one_image, "square")
                      .named("ordinary-image")),
        ordinary(normalization.NORMALIZE, "vector"),
        ordinary(normalization.COSINE, "vector"),
        *in_narrow_floats(shared_by_a_batch(F + "layer_norm", normalization.over(1), short_rows, "bias")),
        ordinary(normalization.BATCH_NORM, "long-first").named("ordinary-shared").gradients_of("weight", "bias"),
    ],
    "layers": [
        ordinary(layers.LINEAR, "long-last"),
        shared_by_a_batch(F + "linear", affine,
                          lambda s: args(s.x, s.tensor(shape=(2, 2)), s.tensor(shape=(2,))), "y", "z"),
        *GLOBAL_POOLS,
        *map(channels_last, (GLOBAL_POOLS[0], GLOBAL_POOLS[3])),
    ],
    "loss": [
        *in_narrow_floats(mean_loss(loss.OF_EACH[0])),
        *map(mean_loss, loss.OF_EACH[1:]),
        *in_narrow_floats(mean_of_a_batch(loss.CROSS_ENTROPY)),
        *in_narrow_floats(mean_of_a_batch(loss.NLL)),
    ],
    "linalg": [
        *in_narrow_floats(ordinary(linalg.DOTS[0]), growth=1),
        *map(ordinary, linalg.DOTS[1:]),
        with_a_stride(linalg.DOTS[0]),
        *(ordinary(record, "long-last") for record in PRODUCTS),
        ordinary(computes("torch.cdist", lambda x, y: reduction.length_of(x - y, 1)[None],
                          lambda s: args(s.x, s.tensor())), "row"),
    ],
}  # fmt: skip


def records_of(family: str) -> Table:
    return RECORDS.get(family, [])
