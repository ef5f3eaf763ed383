"""Expectations for random operators.

A nightly makes fewer than 10^6 tests of moments, each of which a right sampler fails with probability below
2 exp(-25), and draws fewer than 10^12 values, each outside the accepted range with probability below 2e-17. Together
that is less than one false alarm in 20,000 nightlies.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from largetensor.oracle.algebra import broadcast_to
from largetensor.oracle.expectations import Equals, Expectation, WhatToCheck, mismatches
from largetensor.oracle.folded import Folded, Shape
from largetensor.oracle.scan import BLOCK, WrongElements, blocks

_SURPRISE = 25
_NEVER = 1e-17
_SAMPLE = 32 * BLOCK
#: Elements compared to tell whether what follows a limit is a copy of the start.
_ECHO = 128


def _allowance(variance: float, reach: float, count: int) -> float:
    """How far the mean of `count` draws may stray, if none strays further than `reach` (Bernstein's inequality)."""
    return math.sqrt(2 * variance * _SURPRISE / count) + 2 * reach * _SURPRISE / (3 * count)


def _echo(flat: np.ndarray, scope: WhatToCheck, key: Any = np.asarray) -> WrongElements | None:
    for limit in scope.limits:
        if limit + _ECHO <= flat.size and np.array_equal(key(flat[:_ECHO]), key(flat[limit : limit + _ECHO])):
            wrong = WrongElements(flat.size)
            wrong.add(limit, np.arange(_ECHO), "fresh draws, not a copy of the first ones")
            return wrong
    return None


class _Law:
    """What draws from a frozen SciPy distribution must look like."""

    def __init__(self, law: Any) -> None:
        self.mean, self.variance, self.kurtosis = (float(moment) for moment in law.stats("mvk"))
        steps = math.sqrt(self.variance) * np.arange(1, 400) / 2
        self.low = max(law.support()[0], self.mean - steps[np.argmax(law.cdf(self.mean - steps) < _NEVER)])
        self.high = min(law.support()[1], self.mean + steps[np.argmax(law.sf(self.mean + steps) < _NEVER)])
        self.is_whole = hasattr(law.dist, "pmf")
        self.range = f"{'a whole number' if self.is_whole else 'a value'} from {self.low:.4g} to {self.high:.4g}"

    def impossible(self, draws: np.ndarray) -> np.ndarray:
        """The offsets of draws that it never gives."""
        fractional = self.is_whole and draws.dtype.kind == "f" and not np.array_equal(draws, np.rint(draws))
        if not fractional and self.low <= draws.min() <= draws.max() <= self.high:
            return np.empty(0, np.int64)
        inside = (draws >= self.low) & (draws <= self.high)
        return np.flatnonzero(~inside | (self.is_whole & (draws != np.rint(draws))))

    def sums(self, draws: np.ndarray) -> np.ndarray:
        """Their number, and the sums of their deviations and of the squares of those."""
        deviation = np.subtract(draws, self.mean, dtype=np.float32)
        return np.array([len(draws), np.einsum("i->", deviation), np.einsum("i,i->", deviation, deviation)], float)

    def unlikely(self, sums: np.ndarray) -> str | None:
        """What was expected, if draws with these sums are too unlikely."""
        count, first, second = int(sums[0]), sums[1] / sums[0], sums[2] / sums[0]
        reach, spread = max(self.mean - self.low, self.high - self.mean), self.variance**2 * max(0, self.kurtosis + 2)
        is_centred = abs(first) <= _allowance(self.variance, reach, count)
        if is_centred and abs(second - self.variance) <= _allowance(spread, reach**2, count):
            return None
        seen = f"this block has {self.mean + first:.4g} and {second - first**2:.4g}"
        return f"draws with mean {self.mean:.4g} and variance {self.variance:.4g} ({seen})"


def _judged(flat: np.ndarray, scope: WhatToCheck, laws: Sequence[_Law], turns: np.ndarray) -> WrongElements | None:
    """Element i is drawn from `laws[turns[i % len(turns)]]`."""
    repeated = np.resize(turns, BLOCK + len(turns))

    def search(span: tuple[int, int], wrong: WrongElements) -> None:
        sums = np.zeros((len(laws), 3))
        for start, stop in blocks([span], BLOCK):
            block, in_block = flat[start:stop], repeated[start % len(turns) :][: stop - start]
            for number, law in enumerate(laws):
                own = np.flatnonzero(in_block == number) if len(laws) > 1 else None
                if not len(draws := block if own is None else block.take(own)):
                    continue
                if len(offsets := law.impossible(draws)):
                    wrong.add(start, offsets if own is None else own[offsets], law.range)
                else:
                    sums[number] += law.sums(draws)
        for law, seen in zip(laws, sums, strict=True):
            if seen[0] and not wrong.count and (expected := law.unlikely(seen)):
                wrong.add(span[0], np.arange(span[1] - span[0]), expected)

    return WrongElements.find(flat.size, search, blocks(scope.spans, _SAMPLE, scope.limits)) or _echo(flat, scope)


@dataclass(frozen=True)
class Drawn(Expectation):
    """Independent draws from a frozen SciPy distribution."""

    shape: Shape
    distribution: Any
    statistical = True

    def check(self, flat: np.ndarray, scope: WhatToCheck) -> WrongElements | None:
        numbers = flat.view(np.uint8) if flat.dtype.kind == "b" else flat  # NumPy would read poison as True
        return _judged(numbers, scope, [_Law(self.distribution)], np.zeros(1, np.int8))


@dataclass(frozen=True)
class DrawnInTurn(Expectation):
    """Independent draws, element i from `distributions[turns[i % len(turns)]]`."""

    shape: Shape
    distributions: Sequence[Any]
    turns: np.ndarray
    statistical = True

    @classmethod
    def of(cls, law: Callable, *parameters: Folded) -> DrawnInTurn:
        """From a family of distributions, and tensors of its parameters that repeat with no needle."""
        shape = np.broadcast_shapes(*(parameter.shape for parameter in parameters))
        spread = [broadcast_to(parameter, shape) for parameter in parameters]
        period = math.lcm(*(parameter.folds[0].count for parameter in spread)) * math.prod(shape[1:])
        values = np.stack([parameter.at(np.arange(period)) for parameter in spread], 1)
        distinct, turns = np.unique(values, axis=0, return_inverse=True)
        return cls(shape, [law(*row) for row in distinct], turns.astype(np.int8))

    def check(self, flat: np.ndarray, scope: WhatToCheck) -> WrongElements | None:
        return _judged(flat, scope, [_Law(distribution) for distribution in self.distributions], self.turns)


class Dropped(Expectation):
    """Each element is 0 with probability `rate`, else that of `kept`, which repeats every `period` and is never 0.

    A gradient must be 0 exactly where `forward`, the forward pass's output, is.
    """

    statistical = True

    def __init__(self, kept: Folded, rate: float, forward: np.ndarray | None = None) -> None:
        self.kept, self.rate, self.forward, self.shape = kept, rate, forward, kept.shape
        self.period = max(fold.count for fold in kept.folds)

    def after(self, forward: list[np.ndarray]) -> Expectation:
        return Dropped(self.kept, self.rate, forward[0].reshape(-1))

    def check(self, flat: np.ndarray, scope: WhatToCheck) -> WrongElements | None:
        values = Equals(self.kept).at(np.arange(self.period))
        pattern = np.resize(values, BLOCK + self.period)
        bits = f"u{flat.itemsize}"
        rounded = pattern.astype(flat.dtype).view(bits)

        def is_kept(block: np.ndarray) -> np.ndarray:
            return block.view(f"u{block.itemsize}") << 1 != 0  # without the sign bit; float16 compares slowly

        def search(span: tuple[int, int], wrong: WrongElements) -> None:
            survivors = 0
            for start, stop in blocks([span], BLOCK):
                block, phase = flat[start:stop], slice(start % self.period, start % self.period + stop - start)
                kept = is_kept(block)
                mask = kept if self.forward is None else is_kept(self.forward[start:stop])
                survivors += np.count_nonzero(kept)
                if np.array_equal(kept, mask) and not (kept & (block.view(bits) != rounded[phase])).any():
                    continue
                if len(offsets := mismatches(block, pattern[phase] * mask, scope.tolerance)):
                    right = (pattern[phase] * mask)[offsets[0]]
                    wrong.add(start, offsets, f"0 or {right:.6g}" if self.forward is None else float(right))
            count = span[1] - span[0]
            dropped = 1 - survivors / count
            if not wrong.count and abs(dropped - self.rate) > _allowance(self.rate * (1 - self.rate), 1, count):
                wrong.add(span[0], np.arange(count), f"{self.rate:.0%} zeros (this block has {dropped:.1%})")

        return WrongElements.find(flat.size, search, blocks(scope.spans, _SAMPLE, scope.limits)) or _echo(
            flat, scope, is_kept
        )
