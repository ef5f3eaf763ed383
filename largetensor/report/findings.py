"""A library's page of findings, from its rules and their trials: `python -m largetensor.report.findings [LIBRARY]`.

It also writes what the rules take from the reference run: broken.json, by which they are ranked, and seen.json.
"""

from __future__ import annotations

import json
import sys
import textwrap
from collections import Counter, defaultdict

from largetensor import rules
from largetensor.archive import matching
from largetensor.archive.known import KnownFailures
from largetensor.archive.predictions import Predictions, is_at, sighting_of
from largetensor.archive.run_folder import RunFolder
from largetensor.model import libraries
from largetensor.model.results import Result
from largetensor.model.runs import Results
from largetensor.report.exports import code_span
from largetensor.rules import Rule, book, seen, tried
from largetensor.rules.seen import Sighting, Sightings
from largetensor.rules.tried import Trial, Trials

_OPENING = """\
# Findings in {title}

<!-- fmt:off -->
When a call of {title} {version} goes wrong, and what to do instead: {rules} faults in {operators} operators.
Silent faults come first, and among them those whose fix would clear the most cases of the reference run. Paths are in
{title}'s source at the tag `{tag}`.

To ask about one operator, run `largetensor-report{flag} --status {example}`. To have your own code checked against
all of this, use [the guard](guard.md). This page is generated from [the rules](rules.md).

Of the {sized} faults that depend on size, {thresholds} had their threshold confirmed in real {title}: the call is right
half a percent under it, and fails half a percent over it. Of the {ways} ways round, {run} were run as a case at a size
where the fault shows. Each entry says what was tried, and what was not.
"""
_HOW_MUCH = {"complete": "every element", "statistical": "every element", "windows": "windows of the output"}


def _names(rule: Rule) -> tuple[list[str], list[str]]:
    """Its operators, and the other functions and blocks that users know them by."""
    own = [operator.name for operator in rule.operators]
    well_known = libraries.current().part("names").WELL_KNOWN
    every = (name for operator in rule.operators for name in (*operator.spellings, *operator.blocks))
    return own, [name for name in every if name.startswith(well_known) and name not in own]


def _side(trial: Trial) -> str:
    size = f"{trial.elements:,} elements"
    if trial.outcome == tried.RIGHT:
        return f"is right at {size} ({_HOW_MUCH.get(trial.checked, trial.checked)} checked)"
    return f"got no verdict at {size}, as {trial.message}" if trial.outcome == tried.NO_VERDICT else f"fails at {size}"


def _threshold(rule: Rule, trials: Trials) -> str:
    if rule.at_any_size:
        return "It comes at any size."
    sides = [trial for side in (tried.UNDER, tried.OVER) if (trial := trials.get(rule.name, {}).get(side))]
    told = f"{code_span(sides[0].case)} {', and '.join(map(_side, sides))}." if sides else ""
    if tried.threshold_holds(trials, rule.name):
        return f"Tried on both sides: {told}"
    if tried.outcome(trials, rule.name, tried.OVER) == tried.RIGHT:
        return f"The rule errs on the safe side: {told}"
    return f"The threshold is read from the source, and has not been confirmed on both sides. {told}".strip()


def _way_round(rule: Rule, trials: Trials) -> str:
    way, trial = rule.instead, trials.get(rule.name, {}).get(tried.INSTEAD)
    if not way:
        return f"- **Instead:** {rule.advice}"
    was_run = trial and tried.way_round_works(trials, rule.name)
    told = (
        f"Checked at {trial.elements:,} elements."
        if trial and was_run
        else "Not checked at a size where the fault shows."
    )
    if not way.code:
        return f"- **Instead:** {rule.advice} {told}"
    call = textwrap.indent(f"```python\n{way.code}\n```", "  ")
    return f"- **Instead:** {rule.advice} {told} In place of the call of {code_span(way.example)}:\n{call}"


def _entry(rule: Rule, trials: Trials, broken: int) -> str:
    own, others = (", ".join(map(code_span, names)) for names in _names(rule))
    cases = f", with {broken:,} broken case{'s' * (broken != 1)} in the reference run" if broken else ""
    lines = [
        f'### <a id="{rule.name}"></a>{own}\n',
        f"**{rule.sentence}**" + (f" The same goes for {others}.\n" if others else "\n"),
        _way_round(rule, trials),
        f"- **Why:** {rule.why} ({code_span(rule.source)})",
        *([f"- **Not every such call fails:** {rule.safe_side}"] if rule.safe_side else []),
        f"- **Evidence:** {_threshold(rule, trials)} The rule is {code_span(rule.name)}{cases}.",
    ]
    return "\n".join(lines) + "\n"


def markdown(known: KnownFailures) -> str:
    library, ranked, trials = libraries.current(), rules.ranked(), tried.read()
    broken = Counter(cause for cause, _ in book.broken_cases())
    opening = _OPENING.format(
        title=library.title,
        version=library.version,
        tag=library.tag,
        flag=f" --library {library.name}" * (library.name != libraries.DEFAULT),
        example=library.example,
        rules=len(ranked),
        operators=len({operator.name for rule in ranked for operator in rule.operators}),
        sized=sum(not rule.at_any_size for rule in ranked),
        thresholds=sum(tried.threshold_holds(trials, rule.name) for rule in ranked),
        ways=sum(bool(rule.instead) for rule in ranked),
        run=sum(tried.way_round_works(trials, rule.name) for rule in ranked),
    )
    parts = [opening]
    for heading, is_silent in {"Silent wrong answers": True, "Errors and crashes": False}.items():
        parts.append(f"## {heading}\n")
        parts += [_entry(rule, trials, broken[rule.name]) for rule in ranked if rule.is_silent == is_silent]
    for fault in known.processors:
        cause = known.causes[fault.cause or ""]
        parts += [
            f"## On one processor: {fault.processor}\n",
            f"{fault.happens} {cause.why}\n",
            f"{fault.reproduced}\n",
        ]
    return "\n".join(parts)


def _rule_of(result: Result) -> Rule | None:
    """Whatever seen.json has, since that is written from this."""
    explaining = Predictions().explaining(result)
    return explaining[0] if explaining else Predictions().untested_by(result)


def broken_by_cause(results: Results) -> dict[str, dict[str, int]]:
    """A case that was not seen to fail counts with its rule's most usual kind."""
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for case in results.cases:
        if rule := _rule_of(case) or rules.named(case.cause):
            counts[rule.name][case.failure.kind.value if case.failure else rule.kinds[0]] += 1
    return {cause: dict(sorted(kinds.items())) for cause, kinds in sorted(counts.items())}


def _with_tonights(case: Result, earlier: list[Sighting]) -> list[Sighting]:
    same, others = ([each for each in earlier if is_at(each, case) is wanted] for wanted in (True, False))
    if not Predictions().explaining(case):
        return others if matching.passed_in_full(case) else earlier
    new = sighting_of(case)
    # Windows do not show where the wrong values start.
    kept = [each for each in same if each.kind == new.kind and new.index is None]
    return sorted([*others, *(kept or [new])], key=lambda each: (each.dtype, each.elements))


def sightings(results: Results, earlier: Sightings) -> Sightings:
    """What an earlier reference run saw stands, unless this one has judged the case in that dtype and at that size."""
    found = {case.id: _with_tonights(case, earlier.get(case.id, [])) for case in results.cases}
    return {case: own for case, own in (earlier | found).items() if own}


def write() -> None:
    results = RunFolder(libraries.current().reference).read()
    for case in results.cases:
        if (explaining := Predictions().explaining(case)) and not Predictions().covers(case) and case.failure:
            print(f"{case.id} ({explaining[0].name}) fails otherwise than it did: {case.failure.message}")
    seen.write(sightings(results, seen.read()))
    lines = (f"{json.dumps(cause)}: {json.dumps(kinds)}" for cause, kinds in broken_by_cause(results).items())
    book.broken_file().write_text("{\n" + ",\n".join(lines) + "\n}\n")
    libraries.current().findings.write_text(markdown(KnownFailures.shipped()))


if __name__ == "__main__":
    for name in sys.argv[1:] or libraries.NAMES:
        libraries.use(name)
        write()
