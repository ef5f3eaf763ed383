"""Sizes as people type them and as people read them."""

from __future__ import annotations

import math
import re
from decimal import Decimal

GIB = 2**30
LIMITS = (2**31, 2**32)
DEFAULT_SIZE = 2**32 + 2**16
#: Past this, the page tables of the aliased inputs alone take gigabytes.
MAX_SIZE = 2**36

_NUMBER = r"(?:\d{1,3}(?:,\d{3})+|\d[\d_]*)(?:\.\d*)?(?:[eE][+-]?\d{1,3})?"
_FACTOR = re.compile(rf"\s*({_NUMBER})\s*(?:\^\s*(\d{{1,3}})\s*)?")
_UNITS = {"": 1, "b": 1} | {
    prefix + suffix: base**power
    for power, prefix in enumerate("kmgt", 1)
    for suffix, base in (("", 1024), ("i", 1024), ("ib", 1024), ("b", 1000))
}


def parse_count(value: object) -> int:
    """Read `4_300_000_000`, `4.3e9`, `2^32` or `2**32+65536`: sums of products of powers. Nothing is evaluated."""
    refusal = ValueError(f"{value!r} is not a positive whole number (write, say, 4_300_000_000, 4.3e9 or 2**32+65536)")
    text = str(value).replace("**", "^")
    total, parts = Decimal(0), ["+", *re.split(r"(?<![eE])([+-])", text)]
    for sign, term in zip(parts[::2], parts[1::2], strict=True):
        factors = [_FACTOR.fullmatch(factor) for factor in term.split("*")]
        if len(text) > 60 or not all(factors):
            raise refusal
        try:
            numbers = [Decimal(re.sub("[,_]", "", f[1])) ** int(f[2] or 1) for f in factors if f]
            total += math.prod(numbers) * (1 if sign == "+" else -1)
        except ArithmeticError:
            raise refusal from None
    if total <= 0 or total != total.to_integral_value():
        raise refusal
    if total > MAX_SIZE:
        raise ValueError(f"{value} is past the limit of 2^36 ({MAX_SIZE:,}) elements")
    return int(total)


def parse_bytes(value: object) -> int:
    """Read `16GiB`, `16 GB`, `16G` or a number of bytes."""
    match = re.fullmatch(r"\s*(\d[\d_]*(?:\.\d+)?)\s*([a-z]*)\s*", str(value).lower())
    if not match or match[2] not in _UNITS:
        raise ValueError(f"{value!r} is not an amount of memory (write, say, 16GiB)")
    return int(float(match[1].replace("_", "")) * _UNITS[match[2]])


def near_power(number: int) -> str:
    """`2^32 + 5`: a position or size relative to the nearest power of two. Small numbers stand as they are."""
    if number < LIMITS[0] // 2:
        return f"{number:,}"
    power = min((30, 31, 32, 33), key=lambda power: abs(number - 2**power))
    return f"2^{power} {'+' if number >= 2**power else '-'} {abs(number - 2**power):,}"


def as_typed(number: int) -> str:
    """`2**32+65536`, which `parse_count` reads back."""
    power = number.bit_length() - 1
    return f"2**{power}+{number - 2**power}" if power >= 30 and 0 < number - 2**power <= 2**20 else str(number)


def limit_passed(elements: int) -> str:
    return "2^32" if elements > LIMITS[1] else "2^31" if elements > LIMITS[0] else ""


def round_up(number: int, step: int) -> int:
    return -(-number // step) * step
