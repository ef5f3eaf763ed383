"""References that NumPy does not have, written on folded arrays. Their gradients follow from the formulas."""

from __future__ import annotations

from typing import Any

import numpy as np

from largetensor.oracle.algebra import compare_positions, concatenate, total
from largetensor.oracle.expectations import Equals
from largetensor.oracle.folded import Folded
from largetensor.oracle.functions import moveaxis, one_hot

#: A folded array. NumPy's own annotations know nothing of the protocol by which its functions accept one.
Array = Any


def same(x: Array, *_: Any) -> Array:
    return x


def cut(x: Array, axis: int, part: slice | int) -> Array:
    return x[(*[slice(None)] * axis, part)]


def spread(values: Array, axis: int, ndim: int) -> Array:
    """A vector, shaped to broadcast along one axis."""
    return np.reshape(values, [-1 if each == axis else 1 for each in range(ndim)])


def assigned(x: Array, key: Any, value: Any) -> Array:
    """`x` after `x[key] = value`."""
    x.tracked = True
    part = x[key]
    mask = part.gradient(x, Folded.zeros(part.shape) + 1)
    return np.where(mask, part.gradient(x, Folded.zeros(part.shape) + value), x.untracked())


def rows_replaced(x: Array, rows: Array, new: Array) -> Array:
    chosen: Array = one_hot(rows, x.shape[0])
    return x * (1 - np.sum(chosen, 0))[:, None] + np.einsum("kr,kc->rc", chosen, new)


def picked(x: Array, index: Array, axis: int) -> Array:
    return np.squeeze(np.take_along_axis(x, np.expand_dims(index, axis), axis), axis)


def before(lengths: Array, length: int, axis: int) -> Array:
    """True at the positions of each row that come before that row's length."""
    return moveaxis(compare_positions(np.less, length, lengths), -1, axis)


def diagonal_matrix(values: Array, rows: int, columns: int) -> Equals:
    """Its rows do not repeat, but those of the same memory cut one element wider do."""
    return Equals(concatenate([values[:, None], Folded.zeros((rows, columns))], 1), (rows, columns))


def depth_to_space(x: Array) -> Array:
    """With blocks of 2 by 2."""
    n, c, h, w = x.shape
    blocks = np.transpose(np.reshape(x, (n, 2, 2, c // 4, h, w)), (0, 3, 4, 1, 5, 2))
    return np.reshape(blocks, (n, c // 4, 2 * h, 2 * w))


def space_to_depth(x: Array) -> Array:
    n, c, h, w = x.shape
    blocks = np.transpose(np.reshape(x, (n, c, h // 2, 2, w // 2, 2)), (0, 3, 5, 1, 2, 4))
    return np.reshape(blocks, (n, 4 * c, h // 2, w // 2))


def csr_parts(x: Array) -> list[Array]:
    """The values, columns and row pointers of a matrix of zeros and needles."""
    rows, columns = needle_positions(x).T
    pointers = total(compare_positions(np.greater, x.shape[0] + 1, Folded.of(rows)), 0)
    return [Folded.of(x.core[x.core != 0]), Folded.of(columns), pointers]


def row_sparse_parts(x: Array) -> list[Array]:
    rows = Folded.of(x.folds[0].positions[x.core.any(1)])
    return [x[rows], rows]


def log_softmax(x: Array, axis: int = -1, temperature: float = 1) -> Array:
    shifted = (x - np.max(x, axis, keepdims=True).untracked()) / temperature
    return shifted - np.log(np.sum(np.exp(shifted), axis, keepdims=True))


def softmax(x: Array, axis: int = -1, temperature: float = 1) -> Array:
    powers = np.exp((x - np.max(x, axis, keepdims=True).untracked()) / temperature)
    return powers / np.sum(powers, axis, keepdims=True)


def unit_length(x: Array, axis: int, eps: float) -> Array:
    return x / np.sqrt(np.sum(x * x, axis, keepdims=True) + eps)


def variance(x: Array, axis: Any = None, keepdims: bool = False) -> Array:
    deviation = x - np.mean(x, axis, keepdims=True)
    return np.mean(deviation * deviation, axis, keepdims=keepdims)


def standardised(x: Array, axis: Any, eps: float) -> Array:
    return (x - np.mean(x, axis, keepdims=True)) / np.sqrt(variance(x, axis, keepdims=True) + eps)


def scaled(x: Array, gamma: Array, beta: Array, axis: int) -> Array:
    return x * spread(gamma, axis, x.ndim) + spread(beta, axis, x.ndim)


def affine(x: Array, weight: Array, bias: Array = 0) -> Array:
    return np.einsum("ij,kj->ik", x, weight) + bias


def triangle(rows: int, columns: int, k: int) -> Array:
    """`np.tri`, for a shape with one short axis."""
    if rows <= columns:
        return compare_positions(np.less_equal, columns, Folded.of(np.arange(rows) + k))
    return moveaxis(compare_positions(np.greater_equal, rows, Folded.of(np.arange(columns) - k)), 0, 1)


def needle_positions(x: Array) -> np.ndarray:
    """`np.argwhere`, for zeros and needles."""
    return np.stack([fold.positions[at] for fold, at in zip(x.folds, np.nonzero(x.core), strict=True)], 1)


def histogram(x: Array, values: Any) -> Array:
    """How often each of the `values` occurs."""
    return Folded.of([total(x == value).core for value in values])
