"""The answers to a layer of any size, from a copy of it whose long axes are cut short.

Its inputs repeat along every axis. Where the layer treats an axis the same way all along, its outputs repeat too, away
from the borders, and the copy holds both borders and one period. A longer copy shows whether that is so.
"""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from largetensor.cases.records import Arguments
from largetensor.cases.repeating import PERIOD, SHORT_PERIOD, Repeating
from largetensor.libraries.mxnet import adapter as mxnet
from largetensor.libraries.mxnet import registry
from largetensor.libraries.mxnet.models import layers_of_models, values_of_layers
from largetensor.libraries.mxnet.models.exercises import Answer, Backward, Exercise, anchors, code_of, head_of
from largetensor.libraries.mxnet.models.nodes import Given, Node, Sized
from largetensor.libraries.mxnet.models.shapes import Axis
from largetensor.libraries.mxnet.models.stretches import (
    LONGER,
    WIDEST_BORDER,
    Stretch,
    chosen_of,
    resized,
    stretches_of,
)
from largetensor.model.sizes import LIMITS
from largetensor.oracle.expectations import ACCUMULATED, Equals, mismatches
from largetensor.oracle.fold import Fold
from largetensor.oracle.folded import Folded

#: The most elements that a short copy may have in one tensor.
_MOST = 2**25


class NoAnswer(Exception):
    """Says why."""


class _TooLarge(NoAnswer):
    pass


def _fold(long: int, short: int, period: int) -> Fold:
    """The short axis is its core: the first border, one period, and the last border."""
    if long == short:
        return Fold.periodic(long, long)
    first = (short - period) // 2
    last = short - period - first
    segments = [(0, first), (first, period), (long - last, last)]
    return Fold(long, *zip(*(segment for segment in segments if segment[1]), strict=True))


class _Copy:
    """A node at a short size, whose answers unfold to those at any length of its stretches."""

    def __init__(
        self, node: Node, sized: Sized, stretches: list[Stretch], inputs: list[Repeating], is_training: bool
    ) -> None:
        self._sized, self._stretches, self._count = sized, stretches, len(sized.inputs)
        self._function, names = registry.generated_function(node.op), Arguments.names(self._count)
        self._code = ("with autograd.train_mode():\n    " if is_training else "") + code_of(self._function, sized)
        self._arrays = {
            name: each.resized(cut.shape).dense() for name, each, cut in zip(names, inputs, sized.inputs, strict=True)
        }
        self.outputs = mxnet.small_answers(self._function, self._code, self._arrays, [], None)

    def _folds(self, number: int, long: Sized) -> list[Fold]:
        periods = {axis: period for each in self._stretches for axis, period in each.periods.items()}
        lengths = zip(long.tensors[number].shape, self._sized.tensors[number].shape, strict=True)
        return [_fold(*pair, periods.get((number, axis), 0)) for axis, pair in enumerate(lengths)]

    def _unfolded(self, array: np.ndarray, number: int, long: Sized) -> Folded:
        return Folded(array.reshape(self._sized.tensors[number].shape), self._folds(number, long))

    def forward(self, long: Sized) -> list[Folded]:
        return [self._unfolded(each, number, long) for number, each in enumerate(self.outputs, self._count)]

    def _summed(self, number: int) -> frozenset[Axis]:
        """The outputs' axes that are cut short, and that an input lacks. Its gradient sums along them."""
        lacking = (each for each in self._stretches if not any(own == number for own, _ in each.axes))
        return frozenset(axis for each in lacking for axis in each.periods)

    def _head(self, head: Repeating, number: int, summed: frozenset[Axis], long: Sized) -> np.ndarray:
        """A gradient is linear in the head, so one element can stand for many by being as many times as large."""
        folds = self._folds(number, long)
        values = head.resized(self._sized.tensors[number].shape).dense().astype(np.float64)
        for axis in (axis for own, axis in summed if own == number):
            values = values * folds[axis].weights.reshape([-1 if each == axis else 1 for each in range(len(folds))])
        for spot, height in head.needles.items():
            places = zip(folds, np.unravel_index(spot, head.shape), strict=True)
            values[tuple(fold.slots(at) for fold, at in places)] += height
        return values

    def gradients(
        self, heads: list[Repeating], learned: list[int], wanted: list[int], long: Sized
    ) -> dict[int, Folded]:
        names, found = Arguments.names(self._count), {}
        for summed in {self._summed(number) for number in wanted}:
            cut = [self._head(head, number, summed, long) for number, head in enumerate(heads, self._count)]
            scale = 2.0 ** math.frexp(max(np.abs(each).max() for each in cut))[1]  # a float16 must hold it
            asked = [names[number] for number in learned], [np.asarray(each / scale) for each in cut]
            answers = mxnet.small_answers(self._function, self._code, self._arrays, [], asked)
            for number, answer in zip(learned, answers, strict=True):
                if number in wanted and self._summed(number) == summed:
                    found[number] = self._unfolded(scale * answer.astype(np.float64), number, long)
        return dict(sorted(found.items()))

    def axes_that_go_with(self, numbers: list[int]) -> set[Axis]:
        """The axes that are cut short together with one of these inputs'."""
        theirs = (each for each in self._stretches if any(own in numbers for own, _ in each.axes))
        return {axis for each in theirs for axis in each.periods}

    def heeds(self, number: int, axis: int, start: int) -> bool:
        """Whether the outputs depend on what an input holds from `start` on, along an axis that is not cut short."""
        name = Arguments.names(self._count)[number]
        part = (changed := self._arrays[name].copy())[(*[slice(None)] * axis, slice(start, None))]
        part[...] = 1 + 2 * np.abs(part)
        outputs = mxnet.small_answers(self._function, self._code, self._arrays | {name: changed}, [], None)
        return not all(map(np.array_equal, outputs, self.outputs))


def _agree(foretold: Folded, found: Folded, tensor: Given) -> bool:
    actual = found.core.astype(tensor.dtype).ravel()
    return not len(mismatches(actual, foretold.dense().ravel(), ACCUMULATED / 2, Equals(foretold).typical))


def _at_the_end(short: Folded) -> Folded:
    """Its core once, at the end of each axis, and zeros before that."""
    gaps = [fold.length - fold.count for fold in short.folds]
    folds = [
        Fold(fold.length, [0, gap], [1, fold.count]) if gap else Fold.periodic(fold.length, fold.length)
        for fold, gap in zip(short.folds, gaps, strict=True)
    ]
    return Folded(np.pad(short.core, [(min(1, gap), 0) for gap in gaps]), folds) if gaps else short


class _Search:
    def __init__(self, node: Node, seed: int, is_training: bool, period: int) -> None:
        self._node, self._seed, self._is_training, self._period = node, seed, is_training, period
        self._learned = [number for number, is_learned in enumerate(node.is_learned) if is_learned and is_training]
        self._terms = {number: layers_of_models.terms_of_a_gradient(node.real, number) for number in self._learned}
        random, terms = np.random.default_rng([seed, 1]), max(self._terms.values(), default=1)
        self._heads = [
            head_of(Repeating.drawn(each.shape, random, period=period), each.dtype, terms) for each in node.real.outputs
        ]
        self._inputs: list[Repeating] = []

    def _copy(self, sized: Sized, stretches: list[Stretch]) -> _Copy:
        return _Copy(self._node, sized, stretches, self._inputs, self._is_training)

    def _with_numbers_for_answers(self, sized: Sized, stretches: list[Stretch]) -> _Copy:
        for usual in values_of_layers.RANGES:
            self._inputs = values_of_layers.inputs_of(
                self._node, np.random.default_rng(self._seed), usual, self._period
            )
            copy = self._copy(sized, stretches)
            if not any(np.isnan(each.astype(np.float32)).any() for each in copy.outputs):
                return copy
        raise NoAnswer("it gives NaN for all the values that were tried")

    def _answers(self, copy: _Copy, long: Sized) -> Iterator[tuple[Given, Folded]]:
        yield from zip(long.outputs, copy.forward(long), strict=True)
        heads = [head.resized(each.shape) for head, each in zip(self._heads, long.outputs, strict=True)]
        for number, gradient in copy.gradients(heads, self._learned, self._learned, long).items():
            yield long.inputs[number], gradient

    def _repeats(self, copy: _Copy, sized: Sized, stretch: Stretch, chosen: list[Stretch]) -> bool:
        """Whether the copy foretells one in which this stretch is far longer: of its real length, if that is cheap."""
        steps = max(1, stretch.short * (LONGER // sized.largest.size - 1) // stretch.step)
        length = min(stretch.length, stretch.short + steps * stretch.step)
        lengths = [(each, length if each is stretch else each.short) for each in chosen]
        if not (long := resized(self._node.op, self._node.real, lengths)):
            return False
        pairs = zip(self._answers(copy, long), self._answers(self._copy(long, []), long), strict=True)
        return all(_agree(foretold, found, tensor) for (tensor, foretold), (_, found) in pairs)

    def _settled(self) -> _Copy:
        node, count = self._node, len(self._node.real.inputs)
        # An axis that no output has is summed or looked up in, and one with positions in it must keep them.
        stretches = [
            each
            for each in stretches_of(node.op, node.real, self._period)
            if any(number >= count for number, _ in each.periods)
            and not any((0, axis) in each.axes for axis in values_of_layers.counted_axes(node))
        ]
        while True:
            chosen, sized = chosen_of(node.op, node.real, stretches)
            if sized.largest.size > _MOST:
                raise _TooLarge(f"it has no formula, and its shortest copy is still too large: {sized.largest.shape}")
            copy = self._with_numbers_for_answers(sized, chosen)
            if not (odd := next((each for each in chosen if not self._repeats(copy, sized, each, chosen)), None)):
                return copy
            wider = replace(odd, border=max(1, 4 * odd.border))
            fits = wider.short < wider.length and sized.largest.size * wider.short <= LONGER * odd.short
            is_worth_it = fits and wider.border <= WIDEST_BORDER
            stretches = [wider if each is odd else each for each in stretches if each is not odd or is_worth_it]

    def _insist_on_the_far_end(self, copy: _Copy) -> None:
        """One input may say where another is read. A pass that reads nothing past a limit would show nothing."""
        inputs = self._node.real.inputs
        if len(inputs) == 1 or self._node.op.endswith("_like"):
            return
        for number, tensor in enumerate(inputs):
            if not (tensor.is_float and tensor.nbytes >= LIMITS[0]):
                continue
            axis = next(axis for axis, length in enumerate(tensor.shape) if length > 1)
            start = int(np.unravel_index(anchors(tensor.size)[-2], tensor.shape)[axis])
            if (number, axis) not in copy.axes_that_go_with([number]) and not copy.heeds(number, axis, start):
                raise NoAnswer("its other inputs say where it reads, and the values that were tried stay under a limit")

    def _needles(self, at_their_ends: set[Axis]) -> list[Repeating]:
        """A head of zeros, but just past each limit of any tensor. A sum that misses those is far off.

        Along an axis that the gradient has too, a needle moves on to the end, which the short copy has as well.
        """
        real, heads = self._node.real, []
        for number, out in enumerate(real.outputs, len(real.inputs)):
            sizes = {each.size for each in real.tensors if each.size >= out.size}
            places = np.unravel_index([spot * out.size // size for size in sizes for spot in anchors(size)], out.shape)
            moved = [
                np.full_like(at, out.shape[axis] - 1) if (number, axis) in at_their_ends else at
                for axis, at in enumerate(places)
            ]
            spots = np.unique(np.ravel_multi_index(moved, out.shape)).tolist()
            needles = {spot: 1.0 + rank for rank, spot in enumerate(spots)}
            heads.append(Repeating.zeros(out.shape, out.dtype).with_needles(needles))
        return heads

    def exercise(self) -> Exercise:
        copy, real, learned = self._settled(), self._node.real, self._learned
        self._insist_on_the_far_end(copy)
        gradients = copy.gradients(self._heads, learned, learned, real)
        answers = {number: [Answer.summed(each, self._terms[number])] for number, each in gradients.items()}
        backward = [Backward(self._heads, answers)] if learned else []
        if sums := [number for number in learned if answers[number][0].terms]:
            gradients = copy.gradients(heads := self._needles(copy.axes_that_go_with(sums)), learned, sums, real)
            answers = {number: [Answer(Equals(_at_the_end(each)))] for number, each in gradients.items()}
            backward.append(Backward(heads, answers, "needles"))
        outputs = [Answer(Equals(each)) for each in copy.forward(real)]
        is_local = all(each.size == real.largest.size for each in (*real.outputs, *(real.inputs[at] for at in learned)))
        function = registry.generated_function(self._node.op)
        return Exercise(
            function, real, self._inputs, outputs, backward, self._is_training, asks_the_library=True, is_local=is_local
        )


def exercise_of(node: Node, seed: int, is_training: bool) -> Exercise:
    """Raises NoAnswer, or Unanswered if MXNet refuses the short copy."""
    try:
        return _Search(node, seed, is_training, PERIOD).exercise()
    except _TooLarge:
        return _Search(node, seed, is_training, SHORT_PERIOD).exercise()
