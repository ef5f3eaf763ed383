"""Finding cases by id and by pattern."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping, Sequence
from functools import cache

from largetensor.cases.inline import AnyCase, declared_in
from largetensor.cases.scripts import Script
from largetensor.catalog import catalogue, families, family_of, own
from largetensor.model import libraries
from largetensor.model.errors import BadParameters, suggestion
from largetensor.model.libraries import Library
from largetensor.model.results import MODEL_FAMILY

#: Cases by their ids.
Cases = Mapping[str, AnyCase]


@cache
def _everything(library: Library) -> dict[str, AnyCase]:
    cases: list[AnyCase] = [*declared_in(library.notebook, family_of), *catalogue()]
    places = {family: place for place, family in enumerate(families())}
    return {case.id: case for case in sorted(cases, key=lambda case: places.get(case.family, len(places)))}


def everything() -> dict[str, AnyCase]:
    """The notebook's inline checks and the catalogue's cases by id, family by family."""
    return _everything(libraries.current())


def available(checks: Sequence[str]) -> dict[str, AnyCase]:
    """Everything, and then the cases that these files of checks declare."""
    cases = dict(everything())
    for case in own.declared_in(checks):
        if case.id in cases:
            advice = "tell the records apart with .named(...)" if case.layout else "give the function another name"
            raise BadParameters(f"two checks have the id {case.id}: {advice}")
        cases[case.id] = case
    return cases


def matching(pattern: str, cases: Cases) -> set[str]:
    """A name that no case has stands for the kernels that it reaches."""
    if pattern in cases:
        return {pattern}
    matches = re.compile(".*".join(map(re.escape, re.split(r"\*+", pattern)))).fullmatch
    found = {case.id for case in cases.values() if any(map(matches, (case.id, case.op, case.family)))}
    spellings = libraries.current().part("spellings")
    found = found or {case.id for case in spellings.cases_behind(pattern, cases.values())}
    if not found and pattern != MODEL_FAMILY:
        names = cases if "/" in pattern else {*families(), *spellings.names(), *(case.op for case in cases.values())}
        raise BadParameters(f"no family, operator or case matches {pattern!r}{suggestion(pattern, names)}")
    return found


def select(patterns: Sequence[str], cases: Cases | None = None) -> list[AnyCase]:
    """A pattern is a family, an operator or a case id, with `*` for any text. No patterns select everything.

    The cases from files of checks are all selected, unless a pattern chooses among them.
    """
    cases = cases or everything()
    chosen = {case_id for pattern in patterns or ["*"] for case_id in matching(pattern, cases)}
    if not chosen & (from_files := {case.id for case in cases.values() if case.scripts}):
        chosen |= from_files
    return [case for case in cases.values() if case.id in chosen]


def find(case_id: str, cases: Cases | None = None) -> AnyCase:
    cases = cases or everything()
    if case_id not in cases:
        of_op = next((case.id for case in cases.values() if case.op == case_id and case.layout), None)
        hint = f"; one of its cases is {of_op}" if of_op else suggestion(case_id, cases)
        raise BadParameters(f"there is no case {case_id!r}{hint}")
    return cases[case_id]


def scripts_of(cases: Iterable[AnyCase]) -> tuple[Script, ...]:
    """A record's or a model's operators may come from the files of checks."""
    return tuple(dict.fromkeys(script for case in cases for script in case.scripts))
