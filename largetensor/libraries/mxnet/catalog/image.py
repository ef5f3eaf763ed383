"""Image transforms: on one image of three channels in each layout, and on a long batch of small images.

A random transform gets a range of one value, so that it has one right answer.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from largetensor.cases.batches import N, batched, part
from largetensor.cases.kinds import args, computes
from largetensor.cases.layouts import MATRICES, SizedLayout
from largetensor.cases.records import Arguments, Record
from largetensor.cases.tensors import Between
from largetensor.oracle.folded import Folded
from largetensor.oracle.formulas import Array, same

PIXELS = Between(0, 256)
BATCH = part(N, 4, 6, 3, values=PIXELS)
GREY = Folded.of([0.299, 0.587, 0.114])
NEAREST, LINEAR = 0, 1
#: MXNet compares `p` with a normal draw, not a uniform one, so at p=1 it leaves one image in six unflipped.
CERTAIN = 10


def picture(s: SizedLayout, shrink: int = 1) -> Arguments:
    """The layout's longer axis gives up a factor of 3 to the channels."""
    return args(s.tensor(shape=(*s.resized(-(-s.length // (3 * shrink))), 3)))


def transforms(op: str, reference: Callable, **options: Any) -> Record:
    return computes(op, reference, picture, **options).on(*MATRICES).forward_only()


def blended(x: Array, grey: Array) -> Array:
    return 1.5 * x - 0.5 * grey


def widened(s: SizedLayout) -> Arguments:
    (x,) = picture(s, 2).positional
    return args(x, w=2 * x.shape[1], h=x.shape[0])


FACTOR: dict[str, Any] = {"min_factor": 1.5, "max_factor": 1.5}


def heightened(s: SizedLayout) -> Arguments:
    rows, columns = -(-s.shape[0] // 2), -(-s.shape[1] // 3)
    return args(s.tensor(shape=(rows, columns, 3)), size=(columns, 2 * rows))


def twice_as_high(x: Array) -> Array:
    """Each new row lies a quarter of the way from an old one to its neighbour."""
    doubled = np.pad(np.repeat(x, 2, 0), [(1, 1), (0, 0), (0, 0)], "edge")
    return (doubled[:-2] + 2 * doubled[1:-1] + doubled[2:]) / 4


def last_rows(s: SizedLayout) -> Arguments:
    rows, columns = s.shape[0], -(-s.shape[1] // 3)
    return args(s.tensor(shape=(rows, columns, 3)), x=0, y=rows - 9, width=columns, height=9)


#: With p=1 all of these flips should be alike. One in six is not, so it is all but sure to show.
MANY_TIMES = "out = {call}\nfor _ in range(63):\n    nd.maximum(out, {call}).copyto(out)"


OPERATORS = [
    transforms("nd.image.to_tensor", lambda x: np.moveaxis(x, 2, 0) / 255).returning("float32"),
    batched("nd.image.to_tensor", lambda x: np.moveaxis(x, 3, 1) / 255, BATCH).named("batch").forward_only(),
    computes("nd.image.normalize", lambda x: (x - 0.25) / 2, lambda s: args(s.x.reshape(1, *s.shape)), mean=0.25, std=2)
        .on(*MATRICES),
    batched("nd.image.normalize", lambda x: (x - 0.25) / 2, part(N, 3, 4, 6), mean=0.25, std=2).named("batch"),
    transforms("nd.image.flip_left_right", lambda x: x[:, ::-1]),
    transforms("nd.image.flip_top_bottom", lambda x: x[::-1]),
    transforms("nd.image.random_flip_left_right", lambda x: x[:, ::-1], p=CERTAIN),
    transforms("nd.image.random_flip_top_bottom", lambda x: x[::-1], p=CERTAIN),
    transforms("nd.image.random_brightness", lambda x: 1.5 * x, **FACTOR),
    transforms("nd.image.random_contrast", lambda x: blended(x, 3 * np.mean(x * GREY)), **FACTOR),
    transforms("nd.image.random_lighting", same, alpha_std=0),
    transforms("nd.image.random_color_jitter", same, brightness=1e-6, contrast=0, saturation=0, hue=0),
    batched("nd.image.random_saturation", None, part(N, 8, 3, values=PIXELS), **FACTOR).forward_only(),
    batched("nd.image.random_hue", None, part(N, 8, 3, values=PIXELS), min_factor=0.25, max_factor=0.25).forward_only(),
    batched("nd.image.adjust_lighting", None, part(N, 8, 3), alpha=(0.01, 0.02, 0.03)).forward_only(),
    batched("nd.image.crop", lambda images: images[:, 1:, 2:], BATCH, x=2, y=1, width=4, height=3),
    batched("nd.image.random_crop", lambda x: x[:, 1:, 2:], BATCH, xrange=(1, 1), yrange=(1, 1), width=4, height=3)
        .forward_only(),
    batched("nd.image.resize", lambda x: x[:, ::2, ::2], BATCH, size=(3, 2), interp=NEAREST).forward_only(),
    batched("nd.image.random_resized_crop", lambda x: x[:, ::2, ::2], BATCH, width=3, height=2, area=(1, 1),
            ratio=(1.5, 1.5), interp=NEAREST).forward_only(),
    computes("nd._internal._cvimresize", lambda x: np.repeat(x, 2, 1), widened, interp=NEAREST)
        .on(*MATRICES).forward_only(),
    transforms("mxnet.image.copyMakeBorder", lambda x: np.pad(x, [(1, 0), (0, 0), (0, 0)]),
               top=1, bot=0, left=0, right=0),
    computes("nd.image.resize", twice_as_high, heightened, interp=LINEAR).named("coordinates")
        .on("tall", "square-across").forward_only(),
    *(transforms(f"nd.image.random_flip_{way}", flip, p=1).named("certain").on("square").written_as(MANY_TIMES)
      for way, flip in {"left_right": lambda x: x[:, ::-1], "top_bottom": lambda x: x[::-1]}.items()),
    computes("nd.image.crop", lambda pixels, y: pixels[y:], last_rows).named("far").on("tall", "column"),
]  # fmt: skip
