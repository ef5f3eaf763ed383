"""junit.xml for CI servers, and summary.md for a job summary or a pull request comment."""

from __future__ import annotations

import re
from collections import defaultdict
from xml.etree import ElementTree

from largetensor import rules
from largetensor.model import libraries
from largetensor.model.evidence import Grade
from largetensor.model.results import MODEL_FAMILY, Result, Status
from largetensor.model.runs import Header, Results, Verdict
from largetensor.model.sizes import near_power
from largetensor.report import changes, layers, wording

_LISTED = 10
_RULED = "this layer meets a known fault"
_NOT_XML = re.compile("[^\t\n\x20-\ud7ff\ue000-\ufffd\U00010000-\U0010ffff]")


def _outcome(case: Result, is_strict: bool) -> tuple[str, str, str] | None:
    """The tag, type and message, for all but a plain pass.

    JUnit has no expected failure. Like pytest, count one as skipped, so that the server agrees with the verdict.
    """
    known = "failure" if is_strict else "skipped"
    if failure := case.failure:
        tag, opening = (known, "known failure: ") if case.known else ("failure", "")
        return tag, failure.kind.value, opening + failure.message
    if case.fixed:
        return "failure", "fixed", f"passes, but is listed as a known failure: {wording.when_fixed(case.cause)}"
    if case.suspect:
        return (
            ("failure", "suspect", f"new {case.reason}")
            if case.is_new_suspect
            else (known, "suspect", case.reason or "")
        )
    if case.grade is Grade.BROKEN:
        return known, "listed", f"listed as broken, and not shown in this run: {wording.detail(case)}"
    return ("skipped", "not_run", case.reason or "") if case.status is Status.NOT_RUN else None


def _details(case: Result, run: Header) -> list[str]:
    if not (seen := case.evidence if case.failure else case.symptom):
        return []
    lines = [seen.call or "", *(wording.explanation(case) if case.failure else [])]
    if rule := rules.named(case.cause):
        lines += [f"Cause: {rule.why} ({rule.source})", f"Way round: {rule.advice}"]
    return [*lines, f"Run it again: {wording.rerun_command(case, run)}"]


def _add_case(suite: ElementTree.Element, case: Result, run: Header) -> None:
    element = ElementTree.SubElement(suite, "testcase", classname=case.family, name=case.id, time=str(case.seconds))
    if outcome := _outcome(case, bool(run.parameters.get("strict"))):
        tag, kind, message = outcome
        detail = ElementTree.SubElement(element, tag, type=kind, message=message)
        detail.text = "\n".join([message, *_details(case, run)])
    # A test case has no properties in the common schema, and every server shows its output.
    ElementTree.SubElement(element, "system-out").text = f"Grade: {case.grade}. {wording.checked(case)}".strip()


def without_a_case(results: Results, verdict: Verdict) -> list[str]:
    """The layers of a model that a rule has shown to be broken, with nothing run."""
    ran = {case.id for case in results.cases}
    return [name for name in verdict.new_failures if name not in ran]


def junit(results: Results) -> str:
    root, verdict = ElementTree.Element("testsuites", name="largetensor"), results.verdict
    families = defaultdict(list)
    for case in results.cases:
        families[case.family].append(case)
    for family, cases in families.items():
        suite = ElementTree.SubElement(root, "testsuite", name=family, time=f"{sum(c.seconds for c in cases):.3f}")
        for case in cases:
            _add_case(suite, case, results.run)
    if ruled := [row for row in layers.rows(results) if row.layer.causes]:  # they are broken without a case
        suite = ElementTree.SubElement(root, "testsuite", name="layers")
        for row in ruled:
            element = ElementTree.SubElement(suite, "testcase", classname=MODEL_FAMILY, name=row.layer.name)
            ElementTree.SubElement(element, "failure", type="listed", message=row.reason).text = row.reason
    if halted := verdict.halted:
        suite = ElementTree.SubElement(root, "testsuite", name="run")
        ElementTree.SubElement(
            ElementTree.SubElement(suite, "testcase", name="verdict"), "error", message=halted
        ).text = halted
    for group in (root, *root):
        for name, tag in {"tests": "testcase", "failures": "failure", "errors": "error", "skipped": "skipped"}.items():
            group.set(name, str(len(list(group.iter(tag)))))
    del root.attrib["skipped"]  # the schema has it on a suite only
    ElementTree.indent(root)
    return _NOT_XML.sub("\ufffd", ElementTree.tostring(root, "unicode")) + "\n"


def code_span(text: str) -> str:
    """Markdown that shows `text` as it is."""
    text = " ".join(text.split())
    fence = "`" * (1 + max(map(len, re.findall("`+", text)), default=0))
    return f"{fence} {text} {fence}" if "`" in text else f"`{text}`"


def _listing(heading: str, items: list[tuple[str, str]], names_all: bool = False) -> list[str]:
    lines = [f"- {code_span(name)}: {code_span(detail[:160])}" for name, detail in items[:_LISTED]]
    names = f": {', '.join(code_span(name) for name, _ in items[_LISTED:])}" if names_all else ""
    more = [f"- and {len(items) - _LISTED:,} more{names}"] if len(items) > _LISTED else []
    return ["", f"**{heading} ({len(items):,})**", "", *lines, *more] if items else []


def summary(results: Results, found: changes.Changes) -> str:
    verdict, run = results.verdict, results.run
    build = code_span(f"{libraries.current().title} {run.version}")
    lines = [f"## Large tensors: {verdict.word}", "", f"**{verdict.counts}.**"]
    lines += ["", f"{build} at {near_power(run.parameters['size'])} elements, seed {run.parameters['seed']}."]
    lines += ["", f"It is red for: {'; '.join(wording.why_red(verdict))}."] if verdict.exit_code == 1 else []
    lines += ["", f"No verdict: {code_span(verdict.halted)}"] if verdict.halted else []
    lines += ["", f"**{wording.SMALL_RUN}**"] if run.is_small else []
    lines += ["", code_span(hint)] if (hint := wording.advice(results).replace("`", "")) else []
    for model in run.models:
        rows = layers.rows(results, model)
        lines += ["", code_span(layers.heading(model))]
        lines += _listing("Layers", [(row.layer.name, f"{row.safety}: {row.reason}") for row in rows])
    new = [(case.id, case.failure.message) for case in results.cases if case.failure and not case.known]
    lines += _listing("New failures", [*((name, _RULED) for name in without_a_case(results, verdict)), *new])
    fixed = [(case.id, wording.when_fixed(case.cause).replace("`", "")) for case in results.cases if case.fixed]
    lines += _listing("Known failures that now pass", fixed)
    lines += ["", "### What changed", *([] if found else ["", "Nothing."])]
    for heading, listed in found.items():
        lines += _listing(heading, [(change.case_id, change.detail) for change in listed], heading in changes.SUSPECTS)
    return "\n".join(lines) + "\n"
