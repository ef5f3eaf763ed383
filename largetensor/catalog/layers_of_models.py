"""The cases of one node of a user's model, with its own attributes, shapes and dtypes.

A node that treats each sample by itself is held to MXNet's own answer for one period of samples. A few kernels that
mix the samples, or whose weight is the large tensor, have a formula. Either way the control shows whether it holds.
"""

from __future__ import annotations

import ast
import re
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from largetensor.cases.kinds import args, filled
from largetensor.cases.layouts import AS_GIVEN, Setting
from largetensor.cases.nodes import Node, Sized
from largetensor.cases.records import Arguments, Case, Record
from largetensor.cases.tensors import BITS, LOGITS, LOUD, POSITIVE, SIGNED, Between, OneOf, Tensor, Values
from largetensor.catalog import registry
from largetensor.model.results import MODEL_FAMILY
from largetensor.model.scale import Scale
from largetensor.oracle import formulas
from largetensor.oracle.chance import Dropped
from largetensor.oracle.dtypes import is_float
from largetensor.oracle.expectations import ACCUMULATED
from largetensor.oracle.formulas import Array
from largetensor.oracle.samples import Fading, PerSample

TRAINING = "with autograd.train_mode():\n    out = {call}"
#: Training takes a layer's gradients together, and some kernels skip one unless another is wanted too.
TOGETHER = "for other in [{others}]:\n    other.attach_grad()\n"
_NEEDS_POSITIVE = re.compile(
    r"(^|_)(log(2|10|1p)?|r?sqrt|r?cbrt|r?power|r?div|r?true_divide|reciprocal|r?mod)(_scalar)?$"
)
#: So that a recurrent state forgets within a period, and no gate saturates.
_SMALL_WEIGHTS = Between(-1 / 16, 1 / 16)
#: Gets the node at the size of its inputs, and then the inputs.
Formula = Callable[..., Any]


def _attribute(sized: Sized, *names: str, default: Any = None) -> Any:
    text = next((sized.attributes[name] for name in names if name in sized.attributes), None)
    return default if text is None else ast.literal_eval(text)


def _changed_axis(a: tuple[int, ...], b: tuple[int, ...]) -> int:
    return next((axis for axis in range(len(a)) if a[axis] != b[axis]), 0)


def _reshaped(sized: Sized, x: Array) -> Array:
    return np.reshape(x, sized.outputs[0].shape)


def _reduced(function: Callable) -> Formula:
    return lambda sized, x: _reshaped(sized, function(x, _attribute(sized, "axis")))


def _connected(sized: Sized, x: Array, weight: Array, *bias: Array) -> Array:
    return _reshaped(sized, formulas.affine(np.reshape(x, (-1, weight.shape[1])), weight, *bias))


def _joined(sized: Sized, *parts: Array) -> Array:
    return np.concatenate(parts, _changed_axis(parts[0].shape, sized.outputs[0].shape))


def _split(sized: Sized, x: Array) -> list[Array]:
    axis = _attribute(sized, "axis", default=1)
    if sized.outputs[0].shape == x.shape[:axis] + x.shape[axis:][1:]:
        return [formulas.cut(x, axis % x.ndim, at) for at in range(x.shape[axis])]
    return np.split(x, np.cumsum([part.shape[axis] for part in sized.outputs[:-1]]).tolist(), axis)


def _by_batch(sized: Sized, x: Array, gamma: Array, beta: Array, *_: Array) -> Array:
    axis = _attribute(sized, "axis", default=1) % x.ndim
    others, eps = tuple(each for each in range(x.ndim) if each != axis), _attribute(sized, "eps", default=1e-3)
    gamma = 0 * gamma + 1 if _attribute(sized, "fix_gamma", default=True) else gamma
    return formulas.scaled(formulas.standardised(x, others, eps), gamma, beta, axis)


def _dropped(sized: Sized, x: Array) -> Dropped:
    rate = _attribute(sized, "p", default=0.5)
    return Dropped(x / (1 - rate), rate)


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
#: These only move data, and a formula is the stronger check.
_ALWAYS: dict[str, Formula] = {
    **{name: _reshaped for name in (*_RESHAPES, "_copy", "_npi_copy")},
    **{name: lambda sized: filled(sized.outputs[0].shape, 0) for name in ("_zeros", "_npi_zeros")},
    **{name: lambda sized: filled(sized.outputs[0].shape, 1) for name in ("_ones", "_npi_ones")},
    **{name: _joined for name in ("Concat", "_npi_concatenate")},
    **{name: _split for name in ("SliceChannel", "_split_v2")},
    "Embedding": lambda sized, x, weight: weight[x],
}
#: For a kernel that works along the long axis, with the values in which that shows.
_ALONG: dict[str, tuple[Formula, Values]] = {
    **{name: (_reduced(np.sum), LOUD) for name in ("sum", "_npi_sum")},
    **{name: (_reduced(np.mean), LOUD) for name in ("mean", "_npi_mean")},
    **{name: (_reduced(np.max), LOUD) for name in ("max", "_npi_max")},
    **{name: (_reduced(np.argmax), LOUD) for name in ("argmax", "_npi_argmax")},
    "softmax": (lambda sized, x: formulas.softmax(x, _attribute(sized, "axis", default=-1)), LOGITS),
    "log_softmax": (lambda sized, x: formulas.log_softmax(x, _attribute(sized, "axis", default=-1)), LOGITS),
    "FullyConnected": (_connected, SIGNED),
}


def _batch_axes(node: Node, small: Sized) -> dict[int, int] | None:
    """By each tensor's number, its axis that is long. None unless there is one such length, which every output has."""
    axes = {}
    for number, (large, little) in enumerate(zip(node.real.tensors, small.tensors, strict=True)):
        differing = [axis for axis, length in enumerate(large.shape) if length != little.shape[axis]]
        if len(differing) > 1 or (not differing and number >= len(small.inputs)):
            return None
        if differing:
            axes[number] = differing[0]
    is_mixed = "softmax" in node.op and axes[0] == _attribute(small, "axis", default=-1) % len(small.inputs[0].shape)
    lengths = {node.real.tensors[number].shape[axis] for number, axis in axes.items()}
    return axes if len(lengths) == 1 and min(axes) < len(small.inputs) and not is_mixed else None


class _Recipe:
    def __init__(self, node: Node, small: Sized) -> None:
        self._node, self._small = node, small
        # A period of large samples must fit in memory, and a control needs several periods.
        real = node.real.largest.size
        self._scale = replace(Scale.of(real), least_period=101 if max(small.largest.shape) >= 1000 else 11)

    def _sized(self, s: Setting) -> Sized:
        return self._node.real if s.scale.size >= self._scale.size else self._small

    def _values(self, number: int, sized: Sized, s: Setting) -> Values:
        node, tensor = self._node, sized.inputs[number]
        if node.op == "Embedding" and number == 0:
            return OneOf(s.shaped(sized.inputs[1].shape).positions)
        if not is_float(np.dtype(tensor.dtype)):
            return BITS
        if _NEEDS_POSITIVE.search(node.op) or (node.op == "BatchNorm" and number in (1, 4)):
            return POSITIVE
        return _SMALL_WEIGHTS if node.op == "RNN" and number == 1 else SIGNED

    def _arguments(self, s: Setting, first: Values | None) -> Arguments:
        sized, tensors = self._sized(s), list[Tensor]()
        for number, given in enumerate(sized.inputs):
            values = first if first and number == 0 else self._values(number, sized, s)
            # Needles lie along the longest axis. A half cannot hold them.
            s.shaped(given.shape or (1,), int(np.argmax(self._node.real.inputs[number].shape or (1,))))
            values = replace(values, needle=None) if given.dtype == "float16" else values
            tensor = s.tensor(values, given.shape, given.dtype)
            tensors.append(replace(tensor, constant=not self._node.is_learned[number]))
        s.shaped(sized.largest.shape)
        attributes = {key: value for key, value in sized.attributes.items() if (key, value) != ("dtype", "None")}
        if self._node.op == "BatchNorm":
            attributes["momentum"] = "1"  # the moving statistics stay as they are, and need no memory of their own
        attributes.pop("ctx", None)
        return args(*tensors, **{key: int(value) if value.isdigit() else value for key, value in attributes.items()})

    def record(self, reference: PerSample | Formula, first: Values | None = None) -> Record:
        node, small = self._node, self._small

        def on_folded(*inputs: Array) -> Any:
            is_real = [each.shape for each in inputs] == [each.shape for each in node.real.inputs]
            return reference(node.real if is_real else small, *inputs)  # type: ignore[operator]

        def of_no_input(shape: str) -> Any:
            return reference(node.real if shape == node.real.attributes["shape"] else small)  # type: ignore[operator]

        return Record(
            registry.generated_function(node.op),
            reference if isinstance(reference, PerSample) else on_folded if small.inputs else of_no_input,
            lambda s: self._arguments(s, first),
            (AS_GIVEN,),
            tolerance=ACCUMULATED,
            dtypes=(node.real.largest.dtype,),
            returns=tuple(output.dtype for output in node.real.outputs),
            needs_real_output=node.op == "Pooling",
            scale=self._scale,
            extents=(small.largest.size, node.real.largest.size),
        )

    def records(self) -> list[Record]:
        node, small = self._node, self._small
        if node.op in _ALWAYS:
            return [self.record(_ALWAYS[node.op])]
        if not (axes := _batch_axes(node, small)):
            return [self.record(*_ALONG[node.op])] if node.op in _ALONG else []
        count, names = len(small.inputs), Arguments.names(len(small.inputs))
        named = {(names[number] if number < count else number - count): axis for number, axis in axes.items()}
        plain = self.record((PerSample if small == node.at_small_batch else Fading)(None, named))
        if node.op == "Dropout" and _attribute(small, "p", default=0.5) and not _attribute(small, "axes"):
            training = self.record(_dropped).with_gradient(lambda head, x: _dropped(small, head))
        elif node.op == "BatchNorm" and not _attribute(small, "use_global_stats"):
            training = self.record(_by_batch, LOUD)
        else:
            return [plain]
        return [plain.forward_only(), training.named("training").written_as(TRAINING)]


def cases_of_node(node: Node) -> list[Case]:
    """Empty if there is no reference for it."""
    cases, size = [], "x".join(map(str, node.real.largest.shape))
    for record in _Recipe(node, node.small).records() if node.small else []:
        names = Arguments.names(len(node.real.inputs))
        weights = {
            name: parameter.rpartition(".")[2]
            for name, parameter, is_learned in zip(names, node.parameters, node.is_learned, strict=True)
            if parameter and is_learned
        }
        for case in record.cases(MODEL_FAMILY):
            others = [name for name in weights if name != case.wrt and case.wrt in weights]
            template = TOGETHER.format(others=", ".join(others)) * bool(others) + record.template
            direction = case.wrt and ("backward" if case.wrt == "x" else f"backward-{weights.get(case.wrt, case.wrt)}")
            parts = (record.op, node.name.partition(" ")[0], size, record.mode, direction)
            cases.append(replace(case, id="/".join(filter(None, parts)), record=record.written_as(template)))
    return cases
