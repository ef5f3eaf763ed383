"""The order in which cases run."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable

from largetensor.cases.records import Case


def rounds(cases: Iterable[Case]) -> list[list[Case]]:
    """Breadth first: one case of every operator, then the next of every operator, and so on."""
    cases = list(cases)
    turns, taken = {}, Counter[str]()
    for case in sorted(cases, key=lambda case: case.depth):
        turns[case.id] = taken[case.op]
        taken[case.op] += 1
    grouped: list[list[Case]] = [[] for _ in range(max(taken.values(), default=0))]
    for case in in_sharing_order(cases):
        grouped[turns[case.id]].append(case)
    return grouped


def in_sharing_order(cases: Iterable[Case]) -> list[Case]:
    """Cases that can share a worker and its warm memory go together."""
    return sorted(cases, key=lambda case: (case.native, case.direction == "backward"))
