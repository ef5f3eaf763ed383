"""The shapes of one node. MXNet's inference wraps at 32 bits too, so it is held to how they grow from small inputs."""

from __future__ import annotations

import math
import re
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache
from typing import Any

import numpy as np

from largetensor.libraries.mxnet.models import tracing
from largetensor.libraries.mxnet.models.nodes import Given, Sized, Spec
from largetensor.model.sizes import LIMITS
from largetensor.worker.launch import tidy

#: An input's number, and one of its axes.
Axis = tuple[int, int]
#: Small lengths are tried this far apart, as a node may take only every second or every 48th.
_STEPS = (1, 2, 4, 48, 960)
#: A length may be a polynomial of the degree 4, and two more points show that it is.
_POINTS = 7
_NUMBER = re.compile(r"(?<![\w.-])\d+(?![\w.])")


class Refused(Exception):
    """MXNet's inference does not take these shapes."""


@cache
def _inferred(op: str, attributes: tuple[tuple[str, str], ...], inputs: tuple[Spec, ...]) -> Sized | str:
    names = [f"input{number}" for number in range(len(inputs))]
    nodes: list[dict[str, Any]] = [{"op": "null", "name": name, "inputs": []} for name in names]
    nodes.append(
        {"op": op, "name": "node", "attrs": dict(attributes), "inputs": [[at, 0, 0] for at in range(len(names))]}
    )
    try:
        known, outputs = tracing.inferred(nodes, dict(zip(names, inputs, strict=True)))
    except Exception as error:
        return tidy(str(error)).rpartition("Error in operator node: ")[2]
    if any(length < 0 for tensor in outputs for length in tensor.shape):
        return "the shape of its output depends on the data"
    return Sized(dict(attributes), tuple(known[name] for name in names), tuple(outputs))


def _own(attributes: dict[str, str]) -> dict[str, str]:
    """Without the notes that Gluon leaves on a node."""
    return {key: value for key, value in attributes.items() if not key.startswith("__")}


def inferred(op: str, attributes: dict[str, str], inputs: Sequence[Spec]) -> Sized:
    """MXNet's word for it."""
    if isinstance(sized := _inferred(op, tuple(_own(attributes).items()), tuple(inputs)), str):
        raise Refused(sized)
    return sized


def specs_of(sized: Sized) -> list[Spec]:
    return [Spec(each.shape, each.dtype) for each in sized.inputs]


def with_length(inputs: Sequence[Spec], axes: Collection[Axis], length: int) -> list[Spec]:
    return [
        Spec(each.shape and tuple(length if (at, axis) in axes else n for axis, n in enumerate(each.shape)), each.dtype)
        for at, each in enumerate(inputs)
    ]


def respelt(attributes: dict[str, str], length: int, other: int) -> dict[str, str]:
    """For attributes that repeat a length, as a table's `input_dim` does, or a multiple of it, as a new height may."""

    def scaled(number: re.Match[str]) -> str:
        times, rest = divmod(int(number[0]), length)
        return number[0] if rest else str(times * other)

    return {key: _NUMBER.sub(scaled, value) for key, value in attributes.items()}


def axes_of_length(inputs: Sequence[Spec], length: int) -> list[Axis]:
    return [(at, axis) for at, each in enumerate(inputs) for axis, n in enumerate(each.shape or ()) if n == length]


def _continued(values: list[int], place: int) -> int | None:
    """The polynomial through `values`, which lie at 0, 1, 2 and so on, at another place. None if they lie on none."""
    differences = [np.diff(np.array(values, object), order)[0] for order in range(len(values))]
    if any(differences[-2:]):
        return None
    return sum(difference * math.comb(place, order) for order, difference in enumerate(differences))


def _grown(long: int, at: Callable[[int], Sized]) -> Sized | None:
    """What the shapes come to as one number grows from small to `long`. `at` infers them for a value of it."""
    for step in (step for step in _STEPS if step * (_POINTS + 2) < long):
        values = [long % step + step * (2 + point) for point in range(_POINTS)]
        with suppress(Refused):
            small, tensors = [at(value) for value in values], []
            if len({tuple(len(tensor.shape) for tensor in each.tensors) for each in small}) > 1:
                return None  # the number counts outputs or axes
            for same in zip(*(each.tensors for each in small), strict=True):
                rows = zip(*(tensor.shape for tensor in same), strict=True)
                lengths = [_continued(list(row), (long - values[0]) // step) for row in rows]
                tensors.append(Given(tuple(-1 if each is None else each for each in lengths), same[0].dtype))
            if all(length >= 0 for tensor in tensors for length in tensor.shape):
                count = len(small[0].inputs)
                return Sized(small[0].attributes, tuple(tensors[:count]), tuple(tensors[count:]))
    return None


def _growths(op: str, attributes: dict[str, str], inputs: Sequence[Spec]) -> Iterator[Sized]:
    """By the inputs' longest length, and by the largest number among the attributes, such as a count of repeats."""
    own = _own(attributes)
    length = max((length for each in inputs for length in each.shape or ()), default=0)
    number = max((int(each) for value in own.values() for each in _NUMBER.findall(value)), default=0)
    axes = axes_of_length(inputs, length)
    for long, at in (
        (length, lambda short: inferred(op, own, with_length(inputs, axes, short))),
        (number, lambda small: inferred(op, respelt(own, number, small), inputs)),
        (
            length * (number >= length),
            lambda short: inferred(op, respelt(own, length, short), with_length(inputs, axes, short)),
        ),
    ):
        if grown := _grown(long, at):
            yield replace(grown, attributes=own)


def _has_wrapped(said: Sized, grown: Sized) -> bool:
    """Shapes may also just stop growing, as a slice's do."""
    pairs = list(zip(grown.outputs, said.outputs, strict=False))
    lengths = [pair for ours, theirs in pairs for pair in zip(ours.shape, theirs.shape, strict=False)]
    sizes = [(ours.size, theirs.size) for ours, theirs in pairs]
    return any(ours > theirs and (ours - theirs) % LIMITS[1] == 0 for ours, theirs in sizes + lengths)


def checked(op: str, attributes: dict[str, str], inputs: Sequence[Spec]) -> tuple[Sized, str | None]:
    """The true shapes, and what MXNet makes of them if it is wrong. Raises Refused if the inputs are at fault."""
    growths = _growths(op, attributes, inputs)
    try:
        said = inferred(op, attributes, inputs)
    except Refused as refusal:
        if not (grown := next((each for each in growths if each.largest.size >= LIMITS[0] - 1), None)):
            raise
        return grown, f"MXNet takes the same shapes when they are small, and refuses these: {refusal}"
    if not (grown := next((each for each in growths if _has_wrapped(said, each)), None)):
        return said, None
    got, right = (", ".join(str(each.shape) for each in side.outputs) for side in (said, grown))
    return grown, f"MXNet gives its output the shape {got}, where it grows to {right} from small inputs"
