"""Showing a chart in a cell as the report has it, and handing its Matplotlib figure to whoever wants to change it."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from largetensor.model.results import Result
from largetensor.notebook.showing import show
from largetensor.report import charts

if TYPE_CHECKING:
    from largetensor.report.figures import Chart


def _shown(figure: Chart | None, html: str) -> Chart | None:
    show(html)
    if figure:
        figure.mark_as_shown()
    return figure


def memory(family: str, results: Sequence[Result]) -> Chart | None:
    return _shown(*charts.memory_figure(family, results))


def errors(results: Sequence[Result]) -> Chart | None:
    return _shown(*charts.error_figure(results))
