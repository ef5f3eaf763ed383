"""The layers of a model that sum along an axis, each as a formula in float64.

The first input is regrouped into a few axes, so that its sums run along one or two of them whatever its rank.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from itertools import groupby
from typing import Any

import numpy as np

from largetensor.cases.tensors import towering
from largetensor.libraries.mxnet.models.nodes import Sized
from largetensor.oracle import formulas
from largetensor.oracle.folded import Shape
from largetensor.oracle.formulas import Array


@dataclass(frozen=True)
class Sum:
    #: The shape in which the formula takes the first input, and the axes of that along which it sums.
    view: Shape
    axes: tuple[int, ...]
    formula: Callable[..., Any]
    #: From the number of terms, the height of a needle that outweighs all of them.
    needle: Callable[[int], float] = towering
    #: It only compares, so no length makes it imprecise.
    is_exact: bool = False
    #: Other inputs that are summed, by their number: the shape in which it takes each, and the axis.
    others: dict[int, tuple[Shape, int]] = field(default_factory=dict)

    @property
    def terms(self) -> int:
        return math.prod(self.view[axis] for axis in self.axes)


def _around(shape: Shape, axis: int) -> Shape:
    axis %= len(shape)
    return math.prod(shape[:axis]), shape[axis], math.prod(shape[axis + 1 :])


def _over(shape: Shape, axes: set[int], function: Callable, **options: Any) -> Sum:
    runs = [
        (is_summed, math.prod(shape[axis] for axis in run))
        for is_summed, run in groupby(range(len(shape)), axes.__contains__)
    ]
    summed = tuple(at for at, (is_summed, _) in enumerate(runs) if is_summed)
    return Sum(tuple(length for _, length in runs), summed, lambda x: function(x, summed), **options)


def _reduction(function: Callable, sized: Sized, **options: Any) -> Sum | None:
    shape, axis = sized.inputs[0].shape, sized.attribute("axis", default=())
    axes = {int(each) % len(shape) for each in np.atleast_1d(axis)} or set(range(len(shape)))
    if sized.attribute("initial") is not None:
        return None
    return _over(
        shape, set(range(len(shape))) - axes if sized.attribute("exclude") and axis != () else axes, function, **options
    )


def _length(x: Array, axes: Any) -> Array:
    return np.sqrt(np.sum(x * x, axes))


def _norm(sized: Sized) -> Sum | None:
    by_order = {1: lambda x, axes: np.sum(np.abs(x), axes), 2: _length}
    function = by_order.get(sized.attribute("ord", default=2))
    return function and _reduction(function, sized)


def _spread(root: float, sized: Sized) -> Sum | None:
    def formula(x: Array, axes: tuple[int, ...]) -> Array:
        terms = math.prod(x.shape[axis] for axis in axes)
        return (formulas.variance(x, axes) * terms / (terms - sized.attribute("ddof", default=0))) ** root

    return _reduction(formula, sized)


def _first_largest(x: Array, axes: tuple[int]) -> Array:
    """Pooling gives the whole gradient to the first of equal values."""
    return formulas.picked(x, np.argmax(x, axes[0]), axes[0])


def _pooling(sized: Sized) -> Sum | None:
    shape, kind = sized.inputs[0].shape, sized.attribute("pool_type", default="max")
    is_last = str(sized.attribute("layout")).endswith("C")
    axes = range(1, len(shape) - 1) if is_last else range(2, len(shape))
    covers = sized.attribute("kernel") == tuple(shape[axis] for axis in axes) and not any(
        sized.attribute("pad", default=())
    )
    function = {"avg": np.mean, "sum": np.sum, "max": _first_largest}.get(kind)
    if not (function and (covers or sized.attribute("global_pool"))):
        return None
    return _over(shape, set(axes), function, is_exact=kind == "max")  # type: ignore[arg-type]


def _adaptive_pooling(sized: Sized) -> Sum | None:
    return _over(sized.inputs[0].shape, {2, 3}, np.mean) if sized.outputs[0].shape[2:] == (1, 1) else None


def _softmax(function: Callable, sized: Sized) -> Sum | None:
    temperature = sized.attribute("temperature", default=1)
    if len(sized.inputs) > 1:
        return None
    view = _around(sized.inputs[0].shape, sized.attribute("axis", default=-1))
    return Sum(view, (1,), lambda x: function(x, 1, temperature), lambda terms: temperature * (math.log(terms) + 14))


def _batch_norm(sized: Sized) -> Sum | None:
    def formula(x: Array, gamma: Array, beta: Array, *_: Array) -> Array:
        gamma = 0 * gamma + 1 if sized.attribute("fix_gamma", default=True) else gamma
        return formulas.scaled(formulas.standardised(x, (0, 2), sized.attribute("eps", default=1e-3)), gamma, beta, 1)

    if sized.attribute("use_global_stats"):
        return None
    return Sum(_around(sized.inputs[0].shape, sized.attribute("axis", default=1)), (0, 2), formula)


def _normalized(sized: Sized, view: Shape, axis: int, eps: float) -> Sum:
    def formula(x: Array, gamma: Array, beta: Array) -> Array:
        return formulas.scaled(formulas.standardised(x, axis, sized.attribute("eps", default=eps)), gamma, beta, 1)

    return Sum(view, (axis,), formula)


def _group_norm(sized: Sized) -> Sum:
    def formula(x: Array, gamma: Array, beta: Array) -> Array:
        plain = formulas.standardised(x, (2, 3), sized.attribute("eps", default=1e-5))
        shape = (1, groups, gamma.size // groups, 1)  # MXNet 1.x has one of each for a whole group
        return plain * np.reshape(gamma, shape) + np.reshape(beta, shape)

    (batch, channels, inner), groups = _around(sized.inputs[0].shape, 1), sized.attribute("num_groups", default=1)
    return Sum((batch, groups, channels // groups, inner), (2, 3), formula)


def _unit_length(sized: Sized) -> Sum:
    view, eps = _around(sized.inputs[0].shape, 1), sized.attribute("eps", default=1e-10)
    axes = {"instance": (1, 2), "channel": (1,), "spatial": (2,)}[sized.attribute("mode", default="instance")]
    return Sum(view, axes, lambda x: x / np.sqrt(np.sum(x * x, axes, keepdims=True) + eps))


def _connected(sized: Sized) -> Sum:
    weight = sized.inputs[1].shape
    return Sum((sized.inputs[0].size // weight[1], weight[1]), (1,), formulas.affine, others={1: (weight, 1)})


def _product(sized: Sized, batch: int, turned: tuple[bool, bool], terms: int) -> Sum:
    """Of two batches of matrices, either of which may be `turned`."""
    rows, columns = (each.size // batch // terms for each in sized.inputs)
    left, view = ("bki", (batch, terms, rows)) if turned[0] else ("bik", (batch, rows, terms))
    right, other = ("bjk", (batch, columns, terms)) if turned[1] else ("bkj", (batch, terms, columns))
    formula = partial(np.einsum, f"{left},{right}->bij")
    return Sum(view, (left.index("k"),), formula, others={1: (other, right.index("k"))})


def _turned(sized: Sized) -> tuple[bool, bool]:
    return bool(sized.attribute("transpose_a")), bool(sized.attribute("transpose_b"))


def _dot(sized: Sized) -> Sum:
    return _product(sized, 1, _turned(sized), sized.inputs[0].shape[0 if _turned(sized)[0] else -1])


def _batch_dot(sized: Sized) -> Sum | None:
    first, second = (each.shape for each in sized.inputs)
    if first[:-2] != second[:-2] or min(len(first), len(second)) < 2:
        return None
    return _product(sized, math.prod(first[:-2]), _turned(sized), first[-2 if _turned(sized)[0] else -1])


def _by_a_matrix(sized: Sized) -> Sum | None:
    return _dot(sized) if len(sized.inputs[1].shape) in (1, 2) else None


def _position(function: Callable, sized: Sized) -> Sum | None:
    return _reduction(lambda x, axes: function(x, axes[0]), sized, is_exact=True)


#: Each gives None for attributes that its formula does not cover.
SUMS: dict[str, Callable[[Sized], Sum | None]] = {
    **dict.fromkeys(("sum", "_npi_sum", "_np_sum"), partial(_reduction, np.sum)),
    **dict.fromkeys(("mean", "_npi_mean"), partial(_reduction, np.mean)),
    **dict.fromkeys(("max", "_npi_max"), partial(_reduction, np.max, is_exact=True)),
    **dict.fromkeys(("min", "_npi_min"), partial(_reduction, np.min, is_exact=True)),
    **dict.fromkeys(("argmax", "_npi_argmax"), partial(_position, np.argmax)),
    **dict.fromkeys(("argmin", "_npi_argmin"), partial(_position, np.argmin)),
    "norm": _norm,
    "_npi_var": partial(_spread, 1),
    "_npi_std": partial(_spread, 0.5),
    "Pooling": _pooling,
    "_contrib_AdaptiveAvgPooling2D": _adaptive_pooling,
    "softmax": partial(_softmax, formulas.softmax),
    "log_softmax": partial(_softmax, formulas.log_softmax),
    **dict.fromkeys(("BatchNorm", "_contrib_SyncBatchNorm"), _batch_norm),
    "InstanceNorm": lambda sized: _normalized(sized, _around(sized.inputs[0].shape, 1), 2, 1e-3),
    "LayerNorm": lambda sized: _normalized(
        sized, _around(sized.inputs[0].shape, sized.attribute("axis", default=-1)), 1, 1e-5
    ),
    "GroupNorm": _group_norm,
    "L2Normalization": _unit_length,
    "FullyConnected": _connected,
    "dot": _dot,
    "batch_dot": _batch_dot,
    **dict.fromkeys(("_np_dot", "_npi_dot"), _by_a_matrix),
    "_npi_matmul": lambda sized: _by_a_matrix(sized) or _batch_dot(sized),
}
