"""What to check, as a table of records for each family; it may import `cases`, `oracle` and `model`."""

from __future__ import annotations

import importlib
from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from functools import cache

from largetensor.cases.records import Case, Record
from largetensor.cases.variants import in_higher_ranks, in_other_dtypes, with_all_gradients
from largetensor.catalog import ordinary
from largetensor.model.results import OWN_FAMILY

#: In the order of the notebook's sections.
FAMILIES = (
    *("creation", "conversion", "random", "arithmetic", "comparison", "rounding", "trigonometry", "exponential"),
    *("reduction", "shape", "split_join", "indexing", "ordering", "sequence", "layers", "activation", "normalization"),
    *("bitwise", "linalg", "convolution", "recurrent", "detection", "image", "optimizer", "quantized", "sparse"),
    *("graph", "io"),
)


def cases_of(records: Iterable[Record], family: str) -> list[Case]:
    """An operator's later records come later in a breadth-first run."""
    cases, seen = [], Counter[str]()
    for record in records:
        cases += [replace(case, depth=case.depth + seen[record.op]) for case in record.cases(family)]
        seen[record.op] += 1
    return cases


@cache
def cases_in(family: str) -> tuple[Case, ...]:
    records = importlib.import_module(f"{__name__}.{family}").OPERATORS
    generated = [*in_higher_ranks(records), *in_other_dtypes(records), *with_all_gradients(records)]
    return (*cases_of([*records, *generated], family), *cases_of(ordinary.records_of(family), family))


@cache
def catalogue() -> tuple[Case, ...]:
    return tuple(case for family in FAMILIES for case in cases_in(family))


def family_of(op: str) -> str:
    return next((case.family for case in catalogue() if case.op == op), OWN_FAMILY)
