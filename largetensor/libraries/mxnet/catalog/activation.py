"""Activations and their losses. In a long row, a few needles hold all of a softmax's weight."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
from scipy import special

from largetensor.cases.kinds import (
    args,
    computes,
    elementwise,
    evenly,
    reduces,
)
from largetensor.cases.layouts import (
    LAST_AXIS,
    MATRICES,
    PLANAR,
    SizedLayout,
)
from largetensor.cases.records import Arguments, Record
from largetensor.cases.tensors import (
    LOGITS,
    POSITIVE,
    TOWERING,
    Between,
    towering,
)
from largetensor.oracle.expectations import ELEMENTWISE
from largetensor.oracle.formulas import (
    Array,
    before,
    log_softmax,
    picked,
    softmax,
    spread,
)
from largetensor.oracle.functions import one_hot

BENDING = Between(-4, 4)
ACTIVATIONS = {
    "relu": lambda x: np.maximum(x, 0),
    "sigmoid": special.expit,
    "tanh": np.tanh,
    "softrelu": lambda x: np.logaddexp(x, 0),
    "softsign": lambda x: x / (1 + abs(x)),
    "log_sigmoid": special.log_expit,
    "mish": lambda x: x * np.tanh(np.logaddexp(x, 0)),
}
LEAKY = {
    "leaky": lambda x: np.where(x > 0, x, x / 4),
    "elu": lambda x: np.where(x > 0, x, np.expm1(x) / 4),
    "selu": lambda x: 1.0507009873554805 * np.where(x > 0, x, 1.6732632423543772 * np.expm1(x)),
    "gelu": lambda x: x * special.ndtr(x),
}


def softmaxes(op: str, reference: Callable) -> list[Record]:
    return [
        reduces(op, reference, LOGITS).both_paths(),
        reduces(op, reference, LOGITS, temperature=0.75).named("temperature").on(*MATRICES),
    ]


def masked(x: Array, length: Array, axis: int) -> Array:
    kept = before(length, x.shape[axis], axis)
    return softmax(np.where(kept, x, -1e4), axis) * kept


def with_lengths(s: SizedLayout) -> Arguments:
    """Most of each row is kept: the gradient of a row of one is 0, of which rounding is all."""
    lengths = s.picks(1)
    lengths = replace(lengths, pattern=np.maximum(lengths.pattern, s.length * 3 // 4))
    return args(s.tensor(LOGITS), length=lengths, axis=s.axis)


def labelled(s: SizedLayout) -> Arguments:
    labels = s.picks()
    return args(s.tensor(LOGITS), s.listed(labels.pattern.tolist(), labels.shape, s.dtype))


def far_label(s: SizedLayout) -> Arguments:
    return args(s.tensor(LOGITS), s.listed([s.far], s.others, s.dtype))


def rarely_wrong(s: SizedLayout) -> Arguments:
    """Every row is sure of its label but those past the limits, so the loss is theirs and sums exactly."""
    labels = s.indices((0, 1), s.others, s.dtype)
    rows = [position // 2 for position in s.anchors(s.size)]
    doubts = {2 * row + 1 - int(labels.pattern[row % len(labels.pattern)]): 41 + at for at, row in enumerate(rows)}
    sure = 40 * np.stack([1 - labels.pattern, labels.pattern], 1).ravel()
    return args(replace(s.listed(sure.tolist(), s.shape, s.dtype), needles=doubts, constant=False), labels)


def cross_entropy(x: Array, label: Array) -> Array:
    return -np.sum(picked(log_softmax(x), label, 1))


def label_error(head: Array, x: Array, label: Array) -> Array:
    return softmax(x) - one_hot(label, x.shape[1])


def with_mask(s: SizedLayout) -> Arguments:
    """One element of each period is masked, so that no row is masked whole."""
    mask = s.indices([0, *[1] * (s.scale.period - 1)], dtype="bool")
    return args(s.tensor(LOGITS), mask, axis=s.axis)


def masked_softmax(x: Array, kept: Array, axis: int) -> Array:
    return softmax(np.where(kept, x, -1e4), axis) * kept


def masked_log_softmax(x: Array, kept: Array, axis: int) -> Array:
    return np.where(kept, log_softmax(np.where(kept, x, -1e4), axis), -np.inf)


def masked_log_slope(head: Array, x: Array, kept: Array, axis: int) -> Array:
    return head * kept - masked_softmax(x, kept, axis) * np.sum(head * kept, axis, keepdims=True)


def loses(name: str, loss: Callable) -> list[Record]:
    """A Gluon loss, which takes the mean of each sample."""
    op = f"gluon.loss.{name}"

    def arguments(s: SizedLayout) -> Arguments:
        return args(s.tensor(TOWERING), s.tensor(Between(-1, 1, lambda length: -towering(length))).as_constant())

    record = computes(op, lambda x, y: np.mean(loss(x - y), 1), arguments)
    record = record.on("square", "long-last").written_as(f"out = {op}()(x, y)").in_one_dtype()
    return [record, evenly(record).returning("float32").within(ELEMENTWISE)]


OPERATORS = [
    *(elementwise("nd.Activation", f, BENDING, act_type=name).both_paths() for name, f in ACTIVATIONS.items()),
    *(elementwise("nd.LeakyReLU", f, BENDING, act_type=name).both_paths() for name, f in LEAKY.items()),
    elementwise("nd.LeakyReLU", LEAKY["leaky"], act_type="rrelu", lower_bound=0.25, upper_bound=0.25)
        .written_as("out, slopes = {call}"),
    computes("nd.LeakyReLU", lambda x, gamma: np.where(x > 0, x, x * spread(gamma, 1, 2)),
             lambda s: args(s.x, gamma=s.tensor(POSITIVE, s.shape[1:])), act_type="prelu").on(*MATRICES),
    elementwise("nd.relu", ACTIVATIONS["relu"]),
    elementwise("nd.sigmoid", special.expit, BENDING),
    *softmaxes("nd.softmax", softmax),
    computes("nd.softmax", masked, with_lengths, use_length=True).on(*PLANAR),
    *softmaxes("nd.log_softmax", log_softmax),
    computes("nd.softmax_cross_entropy", cross_entropy, rarely_wrong).on("long-first-across")
        .with_gradient(lambda head, x, label: head * label_error(head, x, label)),
    computes("nd.softmax_cross_entropy", cross_entropy, far_label).on("long-last", "row"),
    computes("nd.SoftmaxOutput", lambda x, label: softmax(x), labelled)
        .on(*LAST_AXIS).with_gradient(label_error).both_paths(),
    elementwise("npx.relu", ACTIVATIONS["relu"]),
    elementwise("npx.sigmoid", special.expit, BENDING),
    *(elementwise(f"nd.{name}", ACTIVATIONS[name], BENDING) for name in ("softsign", "log_sigmoid", "mish")),
    elementwise("nd.hard_sigmoid", lambda x: np.clip(0.3 * x + 0.5, 0, 1), BENDING, alpha=0.3),
    elementwise("nd.smooth_l1", lambda x: np.where(abs(x) < 1, x * x / 2, abs(x) - 0.5), Between(-3, 3), scalar=1),
    reduces("nd.softmin", lambda x, axis: softmax(-x, axis), Between(39, 41, lambda length: -2)),
    computes("nd.SoftmaxActivation", softmax, lambda s: args(s.tensor(LOGITS))).on(*LAST_AXIS),
    computes("nd.SoftmaxActivation", softmax, lambda s: args(s.x)).in_one_dtype()
        .on("rank3-leading", "rank4-axis0", "rank4-axis2", "rank5-axis0"),
    computes("nd.SoftmaxActivation", lambda x: softmax(x, 1), lambda s: args(s.x), mode="channel")
        .on("rank3-axis2", "rank4-axis0", "rank4-axis3", "rank5-axis2"),
    computes("nd.masked_softmax", masked_softmax, with_mask).on(*PLANAR).in_any_rank(),
    computes("nd.masked_log_softmax", masked_log_softmax, with_mask).on(*PLANAR).with_gradient(masked_log_slope),
    *(evenly(reduces(op, f, LOGITS)) for op, f in {"nd.softmax": softmax, "nd.log_softmax": log_softmax}.items()),
    *loses("L1Loss", abs),
    *loses("L2Loss", lambda error: error * error / 2),
]  # fmt: skip
