"""What differs between two runs, and since when a case has been failing."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from largetensor.model.attempts import Checked
from largetensor.model.results import Result, Status
from largetensor.model.runs import Results
from largetensor.report import wording

_SHAPING = ("size", "large_x", "small_y", "inputs")
NEWLY_FAILING, FIXED, DROPPED = "Newly failing", "Fixed", "Ran before, and not now"
OTHERWISE, MEMORY, TIME, ADDED = "Failing in another way", "Memory well up", "Time well up", "Ran now, and not before"
_ORDER = (NEWLY_FAILING, FIXED, DROPPED, OTHERWISE, MEMORY, TIME, ADDED)


@dataclass(frozen=True)
class Change:
    case_id: str
    detail: str


def same_sizes(a: Results, b: Results) -> bool:
    return all(a.run.parameters.get(key) == b.run.parameters.get(key) for key in _SHAPING)


def baseline(current: Results, runs: Sequence[Results]) -> Results | None:
    """The last earlier run at the same sizes that had a verdict, and either the same selection or a wider one."""
    for run in reversed(runs):
        covers = run.run.parameters.get("only") == current.run.parameters.get("only") or (
            set(current.run.planned) <= {case.id for case in run.cases if not case.pending}
        )
        if run.run.started < current.run.started and same_sizes(run, current) and covers and not run.verdict.halted:
            return run
    return None


def _differences(old: Result | None, new: Result | None) -> list[tuple[str, str]]:
    had, has = (case if case and case.has_verdict else None for case in (old, new))
    if not has:
        return [(DROPPED, (new and new.reason) or "it is not in this run")] if had else []
    if has.failure and (had.status is Status.PASS if had else not has.known):
        return [(NEWLY_FAILING, has.failure.message)]
    if not had:
        return [(ADDED, wording.status(has))]
    alike = (had.evidence.dtype, had.evidence.elements, had.evidence.checked) == (
        has.evidence.dtype,
        has.evidence.elements,
        has.evidence.checked,
    )
    if had.failure and not has.failure:
        weaker = has.evidence.elements < had.evidence.elements or (
            has.evidence.checked is Checked.WINDOWS and not alike
        )
        return [(DROPPED, "it passes, but a weaker check ran")] if weaker else [(FIXED, f"was: {had.failure.message}")]
    if had.failure and has.failure and had.failure.kind != has.failure.kind:
        return [(OTHERWISE, f"{wording.symptom(had)}, now {wording.symptom(has)}")]
    found = []
    if alike and has.evidence.peak_gib > 1.25 * had.evidence.peak_gib + 0.25:
        found.append((MEMORY, f"{had.evidence.peak_gib:.1f} GiB, now {has.evidence.peak_gib:.1f} GiB"))
    if alike and has.evidence.op_seconds > 2 * had.evidence.op_seconds + 5:
        found.append(
            (TIME, f"{wording.duration(had.evidence.op_seconds)}, now {wording.duration(has.evidence.op_seconds)}")
        )
    return found


def between(before: Results, after: Results, only_planned: bool = False) -> dict[str, list[Change]]:
    """Changes under their headings. With `only_planned`, what `after` never meant to run is left out."""
    old, new = ({case.id: case for case in run.cases} for run in (before, after))
    ids = [*after.run.planned, *new] if only_planned else [*new, *old]
    found: dict[str, list[Change]] = {heading: [] for heading in _ORDER}
    for case_id in dict.fromkeys(ids):
        for heading, detail in _differences(old.get(case_id), new.get(case_id)):
            found[heading].append(Change(case_id, detail))
    return {heading: changes for heading, changes in found.items() if changes}


def since_baseline(current: Results, base: Results) -> dict[str, list[Change]]:
    return between(base, current, only_planned=base.run.parameters.get("only") != current.run.parameters.get("only"))


def as_text(before: Results, after: Results) -> str:
    lines = [
        f"{label}: {run.run.id}, MXNet {run.run.mxnet.get('version', 'unknown')}. {run.verdict}"
        for label, run in (("A", before), ("B", after))
    ]
    if not same_sizes(before, after):
        lines.append("The two ran at different sizes, which may explain what differs.")
    for heading, changes in (found := between(before, after)).items():
        lines += ["", f"{heading} ({len(changes)})", *(f"  {change.case_id}: {change.detail}" for change in changes)]
    return "\n".join(lines if found else [*lines, "", "Nothing differs."])


def failing_since(runs: Sequence[Results]) -> list[tuple[Result, Results, Results]]:
    """Each case whose last verdict is a failure, with the first and the last run of that unbroken streak."""
    streaks: dict[str, tuple[Result, Results, Results]] = {}
    # A small run says nothing about large tensors, so it counts only while there is no other kind.
    for run in [run for run in runs if not run.run.is_small] or runs:
        for case in run.cases:
            earlier = streaks.get(case.id)
            if case.failure:
                streaks[case.id] = case, earlier[1] if earlier else run, run
            elif earlier and FIXED in dict(_differences(earlier[0], case)):
                del streaks[case.id]
    return sorted(streaks.values(), key=lambda streak: (streak[0].known, -streak[1].run.started.timestamp()))
