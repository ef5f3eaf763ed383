"""The primitive operations on folded arrays, each with its pullback."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, TypeVar

import numpy as np

from largetensor.oracle.fold import Fold
from largetensor.oracle.folded import Folded, Shape

F = TypeVar("F", bound=Callable)
Axes = int | Sequence[int] | None

# A difference quotient is useless at a step, and where one operand dwarfs the other, as a needle does.
_EXACT_SLOPES: dict[Callable, tuple[Callable, ...]] = {
    np.where: (lambda c, a, b: 0, lambda c, a, b: c != 0, lambda c, a, b: c == 0),
    np.add: (lambda a, b: 1, lambda a, b: 1),
    np.subtract: (lambda a, b: 1, lambda a, b: -1),
    np.multiply: (lambda a, b: b, lambda a, b: a),
    np.divide: (lambda a, b: 1 / b, lambda a, b: -a / b**2),
    np.mod: (lambda a, b: 1, lambda a, b: -np.floor(a / b)),
    np.fmod: (lambda a, b: 1, lambda a, b: -np.trunc(a / b)),
}


def implements(*functions: Callable) -> Callable[[F], F]:
    def register(implementation: F) -> F:
        Folded.functions.update(dict.fromkeys(functions, implementation))
        return implementation

    return register


def axes_of(x: Folded, axis: Axes) -> tuple[int, ...]:
    return tuple(range(x.ndim)) if axis is None else tuple(int(a) % x.ndim for a in np.atleast_1d(axis))


def _slope(function: Callable, cores: list[np.ndarray], which: int) -> np.ndarray:
    if function in _EXACT_SLOPES:
        return _EXACT_SLOPES[function][which](*cores) + np.zeros(cores[0].shape)
    step = 1e-6 * np.where(cores[which] == 0, 1, np.abs(cores[which]))
    above, below = (function(*cores[:which], cores[which] + h, *cores[which + 1 :]) for h in (step, -step))
    return (above - below) / (2 * step)


@implements(np.ufunc)
def apply(function: Callable, *operands: Any) -> Folded:
    """Any elementwise function, with broadcasting."""
    shape = np.broadcast_shapes(*(Folded.of(operand).shape for operand in operands))
    arrays = [broadcast_to(operand, shape) for operand in operands]
    folds = [Fold.common(column) for column in zip(*(array.folds for array in arrays), strict=True)]
    cores = [array.refolded(folds) for array in arrays]
    result = np.asarray(function(*cores))
    if result.dtype == bool:
        return Folded(result, folds)

    def pullback(which: int, head: Folded) -> Folded:
        return head * Folded(_slope(function, cores, which), folds)

    return Folded(result, folds, *((array, partial(pullback, which)) for which, array in enumerate(arrays)))


@implements(np.broadcast_to)
def broadcast_to(values: Any, shape: Shape) -> Folded:
    x = Folded.of(values)
    if x.shape == tuple(shape):
        return x
    padded = reshape(x, (1,) * (len(shape) - x.ndim) + x.shape)
    grown = tuple(axis for axis, length in enumerate(shape) if padded.shape[axis] != length)
    assert all(padded.shape[axis] == 1 for axis in grown), f"{x.shape} does not broadcast to {shape}"
    folds = [Fold.periodic(shape[axis], 1) if axis in grown else fold for axis, fold in enumerate(padded.folds)]
    return Folded(padded.core, folds, (padded, lambda head: total(head, grown, keepdims=True)))


@implements(np.transpose)
def transpose(x: Folded, axes: Sequence[int] | None = None) -> Folded:
    order = axes_of(x, axes) if axes else tuple(reversed(range(x.ndim)))
    back = np.argsort(order).tolist()
    return Folded(x.core.transpose(order), [x.folds[axis] for axis in order], (x, lambda head: transpose(head, back)))


def _with(items: Sequence, axis: int, *replacement: Any) -> list:
    return [*items[:axis], *replacement, *items[axis + 1 :]]


def pick_range(x: Folded, axis: int, wanted: range) -> Folded:
    """The positions `wanted` along one axis."""
    if wanted == range(x.shape[axis]):
        return x
    fold = x.folds[axis].sliced(wanted)
    core = x.core.take(x.folds[axis].slots(wanted.start + fold.positions * wanted.step), axis)
    return Folded(core, _with(x.folds, axis, fold), (x, lambda head: _scatter(head, axis, wanted, x.shape[axis])))


def _scatter(x: Folded, axis: int, where: range, length: int) -> Folded:
    if where.step < 0:
        x, where = pick_range(x, axis, range(len(where))[::-1]), where[::-1]
    spaced = x.folds[axis].stretched(where.step).sliced(range(where[-1] + 1 - where[0]))
    fold = Fold.joined([Fold.periodic(where[0], 1), spaced, Fold.periodic(length - where[-1] - 1, 1)])
    source, gap = np.divmod(fold.positions - where[0], where.step)
    hit = (gap == 0) & (source >= 0) & (source < len(where))
    core = x.core.take(x.folds[axis].slots(source * hit), axis) * hit.reshape(_with([1] * x.ndim, axis, -1))
    return Folded(core, _with(x.folds, axis, fold))


@implements(np.concatenate)
def concatenate(values: Sequence[Any], axis: int = 0) -> Folded:
    parts = [Folded.of(part) for part in values]
    axis %= parts[0].ndim
    folds = [
        (Fold.joined if index == axis else Fold.common)([part.folds[index] for part in parts])
        for index in range(parts[0].ndim)
    ]
    core = np.concatenate([part.refolded(_with(folds, axis, part.folds[axis])) for part in parts], axis)
    ends = np.cumsum([part.shape[axis] for part in parts]).tolist()
    spans = [range(end - part.shape[axis], end) for part, end in zip(parts, ends, strict=True)]
    pullbacks = [partial(pick_range, axis=axis, wanted=span) for span in spans]
    return Folded(core, folds, *zip(parts, pullbacks, strict=True))


def _merge(x: Folded, axis: int) -> Folded:
    """Make one axis of `axis` and the next, with the smallest core that is exact."""
    outer, inner = x.folds[axis : axis + 2]

    def sampled(fold: Fold) -> Folded:
        rows, columns = np.divmod(fold.positions, inner.length)
        core = x.core[(slice(None),) * axis + (outer.slots(rows), inner.slots(columns))]
        return Folded(core, [*x.folds[:axis], fold, *x.folds[axis + 2 :]])

    period = max(outer.count, inner.count)
    # If each axis has this period or is stored whole, the core alone shows whether the merged axis has it too.
    if all(len(fold.starts) == 1 and fold.count in (period, fold.length) for fold in (outer, inner)):
        flat = sampled(Fold.periodic(outer.length * inner.length, period))
        slots = flat.folds[axis].slots(outer.positions[:, None] * inner.length + inner.positions)
        if np.array_equal(flat.core.take(slots, axis), x.core):
            return flat
    if outer.count * inner.length <= outer.length * inner.count:
        return sampled(outer.stretched(inner.length))
    starts = np.arange(outer.length)[:, None] * inner.length + inner.starts
    return sampled(Fold(outer.length * inner.length, starts.ravel(), np.tile(inner.periods, outer.length)))


def _divide(x: Folded, axis: int, rows: int) -> Folded:
    """Make two axes of `axis`, the first of length `rows`."""
    whole = x.folds[axis]
    columns = whole.length // rows
    starts = np.unique(np.append(whole.starts // columns, -(-whole.starts // columns)))
    starts = starts[starts < rows]
    periods = whole.periods[np.searchsorted(whole.starts, starts * columns, side="right") - 1]
    outer = Fold(rows, starts, periods // np.gcd(periods, columns))
    inner = Fold.common(whole.sliced(range(row * columns, (row + 1) * columns)) for row in starts.tolist())
    core = x.core.take(whole.slots(outer.positions[:, None] * columns + inner.positions), axis)
    return Folded(core, _with(x.folds, axis, outer, inner))


@implements(np.reshape)
def reshape(x: Folded, newshape: int | Sequence[int]) -> Folded:
    given = [int(length) for length in np.atleast_1d(np.array(newshape, np.int64))]
    shape = tuple(x.size // -math.prod(given) if length == -1 else length for length in given)
    if shape == x.shape:
        return x
    assert math.prod(shape) == x.size, f"{x.shape} does not reshape to {shape}"
    y = Folded(x.core.reshape([f.count for f in x.folds if f.length > 1]), [f for f in x.folds if f.length > 1])
    for axis, length in enumerate(length for length in shape if length > 1):
        while y.shape[axis] % length:
            y = _merge(y, axis)
        if y.shape[axis] > length:
            y = _divide(y, axis, length)
    remaining = iter(y.folds)
    folds = [next(remaining) if length > 1 else Fold.periodic(1, 1) for length in shape]
    return Folded(y.core.reshape([fold.count for fold in folds]), folds, (x, lambda head: reshape(head, x.shape)))


def _reduced(x: Folded, axes: tuple[int, ...], core: np.ndarray, spread: Callable, keepdims: bool) -> Folded:
    folds = [Fold.periodic(1, 1) if axis in axes else fold for axis, fold in enumerate(x.folds)]
    kept = Folded(core, folds, (x, spread))
    return kept if keepdims else reshape(kept, [n for axis, n in enumerate(x.shape) if axis not in axes])


@implements(np.sum)
def total(x: Folded, axis: Axes = None, keepdims: bool = False) -> Folded:
    axes, core = axes_of(x, axis), x.core
    for each in axes:
        core = (core * x.folds[each].weights.reshape(_with([1] * x.ndim, each, -1))).sum(each, keepdims=True)
    return _reduced(x, axes, core, lambda head: broadcast_to(head, x.shape), keepdims)


@implements(np.max)
def largest(x: Folded, axis: Axes = None, keepdims: bool = False) -> Folded:
    """Every element that ties for the maximum gets the whole gradient. A record may bring another one."""
    axes = axes_of(x, axis)
    core = x.core.max(axes, keepdims=True)
    return _reduced(x, axes, core, lambda head: head * Folded(x.core == core, x.folds), keepdims)


@implements(np.argmax)
def argmax(x: Folded, axis: int) -> Folded:
    return Folded(x.folds[axis].positions[x.core.argmax(axis)], _with(x.folds, axis % x.ndim))


@implements(np.einsum)
def einsum(subscripts: str, a: Folded, b: Folded) -> Folded:
    """Two operands, in which each label occurs at most once."""
    left, right, result = subscripts.replace("->", ",").split(",")
    labelled = [*zip(left, a.folds, strict=True), *zip(right, b.folds, strict=True)]
    folds = {label: Fold.common(fold for other, fold in labelled if other == label) for label in set(left + right)}
    first = a.refolded([folds[label] for label in left])
    for axis, label in enumerate(left):
        if label not in result:
            first = first * folds[label].weights.reshape(_with([1] * a.ndim, axis, -1))
    core = np.einsum(subscripts, first, b.refolded([folds[label] for label in right]), optimize=True)
    return Folded(
        core,
        [folds[label] for label in result],
        (a, lambda head: einsum(f"{result},{right}->{left}", head, b)),
        (b, lambda head: einsum(f"{result},{left}->{right}", head, a)),
    )


def compare_positions(compare: Callable, length: int, indices: Folded) -> Folded:
    """`compare(np.arange(length), indices[..., None])`: with `np.equal`, a one-hot encoding."""
    fold = Fold.periodic(length, 1, np.append(indices.core, indices.core + 1))
    return Folded(compare(fold.positions, indices.core[..., None]), [*indices.folds, fold])


@implements(np.sort)
def sort(x: Folded, axis: int = -1) -> Folded:
    """Values only: which of two equal elements gets which gradient is not defined."""
    rows = np.moveaxis(x.core, axis, -1)
    order = rows.argsort(-1)
    ends = x.folds[axis].weights[order].cumsum(-1)
    fold = Fold.periodic(x.shape[axis], 1, ends.ravel())
    ranks = np.apply_along_axis(np.searchsorted, -1, ends, fold.positions, "right")
    core = np.take_along_axis(np.take_along_axis(rows, order, -1), ranks, -1)
    return Folded(np.moveaxis(core, -1, axis), _with(x.folds, axis % x.ndim, fold))


@implements(np.argsort)
def argsort(x: Folded, axis: int = -1) -> Folded:
    assert x.folds[axis].count == x.shape[axis], "an axis that repeats has ties, and so no one order"
    return Folded(x.core.argsort(axis), x.folds)


@implements(np.cumsum)
def cumsum(x: Folded, axis: int) -> Folded:
    """The sums repeat as the values do, provided that each period adds up to 0."""
    fold, rows = x.folds[axis], np.moveaxis(x.core, axis, 0)
    sums, carried = [], np.zeros(rows.shape[1:])
    for base, (_, length, period) in zip(fold.bases.tolist(), fold.segments(), strict=True):
        running = rows[base : base + period].cumsum(0)
        assert length == period or not running[-1].any(), "a period that does not add up to 0 has sums that grow"
        sums.append(carried + running)
        carried = sums[-1][(length - 1) % period]

    def backwards(y: Folded) -> Folded:
        return pick_range(y, axis, range(fold.length)[::-1])

    core = np.moveaxis(np.concatenate(sums), 0, axis)
    return Folded(core, x.folds, (x, lambda head: backwards(cumsum(backwards(head), axis))))
