"""The pieces of HTML that the notebook shows, and that the report is made of."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import jinja2

from largetensor.report import wording
from largetensor.results import Registered, Result, Results
from largetensor.running.peek import Peek
from largetensor.sizes import near_power

TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader("largetensor.report"),
    autoescape=True,
    trim_blocks=True,
    lstrip_blocks=True,
    undefined=jinja2.StrictUndefined,
)
TEMPLATES.globals |= {"wording": wording}
TEMPLATES.filters |= {"commas": "{:,}".format, "near_power": near_power}
#: An operator belongs to the first of these whose pattern its registered name starts with.
_NAMESPACES = {
    "np": "_npi?_",
    "npx": "_npx_",
    "nd.contrib": "_contrib_",
    "nd.image": "_image_|_cv",
    "nd.linalg": "_linalg_",
    "nd.random": "_random_|_sample_|_shuffle",
    "nd.sparse": "_sparse_",
    "nd": "",
}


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
        namespaces[next(name for name, form in _NAMESPACES.items() if re.match(form, operator.name))].append(operator)
    return _part("census", operators, sorted(namespaces.items()))


def peek(seen: Peek) -> str:
    return _part("peek", seen)
