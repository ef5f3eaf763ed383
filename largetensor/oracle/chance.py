"""Expectations for random operators.

A nightly makes fewer than 10^6 tests of moments, each of which a right sampler fails with probability below
2 exp(-25), and draws fewer than 10^12 values, each outside the accepted range with probability below 2e-17. Together
that is less than one false alarm in 20,000 nightlies.
"""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from largetensor.oracle.expectations import Equals, Expectation, Scope, mismatches
from largetensor.oracle.folded import Folded, Shape
from largetensor.oracle.scan import BLOCK, Wrong, blocks

_SURPRISE = 25
_NEVER = 1e-17
_SAMPLE = 32 * BLOCK
#: Elements compared to tell whether what follows a limit is a copy of the start.
_ECHO = 128


def _allowance(variance: float, reach: float, count: int) -> float:
    """How far the mean of `count` draws may stray, if none strays further than `reach` (Bernstein's inequality)."""
    return math.sqrt(2 * variance * _SURPRISE / count) + 2 * reach * _SURPRISE / (3 * count)


def _echo(flat: np.ndarray, scope: Scope, key: Any = np.asarray) -> Wrong | None:
    for limit in scope.limits:
        if limit + _ECHO <= flat.size and np.array_equal(key(flat[:_ECHO]), key(flat[limit : limit + _ECHO])):
            wrong = Wrong(flat.size)
            wrong.add(limit, np.arange(_ECHO), "fresh draws, not a copy of the first ones")
            return wrong
    return None


@dataclass(frozen=True)
class Drawn(Expectation):
    """Independent draws from a frozen SciPy distribution."""

    shape: Shape
    distribution: Any
    statistical = True

    def check(self, flat: np.ndarray, scope: Scope) -> Wrong | None:
        law = self.distribution
        mean, variance, kurtosis = (float(moment) for moment in law.stats("mvk"))
        steps = math.sqrt(variance) * np.arange(1, 400) / 2
        low = max(law.support()[0], mean - steps[np.argmax(law.cdf(mean - steps) < _NEVER)])
        high = min(law.support()[1], mean + steps[np.argmax(law.sf(mean + steps) < _NEVER)])
        reach, whole = max(mean - low, high - mean), hasattr(law.dist, "pmf")

        def search(span: tuple[int, int], wrong: Wrong) -> None:
            first = second = 0.0
            for start, stop in blocks([span], BLOCK):
                block = flat[start:stop]
                fractional = whole and block.dtype.kind == "f" and not np.array_equal(block, np.rint(block))
                if fractional or not low <= block.min() <= block.max() <= high:
                    outside = ~((block >= low) & (block <= high)) | (whole & (block != np.rint(block)))
                    kind = "a whole number" if whole else "a value"
                    wrong.add(start, np.flatnonzero(outside), f"{kind} from {low:.4g} to {high:.4g}")
                    continue
                deviation = np.subtract(block, mean, dtype=np.float32)
                first += float(np.einsum("i->", deviation))
                second += float(np.einsum("i,i->", deviation, deviation))
            count = span[1] - span[0]
            if not wrong.count and (
                abs(first / count) > _allowance(variance, reach, count)
                or abs(second / count - variance) > _allowance(variance**2 * max(0, kurtosis + 2), reach**2, count)
            ):
                seen = f"this block has {mean + first / count:.4g} and {second / count - (first / count) ** 2:.4g}"
                wrong.add(span[0], np.arange(count), f"draws with mean {mean:.4g} and variance {variance:.4g} ({seen})")

        return Wrong.find(flat.size, search, blocks(scope.spans, _SAMPLE, scope.limits)) or _echo(flat, scope)


class Dropped(Expectation):
    """Each element is 0 with probability `rate`, else that of `kept`, which repeats every `period` and is never 0.

    A gradient must be 0 exactly where `forward`, the forward pass's output, is.
    """

    statistical = True

    def __init__(self, kept: Folded, rate: float, forward: np.ndarray | None = None) -> None:
        self.kept, self.rate, self.forward, self.shape = kept, rate, forward, kept.shape
        self.period = kept.folds[-1].count if kept.ndim == 1 else max(fold.count for fold in kept.folds)

    def after(self, forward: list[np.ndarray]) -> Expectation:
        return Dropped(self.kept, self.rate, forward[0].reshape(-1))

    def check(self, flat: np.ndarray, scope: Scope) -> Wrong | None:
        values = Equals(self.kept).at(np.arange(self.period))
        pattern = np.resize(values, BLOCK + self.period)
        bits = f"u{flat.itemsize}"
        rounded = pattern.astype(flat.dtype).view(bits)

        def is_kept(block: np.ndarray) -> np.ndarray:
            return block.view(f"u{block.itemsize}") << 1 != 0  # without the sign bit; float16 compares slowly

        def search(span: tuple[int, int], wrong: Wrong) -> None:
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

        return Wrong.find(flat.size, search, blocks(scope.spans, _SAMPLE, scope.limits)) or _echo(flat, scope, is_kept)
