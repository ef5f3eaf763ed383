"""The values that the inputs of a model's layer get: ones that the layer takes, and that reach past each limit."""

from __future__ import annotations

import re

import numpy as np

from largetensor.cases.repeating import PERIOD, Repeating
from largetensor.libraries.mxnet.models.nodes import Node

Range = tuple[float, float]
#: As activations are, the usual values are of both signs and do not cancel. The others are for a narrower domain.
RANGES: tuple[Range, ...] = ((-1.5, 2), (0.1, 0.9), (1.25, 4))
BATCH_NORMS = ("BatchNorm", "_contrib_SyncBatchNorm")
_NEEDS_POSITIVE = re.compile(r"(^|_)(r?power|r?div|r?true_divide|reciprocal|r?mod)(_scalar)?$")
#: The second input has a row of positions for each of the first one's leading axes.
_GATHERS = ("gather_nd", "_npi_advanced_indexing_multiple")
_TAKE_LENGTHS = ("softmax", "log_softmax", "SequenceMask", "SequenceLast", "SequenceReverse")
_TAKE_REGIONS = ("ROIPooling", "_contrib_ROIAlign")


def counted_axes(node: Node) -> list[int]:
    """The axes of the first input in which the second holds positions or lengths."""
    if len(inputs := node.real.inputs) < 2:
        return []
    if node.op == "pick" or node.op in _TAKE_LENGTHS:
        default = 0 if node.op.startswith("Sequence") else -1
        return [int(node.real.attribute("axis", default=default)) % len(inputs[0].shape)]
    if node.op in _GATHERS:
        return list(range(inputs[1].shape[0]))
    return [0] if node.op == "_npi_advanced_indexing" else []


def _counts(node: Node, drawn: Repeating) -> np.ndarray:
    """Positions or lengths, of which the first is the largest that there can be."""
    shape, shares = node.real.inputs[0].shape, drawn.core.copy()
    lengths = np.array([shape[axis] for axis in counted_axes(node)])
    rows = shares.reshape(len(lengths), -1)
    rows[:, 0] = 1
    counts = np.minimum(np.floor(rows * lengths[:, None]), lengths[:, None] - 1) + (node.op in _TAKE_LENGTHS)
    return counts.reshape(shares.shape)


def _regions(node: Node, drawn: Repeating) -> np.ndarray:
    """Each is an image's number and two corners. The first lies at the far end of the last image."""
    images, _, height, width = node.real.inputs[0].shape
    shares = np.resize(drawn.core, (len(drawn.core), 5))
    shares[0] = 1
    sides = np.array([width - 1, height - 1]) / node.real.attribute("spatial_scale")
    numbers = np.round(shares[:, :1] * (images - 1))
    return np.hstack([numbers, shares[:, 1:3] / 2 * sides, (1 + shares[:, 3:]) / 2 * sides])


def _range(node: Node, number: int, usual: Range) -> Range:
    sized, tensor = node.real, node.real.inputs[number]
    if node.op == "one_hot":
        return 0, sized.attribute("depth")
    if tensor.dtype == "bool":
        return 0.1, 2  # mostly true, as a mask is
    if not tensor.is_float:
        return 0, 2 if len(sized.inputs) > 1 and sized.inputs[0].is_float else 100
    if _NEEDS_POSITIVE.search(node.op) or (node.op in BATCH_NORMS and number in (1, 4)):
        return RANGES[2]
    if node.op == "RNN" and number == 1:  # so that its state forgets, and no gate saturates
        return -(reach := sized.attribute("state_size") ** -0.5 / 2), reach
    return usual


def _input(node: Node, number: int, drawn: Repeating, usual: Range) -> Repeating:
    if number == 1 and counted_axes(node):
        core = _counts(node, drawn)
    elif number == 1 and node.op in _TAKE_REGIONS:
        core = _regions(node, drawn)
    elif number == 0 and "where" in node.op:
        core = drawn.core < 0.5
    else:
        return drawn.between(*_range(node, number, usual), node.real.inputs[number].dtype)
    return Repeating(drawn.shape, np.asarray(core).astype(node.real.inputs[number].dtype))


def inputs_of(
    node: Node, random: np.random.Generator, usual: Range = RANGES[0], period: int = PERIOD
) -> list[Repeating]:
    inputs = []
    for number, tensor in enumerate(node.real.inputs):
        # A recurrent layer's weights are one vector, and a gather's first axis must not repeat.
        long_axis = 0 if number == 1 and node.op in ("RNN", *_GATHERS) else None
        inputs.append(_input(node, number, Repeating.drawn(tensor.shape, random, long_axis, period), usual))
    return inputs
