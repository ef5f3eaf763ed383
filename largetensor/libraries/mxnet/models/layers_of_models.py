"""The exercises of one node of a user's model that a formula can answer.

A formula serves where a layer moves data, draws at random, or sums along a long axis. Any other layer is held to a
short copy of itself, which worker/short_copies.py makes.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from largetensor.cases.repeating import Repeating
from largetensor.cases.tensors import towering
from largetensor.libraries.mxnet import registry
from largetensor.libraries.mxnet.models.exercises import LONG_SUM, Answer, Backward, Exercise, anchors, head_of
from largetensor.libraries.mxnet.models.nodes import Node, Sized
from largetensor.libraries.mxnet.models.sums_of_layers import SUMS, Sum
from largetensor.libraries.mxnet.models.values_of_layers import BATCH_NORMS, RANGES, inputs_of
from largetensor.oracle import formulas
from largetensor.oracle.chance import Dropped
from largetensor.oracle.expectations import ELEMENTWISE, EXACT, Equals
from largetensor.oracle.folded import Folded
from largetensor.oracle.formulas import Array

#: A float32 sum of more terms than this can stop growing.
_MAY_STALL = 2**24
#: With so many sums, those with a needle in them leave enough ordinary ones.
_ENOUGH_SUMS = 16
#: These have another kernel, or do another thing, outside of training.
DIFFER_IN_TRAINING = (*BATCH_NORMS, "Dropout", "RNN", "Pooling")
_RESHAPES = (
    "Reshape",
    "Flatten",
    "_np_reshape",
    "_npi_reshape",
    "_npx_reshape",
    "expand_dims",
    "squeeze",
    "_npi_squeeze",
)
_COPIES = ("_copy", "_npi_copy", "BlockGrad")


def _sum_of(node: Node, sized: Sized) -> Sum | None:
    return SUMS[node.op](sized) if node.op in SUMS and sized.inputs[0].is_float and sized.inputs[0].shape else None


def terms_of_a_gradient(sized: Sized, number: int) -> int:
    """Roughly how many terms each element of an input's gradient sums. A filter has one for each pixel of a channel."""
    shape, output = sized.inputs[number].shape, max(sized.outputs, key=lambda each: each.size)
    is_filter = "num_filter" in sized.attributes or "num_hidden" in sized.attributes
    channels = sized.attribute("num_filter", "num_hidden") if is_filter and number else math.prod(shape)
    return max(1, output.size // max(1, channels))


def needs_a_run(node: Node) -> bool:
    """It has a tensor of 2^31 bytes, or a sum that may stop growing."""
    summed = _sum_of(node, node.real)
    terms = [terms_of_a_gradient(node.real, number) for number, is_learned in enumerate(node.is_learned) if is_learned]
    return (
        node.real.is_near_a_limit or max([*terms, summed.terms if summed and not summed.is_exact else 0]) > _MAY_STALL
    )


def _joined(sized: Sized, *parts: Array) -> Array:
    shapes = zip(parts[0].shape, sized.outputs[0].shape, strict=True)
    return np.concatenate(parts, next((axis for axis, (a, b) in enumerate(shapes) if a != b), 0))


def _split(sized: Sized, x: Array) -> list[Array]:
    axis = sized.attribute("axis", default=1)
    if sized.outputs[0].shape == x.shape[:axis] + x.shape[axis:][1:]:
        return [formulas.cut(x, axis % x.ndim, at) for at in range(x.shape[axis])]
    return np.split(x, np.cumsum([part.shape[axis] for part in sized.outputs[:-1]]).tolist(), axis)


def _sliced(sized: Sized, x: Array) -> Array:
    begins, ends = sized.attribute("begin"), sized.attribute("end")
    if "axis" in sized.attributes:
        return formulas.cut(x, sized.attribute("axis") % x.ndim, slice(begins, ends))
    return x[tuple(map(slice, begins, ends, sized.attribute("step") or [None] * len(begins)))]


#: Each gets the node's tensors, and then its inputs.
_MOVES: dict[str, Callable[..., Any]] = {
    **dict.fromkeys((*_RESHAPES, *_COPIES), lambda sized, x: x),
    **dict.fromkeys(("_zeros", "_npi_zeros"), lambda sized: Folded.zeros(sized.outputs[0].shape)),
    **dict.fromkeys(("_ones", "_npi_ones"), lambda sized: Folded.zeros(sized.outputs[0].shape) + 1),
    **dict.fromkeys(
        ("_full", "_npi_full"), lambda sized: Folded.zeros(sized.outputs[0].shape) + sized.attribute("value")
    ),
    **dict.fromkeys(("Concat", "_npi_concatenate"), _joined),
    **dict.fromkeys(("SliceChannel", "_split_v2"), _split),
    **dict.fromkeys(("slice", "slice_axis"), _sliced),
    **dict.fromkeys(("tile", "_npi_tile"), lambda sized, x: np.tile(x, sized.attribute("reps"))),
    **dict.fromkeys(
        ("broadcast_to", "_npi_broadcast_to", "broadcast_axis"),
        lambda sized, x: np.broadcast_to(x, sized.outputs[0].shape),
    ),
}
#: The number of the input that is looked up in.
_TABLES = {"Embedding": 1, "take": 0, "_npi_take": 0}


def _row_sparse(gradient: Array) -> list[Answer]:
    return [Answer(Equals(part.untracked())) for part in formulas.row_sparse_parts(gradient)]


class _Formula:
    """Makes the exercises of a node, at its real size or at a control's."""

    def __init__(self, node: Node, sized: Sized, seed: int) -> None:
        self._node, self._sized, self._random = replace(node, real=sized), sized, np.random.default_rng(seed)
        self._learned = [number for number, is_learned in enumerate(node.is_learned) if is_learned]

    def _exercise(
        self, inputs: list[Repeating], outputs: list[Answer], backward: list[Backward], **more: Any
    ) -> Exercise:
        function = registry.generated_function(self._node.op)
        return Exercise(function, self._sized, inputs, outputs, backward if self._learned else [], **more)

    def _evaluated(self, formula: Callable, inputs: list[Repeating]) -> tuple[list[Folded], list[Folded]]:
        folded = [each.folded() for each in inputs]
        for number in self._learned:
            folded[number].tracked = True
        answer = formula(*folded)
        return folded, answer if isinstance(answer, list) else [answer]

    def _gradients(self, folded: list[Folded], answers: list[Folded], heads: list[Repeating]) -> dict[int, Folded]:
        pairs = list(zip(answers, (head.folded() for head in heads), strict=True))
        shares = {number: [answer.gradient(folded[number], head) for answer, head in pairs] for number in self._learned}
        return {number: sum(parts[1:], parts[0]) for number, parts in shares.items()}

    def _heads(self, answers: list[Folded], terms: int) -> list[Repeating]:
        pairs = zip(answers, self._sized.outputs, strict=True)
        return [head_of(Repeating.drawn(answer.shape, self._random), out.dtype, terms) for answer, out in pairs]

    def moved(self, formula: Callable, inputs: list[Repeating] | None = None, terms: int | None = None) -> Exercise:
        inputs = inputs or inputs_of(self._node, self._random)
        folded, answers = self._evaluated(formula, inputs)
        terms = terms or max([terms_of_a_gradient(self._sized, number) for number in self._learned], default=1)
        terms = 1 if self._node.op in ("Concat", "_npi_concatenate") else terms
        heads = self._heads(answers, terms)
        is_sparse = self._sized.attribute("sparse_grad")
        gradients = {
            number: _row_sparse(gradient) if is_sparse else [Answer.summed(gradient, terms)]
            for number, gradient in self._gradients(folded, answers, heads).items()
        }
        outputs = [Answer(Equals(answer.untracked()), EXACT) for answer in answers]
        return self._exercise(inputs, outputs, [Backward(heads, gradients)], is_local=terms == 1)

    def looked_up(self) -> Exercise:
        """The rows that are asked for lie just past each limit, at both ends, and at places drawn from the seed."""
        at, inputs = _TABLES[self._node.op], inputs_of(self._node, self._random)
        table, indices = inputs[at], inputs[1 - at]
        axis = self._sized.attribute("axis", default=0) % len(table.shape)
        length, count = table.shape[axis], min(indices.size, 251)
        far = [*np.unravel_index(anchors(table.size), table.shape)[axis].tolist(), *anchors(length)[::-1], 0]
        rows = np.array([*sorted(set(far), reverse=True), *self._random.integers(length, size=count)])[:count]
        if indices.dtype.kind == "f":  # which holds only some of the whole numbers
            spacing = 2 ** max(0, (length - 1).bit_length() - np.finfo(indices.dtype).nmant - 1)
            rows = np.minimum(rows, np.finfo(indices.dtype).max) // spacing * spacing
        else:
            rows = np.minimum(rows, np.iinfo(indices.dtype).max)
        inputs[1 - at] = Repeating((indices.size,), rows.astype(indices.dtype))
        # An index has no gradient, and a take's axes before the indices stay before them.
        self._learned = [number for number in self._learned if number == at]
        terms = max(2, indices.size // min(count, length))
        return self.moved(lambda *given: np.take(given[at], given[1 - at], axis), inputs, terms)

    def dropped(self, rate: float) -> Exercise:
        (tensor,) = self._sized.inputs
        x = Repeating.drawn((tensor.size,), self._random, 0).between(*RANGES[2], tensor.dtype)
        head = Repeating.drawn((tensor.size,), self._random, 0).between(*RANGES[2], tensor.dtype)
        output, gradient = (Answer(Dropped(each.folded() / (1 - rate), rate), ELEMENTWISE) for each in (x, head))
        return self._exercise([x], [output], [Backward([head], {0: [gradient]})], is_local=True)

    def _with_needles(self, tensor: Repeating, height: float, shift: int = 0) -> Repeating:
        height = min(height, 2**13) if tensor.dtype == np.float16 else height
        spots = [spot - shift for spot in anchors(tensor.size) if spot >= shift]
        return tensor.with_needles({spot: height * (1 + rank / 64) for rank, spot in enumerate(spots)})

    def summed(self, summed: Sum, has_needles: bool, is_ordinary: bool) -> Exercise:
        """Needles show a sum that misses what lies past a limit. Ordinary values show one that stops growing."""
        long_axis = max(summed.axes, key=lambda axis: summed.view[axis])
        inputs, drawn = inputs_of(self._node, self._random), Repeating.drawn(summed.view, self._random, long_axis)
        inputs[0] = drawn.between(-0.5, 1.5, inputs[0].dtype.name)
        for number, (view, axis) in summed.others.items():
            inputs[number] = Repeating.drawn(view, self._random, axis).between(-0.5, 1.5, inputs[number].dtype.name)
        if has_needles:
            height = summed.needle(summed.terms) * (-1 if self._node.op.endswith("min") else 1)
            inputs = [
                self._with_needles(each, height) if number in (0, *summed.others) else each
                for number, each in enumerate(inputs)
            ]
        folded, answers = self._evaluated(summed.formula, inputs)
        (head,) = self._heads(answers, summed.terms)
        if head.shape == summed.view:
            # A head that goes with the input keeps the sum of their products from cancelling.
            alike = Repeating(head.shape, (drawn.core + self._random.random(drawn.core.shape)) / 2)
            head = head_of(alike, head.dtype.name, summed.terms)
            next_in_the_sum = math.prod(summed.view[long_axis + 1 :])
            head = self._with_needles(head, towering(summed.terms), next_in_the_sum) if has_needles else head

        def answer(values: Folded, terms: int) -> Answer:
            found = Answer(Equals(values.untracked())) if summed.is_exact else Answer.summed(values, terms)
            return found if is_ordinary else replace(found, terms=None)

        gradients = {
            number: [answer(gradient, max(summed.terms, terms_of_a_gradient(self._sized, number)))]
            for number, gradient in self._gradients(folded, answers, [head]).items()
        }
        mode = "" if is_ordinary else "needles"
        return self._exercise(inputs, [answer(answers[0], summed.terms)], [Backward([head], gradients)], mode=mode)


def exercises_by_formula(node: Node, sized: Sized, seed: int) -> list[Exercise]:
    """Those of training, at these sizes. Empty if a short copy is to answer instead."""
    formula, summed = _Formula(node, sized, seed), _sum_of(node, node.real)
    with np.errstate(all="ignore"):
        if node.op in _MOVES:
            return [formula.moved(lambda *inputs: _MOVES[node.op](sized, *inputs))]
        if node.op in _TABLES:
            return [formula.looked_up()]
        if node.op == "Dropout" and (rate := sized.attribute("p", default=0.5)) and not sized.attribute("axes"):
            return [formula.dropped(rate)]
        if not (summed and (summed.terms >= LONG_SUM or node.op in BATCH_NORMS) and (here := _sum_of(node, sized))):
            return []
        if math.prod(summed.view) // summed.terms >= _ENOUGH_SUMS and not summed.others:
            return [formula.summed(here, True, True)]
        return [formula.summed(here, False, True), formula.summed(here, True, False)]
