"""Which cases a run holds, and in what order they run."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cache

from largetensor import shipped_files
from largetensor.cases.inline import InlineCheck, declared_in
from largetensor.cases.records import Case
from largetensor.catalog import FAMILIES, catalogue, family_of
from largetensor.yaml_files import BadParameters, suggestion

AnyCase = Case | InlineCheck


@cache
def everything() -> dict[str, AnyCase]:
    """The notebook's inline checks and the catalogue's cases by id, family by family."""
    cases: list[AnyCase] = [*declared_in(shipped_files.NOTEBOOK, family_of), *catalogue()]
    places = {family: place for place, family in enumerate(FAMILIES)}
    return {case.id: case for case in sorted(cases, key=lambda case: places.get(case.family, len(places)))}


def _nearest(word: str) -> str:
    cases = everything().values()
    return suggestion(word, everything() if "/" in word else {*FAMILIES, *(case.op for case in cases)})


def select(patterns: Sequence[str]) -> list[AnyCase]:
    """A pattern is a family, an operator or a case id, with `*` for any text. No patterns select everything."""
    chosen: set[str] = set()
    for pattern in patterns or ["*"]:
        matches = re.compile(".*".join(map(re.escape, re.split(r"\*+", pattern)))).fullmatch
        found = {case.id for case in everything().values() if any(map(matches, (case.id, case.op, case.family)))}
        if not found:
            raise BadParameters(f"no family, operator or case matches {pattern!r}{_nearest(pattern)}")
        chosen |= found
    return [case for case in everything().values() if case.id in chosen]


def find(case_id: str) -> AnyCase:
    if case_id not in everything():
        of_op = next((case.id for case in catalogue() if case.op == case_id), None)
        hint = f"; one of its cases is {of_op}" if of_op else suggestion(case_id, everything())
        raise BadParameters(f"there is no case {case_id!r}{hint}")
    return everything()[case_id]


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
