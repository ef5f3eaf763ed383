"""What the map, the rules and the known-failure file say of a case. This does not load the catalogue."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from largetensor import rules
from largetensor.archive.folders import Archive
from largetensor.archive.known import KnownFailure, KnownFailures
from largetensor.archive.map import Map, Sheet
from largetensor.control.index import Entry
from largetensor.model.attempts import Checked, Kind
from largetensor.model.evidence import Evidence, Listing
from largetensor.model.parameters import Parameters
from largetensor.model.runs import sizes_of
from largetensor.model.scale import CONTROL
from largetensor.model.trust import CaseTrust, WhyBroken
from largetensor.rules import Rule
from largetensor.worker import launch

REFERENCE = "the reference run"
#: A failure in so few elements is no matter of size. The larger control is past some faults' thresholds.
_FEW = CONTROL // 8


def _newest_sheet(drawn: Map, sizes: str | None) -> Sheet | None:
    """The build that ran last at these sizes. Without them, the one that ran last at the largest size.

    One that ran with the switches that are set now comes before any other.
    """

    def rank(sheet: Sheet) -> tuple:
        return sheet.size, sheet.switches == launch.switches(), max(each.date for each in sheet.cases.values())

    return max((sheet for sheet in drawn.sheets if sizes in (None, sheet.sizes)), key=rank, default=None)


def _which_build(sheet: Sheet, drawn: Map) -> str:
    """Builds can share a version, and one case on a new build would otherwise seem to have emptied the archive."""
    switches = "".join(f" {name}={value}" for name, value in sheet.switches.items())
    others = [other for other in drawn.sheets if other.sizes == sheet.sizes and other is not sheet]
    if not (switches or others):
        return ""
    elsewhere = len({case_id for other in others for case_id in other.cases} - sheet.cases.keys())
    hidden = f"; {elsewhere:,} more case{'s' * (elsewhere > 1)} ran only on other builds" * bool(elsewhere)
    return f" (build {sheet.library}{switches and ' with'}{switches}{hidden})"


def sheet_for(parameters: Parameters, size_given: bool) -> tuple[Sheet | None, str]:
    """The archive's, or with no archive the shipped one, and which it is."""
    drawn, source = Archive(parameters.folder).survey()[0], str(parameters.folder)
    if not drawn.sheets:
        drawn, source = Map.shipped(), REFERENCE
    sheet = _newest_sheet(drawn, sizes_of(parameters.stored()))
    sheet = sheet or (None if size_given else _newest_sheet(drawn, None))
    return sheet, source + (_which_build(sheet, drawn) if sheet else "")


def reference_sheet(version: str) -> Sheet | None:
    """If the reference run is of this version."""
    return _newest_sheet(Map(sheets=[sheet for sheet in Map.shipped().sheets if sheet.version == version]), None)


def _traced(cause: str | None, known: KnownFailures) -> dict[str, str]:
    return {"cause": cause, **known.causes[cause].model_dump()} if cause and cause in known.causes else {}


def _seen_fault(
    op: str, evidence: Evidence, listed: Sequence[KnownFailure], met: Sequence[Rule], known: KnownFailures
) -> WhyBroken:
    assert evidence.kind
    is_known = evidence.listing is Listing.KNOWN
    entries = [entry for entry in listed if is_known and evidence.kind in entry.kinds]
    causes = [  # earlier releases did not store the cause
        evidence.cause,
        *(entry.cause for entry in entries),
        *(rule.name for rule in met if evidence.kind in rule.kinds),
        *(each.cause for each in known.processors if op in each.operators and evidence.kind in each.kinds),
    ]
    cause = next((name for name in causes if is_known and name in known.causes), None)
    if rule := rules.named(cause):
        is_of_any_size = rule.at_any_size
    else:
        is_listed_so = any(isinstance(entry.from_size, str) for entry in entries)
        is_of_any_size = is_listed_so or (evidence.at_any_size and evidence.elements < _FEW)
    size = min([evidence.elements, *(entry.from_size for entry in entries if isinstance(entry.from_size, int))])
    traced = _traced(cause, known)
    return WhyBroken(evidence.kind, None if is_of_any_size else size, evidence.text, dtype=evidence.dtype, **traced)


def _listed_fault(listed: Sequence[KnownFailure], known: KnownFailures) -> WhyBroken:
    first, size = listed[0], min(0 if isinstance(entry.from_size, str) else entry.from_size for entry in listed)
    return WhyBroken(first.kinds[0], size or None, first.happens, dtype=first.dtype, **_traced(first.cause, known))


def _predicted_fault(entry: Entry, rule: Rule) -> WhyBroken:
    size = None if rule.at_any_size else entry.rules[rule.name]
    kind = Kind(rule.kinds_in(entry.direction)[0])
    return WhyBroken(kind, size, rule.sentence, rule.source, rule.why, rule.name, entry.dtype)


def _speaks_against(evidence: Evidence | None, entry: Entry, rule: Rule) -> bool:
    """The library refuses the call, or the whole of it was right, as it was asked for."""
    if not evidence or (evidence.listing is Listing.UNTESTED and evidence.cause == rule.name):
        return False
    if evidence.obstacle and evidence.obstacle.is_refusal:
        return True
    is_whole = evidence.checked not in (Checked.WINDOWS, Checked.SLICES) and not evidence.reduced
    is_a_pass = evidence.has_passed and is_whole and evidence.dtype == entry.dtype
    return is_a_pass and not (rule.undefined or rule.by_chance)


def rules_met(entry: Entry, size: int) -> list[Rule]:
    return [rule for name, least in entry.rules.items() if size >= least and (rule := rules.named(name))]


def trust_in(entry: Entry, evidence: Evidence | None, sheet: Sheet, known: KnownFailures) -> CaseTrust:
    # An entry for a dtype that the case only falls back to says nothing against a pass.
    has_passed = evidence and evidence.has_passed and evidence.listing is not Listing.UNTESTED
    listed = [
        each
        for each in known.by_case.get(entry.id, [])
        if each.is_for(sheet.version) and each.reaches(max(entry.extent, evidence.elements if evidence else 0))
        if not has_passed or each.dtype == entry.dtype
    ]
    fault, met = None, rules_met(entry, sheet.size)
    if evidence and evidence.has_failed:
        fault = _seen_fault(entry.op, evidence, listed, met, known)
    elif listed and not (evidence and evidence.listing is Listing.FIXED):
        fault = _listed_fault(listed, known)
    elif met:
        names, instructions = (rule.name for rule in met), evidence.instructions if evidence else None
        expected = known.expected(entry.id, entry.direction, names, sheet.version, instructions)
        rule = next((rule for rule in expected if not _speaks_against(evidence, entry, rule)), None)
        fault = _predicted_fault(entry, rule) if rule else None
    calls = (evidence.call if evidence and evidence.has_failed else "", *(each.call for each in listed), entry.call)
    call = next(filter(None, calls), "") if fault else ""
    named = (entry.id, entry.op, entry.family, entry.direction, entry.layout)
    return CaseTrust(*named, evidence, fault, entry.dtype, entry.mode, entry.native, call)


def of_entries(entries: Iterable[Entry], sheet: Sheet, known: KnownFailures) -> list[CaseTrust]:
    """Evidence counts only for the check that gave it."""
    seen = ((entry, sheet.cases.get(entry.id)) for entry in entries)
    return [trust_in(entry, had if had and had.check == entry.check else None, sheet, known) for entry, had in seen]
