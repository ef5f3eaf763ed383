"""The axes along which a layer can be cut short, as far as its shapes tell. No table lists them: each is tried."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import combinations

from largetensor.cases.repeating import PERIOD
from largetensor.libraries.mxnet.models import shapes
from largetensor.libraries.mxnet.models.nodes import Node, Sized
from largetensor.libraries.mxnet.models.shapes import Axis

#: In elements: a layer is cut down to the first if it can be, and the second is still quick to run.
_SMALL, LONGER = 2**18, 2**22
#: The strides that are tried, and the periods that a border may take.
_STRIDES, WIDEST_BORDER = (1, 2, 3, 4, 5, 6, 8, 12, 16, 32, 64), 16


@dataclass(frozen=True)
class Stretch:
    """Axes of the inputs that have one length, and can only be cut short together."""

    length: int
    axes: frozenset[Axis]
    #: Whether an attribute repeats the length.
    is_spelt: bool
    #: It is cut by multiples of this.
    step: int
    #: For each axis of a tensor that it shortens, by how much with each step. Outputs are numbered after the inputs.
    periods: dict[Axis, int]
    #: The steps that are left for each border.
    border: int

    @property
    def short(self) -> int:
        return self.length % self.step + self.step * (1 + 2 * self.border)


def resized(op: str, real: Sized, lengths: Sequence[tuple[Stretch, int]]) -> Sized | None:
    inputs, attributes = shapes.specs_of(real), real.attributes
    for stretch, length in lengths:
        inputs = shapes.with_length(inputs, stretch.axes, length)
        attributes = shapes.respelt(attributes, stretch.length, length) if stretch.is_spelt else attributes
    try:
        sized = shapes.inferred(op, attributes, inputs)
    except shapes.Refused:
        return None
    return sized if all(each.size for each in sized.tensors) else None


def _measured(op: str, real: Sized, stretch: Stretch) -> Stretch | None:
    """With its periods, if every length grows evenly from the short copy's to the real one."""
    one, two = (resized(op, real, [(stretch, stretch.short + more)]) for more in (0, stretch.step))
    if not (one and two) or [len(each.shape) for each in one.tensors] != [len(each.shape) for each in real.tensors]:
        return None
    steps, periods = (stretch.length - stretch.short) // stretch.step, dict[Axis, int]()
    for number, tensors in enumerate(zip(one.tensors, two.tensors, real.tensors, strict=True)):
        for axis, (short, longer, long) in enumerate(zip(*(each.shape for each in tensors), strict=True)):
            if long != short + steps * (longer - short) or not 0 <= longer - short <= short:
                return None
            periods |= {(number, axis): longer - short} if longer > short else {}
    return replace(stretch, periods=periods)


def _groups(real: Sized, length: int) -> Iterator[frozenset[Axis]]:
    """From the smallest on."""
    axes = shapes.axes_of_length(shapes.specs_of(real), length)
    few = (group for count in (1, 2, 3) for group in combinations(axes, count) if count == 1 or len(axes) < 9)
    from_the_end = {(number, axis): axis - len(real.inputs[number].shape) for number, axis in axes}
    aligned = ([each for each in axes if from_the_end[each] == place] for place in sorted(set(from_the_end.values())))
    return iter(dict.fromkeys(map(frozenset, (*few, *aligned, axes))))


def _stretch(op: str, real: Sized, length: int, axes: frozenset[Axis], period: int) -> Stretch | None:
    spellings = (False, True) if shapes.respelt(real.attributes, length, 0) != real.attributes else (False,)
    for is_spelt in spellings:
        for stride in _STRIDES:
            for border in (0, 1, 4, WIDEST_BORDER):
                stretch = Stretch(length, axes, is_spelt, period * stride, {}, border)
                if stretch.short < length and (found := _measured(op, real, stretch)):
                    return found
    return None


def stretches_of(op: str, real: Sized, period: int = PERIOD) -> list[Stretch]:
    """All that the shapes allow, from the longest on."""
    found: list[Stretch] = []
    for length in sorted({n for each in real.inputs for n in each.shape if n >= 2 * period}, reverse=True):
        for axes in _groups(real, length):
            if not any(axes & each.axes for each in found) and (stretch := _stretch(op, real, length, axes, period)):
                found.append(stretch)
    return found


def chosen_of(op: str, real: Sized, stretches: list[Stretch]) -> tuple[list[Stretch], Sized]:
    """As many as it takes to make the node small, and the node with those cut short."""
    chosen, sized = list[Stretch](), real
    for stretch in stretches:
        if chosen and sized.largest.size <= _SMALL:
            break
        is_free = not any(stretch.periods.keys() & each.periods.keys() for each in chosen)
        if is_free and (cut := resized(op, real, [(each, each.short) for each in (*chosen, stretch)])):
            chosen, sized = [*chosen, stretch], cut
    return chosen, sized


def control_of(node: Node) -> Sized | None:
    """The node at a small size, whether or not its answers repeat."""
    roomy = [replace(each, border=max(each.border, 2)) for each in stretches_of(node.op, node.real)]
    sized = chosen_of(node.op, node.real, [each for each in roomy if each.short < each.length])[1]
    return sized if sized.largest.size <= LONGER else None
