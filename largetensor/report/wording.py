"""How results are put into words. Everything here is plain text, which each format escapes in its own way."""

from __future__ import annotations

import shlex
from collections import Counter

from largetensor import rules
from largetensor.model import libraries
from largetensor.model.attempts import Checked, Ending, Kind, Role
from largetensor.model.evidence import Evidence, Grade, Listing
from largetensor.model.parameters import Parameters
from largetensor.model.results import OWN_FAMILY, Result, own_answer
from largetensor.model.runs import Header, Results, Verdict
from largetensor.model.sizes import LIMITS, near_power

SMALL_RUN = "This run is small, so a pass verifies nothing about large tensors. A failure is real all the same."


#: A grade as a style and a sign, so that it never rests on colour.
STYLES = {Grade.FULL: "full", Grade.SPOT: "spot", Grade.BROKEN: "broken", Grade.UNKNOWN: "unknown"}
SIGNS = {Grade.FULL: "✓", Grade.SPOT: "◐", Grade.BROKEN: "✗", Grade.UNKNOWN: "?"}
#: A suspect's grade is unknown, but it should not look like a case that nobody has tried.
SUSPECT_STYLE, SUSPECT_SIGN = "suspect", "!"
MEANINGS = {
    Grade.FULL: "every element is right",
    Grade.SPOT: "right as far as it was looked at",
    Grade.BROKEN: "it fails, or is listed as failing",
    Grade.UNKNOWN: "no evidence",
}


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def percent(share: float) -> str:
    return f"{share:.0%}" if share >= 0.1 else f"{100 * share:.2g}%" if share >= 1e-6 else "under 0.0001%"


def status(case: Result) -> str:
    if case.failure:
        return "known failure" if case.known else "new failure"
    if case.fixed:
        return "known failure that now passes"
    if case.listing is Listing.UNTESTED:
        return "listed as broken, and suspect" if case.suspect else "listed as broken"
    if case.suspect:
        return "new suspect" if case.is_new_suspect else "suspect"
    return str(case.grade) if case.has_verdict else "not run"


def elements(count: int) -> str:
    """Near a limit, relative to it; else in billions."""
    if count < LIMITS[0] // 2 or any(abs(count - 2**power) < 10**6 for power in (31, 32, 33)):
        return near_power(count)
    return f"{count / 1e9:.2f} billion"


_HOW = {
    Checked.COMPLETE: "every element",
    Checked.STATISTICAL: "every draw",
    Checked.WINDOWS: "parts of the output",
    Checked.SLICES: "slices",
    Checked.ASSERTS: "its asserts",
}


def looked_at(checked: Checked | None, count: int, dtype: str) -> str:
    return f"{_HOW[checked]}, at {elements(count)} in {dtype}" if checked else ""


def checked(case: Result) -> str:
    seen = case.evidence
    words = [
        looked_at(seen.checked, seen.elements, seen.dtype),
        f"{100 * seen.share:.2g}% of the output" if seen.share and seen.share < 1 else "",
        f"reduced for lack of {'time' if case.hurried else 'memory'}" if seen.reduced else "",
        f"against {own_answer()}" if case.reference == own_answer() and case.has_verdict else "",
    ]
    return "; ".join(filter(None, words))


def precedent(case: Result) -> str:
    if not (earlier := case.precedent):
        return ""
    return f"It also fails in {earlier.version}" + (f": {earlier.why} ({earlier.source})" if earlier.why else ".")


def when_fixed(cause: str | None) -> str:
    """What to do about a known failure that now passes."""
    if rules.named(cause):
        return f"if this build has mended it, put `fixed: [{cause}]` in a known-failure file with `extends: shipped`"
    return "take it out of the known-failure file"


def why_red(verdict: Verdict) -> list[str]:
    """Each reason with its count, and no names."""
    fixed = len(verdict.fixed)
    reasons = [
        (verdict.new_failures, counted(len(verdict.new_failures), "new failure")),
        (verdict.new_suspects, counted(len(verdict.new_suspects), "new suspect")),
        (verdict.fixed, f"{counted(fixed, 'known failure')} now pass{'es' * (fixed == 1)}"),
        (verdict.broken, f"{len(verdict.broken):,} broken or suspect in a strict run"),
    ]
    return [words for cases, words in reasons if cases]


def advice(results: Results) -> str:
    """For a build whose failures the shipped list has under another version, or under one that was set aside."""
    versions = Counter(case.precedent.version for case in results.cases if case.precedent)
    if not versions:
        return ""
    ((version, count),) = versions.most_common(1)
    if version == results.run.version:
        return (
            f"The shipped list knows {count:,} of the new failures, and the run's known-failure file takes its place. "
            "To keep both, put `extends: shipped` in that file."
        )
    file = shlex.quote(results.run.files.get("known_failures", ["known_failures.yaml"])[0])
    return (
        f"{counted(count, 'new failure')} also fail{'s' * (count == 1)} in {version}. To take this run's failures "
        f"as the baseline: `{' '.join(program(results.run))} --accept --known-failures {file}`, "
        "and give later runs that file too."
    )


def duration(seconds: float) -> str:
    if seconds >= 5400:
        return f"{seconds / 3600:.1f} h"
    return f"{seconds / 60:.0f} min" if seconds >= 120 else f"{seconds:.1f} s"


def symptom(kind: Kind | None) -> str:
    words = {Kind.WRONG_VALUE: "wrong values", Kind.TIMEOUT: "hang"}
    assert kind
    return words.get(kind, kind.replace("_", " ")) + (", silently" if kind.is_silent else "")


def suspicion(seen: Evidence) -> str:
    """Of a suspect: where its symptom showed, and what it was."""
    how = "on slices " if seen.checked is Checked.SLICES else ""
    return f"{how}at {elements(seen.extent or seen.elements)} in {seen.dtype}: {seen.text}"


def _extent(case: Result) -> str | None:
    failure = case.failure
    if not failure or failure.index is None or not failure.count or not failure.elements:
        return None
    passed = [limit for limit in LIMITS if failure.index >= limit]
    where = f", all past 2^{passed[-1].bit_length() - 1}" if passed else ""
    count, share = failure.count, case.evidence.share
    if count == failure.elements:
        return f"All {count:,} elements are wrong." if count > 1 else None
    verb = "is" if count == 1 else "are"
    if share and share < 1:  # it is rounded, and of all the outputs together, so it gives no count
        seen = f"in the {100 * share:.2g}% of the output that was checked"
        return f"{counted(count, 'element')} {verb} wrong{where}, {seen}."
    return f"{count:,} of {failure.elements:,} elements {verb} wrong{where}."


def _smaller(case: Result) -> str:
    """What is known of the same call on less data."""
    if case.control == "fail":
        return f"It fails at {case.evidence.elements:,} elements too, so this is no fault of size."
    shorter = [each.terms or 0 for each in case.attempts if (each.role, each.ending) == (Role.GROWING, Ending.PASSED)]
    if any(shorter):
        return f"The same call is within 1% at {max(shorter):,} terms."
    return "The same call passes at small size."


def explanation(case: Result) -> list[str]:
    """The sentences that follow a failure's message."""
    failure = case.failure
    assert failure
    sentences = [
        _extent(case),
        failure.cause,
        precedent(case),
        None if failure.ours else _smaller(case),
        {True: "It failed again in a fresh process.", False: "It did not recur in a fresh process.", None: None}[
            failure.recurred
        ],
        {
            True: "It also fails just under 2^31 elements: the fault starts earlier, or is rounding.",
            False: "It passes just under 2^31 elements, so this is not rounding.",
            None: None,
        }[failure.under_limit],
    ]
    return [sentence for sentence in sentences if sentence]


def program(run: Header) -> list[str]:
    is_usual = run.library_name == libraries.DEFAULT
    return ["largetensor-report", *([] if is_usual else ["--library", run.library_name])]


def command(action: str, case_id: str, family: str, run: Header, size: int = 0, seed: int | None = None) -> str:
    """For one case, with the run's switches and files. The size and the seed are the run's unless they are given."""
    given = run.parameters
    words = [*program(run), action, case_id, "--size", str(min(size or given["size"], given["size"]))]
    words += ["--seed", str(given["seed"] if seed is None else seed)]
    for key in ("large_x", "small_y"):
        if given.get(key, usual := Parameters.model_fields[key].default) != usual:
            words += [f"--{key.replace('_', '-')}", str(given[key])]
    for key, names in run.files.items():
        if key != "checks" or family == OWN_FAMILY:
            words += [word for name in names for word in (f"--{key.replace('_', '-')}", name)]
    return " ".join([*(f"{name}={shlex.quote(value)}" for name, value in run.switches.items()), shlex.join(words)])


def _size_that_ran(case: Result) -> int:
    return (case.evidence.extent or case.evidence.elements) if case.evidence.reduced else 0


def rerun_command(case: Result, run: Header) -> str:
    if model := next((each for each in run.models for layer in each.layers if case.id in layer.cases), None):
        shapes = [word for shape in model.shapes for word in ("--shape", shape)]
        return shlex.join(["largetensor-report", "--model", model.name, *shapes])
    # A sum grows towards the run's size, and comes by the same lengths again.
    size = 0 if case.evidence.role is Role.GROWING else _size_that_ran(case)
    return command("--only", case.id, case.family, run, size, case.seed)


def repro_command(case: Result, run: Header) -> str:
    return command("--repro", case.id, case.family, run, _size_that_ran(case), case.seed)


def memory_used(case: Result) -> str:
    peak, budget = case.evidence.peak_gib, case.budget_gib
    of_budget = f" of its budget's {budget:.1f} GiB ({peak / budget:.0%})" if budget else ""
    return f"{peak:.{1 if peak >= 1 else 2}f} GiB{of_budget}"


def detail(case: Result) -> str:
    return case.failure.message if case.failure else case.reason or checked(case)


def progress_line(case: Result) -> str:
    line = f"{SIGNS[case.grade]} {case.id}: {status(case)} ({duration(case.seconds)}): {detail(case)[:200]}"
    return f"{line}\n    {precedent(case)}" if case.precedent else line
