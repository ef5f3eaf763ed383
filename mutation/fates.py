"""What can become of a mutant."""

from __future__ import annotations

from dataclasses import dataclass
from enum import Enum


class Fate(Enum):
    REJECTED = "rejected"
    #: Not one bit of the answer differs, nor does it when quite other values are put in the same place.
    HARMLESS = "the answer does not depend on it"
    #: The smallest size has 23 values to draw from, so two terms of a sum can happen to balance.
    BY_CHANCE = "the same answer by chance of the values: rejected with the next seed"
    #: At the smallest size the period is 29, and a shift by the length of a tensor can be a multiple of that.
    SHIFTED_BY_PERIODS = "a shift by whole periods reads the same values"
    SURVIVED = "survived"
    #: A complete check rejects it, and the windows of slices do not.
    SURVIVED_SLICES = "survived on slices"


@dataclass(frozen=True)
class Planted:
    case: str
    dtype: str
    kind: str
    #: The name of the input, or the number of the output.
    target: str
    fate: Fate
    #: Whether the answer is the same, bit for bit.
    is_same: bool = False
    #: Whether the case's answer is random.
    is_drawn: bool = False
