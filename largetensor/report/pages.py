"""report.html and the archive's index.html: each one file, with no script and nothing to fetch."""

from __future__ import annotations

import copy
import html
import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from markupsafe import Markup
from nbconvert import HTMLExporter
from nbformat import NotebookNode
from pygments.formatters import HtmlFormatter

from largetensor.archive.known import KnownFailures
from largetensor.archive.map import Map
from largetensor.model.evidence import Grade
from largetensor.model.results import Result
from largetensor.model.runs import Results
from largetensor.model.sizes import LIMITS
from largetensor.model.text import one_line
from largetensor.report import changes, charts
from largetensor.report.fragments import TEMPLATES

_HIDDEN = {"notebook-only", "injected-parameters", "papermill-error-cell-tag"}
_INLINE = "inline"
#: By this an index that any release wrote is told from a file of the user's.
INDEX_TITLE = "<title>Large-tensor runs</title>"


@dataclass(frozen=True)
class Grid:
    """One family's cases by variant and layout."""

    family: str
    layouts: list[str]
    rows: dict[tuple[str, str], dict[str, list[Result]]]


def _grids(cases: Sequence[Result]) -> list[Grid]:
    families: dict[str, dict] = defaultdict(lambda: defaultdict(lambda: defaultdict(list)))
    for case in cases:
        parts = case.id.removeprefix(f"{case.op}/").split("/")
        variant = " ".join(part for part in parts if part != case.layout and not part.startswith(("backward", _INLINE)))
        families[case.family][case.op, variant][case.layout or _INLINE].append(case)
    grids = []
    for family, rows in families.items():
        used = {layout for row in rows.values() for layout in row}
        layouts = sorted(
            used, key=lambda layout: (layout == _INLINE, layout != "vector", layout.endswith("-across"), layout)
        )
        grids.append(Grid(family, layouts, dict(sorted(rows.items(), key=lambda row: row[0][0].lower()))))
    return grids


def _essay(notebook: NotebookNode, results: Results) -> str:
    """The executed notebook, less what only a Jupyter user needs and the sections in which nothing was selected."""
    notebook = copy.deepcopy(notebook)
    wanted = {f"family:{case.family}" for case in results.cases}
    hidden = _HIDDEN if results.run.census else _HIDDEN | {"census"}

    def is_shown(tags: set[str]) -> bool:
        return not tags & hidden and all(tag in wanted for tag in tags if tag.startswith("family:"))

    notebook.cells = [cell for cell in notebook.cells if is_shown(set(cell.metadata.get("tags", [])))]
    exporter = HTMLExporter(
        template_name="notebook",
        extra_template_basedirs=[str(Path(__file__).parent / "templates")],
        exclude_anchor_links=True,
    )
    exporter.register_filter("as_text", lambda text: html.escape(one_line(text)))
    return exporter.from_notebook_node(notebook)[0]


def operator_counts(cases: Sequence[Result]) -> dict[str, int]:
    judged = [case for case in cases if case.judges_size]
    return {
        "all": len({case.op for case in cases}),
        "past_31": len({case.op for case in judged}),
        "past_32": len({case.op for case in judged if case.evidence.elements > LIMITS[1]}),
        "broken": len({case.op for case in cases if case.failure}),
    }


def report(results: Results, notebook: NotebookNode | None, known: KnownFailures, index_name: str) -> str:
    essay = _essay(notebook, results) if notebook else ""
    anchored = set(map(html.unescape, re.findall(r' id="case-([^"]+)"', essay)))
    failures = [case for case in results.cases if case.failure]
    failures.sort(key=lambda case: not (case.failure and case.failure.kind.is_silent))
    by_operator = defaultdict(list)
    for case in failures:
        if case.known:
            by_operator[case.op].append(case)
    entries = {case.id: entry for case in failures if (entry := known.covering(case, results.run))}
    return TEMPLATES.get_template("report.html.j2").render(
        results=results,
        operators=operator_counts(results.cases),
        partial=results.verdict.grades[Grade.SPOT],
        index_name=index_name,
        changes=changes.tonight(results),
        recorded={case.id for case in results.cases},
        new_failures=[case for case in failures if not case.known],
        known_failures=by_operator,
        causes={case_id: known.causes.get(entry.cause or "") for case_id, entry in entries.items()},
        grids=_grids(results.cases),
        essay=Markup(essay),
        elsewhere=[case for case in results.cases if case.id not in anchored],
        code_style=Markup(HtmlFormatter(style="friendly").get_style_defs(".highlight")),
    )


def index(drawn: Map, reported: set[str], damaged: Sequence[str]) -> str:
    runs = drawn.in_order()
    judged = [run for _, run in runs if sum(run.coverage.values())]
    charted = [run for run in judged if not run.is_small] or judged
    # What is new comes first, and then what broke last.
    failing = sorted(
        drawn.failing(), key=lambda each: (not each[1].is_news, -(each[1].since or ("", each[1].date))[1].timestamp())
    )
    return TEMPLATES.get_template("index.html.j2").render(
        runs=runs[::-1],
        reported=reported,
        trend=charts.trend_chart(charted) if charted else "",
        failing=failing,
        damaged=damaged,
    )
