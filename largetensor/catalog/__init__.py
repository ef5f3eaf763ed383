"""From a library's tables of records to cases, and finding those; it may import `cases`, `oracle` and `model`."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from functools import cache

from largetensor.cases.records import Case, Record
from largetensor.cases.variants import in_higher_ranks, in_other_dtypes, with_all_gradients
from largetensor.model import libraries
from largetensor.model.libraries import Library
from largetensor.model.results import OWN_FAMILY


def families() -> tuple[str, ...]:
    return libraries.current().families


def cases_of(records: Iterable[Record], family: str) -> list[Case]:
    """An operator's later records come later in a breadth-first run."""
    cases, seen = [], Counter[str]()
    for record in records:
        cases += [replace(case, depth=case.depth + seen[record.op]) for case in record.cases(family)]
        seen[record.op] += 1
    return cases


@cache
def _cases_in(library: Library, family: str) -> tuple[Case, ...]:
    records = library.part(f"catalog.{family}").OPERATORS
    generated = [*in_higher_ranks(records), *in_other_dtypes(records), *with_all_gradients(records)]
    ordinary = library.part("catalog.ordinary").records_of(family)
    return (*cases_of([*records, *generated], family), *cases_of(ordinary, family))


def cases_in(family: str) -> tuple[Case, ...]:
    return _cases_in(libraries.current(), family)


def catalogue() -> tuple[Case, ...]:
    return tuple(case for family in families() for case in cases_in(family))


def family_of(op: str) -> str:
    return next((case.family for case in catalogue() if case.op == op), OWN_FAMILY)
