"""All that the report says of one case that is broken or suspect: tonight, on an earlier night, or only on the list."""

from __future__ import annotations

from dataclasses import dataclass, field
from itertools import groupby

from largetensor import rules
from largetensor.model.attempts import Checked, Failure
from largetensor.model.evidence import Evidence
from largetensor.model.results import MODEL_FAMILY, Result
from largetensor.model.runs import Header
from largetensor.model.trust import CaseTrust
from largetensor.report import wording


@dataclass(frozen=True)
class Card:
    id: str
    symptom: str
    message: str
    #: The call with its shapes. An inline check has a claim in its place.
    call: str
    is_claim: bool
    notes: list[str]
    rerun: str
    #: Only of what turned the run red.
    repro: str = ""
    #: Stretches of the output from its start: whether each has wrong elements, and its length in 64ths.
    stretches: list[tuple[bool, int]] = field(default_factory=list)
    elements: int = 0
    is_silent: bool = False
    #: The message is a rule's sentence, in which backticks mark code.
    is_predicted: bool = False


def _stretches(failure: Failure) -> list[tuple[bool, int]]:
    counts = failure.stretches if failure.stretches and (failure.elements or 0) >= len(failure.stretches) else []
    stretches = [(is_wrong, len(list(run))) for is_wrong, run in groupby(counts, bool)]
    return stretches if len(stretches) > 1 else []  # one colour all along would say that every element is wrong


def of_result(case: Result, run: Header) -> Card:
    failure = case.failure
    assert failure
    return Card(
        case.id,
        wording.symptom(failure.kind),
        failure.message,
        case.evidence.call or "",
        case.evidence.checked is Checked.ASSERTS,
        wording.explanation(case),
        wording.rerun_command(case, run),
        wording.repro_command(case, run) if case.is_new_failure and case.family != MODEL_FAMILY else "",
        _stretches(failure),
        failure.elements or 0,
        failure.kind.is_silent,
    )


def of_memory(case: CaseTrust, run: Header) -> Card:
    """Of a broken case that has not failed in this run."""
    fault, seen = case.fault, case.evidence
    assert fault
    if seen and seen.suspect:
        note = f"It is listed as a known failure, and is suspect {wording.suspicion(seen)}"
    elif seen and seen.has_failed:
        note = f"It failed in the run {seen.run}, on {seen.date:%Y-%m-%d}. This run has not shown otherwise."
    elif seen and seen.has_verdict:
        looked_at = wording.looked_at(seen.checked, seen.elements, seen.dtype)
        note = f"It is listed as a known failure. It passed a check that cannot clear it: {looked_at}."
    else:
        note = "It is listed as a known failure, and has no verdict of its own in this archive."
    rerun = wording.command("--only", case.id, case.family, run, seed=seen.seed if seen else None)
    call = (seen and seen.call) or case.call
    is_listed = not (seen and seen.has_failed)
    symptom = wording.symptom(fault.kind) + " (listed, not seen)" * is_listed
    is_predicted = is_listed and rules.named(fault.cause) is not None
    return Card(case.id, symptom, fault.text, call, "/inline-" in case.id, [note], rerun, is_predicted=is_predicted)


def _of_symptom(case_id: str, seen: Evidence, label: str, notes: list[str], rerun: str) -> Card:
    return Card(case_id, label, wording.suspicion(seen), seen.call or "", "/inline-" in case_id, notes, rerun)


def of_suspect(case: Result, run: Header) -> Card:
    notes = [f"Not settled: {case.obstacle.text}."] if case.obstacle else []
    seen = case.as_evidence(run.id, run.started)
    return _of_symptom(case.id, seen, wording.status(case), notes, wording.rerun_command(case, run))


def of_earlier_suspect(case: CaseTrust, run: Header) -> Card:
    seen = case.evidence
    assert seen
    note = f"That was in the run {seen.run}, on {seen.date:%Y-%m-%d}. This run has not settled it."
    rerun = wording.command("--only", case.id, case.family, run, seed=seen.seed)
    return _of_symptom(case.id, seen, "suspect", [note], rerun)
