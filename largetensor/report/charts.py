"""The charts as pages show them: a Matplotlib figure as inline SVG, and its caption."""

from __future__ import annotations

import hashlib
import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from markupsafe import Markup

from largetensor.archive.map import Summary
from largetensor.model.attempts import Kind
from largetensor.model.evidence import Grade
from largetensor.model.results import Result
from largetensor.report import wording
from largetensor.report.fragments import part

if TYPE_CHECKING:
    from largetensor.report.figures import Chart

#: A chart of errors shows so many answers that drift, and one that does not.
_DRIFTING = 3
_ALLOWED_ERROR = 0.01
#: Operators with these names are shown before others.
_EVERYDAY = ("mean", "norm", "cumsum", "dot", "Pooling", "sum")
#: What a page has no use for in a tag: fonts, which its style sheet sets, turns by no angle, names, and decimals.
_NEEDLESS = re.compile(r'font[-a-z]*: [^;"]*;? ?| transform="rotate\(-0 [^"]*"| id="[\w.]+_\d+"|(?<=\.\d\d)\d+')


def _digest(*what: object) -> str:
    return hashlib.sha256(repr(what).encode()).hexdigest()[:12]


def _inline(figure: Chart, label: str, key: str) -> Markup:
    """`key` keeps its ids apart from those of the page's other charts."""
    from largetensor.report import figures

    box, body = re.findall(r'<svg [^>]*viewBox="([^"]*)"[^>]*>(.*)</svg>', figures.as_svg(figure), re.DOTALL)[0]
    names = {colour: f"var(--{name})" for name, colour in figures.COLOURS.items()}

    def for_a_page(tag: re.Match[str]) -> str:
        text = re.sub("#[0-9a-f]{6}(?![0-9a-f])", lambda colour: names.get(colour[0], colour[0]), tag[0])
        text = re.sub(r' id="(peak|largest|used)"', r' class="\1"', " ".join(_NEEDLESS.sub("", text).split()))
        return re.sub(r'( id="|href="#|url\(#)', rf"\g<1>c{key}", text)

    # Its style sheet would reach past it. Only tags are rewritten, never the text between them, which may be a user's.
    body = re.sub(r"<metadata>.*?</metadata>|<style.*?</style>", "", body, flags=re.DOTALL)
    body = re.sub("<[^>]*>", for_a_page, body)
    opening = Markup('<svg class="chart" data-key="{}" viewBox="{}" role="img" aria-label="{}">')
    return opening.format(key, box, label) + Markup(re.sub(r">\s+<", "><", body).strip() + "</svg>")


@dataclass(frozen=True)
class Drawn:
    """The charts in a notebook's outputs, by a digest of what each shows. The report need not draw those again."""

    charts: Mapping[str, Markup] = field(default_factory=dict)
    #: There is no time to draw any other.
    is_all: bool = False

    @classmethod
    def in_html(cls, html: str, is_all: bool = False) -> Drawn:
        found = re.finditer(r'<svg class="chart" data-key="(\w+)".*?</svg>', html, re.DOTALL)
        return cls({chart[1]: Markup(chart[0]) for chart in found}, is_all)


def _by_host(results: Sequence[Result]) -> list[list[Result]]:
    measured = defaultdict(list)
    for case in results:
        if case.evidence.trace:
            measured[case.host].append(case)
    return list(measured.values())


def _memory_key(family: str, cases: Sequence[Result]) -> str:
    return _digest(family, [(case.id, case.date, case.seconds, case.evidence.peak_gib) for case in cases])


def _title(family: str, cases: Sequence[Result]) -> str:
    host = cases[0].host
    return f"Real memory through {wording.counted(len(cases), f'{family} case')}{f' on {host}' if host else ''}"


def _draw(family: str, cases: Sequence[Result]) -> tuple[Chart, Markup]:
    from largetensor.report import figures

    figure = figures.memory(cases)
    return figure, _inline(figure, _title(family, cases), _memory_key(family, cases))


def _peak(case: Result) -> float:
    return case.evidence.peak_gib


def _with_caption(family: str, cases: Sequence[Result], picture: Markup | None) -> Markup:
    return part("memory_chart", picture, _title(family, cases), max(cases, key=_peak))


def _nothing_measured(family: str) -> Markup:
    return part("note", f"There is no memory to chart: no case of {family} has run at its size yet.")


def memory_chart(family: str, results: Sequence[Result], drawn: Drawn = Drawn()) -> Markup:
    """One for each host of a cluster."""
    html = Markup()
    for cases in _by_host(results):
        picture = drawn.charts.get(_memory_key(family, cases))
        html += _with_caption(family, cases, picture if picture or drawn.is_all else _draw(family, cases)[1])
    return html or _nothing_measured(family)


def memory_figure(family: str, results: Sequence[Result]) -> tuple[Chart | None, Markup]:
    """The figure, and what a cell shows. Of a cluster's hosts, the figure is that of the one with the largest case."""
    figure, html = None, Markup()
    for cases in sorted(_by_host(results), key=lambda cases: max(map(_peak, cases))):
        figure, picture = _draw(family, cases)
        html = _with_caption(family, cases, picture) + html
    return figure, html or _nothing_measured(family)


def _errors_by_length(case: Result) -> list[tuple[int, float]]:
    seen = (attempt for attempt in case.attempts if attempt.is_judged and attempt.dtype == case.evidence.dtype)
    return sorted({each.terms: each.off_by for each in seen if each.terms and each.off_by is not None}.items())


def _place(case: Result) -> int:
    name = case.op.rpartition(".")[2]
    return _EVERYDAY.index(name) if name in _EVERYDAY else len(_EVERYDAY)


def _curves(results: Sequence[Result]) -> dict[str, list[tuple[int, float]]]:
    """Float32 first, one case of an operator, and last the right answer that was followed furthest."""
    curves = [(case, points) for case in results if len(points := _errors_by_length(case)) > 1]
    curves.sort(key=lambda each: (each[0].evidence.dtype != "float32", each[0].direction != "forward", -each[1][-1][0]))
    drifting: dict[str, tuple[Result, list[tuple[int, float]]]] = {}
    for case, points in sorted(curves, key=lambda each: (each[0].evidence.dtype != "float32", _place(each[0]))):
        if case.failure and case.failure.kind is Kind.IMPRECISE:
            drifting.setdefault(case.op.rpartition(".")[2], (case, points))
    right = [(case, points) for case, points in curves if case.grade is not Grade.BROKEN and not case.suspect]
    right.sort(key=lambda each: (not each[0].has_verdict, _place(each[0]) == len(_EVERYDAY)))
    return {case.id: points for case, points in [*list(drifting.values())[:_DRIFTING], *right[:1]]}


def error_figure(results: Sequence[Result], place: str = "") -> tuple[Chart | None, Markup]:
    """How the error of a sum of ordinary values grows with its length. There is none if no such case has run.

    A page may hold it twice, in two `place`s.
    """
    if not (curves := _curves(results)):
        return None, Markup()
    from largetensor.report import figures

    failed = {case.id: case for case in results if case.id in curves and case.failure}
    figure = figures.errors(curves, _ALLOWED_ERROR, failed.keys())
    picture = _inline(figure, "The error of a sum against its length", _digest(curves, place))
    return figure, part("error_chart", picture, curves, failed)


def coverage_chart(runs: Sequence[Summary]) -> Markup:
    """One run makes no trend, and the index has its counts."""
    if len(runs) < 2:
        return Markup()
    from largetensor.report import figures

    counts = {grade: [run.coverage[grade] for run in runs] for grade in (Grade.FULL, Grade.SPOT, Grade.BROKEN)}
    figure = figures.coverage([run.started for run in runs], counts)
    return part("coverage_chart", _inline(figure, "The cases with evidence after each run", "trend"), runs)
