"""Convolutions and resampling: on one image in each layout, and on a long batch of small images."""

from collections.abc import Callable
from itertools import product
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from largetensor.cases.batches import COUNT, N, batched, in_turn, part, weights
from largetensor.cases.kinds import args, computes, rearranges, together
from largetensor.cases.layouts import MATRICES, SizedLayout
from largetensor.cases.records import Arguments, Record
from largetensor.cases.tensors import POSITIVE, TOWERING, Between
from largetensor.libraries.mxnet.catalog.shape import image
from largetensor.oracle.folded import Shape
from largetensor.oracle.formulas import Array, depth_to_space, space_to_depth

IMAGES, FILTERS = part(N, 2, 6, 6), part(2, 2, 3, 3)
TWO_BY_TWO = {"kernel": (2, 2), "num_filter": 1, "no_bias": True}
THREE_BY_THREE: dict[str, Any] = {"kernel": (3, 3), "num_filter": 2, "no_bias": True}
#: Otherwise oneDNN reorders the filters where they lie, which a tile cannot take.
TRAINING = "with autograd.train_mode():\n    out = {call}"
#: Affine maps that keep the sampling grid inside the image.
MAPS = part(N, 6, values=Between(-0.3, 0.3))


def filtered(shape: Callable[[SizedLayout], tuple]) -> Callable[[SizedLayout], Arguments]:
    return lambda s: args(s.tensor(shape=(1, 1, *shape(s))), s.tensor(POSITIVE, (1, 1, 2, 2)).as_constant())


def slides(x: Array, weight: Array) -> Array:
    rows, columns = x.shape[2] - 1, x.shape[3] - 1
    return sum(x[:, :, i : i + rows, j : j + columns] * weight[0, 0, i, j] for i, j in product(range(2), repeat=2))


def convolved(x: np.ndarray, weight: np.ndarray) -> np.ndarray:
    patches = sliding_window_view(x, (1, 1, *weight.shape[2:]))
    return np.einsum("nchwabij,fcij->nfhw", patches, weight)


def deconvolved(x: np.ndarray, weight: np.ndarray) -> np.ndarray:
    return convolved(np.pad(x, [(0, 0), (0, 0), (2, 2), (2, 2)]), weight.swapaxes(0, 1)[..., ::-1, ::-1])


def doubled(x: Array) -> Array:
    return depth_to_space(np.repeat(x, 4, 1))


def quarter(s: SizedLayout) -> Arguments:
    return args(s.tensor(shape=(1, 1, *s.blocked())))


def convolves(op: str) -> list[Record]:
    """Each axis of the sample in turn, in one to three dimensions. Each filter's gradient is checked too."""

    def over(shape: Shape) -> Record:
        space = len(shape) - 2
        window: dict[str, Any] = {"kernel": (3,) * space, "pad": (1,) * space}
        return batched(op, None, part(*shape), weights(2, 2, *[3] * space), num_filter=2, no_bias=True, **window)

    def pointwise(x: Shape, filters: Shape, **options: Any) -> Record:
        record = batched(op, None, part(*x), weights(*filters), kernel=(1, 1), no_bias=True, **options)
        return record.written_as(TRAINING)

    many = (N, 2, 1, 1) if op == "nd.Convolution" else (2, N, 1, 1)
    records = [
        *in_turn(lambda shape: over(shape).named("1d"), (2, 2, 4), width=2),
        *in_turn(lambda shape: over(shape).named("2d"), (2, 2, 4, 4), batch=0, height=2, width=3),
        *in_turn(lambda shape: over(shape).named("3d"), (2, 2, 3, 3, 3), batch=0, depth=2, width=4),
        pointwise((2, 2, 2, 2), many, num_filter=COUNT, output=8).named("filters").forward_only(),
        pointwise((2, N, 2, 2), (N, 1, 1, 1), num_filter=COUNT, num_group=COUNT).named("groups"),
    ]
    return [record.both_paths() for record in records]


def many_channels(s: SizedLayout) -> Arguments:
    return args(s.tensor(TOWERING).reshape(*s.shape, 1, 1), s.tensor(POSITIVE).reshape(*s.shape, 1, 1))


PLANES = part(2, N, 4, 4)


def heightened(s: SizedLayout) -> Arguments:
    rows, columns = s.half().shape
    return args(s.tensor(shape=(1, 1, rows, columns)), height=2 * rows - 1, width=columns)


def halfway(x: Array) -> Array:
    """The rows, and the mean of each two between them."""
    doubled = np.repeat(x, 2, 2)
    return (doubled[:, :, :-1] + doubled[:, :, 1:]) / 2


def lowered(s: SizedLayout) -> Arguments:
    rows, columns = s.even().shape
    return args(s.tensor(shape=(1, 1, rows, columns)), output_size=(rows // 2, columns))


HIGH = ("tall", "square-across")


OPERATORS = [
    computes("nd.Convolution", slides, filtered(lambda s: s.shape), **TWO_BY_TWO).unnamed().on(*MATRICES).both_paths(),
    batched("nd.Convolution", convolved, IMAGES, FILTERS, **THREE_BY_THREE).named("batch").both_paths(),
    computes("nd.Deconvolution", lambda x, weight: depth_to_space(x * np.reshape(weight, (1, 4, 1, 1))),
             filtered(SizedLayout.blocked), stride=(2, 2), **TWO_BY_TWO).unnamed().on(*MATRICES).both_paths(),
    batched("nd.Deconvolution", deconvolved, IMAGES, FILTERS, output=128, **THREE_BY_THREE).named("batch").both_paths(),
    batched("npx.deformable_convolution", None, part(N, 8, 6, 6), part(N, 18, 4, 4, constant=True), part(2, 8, 3, 3),
            **THREE_BY_THREE).unnamed(),
    batched("npx.modulated_deformable_convolution", None, part(N, 8, 6, 6), part(N, 18, 4, 4, constant=True),
            part(N, 9, 4, 4), part(2, 8, 3, 3), im2col_step=1, **THREE_BY_THREE).unnamed().forward_only(),
    batched("nd.Correlation", lambda x, y: (x * y).mean(1, keepdims=True), IMAGES, IMAGES, max_displacement=0),
    rearranges("nd.im2col", lambda x: np.reshape(space_to_depth(x), (1, 4, -1)), image, kernel=(2, 2), stride=(2, 2))
        .on(*MATRICES).typed("float32"),
    rearranges("nd.UpSampling", doubled, quarter, scale=2, sample_type="nearest").on(*MATRICES).typed("float32"),
    batched("nd.UpSampling", None, part(N, 2, 4, 4), part(2, 1, 4, 4), output=128,
            scale=2, sample_type="bilinear", num_filter=2, num_args=2),
    batched("nd.contrib.AdaptiveAvgPooling2D", lambda x: x.reshape(-1, 2, 3, 2, 3, 2).mean((3, 5)), IMAGES,
            output_size=(3, 3)).both_paths(),
    batched("nd.contrib.BilinearResize2D", None, IMAGES, height=4, width=5),
    batched("nd.GridGenerator", None, MAPS, output=72, transform_type="affine", target_shape=(6, 6)),
    batched("nd.GridGenerator", None, IMAGES, transform_type="warp"),
    batched("nd.BilinearSampler", None, IMAGES, IMAGES),
    batched("nd.SpatialTransformer", None, IMAGES, MAPS,
            transform_type="affine", sampler_type="bilinear", target_shape=(6, 6)).unnamed(),
    *convolves("nd.Convolution"),
    *convolves("nd.Deconvolution"),
    computes("nd.Convolution", lambda x, weight: np.einsum("nchw,fchw->nfhw", x, weight), many_channels,
             kernel=(1, 1), num_filter=2, no_bias=True).named("channels").on("long-last").both_paths()
        .written_as(TRAINING),
    batched("nd.im2col", None, part(N, 2, 3, 3, 3), output=128, kernel=(2, 2, 2)).named("3d"),
    batched("nd.im2col", None, part(1, N, 2, 2, 1), kernel=(1, 1, 1)).named("3d-channels"),
    *in_turn(lambda shape: batched("nd.Correlation", lambda x, y: (x * y).mean(1, keepdims=True), part(*shape),
                                   part(*shape), max_displacement=0), (2, 2, 4, 4), height=2, width=3),
    *(record.named(f"{record.mode}-channels".strip("-")) for record in (
        batched("nd.UpSampling", None, PLANES, output=128, scale=2, sample_type="nearest"),
        batched("nd.contrib.AdaptiveAvgPooling2D", None, PLANES, output_size=(2, 2)).both_paths(),
        batched("nd.contrib.BilinearResize2D", None, PLANES, height=3, width=5),
        batched("nd.BilinearSampler", None, PLANES, part(2, 2, 4, 4)),
        batched("nd.SpatialTransformer", None, PLANES, part(2, 6, values=Between(-0.3, 0.3)),
                transform_type="affine", sampler_type="bilinear", target_shape=(4, 4)).unnamed(),
    )),
    # These work out where each element comes from in float32, which holds no odd position past 2^24.
    computes("nd.contrib.BilinearResize2D", halfway, heightened).named("coordinates").on(*HIGH),
    computes("nd.contrib.AdaptiveAvgPooling2D", lambda x: (x[:, :, ::2] + x[:, :, 1::2]) / 2, lowered)
        .named("coordinates").on(*HIGH).both_paths(),
    *(together(batched(op, None, IMAGES, weights(2, 2, 3, 3), weights(2), kernel=(3, 3), num_filter=2, no_bias=False)
               .named("bias"), "vector").both_paths() for op in ("nd.Convolution", "nd.Deconvolution")),
]  # fmt: skip
