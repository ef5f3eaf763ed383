"""Charts, as images that need no network and no script."""

from __future__ import annotations

import base64
import io
from collections.abc import Sequence

import numpy as np
from markupsafe import Markup
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator
from PIL import Image

from largetensor.archive.map import Summary
from largetensor.model.evidence import Grade
from largetensor.model.results import Result

_BLUE, _ORANGE, _GREY, _RED, _GREEN = "#8fb8de", "#e8a33d", "#6b7280", "#b3261e", "#1b7f3b"
#: More cases than this are marked, but only the longest are named.
_NAMED = 12


def _axes(height: float) -> Axes:
    margins = {"left": 0.075, "right": 0.97, "bottom": 0.68 / height, "top": 1 - 0.55 / height}
    axes = Figure(figsize=(9, height), dpi=110).subplots(gridspec_kw=margins)
    axes.spines[["top", "right"]].set_visible(False)
    return axes


def _embedded(axes: Axes, description: str, caption: str = "") -> Markup:
    assert isinstance(axes.figure, Figure)
    axes.figure.legend(loc="upper center", ncols=6, frameon=False, fontsize=9)
    axes.figure.savefig(drawn := io.BytesIO(), format="png")
    Image.open(drawn).convert("RGB").quantize(64).save(small := io.BytesIO(), "png", optimize=True)
    figure = '<figure class="lt"><img alt="{}" src="data:image/png;base64,{}"><figcaption>{}</figcaption></figure>'
    return Markup(figure).format(description, base64.b64encode(small.getvalue()).decode(), caption)


def _mark_cases(axes: Axes, cases: Sequence[Result], edges: np.ndarray) -> list[Result]:
    """Returns the cases that got a number."""
    middles, widths = (edges[:-1] + edges[1:]) / 2, np.diff(edges)
    longest = sorted(np.argsort(-widths)[:_NAMED].tolist())
    numbered = [place for place in longest if widths[place] > edges[-1] / 60]
    top = axes.secondary_xaxis("top")
    top.set_xticks(middles[numbered], [str(number + 1) for number in range(len(numbered))], fontsize=8)
    top.tick_params(length=0, pad=6)
    # Markers, since hundreds of real ticks take a second to lay out.
    ticks = Line2D(edges, np.ones_like(edges), linestyle="", marker="|", markersize=6, color=_GREY, clip_on=False)
    axes.add_artist(ticks).set_transform(axes.get_xaxis_transform())
    if failed := [place for place, case in enumerate(cases) if case.failure]:
        peaks = [cases[place].evidence.peak_gib for place in failed]
        axes.plot(middles[failed], peaks, "x", color=_RED, label="failed", clip_on=False, zorder=5)
    return [cases[place] for place in numbered]


def _ends(edges: np.ndarray) -> np.ndarray:
    """Both ends of each step. Matplotlib's own `stairs` finds its limits one segment at a time."""
    return np.repeat(edges, 2)[1:-1]


def _one_host(family: str, cases: Sequence[Result], host: str | None) -> Markup:
    seconds = np.array([max(case.seconds, 1e-3) for case in cases])
    unit, per = ("minutes", 60) if seconds.sum() > 600 else ("seconds", 1)
    edges = np.append(0, np.cumsum(seconds)) / per
    counts = [len(case.evidence.trace) for case in cases]
    steps = np.append(0, np.cumsum(np.repeat(seconds / counts, counts))) / per
    resident = np.concatenate([case.evidence.trace for case in cases])
    outputs = np.minimum(resident, np.repeat([case.evidence.output_gib or 0 for case in cases], counts))
    logical = [case.evidence.logical_gib or np.nan for case in cases]
    budgets = [case.budget_gib or np.nan for case in cases]
    axes = _axes(3.2)
    times, outputs, resident = _ends(steps), np.repeat(outputs, 2), np.repeat(resident, 2)
    axes.fill_between(times, outputs, linewidth=0, color=_BLUE, label="output")
    axes.fill_between(times, outputs, resident, linewidth=0, color=_ORANGE, label="workspace and the process")
    axes.plot(_ends(edges), np.repeat(logical, 2), color=_GREY, linewidth=1, label="tensors' logical size")
    axes.plot(_ends(edges), np.repeat(budgets, 2), "--", color="black", linewidth=1, label="budget")
    axes.set(xlim=(0, edges[-1]), ylim=(0, None), ylabel="GiB", xlabel=f"{unit}, case after case")
    numbered = _mark_cases(axes, cases, edges)
    where, peak = f" on {host}" if host else "", max(case.evidence.peak_gib for case in cases)
    summary = f"Resident memory of {len(cases):,} {family} case{'s' * (len(cases) > 1)}{where}; peak {peak:.1f} GiB."
    key = " · ".join(f"{number} {case.id}" for number, case in enumerate(numbered, 1))
    return _embedded(axes, summary, f"{summary} Ticks along the top part the cases. {key}")


def memory_chart(family: str, results: Sequence[Result]) -> Markup:
    measured = [case for case in results if case.evidence.trace]
    hosts = dict.fromkeys(case.host for case in measured)
    return Markup("").join(_one_host(family, [c for c in measured if c.host == host], host) for host in hosts)


def trend_chart(runs: Sequence[Summary]) -> Markup:
    axes = _axes(3)
    styles = {Grade.FULL: (_GREEN, "o"), Grade.SPOT: (_BLUE, "d"), Grade.BROKEN: (_ORANGE, "s")}
    lines = {str(grade): ([run.coverage[grade] for run in runs], *style) for grade, style in styles.items()}
    for label, (counts, colour, marker) in lines.items():
        axes.plot(counts, color=colour, marker=marker, label=label, clip_on=False)
    shown = range(0, len(runs), -(-len(runs) // 8))
    axes.set_xticks(shown, [runs[place].started.strftime("%b %d\n%H:%M") for place in shown])
    axes.set(ylim=(0, None), ylabel="cases", xlabel="start of the run, UTC")
    axes.yaxis.set_major_locator(MaxNLocator(integer=True))
    return _embedded(axes, "The cases of each grade that the archive knew of after each run.")
