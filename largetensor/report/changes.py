"""What differs between a case's evidence now and before."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass

from largetensor.model import libraries
from largetensor.model.evidence import Evidence, Listing
from largetensor.model.runs import Results
from largetensor.report import wording

NEWLY_FAILING, STILL_FAILING, FIXED = "Newly failing", "Still failing, and not listed", "Fixed"
UNLISTED, STALE = "Failing as before, but no longer covered by the known-failure file", "Listed as failing, but passing"
LISTED, DROPPED, OTHERWISE = "Failing as before, and now listed", "Ran before, and not now", "Failing in another way"
MEMORY, TIME, ADDED = "Memory well up", "Time well up", "Ran now, and not before"
AS_LISTED = "Failing as listed, where it passed before"
OTHERWISE_LISTED = "Failing in another way, which is listed too"
NEW_SUSPECT, STILL_SUSPECT, CLEARED = "Newly suspect", "Still suspect", "No longer suspect"
#: Every new failure stands under one of these, and nothing else does.
NEW_FAILURES = (NEWLY_FAILING, OTHERWISE, UNLISTED, STILL_FAILING)
SUSPECTS = (NEW_SUSPECT, STILL_SUSPECT)
_MILD = (CLEARED, AS_LISTED, LISTED, DROPPED, OTHERWISE_LISTED, MEMORY, TIME, ADDED)
_ORDER = (*NEW_FAILURES, NEW_SUSPECT, FIXED, STALE, STILL_SUSPECT, *_MILD)


@dataclass(frozen=True)
class Change:
    case_id: str
    detail: str
    #: The run that gave the earlier evidence.
    baseline: str | None


#: By their headings.
Changes = dict[str, list[Change]]


def _of_a_failure(had: Evidence | None, has: Evidence) -> tuple[str, str] | None:
    is_known = has.listing is Listing.KNOWN
    if not had or not had.has_failed:
        return (NEWLY_FAILING, has.text) if not is_known else (AS_LISTED, has.text) if had else (ADDED, "known failure")
    if had.kind != has.kind:
        detail = f"{wording.symptom(had.kind)}, now {wording.symptom(has.kind)}"
        return OTHERWISE_LISTED if is_known else OTHERWISE, detail
    if had.listing is Listing.KNOWN:
        return None if is_known else (UNLISTED, has.text)
    return LISTED if is_known else STILL_FAILING, has.text


def _of_a_pass(had: Evidence | None, has: Evidence) -> list[tuple[str, str]]:
    if had and had.has_failed:
        return [
            (DROPPED, "it passes, but a weaker check ran") if has.is_weaker_than(had) else (FIXED, f"was: {had.text}")
        ]
    if has.listing is Listing.FIXED:
        return [(STALE, wording.when_fixed(has.cause))]
    if not had:
        return [(ADDED, has.grade)]
    found = []
    if (had.dtype, had.elements, had.checked) == (has.dtype, has.elements, has.checked):
        if has.peak_gib > 1.25 * had.peak_gib + 0.25:
            found.append((MEMORY, f"{had.peak_gib:.1f} GiB, now {has.peak_gib:.1f} GiB"))
        if has.op_seconds > 2 * had.op_seconds + 5:
            found.append((TIME, f"{wording.duration(had.op_seconds)}, now {wording.duration(has.op_seconds)}"))
    return found


def _differences(old: Evidence | None, new: Evidence | None, is_news: bool) -> list[tuple[str, str]]:
    """`is_news` is asked only of a suspect."""
    if new and new.suspect:
        return [(NEW_SUSPECT if is_news else STILL_SUSPECT, wording.suspicion(new))]
    if old and old.suspect and new and new.has_passed and not new.listing and new.elements >= old.elements:
        return [(CLEARED, f"was suspect {wording.suspicion(old)}")]
    had, has = (each if each and each.has_verdict else None for each in (old, new))
    if not has:
        return [(DROPPED, new.text if new else "it is not in this run")] if had else []
    return [*filter(None, [_of_a_failure(had, has)])] if has.has_failed else _of_a_pass(had, has)


def _grouped(pairs: Iterable[tuple[str, Evidence | None, Evidence | None]], new_suspects: set[str]) -> Changes:
    found: Changes = {heading: [] for heading in _ORDER}
    for case_id, old, new in pairs:
        for heading, detail in _differences(old, new, case_id in new_suspects):
            found[heading].append(Change(case_id, detail, old.run if old else None))
    return {heading: changes for heading, changes in found.items() if changes}


def tonight(results: Results) -> Changes:
    """Each case against the last evidence that the archive had for it. Whatever makes a run red is among them."""
    now = results.evidence()
    new_suspects = {case.id for case in results.cases if case.is_new_suspect}
    return _grouped(((case.id, case.before, now[case.id]) for case in results.cases), new_suspects)


def between(before: Results, after: Results) -> Changes:
    old, new = before.evidence(), after.evidence()
    in_doubt = {case_id for case_id, seen in old.items() if seen.suspect or seen.has_failed}
    pairs = ((case_id, old.get(case_id), new.get(case_id)) for case_id in {**new, **old})
    found = _grouped(pairs, new.keys() - in_doubt)
    still = [each for each in found.get(STILL_SUSPECT, []) if not old[each.case_id].suspect]
    return {heading: each for heading, each in (found | {STILL_FAILING: [], STILL_SUSPECT: still}).items() if each}


def as_text(before: Results, after: Results) -> str:
    lines = [
        f"{label}: {run.run.id}, {libraries.named(run.run.library_name).title} {run.run.version}. {run.verdict}"
        for label, run in (("A", before), ("B", after))
    ]
    if before.run.sizes != after.run.sizes:
        lines.append("The two ran at different sizes, which may explain what differs.")
    for heading, changes in (found := between(before, after)).items():
        lines += ["", f"{heading} ({len(changes)})", *(f"  {change.case_id}: {change.detail}" for change in changes)]
    return "\n".join(lines if found else [*lines, "", "Nothing differs."])
