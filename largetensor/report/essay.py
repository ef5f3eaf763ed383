"""The notebook as a part of the report. A family's findings, chart and outcome are drawn from the results again,
so a run that was cut short has them too, and so has a sitting in JupyterLab."""

from __future__ import annotations

import re
from collections import defaultdict

import mistune
import nbformat
from markupsafe import Markup
from nbformat import NotebookNode
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import PythonLexer

from largetensor.model import libraries
from largetensor.model.results import Result
from largetensor.model.runs import Header, Results, Verdict
from largetensor.model.text import one_line
from largetensor.report import charts, fragments

_HIDDEN = {"notebook-only", "injected-parameters", "papermill-error-cell-tag"}
_CHARTS_WHEN_STOPPED = 8


def code(source: str) -> Markup:
    return Markup(highlight(source, PythonLexer(), HtmlFormatter()))


def code_styles() -> Markup:
    light, dark = (HtmlFormatter(style=name).get_token_style_defs(".highlight") for name in ("default", "github-dark"))
    return Markup("\n".join([*light, "@media screen and (prefers-color-scheme: dark) {", *dark, "}"]))


def errors_of(cell: NotebookNode) -> list[NotebookNode]:
    """Not the assert with which a section closes."""
    errors = [output for output in cell.get("outputs", []) if output.output_type == "error"]
    is_closing = "verdict" in cell.metadata.get("tags", [])
    return [error for error in errors if not (is_closing and error.ename == "AssertionError")]


def _shown_by(cell: NotebookNode) -> str:
    return "".join(output.get("data", {}).get("text/html", "") for output in cell.get("outputs", []))


def charts_of(executed: NotebookNode | None, results: Results) -> charts.Drawn:
    """A run that was stopped may have ten seconds left to live, of which a chart of every family would take two."""
    was_stopped = executed is not None and not results.run.finished
    is_late = was_stopped and len({case.family for case in results.cases}) > _CHARTS_WHEN_STOPPED
    return charts.Drawn.in_html("".join(map(_shown_by, executed.cells if executed else [])), is_late)


def section_end(
    family: str, results: list[Result], run: Header, to_go: int, drawn: charts.Drawn, with_table: bool = False
) -> Markup:
    halted = f"{to_go:,} of its cases have not run" if to_go else None
    verdict = Verdict.of(results, halted, to_go, strict=bool(run.parameters.get("strict")))
    found = fragments.findings(results, with_table, with_links=True)
    return found + charts.memory_chart(family, results, drawn) + fragments.outcome(verdict)


def _code_cell(cell: NotebookNode, family: str, own: list[Result]) -> Markup:
    if family and (names := re.findall(r"@run\.check\(.*\ndef (\w+)", cell.source)):
        by_ending = {result.id.rpartition("/")[2]: result for result in own}
        found = (by_ending.get(f"inline-{name.replace('_', '-')}") for name in names)
        return code(cell.source) + Markup("").join(map(fragments.inline_result, found))
    return code(cell.source) + Markup(_shown_by(cell))


def essay(executed: NotebookNode | None, results: Results, to_go: dict[str, int], drawn: charts.Drawn) -> Markup:
    """Less what only a Jupyter user needs, and the sections in which nothing was selected."""
    notebook, pieces = executed or nbformat.read(libraries.current().notebook, nbformat.NO_CONVERT), []
    by_family = defaultdict(list)
    for result in results.cases:
        by_family[result.family].append(result)
    for cell in notebook.cells:
        tags = set(cell.metadata.get("tags", []))
        family = next((tag.removeprefix("family:") for tag in tags if tag.startswith("family:")), "")
        is_shown = not tags & _HIDDEN and (family in by_family or to_go.get(family) if family else executed)
        if is_shown and cell.cell_type == "markdown":
            pieces += [Markup('<span id="family-{}"></span>').format(family)] * ("section" in tags)
            pieces.append(Markup(mistune.html(re.sub("^#", "##", cell.source, flags=re.MULTILINE))))
        elif is_shown and family and "verdict" in tags:
            pieces.append(section_end(family, by_family.get(family, []), results.run, to_go.get(family, 0), drawn))
        elif is_shown:
            pieces.append(_code_cell(cell, family, by_family.get(family, [])))
        pieces += [fragments.warning(one_line(f"A cell failed: {e.ename}: {e.evalue}")) for e in errors_of(cell)]
    return Markup("\n").join(pieces)
