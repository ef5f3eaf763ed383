"""Operators on the boxes and regions in images."""

import math

from largetensor.libraries.mxnet.rules.images import IN_BATCHES, LARGE, is_large
from largetensor.libraries.mxnet.rules.operators import Operator
from largetensor.libraries.mxnet.rules.usual import OTHER_SIZE, in_parts
from largetensor.rules.calls import Call
from largetensor.rules.rule import ERROR, INT, STRAY, VALUE, Rule, WayRound

BOX_IOU = Operator("nd.contrib.box_iou(lhs, rhs)", "npx.box_iou")
ROI_ALIGN = Operator("nd.contrib.ROIAlign(data, rois)")
PSROI_POOLING = Operator("nd.contrib.PSROIPooling(data, rois)")
PROPOSALS = [
    Operator(f"nd.contrib.{name}(cls_prob, bbox_pred, im_info, rpn_pre_nms_top_n=6000)")
    for name in ("Proposal", "MultiProposal")
]
BOX_NMS = Operator("nd.contrib.box_nms(data)", "nd.contrib.box_non_maximum_suppression", "npx.box_nms")
TARGET = Operator(
    "nd.contrib.MultiBoxTarget(anchor, label, cls_pred, overlap_threshold, ignore_label, negative_mining_ratio=-1)",
    "npx.multibox_target",
)


def anchors_per_image(c: Call) -> int:
    """Each has two scores."""
    return c.cls_prob.after(0) // 2


def proposal_workspace(c: Call) -> int:
    anchors = anchors_per_image(c)
    kept = min(c.rpn_pre_nms_top_n, anchors) if c.rpn_pre_nms_top_n > 0 else anchors
    return c.cls_prob.shape[0] * (7 * anchors + 8 * kept)


def boxes(c: Call) -> int:
    return c.x.size // c.x.shape[-1]


def last_target_offset(c: Call) -> int:
    """Where the last sample starts in the largest of its labels, overlaps, targets and, if they are read, scores."""
    (samples, labels, width), anchors = c.label.shape, c.anchor.shape[1]
    scores = c.cls_pred.after(0) if c.negative_mining_ratio > 0 else 0
    return (samples - 1) * max(labels * width, labels * anchors, 4 * anchors, scores)


FEWER_IMAGES = "Pass fewer images at a time, with the regions that lie in them."
FAR_REGION = "It fails only for a region in an image that lies that far into the batch."

RULES = [
    Rule("overlap-count", [BOX_IOU], "one list has 2^29 boxes or more, or there are 2^31 pairs or more",
         lambda c: max(c.lhs.size, c.rhs.size, c.lhs.size * c.rhs.size // 16) >= INT,
         kinds=ERROR, says=(OTHER_SIZE,), source="src/operator/contrib/bounding_box-inl.h:674",
         why="The number of coordinates is computed in `int`.",
         instead=in_parts("nd.contrib.box_iou/vector", "nd.contrib.box_iou(x[part], y)", "nd.empty((len(x), 8, 1))",
                          "Work on parts of the longer list.")),
    Rule("roi-align-offset", [ROI_ALIGN], "the images have more than 2^31 elements between them", is_large,
         kinds=STRAY, source="src/operator/contrib/roi_align.cc:234",
         why="The offset of an image in the batch is computed in `int`.", safe_side=FAR_REGION,
         instead=WayRound(FEWER_IMAGES,
                          "each = []\n"
                          "for number, *box in y.asnumpy().tolist():\n"
                          "    image, region = x[int(number) : int(number) + 1], nd.array([[0, *box]])\n"
                          "    each.append(nd.contrib.ROIAlign(image, region, spatial_scale=1, pooled_size=(1, 1), "
                          "sample_ratio=1))\n"
                          "out = nd.concat(*each, dim=0)",
                          "nd.contrib.ROIAlign/vector")),
    Rule("psroi-offset", [PSROI_POOLING], "the images have more than 2^31 elements between them", is_large,
         kinds=STRAY, source="src/operator/contrib/psroi_pooling.cc:77",
         why="The offset of an image in the batch is computed in `int`.", safe_side=FAR_REGION,
         instead=WayRound(FEWER_IMAGES,
                          "each = []\n"
                          "for number, *box in y.asnumpy().tolist():\n"
                          "    image, region = x[int(number) : int(number) + 1], nd.array([[0, *box]])\n"
                          "    each.append(nd.contrib.PSROIPooling(image, region, output_dim=x.shape[1], "
                          "spatial_scale=1, pooled_size=1))\n"
                          "out = nd.concat(*each, dim=0)",
                          "nd.contrib.PSROIPooling/vector")),
    Rule("proposal-workspace", PROPOSALS,
         "7 for each anchor and 8 for each box that is kept add up to 2^31 or more over the batch",
         lambda c: proposal_workspace(c) >= INT,
         kinds=ERROR + STRAY, says=("Memory allocation failed",), source="src/operator/contrib/proposal.cc:310",
         why="The size of the workspace is computed in `int`. So it is in `multi_proposal.cc:297`.",
         instead=WayRound("Pass fewer images at a time, or tiles of one image."),
         tried_on="nd.contrib.MultiProposal/vector"),
    Rule("proposal-order", PROPOSALS, "one image has more than 2^24 anchors",
         lambda c: anchors_per_image(c) > 2**24,
         kinds=VALUE, source="src/operator/contrib/proposal.cc:183",
         why="The anchors are sorted by their numbers, which are kept in float32.",
         safe_side="It fails only if float32 cannot hold the number of one of the best anchors.",
         instead=WayRound("Work on tiles of the image."), tried_on="nd.contrib.Proposal/square"),
    Rule("nms-offset", [BOX_NMS], LARGE, is_large,
         kinds=STRAY, in_gradient=True, source="src/operator/contrib/bounding_box-inl.h:346",
         why="The offset of a box is computed in `int`.",
         safe_side="It fails only if a box that lies that far is among the `topk` best of its scene.",
         instead=WayRound("Work on parts of the batch, or drop the boxes with low scores first."),
         tried_on="nd.contrib.box_nms/one-scene/vector"),
    Rule("nms-record", [BOX_NMS], "there are more than 2^24 boxes in all in float32, or 2,048 in float16",
         lambda c: boxes(c) > {"float32": 2**24, "float16": 2**11}.get(c.x.dtype, math.inf) + 1,
         kinds=STRAY, backward=True, source="src/operator/contrib/bounding_box-inl.h:351",
         why="The number of each box that is kept is stored in the data's dtype, so its gradient goes to a neighbour.",
         safe_side="It fails only if that dtype cannot hold the number of a box that is kept.",
         instead=WayRound("Cast to float64 first.",
                          "out = nd.contrib.box_nms(x.astype('float64'), topk=400).astype(x.dtype)",
                          "nd.contrib.box_nms/one-scene/vector/backward"),
         tried_on="nd.contrib.box_nms/one-scene/vector/backward"),
    Rule("multibox-target-offset", [TARGET],
         "a sample starts 2^31 elements or more into the labels, the targets or the overlaps of labels with anchors, "
         "or into the scores if `negative_mining_ratio` is set",
         lambda c: last_target_offset(c) >= INT,
         kinds=STRAY, source="src/operator/contrib/multibox_target.cc:185",
         why="The offsets of a sample are computed in `int`.",
         safe_side="Only the scores have been seen to fail. The compiler may have widened the other offsets.",
         instead=WayRound(IN_BATCHES,
                          "cuts = [len(y) * n // 16 for n in range(17)]\n"
                          "each = [nd.contrib.MultiBoxTarget(x, y[a:b], z[a:b], negative_mining_ratio=1)\n"
                          "        for a, b in zip(cuts, cuts[1:])]\n"
                          "out = [nd.concat(*parts, dim=0) for parts in zip(*each)]",
                          "nd.contrib.MultiBoxTarget/hard-negatives/vector"),
         tried_on="nd.contrib.MultiBoxTarget/hard-negatives/vector"),
]  # fmt: skip
