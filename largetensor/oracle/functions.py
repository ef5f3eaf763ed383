"""NumPy's functions on folded arrays, composed of the primitives. Importing this registers them."""

from __future__ import annotations

import itertools
import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from largetensor.oracle import algebra
from largetensor.oracle.algebra import Axes, apply, axes_of, compare_positions, implements, pick_range, reshape
from largetensor.oracle.fold import Fold
from largetensor.oracle.folded import Folded

_LABELS = "abcdefgh"


def one_hot(indices: Folded, depth: int) -> Folded:
    return compare_positions(np.equal, depth, indices)


@implements(np.ndarray.__getitem__)
def getitem(x: Folded, key: Any) -> Folded:
    """Integers, slices and None, or one array of indices for the first axis."""
    if isinstance(key, Folded):
        return take(x, key, 0)
    shape, axis = [], 0
    for part in key if isinstance(key, tuple) else (key,):
        if part is None:
            shape.append(1)
            continue
        wanted = range(x.shape[axis])[part]
        if isinstance(wanted, range):
            shape.append(len(wanted))
        x = pick_range(x, axis, wanted if isinstance(wanted, range) else range(wanted, wanted + 1))
        axis += 1
    return reshape(x, (*shape, *x.shape[axis:]))


@implements(np.where)
def where(condition: Folded, a: Any, b: Any) -> Folded:
    return apply(np.where, Folded.of(condition).untracked(), a, b)


@implements(np.clip)
def clip(x: Folded, a_min: float, a_max: float) -> Folded:
    return apply(np.clip, x, a_min, a_max)


@implements(np.mean)
def mean(x: Folded, axis: Axes = None, keepdims: bool = False) -> Folded:
    return algebra.total(x, axis, keepdims) / math.prod(x.shape[each] for each in axes_of(x, axis))


@implements(np.prod)
def prod(x: Folded, axis: Axes = None) -> Folded:
    sign = 1 - 2 * (algebra.total(x < 0, axis) % 2)
    return sign * apply(np.exp2, algebra.total(apply(np.log2, abs(x)), axis))


@implements(np.min)
def smallest(x: Folded, axis: Axes = None, keepdims: bool = False) -> Folded:
    return -algebra.largest(-x, axis, keepdims)


@implements(np.argmin)
def argmin(x: Folded, axis: int) -> Folded:
    return algebra.argmax(-x, axis)


@implements(np.expand_dims)
def expand_dims(x: Folded, axis: int) -> Folded:
    axis %= x.ndim + 1
    return reshape(x, (*x.shape[:axis], 1, *x.shape[axis:]))


@implements(np.squeeze)
def squeeze(x: Folded, axis: Axes = None) -> Folded:
    return reshape(x, [n for each, n in enumerate(x.shape) if n > 1 or each not in axes_of(x, axis)])


@implements(np.moveaxis)
def moveaxis(x: Folded, source: int, destination: int) -> Folded:
    order = list(range(x.ndim))
    order.insert(destination % x.ndim, order.pop(source))
    return algebra.transpose(x, order)


@implements(np.swapaxes)
def swapaxes(x: Folded, axis1: int, axis2: int) -> Folded:
    order = list(range(x.ndim))
    order[axis1], order[axis2] = order[axis2], order[axis1]
    return algebra.transpose(x, order)


@implements(np.flip)
def flip(x: Folded, axis: Axes = None) -> Folded:
    for each in axes_of(x, axis):
        x = pick_range(x, each, range(x.shape[each])[::-1])
    return x


@implements(np.stack)
def stack(parts: Sequence[Folded], axis: int = 0) -> Folded:
    return algebra.concatenate([expand_dims(part, axis) for part in parts], axis)


@implements(np.split)
def split(x: Folded, indices_or_sections: int | Sequence[int], axis: int = 0) -> list[Folded]:
    n = x.shape[axis]
    sections = indices_or_sections
    cuts = range(0, n + 1, n // sections) if isinstance(sections, int) else [0, *sections, n]
    return [pick_range(x, axis % x.ndim, range(begin, end)) for begin, end in itertools.pairwise(cuts)]


def _copies(x: Folded, count: int, axis: int, new_axis: int) -> Folded:
    spread = algebra.broadcast_to(expand_dims(x, new_axis), (*x.shape[:new_axis], count, *x.shape[new_axis:]))
    return reshape(spread, (*x.shape[:axis], count * x.shape[axis], *x.shape[axis + 1 :]))


@implements(np.repeat)
def repeat(x: Folded, repeats: int, axis: int | None = None) -> Folded:
    if axis is None:
        x, axis = reshape(x, -1), 0
    return _copies(x, repeats, axis, axis + 1)


@implements(np.tile)
def tile(x: Folded, reps: Sequence[int]) -> Folded:
    for axis, count in enumerate(reps):
        x = _copies(x, count, axis, axis)
    return x


@implements(np.take)
def take(x: Folded, indices: Folded, axis: int = 0) -> Folded:
    own, picked = _LABELS[: x.ndim], _LABELS[x.ndim : x.ndim + indices.ndim]
    subscripts = f"{picked}{own[axis]},{own}->{own.replace(own[axis], picked)}"
    return algebra.einsum(subscripts, one_hot(indices, x.shape[axis]), x)


@implements(np.take_along_axis)
def take_along_axis(x: Folded, indices: Folded, axis: int) -> Folded:
    own = _LABELS[: x.ndim]
    result = own.replace(own[axis], "z")
    return algebra.einsum(f"{result}{own[axis]},{own}->{result}", one_hot(indices, x.shape[axis]), x)


@implements(np.diagonal)
def diagonal(x: Folded, offset: int = 0) -> Folded:
    """Values only: the gradient, a diagonal matrix, does not repeat along either axis."""
    x = x[:, offset:] if offset >= 0 else x[-offset:]
    fold = Fold.common(each.sliced(range(min(x.shape))) for each in x.folds)
    return Folded(x.core[x.folds[0].slots(fold.positions), x.folds[1].slots(fold.positions)], [fold])


@implements(np.roll)
def roll(x: Folded, shift: int, axis: int) -> Folded:
    return algebra.concatenate(split(x, [x.shape[axis] - shift], axis)[::-1], axis)


@implements(np.diff)
def diff(x: Folded, axis: int = -1) -> Folded:
    positions = range(x.shape[axis])
    return pick_range(x, axis % x.ndim, positions[1:]) - pick_range(x, axis % x.ndim, positions[:-1])


@implements(np.pad)
def pad(x: Folded, pad_width: Sequence[tuple[int, int]], mode: str = "constant", constant_values: float = 0) -> Folded:
    """By at most one element on each side."""
    for axis, widths in enumerate(pad_width):
        inward = int(mode == "reflect")
        edges = [pick_range(x, axis, range(at, at + 1)) for at in (inward, x.shape[axis] - 1 - inward) if any(widths)]
        if mode == "constant":
            edges = [Folded.zeros(edge.shape) + constant_values for edge in edges]
        before, after = edges[:1] if widths[0] else [], edges[1:] if widths[1] else []
        x = algebra.concatenate([*before, x, *after], axis)
    return x
