"""An exact stand-in for a huge array whose axes repeat themselves."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from functools import reduce
from typing import Any, ClassVar

import numpy as np
from numpy.lib.mixins import NDArrayOperatorsMixin
from numpy.typing import ArrayLike

from largetensor.oracle.fold import Fold

Shape = tuple[int, ...]
Pullback = Callable[["Folded"], "Folded"]


class Folded(NDArrayOperatorsMixin):
    """A small float64 `core`, and for each axis the `Fold` that unfolds it to full length.

    NumPy's ufuncs and the functions in `oracle.algebra` accept it, so a reference is written as ordinary NumPy and
    gives every element of a 2^32-element answer in milliseconds. An array derived from a `tracked` one remembers
    its `sources`, from which `gradient` works out the backward pass.
    """

    functions: ClassVar[dict[Callable, Callable]] = {}

    def __init__(self, core: ArrayLike, folds: Sequence[Fold], *sources: tuple[Folded, Pullback]) -> None:
        self.core = np.asarray(core, np.float64)
        self.folds = tuple(folds)
        self.shape: Shape = tuple(fold.length for fold in folds)
        self.ndim = len(self.shape)
        self.size = math.prod(self.shape)
        self.sources = [(source, pullback) for source, pullback in sources if source.tracked]
        self.tracked: bool = bool(self.sources)
        assert self.core.shape == tuple(fold.count for fold in folds)

    @classmethod
    def of(cls, values: Folded | ArrayLike) -> Folded:
        if isinstance(values, Folded):
            return values
        return cls(values, [Fold.periodic(length, length) for length in np.shape(values)])

    @classmethod
    def zeros(cls, shape: Shape) -> Folded:
        return cls(np.zeros((1,) * len(shape)), [Fold.periodic(length, 1) for length in shape])

    @classmethod
    def repeating(cls, pattern: np.ndarray, shape: Shape, needles: dict[int, float] | None = None) -> Folded:
        """`np.resize(pattern, shape)`, but for the `needles`, which map flat positions to values."""
        spots = np.unravel_index(list(needles), shape) if needles else [np.array([], np.int64)] * len(shape)
        periods = [len(pattern) // math.gcd(len(pattern), math.prod(shape[axis + 1 :])) for axis in range(len(shape))]
        folds = [Fold.periodic(n, p, np.append(at, at + 1)) for n, p, at in zip(shape, periods, spots, strict=True)]
        core = pattern[np.ravel_multi_index(np.ix_(*(fold.positions for fold in folds)), shape) % len(pattern)]
        if needles:
            core[tuple(fold.slots(at) for fold, at in zip(folds, spots, strict=True))] = list(needles.values())
        return cls(core, folds)

    def grid(self, positions: Sequence[ArrayLike]) -> np.ndarray:
        """The values at the outer product of `positions`, one list for each axis."""
        core = self.core
        for axis, (fold, wanted) in enumerate(zip(self.folds, positions, strict=True)):
            if wanted is not fold.positions:
                core = core.take(fold.slots(wanted), axis)
        return core

    def refolded(self, folds: Sequence[Fold]) -> np.ndarray:
        return self.grid([fold.positions for fold in folds])

    def at(self, flat: ArrayLike) -> np.ndarray:
        """The values at flat positions."""
        spots = np.unravel_index(np.asarray(flat), self.shape)
        return self.core[tuple(fold.slots(spot) for fold, spot in zip(self.folds, spots, strict=True))]

    def weights(self) -> np.ndarray:
        """How many elements each one of the core stands for."""
        return reduce(np.multiply.outer, (fold.weights for fold in self.folds))

    def dense(self) -> np.ndarray:
        return self.grid([np.arange(length) for length in self.shape])

    def gradient(self, wrt: Folded, head: Folded) -> Folded:
        """The gradient of `(self * head).sum()` with respect to the tracked array `wrt`."""
        order: dict[int, Folded] = {}

        def visit(node: Folded) -> None:
            if id(node) not in order:
                for source, _ in node.sources:
                    visit(source)
                order[id(node)] = node

        visit(self)
        gradients = {id(self): head}
        for node in reversed(order.values()):
            for source, pullback in node.sources:
                share = pullback(gradients[id(node)]).untracked()
                gradients[id(source)] = gradients[id(source)] + share if id(source) in gradients else share
        return gradients.get(id(wrt), Folded.zeros(wrt.shape))

    def untracked(self) -> Folded:
        return Folded(self.core, self.folds)

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *operands: Any) -> Folded:
        return self.functions[np.ufunc](ufunc, *operands) if method == "__call__" else NotImplemented

    def __array_function__(self, function: Callable, types: Any, args: Any, kwargs: Any) -> Any:
        return self.functions[function](*args, **kwargs) if function in self.functions else NotImplemented

    def __getitem__(self, key: Any) -> Folded:
        return self.functions[np.ndarray.__getitem__](self, key)

    def __repr__(self) -> str:
        return f"Folded(shape={self.shape}, core={self.core.shape})"
