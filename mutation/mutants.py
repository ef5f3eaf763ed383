"""The faults that are planted: an input as a faulty kernel would see it, or an output as it would leave it."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager
from dataclasses import dataclass
from unittest import mock

import ml_dtypes
import numpy as np

from largetensor.oracle.chance import Drawn, DrawnInTurn
from largetensor.oracle.dtypes import is_float
from largetensor.oracle.expectations import ORDINARY, Equals, Expectation, Formula
from largetensor.oracle.fold import Fold
from largetensor.oracle.scan import poison_of

#: The shares of their terms that saturating sums lose in turn. Sums of unlike terms stop at unlike lengths.
_LOST = (1 / 8, 1 / 2, 1 / 4)
#: A sum of no more terms loses none.
_FEW = 16


@dataclass(frozen=True)
class Misreading:
    """The kernel gets `values` in place of the elements in `where`."""

    kind: str
    where: slice
    values: np.ndarray
    #: How far away they lie, if that is no power of two.
    shift: int = 0


def misreadings(flat: np.ndarray, limits: tuple[int, int]) -> Iterator[Misreading]:
    """Of one input. One that lies within the limits can still name positions past them."""
    size, (low, high) = flat.size, limits
    for name, limit in {"lower": low, "upper": high}.items():
        if size > limit:
            yield Misreading(
                f"a read wraps at the {name} limit", slice(limit, size), np.resize(flat[:limit], size - limit)
            )
        elif flat.dtype == np.int64 and flat.max() >= limit:
            yield Misreading(
                f"a position wraps at the {name} limit", slice(0, size), np.where(flat > 0, flat % limit, flat)
            )
    if flat.itemsize > 1 and size > (reach := high // flat.itemsize):
        yield Misreading("a byte offset wraps", slice(reach, size), np.resize(flat[:reach], size - reach))
    if size > low:
        # A signed index is the true one less the upper limit, and MXNet counts a negative index from the end.
        negative = np.arange(low, min(size, high)) - high
        shift = int(negative[0] % size) - low
        yield Misreading("an index turns negative", slice(low, min(size, high)), flat[negative % size], shift)
        start = size * 37 // 100
        yield Misreading(
            "a block of the input is skipped", slice(start, start + size // 1000 + 1), np.zeros(1, flat.dtype)
        )


def saturating_sums() -> AbstractContextManager:
    """While it lasts, every long sum in a reference stops growing before its end. All else is worked out as it was."""
    shares = itertools.cycle(_LOST)

    def weights(fold: Fold) -> np.ndarray:
        lost = int(fold.length * next(shares)) if fold.length > _FEW else 0
        return np.bincount(fold.slots(np.arange(fold.length - lost)), minlength=fold.count)

    return mock.patch.object(Fold, "weights", property(weights))


def without_the_last_terms(kind: str, flat: np.ndarray) -> Misreading:
    return Misreading(kind, slice(flat.size - int(flat.size * _LOST[0]), flat.size), np.zeros(1, flat.dtype))


def _write_wraps(limit: int, poison: int) -> Callable[[np.ndarray], None]:
    def plant(output: np.ndarray) -> None:
        flat = output.reshape(-1)
        for start in range(limit, flat.size, limit):
            part = flat[start : start + limit]
            flat[: len(part)] = part
        flat[limit:] = poison_of(flat.dtype, poison)

    return plant


def _one_wrong(place: int, tolerance: float, expected: Expectation) -> Callable[[np.ndarray], None]:
    """By three times what is allowed. A draw can only be wrong by being impossible."""

    def plant(output: np.ndarray) -> None:
        flat = output.reshape(-1)
        if isinstance(expected, Drawn | DrawnInTurn):
            numbers = flat.view(np.int8) if flat.dtype.kind == "b" else flat
            numbers[place] = np.nan if is_float(flat.dtype) else np.array(-100).astype(numbers.dtype)
        elif not is_float(flat.dtype) and tolerance == ORDINARY:
            flat[place] += 1 + int(3 * tolerance * abs(flat[place]))
        elif not is_float(flat.dtype):
            flat[place] = not flat[place] if flat.dtype.kind == "b" else flat[place] ^ 1
        elif not np.isfinite(flat[place]):
            flat[place] = 0
        else:
            values = expected.values.core if isinstance(expected, Equals) else flat.astype(float)
            right = expected.at(np.array([place]))
            magnitude = np.median(np.abs(np.nan_to_num(values, neginf=0))) + abs(float(flat[place]))
            magnitude += expected.typical if isinstance(expected, Formula) else 0
            magnitude += 0 if right is None else abs(right[0])
            step = max(3 * tolerance, 16 * float(ml_dtypes.finfo(flat.dtype).eps)) * magnitude
            flat[place] += step or 1

    return plant


def _swap_rows(output: np.ndarray) -> None:
    """The first, and the one that is least like it."""
    rows = np.squeeze(output).reshape(max(output.shape[np.argmax(np.array(output.shape) > 1)], 1), -1)
    with np.errstate(all="ignore"):
        distance = np.nan_to_num(np.abs(rows.astype(float) - rows[0]), posinf=1e300).max(1)
    other = int(distance.argmax())
    rows[[0, other]] = rows[[other, 0]]


def miswritings(
    output: np.ndarray,
    limits: tuple[int, int],
    poison: int,
    tolerance: float,
    expected: Expectation,
    random: np.random.Generator,
) -> Iterator[tuple[str, Callable[[np.ndarray], None]]]:
    """Of one output."""
    if not output.size:
        return
    for name, limit in zip(("lower", "upper"), limits, strict=True):
        if output.size > limit:
            yield f"a write wraps at the {name} limit", _write_wraps(limit, poison)
    yield "the tail is never written", lambda array: array.reshape(-1)[-1:].view(np.uint8).fill(poison)
    yield "one element is wrong", _one_wrong(int(random.integers(output.size)), tolerance, expected)
    if output.size > 1:
        yield "two rows are swapped", _swap_rows
