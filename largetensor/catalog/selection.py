"""Finding cases by id and by pattern."""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import cache

from largetensor.cases.inline import AnyCase, declared_in
from largetensor.catalog import FAMILIES, catalogue, family_of
from largetensor.model import shipped_files
from largetensor.model.errors import BadParameters, suggestion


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
        if pattern in everything():
            chosen.add(pattern)
            continue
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
