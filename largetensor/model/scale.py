"""How large a case is. The limits and the period shrink with the size, so a small run takes the same code."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace
from functools import cache

from largetensor.model.sizes import DEFAULT_SIZE, LIMITS, round_up

#: The first control, and the smallest size at which any case runs.
TINY = 2**13 + 2**7
#: The second control: large enough to repeat the input tile and to measure workspace and speed.
CONTROL = 2**20 + 2**16
_DEFAULT_TALL = 100_000_000 * 50


@dataclass(frozen=True)
class Scale:
    size: int
    large_x: int
    small_y: int
    #: Asks for a short period at any size, for a script that spells the values out, or for large samples.
    least_period: int | None = None

    @classmethod
    def of(cls, size: int, large_x: int | None = None, small_y: int = 50) -> Scale:
        """At least `size` elements, with a tail past the last power of two, as an exact power shows no overflow."""
        size = round_up(max(size, TINY), 8)
        power = 1 << (size.bit_length() - 1)
        size = max(size, power + max(128, power >> 20))
        return cls(size, large_x or round_up(-(-size * _DEFAULT_TALL // (DEFAULT_SIZE * small_y)), 4), small_y)

    def resized(self, size: int) -> Scale:
        return replace(Scale.of(size, small_y=min(self.small_y, math.isqrt(size))), least_period=self.least_period)

    @property
    def limits(self) -> tuple[int, int]:
        """2^31 and 2^32, or at a smaller size the two powers of two that stand in for them."""
        top = min(LIMITS[1], 1 << (self.size.bit_length() - 1))
        return top // 2, top

    @property
    def sides(self) -> tuple[int, int]:
        """The shape with no long axis. The sides differ, so that swapping them shows."""
        side = round_up(math.isqrt(self.size), 4)
        return side, side + 4

    @property
    def period(self) -> int:
        return _period(self)


@cache
def _period(scale: Scale) -> int:
    """A prime, so that no limit is a whole number of periods, at which neighbours along any axis differ."""
    dimensions = (scale.size, scale.size // 2, scale.large_x, scale.small_y, *scale.sides)
    is_short = scale.least_period or scale.size < 2**16
    numbers = range(scale.least_period or 23, 251) if is_short else range(251, 23, -1)
    primes = (n for n in numbers if all(n % divisor for divisor in range(2, math.isqrt(n) + 1)))
    return next(p for p in primes if all(length < 2 or 1 < length % p < p - 1 for length in dimensions))
