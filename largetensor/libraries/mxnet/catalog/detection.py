"""Boxes, anchors and regions of interest, on a long batch of small scenes."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from largetensor.cases.batches import N, batched, part
from largetensor.cases.kinds import args, computes, gives
from largetensor.cases.layouts import SizedLayout
from largetensor.cases.records import Arguments, Record
from largetensor.cases.tensors import BITS, POSITIVE, WIDE, ZEROS, Between, OneOf
from largetensor.oracle.expectations import Formula
from largetensor.oracle.folded import Folded
from largetensor.oracle.formulas import Array

UNIT = Between(0, 1)
#: Those of COCO, and the background. With so many, the scores are a detector's largest tensor.
CLASSES = 81


def cornered(a: np.ndarray) -> np.ndarray:
    """The last four numbers become a box: left, top, right, bottom."""
    return np.concatenate([a[..., :-4], a[..., -4:-2] / 2, a[..., -2:] / 2 + 0.5], -1)


def labelled(a: np.ndarray) -> np.ndarray:
    """The first becomes a class as well."""
    return np.concatenate([np.round(a[..., :1]), cornered(a)[..., 1:]], -1)


BOXES = part(N, 8, 4, values=UNIT, shaping=cornered)
ANCHORS = part(1, 8, 4, values=[0, 0, 0.5, 0.5, 0.2, 0.2, 0.9, 0.9, 0.4, 0.1, 1, 0.7, 0.1, 0.3, 0.6, 1])
PROPOSING: dict[str, Any] = dict(scales=(1,), ratios=(1,), rpn_pre_nms_top_n=4, rpn_post_nms_top_n=1, rpn_min_size=1)


def overlap(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    def area(box: np.ndarray) -> np.ndarray:
        return (box[..., 2:] - box[..., :2]).clip(0).prod(-1)

    a = a[..., None, :]
    shared = area(np.concatenate([np.maximum(a, b)[..., :2], np.minimum(a, b)[..., 2:]], -1))
    return shared / (area(a) + area(b) - shared)


def pools_far_images(op: str, pool: Callable, box: list[float], **options: Any) -> Record:
    """Each region is the whole of an image that lies past a limit. Images are large enough for float32 to name them."""

    def arguments(s: SizedLayout) -> Arguments:
        channels = 4 if s.size < 2**20 else 1024
        images = s.tensor(shape=(-(-s.size // (4 * channels)), channels, 2, 2))
        regions = [[position // (4 * channels), *box] for position in s.anchors(s.size)]
        sized = {"output_dim": channels} if "PSROI" in op else {}
        return args(images, s.listed(np.ravel(regions).tolist(), np.shape(regions), s.dtype), **sized)

    def reference(images: Array, regions: Array) -> Array:
        return pool(images[regions[:, 0]], (2, 3), keepdims=True)

    # A region names its image in the data's dtype, and no narrower one counts that far.
    return computes(op, reference, arguments, spatial_scale=1, **options).unnamed().on("vector").otherwise_in("float64")


def anchor_boxes(x: Array) -> Formula:
    """One anchor of size 1 for each pixel of a map with one row."""
    width = x.shape[3]

    def corner(i: np.ndarray) -> np.ndarray:
        pixel, which = np.divmod(i, 4)
        return np.where(which % 2, which // 2, (pixel + which // 2) / width)

    return Formula((1, width, 4), corner)


def best_is_last(s: SizedLayout) -> Arguments:
    """The last place on the map has the best score, and the last of the offsets makes its box as high as the image."""
    rows, columns = s.blocked()
    scores, offsets = (s.tensor(ZEROS, (1, channels, rows, columns)) for channels in (2, 4))
    planted = replace(scores, needles={scores.size - 1: 1}), replace(offsets, needles={offsets.size - 1: np.log(rows)})
    return args(*planted, s.listed([16 * rows, 16 * columns, 1], (1, 3), s.dtype))


def best_box(scores: Array, offsets: Array, image: Array) -> Array:
    height, width = image.dense()[0, :2]
    stretch = np.exp(offsets[:, 3:, -1:, -1:].dense().item())
    return Folded.of([[0, width - 16, height - 8 - 8 * stretch, width - 1, height - 1]])


def in_rows(rows: list[int], values: ArrayLike) -> dict[int, float]:
    """Needles for these rows of a scene."""
    return dict(zip((6 * row + column for row in rows for column in range(6)), np.ravel(values), strict=True))


def few_good_boxes(s: SizedLayout) -> Arguments:
    """One scene in which all boxes score 0, but for the first, those past each limit, and the last two.

    Those lie side by side and score the better the later they come. The first is covered by the last.
    """
    count = -(-s.size // 6)
    scene = s.shaped((count, 6), axis=1).tensor(ZEROS)
    rows = sorted({count - 2, *(position // 6 for position in s.anchors(scene.size))})
    lefts = [len(rows) - 1, *range(1, len(rows))]
    boxes = [[1, (1 + rank) / 16, left, 0.25, left + 0.75, 1] for rank, left in enumerate(lefts)]
    return args(replace(scene, needles=in_rows(rows, boxes)))


def kept_rows(scene: Folded) -> list[int]:
    """Best first, without the boxes that a better one overlaps by over a half."""
    scores, corners, kept = scene.core[:, 1], scene.core[:, 2:], list[int]()
    for slot in sorted(np.flatnonzero(scores > 0), key=lambda slot: -scores[slot]):
        if np.all(overlap(corners[slot], corners[kept]) <= 0.5):
            kept.append(slot)
    return scene.folds[0].positions[kept].tolist()


def kept_boxes(scene: Folded) -> Folded:
    boxes = scene.grid([kept_rows(scene), np.arange(6)])
    return Folded.repeating(np.array([-1.0]), scene.shape, dict(enumerate(boxes.ravel())))


def back_to_their_rows(head: Folded, scene: Folded) -> Folded:
    rows = kept_rows(scene)
    return Folded.repeating(np.zeros(1), scene.shape, in_rows(rows, head.grid([np.arange(len(rows)), np.arange(6)])))


OPERATORS = [
    batched("nd.contrib.box_iou", overlap, BOXES, part(1, 4, values=[0.1, 0.2, 0.7, 0.8])).forward_only(),
    batched("nd.contrib.box_nms", None, part(N, 8, 6, values=UNIT, shaping=labelled)),
    gives("nd.contrib.box_nms", kept_boxes, few_good_boxes, topk=400).named("one-scene")
        .with_gradient(back_to_their_rows),
    batched("nd.contrib.box_decode", None, part(N, 8, 4), ANCHORS, format="corner").unnamed().forward_only(),
    batched("nd.contrib.box_encode", None, part(N, 8, values=BITS), part(N, 8, values=OneOf(range(8))), BOXES, BOXES,
            part(4, values=[0]), part(4, values=[0.5])).forward_only(),
    batched("nd.contrib.bipartite_matching", None, part(N, 4, 4, values=POSITIVE), threshold=0.1).forward_only(),
    computes("nd.contrib.MultiBoxPrior", anchor_boxes, lambda s: args(s.tensor(shape=(1, 1, 1, s.size // 4))))
        .on("vector").forward_only(),
    batched("nd.contrib.MultiBoxTarget", None, ANCHORS, part(N, 2, 5, values=UNIT, shaping=labelled), part(N, 3, 8),
            output=32).forward_only(),
    batched("nd.contrib.MultiBoxTarget", None, ANCHORS, part(N, 1, 5, values=UNIT, shaping=labelled),
            part(N, CLASSES, 8, values=WIDE), negative_mining_ratio=1).named("hard-negatives").forward_only(),
    batched("nd.contrib.MultiBoxDetection", None, part(N, 3, 8, values=UNIT), part(N, 32), ANCHORS, output=48)
        .forward_only(),
    batched("nd.contrib.MultiBoxDetection", None, part(N, CLASSES, 8, values=UNIT), part(N, 32), ANCHORS)
        .named("classes").forward_only(),
    batched("nd.contrib.MultiProposal", None, part(N, 2, 4, 4, values=UNIT), part(N, 4, 4, 4),
            part(N, 3, values=[64, 64, 1]), **PROPOSING)
        .forward_only().written_as("out = {call}.asnumpy()[:, 1:].copy()"),  # the first column numbers the samples
    computes("nd.contrib.Proposal", best_box, best_is_last, **PROPOSING).on("square").forward_only(),
    pools_far_images("nd.ROIPooling", np.max, [0, 0, 1, 1], pooled_size=(1, 1)),
    pools_far_images("nd.contrib.ROIAlign", np.mean, [0, 0, 1, 1], pooled_size=(1, 1), sample_ratio=1),
    pools_far_images("nd.contrib.RROIAlign", np.mean, [0.5, 0.5, 1, 1, 0], pooled_size=(1, 1), sampling_ratio=1)
        .forward_only(),
    pools_far_images("nd.contrib.PSROIPooling", np.mean, [0, 0, 1, 1], pooled_size=1),
    pools_far_images("nd.contrib.DeformablePSROIPooling", lambda x, *_, **__: x[:, :, :1, :1], [0.4, 0.4, 0.4, 0.4],
                     pooled_size=1, group_size=1, no_trans=True),
]  # fmt: skip
