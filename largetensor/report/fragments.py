"""The pieces of HTML that the notebook shows, and that the report is made of."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import jinja2

from largetensor.model.peek import Peek
from largetensor.model.results import Result
from largetensor.model.runs import Registered, Results
from largetensor.model.sizes import near_power
from largetensor.report import wording

TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader("largetensor.report"),
    autoescape=True,
    trim_blocks=True,
    lstrip_blocks=True,
    undefined=jinja2.StrictUndefined,
)
TEMPLATES.globals |= {"wording": wording}
TEMPLATES.filters |= {"commas": "{:,}".format, "near_power": near_power}


def _part(name: str, *arguments: Any) -> str:
    return str(getattr(TEMPLATES.get_template("parts.html.j2").module, name)(*arguments))


def opening(results: Results) -> str:
    return _part("opening", results.run)


def closing(results: Results) -> str:
    return _part("banner", results)


def inline_result(result: Result | None) -> str:
    return _part("inline_result", result)


def case_table(results: Sequence[Result]) -> str:
    return _part("case_table", results)


def census(operators: Sequence[Registered]) -> str:
    namespaces = defaultdict(list)
    for operator in operators:
        namespaces[operator.namespace].append(operator)
    return _part("census", operators, sorted(namespaces.items()))


def peek(seen: Peek) -> str:
    return _part("peek", seen)
