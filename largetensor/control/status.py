"""How far each case of a run or of a model can be trusted. Nothing is run."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace

from largetensor.archive.known import KnownFailures
from largetensor.archive.map import Map, Sheet
from largetensor.cases.fingerprints import Fingerprints
from largetensor.cases.inline import AnyCase
from largetensor.catalog import selection
from largetensor.control import index, indexing, trusting
from largetensor.control.index import Entry
from largetensor.control.jobs import extent
from largetensor.model.evidence import Evidence
from largetensor.model.results import MODEL_FAMILY, Result
from largetensor.model.runs import Results
from largetensor.model.scale import Scale
from largetensor.model.trust import CaseTrust

reference = Map.shipped


def _rules_of(case: AnyCase, scale: Scale) -> dict[str, int]:
    """The index saves reading the calls of the whole catalogue."""
    stored = index.stored() if selection.everything().get(case.id) is case else None
    return stored.entries[case.id].rules if stored else indexing.rules_at(case, scale)


def _trust_in(
    case: AnyCase, met: dict[str, int], evidence: Evidence | None, sheet: Sheet, known: KnownFailures
) -> CaseTrust:
    size = extent(case, Scale.of(sheet.size)) if case.id in known.by_case else 0
    entry = indexing.outline(case)._replace(rules=met, extent=size)
    trust = trusting.trust_in(entry, evidence, sheet, known)
    if trust.fault and not trust.call:
        return replace(trust, call=indexing.call_at(case, Scale.of(sheet.size)))
    return trust


def of_sheet(cases: Iterable[AnyCase], sheet: Sheet, known: KnownFailures) -> list[CaseTrust]:
    fingerprints, scale = Fingerprints(), Scale.of(sheet.size)

    def evidence_for(case: AnyCase) -> Evidence | None:
        evidence = sheet.cases.get(case.id)
        return evidence if evidence and evidence.check == fingerprints.of(case) else None

    return [_trust_in(case, _rules_of(case, scale), evidence_for(case), sheet, known) for case in cases]


def _with_its_precedent(trust: CaseTrust, result: Result) -> CaseTrust:
    if not (trust.fault and result.precedent):
        return trust
    return replace(trust, fault=replace(trust.fault, source=result.precedent.source, why=result.precedent.why))


def _entry_of(result: Result, met: dict[str, int]) -> Entry:
    """Of a case that was declared in the notebook, or is gone from the catalogue."""
    named, asked = (result.id, result.op, result.family, result.direction), result.asked
    return Entry(*named, None, asked.dtype, "", False, met, extent=asked.elements)


def of_run(cases: dict[str, AnyCase], results: Results, drawn: Map, known: KnownFailures) -> list[CaseTrust]:
    """Of the run's build at the run's size: every case, with the run's own evidence or an earlier night's."""
    sheet, tonight = drawn.sheet(results.run), results.evidence()
    recorded = {result.id: result for result in results.cases if result.family != MODEL_FAMILY}
    found = {each.id: each for each in of_sheet((cases[i] for i in cases.keys() - recorded.keys()), sheet, known)}
    for case_id, result in recorded.items():
        own, best = tonight[case_id], sheet.cases.get(case_id)
        is_better = best and best.check == own.check and best.has_verdict and not result.failure
        evidence = best if is_better else own
        met = dict.fromkeys(result.predicted, sheet.size)
        if case := cases.get(case_id):
            trust = _trust_in(case, met, evidence, sheet, known)
        else:
            trust = trusting.trust_in(_entry_of(result, met), evidence, sheet, known)
        found[case_id] = _with_its_precedent(trust, result)
    return [found[case_id] for case_id in {**cases, **recorded}]
