"""Expectations for operators that reorder, where ties or chance leave more than one right answer."""

from __future__ import annotations

import math

import numpy as np

from largetensor.oracle.expectations import Expectation, WhatToCheck
from largetensor.oracle.folded import Folded
from largetensor.oracle.scan import BLOCK, WrongElements, blocks


class Selects(Expectation):
    """The output holds positions along `axis`, none twice, at which `source` has the values `wanted`."""

    def __init__(self, source: Folded, wanted: Folded, axis: int) -> None:
        self.source, self.wanted, self.axis, self.shape = source, wanted, axis, wanted.shape

    def check(self, flat: np.ndarray, scope: WhatToCheck) -> WrongElements | None:
        taken, wrong = np.zeros(self.source.size, bool), WrongElements(flat.size)
        for start, stop in blocks(scope.spans, BLOCK):
            here, named = np.arange(start, stop), flat[start:stop]
            valid = (named >= 0) & (named < self.source.shape[self.axis]) & (named == np.rint(named))
            index = list(np.unravel_index(here, self.shape))
            index[self.axis] = np.where(valid, named, 0).astype(np.int64)
            there = np.ravel_multi_index(index, self.source.shape)
            first_mention = np.zeros(len(there), bool)
            first_mention[np.unique(there, return_index=True)[1]] = True
            wanted = self.wanted.at(here)
            offsets = np.flatnonzero(~(valid & first_mention & ~taken[there] & (self.source.at(there) == wanted)))
            taken[there[valid]] = True
            if len(offsets):
                wrong.add(start, offsets, f"an unused position of the value {wanted[offsets[0]]:.6g}")
        return wrong if wrong.count else None


class Shuffled(Expectation):
    """The rows of `source` in a new order. A row's first element, a small whole number, says which row it is.

    The last rows are the only ones of their kind, so that it shows whether they crossed the limit.
    """

    statistical = True
    local = False

    def __init__(self, source: Folded) -> None:
        self.source, self.shape = source, source.shape

    def check(self, flat: np.ndarray, scope: WhatToCheck) -> WrongElements | None:
        rows, fold = flat.reshape(self.shape[0], -1), self.source.folds[0]
        width = rows.shape[1]
        names = self.source.at(fold.positions * width).astype(np.int64)
        census = np.bincount(names, fold.weights)
        table = np.zeros((len(census), width), flat.dtype)
        for name, row in zip(names.tolist(), fold.positions.tolist(), strict=True):
            table[name] = self.source.at(row * width + np.arange(width))
        counts: list[np.ndarray] = []
        last_rows: list[tuple[int, int]] = []

        def search(span: tuple[int, int], wrong: WrongElements) -> None:
            seen = np.zeros(len(census), np.int64)
            for start, stop in blocks([span], max(1, BLOCK // width)):
                with np.errstate(invalid="ignore"):
                    claimed = rows[start:stop, 0].astype(np.int64).clip(0, len(census) - 1)
                offsets = np.flatnonzero(rows[start:stop] != table.take(claimed, 0))
                wrong.add(start * width, offsets, "an element of an intact input row")
                seen += np.bincount(claimed, minlength=len(census))
                last_rows.extend((start + row, claimed[row]) for row in np.flatnonzero(census.take(claimed) == 1))
            counts.append(seen)

        if found := WrongElements.find(flat.size, search, blocks([(0, len(rows))], max(1, 64 * BLOCK // width))):
            return found
        wrong = WrongElements(flat.size)
        if len(lost := np.flatnonzero(np.sum(counts, axis=0) != census)):
            wrong.add(0, np.arange(1), f"{census[lost[0]]:,.0f} rows in all that start with {lost[0]}")
            return wrong
        for limit in scope.limits:
            edge = math.ceil(limit / width)
            beyond = set(names[(fold.positions >= edge) & (census[names] == 1)].tolist())
            stayed = [row for row, name in last_rows if row >= edge and name in beyond]
            if beyond and len(stayed) == len(beyond) and (1 - edge / len(rows)) ** len(beyond) < 1e-11:
                wrong.add(edge * width, np.arange(flat.size - edge * width), "rows from both sides of the limit")
                return wrong
        return None
