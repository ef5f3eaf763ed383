"""Turning cases into entries of the index. `python -m largetensor.control.indexing [LIBRARY]` stores them again."""

from __future__ import annotations

import sys
from collections.abc import Iterable, Mapping

from largetensor.cases.calls import predicted, threshold
from largetensor.cases.fingerprints import Fingerprints
from largetensor.cases.inline import AnyCase
from largetensor.cases.problem import Problem
from largetensor.cases.records import Case
from largetensor.catalog import selection
from largetensor.control import index
from largetensor.control.index import Entry, Index
from largetensor.control.jobs import extent
from largetensor.model import libraries
from largetensor.model.scale import Scale
from largetensor.model.sizes import DEFAULT_SIZE
from largetensor.oracle.samples import PerSample


def outline(case: AnyCase) -> Entry:
    """With only what takes no time to work out."""
    layout = case.layout if isinstance(case, Case) and not isinstance(case.record.reference, PerSample) else None
    mode = case.record.mode if isinstance(case, Case) else ""
    dtype = case.dtypes[0] or "float32"
    return Entry(case.id, case.op, case.family, case.direction, layout, dtype, mode, case.native, {})


def rules_at(case: AnyCase, scale: Scale) -> dict[str, int]:
    return {rule.name: scale.size for rule in predicted(case, scale)}


def call_at(case: AnyCase, scale: Scale) -> str:
    return Problem(case, scale, case.dtypes[0], 0).describe() if isinstance(case, Case) else case.claim


def entries_at(cases: Iterable[AnyCase], scale: Scale) -> list[Entry]:
    fingerprints = Fingerprints()
    return [
        outline(case)._replace(
            rules=rules_at(case, scale),
            check=fingerprints.of(case),
            extent=extent(case, scale),
            call=call_at(case, scale),
        )
        for case in cases
    ]


def outlined(cases: Mapping[str, AnyCase]) -> Index:
    spellings = libraries.current().part("spellings")
    by_name = spellings.kernels_by_name(case.op for case in cases.values())
    without_cases = sorted(set(by_name.values()) - {by_name[case.op] for case in cases.values()})
    reached_by = spellings.cases_by_kernel(without_cases, cases.values())
    return Index({case_id: outline(case) for case_id, case in cases.items()}, by_name, reached_by)


def stored_entry(case: AnyCase, entry: Entry, scale: Scale) -> Entry:
    """With the least size at which it meets each rule, so that one index serves for runs of any size."""
    if not (entry.rules and isinstance(case, Case)):
        return entry
    met = predicted(case, scale)
    return entry._replace(rules={rule.name: threshold(case, rule, scale) or scale.size for rule in met})


def write() -> None:
    cases, scale = selection.everything(), Scale.of(DEFAULT_SIZE)
    made = outlined(cases)
    for entry in entries_at(cases.values(), scale):
        made.entries[entry.id] = stored_entry(cases[entry.id], entry, scale)
    index.write(made)


if __name__ == "__main__":
    for name in sys.argv[1:] or libraries.NAMES:
        libraries.use(name)
        write()
