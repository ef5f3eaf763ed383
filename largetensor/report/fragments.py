"""The pieces of HTML that the notebook shows, and that the report is made of."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import jinja2
from markupsafe import Markup

from largetensor.model import libraries, trust
from largetensor.model.evidence import Grade, Listing
from largetensor.model.peek import Peek
from largetensor.model.results import Result
from largetensor.model.runs import Registered, Results, Verdict
from largetensor.model.sizes import near_power
from largetensor.report import layers, wording


def _with_code(text: str) -> Markup:
    """For our own prose, in which backticks mark code."""
    pieces = re.split("`([^`]*)`", text)
    return Markup("").join(Markup("<code>{}</code>").format(each) if at % 2 else each for at, each in enumerate(pieces))


TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader("largetensor.report"),
    autoescape=True,
    trim_blocks=True,
    lstrip_blocks=True,
    undefined=jinja2.StrictUndefined,
)
TEMPLATES.globals["library"] = libraries.current
TEMPLATES.globals |= {"wording": wording, "layers": layers, "trust": trust, "Grade": Grade}
TEMPLATES.filters |= {
    "commas": "{:,}".format,
    "near_power": near_power,
    "with_code": _with_code,
    "counted": wording.counted,
}


def part(name: str, *arguments: Any, **keywords: Any) -> Markup:
    return Markup(getattr(TEMPLATES.get_template("parts.html.j2").module, name)(*arguments, **keywords))


def opening(results: Results) -> Markup:
    return part("opening", results.run)


def closing(results: Results) -> Markup:
    return part("closing", results)


def warning(text: str) -> Markup:
    return part("warning", text)


def inline_result(result: Result | None) -> Markup:
    return part("inline_result", result)


def findings(results: Sequence[Result], with_table: bool, with_links: bool = False) -> Markup:
    """What these cases have shown, with each operator that failed and how."""
    symptoms = defaultdict[str, dict[str, None]](dict)
    for result in sorted(results, key=lambda result: not (result.failure and result.failure.kind.is_silent)):
        if result.failure:
            symptoms[wording.symptom(result.failure.kind)][result.op] = None
    for result in results:
        if result.suspect:
            symptoms["suspect, and not settled"][result.op] = None
        if result.listing is Listing.UNTESTED:
            symptoms["listed as broken, and not shown in this run"][result.op] = None
    return part("findings", results, symptoms, with_table, with_links)


def outcome(verdict: Verdict) -> Markup:
    return part("outcome", verdict)


def network(results: Results) -> Markup:
    return part("network", results)


def census(operators: Sequence[Registered]) -> Markup:
    namespaces = defaultdict(list)
    for operator in operators:
        namespaces[operator.namespace].append(operator)
    return part("census", operators, sorted(namespaces.items()))


def peek(seen: Peek) -> Markup:
    return part("peek", seen)
