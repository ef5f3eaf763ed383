"""What the map and the known-failure file say of each case. Nothing is run."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import replace

from largetensor.archive.folders import Archive
from largetensor.archive.known import KnownFailure, KnownFailures
from largetensor.archive.map import Map, Sheet
from largetensor.cases.fingerprints import Fingerprints
from largetensor.cases.inline import AnyCase
from largetensor.cases.records import Case
from largetensor.control.jobs import extent
from largetensor.model import shipped_files
from largetensor.model.evidence import Evidence, Listing
from largetensor.model.parameters import Parameters
from largetensor.model.results import MODEL_FAMILY, Result
from largetensor.model.runs import Results, sizes_of
from largetensor.model.scale import CONTROL, Scale
from largetensor.model.trust import CaseTrust, Fault
from largetensor.oracle.samples import PerSample
from largetensor.worker import launch

REFERENCE = "the reference run"


def reference() -> Map:
    return Map.model_validate_json(shipped_files.REFERENCE_MAP.read_bytes())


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
        drawn, source = reference(), REFERENCE
    sheet = _newest_sheet(drawn, sizes_of(parameters.stored()))
    sheet = sheet or (None if size_given else _newest_sheet(drawn, None))
    return sheet, source + (_which_build(sheet, drawn) if sheet else "")


def _fault(op: str, evidence: Evidence | None, entries: Sequence[KnownFailure], known: KnownFailures) -> Fault | None:
    """`entries` are those that speak of this case on this build at this size."""
    if evidence and evidence.has_failed:
        assert evidence.kind
        entries = [entry for entry in entries if evidence.kind in entry.kinds and evidence.listing is Listing.KNOWN]
        kind, text, sizes = evidence.kind, evidence.text, [0 if evidence.at_any_size else evidence.elements]
        dtype = evidence.dtype
    elif entries and not (evidence and evidence.listing is Listing.FIXED):
        kind, text, sizes = entries[0].kinds[0], entries[0].happens, []
        dtype = entries[0].dtype
    else:
        return None
    size = min(sizes + [0 if isinstance(entry.from_size, str) else entry.from_size for entry in entries])
    names = [entry.cause for entry in entries]
    if evidence and evidence.listing is Listing.KNOWN and not entries:
        names = [fault.cause for fault in known.processors if op in fault.operators and kind in fault.kinds]
    name = next((name for name in names if name in known.causes), None)
    traced = known.causes[name].model_dump() if name else {}
    return Fault(kind, size if size > 2 * CONTROL else None, text, cause=name, dtype=dtype, **traced)


def _trust_in(case: AnyCase, evidence: Evidence | None, sheet: Sheet, known: KnownFailures) -> CaseTrust:
    listed = known.by_case.get(case.id, [])
    # An entry for a dtype that the case only falls back to says nothing against a pass.
    has_passed = evidence and evidence.has_verdict and not (evidence.has_failed or evidence.listing is Listing.UNTESTED)
    size = max(extent(case, Scale.of(sheet.size)), evidence.elements if evidence else 0) if listed else 0
    entries = [
        entry
        for entry in listed
        if entry.is_for(sheet.version) and entry.reaches(size)
        if not has_passed or entry.dtype == case.dtypes[0]
    ]
    has_its_layout = isinstance(case, Case) and not isinstance(case.record.reference, PerSample)
    layout = case.layout if has_its_layout else None
    fault = _fault(case.op, evidence, entries, known)
    mode = case.record.mode if isinstance(case, Case) else ""
    call = next((entry.call for entry in entries if entry.call), "") if fault else ""
    dtype = case.dtypes[0] or "float32"
    return CaseTrust(
        case.id, case.op, case.family, case.direction, layout, evidence, fault, dtype, mode, case.native, call
    )


def of_sheet(cases: Iterable[AnyCase], sheet: Sheet, known: KnownFailures) -> list[CaseTrust]:
    fingerprints = Fingerprints()

    def evidence_for(case: AnyCase) -> Evidence | None:
        evidence = sheet.cases.get(case.id)
        return evidence if evidence and evidence.check == fingerprints.of(case) else None

    return [_trust_in(case, evidence_for(case), sheet, known) for case in cases]


def _with_its_precedent(trust: CaseTrust, result: Result) -> CaseTrust:
    if not (trust.fault and result.precedent):
        return trust
    return replace(trust, fault=replace(trust.fault, source=result.precedent.source, why=result.precedent.why))


def of_run(cases: dict[str, AnyCase], results: Results, drawn: Map, known: KnownFailures) -> list[CaseTrust]:
    """Of the run's build at the run's size: every case, with the run's own evidence or an earlier night's."""
    sheet, tonight = drawn.sheet(results.run), results.evidence()
    recorded = {result.id: result for result in results.cases if result.family != MODEL_FAMILY}
    found = {each.id: each for each in of_sheet((cases[i] for i in cases.keys() - recorded.keys()), sheet, known)}
    for case_id, result in recorded.items():
        own, best = tonight[case_id], sheet.cases.get(case_id)
        is_better = best and best.check == own.check and best.has_verdict and not result.failure
        evidence = best if is_better else own
        if case := cases.get(case_id):
            trust = _trust_in(case, evidence, sheet, known)
        else:  # declared in the notebook, or gone from the catalogue
            fault = _fault(result.op, evidence, known.entries(case_id, results.run) if result.listing else [], known)
            trust = CaseTrust(
                case_id, result.op, result.family, result.direction, None, evidence, fault, result.asked.dtype
            )
        found[case_id] = _with_its_precedent(trust, result)
    return [found[case_id] for case_id in {**cases, **recorded}]
