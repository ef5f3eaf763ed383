"""What the map knows of operators, in a line for each. Nothing is run."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Sequence

from largetensor.archive.folders import Archive
from largetensor.archive.known import KnownFailure, KnownFailures
from largetensor.archive.map import Map, Sheet
from largetensor.cases.fingerprints import Fingerprints
from largetensor.catalog import selection
from largetensor.model import shipped_files
from largetensor.model.evidence import Evidence, Grade, Listing
from largetensor.model.parameters import Parameters
from largetensor.model.runs import sizes_of
from largetensor.model.sizes import near_power


def _newest_sheet(drawn: Map, sizes: str | None) -> Sheet | None:
    """The build that ran last at these sizes. Without them, the one that ran last at the largest size."""
    sheets = [sheet for sheet in drawn.sheets if sizes in (None, sheet.sizes)]
    return max(sheets, key=lambda sheet: (sheet.size, max(each.date for each in sheet.cases.values())), default=None)


def _grade(evidence: Evidence | None, entries: Sequence[KnownFailure]) -> Grade:
    if evidence and evidence.listing is Listing.FIXED:
        return evidence.grade
    return Grade.BROKEN if entries else evidence.grade if evidence else Grade.UNKNOWN


def _line(op: str, cases: dict[str, tuple[Grade, Evidence | None]]) -> str:
    counts = Counter(grade for grade, _ in cases.values())
    worst = next(grade for grade in (Grade.BROKEN, Grade.SPOT, Grade.FULL, Grade.UNKNOWN) if counts[grade])
    parts = [", ".join(f"{counts[grade]} {grade}" for grade in Grade if counts[grade])]
    if dates := [evidence.date for _, evidence in cases.values() if evidence and evidence.has_verdict]:
        parts.append(f"as of {max(dates):%Y-%m-%d}")
    if broken := [case_id for case_id, (grade, _) in cases.items() if grade is Grade.BROKEN]:
        parts.append(f"see {broken[0]}")
    return f"{op:<44} {worst:<16} {'; '.join(parts)}"


def lines(patterns: Sequence[str], parameters: Parameters, size_given: bool) -> list[str]:
    selected, known = selection.select(patterns), KnownFailures.of(parameters)
    sizes = sizes_of(parameters.stored())
    drawn, source = Archive(parameters.folder).survey()[0], str(parameters.folder)
    if not drawn.sheets:
        drawn, source = Map.model_validate_json(shipped_files.REFERENCE_MAP.read_bytes()), "the reference run"
    if not (sheet := _newest_sheet(drawn, sizes) or (None if size_given else _newest_sheet(drawn, None))):
        return [f"There is no evidence at {near_power(parameters.size)} elements in {source}."]
    fingerprints, operators = Fingerprints(), defaultdict[str, dict](dict)
    for case in selected:
        evidence = sheet.cases.get(case.id)
        evidence = evidence if evidence and evidence.check == fingerprints.of(case) else None
        entries = [e for e in known.by_case.get(case.id, []) if e.is_for(sheet.version) and e.reaches(sheet.size)]
        operators[case.op][case.id] = _grade(evidence, entries), evidence
    heading = f"MXNet {sheet.version} at {near_power(sheet.size)} elements, from {source}:"
    return [heading, *(_line(op, operators[op]) for op in sorted(operators, key=str.lower))]
