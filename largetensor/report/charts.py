"""Charts as inline SVG. Their shapes stretch to the page and their text does not, so a phone can read them."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from markupsafe import Markup

from largetensor.archive.map import Summary
from largetensor.model.evidence import Grade
from largetensor.model.results import Result
from largetensor.report import wording
from largetensor.report.fragments import part

#: With more steps than this, each stands for the highest of several.
_STEPS = 240


@dataclass(frozen=True)
class Plot:
    """Areas on a grid that is 100 high and `width` wide, and the levels that are labelled, from the top."""

    width: int
    areas: dict[str, str]
    levels: list[tuple[float, str]]


def _plot(series: dict[str, np.ndarray], top: float, unit: str = "") -> Plot:
    """A later series is drawn over an earlier one."""
    areas, width = {}, min(_STEPS, len(next(iter(series.values()))))
    for style, values in series.items():
        depths = [round(100 - 100 * each.max() / top) for each in np.array_split(values, width)]
        turns = [at for at in range(width) if at == 0 or depths[at] != depths[at - 1]]
        areas[style] = "M0 100" + "".join(f"H{at}V{depths[at]}" for at in turns) + f"H{width}V100z"
    power = 10 ** math.floor(math.log10(top / 4))
    step = next(power * factor for factor in (1, 2, 5, 10) if power * factor >= top / 4)
    levels = [(round(100 - 100 * level / top, 1), f"{level:,.10g}{unit}") for level in np.arange(0, top, step)]
    return Plot(width, areas, levels)


def _one_host(family: str, cases: Sequence[Result], host: str | None) -> Markup:
    points = max(1, min(12, _STEPS // len(cases)))  # each case is equally wide
    traces = [np.array_split(np.repeat(case.evidence.trace, points), points) for case in cases]
    resident = np.array([each.max() for trace in traces for each in trace])
    outputs = np.minimum(resident, np.repeat([case.evidence.output_gib or 0 for case in cases], points))
    place = max(range(len(cases)), key=lambda at: cases[at].evidence.peak_gib)
    largest = cases[place]
    peak, budget = max(largest.evidence.peak_gib, 0.01), largest.budget_gib or math.inf
    top = 1.08 * (budget if peak < budget < 1.4 * peak else peak)
    of_budget = f" of the budget's {budget:.1f} GiB ({peak / budget:.0%})" if largest.budget_gib else ""
    return part(
        "memory_chart",
        plot=_plot({"workspace": resident, "output": outputs}, top, " GiB"),
        title=f"Real memory through {wording.counted(len(cases), f'{family} case')}{f' on {host}' if host else ''}",
        largest=largest,
        used=f"{peak:.{1 if peak >= 1 else 2}f} GiB{of_budget}",
        spot=(round(100 * (place + 0.5) / len(cases), 1), round(100 - 100 * peak / top, 1)),
        budget=round(100 - 100 * budget / top, 1) if budget < top else None,
        failed=sorted({round(100 * (at + 0.5) / len(cases)) for at, case in enumerate(cases) if case.failure}),
    )


def memory_chart(family: str, results: Sequence[Result]) -> Markup:
    if not (measured := [case for case in results if case.evidence.trace]):
        return part("note", f"There is no memory to chart: no case of {family} has run at its size yet.")
    hosts = dict.fromkeys(case.host for case in measured)
    return Markup("").join(_one_host(family, [c for c in measured if c.host == host], host) for host in hosts)


def coverage_chart(runs: Sequence[Summary]) -> Markup:
    grades = (Grade.FULL, Grade.SPOT, Grade.BROKEN)
    stacked = np.cumsum([[run.coverage[grade] for run in runs] for grade in grades], 0)
    series = {wording.STYLES[grade]: counts for grade, counts in zip(grades[::-1], stacked[::-1], strict=True)}
    return part("coverage_chart", plot=_plot(series, max(4, 1.08 * stacked.max())), runs=runs, grades=grades)
